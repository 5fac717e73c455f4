//! A server with too much to do answers 503, and recovers.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

use crate::support::*;

#[test]
fn results_that_expand_are_turned_away_while_others_fill_the_room() {
    let database = Database::sqlite();
    let server = database.serve();
    let rule = json!({"id": "r", "messageStrings": {"m": {"text": "word ".repeat(6_000)}}});
    let results = vec![json!({"ruleId": "r", "message": {"id": "m"}}); 900];
    let run = json!({"tool": {"driver": {"name": "lint", "rules": [rule]}}, "results": results});
    let log = json!({"version": "2.1.0", "runs": [run]});
    let try_out =
        |body: &Value| server.call("POST", &format!("{R}/results?agent=a&dry_run=true"), body);

    wait_until("requests to overlap", || {
        let mut statuses = BTreeSet::from_iter(at_once(4, |_| try_out(&log).status));
        let was_turned_away = statuses.remove(&503);
        assert_eq!(statuses, BTreeSet::from([200]));
        was_turned_away
    });
    try_out(&log).expect(200, "");
}

#[test]
fn the_writes_that_wait_for_one_review_leave_room_for_others() {
    let database = Database::sqlite();
    let server = database.serve();
    let mut blocker = wait(SqliteConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut blocker)).unwrap();
    let queue_was_full = AtomicBool::new(false);
    let client = |number| {
        let reply = server.call("POST", &format!("{R}/results?agent=a{number}"), "[]");
        if reply.status == 503 && reply.text.contains("waiting for this review") {
            queue_was_full.store(true, SeqCst);
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| at_once(300, client));
        wait_until("the queue to fill", || queue_was_full.load(SeqCst));
        // This gets into the queue, and waits there for the lock in vain.
        post_or_get_503(&server, 2).expect(503, "database");
        wait(blocker.close()).unwrap();
    });
    assert_eq!(post_or_get_503(&server, 2).status, 201);
}

#[test]
fn overload_is_a_503_that_passes() {
    let database = Database::sqlite();
    let server = database.serve();

    // While another connection holds SQLite's write lock, the server's writes queue up.
    let mut blocker = wait(SqliteConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut blocker)).unwrap();
    let queue_was_full = AtomicBool::new(false);
    let client = |review_number| {
        let reply = post_or_get_503(&server, review_number);
        if reply.text.contains("too many writes") {
            queue_was_full.store(true, SeqCst);
        }
        reply
    };
    let mut replies = std::thread::scope(|scope| {
        let clients = scope.spawn(|| at_once(400, client));
        wait_until("the queue to fill", || queue_was_full.load(SeqCst));
        wait(blocker.close()).unwrap();
        clients.join().unwrap()
    });

    // Exactly the acknowledged results were stored, and the server takes writes again.
    replies.push(post_or_get_503(&server, 400));
    let acknowledged = replies.iter().filter(|reply| reply.status == 201).count();
    assert_eq!(acknowledged as i64, database.number("SELECT COUNT(*) FROM results"));
    assert_eq!(post_or_get_503(&server, 401).status, 201);
}
