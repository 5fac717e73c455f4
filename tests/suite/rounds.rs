//! A round's settings, declaration, diff and verdict.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use crate::support::*;

on_both!(
    the_verdict_is_the_worst_of_its_reasons,
    a_round_that_nobody_reviewed_is_not_approved,
    a_stance_stands_until_its_agent_speaks_again,
    a_round_keeps_the_settings_it_opened_with,
    a_declaration_is_served_back,
    a_git_diff_sets_the_files_and_what_is_in_it,
    a_large_round_comes_in_pages,
);

fn the_verdict_is_the_worst_of_its_reasons(database: Database) {
    let server = database.serve();
    let cases = [
        (json!([]), "APPROVED", vec!["no_objection"]),
        (saying("APPROVE", [race()]), "APPROVED", vec!["agent_verdict"]),
        (saying("COMMENT", [leak()]), "CHANGES_NEEDED", vec!["open_findings"]),
        (saying("APPROVED", [injection()]), "BLOCKING", vec!["open_findings"]),
        (saying("BLOCK", []), "BLOCKING", vec!["agent_verdict"]),
        (
            saying("CHANGES_NEEDED", [injection()]),
            "BLOCKING",
            vec!["open_findings", "agent_verdict"],
        ),
    ];
    for (number, (document, verdict, reasons)) in cases.into_iter().enumerate() {
        let answer = server.submit_to(&number.to_string(), "agent=a", &document);
        let round = &answer["round"];
        assert_eq!(round["verdict"], verdict, "{document}: {round}");
        assert_eq!(rows(&round["reasons"], "code"), reasons, "{document}: {round}");
    }
}

fn a_round_that_nobody_reviewed_is_not_approved(database: Database) {
    let server = database.serve();
    server.configure(json!({"agents": ["a", "b"]}));

    // A review that has no round is not approved, and nor is a round that has no result.
    let details = json!({"author": "kim", "url": "https://example.com/1"});
    let without_rounds = server.call("PATCH", R, details).json(200);
    assert_eq!(without_rounds["verdict"], "CHANGES_NEEDED");
    let round = server.declare(1, json!({}));
    assert_eq!(rows(&round["reasons"], "code"), ["agent_missing", "agent_missing", "no_results"]);

    // The approval comes with the last expected agent.
    let first = server.submit("agent=a", "[]");
    assert_eq!(row(&first["round"], "verdict complete reasons/0/agent"), "CHANGES_NEEDED false b");
    let last = server.submit("agent=b", "[]");
    assert_eq!(row(&last["round"], "verdict complete converged"), "APPROVED true false");

    // A round that expects nobody still needs a result.
    let round = server.declare(2, json!({"agents": []}));
    assert_eq!(rows(&round["reasons"], "code"), ["no_results"]);
    assert_eq!(server.verdict(), "CHANGES_NEEDED");

    server.call("PATCH", R, json!({"url": "javascript:alert(1)"})).expect(422, "/url");
}

fn a_stance_stands_until_its_agent_speaks_again(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a&round=1", saying("BLOCK", [leak(), typo()]));
    server.submit("agent=b&round=1", saying("CHANGES_NEEDED", []));

    let bystander = server.submit("agent=c&round=2", saying("APPROVED", []));
    assert_eq!(bystander["round"]["verdict"], "BLOCKING");

    server.triage(&id, "dismissed");
    assert_eq!(rows(&server.round(2)["reasons"], "agent verdict"), ["b CHANGES_NEEDED"]);

    server.submit("agent=b&round=2", saying("COMMENT", []));
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["BLOCKING", "APPROVED"]);
}

fn a_round_keeps_the_settings_it_opened_with(database: Database) {
    let server = database.serve();
    let toml = "[project]\n\
        name = 'x'\n\
        [review]\n\
        extensions = '\\.py$'\n\
        risk_patterns = 'orders'\n\
        prompts_dir = 'p'\n\
        rules_dir = 'r'\n\
        project_brief_file = 'b.md'";
    let toml_client = server.with("content-type", "application/toml");
    toml_client.call("PATCH", "/projects/shop", toml).expect(200, "");
    assert_eq!(
        row(&server.get("/projects/shop"), "prompts_dir rules_dir project_brief_file block_at"),
        "p r b.md critical"
    );

    // Round 1 opens under those settings.
    server.submit("agent=a", review([injection(), typo()]));
    let marks = rows(&server.round(1)["findings"], "high_risk out_of_scope");
    assert_eq!(marks, ["true false", "false true"]);

    // New thresholds reach only round 2, and the review keeps its way of matching.
    server.configure(json!({"block_at": null, "changes_at": null, "dedup": "exact"}));
    server.submit("agent=b&round=1", "[]");
    server.submit("agent=b&round=2", "[]");
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["BLOCKING", "APPROVED"]);
    assert_eq!(server.round(2)["settings"]["dedup"], "similar");

    let bad_settings = json!({"block_at": "dire", "colour": 1});
    let refusal = server.call("PATCH", "/projects/shop", bad_settings).json(422);
    assert_eq!(rows(&refusal["errors"], "pointer"), ["/block_at", "/colour"]);
}

fn a_declaration_is_served_back(database: Database) {
    let server = database.serve();
    let plan = json!({
        "agents": ["A", "b"],
        "commit": "abc1234",
        "base_branch": "main",
        "mode": "split",
        "concurrency": 2,
        "files": ["./a.rs", "b.rs"],
        "assignments": {"a": ["a.rs"]},
    });
    server.declare(1, with(plan.clone(), json!({"dry_run": true})));
    assert_eq!(database.rows(), 0);

    // A second declaration changes only the fields that it names.
    server.declare(1, plan);
    server.declare(1, json!({"base_branch": null}));
    let fields = "agents commit base_branch mode concurrency files assignments";
    assert_eq!(
        row(&server.round("latest"), fields),
        r#"["a","b"] abc1234 null split 2 ["a.rs","b.rs"] {"a":["a.rs"]}"#
    );

    let other_commit = json!({"commit": "fffffff"});
    server.call("PUT", &format!("{R}/rounds/1"), other_commit).expect(409, "abc1234");
    server.call("GET", &format!("{R}/rounds/2"), "").expect(404, "round 2");
}

/// What Git prints for an edit, a rename, a deletion and three new files. One of those has an
/// awkward name and CRLF line ends, and one is binary.
fn real_git_diff(folder: &Path) -> String {
    let script = r#"
        git init -q repo && cd repo && mkdir src
        seq 100 >src/kept.rs && seq 200 300 >old.rs && echo x >gone.rs
        git add . && git -c user.name=t -c user.email=t@example.com commit -qm first

        seq 100 | sed 's/^50$/fifty/' >src/kept.rs
        git mv old.rs moved.rs
        git rm -q gone.rs
        printf 'a\r\nb\r\n' >'né "w".rs'
        printf '\0\1' >logo.bin
        echo y >index.ts
        git add . && git diff --cached -M
    "#;
    let mut shell = program("sh");
    shell.args(["-ec", script]).env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(folder);
    run(&mut shell, "").expect(0, "").out
}

fn a_git_diff_sets_the_files_and_what_is_in_it(database: Database) {
    let diff = real_git_diff(database.folder());
    let server = database.serve();
    // Each row is a file, a line, and whether that line is in the diff.
    let locations = [
        ("src/kept.rs", 50, true),
        ("kept.rs", 48, true),
        ("src/kept.rs", 90, false),
        ("né \"w\".rs", 2, true),
        ("logo.bin", 0, true),
        ("src/index.ts", 1, false),
    ];
    let mut findings = Vec::new();
    let mut expected_in_diff = Vec::new();
    for (number, (file, line, is_in_diff)) in locations.into_iter().enumerate() {
        findings.push(with(distinct(number), json!({"file": file, "line": line})));
        expected_in_diff.push(is_in_diff);
    }
    let ids = finding_ids(&server.submit("agent=a", review(findings)));

    let diff_path = format!("{R}/rounds/1/diff");
    let diff_with_crlf = diff.replace('\n', "\r\n");
    for diff in [diff, diff_with_crlf] {
        let round = server.call("PUT", &diff_path, diff).json(200);
        assert_eq!(
            round["files"],
            json!(["gone.rs", "index.ts", "logo.bin", "moved.rs", "né \"w\".rs", "src/kept.rs"])
        );
        let in_diff: Vec<_> = ids.iter().map(|id| server.finding(id)["in_diff"] == true).collect();
        assert_eq!(in_diff, expected_in_diff);
    }

    // Strict validation refuses a finding outside the diff.
    let outside = saying("APPROVED", [finding("low", "", "src/kept.rs", 90, "Vague name")]);
    let strict_path = format!("{R}/results?agent=b&validation=strict");
    server.call("POST", &strict_path, outside).expect(422, "not in the round's diff");

    server.call("PUT", &diff_path, "<html>Not Found</html>").expect(422, "diff");
}

fn a_large_round_comes_in_pages(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review((0..1_050).map(distinct)));

    let first_page = server.round(1);
    assert_eq!(items(&first_page["findings"]).len(), 1_000);

    let cursor = text(&first_page["next_cursor"]);
    let second_page = server.get(&format!("{R}/rounds/1?cursor={cursor}"));
    assert!(second_page["next_cursor"].is_null());

    let mut ids = BTreeSet::new();
    ids.extend(rows(&first_page["findings"], "id"));
    ids.extend(rows(&second_page["findings"], "id"));
    assert_eq!(ids.len(), 1_050);
}
