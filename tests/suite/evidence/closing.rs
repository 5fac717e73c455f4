//! Who may close a finding, and what may lift a verdict.

use serde_json::json;

use super::*;

on_both!(
    only_its_reporter_withdraws_a_finding,
    a_bystanders_fix_needs_changed_code,
    a_bystander_cannot_confirm_a_fix,
    an_answer_that_is_not_understood_keeps_a_finding_open,
    an_incremental_diff_covers_only_its_files,
    a_persons_fix_yields_to_a_later_word,
    dismissing_a_nit_lifts_no_block,
    no_result_lifts_an_override_that_objects,
    an_override_that_has_ended_says_why,
    an_agent_cannot_rewrite_what_another_reviewed,
    an_agent_cannot_rename_a_finding_away,
    an_agent_cannot_retire_another,
    rounds_are_counted_and_a_failure_is_always_recorded,
);

fn only_its_reporter_withdraws_a_finding(database: Database) {
    let server = database.serve();
    let id = block(&server);
    server.submit(&on(B, "clarity"), answering(&id, "invalid"));
    assert_eq!(server.status(&id), "open");
    server.submit(&on(B, "security"), answering(&id, "invalid"));
    assert_eq!(server.status(&id), "absent");
}

fn a_bystanders_fix_needs_changed_code(database: Database) {
    let server = database.serve();
    let id = block(&server);
    for round in [1, 2] {
        server.submit(&format!("{}&round={round}", on(A, "clarity")), answering(&id, "fixed"));
        assert_eq!(server.status(&id), "open");
    }
    server.submit(&on(B, "clarity"), answering(&id, "fixed"));
    assert_eq!(server.status(&id), "fixed");
}

fn a_bystander_cannot_confirm_a_fix(database: Database) {
    let server = database.serve();
    server.configure(json!({"confirm_fixes_at": "critical"}));
    let id = block(&server);
    server.submit(&on(B, "clarity"), answering(&id, "fixed"));
    assert_eq!(server.status(&id), "open");
    server.submit(&on(B, "security"), answering(&id, "fixed"));
    assert_eq!(server.status(&id), "fixed");
}

fn an_answer_that_is_not_understood_keeps_a_finding_open(database: Database) {
    let server = database.serve();
    let id = block(&server);
    for (number, words) in ["cannot verify", "unknown", "wibble", "n/a"].iter().enumerate() {
        server.submit(&on(&format!("{number:07}"), "security"), answering(&id, words));
        assert_eq!(server.status(&id), "open", "{words}");
        assert_eq!(server.verdict(), "BLOCKING", "{words}");
    }

    // A bystander that could not tell need not be heard again.
    server.submit(&on(B, "clarity"), answering(&id, "cannot verify"));
    server.submit(&on(C, "security"), approval());
    assert_eq!(server.status(&id), "absent");
}

fn a_persons_fix_yields_to_a_later_word(database: Database) {
    let server = database.serve();
    let id = block(&server);
    head(&server, B, 201);
    server.triage(&id, "fixed");
    server.submit(&on(B, "security"), answering(&id, "open"));
    assert_eq!(server.verdict(), "BLOCKING");
}

fn an_incremental_diff_covers_only_its_files(database: Database) {
    let server = database.serve();
    let whole = adding("src/orders.py", 42, &["a"]) + &adding("src/export.py", 10, &["b"]);
    store_diff(&server, 1, &whole);
    let ids = finding_ids(&server.submit(&on(A, "security"), review([injection(), leak()])));

    // A plan that names more files does not make the diff show them.
    server.declare(2, json!({"assignments": {"security": ["src/orders.py", "src/export.py"]}}));
    let path = format!("{R}/rounds/2/diff?incremental=true");
    server.call("PUT", &path, adding("src/export.py", 11, &["close()"])).json(200);
    server.submit(&on(B, "security"), approval());
    assert_eq!([server.status(&ids[0]), server.status(&ids[1])], ["open", "absent"]);
}

fn dismissing_a_nit_lifts_no_block(database: Database) {
    let server = database.serve();
    let nit = server.report(&on(A, "security"), saying("BLOCKING", [race()]));
    server.triage(&nit, "dismissed");
    gate(&server).expect(1, "Way out: have security review again, or override the verdict");

    let grave = server.report(&on(B, "security"), saying("BLOCKING", [leak()]));
    server.triage(&grave, "dismissed");
    gate(&server).expect(0, "APPROVED");
}

fn no_result_lifts_an_override_that_objects(database: Database) {
    let server = database.serve();
    server.submit(&on(A, "security"), approval());
    let path = format!("{R}/rounds/latest/override");
    server.call("POST", &path, json!({"verdict": "BLOCKING", "reason": "Legal hold"})).json(200);
    for query in [on(A, "clarity"), on(B, "security")] {
        server.submit(&query, approval());
        gate(&server).expect(1, "Legal hold").expect(1, "a person can lift the override");
    }

    assert_eq!(server.call("DELETE", &path, "").json(200)["verdict"], "APPROVED");
    assert_eq!(server.round(1)["override"]["ended"], "local lifted it");
    server.call("DELETE", &path, "").expect(404, "no override");
    database.assert_intact();
}

fn an_override_that_has_ended_says_why(database: Database) {
    let server = database.serve();
    block(&server);
    let hotfix = json!({"verdict": "APPROVED", "reason": "Hotfix"});
    let round = server.call("POST", &format!("{R}/rounds/1/override"), hotfix).json(200);
    assert_eq!(row(&round, "verdict override/ended"), "APPROVED null");
    server.submit(&on(A, "clarity"), approval());
    assert_eq!(
        row(&server.round(1), "verdict override/reason override/ended"),
        "BLOCKING Hotfix a later result arrived from clarity in round 1"
    );
}

/// A person, and the agent `clarity`.
fn person_and_agent(database: &Database) -> (Server, Server) {
    let server = database.serve();
    let person = with_token(&server, "ada", "--role admin");
    (person, with_token(&server, "bot", "--role submit --agent clarity"))
}

fn an_agent_cannot_rewrite_what_another_reviewed(database: Database) {
    let (person, agent) = person_and_agent(&database);
    let id = block(&person);
    person.declare(2, json!({"commit": B, "assignments": {"security": ["src/export.py"]}}));

    let plans =
        [json!({"assignments": {"security": ["src/orders.py"]}}), json!({"assignments": null})];
    // It is refused both before the other's result and after it.
    for has_reported in [false, true] {
        if has_reported {
            person.submit(&on(B, "security"), approval());
        }
        for plan in &plans {
            agent.call("PUT", &format!("{R}/rounds/2"), plan).expect(403, &id);
        }
    }
    assert_eq!(person.status(&id), "open");

    // What closes nothing stays allowed.
    agent.declare(2, json!({"base_branch": "main"}));
    head(&agent, C, 201);
    store_diff(&agent, 3, &adding("src/orders.py", 42, &["a"]));
    let other_code = adding("src/orders.py", 42, &["b"]);
    agent.call("PUT", &format!("{R}/rounds/3/diff"), other_code).expect(403, "replace");
}

fn an_agent_cannot_rename_a_finding_away(database: Database) {
    let (person, agent) = person_and_agent(&database);
    let rule = json!({"path": "vendor/**", "reason": "wont_fix"});
    person.call("POST", "/projects/shop/suppressions", rule).json(201);
    let id = block(&person);
    let rename = "diff --git a/src/orders.py b/vendor/orders.py\nsimilarity index 100%\n\
        rename from src/orders.py\nrename to vendor/orders.py\n";
    store_diff(&agent, 2, rename);
    agent.submit(&on(B, "clarity"), approval());
    assert_eq!(person.status(&id), "open");
    assert_eq!(person.verdict(), "BLOCKING");
}

fn an_agent_cannot_retire_another(database: Database) {
    let (person, agent) = person_and_agent(&database);
    person.submit(&on(A, "security"), saying("BLOCKING", []));
    let alone = json!({"commit": B, "agents": ["clarity"]});
    agent.call("POST", &format!("{R}/rounds"), alone).expect(403, "security");
    let both = json!({"commit": B, "agents": ["clarity", "security"]});
    agent.call("POST", &format!("{R}/rounds"), both).json(201);
}

fn rounds_are_counted_and_a_failure_is_always_recorded(database: Database) {
    let server = database.serve_with(&["--max-rounds", "2"]);
    server.submit("agent=a&round=1000", approval());
    assert_eq!(server.submit(&on(A, "a"), approval())["round"]["number"], 1001);
    gate(&server).expect(0, "APPROVED");

    let arguments = format!("submit - --project shop --review 1 --agent a --commit {B}");
    server.command(&arguments, &review([injection()]).to_string()).expect(1, "limit of 2 rounds");
    gate(&server).expect(2, "a failed");
    assert_eq!(server.verdict(), "CHANGES_NEEDED");
}
