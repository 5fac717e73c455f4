//! Starting, stopping, backing up, moving and upgrading.

use serde_json::json;

use crate::support::*;

on_both!(
    it_reports_on_itself_and_stops_cleanly,
    a_newer_schema_is_refused,
    a_database_of_the_first_release_opens_whole
);

fn it_reports_on_itself_and_stops_cleanly(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review([injection(), leak()]));
    server.request("GET", "/readyz", "").expect(200, "ok");
    server
        .request("GET", "/metrics", "")
        .expect(200, "reviewdb_occurrences_total 2")
        .expect(200, "status=\"201\"");
    server.call("GET", "/nowhere", "").expect(404, "no such route");
    let refusal = server.call("DELETE", R, "").expect(405, "DELETE");
    assert_eq!(
        (refusal.header("content-type"), refusal.header("allow")),
        ("application/problem+json", "GET,HEAD,PATCH")
    );
    assert_eq!(server.stop("TERM"), Some(0));
    let log =
        eventually("the last line", || Some(server.log()).filter(|log| log.contains("stopped")));
    assert!(
        log.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["level"] == "INFO"),
        "{log}"
    );
    assert!(!database.file("reviewdb.db-wal").exists());
}

fn a_newer_schema_is_refused(database: Database) {
    drop(database.serve());
    database.execute("INSERT INTO _sqlx_migrations SELECT 9999, description, installed_on, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1");
    database.command("serve --listen 127.0.0.1:0").expect(2, "upgrade reviewdb");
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
    let details = rows(&server.get("/findings")["items"], "id")
        .into_iter()
        .map(|id| format!("/findings/{id}"));
    lists.map(str::to_owned).into_iter().chain(details).map(|path| server.get_text(&path)).collect()
}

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
    let (database, restored) = (Database::sqlite(), Database::sqlite());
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

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn postgres_over_tls() {
    let plain = Database::postgres();
    let with_mode = |mode: &str| {
        Database::at(&plain.url.replace("sslmode=disable", &format!("sslmode={mode}")))
    };
    let server = with_mode("require").serve();
    server.submit("agent=a", "[]");
    let encrypted = "SELECT COUNT(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE ssl AND datname = current_database()";
    assert!(plain.number(encrypted) > 0);
    with_mode("verify-full").command("verify").expect(2, "certificate");
}

/// The fixtures were written by that release, and are never written again.
fn a_database_of_the_first_release_opens_whole(database: Database) {
    let fixture = |name: &str| format!("{ROOT}/tests/fixtures/0.1.0/{name}");
    if database.is_postgres() {
        database.execute(&std::fs::read_to_string(fixture("postgres.sql")).unwrap());
    } else {
        std::fs::copy(fixture("sqlite.db"), database.file("reviewdb.db")).unwrap();
    }
    let verify = format!("verify --checkpoint {}", fixture("checkpoint.json"));
    database.command(&verify).expect(0, "Intact");
    let server = database.serve().bearing(&database.token("--name now --role admin"));
    let answers: serde_json::Value =
        serde_json::from_str(&std::fs::read_to_string(fixture("answers.json")).unwrap()).unwrap();
    for (path, then) in answers.as_object().unwrap() {
        assert_includes(&server.get(path), then, path);
    }
    let open = server.get("/findings?review=1&status=open")["items"][0].clone();
    assert_eq!(server.report("agent=later", review([open.clone()])), text(&open["id"]));
    server.submit_to("new", "agent=later", review([typo()]));
    database.command(&verify).expect(0, "Intact");
}

/// A later release may add fields, and change none.
fn assert_includes(now: &serde_json::Value, then: &serde_json::Value, place: &str) {
    match then {
        serde_json::Value::Object(fields) => fields
            .iter()
            .for_each(|(name, then)| assert_includes(&now[name], then, &format!("{place}/{name}"))),
        serde_json::Value::Array(list) => {
            assert_eq!(items(now).len(), list.len(), "{place}");
            items(now).iter().zip(list).for_each(|(now, then)| assert_includes(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}
