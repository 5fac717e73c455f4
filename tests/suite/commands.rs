//! The client commands `submit` and `gate`, and the help.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::*;

on_both!(submit_stores_or_records_the_refusal, the_gate_fails_closed);

/// The flags that name the usual review.
const TARGET: &str = "--project shop --review 1";

fn submit(server: &Server, flags: &str, input: &str) -> Ran {
    server.command(&format!("submit {flags} {TARGET}"), input)
}

fn gate(server: &Server, flags: &str) -> Ran {
    let arguments = format!("gate {TARGET} {flags}");
    server.command(arguments.trim(), "")
}

fn submit_stores_or_records_the_refusal(database: Database) {
    let server = database.serve();
    std::fs::write(database.file("a.json"), review([injection()]).to_string()).unwrap();

    // Dry runs and a missing file store nothing.
    submit(&server, "a.json --agent a --dry-run", "").expect(0, "Would store");
    submit(&server, "- --agent a --dry-run", "Looks fine.").expect(1, "no review");
    submit(&server, "missing.json --agent a", "").expect(2, "missing.json");
    assert_eq!(database.rows(), 0);

    // A good document is stored, and sending it again is a retry.
    let stored = submit(&server, "a.json --agent a --model m --title Coupons", "");
    stored.expect(0, "critical src/orders.py:42").expect(0, "BLOCKING");
    let retried = submit(&server, "a.json --agent a --json", "").expect(0, "");
    let answer: Value = serde_json::from_str(&retried.out).unwrap();
    assert_eq!(row(&answer, "retry result/model"), "true m");

    // A refused document is kept as a failed result.
    let truncated = "{\"findings\": [";
    let refused = submit(&server, "- --agent b", truncated);
    refused.expect(1, "truncated").expect(1, "recorded as failed");
    let failed_id = text(&server.round(1)["results"][1]["id"]);
    assert_eq!(server.get_text(&format!("/results/{failed_id}/raw")), truncated);
    assert_eq!(row(&server.round(1), "complete results/1/failed"), "false true");

    // A refused document does not replace a good one.
    submit(&server, "- --agent a --round 1", "{}").expect(1, "still stands");
}

#[test]
fn submit_tries_again_until_the_server_is_up() {
    let database = Database::sqlite();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let arguments = format!("submit - {TARGET} --agent a --retries 9 --url http://{address}");
    std::thread::scope(|scope| {
        let client = scope.spawn(|| database.command_with(&arguments, "[]"));

        // Hang up on the first attempt, and leave the port to the real server.
        let first_attempt = listener.accept();
        drop(first_attempt);
        drop(listener);
        let mut serve = program(BINARY);
        serve.args(["serve", "--listen", &address]);
        let server = Server::start(&database, &mut serve);

        client.join().unwrap().expect(0, "trying again");
        assert_eq!(server.verdict(), "APPROVED");
    });
}

fn the_gate_fails_closed(database: Database) {
    let server = database.serve();
    gate(&server, "").expect(2, "has not been reviewed");
    gate(&server, "--wait 5").expect(2, "needs expected agents");

    // The gate lists only the finding that blocks.
    let id = server.report("agent=a&commit=aaaaaaa1", review([injection(), typo()]));
    let blocked = gate(&server, "").expect(1, "BLOCKING").expect(1, &id);
    assert!(!blocked.out.contains("misspelled"));

    // An approval counts only for the commit and the agents that were asked for.
    server.triage(&id, "dismissed");
    gate(&server, "--commit aaaaaaa").expect(0, "APPROVED");
    gate(&server, "--commit bbbbbbb").expect(2, "commit bbbbbbb has not been reviewed");
    gate(&server, "--agents a,b").expect(2, "b has no successful result");

    // With `--wait`, the gate polls until the missing agent reports.
    std::thread::scope(|scope| {
        let waiting_gate = scope.spawn(|| gate(&server, "--agents a,b --wait 80"));
        let polls = || server.log().matches("/rounds/1").count();
        let polls_before = polls();
        wait_until("the gate to ask twice", || polls() > polls_before + 1);
        server.submit("agent=b", "[]");
        waiting_gate.join().unwrap().expect(0, "APPROVED");
    });

    // A failed agent, an empty round and a server that is down all close the gate.
    server.submit("agent=c&error=crashed", "");
    gate(&server, "").expect(2, "c failed");
    server.declare(2, json!({}));
    gate(&server, "").expect(2, "nobody has reviewed");
    server.stop("TERM");
    gate(&server, "--retries 0").expect(2, "no answer");
}

/// The names under "Commands:" in the help, without `help` itself.
fn listed_commands(help: &str) -> Vec<&str> {
    let mut commands = Vec::new();
    let after_heading = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for line in after_heading {
        if line.is_empty() {
            break;
        }
        let Some(entry) = line.strip_prefix("  ") else {
            continue;
        };
        // A wrapped description is indented further, so its first word is empty.
        let name = entry.split(' ').next().unwrap();
        if !name.is_empty() && name != "help" {
            commands.push(name);
        }
    }
    commands
}

#[test]
fn every_command_has_an_example_and_completions() {
    let database = Database::sqlite();
    let help = database.command("--help").expect(0, "Example").out;
    let mut commands = listed_commands(&help);
    assert!(commands.len() >= 13, "{commands:?}");

    commands.extend(["token create", "token list", "token revoke", "key create", "key public"]);
    for command in commands {
        let help = database.command(&format!("{command} --help"));
        help.expect(0, "Example").expect(0, &format!("reviewdb {command}"));
    }
    for shell in ["bash", "zsh", "fish"] {
        database.command(&format!("completions {shell}")).expect(0, "checkpoint");
    }

    // None of these commands has created the database.
    database.command("verify").expect(2, "cannot open");
}
