//! What each release stored opens whole, and can be written on.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    a_database_of_the_first_release_opens_whole,
    a_database_of_the_second_release_opens_whole,
    every_kind_of_old_row_takes_a_write,
    an_old_server_cannot_write_after_a_new_one,
    a_newer_schema_is_refused,
    every_migration_in_the_folder_is_run,
    an_upgrade_shows_its_progress_once,
    an_upgrade_that_is_killed_goes_on_where_it_was,
);

#[track_caller]
fn assert_matches_old_checkpoint(database: &Database) {
    let verify = format!("verify --checkpoint {}", fixture("0.1.0", "checkpoint.json"));
    database.command(&verify).expect(0, "Intact");
}

fn serve_first_release(database: &Database) -> Server {
    database.load_release("0.1.0");
    assert_matches_old_checkpoint(database);
    database.serve().bearing(&database.token("--name now --role admin"))
}

/// A later release may add fields, and may change none.
fn assert_includes(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            for (name, then) in fields {
                assert_includes(&now[name], then, &format!("{place}/{name}"));
            }
        }
        Value::Array(list) => {
            assert_eq!(items(now).len(), list.len(), "{place}");
            for (now, then) in items(now).iter().zip(list) {
                assert_includes(now, then, place);
            }
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn assert_answers_as_before(server: &Server, release: &str) {
    let answers = std::fs::read_to_string(fixture(release, "answers.json")).unwrap();
    let answers: Value = serde_json::from_str(&answers).unwrap();
    for (path, then) in answers.as_object().unwrap() {
        assert_includes(&server.get(path), then, path);
    }
}

fn a_database_of_the_first_release_opens_whole(database: Database) {
    let server = serve_first_release(&database);
    assert_answers_as_before(&server, "0.1.0");
    // That release may have been stopped between erasing a text and compacting.
    assert_eq!(database.number("SELECT COUNT(*) FROM uncompacted"), 1);
    database.command("rebuild").expect(0, "2 reviews");
    assert_answers_as_before(&server, "0.1.0");

    let open = server.get("/findings?review=1&status=open")["items"][0].clone();
    assert_eq!(server.report("agent=later", review([open.clone()])), text(&open["id"]));
    server.submit_to("new", "agent=later", review([typo()]));
    assert_matches_old_checkpoint(&database);
}

fn a_database_of_the_second_release_opens_whole(database: Database) {
    database.load_release("0.2.0");
    let verify = format!("verify --checkpoint {}", fixture("0.2.0", "checkpoint.json"));
    database.command(&verify).expect(0, "Intact");
    let kinds_of_row = [
        "results WHERE part IS NOT NULL AND retraction IS NOT NULL",
        "findings WHERE resembles IS NOT NULL",
        "rounds WHERE held_back_by <> '[]'",
        "reviews WHERE receipts IS NOT NULL",
        "reviews WHERE \"merge\" IS NOT NULL",
        "actions WHERE source IS NOT NULL",
        "actions WHERE triage LIKE '%recall%'",
        "projects WHERE former_names IS NOT NULL",
        "documents WHERE inflated_size IS NOT NULL",
        "events WHERE deflated_rest IS NOT NULL",
        "tombstones",
        "webhooks",
        "deliveries",
        "memories",
        "recalls",
        "renames",
        "merges",
        "precedents",
    ];
    for rows in kinds_of_row {
        assert!(database.number(&format!("SELECT COUNT(*) FROM {rows}")) > 0, "{rows}");
    }

    let server = database.serve().bearing(&database.token("--name now --role admin"));
    assert_answers_as_before(&server, "0.2.0");
    database.command("rebuild").expect(0, "5 reviews");
    assert_answers_as_before(&server, "0.2.0");

    let dismissed = server.get("/findings?review=3&status=dismissed")["items"][0].clone();
    let again = finding("high", "", "src/config.py", 7, &text(&dismissed["title"]));
    let answer = server.submit_to("new", "agent=later", review([again]));
    assert_eq!(server.finding(&finding_ids(&answer)[0])["status"], "dismissed");
    server.submit_to("4", "agent=later", review([typo()]));
    database.command(&verify).expect(0, "Intact");
}

fn an_upgrade_shows_its_progress_once(database: Database) {
    database.load_release("0.1.0");
    let progress = || database.command("rebuild").expect(0, "").err;
    assert!(progress().contains("Upgrading the database: 0 of 2 reviews"));
    assert!(!progress().contains("Upgrading"));

    let served = database.another();
    served.load_release("0.1.0");
    assert!(served.serve().log().contains("upgrading the schema from migration 1"));
    assert!(!served.serve().log().contains("upgrading"));
}

fn an_upgrade_that_is_killed_goes_on_where_it_was(database: Database) {
    let server = database.serve();
    for number in 0..80 {
        server.submit_to(&number.to_string(), "agent=a", review((0..20).map(distinct)));
    }
    let derived = |server: &Server| [server.get("/stats/agents"), server.get("/stats/hotspots")];
    let before = derived(&server);
    drop(server);
    database.execute("DELETE FROM digests; INSERT INTO outdated_reviews SELECT id FROM reviews");

    let left = || database.number("SELECT COUNT(*) FROM outdated_reviews");
    let mut starts = 0;
    while let left_before @ 1.. = left() {
        starts += 1;
        let mut serve = program(BINARY);
        serve.args(["serve", "--listen", "127.0.0.1:0", "--database", &database.url]);
        let mut upgrading = serve.stderr(Stdio::null()).spawn().unwrap();
        wait_until("the upgrade to get on", || left() < left_before);
        upgrading.kill().unwrap();
        upgrading.wait().unwrap();
    }
    assert!(starts > 1, "no kill came in the middle of the upgrade");
    assert_eq!(derived(&database.serve()), before);
    database.assert_intact();
}

fn every_kind_of_old_row_takes_a_write(database: Database) {
    let server = serve_first_release(&database);
    let before = database.record();
    let findings = rows(&server.get("/findings?review=1")["items"], "id");
    let result = text(&server.round(2)["results"][0]["id"]);
    let declared = database.select("SELECT reference FROM declarations").remove(0);
    let writes = [
        ("PATCH", "/projects/shop".to_owned(), json!({"footer": "New"})),
        ("PATCH", R.to_owned(), json!({"title": "Renamed"})),
        ("PUT", format!("{R}/rounds/1"), json!({"base_branch": "main"})),
        ("PUT", format!("/results/{result}/verbose"), json!("More")),
        ("POST", format!("/findings/{}/merge", findings[0]), json!({"into": findings[1]})),
        // Only a redaction changes declarations, actions and documents.
        ("POST", "/redactions".to_owned(), json!({"text": declared.text("reference")})),
        ("POST", "/redactions".to_owned(), json!({"text": "With [REDACTED]"})),
    ];
    for (method, path, body) in writes {
        server.call(method, &path, body).expect(200, "");
        assert_matches_old_checkpoint(&database);
    }

    // The fixture's one token is revoked, and no write changes such a row. Its chain has grown.
    let after = database.record();
    assert_eq!(after["tokens"].len(), 2);
    for table in &SEALED_TABLES[1..] {
        let is_rewritten = |(old, new): (&StoredRow, &StoredRow)| old != new;
        assert!(before[table].iter().zip(&after[table]).any(is_rewritten), "{table}");
    }
}

/// Such a server would seal a newer row in the old way, and the chain would never verify again.
fn an_old_server_cannot_write_after_a_new_one(database: Database) {
    let server = serve_first_release(&database);
    server.submit("agent=later", review([typo()]));
    let append_old_event = |review: u32| {
        database.try_execute(&format!(
            r#"INSERT INTO events VALUES (99, 1, {review}, '', '', '{{}}', '{{"v":1,"id":99}}', NULL)"#
        ))
    };
    let refusal = append_old_event(1).unwrap_err().to_string();
    assert!(refusal.contains("upgrade this server"), "{refusal}");
    append_old_event(2).unwrap();
}

fn a_newer_schema_is_refused(database: Database) {
    drop(database.serve());
    database.execute(
        "INSERT INTO _sqlx_migrations SELECT 9999, description, installed_on, success, checksum, 0
         FROM _sqlx_migrations WHERE version = 1",
    );
    for command in ["serve --listen 127.0.0.1:0", "verify", "rebuild"] {
        database.command(command).expect(2, "upgrade reviewdb");
    }
}

fn every_migration_in_the_folder_is_run(database: Database) {
    drop(database.serve());
    let folder = if database.is_postgres() { "postgres" } else { "sqlite" };
    let files = std::fs::read_dir(format!("{ROOT}/migrations/{folder}")).unwrap().count();
    assert_eq!(database.number("SELECT COUNT(*) FROM _sqlx_migrations"), files as i64);
}
