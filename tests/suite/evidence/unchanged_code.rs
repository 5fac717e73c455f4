//! Re-runs, shards, rebases and force-pushes.

use serde_json::json;

use super::*;

on_both!(
    a_rerun_takes_no_blocker_back,
    a_rerun_lowers_no_blocker,
    a_result_that_calls_a_finding_open_keeps_it,
    without_a_commit_or_a_diff_a_rerun_replaces_the_result,
    a_rebase_is_the_same_code,
    parts_stand_together,
    a_sarif_category_is_a_part,
    a_force_push_brings_back_what_was_open,
    exports_and_the_brief_know_the_commit_and_the_agents,
);

fn a_rerun_takes_no_blocker_back(database: Database) {
    let server = database.serve();
    let ids = finding_ids(&server.submit(&on(A, "security"), review([injection(), typo()])));
    server.submit(&on(A, "security"), approval());
    assert_eq!(rows(&server.round(1)["findings"], "id status"), [format!("{} open", ids[0])]);
    gate(&server).expect(1, "SQL injection");

    // A round of its own changes nothing, as the commit is the same.
    server.submit(&format!("{}&round=2", on(A, "security")), approval());
    assert_eq!(server.verdict(), "BLOCKING");

    server.submit(&on(A, "security"), answering(&ids[0], "invalid"));
    gate(&server).expect(0, "APPROVED");
}

fn a_rerun_lowers_no_blocker(database: Database) {
    let server = database.serve();
    let id = block(&server);
    let milder = saying("APPROVED", [with(injection(), json!({"severity": "low"}))]);
    server.submit(&on(A, "security"), &milder);
    assert_eq!(row(&server.finding(&id), "status severity"), "open critical");
    assert_eq!(server.verdict(), "BLOCKING");

    server.submit(&on(B, "security"), &milder);
    assert_eq!(row(&server.finding(&id), "status severity"), "open low");
    assert_eq!(server.verdict(), "APPROVED");
}

fn a_result_that_calls_a_finding_open_keeps_it(database: Database) {
    let server = database.serve();
    let id = server.report("agent=security&round=1", review([injection()]));
    server.submit("agent=security&round=1", answering(&id, "still open"));
    assert_eq!(row(&server.finding(&id), "status superseded"), "open false");
    assert_eq!(server.verdict(), "BLOCKING");
}

fn without_a_commit_or_a_diff_a_rerun_replaces_the_result(database: Database) {
    let server = database.serve();
    let id = server.report("agent=security&round=1", review([injection()]));
    server.submit("agent=security&round=1", approval());
    assert_eq!(server.finding(&id)["superseded"], true);
    assert_eq!(server.verdict(), "APPROVED");
}

fn a_rebase_is_the_same_code(database: Database) {
    let server = database.serve();
    store_diff(&server, 1, &adding("src/orders.py", 42, &["run(f'{coupon_code}')"]));
    let id = block(&server);

    head(&server, B, 201);
    let rebased = store_diff(&server, 2, &adding("src/orders.py", 57, &["run(f'{coupon_code}')"]));
    assert_eq!(rebased["same_code_as"], 1);
    server.submit(&on(B, "security"), approval());
    assert_eq!(server.status(&id), "open");

    head(&server, C, 201);
    store_diff(&server, 3, &adding("src/orders.py", 57, &["run('?', coupon_code)"]));
    server.submit(&on(C, "security"), approval());
    assert_eq!(server.status(&id), "absent");
    assert_eq!(server.verdict(), "APPROVED");
}

fn parts_stand_together(database: Database) {
    let server = database.serve();
    let shard = |commit, part| format!("{}&part={part}", on(commit, "lint"));
    let id = server.report(&shard(A, "api"), review([injection()]));
    server.submit(&shard(A, "web"), review([typo()]));
    assert_eq!(rows(&server.round(1)["results"], "part"), ["api", "web"]);
    let panel = server.get(&format!("{R}/rounds/1/export?format=panel&agent=lint"));
    assert_eq!(rows(&panel["issues"], "id file"), ["L1 src/orders.py", "L2 README.md"]);

    // One part's silence says nothing about what another found.
    server.submit(&shard(B, "web"), review([]));
    assert_eq!(server.status(&id), "open");
    let arguments = format!("submit - --project shop --review 1 --agent lint --commit {B}");
    server.command(&format!("{arguments} --part api"), "[]").expect(0, "Round 2: APPROVED");
    server.call("POST", &format!("{R}/results?agent=lint&part="), "[]").expect(400, "blank");
}

fn a_sarif_category_is_a_part(database: Database) {
    let server = database.serve();
    let log = |id: &str, results: Value| {
        let tool = json!({"driver": {"name": "scan"}});
        let run = json!({"tool": tool, "automationDetails": {"id": id}, "results": results});
        json!({"version": "2.1.0", "runs": [run]})
    };
    let error = json!([{"ruleId": "S1", "level": "error", "message": {"text": "Tainted query"}}]);
    let id = server.report("agent=scan&round=1", log("scan/api/run-1", error));
    server.submit("agent=scan&round=1", log("scan/web/run-1", json!([])));
    assert_eq!(rows(&server.round(1)["results"], "part"), ["scan/api", "scan/web"]);
    assert_eq!(server.status(&id), "open");

    server.submit("agent=scan&round=2", log("scan/api/run-2", json!([])));
    assert_eq!(server.status(&id), "absent");
}

fn a_force_push_brings_back_what_was_open(database: Database) {
    let server = database.serve();
    assert_eq!(head(&server, A, 201)["number"], 1);
    assert_eq!(head(&server, A, 200)["number"], 1);
    let id = block(&server);
    head(&server, B, 201);
    server.submit(&on(B, "security"), answering(&id, "fixed"));
    assert_eq!(server.verdict(), "APPROVED");

    assert_eq!(row(&head(&server, A, 201), "number verdict same_code_as"), "3 BLOCKING 1");
    server.submit(&on(A, "security"), approval());
    assert_eq!(server.status(&id), "open");
    assert_eq!(
        server.get(&format!("{R}/rounds/latest/export?format=github"))["event"],
        "REQUEST_CHANGES"
    );

    // A late result goes to its own commit's round, and does not move the head.
    assert_eq!(server.submit(&on(B, "clarity"), approval())["round"]["number"], 2);
    assert_eq!(server.verdict(), "BLOCKING");
    server.call("POST", &format!("{R}/rounds"), "{}").expect(422, "/commit");
}

fn exports_and_the_brief_know_the_commit_and_the_agents(database: Database) {
    let server = database.serve();
    let id = block(&server);
    server.submit(&on(B, "security"), approval());

    let export = "export --project shop --review 1 --format github";
    server
        .command(&format!("{export} --commit {B} --agents security"), "")
        .expect(0, "\"APPROVE\"");
    server.command(&format!("{export} --commit {A}"), "").expect(0, "REQUEST_CHANGES");
    server.command(&format!("{export} --commit {C}"), "").expect(2, "has not been reviewed");
    server.command(&format!("{export} --round 2 --commit {A}"), "").expect(2, "is not of commit");
    server
        .command(&format!("{export} --agents security,clarity"), "")
        .expect(0, "REQUEST_CHANGES")
        .expect(0, "clarity has not reported");
    for blank in ["commit=", "agents="] {
        let path = format!("{R}/rounds/latest/export?format=github&{blank}");
        server.call("GET", &path, "").expect(400, "blank");
    }

    let brief = "brief --project shop --review 1";
    server.command(&format!("{brief} --commit {A}"), "").expect(0, &id);
    server.command(&format!("{brief} --commit {C}"), "").expect(0, "Nothing is open");
    server.command(&format!("{brief} --agents clarity"), "").expect(0, "clarity has not reported");
}
