//! Starting, stopping, backing up and moving.

use serde_json::{Value, json};

use crate::support::*;

on_both!(it_reports_on_itself_and_stops_cleanly);

fn it_reports_on_itself_and_stops_cleanly(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review([injection(), leak()]));
    server.request("GET", "/readyz", "").expect(200, "ok");
    server
        .request("GET", "/metrics", "")
        .expect(200, "reviewdb_occurrences_total 2")
        .expect(200, "status=\"201\"");
    server.call("GET", "/nowhere", "").expect(404, "no such route");
    let refusal = server.call("PUT", R, "").expect(405, "PUT");
    assert_eq!(
        (refusal.header("content-type"), refusal.header("allow")),
        ("application/problem+json", "GET,HEAD,PATCH,DELETE")
    );
    assert_eq!(server.stop("TERM"), Some(0));
    wait_until("the last line", || server.log().contains("stopped"));
    for line in server.log().lines() {
        assert_eq!(serde_json::from_str::<Value>(line).unwrap()["level"], "INFO", "{line}");
    }
    assert!(!database.file("reviewdb.db-wal").exists());
}

#[test]
fn a_projects_token_gets_only_its_own_metrics() {
    let server = Database::sqlite().serve();
    server.submit("agent=a", review([injection(), leak()]));
    server.call("POST", "/projects/blog/reviews/1/results?agent=a", review([typo()])).json(201);
    let blog = server.bearing(&server.database.token("--name blog --role read --project blog"));
    let text = blog.request("GET", "/metrics", "").text;
    let samples: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(samples, ["reviewdb_results_total 1", "reviewdb_occurrences_total 1"]);
    assert!(text.contains("# TYPE reviewdb_results_total counter"), "{text}");
}

/// What a server says of everything that it holds.
fn everything(server: &Server) -> Vec<String> {
    let lists = [
        "/projects/shop/reviews",
        "/findings",
        "/findings?q=injection",
        "/events",
        "/stats/agents",
        "/projects/shop/suppressions",
    ];
    let mut answers: Vec<_> = lists.iter().map(|path| server.get_text(path)).collect();
    for id in rows(&server.get("/findings")["items"], "id") {
        answers.push(server.get_text(&format!("/findings/{id}")));
    }
    answers
}

/// A server with a little of every kind of record, signed in as an admin.
fn filled(database: &Database) -> Server {
    let server = database.serve();
    let id = server
        .report("agent=a&cost_usd=0.1", review([injection(), with(leak(), json!({"id": "S2"}))]));
    server.triage(&id, "dismissed");
    server.submit("agent=a", json!({"fixed": ["S2"]}));
    server.submit_to("2", "agent=b", review([race()]));
    server.bearing(&database.token("--name ops --role admin"))
}

#[test]
fn a_backup_is_taken_while_serving() {
    let database = Database::sqlite();
    let restored = Database::sqlite();
    let server = filled(&database);
    let backup = format!("backup {}", restored.file("reviewdb.db").display());
    database.command(&backup).expect(0, "Wrote");
    database.command(&backup).expect(2, "exists already");
    restored.assert_intact();
    assert_eq!(everything(&restored.serve().signed_in_as(&server)), everything(&server));
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn a_copy_to_postgres_and_back_is_the_same() {
    let databases = [Database::sqlite(), Database::postgres(), Database::sqlite()];
    let mut source = filled(&databases[0]);
    for pair in databases.windows(2) {
        let copy = format!("copy --to {}", pair[1].url);
        pair[0].command(&copy).expect(0, "Intact");
        pair[0].command(&copy).expect(2, "not empty");
        let target = pair[1].serve().signed_in_as(&source);
        assert_eq!(everything(&target), everything(&source));
        target.submit_to(&format!("new-{}", pair[1].is_postgres()), "agent=a", review([typo()]));
        source = target;
    }
    databases[2].assert_intact();
}
