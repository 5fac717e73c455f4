//! The audit log: what an event holds, and how it is hashed. `docs/audit.md` describes the format.
//!
//! An event's `Body` is hashed into its chain, and holds only ids, numbers, enums and salted digests. Its words are in
//! a `Note`, which the body seals like any stored row, so that words can be erased and the chain still holds.

mod changes;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

pub use self::changes::{Changes, describe};
use crate::model::words::words;
use crate::model::{Reason, Seq, Time};

pub const VERSION: u32 = 1;

/// The `prev_hash` of a chain's first event.
pub const GENESIS: &str = "0000000000000000000000000000000000000000000000000000000000000000";

words! {
    EventType {
        ResultSubmitted = "result.submitted",
        VerboseStored = "result.verbose_stored",
        RoundDeclared = "round.declared",
        DiffStored = "round.diff_stored",
        RoundOverridden = "round.overridden",
        ReviewUpdated = "review.updated",
        FindingDismissed = "finding.dismissed",
        FindingFixed = "finding.fixed",
        FindingReopened = "finding.reopened",
        FindingCommented = "finding.commented",
        FindingMerged = "finding.merged",
        FindingSplit = "finding.split",
        ProjectCreated = "project.created",
        ProjectUpdated = "project.updated",
        SuppressionCreated = "suppression.created",
        SuppressionDeleted = "suppression.deleted",
        TokenCreated = "token.created",
        TokenRevoked = "token.revoked",
        TextRedacted = "text.redacted",
    }
}

/// An event, before the store gives it its place.
#[derive(Debug, Clone)]
pub struct Draft {
    pub kind: EventType,
    pub note: Note,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    pub actor: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub round: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Uuid>,
    /// The findings that the write was about or reported.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// For each round whose outcome changed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons: BTreeMap<u32, Vec<Reason>>,
    /// New values that are text, such as a title or a setting.
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    pub details: serde_json::Map<String, serde_json::Value>,
}

/// Salted digests of rows, by table and position.
pub type Seals = BTreeMap<String, BTreeMap<Seq, String>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Body {
    pub v: u32,
    /// Its place among all events.
    pub id: i64,
    /// The project's and the review's row ids; 0 where the chain is not of one.
    pub chain: (i64, i64),
    pub seq: Seq,
    #[serde(rename = "type")]
    pub kind: EventType,
    pub received_at: Time,
    pub changes: Changes,
    /// The rows that the write added or replaced.
    pub seals: Seals,
    /// A digest of the seals of the replaced rows as the write found them, so that it cannot bless an altered row.
    pub replaced: String,
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn link(prev_hash: &str, body: &str) -> String {
    hex::encode(Sha256::new().chain_update(prev_hash).chain_update(body).finalize())
}

/// Half of a SHA-256, which is as hard to match with other content as 128 bits are to guess.
pub fn short(hasher: Sha256) -> String {
    hex::encode(&hasher.finalize()[..16])
}

pub fn digest_of(seals: &Seals) -> String {
    let mut hasher = Sha256::new();
    for (table, rows) in seals {
        rows.iter().for_each(|(seq, seal)| hasher.update(format!("{table}/{seq}={seal};")));
    }
    short(hasher)
}
