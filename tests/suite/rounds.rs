//! Settings, declarations, diffs and verdicts.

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
        let round = &server.submit_to(&number.to_string(), "agent=a", &document)["round"];
        assert!(
            round["verdict"] == verdict && rows(&round["reasons"], "code") == reasons,
            "{document}: {round}"
        );
    }
}

fn a_round_that_nobody_reviewed_is_not_approved(database: Database) {
    let server = database.serve();
    server.configure(json!({"agents": ["a", "b"]}));
    assert_eq!(
        server.call("PATCH", R, json!({"author": "kim", "url": "https://example.com/1"})).json(200)
            ["verdict"],
        "CHANGES_NEEDED"
    );
    assert_eq!(
        rows(&server.declare(1, json!({}))["reasons"], "code"),
        ["agent_missing", "agent_missing", "no_results"]
    );
    assert_eq!(
        row(&server.submit("agent=a", "[]")["round"], "verdict complete reasons/0/agent"),
        "CHANGES_NEEDED false b"
    );
    assert_eq!(
        row(&server.submit("agent=b", "[]")["round"], "verdict complete converged"),
        "APPROVED true false"
    );
    assert_eq!(rows(&server.declare(2, json!({"agents": []}))["reasons"], "code"), ["no_results"]);
    assert_eq!(server.verdict(), "CHANGES_NEEDED");
    server.call("PATCH", R, json!({"url": "javascript:alert(1)"})).expect(422, "/url");
}

fn a_stance_stands_until_its_agent_speaks_again(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a&round=1", saying("BLOCK", [race(), typo()]));
    server.submit("agent=b&round=1", saying("CHANGES_NEEDED", []));
    assert_eq!(
        server.submit("agent=c&round=2", saying("APPROVED", []))["round"]["verdict"],
        "BLOCKING"
    );
    server.triage(&id, "dismissed");
    assert_eq!(rows(&server.round(2)["reasons"], "agent verdict"), ["b CHANGES_NEEDED"]);
    server.submit("agent=b&round=2", saying("COMMENT", []));
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["BLOCKING", "APPROVED"]);
}

fn a_round_keeps_the_settings_it_opened_with(database: Database) {
    let server = database.serve();
    let toml = "[project]\nname = 'x'\n[review]\nextensions = '\\.py$'\nrisk_patterns = 'orders'\nprompts_dir = 'p'\nrules_dir = 'r'\nproject_brief_file = 'b.md'";
    server
        .with("content-type", "application/toml")
        .call("PATCH", "/projects/shop", toml)
        .expect(200, "");
    assert_eq!(
        row(&server.get("/projects/shop"), "prompts_dir rules_dir project_brief_file block_at"),
        "p r b.md critical"
    );
    server.submit("agent=a", review([injection(), typo()]));
    assert_eq!(
        rows(&server.round(1)["findings"], "high_risk out_of_scope"),
        ["true false", "false true"]
    );
    server.configure(json!({"block_at": null, "changes_at": null, "dedup": "exact"}));
    server.submit("agent=b&round=1", "[]");
    server.submit("agent=b&round=2", "[]");
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["BLOCKING", "APPROVED"]);
    assert_eq!(server.round(2)["settings"]["dedup"], "similar");
    let refusal =
        server.call("PATCH", "/projects/shop", json!({"block_at": "dire", "colour": 1})).json(422);
    assert_eq!(rows(&refusal["errors"], "pointer"), ["/block_at", "/colour"]);
}

fn a_declaration_is_served_back(database: Database) {
    let server = database.serve();
    let plan = json!({"agents": ["A", "b"], "commit": "abc1234", "base_branch": "main", "mode": "split", "concurrency": 2,
        "files": ["./a.rs", "b.rs"], "assignments": {"a": ["a.rs"]}});
    server.declare(1, with(plan.clone(), json!({"dry_run": true})));
    assert_eq!(database.rows(), 0);
    server.declare(1, plan);
    server.declare(1, json!({"base_branch": null}));
    let fields = "agents commit base_branch mode concurrency files assignments";
    assert_eq!(
        row(&server.round("latest"), fields),
        r#"["a","b"] abc1234 null split 2 ["a.rs","b.rs"] {"a":["a.rs"]}"#
    );
    server
        .call("PUT", &format!("{R}/rounds/1"), json!({"commit": "fffffff"}))
        .expect(409, "abc1234");
    server.call("GET", &format!("{R}/rounds/2"), "").expect(404, "round 2");
}

fn a_git_diff_sets_the_files_and_what_is_in_it(database: Database) {
    let script = "git init -q repo && cd repo && mkdir src && seq 100 >src/kept.rs && seq 200 300 >old.rs && echo x >gone.rs
        git add . && git -c user.name=t -c user.email=t@example.com commit -qm first
        seq 100 | sed 's/^50$/fifty/' >src/kept.rs && git mv old.rs moved.rs && git rm -q gone.rs
        printf 'a\\r\\nb\\r\\n' >'né \"w\".rs' && printf '\\0\\1' >logo.bin && echo y >index.ts && git add . && git diff --cached -M";
    let diff = run(
        program("sh")
            .args(["-ec", script])
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .current_dir(database.folder()),
        "",
    )
    .expect(0, "")
    .out;
    let server = database.serve();
    let places = [
        ("src/kept.rs", 50),
        ("kept.rs", 48),
        ("src/kept.rs", 90),
        ("né \"w\".rs", 2),
        ("logo.bin", 0),
        ("src/index.ts", 1),
    ];
    let findings = places
        .iter()
        .enumerate()
        .map(|(number, (file, line))| with(distinct(number), json!({"file": file, "line": line})));
    let ids =
        rows(&server.submit("agent=a", review(findings))["result"]["occurrences"], "finding_id");
    for diff in [diff.clone(), diff.replace('\n', "\r\n")] {
        let round = server.call("PUT", &format!("{R}/rounds/1/diff"), diff).json(200);
        assert_eq!(
            round["files"],
            json!(["gone.rs", "index.ts", "logo.bin", "moved.rs", "né \"w\".rs", "src/kept.rs"])
        );
        let in_diff: Vec<_> = ids.iter().map(|id| server.finding(id)["in_diff"] == true).collect();
        assert_eq!(in_diff, [true, true, false, true, true, false]);
    }
    let outside = saying("APPROVED", [finding("low", "", "src/kept.rs", 90, "Vague name")]);
    server
        .call("POST", &format!("{R}/results?agent=b&validation=strict"), outside)
        .expect(422, "not in the round's diff");
    server.call("PUT", &format!("{R}/rounds/1/diff"), "<html>Not Found</html>").expect(422, "diff");
}

fn a_large_round_comes_in_pages(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review((0..1_050).map(distinct)));
    let first = server.round(1);
    let second = server.get(&format!("{R}/rounds/1?cursor={}", text(&first["next_cursor"])));
    let ids: std::collections::BTreeSet<_> =
        [&first, &second].iter().flat_map(|page| rows(&page["findings"], "id")).collect();
    assert_eq!(
        (items(&first["findings"]).len(), ids.len(), second["next_cursor"].is_null()),
        (1_000, 1_050, true)
    );
}
