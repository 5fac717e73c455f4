//! A review, with a line for each of its rounds.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::RoundSummary;
use crate::model::{
    Dedup, MergeOverride, MergeRecord, Review, ReviewHeader, ReviewState, Severity, Verdict, Word,
};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct ReviewView {
    pub project: String,
    pub name: String,
    pub title: Option<String>,
    pub url: Option<String>,
    pub author: Option<String>,
    pub state: ReviewState,
    /// That of the highest round.
    pub verdict: Verdict,
    pub dedup: Dedup,
    /// By number.
    pub rounds: Vec<RoundSummary>,
    pub open_findings: usize,
    pub total_findings: usize,
    /// When its earliest result happened.
    pub started_at: DateTime<Utc>,
    /// When its latest result or change of status happened.
    pub active_at: DateTime<Utc>,
    /// Null until it is first marked as merged. Nothing later changes it.
    #[serde(default)]
    pub merge: Option<MergeView>,
}

/// How a review stood when its change was merged.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct MergeView {
    pub at: DateTime<Utc>,
    /// Null where it was not named.
    pub commit: Option<String>,
    /// Whether that commit had a round with a successful result. Null where it was not named.
    pub commit_reviewed: Option<bool>,
    /// That commit's round, or else the latest. The fields below are of this round.
    pub round: Option<u32>,
    pub verdict: Verdict,
    pub complete: bool,
    /// By severity.
    pub open_findings: BTreeMap<Severity, usize>,
    #[serde(rename = "override")]
    pub overridden: Option<MergeOverride>,
    /// Who said that it was merged, and when.
    pub actor: String,
    pub recorded_at: DateTime<Utc>,
}

impl From<MergeRecord> for MergeView {
    fn from(merge: MergeRecord) -> Self {
        let count = |wanted| merge.open.iter().filter(|&&(_, severity)| severity == wanted).count();
        Self {
            open_findings: Severity::ALL
                .iter()
                .map(|&severity| (severity, count(severity)))
                .collect(),
            at: merge.at,
            commit: merge.commit,
            commit_reviewed: merge.commit_reviewed,
            round: merge.round,
            verdict: merge.verdict,
            complete: merge.complete,
            overridden: merge.overridden,
            actor: merge.actor,
            recorded_at: merge.recorded_at,
        }
    }
}

impl ReviewView {
    pub fn new(project: &str, header: ReviewHeader, rounds: Vec<RoundSummary>) -> Self {
        Self {
            project: project.to_owned(),
            name: header.name,
            title: header.title,
            url: header.url,
            author: header.author,
            state: header.state,
            verdict: header.verdict,
            dedup: header.dedup,
            rounds,
            open_findings: header.open_findings,
            total_findings: header.total_findings,
            started_at: header.started_at,
            active_at: header.active_at,
            merge: header.merge.map(MergeView::from),
        }
    }

    pub fn of(review: &Review) -> Self {
        let rounds = review.rounds_by_number();
        let summaries = rounds.into_iter().map(|(_, round)| RoundSummary::of(round)).collect();
        Self::new(&review.project, review.header.clone(), summaries)
    }
}
