//! Writes, reads and servers that share a database do not block or deadlock each other.

use std::collections::BTreeSet;

use serde_json::json;
use sqlx::{Connection, PgConnection};

use crate::support::*;

on_both!(two_servers_share_one_database);

const FINDINGS_PER_RESULT: usize = 5;

/// Posts the same findings to each review. Odd clients use the second server and the opposite order
/// of reviews and findings, which invites a deadlock.
fn post_to_every_review(servers: &[Server], client: usize, review_count: usize) {
    let mut review_numbers: Vec<_> = (0..review_count).collect();
    let mut findings: Vec<_> = (0..FINDINGS_PER_RESULT).map(distinct).collect();
    if client % 2 == 1 {
        review_numbers.reverse();
        findings.reverse();
    }
    let server = &servers[client % 2];
    let document = review(findings);
    for number in review_numbers {
        server.submit_to(&number.to_string(), &format!("agent=a{client}"), &document);
    }
}

/// Follows the feed of events through both servers, until it has the ids of `count` events.
fn follow_events(servers: &[Server], count: usize) -> Vec<String> {
    let mut ids = Vec::new();
    let mut cursor_parameter = String::new();
    wait_until("every event", || {
        let server = &servers[ids.len() % 2];
        let page = server.get(&format!("/events?limit=5{cursor_parameter}"));
        ids.extend(rows(&page["items"], "id"));
        cursor_parameter = format!("&cursor={}", text(&page["resume_cursor"]));
        ids.len() >= count
    });
    ids
}

fn two_servers_share_one_database(database: Database) {
    const REVIEWS: usize = 6;
    const CLIENTS: usize = 6;
    // There is an event for each result, and one for the new project.
    const EVENTS: usize = REVIEWS * CLIENTS + 1;
    let servers = at_once(2, |_| database.serve());

    // One more thread follows the events while the clients post, and must miss none.
    let seen_by_thread = at_once(CLIENTS + 1, |number| {
        if number == CLIENTS {
            return follow_events(&servers, EVENTS);
        }
        post_to_every_review(&servers, number, REVIEWS);
        Vec::new()
    });
    assert_eq!(seen_by_thread[CLIENTS], rows(&servers[0].all("/events?limit=500"), "id"));

    // No finding was created twice, and all have the same agents.
    let findings = servers[1].all("/findings?limit=500");
    assert_eq!(items(&findings).len(), REVIEWS * FINDINGS_PER_RESULT);
    let lists_of_agents = BTreeSet::from_iter(rows(&findings, "agents"));
    assert_eq!(lists_of_agents.len(), 1);
    database.assert_intact();
}

/// A review's first write holds a lock on its project while it waits for the event counter. A
/// change of settings holds that counter, so the two would deadlock if it waited for the lock.
#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn on_postgres_a_change_of_settings_does_not_wait_for_a_new_review() {
    let database = Database::postgres();
    let server = database.serve();
    server.submit("agent=a", "[]");

    let mut new_review = wait(PgConnection::connect(&database.url)).unwrap();
    let take_lock = sqlx::raw_sql("BEGIN; SELECT 1 FROM projects FOR KEY SHARE");
    wait(take_lock.execute(&mut new_review)).unwrap();

    server.configure(json!({"footer": "Changed"}));
    assert_eq!(server.get("/projects/shop")["footer"], "Changed");
}

fn statements_waiting(database: &Database) -> i64 {
    database.number(
        "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
    )
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn on_postgres_probes_and_tokens_do_not_queue_behind_reports() {
    let database = Database::postgres();
    let server = database.serve();
    let server = server.bearing(&database.token("--name kim --role read"));
    let mut blocker = wait(PgConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql("BEGIN; LOCK TABLE reviews").execute(&mut blocker)).unwrap();
    std::thread::scope(|scope| {
        // Requests for one rollup take turns, so each asks about another project.
        let report = |number| server.call("GET", &format!("/stats/agents?project=p{number}"), "");
        scope.spawn(move || at_once(12, report));
        wait_until("reports to hold every reader", || statements_waiting(&database) >= 5);
        server.request("GET", "/readyz", "").expect(200, "ok");
        server.call("GET", "/caller", "").expect(200, "kim");
        wait(blocker.close()).unwrap();
    });
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn on_postgres_a_server_that_is_paused_in_a_commit_does_not_stop_another() {
    pause_a_write_behind("BEGIN; SELECT 1 FROM event_counter FOR UPDATE", 3);
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn on_postgres_a_server_that_is_paused_before_a_commit_lets_go_of_its_review() {
    pause_a_write_behind("BEGIN; LOCK TABLE documents", 2);
}

/// Pauses a server whose write to review 2 waits for a lock, and then writes through another.
fn pause_a_write_behind(lock: &'static str, other_review: usize) {
    let database = Database::postgres();
    let (paused, other) = (database.serve(), database.serve());
    paused.submit("agent=a", "[]");
    let signal = |name: &str| {
        run(program("sh").args(["-c", &format!("kill -s {name} {}", paused.pid())]), "")
            .expect(0, "")
    };
    let mut blocker = wait(PgConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql(lock).execute(&mut blocker)).unwrap();
    std::thread::scope(|scope| {
        let cut_short = scope.spawn(|| post_or_get_503(&paused, 2));
        wait_until("the write to reach the lock", || statements_waiting(&database) == 1);
        signal("STOP");
        wait(blocker.close()).unwrap();
        let written = post_or_get_503(&other, other_review);
        signal("CONT");
        assert_eq!(written.status, 201, "{written:?}");
        cut_short.join().unwrap();
    });
    assert_eq!(post_or_get_503(&paused, 4).status, 201);
    database.assert_intact();
}
