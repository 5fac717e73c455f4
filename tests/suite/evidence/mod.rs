//! The rule of evidence: no approval without it, and no block without a way out.

mod closing;
mod conditions;
mod hiding;
mod unchanged_code;
mod ways_out;

use serde_json::{Value, json};

use crate::support::*;

const A: &str = "aaaaaaa";
const B: &str = "bbbbbbb";
const C: &str = "ccccccc";

/// The query by which an agent posts a result for a commit.
fn on(commit: &str, agent: &str) -> String {
    format!("agent={agent}&commit={commit}")
}

/// The agent `security` blocks commit A over one critical finding, whose id this gives.
fn block(server: &Server) -> String {
    server.report(&on(A, "security"), saying("BLOCKING", [injection()]))
}

/// An approval that says one thing about an earlier finding.
fn answering(id: &str, status: &str) -> Value {
    with(saying("APPROVED", []), json!({"previous_findings": [{"id": id, "status": status}]}))
}

fn approval() -> Value {
    saying("APPROVED", [])
}

/// Names the head, and gives its round.
#[track_caller]
fn head(server: &Server, commit: &str, status: u16) -> Value {
    server.call("POST", &format!("{R}/rounds"), json!({"commit": commit})).json(status)
}

/// A diff that adds lines to a file, the first of them at `line`.
fn adding(file: &str, line: u32, lines: &[&str]) -> String {
    let mut diff = format!("diff --git a/{file} b/{file}\n--- a/{file}\n+++ b/{file}\n");
    diff += &format!("@@ -{},0 +{line},{} @@\n", line - 1, lines.len());
    for line in lines {
        diff += &format!("+{line}\n");
    }
    diff
}

#[track_caller]
fn store_diff(server: &Server, round: u32, diff: &str) -> Value {
    server.call("PUT", &format!("{R}/rounds/{round}/diff"), diff).json(200)
}

#[track_caller]
fn patch(server: &Server, id: &str, changes: Value) -> Reply {
    server.call("PATCH", &format!("/findings/{id}"), changes)
}

fn gate(server: &Server) -> Ran {
    server.command("gate --project shop --review 1", "")
}

/// The server, as seen with a new token. `options` are those of `token create` after the name.
fn with_token(server: &Server, name: &str, options: &str) -> Server {
    server.bearing(&server.database.token(&format!("--name {name} {options}")))
}
