//! A receiver that is told what happens in a project, and the messages that it has yet to get.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::words::words;
use super::{Dismissal, EventId, Severity, Status, Time, Verdict};

words! {
    WebhookType {
        FindingOpened = "finding.opened",
        FindingClosed = "finding.closed",
        VerdictChanged = "verdict.changed",
        RoundOverridden = "round.overridden",
        ReviewMerged = "review.merged",
    }

    WebhookFormat { Json = "json", Slack = "slack" }
}

/// It has no `Debug`, so that its secret cannot reach a log.
#[derive(Clone)]
pub struct Webhook {
    pub id: Uuid,
    pub project: String,
    pub url: String,
    pub secret: Vec<u8>,
    pub subscription: Subscription,
    pub created_at: Time,
    /// Every event up to this one has been turned into deliveries.
    pub last_event: EventId,
    /// When its receiver said that it is gone.
    pub disabled_at: Option<Time>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Subscription {
    pub types: Vec<WebhookType>,
    /// It applies only to the types about findings.
    pub min_severity: Severity,
    pub format: WebhookFormat,
}

impl Subscription {
    pub fn wants(&self, notice: &Notice) -> bool {
        if !self.types.contains(&notice.kind) {
            return false;
        }
        let Some(finding) = &notice.finding else { return true };
        // One that stays open is new only to a receiver for which it was too mild before.
        let stays_open =
            finding.status == Status::Open && finding.previous_status == Some(Status::Open);
        let was_told = stays_open && finding.previous_severity >= Some(self.min_severity);
        finding.severity >= self.min_severity && !was_told
    }
}

/// One thing that an event tells a receiver.
///
/// It holds none of what agents and people wrote. That is read when it is sent, so a redaction
/// also reaches the messages that still wait.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Notice {
    pub kind: WebhookType,
    pub event: EventId,
    pub at: Time,
    pub review: String,
    pub actor: String,
    pub round: Option<u32>,
    pub finding: Option<NoticedFinding>,
    /// The new verdict of the review, or for an override that of its round.
    pub verdict: Option<Verdict>,
    pub previous_verdict: Option<Verdict>,
    pub complete: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NoticedFinding {
    pub id: Uuid,
    pub severity: Severity,
    pub status: Status,
    pub reason: Option<Dismissal>,
    /// `None` for a new one.
    pub previous_status: Option<Status>,
    /// `None` where it has not changed.
    pub previous_severity: Option<Severity>,
}

/// A notice on its way to a receiver. It is deleted once it has arrived.
#[derive(Debug, Clone)]
pub struct Delivery {
    /// The receiver sees it as `webhook-id`.
    pub id: Uuid,
    pub notice: Notice,
    pub failures: u32,
    /// `None` once it has been given up.
    pub due_at: Option<Time>,
    pub failed_at: Option<Time>,
    pub error: Option<String>,
}
