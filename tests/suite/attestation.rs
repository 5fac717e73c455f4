//! Signed proof that stands without the database.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    an_attestation_states_the_merge_and_holds_no_words,
    an_attestation_names_the_merged_commit_and_who_cleared_it,
    a_signed_checkpoint_needs_its_key,
    the_manual_answers_the_auditor,
);

const ATTEST: &str = "attest --project shop --review 1 --key audit.key";

fn create_key(database: &Database, file: &str) -> String {
    database.command(&format!("key create {file}")).expect(0, "").out.trim().to_owned()
}

fn statement_in(envelope: &str) -> Value {
    let envelope: Value = serde_json::from_str(envelope).unwrap();
    serde_json::from_slice(&BASE64_STANDARD.decode(text(&envelope["payload"])).unwrap()).unwrap()
}

/// Verifies an attestation in a folder that has no database.
fn verify(attestation: &str, key: &str) -> Ran {
    let nowhere = Database::sqlite();
    std::fs::write(nowhere.file("proof.json"), attestation).unwrap();
    nowhere.command(&format!("verify --attestation proof.json --public-key {key}"))
}

fn an_attestation_states_the_merge_and_holds_no_words(database: Database) {
    let server = database.serve();
    let key = create_key(&database, "audit.key");
    database.command("key create audit.key").expect(2, "exists");
    let (first, second) = ("1".repeat(40), "2".repeat(40));
    let rule = json!({"path": "README.md", "reason": "wont_fix", "comment": "Whispered"});
    server.call("POST", "/projects/shop/suppressions", rule).json(201);
    let query = format!("agent=a&model=m-1&commit={first}&title=Whispered");
    let posted = server.submit(&query, review([injection(), leak(), typo()]));
    let ids = finding_ids(&posted);
    server.triage(&ids[1], "dismissed");
    let decision = json!({"verdict": "CHANGES_NEEDED", "reason": "Whispered"});
    server.call("POST", &format!("{R}/rounds/1/override"), decision).json(200);
    server.call("PATCH", R, json!({"state": "merged", "commit": "f".repeat(40)})).json(200);
    server.submit(&format!("agent=a&commit={second}"), saying("APPROVE", []));

    let proof = database.command(ATTEST).expect(0, "").out;
    let statement = statement_in(&proof);
    let stated = &statement["predicate"];
    assert_eq!(statement["subject"][0]["digest"]["gitCommit"], first);
    assert_eq!(row(stated, "judged verdict overridden"), "at_merge CHANGES_NEEDED true");
    assert_eq!(stated["open_findings"], json!([{"finding": ids[0], "severity": "critical"}]));
    assert_eq!(rows(&stated["results"], "agent model after_merge"), ["a m-1 false", "a null true"]);
    assert_eq!(stated["results"][0]["sha256"], posted["result"]["sha256"]);
    assert_eq!(
        rows(&stated["dismissals"], "by reason actor"),
        ["person false_positive local", "rule wont_fix local"]
    );
    assert_eq!(rows(&stated["overrides"], "round actor"), ["1 local"]);
    let events = server.all("/events?project=shop&review=1");
    assert_eq!(stated["chain"]["head"], items(&events).last().unwrap()["hash"]);
    for words in ["Whispered", "coupon", "orders.py", "gateway"] {
        assert!(!statement.to_string().contains(words), "{words}");
    }
    let later = statement_in(&database.command(&format!("{ATTEST} --commit 2222222")).out);
    assert_eq!(
        row(&later, "predicate/judged predicate/verdict predicate/merge/verdict"),
        "now APPROVED CHANGES_NEEDED"
    );
    database.command(&format!("{ATTEST} --commit 3333333")).expect(2, "has not been reviewed");

    server.call("POST", "/redactions", json!({"text": "coupon_code"})).json(200);
    verify(&proof, &key)
        .expect(0, "CHANGES_NEEDED at the merge, by override")
        .expect(0, "NOT been reviewed");
    verify(&format!("\u{feff}{}", proof.replace('\n', "\r\n")), &key).expect(0, "Intact");
    let envelope: Value = serde_json::from_str(&proof).unwrap();
    let forged =
        BASE64_STANDARD.encode(statement.to_string().replace("CHANGES_NEEDED", "APPROVED"));
    for change in [
        json!({"payload": forged}),
        json!({"payloadType": "text/plain"}),
        json!({"signatures": []}),
    ] {
        verify(&with(envelope.clone(), change).to_string(), &key).expect(1, "ALTERED");
    }
    verify(&proof[..200], &key).expect(1, "ALTERED");
    verify(&proof, &create_key(&database, "other.key")).expect(1, "another key");
    verify(&proof, "1234").expect(2, "64 digits");

    database.execute("UPDATE findings SET status = 'fixed'");
    assert_eq!(database.command(ATTEST).expect(1, "Nothing is signed").out, "");
}

fn an_attestation_names_the_merged_commit_and_who_cleared_it(database: Database) {
    let server = database.serve();
    create_key(&database, "audit.key");
    let [merged, other] = ["b", "c"].map(|digit| format!("aaaaaaa{}", digit.repeat(33)));
    let id = server.report("agent=a&commit=aaaaaaa", review([injection()]));
    server.triage(&id, "fixed");
    server.call("PATCH", R, json!({"state": "merged", "commit": merged})).json(200);
    server.submit(&format!("agent=a&commit={other}"), review([]));

    let stated = &statement_in(&database.command(ATTEST).out)["predicate"];
    assert_eq!(stated["commit"], merged);
    assert_eq!(rows(&stated["decisions"], "finding kind actor"), [format!("{id} fixed local")]);
    let later = statement_in(&database.command(&format!("{ATTEST} --commit {other}")).out);
    assert_eq!(later["predicate"]["judged"], "now");

    database.execute("UPDATE projects SET name = 'bank'");
    database.command(&ATTEST.replace("shop", "bank")).expect(1, "Nothing is signed");
}

fn a_signed_checkpoint_needs_its_key(database: Database) {
    database.serve().submit("agent=a", "[]");
    let key = create_key(&database, "audit.key");
    let other = create_key(&database, "other.key");
    let signed = database.command("checkpoint --key audit.key").expect(0, "").out;
    std::fs::write(database.file("signed.json"), &signed).unwrap();
    std::fs::write(database.file("plain.json"), database.command("checkpoint").out).unwrap();
    for (flags, code, words) in [
        (format!("signed.json --public-key {key}"), 0, "Intact"),
        ("signed.json".to_owned(), 0, "Give --public-key"),
        (format!("signed.json --public-key {other}"), 1, "another key"),
        (format!("plain.json --public-key {key}"), 1, "no signed envelope"),
    ] {
        database.command(&format!("verify --checkpoint {flags}")).expect(code, words);
    }
    verify(&signed, &key).expect(1, "not of the type");
}

/// Runs the first block of commands in `docs/audit.md`.
fn the_manual_answers_the_auditor(database: Database) {
    let server = database.serve();
    let commit = "a".repeat(40);
    for (name, document, at) in [
        ("37", review([]), "2026-08-01"),
        ("38", review([leak()]), "2026-09-30T23:00:00Z"),
        ("39", review([leak()]), "2026-10-01"),
    ] {
        server.submit_to(
            name,
            &format!("agent=a&commit={commit}&at=2026-07-15T00:00:00Z"),
            document,
        );
        let close =
            format!("close --project shop --review {name} --merged --commit {commit} --at {at}");
        server.command(&close, "").expect(0, "merged on");
    }
    let manual = std::fs::read_to_string(format!("{ROOT}/docs/audit.md")).unwrap();
    let script = manual.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let mut shell = program("bash");
    shell
        .args(["-ec", &script.replace("reviewdb ", &format!("{BINARY} "))])
        .envs([
            ("REVIEWDB_URL", &server.url),
            ("REVIEWDB_DATABASE", &database.url),
            ("SHA", &commit),
        ])
        .current_dir(database.folder());
    let ran = run(&mut shell, "")
        .expect(0, "shop 38\n  merged on 2026-09-30 while CHANGES_NEEDED, with 1 high open\n")
        .expect(
            0,
            &format!("Commit {commit} was CHANGES_NEEDED at the merge, with 1 open finding."),
        );
    assert!(!ran.out.contains("shop 37") && !ran.out.contains("shop 39"), "{ran:#?}");
}

#[test]
#[ignore = "needs Python's securesystemslib package; run scripts/test"]
fn the_python_client_accepts_an_attestation_and_no_altered_one() {
    let database = Database::sqlite();
    database.serve().submit("agent=%E5%AE%A1%E6%9F%A5&commit=1111111", review([leak()]));
    let key = create_key(&database, "audit.key");
    let proof = database.command(ATTEST).expect(0, "").out;
    let verify = |envelope: &str| {
        let mut python = program("python3");
        python.arg(format!("{ROOT}/tests/python/verify_attestation.py"));
        run(python.arg(&key).arg(database.file("audit.key")), envelope)
    };
    verify(&proof).expect(0, "https://in-toto.io/Statement/v1").expect(0, "审查");
    verify(&proof.replace("in-toto+json", "in-toto+yaml")).expect(1, "VerificationError");
}
