//! A deletion takes everything away, and leaves the log whole.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    a_review_goes_with_all_that_is_derived_from_it,
    ids_are_never_used_again,
    a_chain_without_its_true_tombstone_is_tampering,
    prune_takes_only_what_ended_long_ago,
    every_earlier_checkpoint_passes_after_every_step,
);

fn delete(server: &Server, path: &str) {
    server.call("DELETE", &format!("{path}?reason=Asked+by+hunter2-hunter2"), "").expect(204, "");
}

fn save_checkpoint(database: &Database, name: &str) {
    std::fs::write(database.file(name), database.command("checkpoint").expect(0, "").out).unwrap();
}

fn a_review_goes_with_all_that_is_derived_from_it(database: Database) {
    let server = database.serve();
    // So many fill SQLite's index of the search, which takes entries in batches.
    let mut findings: Vec<Value> = (0..2_100).map(distinct).collect();
    findings[0] = injection();
    let id = report_in(&server, "1", &findings).remove(0);
    save_checkpoint(&database, "early.json");
    server.submit("agent=b", review([with(distinct(2_099), json!({"severity": "high"}))]));
    remember(&server, &id, "The gateway checks it.");
    server.call("PATCH", R, json!({"state": "merged"})).json(200);
    let recalled = report_in(&server, "2", &[injection()]).remove(0);
    assert_eq!(server.status(&recalled), "dismissed");

    server.call("DELETE", R, "").expect(400, "reason");
    server.call("DELETE", &format!("{R}?reason=+"), "").expect(400, "say why");
    delete(&server, R);
    for gone in [R, &format!("/findings/{id}")] {
        server.call("GET", gone, "").expect(404, "");
    }
    assert_eq!(row(&server.finding(&recalled), "status precedents"), "open []");
    assert_eq!(server.get("/stats/reviews")["total"]["reviews"], 1);
    let events = server.get("/events?project=shop&type=review.deleted");
    assert_eq!(
        rows(&events["items"], "changes/details/review reason"),
        ["1 Asked by hunter2-hunter2"]
    );
    database
        .command("verify --checkpoint early.json")
        .expect(0, "local deleted review 1 of project shop");

    delete(&server, "/projects/shop");
    server.call("GET", "/projects/shop", "").expect(404, "");
    // What is left is three tombstones, their events and their chain.
    assert_eq!(database.rows(), 7);
    report_in(&server, "1", &[leak()]);
    let found = |word: &str| items(&server.get(&format!("/findings?q={word}"))["items"]).len();
    assert_eq!([found("unclosed"), found("injection")], [1, 0]);

    server.call("POST", "/redactions", json!({"text": "hunter2-hunter2"})).json(200);
    assert!(!server.get_text("/events").contains("hunter2"));
    database.command("verify --checkpoint early.json").expect(0, "Asked by [REDACTED]");
}

fn ids_are_never_used_again(database: Database) {
    let server = database.serve();
    server.submit("agent=a", "[]");
    save_checkpoint(&database, "early.json");
    delete(&server, "/projects/shop");
    let copy = database.another();
    database.command(&format!("copy --to {}", copy.url)).expect(0, "deleted project shop");
    for database in [&database, &copy] {
        database.serve().submit("agent=a", "[]");
        assert_eq!(database.number("SELECT id * 10 + project_id FROM reviews"), 22);
    }
    let early = database.file("early.json");
    copy.command(&format!("verify --checkpoint {}", early.display())).expect(0, "Intact");
}

fn a_chain_without_its_true_tombstone_is_tampering(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review([leak()]));
    server.submit_to("2", "agent=a", review([leak()]));
    let checkpoint = database.command("checkpoint").out;
    let head = text(&serde_json::from_str::<Value>(&checkpoint).unwrap()["chains"][1]["hash"]);
    std::fs::write(database.file("other.json"), checkpoint.replace(&head, &"0".repeat(64)))
        .unwrap();
    delete(&server, R);
    database
        .command("verify --checkpoint other.json")
        .expect(1, "not the chain that the checkpoint has");

    // A deletion must not cover up an alteration.
    database.execute("UPDATE findings SET severity = 0");
    server.call("DELETE", "/projects/shop?reason=Tidy", "").expect(409, "does not verify");
    database.execute("UPDATE findings SET severity = 3");
    database.assert_intact();
    database.execute("UPDATE tombstones SET actor = 'nobody'");
    database.command("verify").expect(1, "tombstones differs");
    database.execute("DELETE FROM tombstones");
    database.command("verify").expect(1, "tombstones is missing");
    database.execute(
        "DELETE FROM events WHERE project_id = 0; DELETE FROM chains WHERE project_id = 0",
    );
    database.command("verify").expect(1, "a whole chain is missing");
}

fn prune_takes_only_what_ended_long_ago(database: Database) {
    let server = database.serve();
    for (name, year, patch) in [
        ("merged", 2020, json!({"state": "merged", "at": "2020-02-01"})),
        ("closed", 2020, json!({"state": "closed"})),
        ("open", 2020, json!({})),
        ("merged-late", 2020, json!({"state": "merged"})),
        ("recent", 2025, json!({"state": "closed"})),
    ] {
        let words = json!({"description": format!("Only {year}{name}x has these words.")});
        server.submit_to(
            name,
            &format!("agent=a&at={year}-01-01T00:00:00Z"),
            review([with(leak(), words)]),
        );
        server.call("PATCH", &format!("/projects/shop/reviews/{name}"), patch).json(200);
    }
    save_checkpoint(&database, "early.json");
    let before = database.rows();
    database
        .command("prune --before 2021-01-01 --dry-run")
        .expect(0, "shop\tclosed\nWould delete 2 reviews");
    database.command("prune --before soon").expect(2, "neither a date");
    database.command("prune --before 2021-01-01 --project shoq").expect(2, "no project");
    assert_eq!(database.rows(), before);

    database
        .command("prune --before 2021-01-01 --compact")
        .expect(0, "Deleted 2 reviews, with 2 findings");
    assert_eq!(rows(&server.get("/reviews")["items"], "name"), ["recent", "merged-late", "open"]);
    database.command("verify --checkpoint early.json").expect(0, "it ended before 2021-01-01");
    if !database.is_postgres() {
        let file = std::fs::read(database.file("reviewdb.db")).unwrap();
        let file = String::from_utf8_lossy(&file);
        assert!(file.contains("2020openx") && !file.contains("2020closedx"));
    }
}

fn every_earlier_checkpoint_passes_after_every_step(database: Database) {
    // Every seed takes each kind of step, in an order and on reviews of its own.
    const KINDS: [u8; 16] = [0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5];
    let mut deletions = 0;
    for seed in 0..2 {
        let database = database.another();
        let server = database.serve();
        let mut random = Rng::with_seed(seed);
        let mut kinds = KINDS;
        random.shuffle(&mut kinds[3..]);
        for (step, kind) in kinds.into_iter().enumerate() {
            let project = format!("/projects/{}", random.choice(["shop", "shop", "blog"]).unwrap());
            let review_path = format!("{project}/reviews/{}", random.u8(..2));
            let reply = match kind {
                0 => {
                    let document = review([distinct(random.usize(..3)), injection(), leak()]);
                    server.call("POST", &format!("{review_path}/results?agent=a{step}"), document)
                }
                1 => server.call("PATCH", &review_path, json!({"state": "merged"})),
                2 => {
                    let secret = random.choice(["coupon_code", "unclosed"]);
                    server.call("POST", "/redactions", json!({"text": secret}))
                }
                3 => server.call("PATCH", &project, json!({"name": format!("name-{step}")})),
                4 => server.call("DELETE", &format!("{review_path}?reason=unclosed"), ""),
                _ => server.call("DELETE", &format!("{project}?reason=coupon_code"), ""),
            };
            assert!(reply.status < 300 || reply.status == 404, "{seed}, {step}: {reply:?}");
            save_checkpoint(&database, &step.to_string());
            for earlier in 0..=step {
                database.command(&format!("verify --checkpoint {earlier}")).expect(0, "Intact");
            }
        }
        deletions += database.number("SELECT COUNT(*) FROM tombstones");
    }
    assert!(deletions >= 4, "{deletions}");
}
