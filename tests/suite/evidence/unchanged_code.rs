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
    a_part_that_failed_is_remembered_on_the_same_code,
    a_sarif_category_is_a_part,
    a_force_push_brings_back_what_was_open,
    an_earlier_commit_is_judged_with_hindsight,
    the_same_objection_again_is_no_retry,
    a_failed_rerun_that_objects_ends_an_approval,
    exports_and_the_brief_know_the_commit_and_the_agents,
);

fn a_rerun_takes_no_blocker_back(database: Database) {
    let server = database.serve();
    let ids = finding_ids(&server.submit(&on(A, "security"), review([injection(), typo()])));
    server.submit(&on(A, "security"), approval());
    assert_eq!(rows(&server.round(1)["findings"], "id status"), [format!("{} open", ids[0])]);
    gate(&server).expect(1, "SQL injection");
    let panel = server.get(&format!("{R}/rounds/1/export?format=panel&agent=security"));
    assert_eq!(row(&panel, "verdict issues/0/file"), "BLOCK src/orders.py");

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

    // Nor does it lower one that the first run on that commit called open.
    server.submit(&on(C, "security"), answering(&id, "open"));
    server.submit(&on(C, "security"), &milder);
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

fn a_part_that_failed_is_remembered_on_the_same_code(database: Database) {
    let server = database.serve();
    let shard = |part| format!("{}&part={part}", on(A, "lint"));
    server.submit(&format!("{}&error=oom", shard("api")), "");
    head(&server, B, 201);
    head(&server, A, 201);
    server.submit(&shard("web"), approval());
    gate(&server).expect(2, "lint (part api) failed on this code");
    server.submit(&shard("api"), approval());
    gate(&server).expect(0, "APPROVED");
}

fn a_sarif_category_is_a_part(database: Database) {
    let server = database.serve();
    let run = |id: &str, results: Value| {
        let tool = json!({"driver": {"name": "scan"}});
        json!({"tool": tool, "automationDetails": {"id": id}, "results": results})
    };
    let clean = |id: &str| run(id, json!([]));
    let log = |runs: &[Value]| json!({"version": "2.1.0", "runs": runs});
    let error = json!([{"ruleId": "S1", "level": "error", "message": {"text": "Tainted query"}}]);
    let tainted = run("scan/api/run-1", error);
    let id = server.report("agent=scan&round=1", log(std::slice::from_ref(&tainted)));
    server.submit("agent=scan&round=1", log(&[clean("scan/web/run-1")]));
    assert_eq!(rows(&server.round(1)["results"], "part"), ["scan/api", "scan/web"]);
    assert_eq!(server.status(&id), "open");
    server.submit("agent=scan&round=2", log(&[clean("scan/api/run-2")]));
    assert_eq!(server.status(&id), "absent");

    // A log of two categories is answered only once both have run again.
    server.submit("agent=scan&round=3", log(&[clean("scan/web/"), tainted]));
    server.submit("agent=scan&round=4", log(&[clean("scan/web/")]));
    assert_eq!(server.status(&id), "open");
    server.submit("agent=scan&round=4", log(&[clean("scan/api/")]));
    assert_eq!(server.status(&id), "absent");

    // Any number of categories makes a name.
    let many: Vec<_> = (0..200).map(|number| clean(&format!("package-{number}/"))).collect();
    server.submit("agent=scan&round=5", log(&many));
}

fn an_earlier_commit_is_judged_with_hindsight(database: Database) {
    let server = database.serve();
    let diff = adding("src/orders.py", 42, &["a"]);
    store_diff(&server, 1, &diff);
    server.submit(&on(A, "security"), approval());
    store_diff(&server, 2, &diff);
    let id = server.report(&on(B, "security"), saying("BLOCKING", [injection()]));
    server.submit(&on(C, "security"), approval());
    let gate_of_a = || server.command(&format!("gate --project shop --review 1 --commit {A}"), "");
    gate_of_a().expect(1, "SQL injection");
    assert_eq!(server.round(1)["verdict"], "APPROVED");

    // A fix of later code is none of this, but a dismissal is.
    server.triage(&id, "fixed");
    gate_of_a().expect(1, "SQL injection");
    server.triage(&id, "dismissed");
    gate_of_a().expect(0, "Round 1: APPROVED");
}

fn the_same_objection_again_is_no_retry(database: Database) {
    let server = database.serve();
    let id = block(&server);
    server.submit(&on(A, "security"), answering(&id, "invalid"));
    assert_eq!(block(&server), id);
    assert_eq!(server.verdict(), "BLOCKING");
}

fn a_failed_rerun_that_objects_ends_an_approval(database: Database) {
    let server = database.serve();
    server.submit(&on(A, "security"), approval());
    let submit = format!("submit - --project shop --review 1 --agent security --commit {A}");
    server.command(&format!("{submit} --error oom"), "Killed").expect(0, "APPROVED");

    let unsafe_path = review([with(injection(), json!({"file": "../../etc/passwd"}))]);
    server.command(&submit, &unsafe_path.to_string()).expect(1, "recorded as failed");
    gate(&server).expect(2, "security failed: its output was refused");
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
    // Only a whole hash ties an approval on GitHub to the code.
    server.submit(&on(&"b".repeat(40), "security"), approval());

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
