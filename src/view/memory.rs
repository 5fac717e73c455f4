//! What links a finding to others: its precedents, its near misses, and remembered dismissals.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::FindingView;
use crate::model::{Dismissal, Memory, PastFinding, ReviewState, Severity, Status};

/// A finding of an earlier review that is the same problem in the same file.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Precedent {
    pub id: Uuid,
    pub review: String,
    pub review_state: ReviewState,
    pub status: Status,
    /// From 0 to 1.
    pub score: f64,
    /// Why it was dismissed.
    pub reason: Option<Dismissal>,
    /// The words of whoever dismissed it.
    pub comment: Option<String>,
    /// It was fixed and merged, so the problem has come back.
    pub regression: bool,
    pub severity: Severity,
    pub file: String,
    pub line: u32,
    pub title: String,
    pub opened_at: DateTime<Utc>,
}

impl Precedent {
    pub fn new(past: &PastFinding, score: f64, comment: Option<String>) -> Self {
        Self {
            id: past.finding.uuid,
            review: past.review.clone(),
            review_state: past.review_state,
            status: past.finding.status,
            score,
            reason: past.finding.dismissal,
            comment,
            regression: past.is_merged_as(Status::Fixed),
            severity: past.finding.severity,
            file: past.finding.file.clone(),
            line: past.lead.line,
            title: past.lead.headline().into_owned(),
            opened_at: past.finding.opened_at,
        }
    }
}

/// A finding of the same review that was not joined to this one, though it is like it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SimilarFinding {
    #[serde(flatten)]
    pub finding: FindingView,
    /// From 0 to 1. Reports are joined from 0.24, unless a rule keeps them apart.
    pub score: f64,
}

/// A dismissal that holds in later reviews.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MemoryView {
    /// The id of the finding that was dismissed.
    pub id: Uuid,
    pub review: String,
    pub file: String,
    pub line: u32,
    pub title: String,
    /// The highest severity that it covers.
    pub severity: Severity,
    pub reason: Dismissal,
    pub comment: Option<String>,
    pub actor: String,
    pub at: DateTime<Utc>,
    /// How many findings of other reviews it has dismissed.
    pub applied: usize,
}

impl MemoryView {
    pub fn new(memory: Memory, applied: usize) -> Self {
        let entry = &memory.reports[0].entry;
        Self {
            id: memory.id,
            line: entry.line,
            title: entry.headline().into_owned(),
            review: memory.review,
            file: memory.file,
            severity: memory.up_to,
            reason: memory.reason,
            comment: memory.comment,
            actor: memory.actor,
            at: memory.at,
            applied,
        }
    }
}
