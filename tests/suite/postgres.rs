//! PostgreSQL as operators set it up: with TLS, another encoding, a pooler or stale statistics.

use std::net::{TcpListener, TcpStream};

use crate::support::*;

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn it_is_reached_over_tls() {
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
fn another_encoding_is_refused() {
    let database = Database::postgres();
    database.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    let (cluster, _) = database.url.rsplit_once('/').unwrap();
    let latin = Database::at(&format!("{cluster}/latin"));
    latin.command("token create --name a --role read").expect(2, "is in LATIN1");
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer; run scripts/test"]
fn pgbouncer_needs_session_mode() {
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
    let _pooler = Process(program("pgbouncer").arg("--quiet").arg(file).spawn().unwrap());
    wait_until("PgBouncer to listen", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    let through = |name: &str| {
        Database::at(&format!("postgres://reviewdb@127.0.0.1:{port}/{name}?sslmode=disable"))
    };

    let server = through("session").serve();
    server.submit("agent=a", review([injection()]));
    assert_eq!(server.verdict(), "BLOCKING");
    through("shared").command("verify").expect(2, "pool_mode");
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn writes_scan_no_table_that_was_analysed_while_empty() {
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
