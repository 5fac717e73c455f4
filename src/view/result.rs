//! An agent's result, its occurrences, and the answer to posting one.

use std::sync::Arc;

use arcstr::ArcStr;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::RoundSummary;
use crate::error::Result;
use crate::model::{
    Confidence, Format, MatchedBy, OccurrenceId, ResultId, Retraction, Review, Severity, Verdict,
    Warning, finding_key,
};

/// What one agent said about one problem, in one round.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OccurrenceView {
    pub id: Uuid,
    pub finding_id: Uuid,
    pub result_id: Uuid,
    pub agent: String,
    pub round: u32,
    /// JSON Pointer of the entry in the review document.
    pub pointer: String,
    pub local_id: Option<String>,
    /// Null where it opened a new finding.
    pub matched_by: Option<MatchedBy>,
    /// From 0 to 1.
    pub match_score: Option<f64>,
    pub key: String,
    pub severity: Severity,
    pub category: String,
    pub file: String,
    pub line: u32,
    pub end_line: u32,
    pub title: String,
    #[schema(value_type = String)]
    pub description: ArcStr,
    #[schema(value_type = String)]
    pub suggestion: ArcStr,
    pub confidence: Option<Confidence>,
    /// From 0 to 1, where the agent gave a number.
    pub confidence_score: Option<f64>,
    pub scope: Option<String>,
    pub verify: Option<String>,
    pub see_verbose: Option<bool>,
    /// Its section of the result's verbose Markdown.
    pub verbose: Option<String>,
    /// The entry's other fields, as sent.
    #[schema(value_type = Object)]
    pub extra: serde_json::Value,
}

impl OccurrenceView {
    pub fn of(review: &Review, id: OccurrenceId) -> Self {
        let occurrence = &review.occurrences[id];
        let result = review.result_of(id);
        let entry = occurrence.entry.clone();
        Self {
            id: occurrence.uuid,
            finding_id: review.findings[occurrence.finding].uuid,
            result_id: result.uuid,
            agent: result.agent.clone(),
            round: result.round,
            matched_by: occurrence.matched_by,
            match_score: occurrence.match_score,
            key: finding_key(&entry.file, entry.line, &entry.category),
            title: entry.headline().into_owned(),
            pointer: entry.pointer,
            local_id: entry.local_id,
            severity: entry.severity,
            category: entry.category,
            file: entry.file,
            line: entry.line,
            end_line: entry.end_line,
            description: entry.description,
            suggestion: entry.suggestion,
            confidence: entry.confidence,
            confidence_score: entry.confidence_score,
            scope: entry.scope,
            verify: entry.verify,
            see_verbose: entry.see_verbose,
            verbose: None,
            extra: Arc::unwrap_or_clone(entry.extra).into(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ResultSummary {
    pub id: Uuid,
    pub project: String,
    pub review: String,
    pub round: u32,
    pub agent: String,
    /// Results of one agent with different parts stand together.
    pub part: Option<String>,
    pub format: Format,
    /// Null where the agent took no stance.
    pub stated_verdict: Option<Verdict>,
    pub summary: Option<String>,
    pub failed: bool,
    pub error: Option<String>,
    pub occurrence_count: usize,
    pub commit: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    pub cost_usd: Option<f64>,
    /// When the review happened.
    pub at: DateTime<Utc>,
    /// By the server's clock.
    pub received_at: DateTime<Utc>,
    pub submitted_by: String,
    /// Of the bytes that `/raw` serves.
    pub sha256: String,
    pub has_verbose: bool,
    pub superseded_by: Option<Uuid>,
    /// Set where a person has taken the result back.
    pub retraction: Option<Retraction>,
}

impl ResultSummary {
    pub fn of(review: &Review, id: ResultId) -> Self {
        let result = &review.results[id];
        Self {
            id: result.uuid,
            project: review.project.clone(),
            review: review.header.name.clone(),
            round: result.round,
            agent: result.agent.clone(),
            part: result.part.clone(),
            retraction: result.retraction.clone(),
            format: result.format,
            stated_verdict: result.stated_verdict,
            summary: result.summary.clone(),
            failed: result.failed(),
            error: result.error.clone(),
            occurrence_count: review.occurrences_of(id).len(),
            commit: result.commit.clone(),
            model: result.model.clone(),
            duration_ms: result.duration_ms,
            cost_usd: result.cost_usd,
            at: result.at,
            received_at: result.received_at,
            submitted_by: result.submitted_by.clone(),
            sha256: result.sha256.clone(),
            has_verbose: result.verbose.is_some(),
            superseded_by: result.superseded_by.map(|later| review.results[later].uuid),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ResultView {
    #[serde(flatten)]
    pub about: ResultSummary,
    pub occurrences: Vec<OccurrenceView>,
    pub warnings: Vec<Warning>,
}

impl ResultView {
    pub fn of(review: &Review, id: ResultId) -> Self {
        let occurrences = review
            .occurrences_of(id)
            .map(|occurrence| OccurrenceView::of(review, occurrence))
            .collect();
        Self {
            about: ResultSummary::of(review, id),
            occurrences,
            warnings: review.results[id].warnings.clone(),
        }
    }
}

/// The answer to a posted result.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Submitted {
    pub result: ResultView,
    pub round: RoundSummary,
    /// What intake changed, assumed or left out.
    pub warnings: Vec<Warning>,
    /// The same bytes were already stored, and nothing changed.
    pub retry: bool,
}

impl Submitted {
    pub fn of(review: &Review, result: ResultId, retry: bool) -> Result<Self> {
        let result = ResultView::of(review, result);
        Ok(Self {
            round: RoundSummary::of(review.round(Some(result.about.round))?),
            warnings: result.warnings.clone(),
            result,
            retry,
        })
    }
}
