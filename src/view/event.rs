//! One entry of the audit log.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::audit::Event;
use crate::model::EventType;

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

impl From<Event> for EventView {
    fn from(event: Event) -> Self {
        let Event { project, review, prev_hash, hash, hashed, body, note } = event;
        let mut changes = json!(body.changes);
        changes["reasons"] = json!(note.reasons);
        changes["details"] = Value::Object(note.details);
        Self {
            id: body.id.0,
            seq: body.seq,
            kind: body.event_type,
            actor: note.actor,
            received_at: body.received_at,
            project,
            review,
            round: note.round,
            agent: note.agent,
            result: note.result,
            findings: note.findings,
            reason: note.reason,
            comment: note.comment,
            changes,
            prev_hash,
            hash,
            hashed,
        }
    }
}
