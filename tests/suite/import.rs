//! Loading an archive.

use serde_json::json;

use crate::support::*;

on_both!(an_archive_is_imported_once);

fn an_archive_is_imported_once(database: Database) {
    let dated = |document| {
        with(document, json!({"timestamp": "2026-01-05T10:00:00Z", "review_round": 7})).to_string()
    };
    let files = [
        (
            "PR-38/ada.json",
            with(
                review([with(injection(), json!({"id": "A1"}))]),
                json!({"timestamp": "2026-01-05T10:00:00Z"}),
            )
            .to_string(),
        ),
        ("PR-38/ada.md", "## A1: Injection\n\nStep by step.\n".into()),
        ("PR-38/bo.json", review([with(leak(), json!({"severity": "spicy"}))]).to_string()),
        ("PR-38/ada_r2.json", dated(json!({"fixed": ["A1"]}))),
        ("PR-38/bo-round2.json", "{\"findings\": [".into()),
        ("PR-38/bo_r2.json", "[]".into()),
        ("PR-38/docs/ada.json", "[]".into()),
        ("issue-146/ada.json", "[]".into()),
        ("issue-146-round2/ada.json", "[ ]".into()),
        (
            "loose.json",
            json!({"reviewer": "x", "pr_number": 7, "round": 3, "issues": []}).to_string(),
        ),
        ("NOTES.md", "How we review.".into()),
    ];
    for (name, content) in files {
        let path = database.file("archive").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let server = database.serve();
    server
        .command("import archive --project shop --dry-run", "")
        .expect(0, "bo_r2.json: another file");
    assert_eq!(database.rows(), 0);
    let import =
        || server.command("import archive --project shop --state merged", "").expect(0, "NOTES.md");
    import().expect(0, "bo.json").expect(0, "truncated");
    let mut reviews = Vec::new();
    for review in items(&server.get("/projects/shop/reviews")["items"]) {
        let path = format!("/projects/shop/reviews/{}", encoded(&text(&review["name"])));
        for number in rows(&review["rounds"], "number") {
            reviews.push(row(
                &server.get(&format!("{path}/rounds/{number}")),
                "review number agents complete",
            ));
        }
        assert_eq!(review["state"], "merged");
    }
    reviews.sort();
    let expected = [
        r#"38 1 ["ada","bo"] true"#,
        r#"38 2 ["ada","bo"] false"#,
        r#"38/docs 1 ["ada"] true"#,
        r#"7 3 ["loose"] true"#,
        r#"issue-146 1 ["ada"] true"#,
        r#"issue-146 2 ["ada"] true"#,
    ];
    assert_eq!(reviews, expected);
    let findings = server.get("/findings?sort=-severity")["items"].clone();
    assert_eq!(
        rows(&findings, "status opened_at"),
        ["fixed 2026-01-05T10:00:00Z", "open 2026-01-05T10:00:00Z"]
    );
    assert!(
        text(&server.finding(&text(&findings[0]["id"]))["occurrences"][0]["verbose"])
            .contains("Step by step.")
    );

    let before = database.rows();
    import();
    std::fs::write(database.file("archive/PR-38/bo.json"), "[]").unwrap();
    assert!(
        server
            .command("import archive --project shop", "")
            .out
            .contains("already has another result")
    );
    assert_eq!(database.rows(), before);
}
