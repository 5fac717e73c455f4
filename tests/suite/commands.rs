//! `submit`, `gate` and the help.

use serde_json::{Value, json};

use crate::support::*;

on_both!(submit_stores_or_records_the_refusal, the_gate_fails_closed);

const TARGET: &str = "--project shop --review 1";

fn submit_stores_or_records_the_refusal(database: Database) {
    let server = database.serve();
    std::fs::write(database.file("a.json"), review([injection()]).to_string()).unwrap();
    let submit = |flags: &str, input| server.command(&format!("submit {flags} {TARGET}"), input);
    submit("a.json --agent a --dry-run", "").expect(0, "Would store");
    submit("- --agent a --dry-run", "Looks fine.").expect(1, "no review");
    submit("missing.json --agent a", "").expect(2, "missing.json");
    assert_eq!(database.rows(), 0);
    submit("a.json --agent a --model m --title Coupons", "")
        .expect(0, "critical src/orders.py:42")
        .expect(0, "BLOCKING");
    let again: Value =
        serde_json::from_str(&submit("a.json --agent a --json", "").expect(0, "").out).unwrap();
    assert_eq!(row(&again, "retry result/model"), "true m");
    submit("- --agent b", "{\"findings\": [")
        .expect(1, "truncated")
        .expect(1, "recorded as failed");
    let failed = &server.round(1)["results"][1];
    assert_eq!(
        server.get_text(&format!("/results/{}/raw", text(&failed["id"]))),
        "{\"findings\": ["
    );
    assert_eq!(row(&server.round(1), "complete results/1/failed"), "false true");
    submit("- --agent a --round 1", "{}").expect(1, "still stands");
}

#[test]
fn submit_tries_again_until_the_server_is_up() {
    let (database, door) =
        (Database::sqlite(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let address = door.local_addr().unwrap().to_string();
    std::thread::scope(|scope| {
        let submit = format!("submit - {TARGET} --agent a --retries 9 --url http://{address}");
        let database = &database;
        let client = scope.spawn(move || database.command_with(&submit, "[]"));
        drop((door.accept(), door));
        let server = Server::start(database, program(BINARY).args(["serve", "--listen", &address]));
        client.join().unwrap().expect(0, "trying again");
        assert_eq!(server.verdict(), "APPROVED");
    });
}

fn the_gate_fails_closed(database: Database) {
    let server = database.serve();
    let gate = |flags: &str| server.command(format!("gate {TARGET} {flags}").trim(), "");
    gate("").expect(2, "has not been reviewed");
    gate("--wait 5").expect(2, "needs expected agents");
    let id = server.report("agent=a&commit=aaaaaaa1", review([injection(), typo()]));
    assert!(!gate("").expect(1, "BLOCKING").expect(1, &id).out.contains("misspelled"));
    server.triage(&id, "dismissed");
    gate("--commit aaaaaaa").expect(0, "APPROVED");
    gate("--commit bbbbbbb").expect(2, "commit bbbbbbb has not been reviewed");
    gate("--agents a,b").expect(2, "b has no successful result");
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| gate("--agents a,b --wait 80"));
        let polls = || server.log().matches("/rounds/1").count();
        let before = polls();
        eventually("the gate to ask twice", || (polls() > before + 1).then_some(()));
        server.submit("agent=b", "[]");
        waiting.join().unwrap().expect(0, "APPROVED");
    });
    server.submit("agent=c&error=crashed", "");
    gate("").expect(2, "c failed");
    server.declare(2, json!({}));
    gate("").expect(2, "nobody has reviewed");
    server.stop("TERM");
    gate("--retries 0").expect(2, "no answer");
}

#[test]
fn every_command_has_an_example_and_completions() {
    let database = Database::sqlite();
    let help = database.command("--help").expect(0, "Example").out;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 13, "{commands:?}");
    for command in commands.into_iter().chain(["token create", "token list", "token revoke"]) {
        database
            .command(&format!("{command} --help"))
            .expect(0, "Example")
            .expect(0, &format!("reviewdb {command}"));
    }
    for shell in ["bash", "zsh", "fish"] {
        database.command(&format!("completions {shell}")).expect(0, "checkpoint");
    }
    database.command("verify").expect(2, "cannot open");
}
