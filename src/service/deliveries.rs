//! What a server does in its turn at a webhook, apart from the sending. No caller asks for this.

use std::time::Duration;

use uuid::Uuid;

use super::Service;
use crate::audit::notices_of;
use crate::error::Result;
use crate::model::{Delivery, ReviewKey, Webhook};
use crate::render;
use crate::store::{EventFilter, ProjectScope, TurnOutcome, now};

const EVENTS_PER_TURN: usize = 50;
const DELIVERIES_PER_TURN: usize = 200;

impl Service {
    pub async fn webhooks_with_work(&self) -> Result<Vec<Uuid>> {
        self.store.webhooks_with_work().await
    }

    /// Claims a webhook, queues what its project's new events have to tell it, and gives the
    /// deliveries that are due. `None` where another server has the turn.
    pub async fn begin_turn(
        &self,
        id: Uuid,
        claim: Duration,
    ) -> Result<Option<(Webhook, Vec<Delivery>)>> {
        let Some(webhook) = self.store.claim_webhook(id, now() + claim).await? else {
            return Ok(None);
        };
        let project = ProjectScope::One(webhook.project.clone());
        let filter = EventFilter { project, ..EventFilter::default() };
        let page = self.store.events(&filter, webhook.last_event, EVENTS_PER_TURN).await?;
        let mut deliveries = Vec::new();
        let due_at = Some(now());
        for notice in page.events.iter().flat_map(notices_of) {
            if webhook.subscription.wants(&notice) {
                // These ids rise, which keeps the order of the events.
                let id = Uuid::now_v7();
                deliveries.push(Delivery {
                    id,
                    notice,
                    failures: 0,
                    due_at,
                    failed_at: None,
                    error: None,
                });
            }
        }
        if !page.events.is_empty() {
            self.store.queue_deliveries(&webhook, page.resume_after, &deliveries).await?;
        }
        let due = self.store.due_deliveries(id, DELIVERIES_PER_TURN).await?;
        Ok(Some((webhook, due)))
    }

    pub async fn extend_turn(&self, id: Uuid, claim: Duration) -> Result<()> {
        self.store.extend_claim(id, now() + claim).await
    }

    pub async fn message_body(&self, webhook: &Webhook, delivery: &Delivery) -> Result<String> {
        let notice = &delivery.notice;
        let key = ReviewKey { project: webhook.project.clone(), review: notice.review.clone() };
        let review = self.store.review(&key).await?.review;
        Ok(render::webhook::body(webhook.subscription.format, notice, &review))
    }

    pub async fn end_turn(&self, id: Uuid, outcome: &TurnOutcome) -> Result<()> {
        self.store.end_turn(id, outcome).await
    }
}
