//! A review and its rounds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Dedup, Diff, Mode, ReasonCode, ReviewState, Settings, Suppression, Time, Verdict};

/// Both names, in their one spelling.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReviewKey {
    pub project: String,
    pub review: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Review {
    pub name: String,
    pub title: Option<String>,
    pub url: Option<String>,
    pub author: Option<String>,
    pub state: ReviewState,
    pub dedup: Dedup,
    /// That of the highest round.
    pub verdict: Verdict,
    pub open_findings: usize,
    pub total_findings: usize,
    /// How many raw bodies and verbose texts are stored.
    pub documents: usize,
    /// Goes up by one with every write.
    pub version: usize,
    pub created_at: Time,
    /// When the earliest result says it happened.
    pub started_at: Time,
    /// When the latest result or change of status happened.
    pub active_at: Time,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Round {
    pub number: u32,
    pub commit: Option<String>,
    pub plan: Plan,
    pub diff: Option<Diff>,
    /// The project's settings when the round opened.
    pub settings: Settings,
    pub suppressions: Vec<Suppression>,
    pub overridden: Option<Override>,
    pub outcome: Outcome,
    pub opened_at: Time,
}

/// What a pipeline declared about a round.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub agents: Option<Vec<String>>,
    pub base_branch: Option<String>,
    pub mode: Option<Mode>,
    pub concurrency: Option<u32>,
    pub files: Option<Vec<String>>,
    pub assignments: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub verdict: Verdict,
    pub reason: String,
    pub actor: String,
    pub at: Time,
    /// How many results the review held. A later one, for this round or an earlier, ends the override.
    pub results_seen: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Every expected agent has a successful result, and no agent failed.
    pub complete: bool,
    /// A complete round after the first, with no new or reopened finding.
    pub converged: bool,
    pub reasons: Vec<Reason>,
}

impl Outcome {
    /// Stands until the rules have run, and approves nothing.
    pub const UNDECIDED: Self = Self {
        verdict: Verdict::ChangesNeeded,
        complete: false,
        converged: false,
        reasons: Vec::new(),
    };
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reason {
    pub code: ReasonCode,
    /// The verdict that this reason gives.
    pub verdict: Verdict,
    pub agent: Option<String>,
    #[schema(example = "ada said BLOCKING in round 1")]
    pub message: String,
}

impl Round {
    pub fn expected_agents(&self) -> &[String] {
        self.plan.agents.as_deref().unwrap_or(&self.settings.agents)
    }

    /// The declared files, else the diff's.
    pub fn files_reviewed(&self) -> Option<Vec<String>> {
        let from_diff = || {
            self.diff.as_ref().map(|diff| diff.files.iter().map(|file| file.path.clone()).collect())
        };
        self.plan.files.clone().or_else(from_diff)
    }
}
