//! Nothing that was acknowledged is lost, through kills, full disks, restarts and overload.

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde_json::{Value, json};
use sqlx::{Connection, PgConnection, SqliteConnection};

use crate::support::*;

on_both!(twenty_kills_lose_nothing, a_full_disk_is_a_clear_error, two_servers_share_one_database);

const FINDINGS_PER_RESULT: usize = 5;

/// Clients that post results, and remember those that were acknowledged.
#[derive(Default)]
struct Load {
    next_number: AtomicUsize,
    acknowledged_ids: Mutex<Vec<String>>,
}

impl Load {
    /// Posts one new result, which must be stored or refused with a clear 503. Gives `None` if the
    /// server did not answer.
    fn post(&self, server: &Server) -> Option<Reply> {
        let number = self.next_number.fetch_add(1, SeqCst);
        let path = format!("/api/v1/projects/shop/reviews/{}/results?agent=a{number}", number / 4);
        let document = review((number..number + FINDINGS_PER_RESULT).map(distinct));
        let reply = server.try_request("POST", &path, document.to_string())?;
        if reply.status == 201 {
            let answer: Value = serde_json::from_str(&reply.text).unwrap();
            self.acknowledged_ids.lock().unwrap().push(text(&answer["result"]["id"]));
        } else {
            assert_eq!(reply.status, 503, "{reply:?}");
            assert_eq!(reply.header("retry-after"), "1", "{reply:?}");
            assert!(reply.text.contains("database"), "{reply:?}");
        }
        Some(reply)
    }

    /// Posts up to 200 results, and gives the first refusal.
    fn post_until_refused(&self, server: &Server) -> Reply {
        for _ in 0..200 {
            if let Some(reply) = self.post(server)
                && reply.status != 201
            {
                return reply;
            }
        }
        panic!("no result was refused");
    }

    /// Posts until `is_over` is set, or the server stops answering.
    fn keep_posting(&self, server: &Server, is_over: &AtomicBool) {
        loop {
            let reply = self.post(server);
            if reply.is_none() || is_over.load(SeqCst) {
                break;
            }
        }
    }

    /// Posts from four clients while `disturb` runs.
    fn during(&self, server: &Server, disturb: impl FnOnce()) {
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| self.keep_posting(server, &is_over));
            }
            // The scope waits for the clients, so they must be stopped even after a panic.
            let outcome = std::panic::catch_unwind(AssertUnwindSafe(disturb));
            is_over.store(true, SeqCst);
            outcome.unwrap();
        });
    }

    fn acknowledged_count(&self) -> usize {
        self.acknowledged_ids.lock().unwrap().len()
    }

    fn wait_for_more(&self, more: usize) {
        let wanted = self.acknowledged_count() + more;
        wait_until("results to be stored", || self.acknowledged_count() >= wanted);
    }

    /// Checks that every acknowledged result is there, and that no result was stored in part.
    fn assert_kept(&self, server: &Server) {
        for id in self.acknowledged_ids.lock().unwrap().iter() {
            let result = server.get(&format!("/results/{id}"));
            assert_eq!(result["occurrence_count"], FINDINGS_PER_RESULT);
        }
        let count_missing_occurrences = format!(
            "SELECT (SELECT COUNT(*) FROM results) * {FINDINGS_PER_RESULT} \
             - (SELECT COUNT(*) FROM occurrences)"
        );
        assert_eq!(server.database.number(&count_missing_occurrences), 0);
        server.database.assert_intact();
    }
}

fn twenty_kills_lose_nothing(database: Database) {
    let load = Load::default();
    for turn in 0..20 {
        let server = database.serve();
        load.during(&server, || {
            load.wait_for_more(1 + turn % 5);
            server.stop("KILL");
        });
    }
    load.assert_kept(&database.serve());
}

/// Sets the size past which the server's process may not grow a file.
fn limit_file_size(server: &Server, bytes: &str) {
    let mut prlimit = program("prlimit");
    prlimit.args(["--pid", &server.pid(), &format!("--fsize={bytes}:")]);
    run(&mut prlimit, "").expect(0, "");
}

fn simulate_full_disk(server: &Server) {
    if server.database.is_postgres() {
        // The write's last statement raises the error that PostgreSQL gives on a full disk.
        server.database.execute(
            "CREATE FUNCTION is_full() RETURNS trigger \
             AS $$ BEGIN RAISE disk_full; END $$ LANGUAGE plpgsql;
             CREATE TRIGGER is_full BEFORE INSERT ON chains EXECUTE FUNCTION is_full()",
        );
    } else {
        limit_file_size(server, "1000000");
    }
}

fn free_the_disk(server: &Server) {
    if server.database.is_postgres() {
        server.database.execute("DROP TRIGGER is_full ON chains");
    } else {
        limit_file_size(server, "unlimited");
    }
}

fn a_full_disk_is_a_clear_error(database: Database) {
    let server = database.serve();
    let load = Load::default();
    load.post(&server).unwrap().expect(201, "");

    // Writes are refused, and reads go on.
    simulate_full_disk(&server);
    load.post_until_refused(&server).expect(503, "full");
    assert!(!items(&server.get("/findings")["items"]).is_empty());

    // The server recovers without a restart.
    free_the_disk(&server);
    load.post(&server).unwrap().expect(201, "");
    load.assert_kept(&server);
}

/// A PostgreSQL that only one test uses. It is stopped when this is dropped.
struct Cluster {
    folder: tempfile::TempDir,
}

impl Cluster {
    /// Runs one action of `scripts/postgres` on this cluster.
    fn control(&self, action: &str) -> Ran {
        let mut script = program(&format!("{ROOT}/scripts/postgres"));
        script.arg(action).arg(self.folder.path());
        run(&mut script, "")
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.control("stop");
    }
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn a_postgres_restart_under_load_loses_nothing() {
    let cluster = Cluster { folder: tempfile::tempdir().unwrap() };
    let url = cluster.control("start").expect(0, "").out;
    let server = Database::at(url.trim()).serve();
    let load = Load::default();
    load.during(&server, || {
        load.wait_for_more(10);
        cluster.control("crash").expect(0, "");
        server.request("GET", "/readyz", "").expect(503, "database");
        server.request("GET", "/healthz", "").expect(200, "ok");
        cluster.control("resume").expect(0, "");
        load.wait_for_more(10);
    });
    server.request("GET", "/readyz", "").expect(200, "ok");
    load.assert_kept(&server);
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
        let cut_short = scope.spawn(|| post_or_be_put_off(&paused, 2));
        wait_until("the write to reach the lock", || statements_waiting(&database) == 1);
        signal("STOP");
        wait(blocker.close()).unwrap();
        let written = post_or_be_put_off(&other, other_review);
        signal("CONT");
        assert_eq!(written.status, 201, "{written:?}");
        cut_short.join().unwrap();
    });
    assert_eq!(post_or_be_put_off(&paused, 4).status, 201);
    database.assert_intact();
}

fn megabytes(file: &str) -> u64 {
    std::fs::metadata(file).unwrap().len() >> 20
}

/// A commit folds the log into the database once that has 64 MB.
#[test]
fn sqlites_log_is_folded_once_it_is_long() {
    let database = Database::sqlite();
    let server = database.serve();
    let database_file = database.url.strip_prefix("sqlite://").unwrap();

    // Noise is stored at its full size.
    let mut noise = vec![0; 15 << 20];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let mut sizes = Vec::new();
    for agent in ["a", "b", "c", "d", "e"] {
        let path = format!("/api/v1/projects/shop/reviews/large/results?agent={agent}&error=crash");
        server.request("POST", &path, noise.clone()).expect(201, "");
        sizes.push(megabytes(database_file));
    }
    assert_eq!(sizes, [0, 0, 0, 0, 75]);
    server.stop("KILL");
    database.assert_intact();
}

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

/// Posts to a review of its own. The result must be stored, or refused with a time to try again.
fn post_or_be_put_off(server: &Server, review_number: usize) -> Reply {
    let path = format!("/projects/shop/reviews/{review_number}/results?agent=a");
    let reply = server.call("POST", &path, "[]");
    if reply.status != 201 {
        assert_eq!(reply.status, 503, "{reply:?}");
        assert_eq!(reply.header("retry-after"), "1", "{reply:?}");
    }
    reply
}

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
    let line_was_full = AtomicBool::new(false);
    let client = |number| {
        let reply = server.call("POST", &format!("{R}/results?agent=a{number}"), "[]");
        if reply.status == 503 && reply.text.contains("waiting for this review") {
            line_was_full.store(true, SeqCst);
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| at_once(300, client));
        wait_until("the line to fill", || line_was_full.load(SeqCst));
        // This gets into the queue, and waits there for the lock in vain.
        post_or_be_put_off(&server, 2).expect(503, "database");
        wait(blocker.close()).unwrap();
    });
    assert_eq!(post_or_be_put_off(&server, 2).status, 201);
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
        let reply = post_or_be_put_off(&server, review_number);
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
    replies.push(post_or_be_put_off(&server, 400));
    let acknowledged = replies.iter().filter(|reply| reply.status == 201).count();
    assert_eq!(acknowledged as i64, database.number("SELECT COUNT(*) FROM results"));
    assert_eq!(post_or_be_put_off(&server, 401).status, 201);
}
