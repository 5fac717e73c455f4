//! What people decide.

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    the_verdict_follows_triage,
    a_false_positive_stays_dismissed,
    a_dismissal_hides_no_other_problem_on_its_line,
    a_dismissal_ends_when_the_severity_rises,
    a_merged_finding_reopens_as_one,
    a_merge_lowers_no_severity,
    a_split_inherits_no_triage_and_survives_a_resend,
    an_override_holds_until_the_next_result,
    a_rule_dismisses_what_it_covers,
);

fn merge(server: &Server, id: &str, into: &str) -> Reply {
    server.call(
        "POST",
        &format!("/findings/{id}/merge"),
        json!({"into": into, "reason": "One cause"}),
    )
}

fn the_verdict_follows_triage(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", saying("BLOCK", [injection()]));
    for (status, verdict) in
        [("dismissed", "APPROVED"), ("open", "BLOCKING"), ("fixed", "APPROVED")]
    {
        assert_eq!(
            (text(&server.triage(&id, status)["status"]), server.verdict()),
            (status.into(), verdict.into())
        );
    }
    let patch = |body: Value| server.call("PATCH", &format!("/findings/{id}"), body);
    patch(json!({"comment": "Seen it"})).expect(200, "Seen it");
    patch(json!({"status": "dismissed"})).expect(422, "false_positive, wont_fix, deferred");
    patch(json!({"status": "absent"})).expect(422, "/status");
    patch(json!({})).expect(422, "status or a comment");
    let events = rows(&server.get(&format!("/events?finding={id}"))["items"], "type actor");
    assert_eq!(
        events,
        [
            "result.submitted",
            "finding.dismissed",
            "finding.reopened",
            "finding.fixed",
            "finding.commented"
        ]
        .map(|kind| format!("{kind} local"))
    );
    server.submit("agent=b&round=1", review([injection()]));
    assert_eq!(server.status(&id), "open");
}

fn a_false_positive_stays_dismissed(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", saying("BLOCK", [injection()]));
    server.triage(&id, "dismissed");
    for document in
        [review([]), saying("BLOCK", [injection_reworded()]), saying("BLOCK", [injection()])]
    {
        assert_eq!(server.submit("agent=a", document)["round"]["verdict"], "APPROVED");
        assert_eq!(
            rows(&server.round("latest")["findings"], "id status reason"),
            [format!("{id} dismissed false_positive")]
        );
    }
}

fn a_dismissal_hides_no_other_problem_on_its_line(database: Database) {
    let server = database.serve();
    let on_that_line =
        |number| with(injection(), json!({"description": distinct(number)["description"]}));
    let id = server.report("agent=a", review([injection()]));
    server.triage(&id, "dismissed");
    assert_eq!(
        server.report(
            "agent=b",
            review([with(injection_reworded(), json!({"line": 42, "category": "security"}))])
        ),
        id
    );
    assert_ne!(server.report("agent=c", review([on_that_line(1)])), id);
    let both = server.submit("agent=a&round=2", review([injection(), on_that_line(2)]));
    let ids = rows(&both["result"]["occurrences"], "finding_id");
    assert!(ids[0] == id && ids[1] != id && server.status(&ids[1]) == "open");
}

fn a_dismissal_ends_when_the_severity_rises(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection_reworded()]));
    server.triage(&id, "dismissed");
    assert_eq!(server.report("agent=a", review([injection()])), id);
    assert_eq!(row(&server.round(2), "findings/0/change verdict"), "reopened BLOCKING");
}

fn a_merged_finding_reopens_as_one(database: Database) {
    let server = database.serve();
    let (a, b) =
        (server.report("agent=a", review([leak()])), server.report("agent=b", review([race()])));
    server.triage(&a, "dismissed");
    merge(&server, &a, &a).expect(422, "itself");
    merge(
        &server,
        &a,
        &text(&server.submit_to("2", "agent=a", review([leak()]))["result"]["occurrences"][0]["finding_id"]),
    )
    .expect(422, "same review");
    assert_eq!(row(&merge(&server, &b, &a).json(200), "status agents"), r#"open ["a","b"]"#);
    assert_eq!(server.finding(&b)["id"], a);
    server.triage(&a, "fixed");
    server.submit("agent=b&round=2", review([race()]));
    assert_eq!(
        rows(&server.get("/findings?review=1")["items"], "id status"),
        [format!("{a} open")]
    );
}

fn a_split_inherits_no_triage_and_survives_a_resend(database: Database) {
    let server = database.serve();
    let other = review([with(injection(), json!({"description": "Discounts are rounded twice."}))]);
    let id = server.report("agent=a", review([injection()]));
    let occurrence = server.submit("agent=b", &other)["result"]["occurrences"][0]["id"].clone();
    server.triage(&id, "fixed");
    let split = |occurrences: Value| {
        server.call("POST", &format!("/findings/{id}/split"), json!({"occurrences": occurrences}))
    };
    split(json!([])).expect(422, "at least one");
    split(json!([id])).expect(422, "/occurrences/0");
    let new = split(json!([occurrence])).json(201);
    assert_eq!(
        (row(&new, "status agents"), server.status(&id)),
        (r#"open ["b"]"#.into(), "fixed".into())
    );
    assert_eq!(server.report("agent=a&round=1", format!("{:#}", review([injection()]))), id);
    assert_eq!(server.report("agent=b&round=1", format!("{other:#}")), text(&new["id"]));
}

fn an_override_holds_until_the_next_result(database: Database) {
    let server = database.serve();
    server.declare(1, json!({"agents": ["a", "b", "c"]}));
    server.submit("agent=a", review([injection()]));
    let (path, approval) =
        (format!("{R}/rounds/1/override"), json!({"verdict": "APPROVE", "reason": "Hotfix"}));
    let etag = || server.call("GET", &format!("{R}/rounds/1"), "").header("etag").to_owned();
    let stale = etag();
    server.submit("agent=b", "[]");
    server.with("if-match", &stale).call("POST", &path, &approval).expect(412, "changed");
    server
        .call("POST", &path, json!({"verdict": "APPROVED", "reason": " "}))
        .expect(422, "/reason");
    let round = server.with("if-match", &etag()).call("POST", &path, &approval).json(200);
    assert_eq!(row(&round, "verdict complete reasons/0/code"), "APPROVED true override");
    server.submit("agent=a&round=2", review([injection()]));
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["APPROVED", "BLOCKING"]);
    server.submit("agent=c&round=1", "[]");
    assert_eq!(server.round(1)["verdict"], "BLOCKING");
}

fn a_rule_dismisses_what_it_covers(database: Database) {
    let server = database.serve();
    let add = |rule: Value| {
        server.call(
            "POST",
            "/projects/shop/suppressions",
            with(json!({"reason": "wont_fix"}), rule),
        )
    };
    add(json!({})).expect(422, "everything");
    add(json!({"path": "["})).expect(422, "/path");
    let rule = add(json!({"path": "src/**", "max_severity": "high", "agent": "a"})).json(201);
    add(json!({"category": "docs", "expires_at": "2020-01-01"})).expect(201, "");
    let all = || review([injection(), leak(), race(), typo()]);
    server.submit("agent=a", all());
    server.submit("agent=b", review([race()]));
    assert_eq!(rows(&server.round(1)["findings"], "status"), ["open", "dismissed", "open", "open"]);
    assert_eq!(items(&server.all("/projects/shop/suppressions?limit=1")).len(), 2);
    server
        .call("DELETE", &format!("/projects/shop/suppressions/{}", text(&rule["id"])), "")
        .expect(204, "");
    server.submit("agent=a&round=2", all());
    assert_eq!(
        [1, 2].map(|round| text(&server.round(round)["findings"][1]["change"])),
        ["dismissed", "reopened"]
    );
}

fn a_merge_lowers_no_severity(database: Database) {
    let server = database.serve();
    let grave = server.report("agent=a", review([injection()]));
    server.declare(2, json!({"files": ["README.md"]}));
    let mild = server.report("agent=a&round=2", review([typo()]));
    assert_eq!(merge(&server, &mild, &grave).json(200)["severity"], "critical");
    assert_eq!(server.submit("agent=b&round=3", "[]")["round"]["verdict"], "BLOCKING");
    assert_eq!(server.submit("agent=a&round=3", review([typo()]))["round"]["verdict"], "APPROVED");
}
