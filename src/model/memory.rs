//! What one review knows that others of its project can use.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Dismissal, DocumentId, Entry, Finding, ReviewState, Severity, Status, Time};

/// A dismissal that holds in other reviews too. It is read off the review in which it was made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// The UUID of the dismissed finding.
    pub id: Uuid,
    /// The first memory of this problem. A finding that a memory dismissed may be remembered again.
    pub lineage: Uuid,
    pub review: String,
    pub file: String,
    pub reason: Dismissal,
    /// The highest severity that it covers.
    pub up_to: Severity,
    pub comment: Option<String>,
    pub actor: String,
    pub at: Time,
    /// What the person could read, the latest first. There is at least one.
    pub reports: Vec<RememberedReport>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RememberedReport {
    pub entry: Entry,
    pub agent: String,
    pub is_from_tool: bool,
    pub commit: Option<String>,
    /// The document of its round's diff, and the file's path there, if the diff has that file.
    pub diff: Option<(DocumentId, String)>,
}

/// What is known of one file, under any of its names. The latest come first.
#[derive(Debug, Default)]
pub struct FileHistory {
    pub findings: Vec<PastFinding>,
    pub memories: Vec<Memory>,
}

/// A finding of another review, with the words that stand for it.
#[derive(Debug, Clone)]
pub struct PastFinding {
    pub project: String,
    pub review: String,
    pub review_state: ReviewState,
    pub finding: Finding,
    pub lead: Entry,
}

impl PastFinding {
    pub fn is_merged_as(&self, status: Status) -> bool {
        self.review_state == ReviewState::Merged && self.finding.status == status
    }
}
