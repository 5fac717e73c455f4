//! A review, with a line for each of its rounds.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::RoundSummary;
use crate::model::{Dedup, Review, ReviewHeader, ReviewState, Verdict};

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
        }
    }

    pub fn of(review: &Review) -> Self {
        let rounds = review.rounds_by_number();
        let summaries = rounds.into_iter().map(|(_, round)| RoundSummary::of(round)).collect();
        Self::new(&review.project, review.header.clone(), summaries)
    }
}
