//! What people have decided about a finding.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Dismissal, FindingId, OccurrenceId, Severity, Time};

/// One thing that a person, or a remembered dismissal, did to a finding.
#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    pub finding: FindingId,
    pub triage: Triage,
    /// The highest round at the time, from which the action applies.
    pub round: u32,
    /// How many results the review held at the time.
    pub results_seen: usize,
    pub comment: Option<String>,
    pub actor: String,
    pub at: Time,
    /// Where it was said, if that was in another system.
    pub source: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Triage {
    /// The dismissal holds while the finding is no more severe than `up_to`.
    Dismiss {
        reason: Dismissal,
        up_to: Severity,
        /// It also holds for the same problem in other reviews.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        remember: bool,
    },
    /// Ends the remembering of the finding's dismissal, which itself stands.
    Forget,
    /// A remembered dismissal of another review applies. The action has that one's actor and
    /// comment.
    Recall(Recall),
    /// The remembered dismissal that it rested on has been forgotten, so the finding opens again.
    Lapse,
    Fix,
    Reopen,
    /// Keeps a merged finding as severe as its open parts were, until it is reported again.
    Hold {
        severity: Severity,
    },
    /// The severity holds while the agents call the finding no worse than they had, as `reported`.
    SetSeverity {
        severity: Severity,
        reported: Severity,
    },
    Comment,
    Merge {
        into: FindingId,
        occurrences: Vec<OccurrenceId>,
    },
    Split {
        into: FindingId,
        occurrences: Vec<OccurrenceId>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recall {
    pub reason: Dismissal,
    pub up_to: Severity,
    /// The finding that was dismissed, and the name of its review.
    pub memory: Uuid,
    pub review: String,
    /// See [`super::Memory::lineage`].
    pub lineage: Uuid,
}

impl Triage {
    /// For a merge or a split: the finding that received occurrences, and which ones.
    pub fn regrouping(&self) -> Option<(FindingId, &[OccurrenceId])> {
        match self {
            Self::Merge { into, occurrences } | Self::Split { into, occurrences } => {
                Some((*into, occurrences))
            }
            _ => None,
        }
    }
}
