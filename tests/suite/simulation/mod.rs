//! Seeded stories of ordinary pipelines, played over HTTP against a truth that the test keeps.
//!
//! After every step, the gate must not pass code that the truth holds back. At the end of a story
//! every blocker is really fixed and reviewed again, and then the gate must pass.
//!
//! `REVIEWDB_TEST_SEEDS=300` plays more stories, and `REVIEWDB_TEST_SEEDS=17..18` only that one.

mod agents;
mod code;
mod flaws;
mod pipeline;
mod story;
mod tally;
mod truth;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::story::Story;
use self::tally::Tally;
use crate::support::Database;

on_both!(the_gate_passes_no_blocker_and_passes_once_all_are_fixed);

const USUAL_SEEDS: Range<u64> = 0..16;

fn seeds() -> Range<u64> {
    let Ok(setting) = std::env::var("REVIEWDB_TEST_SEEDS") else {
        return USUAL_SEEDS;
    };
    let (start, end) = setting.split_once("..").unwrap_or(("0", &setting));
    start.parse().unwrap()..end.parse().unwrap()
}

fn the_gate_passes_no_blocker_and_passes_once_all_are_fixed(database: Database) {
    let server = database.serve();
    let seeds = seeds();
    let mut tally = Tally::default();
    let mut failed_seeds = Vec::new();
    for seed in seeds.clone() {
        // The other stories go on after a failure, since one of them may show it in fewer steps.
        let mut story = Story::new(&server, seed, &mut tally);
        if catch_unwind(AssertUnwindSafe(|| story.play())).is_err() {
            eprintln!("The story of seed {seed}:\n{}\n", story.transcript());
            failed_seeds.push(seed);
        }
    }
    assert!(failed_seeds.is_empty(), "these seeds failed: {failed_seeds:?}");

    // A few stories that are played alone cannot be expected to hold every kind of step.
    if seeds.count() >= USUAL_SEEDS.count() {
        tally.assert_everything_happened();
    }
    database.assert_intact();
}
