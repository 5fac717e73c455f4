//! The whole suite, as one binary. `scripts/test` also runs the tests that need PostgreSQL or a browser.

#![allow(clippy::unwrap_used)]

/// Runs each `fn(Database)` once on SQLite and once on PostgreSQL.
macro_rules! on_both {
    ($($(#[$on_sqlite:meta])? $name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            $(#[$on_sqlite])?
            fn sqlite() {
                super::$name(crate::support::Database::sqlite());
            }

            #[test]
            #[ignore = "needs PostgreSQL; run scripts/test"]
            fn postgres() {
                super::$name(crate::support::Database::postgres());
            }
        }
    )+};
}

mod access;
mod attestation;
mod audit;
mod browser;
mod commands;
mod contention;
mod dashboard;
mod deletion;
mod documentation;
mod evidence;
mod exports;
mod faults;
mod histories;
mod import;
mod intake;
mod layers;
mod lifecycle;
mod long_lived;
mod matching;
mod mcp;
mod memory;
mod merges;
mod operations;
mod overload;
mod past;
mod postgres;
mod precedents;
mod publish;
mod read_only;
mod rebuild;
mod redaction;
mod renaming;
mod results;
mod round_trip;
mod rounds;
mod rules;
mod seals;
mod search;
mod simulation;
mod stalls;
mod statistics;
mod support;
mod terminal;
mod triage;
mod upgrade;
mod webhooks;
