//! What people decide: dismissals, merges, splits, overrides and suppression rules.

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
    let body = json!({"into": into, "reason": "One cause"});
    server.call("POST", &format!("/findings/{id}/merge"), body)
}

fn split(server: &Server, id: &str, occurrence_ids: &[&str]) -> Reply {
    server.call("POST", &format!("/findings/{id}/split"), json!({"occurrences": occurrence_ids}))
}

fn add_rule(server: &Server, conditions: Value) -> Reply {
    let rule = with(json!({"reason": "wont_fix"}), conditions);
    server.call("POST", "/projects/shop/suppressions", rule)
}

fn the_verdict_follows_triage(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", saying("BLOCK", [injection()]));
    let steps = [("dismissed", "APPROVED"), ("open", "BLOCKING"), ("fixed", "APPROVED")];
    for (status, verdict) in steps {
        assert_eq!(server.triage(&id, status)["status"], status);
        assert_eq!(server.verdict(), verdict);
    }

    let patches = [
        (json!({"comment": "Seen it"}), 200, "Seen it"),
        (json!({"status": "dismissed"}), 422, "false_positive, wont_fix, deferred"),
        (json!({"status": "absent"}), 422, "/status"),
        (json!({}), 422, "a severity or a comment"),
    ];
    for (patch, status, words) in patches {
        server.call("PATCH", &format!("/findings/{id}"), patch).expect(status, words);
    }

    // Only what was accepted is in the audit trail.
    let events = server.get(&format!("/events?finding={id}"));
    let expected = [
        "result.submitted local",
        "finding.dismissed local",
        "finding.reopened local",
        "finding.fixed local",
        "finding.commented local",
    ];
    assert_eq!(rows(&events["items"], "type actor"), expected);

    // A new report reopens what a person has called fixed.
    server.submit("agent=b&round=1", review([injection()]));
    assert_eq!(server.status(&id), "open");
}

fn a_false_positive_stays_dismissed(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", saying("BLOCK", [injection()]));
    server.triage(&id, "dismissed");
    let later_rounds =
        [review([]), saying("BLOCK", [injection_reworded()]), saying("BLOCK", [injection()])];
    for document in later_rounds {
        let answer = server.submit("agent=a", document);
        assert_eq!(answer["round"]["verdict"], "APPROVED");
        let findings = rows(&server.round("latest")["findings"], "id status reason");
        assert_eq!(findings, [format!("{id} dismissed false_positive")]);
    }
}

/// An unrelated problem that has the same file, line and category as the injection.
fn under_the_injections_key(number: usize) -> Value {
    with(injection(), json!({"description": distinct(number)["description"]}))
}

fn a_dismissal_hides_no_other_problem_on_its_line(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    server.triage(&id, "dismissed");

    // Under the same key, the same problem joins and another does not.
    let same_problem = with(injection_reworded(), json!({"line": 42, "category": "security"}));
    assert_eq!(server.report("agent=b", review([same_problem])), id);
    assert_ne!(server.report("agent=c", review([under_the_injections_key(1)])), id);

    // That also holds when both come in one result.
    let both = review([injection(), under_the_injections_key(2)]);
    let ids = finding_ids(&server.submit("agent=a&round=2", both));
    assert_eq!(ids[0], id);
    assert_ne!(ids[1], id);
    assert_eq!(server.status(&ids[1]), "open");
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
    let leak_id = server.report("agent=a", review([leak()]));
    let race_id = server.report("agent=b", review([race()]));
    server.triage(&leak_id, "dismissed");

    // A merge needs two findings of one review.
    merge(&server, &leak_id, &leak_id).expect(422, "itself");
    let elsewhere = finding_ids(&server.submit_to("2", "agent=a", review([leak()])));
    merge(&server, &leak_id, &elsewhere[0]).expect(422, "same review");

    // The merged finding is open because one part was, and both ids lead to it.
    let merged = merge(&server, &race_id, &leak_id).json(200);
    assert_eq!(row(&merged, "status agents"), r#"open ["a","b"]"#);
    assert_eq!(server.finding(&race_id)["id"], leak_id);

    // A new report of one part reopens the whole.
    server.triage(&leak_id, "fixed");
    server.submit("agent=b&round=2", review([race()]));
    let listed = server.get("/findings?review=1");
    assert_eq!(rows(&listed["items"], "id status"), [format!("{leak_id} open")]);
}

fn a_merge_lowers_no_severity(database: Database) {
    let server = database.serve();
    let critical_id = server.report("agent=a", review([injection()]));
    server.declare(2, json!({"files": ["README.md"]}));
    let low_id = server.report("agent=a&round=2", review([typo()]));
    assert_eq!(merge(&server, &low_id, &critical_id).json(200)["severity"], "critical");

    // The finding blocks until its own reporter looks again.
    let bystander = server.submit("agent=b&round=3", "[]");
    assert_eq!(bystander["round"]["verdict"], "BLOCKING");
    let reporter = server.submit("agent=a&round=3", review([typo()]));
    assert_eq!(reporter["round"]["verdict"], "APPROVED");
}

fn a_split_inherits_no_triage_and_survives_a_resend(database: Database) {
    let server = database.serve();
    // Two unrelated problems have one key, and so become one finding.
    let first = review([injection()]);
    let second =
        review([with(injection(), json!({"description": "Discounts are rounded twice."}))]);
    let id = server.report("agent=a", &first);
    let answer = server.submit("agent=b", &second);
    let occurrence_id = text(&answer["result"]["occurrences"][0]["id"]);
    server.triage(&id, "fixed");

    split(&server, &id, &[]).expect(422, "at least one");
    split(&server, &id, &[&id]).expect(422, "/occurrences/0");
    let split_off = split(&server, &id, &[&occurrence_id]).json(201);
    assert_eq!(row(&split_off, "status agents"), r#"open ["b"]"#);
    assert_eq!(server.status(&id), "fixed");

    // Indented JSON has other bytes, so each document is matched again.
    assert_eq!(server.report("agent=a&round=1", format!("{first:#}")), id);
    assert_eq!(server.report("agent=b&round=1", format!("{second:#}")), text(&split_off["id"]));
}

fn etag_of_first_round(server: &Server) -> String {
    let reply = server.call("GET", &format!("{R}/rounds/1"), "");
    reply.header("etag").to_owned()
}

fn an_override_holds_until_the_next_result(database: Database) {
    let server = database.serve();
    server.declare(1, json!({"agents": ["a", "b", "c"]}));
    server.submit("agent=a", review([injection()]));
    let path = format!("{R}/rounds/1/override");
    let approval = json!({"verdict": "APPROVE", "reason": "Hotfix"});

    // An override is refused if the round has changed since it was read, or if it gives no reason.
    let stale_etag = etag_of_first_round(&server);
    server.submit("agent=b", "[]");
    server.with("if-match", &stale_etag).call("POST", &path, &approval).expect(412, "changed");
    let without_reason = json!({"verdict": "APPROVED", "reason": " "});
    server.call("POST", &path, without_reason).expect(422, "/reason");

    let current_etag = etag_of_first_round(&server);
    let round = server.with("if-match", &current_etag).call("POST", &path, &approval).json(200);
    assert_eq!(row(&round, "verdict complete reasons/0/code"), "APPROVED true override");

    // It does not reach the next round, and a new result in its own round ends it.
    server.submit("agent=a&round=2", review([injection()]));
    assert_eq!(rows(&server.get(R)["rounds"], "verdict"), ["APPROVED", "BLOCKING"]);
    server.submit("agent=c&round=1", "[]");
    assert_eq!(server.round(1)["verdict"], "BLOCKING");
}

fn a_rule_dismisses_what_it_covers(database: Database) {
    let server = database.serve();
    add_rule(&server, json!({})).expect(422, "everything");
    add_rule(&server, json!({"path": "["})).expect(422, "/path");
    let conditions = json!({"path": "src/**", "max_severity": "high", "agent": "a"});
    let rule = add_rule(&server, conditions).json(201);
    add_rule(&server, json!({"category": "docs", "expires_at": "2020-01-01"})).expect(201, "");

    // Only the leak is covered. The injection is too severe, another agent also reports the race,
    // and the rule for the typo has expired.
    let document = review([injection(), leak(), race(), typo()]);
    server.submit("agent=a", &document);
    server.submit("agent=b", review([race()]));
    assert_eq!(rows(&server.round(1)["findings"], "status"), ["open", "dismissed", "open", "open"]);
    assert_eq!(items(&server.all("/projects/shop/suppressions?limit=1")).len(), 2);

    // Without the rule, the leak reopens in the next round.
    let rule_path = format!("/projects/shop/suppressions/{}", text(&rule["id"]));
    server.call("DELETE", &rule_path, "").expect(204, "");
    server.submit("agent=a&round=2", &document);
    assert_eq!(server.round(1)["findings"][1]["change"], "dismissed");
    assert_eq!(server.round(2)["findings"][1]["change"], "reopened");
}
