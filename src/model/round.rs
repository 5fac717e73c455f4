//! One pass of the agents over a change, and its verdict.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::names::same_commit;
use super::{Diff, FindingId, Mode, ReasonCode, Settings, Suppression, Time, Verdict};

#[derive(Debug, Clone, PartialEq)]
pub struct Round {
    pub number: u32,
    pub commit: Option<String>,
    pub plan: Plan,
    pub diff: Option<Diff>,
    /// The project's settings when the round opened.
    pub settings: Settings,
    /// The project's rules that were in force when the round opened.
    pub suppressions: Vec<Suppression>,
    pub overridden: Option<Override>,
    pub outcome: Outcome,
    /// The open findings that keep the round from being approved. 0.1.0 did not record them.
    pub held_back_by: Option<Vec<FindingId>>,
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

/// A person's verdict, in place of the one that the rules give.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub verdict: Verdict,
    pub reason: String,
    pub actor: String,
    pub at: Time,
    /// How many results the review held at the time.
    pub results_seen: usize,
    /// It gave a better verdict than the rules did, though it may not have approved.
    #[serde(default)]
    pub softens: bool,
    /// The person who has taken it back.
    #[serde(default)]
    pub lifted_by: Option<String>,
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
    /// A round has this outcome until the rules have run, so that it approves nothing by default.
    pub const UNDECIDED: Self = Self {
        verdict: Verdict::ChangesNeeded,
        complete: false,
        converged: false,
        reasons: Vec::new(),
    };

    pub fn is_overridden(&self) -> bool {
        self.reasons.iter().any(|reason| reason.code == ReasonCode::Override)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Reason {
    pub code: ReasonCode,
    /// The verdict that this reason gives.
    pub verdict: Verdict,
    pub agent: Option<String>,
    #[schema(example = "ada said BLOCKING in round 1")]
    pub message: String,
    /// What would clear this reason. Null where it holds nothing back.
    #[serde(default)]
    #[schema(example = "have ada review again, or override the verdict")]
    pub way_out: Option<String>,
}

impl Round {
    pub fn has_commit(&self, commit: &str) -> bool {
        self.commit.as_deref().is_some_and(|own| same_commit(own, commit))
    }

    /// The agents that were declared for the round, or else those of the project.
    pub fn expected_agents(&self) -> &[String] {
        self.plan.agents.as_deref().unwrap_or(&self.settings.agents)
    }

    /// The files that were declared for the round, or else those of its diff.
    pub fn files_reviewed(&self) -> Option<Vec<String>> {
        if let Some(files) = &self.plan.files {
            return Some(files.clone());
        }
        let diff = self.diff.as_ref()?;
        Some(diff.files.iter().map(|file| file.path.clone()).collect())
    }
}
