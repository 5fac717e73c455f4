//! Bytes to results, mostly without a server.

mod declarations;
mod diffs;
mod encodings;
mod envelopes;
mod formats;
mod known_envelopes;
mod numbers;
mod properties;
mod prose;
mod sarif;
mod shapes;
mod spellings;
mod syntaxes;
mod tools;
mod unseen;
mod verdicts;
mod warnings;

use reviewdb::intake::{self, Options, Reading};
use reviewdb::model::Validation;

fn read_as(validation: Validation, body: impl AsRef<[u8]>) -> Result<Reading, String> {
    intake::read(body.as_ref(), &Options::new(validation)).map_err(|error| error.to_string())
}

#[track_caller]
fn read(body: impl AsRef<[u8]>) -> Reading {
    read_as(Validation::Standard, body).unwrap()
}

fn codes(reading: &Reading) -> Vec<&str> {
    reading.warnings.iter().map(|warning| warning.code.as_str()).collect()
}

/// The stance (`-` for none, or `FAILED`), then each finding's severity and place, then each declaration.
fn gist(reading: &Reading) -> String {
    let stance = reading.verdict.map_or("-".into(), |verdict| verdict.to_string());
    let entries = reading
        .entries
        .iter()
        .map(|entry| format!("{} {}:{}", entry.severity, entry.file, entry.line));
    let statements =
        reading.statements.iter().map(|said| format!("{} {}", said.reference, said.claim));
    let stance = if reading.failure.is_some() { "FAILED".into() } else { stance };
    [stance].into_iter().chain(entries).chain(statements).collect::<Vec<_>>().join(", ")
}

/// Each line is `body => gist`, or `body => refused: words of the error`. In a body, `⏎` is a line break, and `FINDING`
/// a high finding at `a.rs:3`.
#[track_caller]
fn check(table: &str) {
    check_as(Validation::Standard, table);
}

#[track_caller]
fn check_as(validation: Validation, table: &str) {
    const FINDING: &str =
        r#"{"severity":"high","file":"a.rs","line":3,"description":"The lock is never released"}"#;
    let mut misses = Vec::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (body, expected) = line.rsplit_once(" => ").unwrap();
        let body = body
            .replace("QUOTED_FINDING", &FINDING.replace('"', "\\\""))
            .replace("FINDING", FINDING);
        let got = read_as(validation, body.replace('⏎', "\n")).map(|reading| gist(&reading));
        let is_right = match (&got, expected.strip_prefix("refused:")) {
            (Err(error), Some(words)) => !words.is_empty() && error.contains(words.trim()),
            (got, _) => got.as_deref() == Ok(expected),
        };
        misses.extend((!is_right).then(|| format!("{line}\n    got {got:?}")));
    }
    assert!(misses.is_empty(), "\n{}\n", misses.join("\n"));
}
