//! Nothing that was acknowledged is lost, through kills, full disks and restarts.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde_json::Value;

use crate::support::*;

on_both!(twenty_kills_lose_nothing, a_full_disk_is_a_clear_error);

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

fn megabytes(file: &str) -> u64 {
    std::fs::metadata(file).unwrap().len() >> 20
}

/// A commit checkpoints the log once that has 64 MB.
#[test]
fn the_wal_is_checkpointed_once_it_is_long() {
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
