//! A redacted text is gone from everywhere, or the redaction says that it is not.

use encoding_rs::WINDOWS_1252;
use serde_json::{Value, json};

use sqlx::{Connection, PgConnection, SqliteConnection};

use crate::support::*;

on_both!(
    a_redacted_text_is_gone_and_the_record_holds,
    a_redaction_compacts_only_what_has_been_erased_or_deleted,
    a_secret_is_erased_however_it_was_saved,
    a_secret_that_is_still_readable_is_an_error,
    the_advice_of_a_refusal_erases_the_secret,
    a_secret_is_erased_however_intake_rewrote_it,
    a_secret_whose_rows_cannot_be_told_is_an_error,
    a_secret_of_several_lines_is_erased_with_either_ending_and_from_diffs,
);

const SECRET: &str = "sk/zqxjkwvbnm";

/// Puts the secret in every kind of text. Gives the finding and the result that quote it.
fn leak_everywhere(server: &Server) -> (String, String) {
    server.configure(json!({"footer": SECRET}));
    let title = format!("The key {SECRET} is committed");
    let leaky = with(injection(), json!({"id": "S1", "title": title, "code": {"quoted": SECRET}}));
    let body = with(review([leaky]), json!({"summary": SECRET})).to_string().replace('/', "\\/");
    let submitted = server.submit(&format!("agent=a&title={SECRET}"), body);
    let finding = finding_ids(&submitted).remove(0);
    let result = text(&submitted["result"]["id"]);

    let verbose = format!("## S1: x\n\n{SECRET}");
    server.call("PUT", &format!("/results/{result}/verbose"), verbose).expect(200, "");
    let comment = json!({"comment": format!("Rotated {SECRET}")});
    server.call("PATCH", &format!("/findings/{finding}"), comment).expect(200, "");
    server.submit(&format!("agent=b&error={SECRET}"), SECRET);
    let declaration = json!({"previous": [{"id": "S1", "status": "open", "note": SECRET}]});
    server.submit("agent=a&round=2", declaration);

    // A plan and a diff that have been replaced live on in the audit log.
    for file in [SECRET, "src/orders.py"] {
        server.declare(2, json!({"base_branch": file}));
        let diff = format!("--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-old\n+new\n");
        server.call("PUT", &format!("{R}/rounds/2/diff"), diff).expect(200, "");
    }
    let decision = json!({"verdict": "APPROVED", "reason": SECRET});
    server.call("POST", &format!("{R}/rounds/2/override"), decision).expect(200, "");
    (finding, result)
}

fn a_redacted_text_is_gone_and_the_record_holds(database: Database) {
    let server = database.serve();
    let (finding, result) = leak_everywhere(&server);
    server.submit_to("2", "agent=a", review((0..2_001).map(distinct)));
    if !database.is_postgres() {
        // SQLite indexes in batches, so this makes sure that one has taken the secret in.
        let indexed = "SELECT COUNT(*) FROM search_index WHERE search_index MATCH 'zqxjkwvbnm'";
        assert!(database.number(indexed) > 0);
    }
    std::fs::write(database.file("kept.json"), database.command("checkpoint").out).unwrap();
    let matches = |words: &str| items(&server.get(&format!("/findings?q={words}"))["items"]).len();
    assert_eq!(matches("zqxjkwvbnm"), 1);
    // Only the raw body, which is compressed, escapes the slash.
    assert!(database.stored_text().contains(r"sk\/zqxjk"));

    database
        .command_with("redact --reason leaked", &format!("{SECRET}\n"))
        .expect(0, "2 reviews and the settings of 1 project");

    let paths = [
        "/projects/shop".into(),
        R.into(),
        format!("{R}/rounds/1"),
        format!("{R}/rounds/2"),
        format!("/findings/{finding}"),
        format!("/results/{result}/raw"),
        format!("/results/{result}/verbose"),
        "/events".into(),
    ];
    for path in paths {
        let answer = server.get_text(&path);
        assert!(answer.contains("[REDACTED]") && !answer.contains("zqxjk"), "{answer}");
    }
    assert_eq!((matches("zqxjkwvbnm"), matches("injection")), (0, 1));
    let events = server.get("/events?project=shop&review=1");
    assert_eq!(rows(&events["items"], "type reason").last().unwrap(), "text.redacted leaked");
    assert!(!database.stored_text().contains("zqxjk"));
    for entry in std::fs::read_dir(database.folder()).unwrap() {
        let file = entry.unwrap().path();
        let bytes = std::fs::read(&file).unwrap();
        assert!(memchr::memmem::find(&bytes, b"zqxjk").is_none(), "{file:?}");
    }
    database.command("verify --checkpoint kept.json").expect(0, "Intact");
    server.call("POST", "/redactions", json!({"text": "a"})).expect(422, "/text");
}

#[test]
fn a_redaction_reports_what_it_erased_where_compacting_has_to_wait() {
    let database = Database::sqlite();
    let server = database.serve();
    server.submit("agent=a", review([with(leak(), json!({"suggestion": SECRET}))]));
    let mut reader = wait(SqliteConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql("BEGIN; SELECT COUNT(*) FROM results").execute(&mut reader)).unwrap();
    let pending = "1 a long read keeps old pages in SQLite's log";
    assert_eq!(row(&redact(&server, SECRET), "reviews compaction_pending"), pending);

    wait(reader.close()).unwrap();
    assert_eq!(
        redact(&server, SECRET),
        json!({"reviews": 0, "projects": 0, "compaction_pending": null})
    );
    for entry in std::fs::read_dir(database.folder()).unwrap() {
        let bytes = std::fs::read(entry.unwrap().path()).unwrap();
        assert!(memchr::memmem::find(&bytes, b"zqxjk").is_none());
    }
}

#[test]
#[ignore = "needs PostgreSQL; run scripts/test"]
fn on_postgres_compacting_waits_for_a_read_that_can_see_the_text() {
    let database = Database::postgres();
    let server = database.serve();
    server.submit("agent=a", review([with(leak(), json!({"suggestion": SECRET}))]));
    let mut reader = wait(PgConnection::connect(&database.url)).unwrap();
    wait(sqlx::raw_sql("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1").execute(&mut reader))
        .unwrap();
    let pending = "1 a long read keeps old rows in PostgreSQL";
    assert_eq!(row(&redact(&server, SECRET), "reviews compaction_pending"), pending);
    wait(reader.close()).unwrap();
    assert_eq!(redact(&server, SECRET)["compaction_pending"], Value::Null);
    assert_eq!(database.number("SELECT COUNT(*) FROM uncompacted"), 0);
}

fn a_redaction_compacts_only_what_has_been_erased_or_deleted(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review([leak()]));
    // Compacting changes both of these.
    let stamp = || match database.is_postgres() {
        true => database.number("SELECT CAST(pg_relation_filenode('results') AS BIGINT)"),
        false => database.number("PRAGMA schema_version"),
    };
    let compacts = || {
        let before = stamp();
        redact(&server, SECRET);
        stamp() != before
    };
    assert!(!compacts());
    server.call("DELETE", &format!("{R}?reason=mistake"), "").expect(204, "");
    assert_eq!([compacts(), compacts()], [true, false]);
}

/// Gives the result's id.
fn post_bytes(server: &Server, review: usize, query: &str, body: Vec<u8>) -> String {
    let path = format!("/api/v1/projects/shop/reviews/{review}/results?agent=a{query}");
    text(&server.request("POST", &path, body).json(201)["result"]["id"])
}

fn raw_bytes(server: &Server, result: &str) -> Vec<u8> {
    let request = http().get(format!("{}/api/v1/results/{result}/raw", server.url));
    wait(async { request.send().await.unwrap().bytes().await.unwrap().to_vec() })
}

fn utf8(text: &str) -> Vec<u8> {
    text.as_bytes().to_vec()
}

fn damaged_utf8(text: &str) -> Vec<u8> {
    [text.as_bytes(), b"\n\xc3"].concat()
}

fn windows_1252(text: &str) -> Vec<u8> {
    WINDOWS_1252.encode(text).0.into_owned()
}

fn utf16_little_endian(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn utf16_big_endian(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()
}

fn a_secret_is_erased_however_it_was_saved(database: Database) {
    let server = database.serve();
    let spellings = ["clé+zq/xjk", r"cl\u00e9+zq\/xjk", r"\u0063l\u00E9\u002Bzq\u002fxjk"];
    let encoders = [utf8, damaged_utf8, windows_1252, utf16_little_endian, utf16_big_endian];
    let document = |spelling: &str, is_in_envelope: bool| {
        let plain = format!(r#"{{"findings": [{{"title": "Café uses {spelling} here"}}]}}"#);
        if is_in_envelope { json!({"type": "result", "result": plain}).to_string() } else { plain }
    };

    let mut expected = Vec::new();
    for spelling in spellings {
        for encode in encoders {
            for is_in_envelope in [false, true] {
                // A failed run keeps its body and nothing else, so only the body can give it away.
                let body = encode(&document(spelling, is_in_envelope));
                let result = post_bytes(&server, expected.len(), "&error=crashed", body);
                expected.push((result, encode(&document("[REDACTED]", is_in_envelope))));
            }
        }
    }
    let redacted = server.call("POST", "/redactions", json!({"text": spellings[0]})).json(200);
    assert_eq!(redacted["reviews"], expected.len());
    for (result, bytes) in expected {
        assert_eq!(raw_bytes(&server, &result), bytes, "{}", String::from_utf8_lossy(&bytes));
    }
    database.assert_intact();
}

/// SARIF writes a path as a URI, whose escapes are not JSON's.
fn sarif_about(uri: &str) -> Value {
    let location = json!({"physicalLocation": {"artifactLocation": {"uri": uri}}});
    let result = json!({"message": {"text": "A key is committed."}, "locations": [location]});
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "a"}}, "results": [result]}]})
}

fn a_secret_that_is_still_readable_is_an_error(database: Database) {
    let server = database.serve();
    let encoded =
        text(&server.submit("agent=a", sarif_about("keys/zqxjkw%2Bvbnm"))["result"]["id"]);
    let plain = server.submit_to("2", "agent=a", sarif_about("keys/zqxjkw+vbnm"));
    let plain = text(&plain["result"]["id"]);

    // The other review is redacted, and asking again does not turn the error into a success.
    for _ in 0..2 {
        let refusal = server.call("POST", "/redactions", json!({"text": "zqxjkw+vbnm"}));
        refusal.expect(409, "can still be read").expect(409, &encoded);
        assert!(server.get_text(&format!("/results/{plain}/raw")).contains("keys/[REDACTED]"));
    }
    database.command_with("redact", "zqxjkw+vbnm").expect(2, "can still be read");

    server.call("POST", "/redactions", json!({"text": "zqxjkw"})).json(200);
    assert!(!server.get_text(&format!("/results/{encoded}/raw")).contains("zqxjkw"));
    assert!(!server.get_text("/findings").contains("zqxjkw"));
    database.assert_intact();
}

fn redact(server: &Server, secret: &str) -> Value {
    server.call("POST", "/redactions", json!({"text": secret})).json(200)
}

/// Looks for `zqxjk`, which no rewriting but a change of case touches.
fn assert_no_trace(database: &Database, server: &Server) {
    let record = database.stored_text().to_lowercase();
    assert!(!record.contains("zqxjk"), "{record}");
    for entry in std::fs::read_dir(database.folder()).unwrap() {
        let file = entry.unwrap().path();
        let bytes = std::fs::read(&file).unwrap().to_ascii_lowercase();
        assert!(memchr::memmem::find(&bytes, b"zqxjk").is_none(), "{file:?}");
    }
    assert!(items(&server.get("/findings?q=zqxjk")["items"]).is_empty());
    database.assert_intact();
}

fn the_advice_of_a_refusal_erases_the_secret(database: Database) {
    let server = database.serve();
    server.submit("agent=a", sarif_about("a/sk-live%2Bzqxjk"));
    server.call("POST", "/redactions", json!({"text": "sk-live+zqxjk"})).expect(409, "spells it");
    redact(&server, "sk-live%2Bzqxjk");
    assert_eq!(rows(&server.get("/findings")["items"], "file"), ["a/[REDACTED]"]);
    assert_no_trace(&database, &server);
}

fn a_secret_is_erased_however_intake_rewrote_it(database: Database) {
    let server = database.serve();
    let leak = |fields: Value| review([with(injection(), fields)]).to_string().into_bytes();
    let under_key = json!({"findings": {"ab/cd~/zqxjk": [{"title": "A key is here"}]}});
    let cases = [
        (
            "pässwört-zqxjk",
            "",
            damaged_utf8(&review([json!({"title": "a pässwört-zqxjk b"})]).to_string()),
        ),
        (r"Abc\zqxjk", "", leak(json!({"file": r"a/Abc\zqxjk/Abc\zqxjk"}))),
        (r"Def\zqxjk", "&root=/ci", leak(json!({"file": r"/ci/b/Def\zqxjk"}))),
        ("ab/cd~/zqxjk", "", under_key.to_string().into_bytes()),
        (
            "u:p@zqxjk.example:5432",
            "",
            review([json!("It connects to u:p@zqxjk.example:5432")]).to_string().into_bytes(),
        ),
        ("4111222233334444", "", leak(json!({"card": 4_111_222_233_334_444_u64}))),
        ("AKIA-ZQXJK", "", leak(json!({"category": "AKIA-ZQXJK"}))),
    ];
    for (number, (_, query, body)) in cases.iter().enumerate() {
        post_bytes(&server, number, query, body.clone());
    }
    // The finding of a superseded result keeps its category, in lower case.
    post_bytes(&server, cases.len() - 1, "&round=1", utf8(r#"{"findings": []}"#));
    for (secret, ..) in cases {
        redact(&server, secret);
    }
    let findings = server.get_text("/findings");
    for kept in ["a [REDACTED] b", "\"a/[REDACTED]/[REDACTED]\"", "\"b/[REDACTED]\""] {
        assert!(findings.contains(kept), "{kept} in {findings}");
    }
    assert!(!database.stored_text().contains("4111222233334444"));
    assert_no_trace(&database, &server);
}

fn a_secret_whose_rows_cannot_be_told_is_an_error(database: Database) {
    let server = database.serve();
    server.submit("agent=a", r#"{"findings": [{"title": "a zqxjk1"}, {"title": "b zqxjk2"}]}"#);
    let across_findings = json!({"text": r#"zqxjk1"}, {"title": "b zqxjk2"#});
    server.call("POST", "/redactions", across_findings).expect(409, "reads otherwise");
    redact(&server, "zqxjk1");
    redact(&server, "zqxjk2");
    assert_no_trace(&database, &server);
}

fn a_secret_of_several_lines_is_erased_with_either_ending_and_from_diffs(database: Database) {
    let server = database.serve();
    let key = "-----BEGIN-----\nzqxjk1\n\n+zqxjk2\n-----END-----\n";
    let diffs = [
        ("+-----BEGIN-----\n+zqxjk1\n+\n++zqxjk2\n+-----END-----\n", "+#\n+#\n+\n+#\n+#\n"),
        ("------BEGIN-----\n-zqxjk1\n-\n-+zqxjk2\n------END-----\n", "-#\n-#\n-\n-#\n-#\n"),
        (
            " -----BEGIN-----\n-zqxjk1\n+new\n \n-+zqxjk2\n+newer\n -----END-----\n",
            " #\n-#\n+new\n \n-#\n+newer\n #\n",
        ),
    ];
    let mut number = 0;
    for given_ending in ["\n", "\r\n"] {
        let mut expected = Vec::new();
        for ending in ["\n", "\r\n"] {
            let description = format!("The key is {}", key.replace('\n', ending));
            let body = review([with(injection(), json!({"description": description}))]);
            number += 1;
            post_bytes(&server, number, "", utf8(&body.to_string()));
            for (diff, erased) in diffs {
                let file = |hunk: &str| {
                    format!("--- a/k\n+++ b/k\n@@ -1,5 +1,5 @@\n{hunk}").replace('\n', ending)
                };
                number += 1;
                let result = post_bytes(&server, number, "&error=crashed", utf8(&file(diff)));
                expected.push((result, file(&erased.replace('#', "[REDACTED]"))));
            }
        }
        redact(&server, &key.replace('\n', given_ending));
        for (result, erased) in expected {
            assert_eq!(server.get_text(&format!("/results/{result}/raw")), erased);
        }
        assert_no_trace(&database, &server);
    }
}
