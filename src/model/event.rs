//! What a write says about itself. `audit` gives it a place in a hash chain.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use super::words::words;
use super::{Diff, Override, Plan, Reason};

words! {
    EventType {
        ResultSubmitted = "result.submitted",
        VerboseStored = "result.verbose_stored",
        ResultRetracted = "result.retracted",
        RoundDeclared = "round.declared",
        DiffStored = "round.diff_stored",
        RoundOverridden = "round.overridden",
        OverrideLifted = "round.override_lifted",
        ReviewUpdated = "review.updated",
        ReviewDeleted = "review.deleted",
        FindingDismissed = "finding.dismissed",
        FindingFixed = "finding.fixed",
        FindingReopened = "finding.reopened",
        FindingCommented = "finding.commented",
        SeverityChanged = "finding.severity_changed",
        FindingMerged = "finding.merged",
        FindingSplit = "finding.split",
        MemoryForgotten = "memory.forgotten",
        ProjectCreated = "project.created",
        ProjectUpdated = "project.updated",
        ProjectRenamed = "project.renamed",
        ProjectDeleted = "project.deleted",
        TombstoneCreated = "tombstone.created",
        SuppressionCreated = "suppression.created",
        SuppressionDeleted = "suppression.deleted",
        WebhookCreated = "webhook.created",
        WebhookDeleted = "webhook.deleted",
        TokenCreated = "token.created",
        TokenRevoked = "token.revoked",
        TextRedacted = "text.redacted",
    }
}

/// An event that has not been stored yet.
#[derive(Debug, Clone)]
pub struct NewEvent {
    pub event_type: EventType,
    pub note: Note,
}

impl NewEvent {
    pub fn new(event_type: EventType, actor: &str, note: Note) -> Self {
        Self { event_type, note: Note { actor: actor.to_owned(), ..note } }
    }
}

/// The words of an event. They are kept apart from what is hashed, so that they can be redacted.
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
    /// The findings that a person acted on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// The reasons of each round whose outcome changed, by the round's number.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reasons: BTreeMap<u32, Vec<Reason>>,
    /// New values that are text, such as a title or a setting.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub details: Map<String, Value>,
    /// The round's plan that this write replaced, so that the past can be shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_plan: Option<Plan>,
    /// The round's diff that this write replaced, for the same reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_diff: Option<Diff>,
    /// The round's override that this write replaced or lifted, for the same reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_override: Option<Override>,
}
