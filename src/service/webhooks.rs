//! Adds, lists and deletes a project's webhooks, and shows and repeats their failures.

use std::net::IpAddr;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::{Host, Url};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Caller, Operation, Page, Paging, Service};
use crate::error::{Error, Result};
use crate::model::{
    EventId, EventType, NewEvent, Note, Severity, Subscription, Webhook, WebhookFormat,
    WebhookType, Word,
};
use crate::view::{FailedDelivery, WebhookView};

const SECRET_BYTES: usize = 32;
const MAX_URL_BYTES: usize = 2_048;
const MAX_IDS: usize = 500;
const LOOKUP_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({
    "url": "https://hooks.example.com/reviews",
    "types": ["finding.opened", "review.merged"],
    "min_severity": "high"
}))]
pub struct NewWebhook {
    pub url: String,
    /// By default, all.
    pub types: Option<Vec<WebhookType>>,
    /// Leaves out milder findings. It has no bearing on the other types.
    pub min_severity: Option<Severity>,
    /// `slack` sends one readable line, for a chat's incoming hook.
    pub format: Option<WebhookFormat>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Retry {
    /// By default, all that have failed.
    #[serde(default)]
    pub ids: Vec<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub struct Retried {
    /// How many deliveries are due again.
    pub retried: usize,
}

impl Service {
    pub async fn add_webhook(
        &self,
        caller: &Caller,
        project: &str,
        new: NewWebhook,
    ) -> Result<WebhookView> {
        let project = self.authorise_in_project(caller, Operation::ManageWebhooks, project)?;
        let mut types = new.types.unwrap_or_else(|| WebhookType::ALL.to_vec());
        types.sort_unstable();
        types.dedup();
        if types.is_empty() {
            return Err(Error::invalid("/types", "name at least one, or leave this out for all"));
        }
        let url = self.check_receiver(&new.url).await.map_err(|why| Error::invalid("/url", why))?;
        let mut secret = vec![0; SECRET_BYTES];
        SystemRandom::new().fill(&mut secret).map_err(|_| Error::internal("no random bytes"))?;
        let webhook = Webhook {
            id: Uuid::now_v7(),
            project,
            url: url.into(),
            secret,
            subscription: Subscription {
                types,
                min_severity: new.min_severity.unwrap_or(Severity::Info),
                format: new.format.unwrap_or(WebhookFormat::Json),
            },
            created_at: self.store.now(),
            last_event: EventId::NONE,
            disabled_at: None,
        };
        self.store
            .add_webhook(&webhook, event(EventType::WebhookCreated, caller, &webhook))
            .await?;
        let secret = format!("whsec_{}", BASE64_STANDARD.encode(&webhook.secret));
        Ok(WebhookView { secret: Some(secret), ..webhook.into() })
    }

    /// This tells of a mistake early. What protects is the same check on each delivery, as a name
    /// may lead elsewhere by then.
    async fn check_receiver(&self, text: &str) -> Result<Url, String> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("give an address that begins with https:// or http://")?;
        if url.as_str().len() > MAX_URL_BYTES {
            return Err(format!("the address is over the limit of {MAX_URL_BYTES} bytes"));
        }
        if let Some(address) = literal_address(&url) {
            self.address_rule.check(address)?;
            return Ok(url);
        }
        let lookup = tokio::net::lookup_host((url.host_str().unwrap_or_default().to_owned(), 0));
        if let Ok(Ok(found)) = tokio::time::timeout(LOOKUP_DEADLINE, lookup).await {
            self.address_rule.permitted(found)?;
        }
        Ok(url)
    }

    pub async fn list_webhooks(
        &self,
        caller: &Caller,
        project: &str,
        paging: &Paging,
    ) -> Result<Page<WebhookView>> {
        let project = self.authorise_in_project(caller, Operation::ManageWebhooks, project)?;
        let mut webhooks = self.store.webhooks(&project).await?;
        if let Some(after) = paging.after::<Uuid>()? {
            webhooks.retain(|webhook| webhook.id > after);
        }
        Ok(Page::of(webhooks, paging.limit()?, |webhook| webhook.id).map(WebhookView::from))
    }

    pub async fn delete_webhook(&self, caller: &Caller, project: &str, id: Uuid) -> Result<()> {
        let webhook = self.find_webhook(caller, project, id).await?;
        self.store
            .delete_webhook(&webhook, event(EventType::WebhookDeleted, caller, &webhook))
            .await
    }

    pub async fn list_failed_deliveries(
        &self,
        caller: &Caller,
        project: &str,
        id: Uuid,
        paging: &Paging,
    ) -> Result<Page<FailedDelivery>> {
        self.find_webhook(caller, project, id).await?;
        let limit = paging.limit()?;
        let failed = self.store.failed_deliveries(id, paging.after()?, limit + 1).await?;
        Ok(Page::of(failed, limit, |delivery| delivery.id).map(FailedDelivery::from))
    }

    pub async fn retry_deliveries(
        &self,
        caller: &Caller,
        project: &str,
        id: Uuid,
        retry: Retry,
    ) -> Result<Retried> {
        self.find_webhook(caller, project, id).await?;
        if retry.ids.len() > MAX_IDS {
            return Err(Error::invalid("/ids", format!("give at most {MAX_IDS}, or none for all")));
        }
        Ok(Retried { retried: self.store.retry_deliveries(id, &retry.ids).await? })
    }

    async fn find_webhook(&self, caller: &Caller, project: &str, id: Uuid) -> Result<Webhook> {
        let project = self.authorise_in_project(caller, Operation::ManageWebhooks, project)?;
        self.store.webhook(&project, id).await
    }
}

/// `None` where the host is a name. Spellings such as `0x7f.1` have been read as addresses.
pub fn literal_address(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

/// Every reader sees events, and the path of a chat's hook is a secret. So this names only the host.
fn event(event_type: EventType, caller: &Caller, webhook: &Webhook) -> NewEvent {
    let mut note = Note::default();
    let url = Url::parse(&webhook.url).ok();
    note.details.insert("id".into(), json!(webhook.id));
    note.details.insert("host".into(), json!(url.as_ref().and_then(Url::host_str)));
    note.details.insert("types".into(), json!(webhook.subscription.types));
    NewEvent::new(event_type, &caller.name, note)
}
