//! How a review stood when its change was merged.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FindingId, Severity, Time, Verdict};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MergeRecord {
    pub at: Time,
    /// When reviewdb was told, and by whom.
    pub recorded_at: Time,
    pub actor: String,
    /// The commit that was merged, if it was named.
    pub commit: Option<String>,
    /// Whether that commit has a round with a successful result.
    pub commit_reviewed: Option<bool>,
    /// That commit's round, or else the latest.
    pub round: Option<u32>,
    /// As it was spelled then. A short hash may be lengthened later.
    pub round_commit: Option<String>,
    pub verdict: Verdict,
    pub complete: bool,
    pub overridden: Option<MergeOverride>,
    /// How many results the review held.
    pub results_seen: usize,
    /// The findings of that round, by what had become of them.
    pub open: Vec<(FindingId, Severity)>,
    pub fixed: Vec<FindingId>,
    pub otherwise_closed: Vec<FindingId>,
}

/// The override that was in force.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MergeOverride {
    pub verdict: Verdict,
    pub reason: String,
    pub actor: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
}

impl MergeRecord {
    /// The commit that the verdict is about.
    pub fn judged_commit(&self) -> Option<&str> {
        let named = self.commit.as_deref().filter(|_| self.commit_reviewed == Some(true));
        let spellings = [named, self.round_commit.as_deref()].into_iter().flatten();
        spellings.max_by_key(|commit| commit.len())
    }

    pub fn gravest_open(&self) -> Option<Severity> {
        self.open.iter().map(|&(_, severity)| severity).max()
    }

    /// Whether the rules had approved the merged code, with no person's verdict in their place.
    pub fn passed_the_gate(&self) -> bool {
        self.verdict == Verdict::Approved
            && self.complete
            && self.overridden.is_none()
            && self.commit_reviewed != Some(false)
    }
}
