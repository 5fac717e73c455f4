//! Starting, stopping, backing up and moving.

use serde_json::{Value, json};

use std::net::{TcpListener, TcpStream};
use std::process::Child;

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

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn postgres_over_tls() {
    let plain = Database::postgres();
    let with_mode = |mode: &str| {
        Database::at(&plain.url.replace("sslmode=disable", &format!("sslmode={mode}")))
    };
    let server = with_mode("require").serve();
    server.submit("agent=a", "[]");
    let encrypted = "SELECT COUNT(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
        WHERE ssl AND datname = current_database()";
    assert!(plain.number(encrypted) > 0);
    with_mode("verify-full").command("verify").expect(2, "certificate");

    let stranger = plain.file("stranger.crt").display().to_string();
    let create = "req -x509 -newkey rsa:2048 -nodes -subj /CN=stranger -keyout /dev/null -out";
    run(program("openssl").args(create.split(' ')).arg(&stranger), "").expect(0, "");
    with_mode(&format!("require&sslrootcert={stranger}"))
        .command("verify")
        .expect(2, "certificate");
    with_mode("require&channel_binding=require").command("verify").expect(2, "channel_binding");
    let log = with_mode("require&channel_binding=prefer&sslpassword=hunter2").serve().log();
    assert!(log.contains("sslpassword") && !log.contains("hunter2"), "{log}");
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn postgres_in_another_encoding_is_refused() {
    let database = Database::postgres();
    database.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    let (cluster, _) = database.url.rsplit_once('/').unwrap();
    let latin = Database::at(&format!("{cluster}/latin"));
    latin.command("token create --name a --role read").expect(2, "is in LATIN1");
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer; run scripts/test"]
fn postgres_behind_pgbouncer_needs_session_mode() {
    let database = Database::postgres();
    let url = url::Url::parse(&database.url).unwrap();
    let target = format!(
        "host=127.0.0.1 port={} dbname={} user=reviewdb",
        url.port().unwrap(),
        &url.path()[1..]
    );
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    // It refuses to run as root.
    let user =
        if run(program("id").arg("-u"), "").out.trim() == "0" { "user = nobody" } else { "" };
    let settings = format!(
        "[databases]\nsession = {target} pool_mode=session\nshared = {target} pool_mode=transaction\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n{user}\n"
    );
    let file = database.file("pgbouncer.ini");
    std::fs::write(&file, settings).unwrap();
    let _pooler = Pooler(program("pgbouncer").arg("--quiet").arg(file).spawn().unwrap());
    wait_until("PgBouncer to listen", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    let through = |name: &str| {
        Database::at(&format!("postgres://reviewdb@127.0.0.1:{port}/{name}?sslmode=disable"))
    };

    let server = through("session").serve();
    server.submit("agent=a", review([injection()]));
    assert_eq!(server.verdict(), "BLOCKING");
    through("shared").command("verify").expect(2, "pool_mode");
}

struct Pooler(Child);

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn writes_to_postgres_scan_no_table_that_was_analysed_while_empty() {
    let database = Database::postgres();
    let server = database.serve();
    database.execute("VACUUM ANALYZE");
    for agent in ["a", "b", "c"] {
        server.submit(&format!("agent={agent}"), review([injection(), leak()]));
    }
    drop(server);
    let of_findings = |column: &str| {
        database
            .number(&format!("SELECT {column} FROM pg_stat_user_tables WHERE relname = 'findings'"))
    };
    wait_until("the statistics to arrive", || of_findings("n_tup_upd") == 4);
    assert_eq!(of_findings("seq_tup_read"), 0);
}
