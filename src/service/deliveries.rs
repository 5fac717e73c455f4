//! What a server does in its turn at a webhook, apart from the sending. No caller asks for this.

use std::time::Duration;

use uuid::Uuid;

use super::Service;
use crate::audit::notices_of;
use crate::error::{Error, Result};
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

    /// `None` where its review has been deleted, so that there is nothing left to tell.
    pub async fn message_body(
        &self,
        webhook: &Webhook,
        delivery: &Delivery,
    ) -> Result<Option<String>> {
        let notice = &delivery.notice;
        let project = self.store.current_project_names().await?.remove(&webhook.project);
        let project = project.unwrap_or_else(|| webhook.project.clone());
        let review =
            match self.store.review(&ReviewKey { project, review: notice.review.clone() }).await {
                Err(Error::NotFound(_)) => return Ok(None),
                stored => stored?.review,
            };
        // Another review may have taken its name since.
        let is_the_same = review.header.created_at <= notice.at;
        Ok(is_the_same.then(|| render::webhook::body(webhook.subscription.format, notice, &review)))
    }

    pub async fn end_turn(&self, id: Uuid, outcome: &TurnOutcome) -> Result<()> {
        self.store.end_turn(id, outcome).await
    }
}
