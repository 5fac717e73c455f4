//! The hash chains, and what `verify` catches.

use std::io::Read;

use flate2::Compression;
use flate2::read::DeflateEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

on_both!(
    anyone_can_recompute_a_chain,
    verify_names_what_was_altered,
    a_long_event_is_stored_deflated_and_served_whole,
    no_later_write_covers_an_alteration_up,
    a_checkpoint_shows_a_rewritten_history,
    an_event_of_a_newer_release_is_no_tampering,
);

/// Makes events 1 to 5: the project, three writes to review 1, and one to review 2. Gives the
/// finding of review 1 that it dismisses.
fn write_a_history(server: &Server) -> String {
    let id = server.report("agent=a", saying("BLOCK", [injection()]));
    server.triage(&id, "dismissed");
    server.submit("agent=b&round=2", review([leak()]));
    server.submit_to("2", "agent=a", review([race()]));
    id
}

fn copy_of(database: &Database) -> Database {
    let copy = database.another();
    database.command(&format!("copy --to {}", copy.url)).expect(0, "Intact");
    copy
}

fn anyone_can_recompute_a_chain(database: Database) {
    let server = database.serve();
    write_a_history(&server);
    let events = server.all("/events?project=shop&review=1&limit=2");
    assert_eq!(
        rows(&events, "type changes/verdict"),
        [
            "result.submitted BLOCKING",
            "finding.dismissed APPROVED",
            "result.submitted CHANGES_NEEDED"
        ]
    );
    let mut head = "0".repeat(64);
    for event in items(&events) {
        let hashed = text(&event["hashed"]);
        for word in ["coupon", "gateway", "orders", "local"] {
            assert!(!hashed.contains(word), "{event:#}");
        }
        assert_eq!(event["prev_hash"], head);
        head = hex::encode(Sha256::digest(head + &hashed));
        assert_eq!(event["hash"], head);
    }

    let resume = format!("/events?cursor={}", text(&server.get("/events")["resume_cursor"]));
    assert_eq!(server.get(&resume)["items"], json!([]));
    server.configure(json!({"footer": "x"}));
    let later = server.get(&resume);
    assert_eq!(rows(&later["items"], "type changes/details/footer"), ["project.updated x"]);
}

fn verify_names_what_was_altered(database: Database) {
    write_a_history(&database.serve());
    let body = if database.is_postgres() { "'[]'::bytea" } else { "x'5b5d'" };
    let tampering = [
        ("UPDATE occurrences SET description = 'Harmless' WHERE line = 42", "of occurrences"),
        ("UPDATE findings SET status = 'fixed' WHERE status = 'open'", "of findings"),
        ("UPDATE findings SET seal_version = NULL", "of findings"),
        ("UPDATE reviews SET verdict = 'APPROVED'", "of reviews"),
        ("UPDATE rounds SET outcome = replace(outcome, 'CHANGES_NEEDED', 'APPROVED')", "of rounds"),
        (&format!("UPDATE documents SET body = {body}"), "of documents"),
        ("DELETE FROM actions", "of actions is missing"),
        ("DROP TABLE declarations", "declarations"),
        (
            "UPDATE events SET body = replace(body, 'BLOCKING', 'APPROVED')",
            "does not match its hash",
        ),
        ("UPDATE events SET body = replace(body, '\"v\":2', '\"v\":9')", "does not match its hash"),
        ("UPDATE events SET note = replace(note, 'local', 'someone') WHERE id = 3", "actor"),
        ("DELETE FROM events WHERE id = 3", "removed, added or moved"),
        ("DELETE FROM events WHERE id = 4", "review 1 of project shop"),
        ("UPDATE events SET id = 9 WHERE id = 3", "removed, added or moved"),
        (
            "INSERT INTO documents (id, project_id, review_id, body, seal_version) SELECT id + 99, project_id, review_id, body, 2 FROM documents",
            "is not in the record",
        ),
    ];
    for (statement, words) in tampering {
        let copy = copy_of(&database);
        copy.execute(statement);
        copy.command("verify").expect(1, words);
    }
}

fn a_long_event_is_stored_deflated_and_served_whole(database: Database) {
    let server = database.serve();
    let first = finding_ids(&server.submit("agent=a", review((0..40).map(distinct))));
    server.submit("agent=b", review((40..80).map(distinct)));
    server.triage(&first[0], "dismissed");

    let types = |query: &str| rows(&server.all(&format!("/events?limit=1&{query}")), "type");
    assert_eq!(types(&format!("finding={}", first[0])), ["result.submitted", "finding.dismissed"]);
    assert_eq!(types("type=result.submitted").len(), 2);

    let stored = database.select("SELECT * FROM events WHERE id = 2").remove(0);
    let hashed = stored.hashed_text();
    assert!(stored.text("body").len() < 200 && hashed.len() > 5_000);
    assert_eq!(server.get("/events?review=1")["items"][0]["hashed"], hashed);
    copy_of(&database).assert_intact();

    let other_rest = "(SELECT deflated_rest FROM events WHERE id = 3)";
    let mut whole = Vec::new();
    DeflateEncoder::new(hashed.as_bytes(), Compression::fast()).read_to_end(&mut whole).unwrap();
    let whole = hex::encode(whole);
    let whole =
        if database.is_postgres() { format!("'\\x{whole}'") } else { format!("x'{whole}'") };
    for rest in
        [other_rest, "NULL", "substr(deflated_rest, 1, 100)", &format!("{whole}, body = ''")]
    {
        let copy = copy_of(&database);
        copy.execute(&format!("UPDATE events SET deflated_rest = {rest} WHERE id = 2"));
        copy.command("verify").expect(1, "event 2 does not match its hash");
    }
}

/// The server has the review in memory as it was, so its write puts the row right again.
fn no_later_write_covers_an_alteration_up(database: Database) {
    let server = database.serve();
    let id = write_a_history(&server);
    database.execute("UPDATE findings SET status = 'fixed' WHERE status = 'dismissed'");
    server.triage(&id, "open");
    database.command("verify").expect(1, "replaced a row that had been altered");
}

fn a_checkpoint_shows_a_rewritten_history(database: Database) {
    let server = database.serve();
    write_a_history(&server);
    let checkpoint = database.file("kept.json");
    std::fs::write(&checkpoint, database.command("checkpoint").expect(0, "chains").out).unwrap();
    let verify = format!("verify --checkpoint {}", checkpoint.display());

    let rewritten = database.another();
    write_a_history(&rewritten.serve());
    rewritten.assert_intact();
    rewritten.command(&verify).expect(1, "checkpoint");

    let tables = [
        "digests",
        "findings",
        "occurrences",
        "documents",
        "results",
        "rounds",
        "events",
        "chains",
    ];
    for table in tables {
        database.execute(&format!("DELETE FROM {table} WHERE review_id = 2"));
    }
    database.execute("DELETE FROM reviews WHERE id = 2");
    database.execute("UPDATE event_counter SET last_event = last_event - 1");
    server.submit("agent=c", "[]");
    database.assert_intact();
    database.command(&verify).expect(1, "review 2 of project shop");
}

/// Appends a well-linked event to review 1, which is its last one with these fields changed.
fn append_event(database: &Database, changes: Value) {
    let last = database.select("SELECT hash, body FROM events WHERE id = 4").remove(0);
    let body = with(serde_json::from_str(last.text("body")).unwrap(), json!({"id": 6, "seq": 3}));
    let body = with(body, changes).to_string();
    let prev_hash = last.text("hash");
    let hash = hex::encode(Sha256::digest(format!("{prev_hash}{body}")));
    database.execute(&format!(
        "INSERT INTO events VALUES (6, 1, 1, '{prev_hash}', '{hash}', '{{}}', '{body}', NULL);
         UPDATE chains SET length = 4, head = '{hash}' WHERE review_id = 1;
         UPDATE event_counter SET last_event = 6"
    ));
}

fn an_event_of_a_newer_release_is_no_tampering(database: Database) {
    write_a_history(&database.serve());
    let novelties = [
        json!({"v": 3, "seals": "in another shape"}),
        json!({"type": "review.teleported"}),
        json!({"seals": {"teleports": {"0": "00"}}}),
    ];
    for novelty in novelties {
        let copy = copy_of(&database);
        append_event(&copy, novelty);
        copy.command("verify").expect(2, "cannot tell").expect(2, "event 6 is of a newer release");

        // What can still be checked is, so such an event hides nothing elsewhere.
        copy.execute("UPDATE findings SET status = 'fixed' WHERE review_id = 2");
        copy.command("verify").expect(1, "review 2 of project shop");
    }
}
