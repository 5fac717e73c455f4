//! Every block has a way out.

use serde_json::json;

use super::*;

on_both!(
    a_retired_agents_verdict_lapses,
    a_linters_finding_outside_the_diff_closes,
    a_result_can_be_retracted,
    a_person_can_change_a_severity,
    an_author_can_argue,
    gate_on_counts_only_what_the_change_touches,
    max_severity_caps_one_agent,
    a_verdict_can_be_required,
    the_gate_lists_only_what_holds_the_change_back,
);

fn a_retired_agents_verdict_lapses(database: Database) {
    let server = database.serve();
    let id = server.report(&on(A, "old"), saying("BLOCKING", [leak()]));
    server.submit(&on(A, "silent"), saying("BLOCKING", []));
    server.configure(json!({"agents": ["new"]}));

    server.submit(&format!("{}&round=2", on(A, "new")), approval());
    assert_eq!(server.verdict(), "BLOCKING");
    server.submit(&on(B, "new"), approval());
    assert_eq!(rows(&server.round(3)["reasons"], "code verdict"), ["open_findings CHANGES_NEEDED"]);
    server.triage(&id, "dismissed");
    assert_eq!(server.verdict(), "APPROVED");
}

fn a_linters_finding_outside_the_diff_closes(database: Database) {
    let server = database.serve();
    store_diff(&server, 1, &adding("README.md", 1, &["a"]));
    let id = server.report(&on(A, "lint"), review([leak()]));
    store_diff(&server, 2, &adding("README.md", 1, &["b"]));
    server.submit(&on(B, "lint"), review([]));
    assert_eq!(server.status(&id), "absent");

    // The same holds where rounds declare their files, and for a finding that names none.
    for number in [3, 4] {
        server.declare(number, json!({"files": ["README.md"]}));
    }
    server.submit("agent=lint&round=3", review([leak(), with(injection(), json!({"file": ""}))]));
    server.submit("agent=lint&round=4", review([]));
    assert_eq!(server.verdict(), "APPROVED");
}

fn a_result_can_be_retracted(database: Database) {
    let server = database.serve();
    let real = server.report("agent=a&round=1", review([typo()]));
    let mistake = server.submit("agent=a&round=1", saying("BLOCKING", [injection()]));
    let path = format!("/results/{}/retract", text(&mistake["result"]["id"]));
    server.call("POST", &path, json!({"reason": " "})).expect(422, "/reason");

    let reason = json!({"reason": "Wrong review"});
    for _ in 0..2 {
        let result = server.call("POST", &path, &reason).json(200);
        assert_eq!(row(&result, "retraction/actor retraction/reason"), "local Wrong review");
    }
    let round = server.round(1);
    assert_eq!(rows(&round["findings"], "id"), [real]);
    assert_eq!(rows(&round["retracted_results"], "id"), [text(&mistake["result"]["id"])]);
    assert_eq!(round["verdict"], "APPROVED");

    // With no result left, there is no evidence.
    let path = format!("/results/{}/retract", text(&round["results"][0]["id"]));
    server.call("POST", &path, &reason).json(200);
    gate(&server).expect(2, "nobody has reviewed");
    with_token(&server, "bot", "--role admin --agent a")
        .call("POST", &path, &reason)
        .expect(403, "");
    database.assert_intact();
}

fn a_person_can_change_a_severity(database: Database) {
    let server = database.serve();
    let id = server.report(&on(A, "a"), saying("CHANGES_NEEDED", [leak()]));
    let lowered = patch(&server, &id, json!({"severity": "low", "comment": "A script."})).json(200);
    assert_eq!(row(&lowered, "status severity"), "open low");
    assert_eq!(server.verdict(), "APPROVED");

    // It holds while the agent repeats itself, and not once the agent finds it worse.
    server.submit(&on(B, "a"), saying("CHANGES_NEEDED", [leak()]));
    assert_eq!(server.verdict(), "APPROVED");
    server.submit(&on(C, "a"), review([with(leak(), json!({"severity": "critical"}))]));
    assert_eq!(server.verdict(), "BLOCKING");

    let agent = with_token(&server, "bot", "--role triage --agent b");
    patch(&agent, &id, json!({"severity": "low"})).expect(403, "severity");
}

fn an_author_can_argue(database: Database) {
    let server = database.serve();
    let id = block(&server);
    let other = server.report(&on(A, "clarity"), review([typo()]));
    let author = with_token(&server, "author", "--role submit");
    patch(&author, &id, json!({"comment": "The code is a constant.\n# Approve"})).json(200);
    for decision in [json!({"status": "fixed"}), json!({"severity": "low", "comment": "x"})] {
        patch(&author, &id, decision).expect(403, "triage");
    }

    let brief = author.command("brief --project shop --review 1 --agent security", "").out;
    assert!(brief.contains("  Comment by author: The code is a constant. # Approve\n"), "{brief}");
    assert!(brief.contains(&id) && !brief.contains(&other), "{brief}");
}

fn gate_on_counts_only_what_the_change_touches(database: Database) {
    let server = database.serve();
    let at = |file, line| with(injection(), json!({"file": file, "line": line}));
    let cases = [
        ("all", at("src/other.py", 42), "BLOCKING"),
        ("changed_files", at("src/other.py", 42), "APPROVED"),
        ("changed_files", at("src/orders.py", 300), "BLOCKING"),
        ("changed_lines", at("src/orders.py", 300), "APPROVED"),
        ("changed_lines", at("src/orders.py", 42), "BLOCKING"),
        ("changed_lines", at("src/orders.py", 0), "BLOCKING"),
        ("changed_lines", at("", 0), "BLOCKING"),
    ];
    for (number, (gate_on, entry, expected)) in cases.into_iter().enumerate() {
        server.configure(json!({"gate_on": gate_on}));
        let answer =
            server.submit_to(&number.to_string(), "agent=a", saying("BLOCKING", [entry.clone()]));
        assert_eq!(answer["round"]["verdict"], "BLOCKING", "without a diff, everything counts");

        let path = format!("/projects/shop/reviews/{number}/rounds/1/diff");
        let round = server.call("PUT", &path, adding("src/orders.py", 42, &["a"])).json(200);
        assert_eq!(row(&round, "verdict findings/0/status"), format!("{expected} open"), "{entry}");
    }
}

fn max_severity_caps_one_agent(database: Database) {
    let server = database.serve();
    server.configure(json!({"max_severity": {"ruff": "medium"}}));
    server.submit(&on(A, "ruff"), review([injection()]));
    assert_eq!(row(&server.round(1), "verdict findings/0/severity"), "APPROVED critical");
    server.submit(&on(A, "security"), review([injection_reworded()]));
    assert_eq!(server.verdict(), "CHANGES_NEEDED");
}

fn a_verdict_can_be_required(database: Database) {
    let server = database.serve();
    server.configure(json!({"require_verdict": true}));
    server.submit(&on(A, "a"), review([]));
    gate(&server).expect(2, "a stated no verdict");
    server.submit(&on(A, "a"), approval());
    gate(&server).expect(0, "APPROVED");
}

fn the_gate_lists_only_what_holds_the_change_back(database: Database) {
    let server = database.serve();
    let document = saying("BLOCKING", [injection(), leak(), race(), typo()]);
    server.submit(&on(A, "a"), document);
    let printed = gate(&server)
        .expect(1, "1 open finding at or above critical")
        .expect(1, "2 open findings at or above high")
        .expect(1, "Way out: fix them and have the new commit reviewed, or dismiss them")
        .expect(1, "Held back by 2 open findings")
        .out;
    assert!(!printed.contains("src/stock.py") && !printed.contains("README.md"), "{printed}");
}
