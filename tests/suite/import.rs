//! Loading an archive of saved reviews with `reviewdb import`.

use std::path::Path;

use serde_json::json;

use crate::support::*;

on_both!(an_archive_is_imported_once, markdown_by_itself_is_a_result_if_it_is_a_review);

fn markdown_by_itself_is_a_result_if_it_is_a_review(database: Database) {
    let folder = database.folder().join("saved/PR-1");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("ada.md"), "## Critical\n\n- The lock leaks in `a.rs:3`.\n")
        .unwrap();
    std::fs::write(folder.join("notes.md"), "# Notes\n\nAsk about the lock.\n").unwrap();
    let server = database.serve();
    server.command("import saved --project shop", "").expect(0, "notes.md");
    assert_eq!(rows(&server.round(1)["results"], "agent format"), ["ada markdown"]);
    assert_eq!(server.verdict(), "BLOCKING");
}

/// Writes an archive that names its reviews and rounds in several ways, and has some bad files.
fn write_archive(folder: &Path) {
    let timestamp = "2026-01-05T10:00:00Z";
    let first_report = json!({
        "findings": [with(injection(), json!({"id": "A1"}))],
        "timestamp": timestamp,
    });
    let bad_severity = review([with(leak(), json!({"severity": "spicy"}))]);
    let fix = json!({"fixed": ["A1"], "timestamp": timestamp, "review_round": 7});
    let self_describing = json!({"reviewer": "x", "pr_number": 7, "round": 3, "issues": []});
    let files = [
        ("PR-38/ada.json", first_report.to_string()),
        ("PR-38/ada.md", "## A1: Injection\n\nStep by step.\n".into()),
        ("PR-38/bo.json", bad_severity.to_string()),
        ("PR-38/ada_r2.json", fix.to_string()),
        ("PR-38/bo-round2.json", "{\"findings\": [".into()),
        ("PR-38/bo_r2.json", "[]".into()),
        ("PR-38/docs/ada.json", "[]".into()),
        ("issue-146/ada.json", "[]".into()),
        ("issue-146-round2/ada.json", "[ ]".into()),
        ("loose.json", self_describing.to_string()),
        ("NOTES.md", "How we review.".into()),
    ];
    for (name, content) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
}

fn import_as_merged(server: &Server) -> Ran {
    server.command("import archive --project shop --state merged", "").expect(0, "NOTES.md")
}

fn assert_rounds_were_imported(server: &Server) {
    let mut rounds = Vec::new();
    let reviews = server.get("/projects/shop/reviews");
    for review in items(&reviews["items"]) {
        let path = format!("/projects/shop/reviews/{}", encoded(&text(&review["name"])));
        for number in rows(&review["rounds"], "number") {
            let round = server.get(&format!("{path}/rounds/{number}"));
            rounds.push(row(&round, "review number agents complete"));
        }
        assert_eq!(review["state"], "merged");
    }
    rounds.sort();
    let expected = [
        r#"38 1 ["ada","bo"] true"#,
        r#"38 2 ["ada","bo"] false"#,
        r#"38/docs 1 ["ada"] true"#,
        r#"7 3 ["loose"] true"#,
        r#"issue-146 1 ["ada"] true"#,
        r#"issue-146 2 ["ada"] true"#,
    ];
    assert_eq!(rounds, expected);
}

fn assert_findings_were_imported(server: &Server) {
    let page = server.get("/findings?sort=-severity");
    assert_eq!(
        rows(&page["items"], "status opened_at"),
        ["fixed 2026-01-05T10:00:00Z", "open 2026-01-05T10:00:00Z"]
    );

    // The Markdown file beside a result has become its verbose text.
    let injection = server.finding(&text(&page["items"][0]["id"]));
    assert!(text(&injection["occurrences"][0]["verbose"]).contains("Step by step."));
}

fn an_archive_is_imported_once(database: Database) {
    write_archive(&database.file("archive"));
    let server = database.serve();

    let dry_run = server.command("import archive --project shop --dry-run", "");
    dry_run.expect(0, "bo_r2.json: another file");
    assert_eq!(database.rows(), 0);

    import_as_merged(&server).expect(0, "bo.json").expect(0, "truncated");
    assert_rounds_were_imported(&server);
    assert_findings_were_imported(&server);

    // Importing again stores nothing, even after a file has changed.
    let rows_before = database.rows();
    import_as_merged(&server);
    std::fs::write(database.file("archive/PR-38/bo.json"), "[]").unwrap();
    let after_change = server.command("import archive --project shop", "");
    assert!(after_change.out.contains("already has another result"));
    assert_eq!(database.rows(), rows_before);
}
