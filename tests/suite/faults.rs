//! Nothing that was acknowledged is lost.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::support::*;

on_both!(twenty_kills_lose_nothing, a_full_disk_is_a_clear_error, two_servers_share_one_database);

const FINDINGS: usize = 5;

/// Clients that post results, and remember those that were acknowledged.
#[derive(Default)]
struct Load {
    next: AtomicUsize,
    acknowledged: Mutex<Vec<String>>,
}

impl Load {
    fn post(&self, server: &Server) -> Option<Reply> {
        let number = self.next.fetch_add(1, SeqCst);
        let path = format!("/api/v1/projects/shop/reviews/{}/results?agent=a{number}", number / 4);
        let reply = server.try_request(
            "POST",
            &path,
            review((number..number + FINDINGS).map(distinct)).to_string(),
        )?;
        if reply.status == 201 {
            let answer: serde_json::Value = serde_json::from_str(&reply.text).unwrap();
            self.acknowledged.lock().unwrap().push(text(&answer["result"]["id"]));
        } else {
            assert!(
                reply.status == 503
                    && reply.header("retry-after") == "1"
                    && reply.text.contains("database"),
                "{reply:?}"
            );
        }
        Some(reply)
    }

    fn wait_for_more(&self, more: usize) {
        let count = || self.acknowledged.lock().unwrap().len();
        let wanted = count() + more;
        eventually("results to be stored", || (count() >= wanted).then_some(()));
    }

    /// Posts from four clients while `disturb` runs.
    fn during(&self, server: &Server, disturb: impl FnOnce()) {
        let is_over = AtomicBool::new(false);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    std::iter::from_fn(|| self.post(server)).find(|_| is_over.load(SeqCst))
                });
            }
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(disturb));
            is_over.store(true, SeqCst);
            outcome.unwrap();
        });
    }

    fn assert_kept(&self, server: &Server) {
        for id in self.acknowledged.lock().unwrap().iter() {
            assert_eq!(server.get(&format!("/results/{id}"))["occurrence_count"], FINDINGS);
        }
        let halves = format!(
            "SELECT (SELECT COUNT(*) FROM results) * {FINDINGS} - (SELECT COUNT(*) FROM occurrences)"
        );
        assert_eq!(server.database.number(&halves), 0);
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

fn a_full_disk_is_a_clear_error(database: Database) {
    let (server, load) = (database.serve(), Load::default());
    load.post(&server).unwrap().expect(201, "");
    let limit_files = |bytes: &str| {
        run(program("prlimit").args(["--pid", &server.pid(), &format!("--fsize={bytes}:")]), "")
            .expect(0, "")
    };
    if database.is_postgres() {
        // The error that PostgreSQL gives on a full disk, from the write's last statement.
        database.execute(
            "CREATE FUNCTION is_full() RETURNS trigger AS $$ BEGIN RAISE disk_full; END $$ LANGUAGE plpgsql;
             CREATE TRIGGER is_full BEFORE INSERT ON chains EXECUTE FUNCTION is_full()",
        );
    } else {
        limit_files("1000000");
    }
    (0..200)
        .flat_map(|_| load.post(&server))
        .find(|reply| reply.status != 201)
        .unwrap()
        .expect(503, "full");
    assert!(!items(&server.get("/findings")["items"]).is_empty());
    if database.is_postgres() {
        database.execute("DROP TRIGGER is_full ON chains");
    } else {
        limit_files("unlimited");
    }
    load.post(&server).unwrap().expect(201, "");
    load.assert_kept(&server);
}

/// A PostgreSQL that only one test uses.
struct Cluster(tempfile::TempDir);

impl Cluster {
    fn control(&self, action: &str) -> Ran {
        run(program(&format!("{ROOT}/scripts/postgres")).arg(action).arg(self.0.path()), "")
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
    let cluster = Cluster(tempfile::tempdir().unwrap());
    let (server, load) =
        (Database::at(cluster.control("start").expect(0, "").out.trim()).serve(), Load::default());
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

/// A review's first write holds this lock while it waits for the event counter, which a change of settings holds.
#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn on_postgres_a_change_of_settings_does_not_wait_for_a_new_review() {
    use sqlx::Connection;
    let database = Database::postgres();
    let server = database.serve();
    server.submit("agent=a", "[]");
    let mut new_review = wait(sqlx::PgConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql("BEGIN; SELECT 1 FROM projects FOR KEY SHARE").execute(&mut new_review))
        .unwrap();
    server.configure(serde_json::json!({"footer": "Changed"}));
    assert_eq!(server.get("/projects/shop")["footer"], "Changed");
}

/// 45 MB is past the length at which the background folds the log, and short of the 64 MB at which a commit does.
#[test]
fn under_load_sqlites_log_is_folded_beside_the_commits() {
    let database = Database::sqlite();
    let (server, load) = (database.serve(), Load::default());
    for agent in ["a", "b", "c"] {
        server.submit_to("large", &format!("agent={agent}&error=crashed"), "x".repeat(15 << 20));
    }
    let file = database.url.strip_prefix("sqlite://").unwrap();
    let megabytes =
        |suffix: &str| std::fs::metadata(format!("{file}{suffix}")).unwrap().len() >> 20;
    assert_eq!((megabytes(""), megabytes("-wal")), (0, 45));
    eventually("the file to grow", || {
        if megabytes("-wal") < 55 {
            at_once(4, |_| load.post(&server).unwrap().expect(201, ""));
        }
        (megabytes("") >= 45).then_some(())
    });
    server.stop("KILL");
    database.assert_intact();
}

fn two_servers_share_one_database(database: Database) {
    const REVIEWS: usize = 6;
    const CLIENTS: usize = 6;
    let servers = at_once(2, |_| database.serve());
    let post_all = |client: usize| {
        let (mut reviews, mut findings): (Vec<_>, Vec<_>) =
            ((0..REVIEWS).collect(), (0..FINDINGS).map(distinct).collect());
        if client % 2 == 1 {
            reviews.reverse();
            findings.reverse();
        }
        for name in reviews {
            servers[client % 2].submit_to(
                &name.to_string(),
                &format!("agent=a{client}"),
                review(findings.clone()),
            );
        }
        Vec::new()
    };
    let poll = || {
        let (mut seen, mut cursor) = (Vec::new(), String::new());
        eventually("every event", || {
            let page = servers[seen.len() % 2].get(&format!("/events?limit=5{cursor}"));
            seen.extend(rows(&page["items"], "id"));
            cursor = format!("&cursor={}", text(&page["resume_cursor"]));
            (seen.len() > REVIEWS * CLIENTS).then_some(())
        });
        seen
    };
    let seen =
        at_once(CLIENTS + 1, |client| if client == CLIENTS { poll() } else { post_all(client) })
            .concat();
    assert_eq!(seen, rows(&servers[0].all("/events?limit=500"), "id"));
    let findings = servers[1].all("/findings?limit=500");
    assert_eq!(
        (items(&findings).len(), BTreeSet::from_iter(rows(&findings, "agents")).len()),
        (REVIEWS * FINDINGS, 1)
    );
    database.assert_intact();
}

#[test]
fn overload_is_a_503_that_passes() {
    use sqlx::Connection;
    let database = Database::sqlite();
    let (server, refusals) = (database.serve(), AtomicUsize::new(0));
    let mut blocker = wait(sqlx::SqliteConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut blocker)).unwrap();
    let post = |number: usize| {
        let reply =
            server.call("POST", &format!("/projects/shop/reviews/{number}/results?agent=a"), "[]");
        assert!(
            reply.status == 201 || (reply.status == 503 && reply.header("retry-after") == "1"),
            "{reply:?}"
        );
        refusals.fetch_add(usize::from(reply.text.contains("too many writes")), SeqCst);
        i64::from(reply.status == 201)
    };
    let stored: i64 = std::thread::scope(|scope| {
        let clients = scope.spawn(|| at_once(400, post));
        eventually("the queue to fill", || (refusals.load(SeqCst) > 0).then_some(()));
        wait(blocker.close()).unwrap();
        clients.join().unwrap().into_iter().sum()
    });
    assert_eq!(stored + post(400), database.number("SELECT COUNT(*) FROM results"));
    assert_eq!(post(401), 1);
}
