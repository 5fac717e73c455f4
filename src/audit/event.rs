//! Events, and the hash chains that they form.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Changes, PreviousTimelines, Seals};
use crate::model::{EventId, EventType, Note, ProjectId, ReviewId, Time};

/// The version of the events that this release writes. It reads every earlier one too.
pub const VERSION: u32 = 2;

/// The `prev_hash` of a chain's first event.
pub const GENESIS: &str = "0000000000000000000000000000000000000000000000000000000000000000";

/// Names a chain. Each review has one, and each project has one for its settings. The root chain
/// has the tokens, and the tombstones of deleted chains.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(ProjectId, ReviewId)", into = "(ProjectId, ReviewId)")]
pub struct ChainId {
    pub project: ProjectId,
    pub review: ReviewId,
}

impl ChainId {
    pub const ROOT: Self = Self { project: ProjectId::NONE, review: ReviewId::NONE };

    pub fn of_project(project: ProjectId) -> Self {
        Self { project, review: ReviewId::NONE }
    }

    pub fn is_of_review(self) -> bool {
        self.review != ReviewId::NONE
    }
}

impl From<(ProjectId, ReviewId)> for ChainId {
    fn from((project, review): (ProjectId, ReviewId)) -> Self {
        Self { project, review }
    }
}

impl From<ChainId> for (ProjectId, ReviewId) {
    fn from(id: ChainId) -> Self {
        (id.project, id.review)
    }
}

/// Where a chain stands.
#[derive(Debug, Clone)]
pub struct Chain {
    pub id: ChainId,
    /// Goes into each of its seals. A redaction replaces it, so old seals cannot confirm a guess.
    pub salt: String,
    pub length: usize,
    /// The hash of its last event.
    pub head: String,
}

impl Chain {
    pub fn empty(id: ChainId, salt: String) -> Self {
        Self { id, salt, length: 0, head: GENESIS.to_owned() }
    }
}

/// The part of an event that is hashed into its chain.
///
/// It holds only ids, numbers, enums and salted hashes. The event's words are in its [`Note`],
/// which is sealed like a row, so that words can be erased while the chain still holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Body {
    pub v: u32,
    pub id: EventId,
    pub chain: ChainId,
    /// Its place in its chain, from 0.
    pub seq: usize,
    #[serde(rename = "type")]
    pub event_type: EventType,
    pub received_at: Time,
    pub changes: Changes,
    /// Events of version 1 lack this.
    #[serde(default, skip_serializing_if = "PreviousTimelines::is_empty")]
    pub previous: PreviousTimelines,
    /// The seals of the rows that the write added or replaced.
    pub seals: Seals,
    /// A hash of the seals of the replaced rows, as the write found them. If one had been altered,
    /// this differs from what the chain holds, so no later write can cover an alteration up.
    pub replaced: String,
}

/// A stored event, with the names of its project and its review.
pub struct Event {
    pub project: Option<String>,
    pub review: Option<String>,
    pub prev_hash: String,
    pub hash: String,
    /// The exact text that is hashed.
    pub hashed: String,
    /// What that text says.
    pub body: Body,
    pub note: Note,
}

/// An event's hash, from that of the event before it and the text of its own body.
pub fn link(prev_hash: &str, body: &str) -> String {
    hex::encode(Sha256::new().chain_update(prev_hash).chain_update(body).finalize())
}
