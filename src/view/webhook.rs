//! A webhook, and its deliveries that failed.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::model::{Delivery, Subscription, Webhook, WebhookType};

#[derive(Serialize, ToSchema)]
pub struct WebhookView {
    pub id: Uuid,
    pub url: String,
    #[serde(flatten)]
    pub subscription: Subscription,
    pub created_at: DateTime<Utc>,
    /// When its receiver answered 410. A retry turns it on again.
    pub disabled_at: Option<DateTime<Utc>>,
    /// Only in the answer that creates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl From<Webhook> for WebhookView {
    fn from(webhook: Webhook) -> Self {
        let Webhook { id, url, subscription, created_at, disabled_at, .. } = webhook;
        Self { id, url, subscription, created_at, disabled_at, secret: None }
    }
}

#[derive(Serialize, ToSchema)]
pub struct FailedDelivery {
    /// Its `webhook-id`.
    pub id: Uuid,
    #[serde(rename = "type")]
    pub kind: WebhookType,
    /// The id of the event that it tells of.
    pub event: i64,
    pub review: String,
    pub failures: u32,
    /// Of its last attempt.
    pub error: Option<String>,
    pub failed_at: Option<DateTime<Utc>>,
    /// Null once it has been given up.
    pub next_attempt_at: Option<DateTime<Utc>>,
}

impl From<Delivery> for FailedDelivery {
    fn from(delivery: Delivery) -> Self {
        let Delivery { id, notice, failures, due_at, failed_at, error } = delivery;
        Self {
            id,
            kind: notice.kind,
            event: notice.event.0,
            review: notice.review,
            failures,
            error,
            failed_at,
            next_attempt_at: due_at,
        }
    }
}
