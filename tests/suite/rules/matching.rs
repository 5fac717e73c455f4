//! Which finding an arriving entry joins.

use reviewdb::commands::submit::LoadedDiffs;
use reviewdb::commands::triage::Decision;
use reviewdb::matching::{Arrival, Lexicon, Match, assign};
use reviewdb::model::{Dedup, Dismissal, Position};
use serde_json::{Value, json};

use super::{Scenario, submission};
use crate::support::{distinct, finding, injection, injection_reworded, leak, race, review, with};

/// A review in which the agent `a` has reported these in round 1.
fn reported(findings: impl IntoIterator<Item = Value>) -> Scenario {
    let mut scenario = Scenario::new();
    scenario.submit("a", 1, &review(findings));
    scenario
}

/// Where the entries of another agent would go: `new`, `entry 0`, or a finding's position and how.
#[track_caller]
fn check(scenario: &Scenario, round: u32, entries: &[Value], expected: &[&str]) {
    let entries = submission("b", round, &review(entries.to_vec())).reading.entries;
    let diffs = &LoadedDiffs::default();
    let recollections = &Default::default();
    let arrival =
        Arrival { round, agent: "b", is_from_tool: false, entries: &entries, diffs, recollections };
    let mut found = Vec::new();
    for matched in assign(&scenario.review, &mut Lexicon::default(), &arrival) {
        found.push(match matched {
            Match::New => "new".to_owned(),
            Match::Resembles(finding) => format!("new, like {}", finding.index()),
            Match::SameAsEntry(index) => format!("entry {index}"),
            Match::Finding { finding, by, .. } => format!("{} by {by}", finding.index()),
        });
    }
    assert_eq!(found, expected);
}

fn other_problem_with_the_same_key() -> Value {
    with(injection(), json!({"description": "Anybody may refund another customer's purchase."}))
}

#[test]
fn other_words_for_one_problem_join_it_and_another_problem_does_not() {
    let scenario = reported([leak(), injection()]);
    check(&scenario, 1, &[injection_reworded(), race()], &["1 by text", "new"]);
}

#[test]
fn an_equal_key_joins_within_a_round_only() {
    let scenario = reported([injection()]);
    check(&scenario, 1, &[other_problem_with_the_same_key()], &["0 by key"]);
    check(&scenario, 2, &[other_problem_with_the_same_key()], &["new"]);
}

#[test]
fn entries_of_one_result_that_share_a_key_go_together() {
    let entries = [injection(), leak(), other_problem_with_the_same_key()];
    check(&Scenario::new(), 1, &entries, &["new", "new", "entry 0"]);
}

#[test]
fn a_key_alone_does_not_lead_into_a_dismissed_finding() {
    let mut scenario = reported([injection()]);
    scenario
        .decide(0.into(), Decision::Dismiss { reason: Dismissal::FalsePositive, remember: None });
    check(&scenario, 1, &[other_problem_with_the_same_key()], &["new, like 0"]);
    check(&scenario, 1, &[injection()], &["0 by key"]);
}

#[test]
fn an_entry_that_is_named_by_a_uuid_joins_that_finding() {
    let scenario = reported([leak(), injection()]);
    let uuid = scenario.review.findings[1.into()].uuid;
    check(&scenario, 2, &[with(race(), json!({"id": uuid}))], &["1 by id"]);
}

#[test]
fn repeats_keep_their_order_when_the_code_moves() {
    let unused = |line| finding("low", "lint", "src/a.py", line, "This variable is never used.");
    let scenario = reported([unused(10), unused(50)]);
    check(&scenario, 2, &[unused(90), unused(50)], &["1 by text", "0 by text"]);
}

#[test]
fn the_same_words_far_away_in_the_same_round_are_another_case() {
    let scenario = reported([injection()]);
    check(&scenario, 1, &[with(injection(), json!({"line": 400}))], &["new"]);
}

#[test]
fn exact_matching_goes_by_keys_alone() {
    let mut scenario = reported([injection()]);
    scenario.review.header.dedup = Dedup::Exact;
    let entries = [injection_reworded(), other_problem_with_the_same_key()];
    check(&scenario, 2, &entries, &["new", "0 by key"]);
}

#[test]
fn a_finding_is_found_among_a_thousand() {
    let scenario = reported((0..1_000).map(distinct).chain([injection()]));
    check(&scenario, 2, &[with(injection_reworded(), json!({"line": 900}))], &["1000 by text"]);
}
