//! Matching and the lifecycle, in process: a review in memory, and commands run on it.

mod indexes;
mod lifecycle;
mod matching;
mod rollups;

use chrono::TimeDelta;
use reviewdb::commands::submit::{Attempt, LoadedDiffs, Submission, submit};
use reviewdb::commands::triage::{Decision, decide};
use reviewdb::commands::{self, Context, Draft, Workings};
use reviewdb::error::Result;
use reviewdb::intake::{self, Options};
use reviewdb::model::{FindingId, Limits, Project, Review, Time, Validation};
use serde_json::Value;

/// A review that is never stored, with a clock that moves a minute with each command.
#[derive(Clone)]
pub struct Scenario {
    pub project: Project,
    pub review: Review,
    now: Time,
}

impl Scenario {
    pub fn new() -> Self {
        let now = "2026-03-01T09:00:00Z".parse().unwrap();
        let project = Project::new("shop", now);
        Self { review: Review::new(&project, "1", now), project, now }
    }

    /// Runs a command, and keeps its change.
    pub fn run<T>(&mut self, command: impl FnOnce(&mut Draft, &Context) -> Result<T>) -> T {
        self.now += TimeDelta::minutes(1);
        let context = Context {
            project: &self.project,
            actor: "ada",
            limits: &Limits::DEFAULT,
            now: self.now,
            new_uuid: uuid::Uuid::now_v7,
        };
        let (output, change) =
            commands::run(&self.review, Workings::default(), &context, command).unwrap();
        if let Some(change) = change {
            self.review = change.review;
        }
        output
    }

    /// Posts a result for the round of this number, which has a commit of its own. Gives the
    /// finding of each entry.
    pub fn submit(&mut self, agent: &str, round: u32, document: &Value) -> Vec<FindingId> {
        let submission = submission(agent, round, document);
        let diffs = LoadedDiffs::default();
        let attempt = self.run(|draft, context| submit(draft, &submission, &diffs, context));
        let Attempt::Done(receipt) = attempt else { panic!("{attempt:?}") };
        let result = receipt.result;
        self.review.occurrences_of(result).map(|id| self.review.occurrences[id].finding).collect()
    }

    pub fn decide(&mut self, finding: FindingId, decision: Decision) {
        self.run(|draft, context| decide(draft, finding, decision, None, context));
    }
}

fn submission(agent: &str, round: u32, document: &Value) -> Submission {
    let raw = document.to_string().into_bytes();
    Submission {
        reading: intake::read(&raw, &Options::new(Validation::Standard)).unwrap(),
        sha256: reviewdb::audit::sha256(&raw),
        raw: raw.into(),
        agent: agent.into(),
        round: Some(round),
        commit: Some(format!("{round:07}")),
        ..Submission::default()
    }
}

#[test]
fn a_command_leaves_the_review_that_it_was_given_alone() {
    let mut scenario = Scenario::new();
    let document = crate::support::review([crate::support::injection()]);
    let finding = scenario.submit("a", 1, &document)[0];
    let before = scenario.review.clone();
    let snapshot = format!("{before:?}");
    scenario.decide(finding, Decision::Fix);
    assert_eq!(format!("{before:?}"), snapshot);
    assert_eq!(scenario.review.findings.changes_since(&before.findings).len(), 1);
    assert!(scenario.review.occurrences.changes_since(&before.occurrences).is_empty());
}
