//! The record: its chains, the past that it answers for, and what `verify` catches.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::*;

on_both!(
    anyone_can_recompute_a_chain,
    as_of_answers_what_was_recorded_then,
    verify_names_what_was_altered,
    a_checkpoint_shows_a_rewritten_history,
    a_redacted_text_is_gone_and_the_record_holds,
);

fn history(server: &Server) -> String {
    let id = server.report("agent=a", saying("BLOCK", [injection()]));
    server.triage(&id, "dismissed");
    server.submit("agent=b&round=2", review([leak()]));
    server.submit_to("2", "agent=a", review([race()]));
    id
}

fn anyone_can_recompute_a_chain(database: Database) {
    let server = database.serve();
    history(&server);
    let (events, mut head) = (server.all("/events?project=shop&review=1&limit=2"), "0".repeat(64));
    assert_eq!(
        rows(&events, "type changes/verdict"),
        [
            "result.submitted BLOCKING",
            "finding.dismissed APPROVED",
            "result.submitted CHANGES_NEEDED"
        ]
    );
    for event in items(&events) {
        let hashed = text(&event["hashed"]);
        assert!(
            event["prev_hash"] == head
                && !["coupon", "gateway", "orders", "local"]
                    .iter()
                    .any(|word| hashed.contains(word)),
            "{event:#}"
        );
        head = hex::encode(Sha256::digest(head + &hashed));
        assert_eq!(event["hash"], head);
    }
    let resume = text(&server.get("/events")["resume_cursor"]);
    assert_eq!(server.get(&format!("/events?cursor={resume}"))["items"], json!([]));
    server.configure(json!({"footer": "x"}));
    assert_eq!(
        rows(
            &server.get(&format!("/events?cursor={resume}"))["items"],
            "type changes/details/footer"
        ),
        ["project.updated x"]
    );
}

fn as_of_answers_what_was_recorded_then(database: Database) {
    let server = database.serve();
    let id = history(&server);
    let times = rows(&server.get("/events?project=shop&review=1")["items"], "received_at");
    let then = |path: &str, fields| {
        times
            .iter()
            .map(|time| row(&server.get(&format!("{path}?as_of={time}")), fields))
            .collect::<Vec<_>>()
    };
    assert_eq!(then(R, "verdict open_findings"), ["BLOCKING 1", "APPROVED 0", "CHANGES_NEEDED 1"]);
    assert_eq!(
        then(&format!("{R}/rounds/latest"), "number findings/0/status"),
        ["1 open", "1 dismissed", "2 dismissed"]
    );
    assert_eq!(
        then(&format!("/findings/{id}"), "status severity"),
        ["open critical", "dismissed critical", "dismissed critical"]
    );
    server.call("GET", &format!("{R}?as_of=2020-01-01T00:00:00Z"), "").expect(404, "");
}

fn verify_names_what_was_altered(database: Database) {
    history(&database.serve());
    let body = if database.is_postgres() { "'[]'::bytea" } else { "x'5b5d'" };
    let tampering = [
        ("UPDATE occurrences SET description = 'Harmless' WHERE line = 42", "of occurrences"),
        ("UPDATE findings SET status = 'fixed' WHERE status = 'open'", "of findings"),
        ("UPDATE reviews SET verdict = 'APPROVED'", "of reviews"),
        ("UPDATE rounds SET outcome = replace(outcome, 'CHANGES_NEEDED', 'APPROVED')", "of rounds"),
        (&format!("UPDATE documents SET body = {body}"), "of documents"),
        ("DELETE FROM actions", "of actions is missing"),
        (
            "UPDATE events SET body = replace(body, 'BLOCKING', 'APPROVED')",
            "does not match its hash",
        ),
        ("UPDATE events SET note = replace(note, 'local', 'someone') WHERE id = 3", "actor"),
        ("DELETE FROM events WHERE id = 3", "removed, added or moved"),
        ("DELETE FROM events WHERE id = 4", "review 1 of project shop"),
        ("UPDATE events SET id = 9 WHERE id = 3", "removed, added or moved"),
        (
            "INSERT INTO digests SELECT id + 99, project_id, review_id, body FROM digests",
            "is not in the record",
        ),
    ];
    for (statement, words) in tampering {
        let copy = database.another();
        database.command(&format!("copy --to {}", copy.url)).expect(0, "Intact");
        copy.execute(statement);
        copy.command("verify").expect(1, words);
    }
}

fn a_checkpoint_shows_a_rewritten_history(database: Database) {
    let server = database.serve();
    history(&server);
    let checkpoint = database.file("kept.json");
    std::fs::write(&checkpoint, database.command("checkpoint").expect(0, "chains").out).unwrap();
    let verify = format!("verify --checkpoint {}", checkpoint.display());
    let rewritten = database.another();
    history(&rewritten.serve());
    rewritten.assert_intact();
    rewritten.command(&verify).expect(1, "checkpoint");
    for table in
        ["digests", "findings", "occurrences", "documents", "results", "rounds", "events", "chains"]
    {
        database.execute(&format!("DELETE FROM {table} WHERE review_id = 2"));
    }
    database.execute(
        "DELETE FROM reviews WHERE id = 2; UPDATE event_counter SET last_event = last_event - 1",
    );
    server.submit("agent=c", "[]");
    database.assert_intact();
    database.command(&verify).expect(1, "review 2 of project shop");
}

fn a_redacted_text_is_gone_and_the_record_holds(database: Database) {
    const SECRET: &str = "sk/zqxjkwvbnm";
    let server = database.serve();
    server.configure(json!({"footer": SECRET}));
    let leaky = with(
        injection(),
        json!({"id": "S1", "title": format!("The key {SECRET} is committed"), "code": {"quoted": SECRET}}),
    );
    let body = with(review([leaky]), json!({"summary": SECRET})).to_string().replace('/', "\\/");
    let result = server.submit(&format!("agent=a&title={SECRET}"), body)["result"].clone();
    let (id, result) = (text(&result["occurrences"][0]["finding_id"]), text(&result["id"]));
    server
        .call("PUT", &format!("/results/{result}/verbose"), format!("## S1: x\n\n{SECRET}"))
        .expect(200, "");
    server
        .call("PATCH", &format!("/findings/{id}"), json!({"comment": format!("Rotated {SECRET}")}))
        .expect(200, "");
    server.submit(&format!("agent=b&error={SECRET}"), SECRET);
    server.submit(
        "agent=a&round=2",
        json!({"previous": [{"id": "S1", "status": "open", "note": SECRET}]}),
    );
    server
        .call(
            "POST",
            &format!("{R}/rounds/2/override"),
            json!({"verdict": "APPROVED", "reason": SECRET}),
        )
        .expect(200, "");
    // Enough to bring SQLite's index up to date.
    server.submit_to("2", "agent=a", review((0..1_001).map(distinct)));
    std::fs::write(database.file("kept.json"), database.command("checkpoint").out).unwrap();
    let found = || items(&server.get("/findings?q=zqxjkwvbnm")["items"]).len();
    assert_eq!(found(), 1);

    database
        .command_with("redact --reason leaked", &format!("{SECRET}\n"))
        .expect(0, "2 reviews and the settings of 1 project");
    let paths = [
        "/projects/shop".into(),
        R.into(),
        format!("{R}/rounds/1"),
        format!("{R}/rounds/2"),
        format!("/findings/{id}"),
        format!("/results/{result}/raw"),
        format!("/results/{result}/verbose"),
        "/events".into(),
    ];
    for answer in paths.map(|path| server.get_text(&path)) {
        assert!(answer.contains("[REDACTED]") && !answer.contains("zqxjk"), "{answer}");
    }
    assert_eq!(found(), 0);
    assert_eq!(
        rows(&server.get("/events?project=shop&review=1")["items"], "type reason").last().unwrap(),
        "text.redacted leaked"
    );
    for file in std::fs::read_dir(database.folder()).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(
            memchr::memmem::find(&std::fs::read(&file).unwrap(), b"zqxjk").is_none(),
            "{file:?}"
        );
    }
    database.command("verify --checkpoint kept.json").expect(0, "Intact");
    server.call("POST", "/redactions", json!({"text": "a"})).expect(422, "/text");
}
