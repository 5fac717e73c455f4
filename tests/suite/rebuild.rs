//! Statistics and search are derived from the record, and can be made again from it.

use crate::support::*;

on_both!(
    lost_or_wrong_derived_data_is_made_again,
    rows_of_no_review_are_deleted,
    a_rebuild_runs_beside_writes
);

fn derived_answers(server: &Server) -> Vec<String> {
    let paths = [
        "/trends?group_by=severity&since=2026-01-01&until=2026-02-01",
        "/stats/reviews?since=2026-01-01&until=2026-02-01",
        "/stats/agents",
        "/stats/hotspots",
        "/findings?q=injection",
        "/findings?q=checkouts",
        "/findings?q=misspelled&review=1",
        "/findings?agent=b",
    ];
    paths.iter().map(|path| server.get_text(path)).collect()
}

fn lost_or_wrong_derived_data_is_made_again(database: Database) {
    let server = database.serve();
    server.submit("agent=a&at=2026-01-10T00:00:00Z", review([injection(), leak()]));
    server.submit("agent=b&at=2026-01-11T00:00:00Z", review([injection_reworded()]));
    server.submit_to("2", "agent=a&at=2026-01-12T00:00:00Z", review([race()]));
    let answers = derived_answers(&server);
    let record = database.record();

    let (search, wrong_terms) = if database.is_postgres() {
        ("search", "'{misspel}'")
    } else {
        ("search_queue", "' misspel '")
    };
    let damages = [
        format!("DELETE FROM {search}; DELETE FROM digests"),
        format!("UPDATE {search} SET terms = {wrong_terms}"),
        "UPDATE digests SET body = (SELECT body FROM digests WHERE id = 16777219) WHERE id = 33554435"
            .to_owned(),
    ];
    for damage in damages {
        database.execute(&damage);
        database.assert_intact();
        // A server that has summed the digests up already does not read them again.
        let server = database.serve();
        if damage.starts_with("DELETE") {
            server.call("GET", "/stats/agents", "").expect(503, "reviewdb rebuild");
        } else {
            assert_ne!(derived_answers(&server), answers, "{damage}");
        }
        database.command("rebuild").expect(0, "2 reviews");
        assert_eq!(derived_answers(&server), answers, "{damage}");
    }
    assert_eq!(database.record(), record);
}

#[test]
fn a_damaged_search_index_is_made_again() {
    let database = Database::sqlite();
    // SQLite indexes in batches, and these fill one.
    let findings = (0..2_001).map(distinct).chain([injection()]);
    database.serve().submit("agent=a", review(findings));
    let search = || database.serve().call("GET", "/findings?q=injection", "");
    // FTS5 keeps its list of segments under the id 10, and their pages above that.
    for damage in
        ["DELETE FROM search_index_data", "UPDATE search_index_data SET block = x'ffffffff'"]
    {
        database.execute(&format!("{damage} WHERE id > 10"));
        assert!(!search().text.contains("coupon_code"), "{damage}");
        database.command("rebuild").expect(0, "1 review");
        search().expect(200, "coupon_code");
    }
}

fn rows_of_no_review_are_deleted(database: Database) {
    let server = database.serve();
    remember(&server, &report_in(&server, "1", &[injection()])[0], "It is a constant.");
    report_in(&server, "2", &[injection()]);
    put_diff(&server, "3", RENAME);
    let rows = database.rows();
    database.execute(
        "INSERT INTO recalls SELECT id * 100, memory, up_to, stands, listed FROM recalls;
         INSERT INTO renames SELECT id * 100, project_id, new_name, new_path, old_path FROM renames",
    );
    assert_eq!(database.rows(), rows + 2);
    database.command("rebuild").expect(0, "3 reviews");
    assert_eq!(database.rows(), rows);
}

fn a_rebuild_runs_beside_writes(database: Database) {
    const REVIEWS: usize = 25;
    let server = database.serve();
    for number in 0..REVIEWS {
        server.submit_to(&number.to_string(), "agent=a", review([injection()]));
    }
    at_once(2, |task| {
        if task == 0 {
            for _ in 0..3 {
                database.command("rebuild").expect(0, "25 reviews");
            }
            return;
        }
        for number in 0..REVIEWS {
            server.submit_to(&number.to_string(), "agent=b", review([race()]));
            assert_eq!(items(&server.get("/findings?q=injection")["items"]).len(), REVIEWS);
        }
    });
    assert_eq!(items(&server.get("/findings?q=checkouts")["items"]).len(), REVIEWS);
    let hotspots = server.get("/stats/hotspots");
    assert_eq!(rows(&hotspots["files"], "findings"), ["25", "25"]);
    database.assert_intact();
}
