//! One problem in a review, and what people did about it.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Change, Dismissal, Seq, Severity, Status, Time};

/// Apart from `uuid` and `merged_into`, every field is the lifecycle's answer as of the highest round.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub uuid: Uuid,
    pub merged_into: Option<Seq>,
    /// False once it is merged away, or rests only on superseded results.
    pub listed: bool,
    pub status: Status,
    pub dismissal: Option<Dismissal>,
    pub severity: Severity,
    /// Folded, for filters.
    pub category: String,
    /// Follows renames.
    pub file: String,
    /// The occurrence whose words stand for the finding.
    pub lead: Seq,
    pub agents: Vec<String>,
    pub first_round: u32,
    pub last_round: u32,
    pub opened_at: Time,
    pub closed_at: Option<Time>,
    pub in_diff: Option<bool>,
    pub out_of_scope: bool,
    pub high_risk: bool,
    pub timeline: Timeline,
}

impl Finding {
    /// A finding that the lifecycle has yet to see.
    pub fn unsettled(uuid: Uuid, lead: Seq) -> Self {
        Self {
            uuid,
            merged_into: None,
            listed: false,
            status: Status::Absent,
            dismissal: None,
            severity: Severity::Info,
            category: String::new(),
            file: String::new(),
            lead,
            agents: Vec::new(),
            first_round: 0,
            last_round: 0,
            opened_at: Time::default(),
            closed_at: None,
            in_diff: None,
            out_of_scope: false,
            high_risk: false,
            timeline: Timeline::default(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// One for each round in which something happened to the finding.
    pub steps: Vec<Step>,
    /// Every change of status, oldest first.
    pub moves: Vec<Move>,
    /// The declarations that name it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declarations: Vec<Seq>,
}

impl Timeline {
    /// How the finding stood at the end of a round. `None` before it was first reported.
    pub fn in_round(&self, round: u32) -> Option<Step> {
        let step = *self.steps[..self.steps.partition_point(|step| step.round <= round)].last()?;
        let carried = step.round < round && step.change.status() == Status::Open;
        Some(if carried { Step { change: Change::Carried, ..step } } else { step })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub round: u32,
    pub change: Change,
    pub severity: Severity,
    pub lead: Seq,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Move {
    #[serde(with = "chrono::serde::ts_microseconds")]
    pub at: Time,
    pub round: u32,
    pub to: Status,
    pub cause: Cause,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dismissal: Option<Dismissal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Report,
    Declaration(Seq),
    Silence,
    Action(Seq),
    Rule(Uuid),
    RuleEnded,
}

/// One thing that a person did to a finding.
#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    pub finding: Seq,
    pub triage: Triage,
    /// The highest round at the time, from which the action applies.
    pub round: u32,
    /// How many results the review held at the time.
    pub results_seen: usize,
    pub comment: Option<String>,
    pub actor: String,
    pub at: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Triage {
    /// Holds while the finding is no more severe than `up_to`.
    Dismiss {
        reason: Dismissal,
        up_to: Severity,
    },
    Fix,
    Reopen,
    /// Keeps a merged finding as severe as its open parts were, until it is reported again.
    Hold {
        severity: Severity,
    },
    Comment,
    Merge {
        into: Seq,
        occurrences: Vec<Seq>,
    },
    Split {
        into: Seq,
        occurrences: Vec<Seq>,
    },
}

impl Triage {
    /// The finding that received occurrences, and which ones.
    pub fn regrouping(&self) -> Option<(Seq, &[Seq])> {
        match self {
            Self::Merge { into, occurrences } | Self::Split { into, occurrences } => {
                Some((*into, occurrences))
            }
            _ => None,
        }
    }
}
