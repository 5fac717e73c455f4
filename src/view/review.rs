use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::audit::{Body, EventType, Note};
use crate::ledger::Ledger;
use crate::model::*;

#[derive(Debug, Serialize, ToSchema)]
pub struct ProjectView {
    pub name: String,
    #[serde(flatten)]
    pub settings: Settings,
    pub created_at: DateTime<Utc>,
}

impl From<Project> for ProjectView {
    fn from(project: Project) -> Self {
        Self { name: project.name, settings: project.settings, created_at: project.created_at }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RoundSummary {
    pub number: u32,
    pub commit: Option<String>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl RoundSummary {
    pub fn of(round: &Round) -> Self {
        Self { number: round.number, commit: round.commit.clone(), outcome: round.outcome.clone() }
    }
}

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
    pub fn new(project: &str, review: Review, rounds: Vec<RoundSummary>) -> Self {
        let Review {
            name,
            title,
            url,
            author,
            state,
            verdict,
            dedup,
            open_findings,
            total_findings,
            started_at,
            active_at,
            ..
        } = review;
        Self {
            project: project.to_owned(),
            name,
            title,
            url,
            author,
            state,
            verdict,
            dedup,
            rounds,
            open_findings,
            total_findings,
            started_at,
            active_at,
        }
    }

    pub fn of(ledger: &Ledger) -> Self {
        let rounds = ledger
            .rounds_in_order()
            .into_iter()
            .map(|(_, round)| RoundSummary::of(round))
            .collect();
        Self::new(&ledger.project, ledger.review().clone(), rounds)
    }
}

/// One write. `hash` is the SHA-256, in hex, of `prev_hash` followed by `hashed`.
#[derive(Debug, Serialize, ToSchema)]
pub struct EventView {
    /// Its place among all events.
    pub id: i64,
    /// Its place in its chain, from 0.
    pub seq: usize,
    #[serde(rename = "type")]
    pub kind: EventType,
    pub actor: String,
    pub received_at: DateTime<Utc>,
    pub project: Option<String>,
    pub review: Option<String>,
    pub round: Option<u32>,
    pub agent: Option<String>,
    pub result: Option<Uuid>,
    /// The findings that a person acted on.
    pub findings: Vec<Uuid>,
    pub reason: Option<String>,
    pub comment: Option<String>,
    /// The new `state` and `verdict`, the `rounds` and `findings` that changed, the rounds' `reasons`, and other `details`.
    #[schema(value_type = Object)]
    pub changes: Value,
    pub prev_hash: String,
    pub hash: String,
    pub hashed: String,
}

impl EventView {
    pub fn new(
        names: [Option<String>; 2],
        body: Body,
        note: Note,
        [prev_hash, hash, hashed]: [String; 3],
    ) -> Self {
        let (mut changes, [project, review]) = (json!(body.changes), names);
        (changes["reasons"], changes["details"]) = (json!(note.reasons), note.details.into());
        let Note { actor, round, agent, result, findings, reason, comment, .. } = note;
        let Body { id, seq, kind, received_at, .. } = body;
        Self {
            id,
            seq,
            kind,
            actor,
            received_at,
            project,
            review,
            round,
            agent,
            result,
            findings,
            reason,
            comment,
            changes,
            prev_hash,
            hash,
            hashed,
        }
    }
}
