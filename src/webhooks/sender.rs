//! Signs one message as Standard Webhooks specifies, and posts it to an address that is permitted.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Response, StatusCode, Url};
use ring::hmac;
use uuid::Uuid;

use crate::client;
use crate::model::Webhook;
use crate::model::address::AddressRule;
use crate::service::{literal_address, now};

const DEADLINE: Duration = Duration::from_secs(15);

pub struct Sender {
    rule: Arc<AddressRule>,
    plain: OnceLock<reqwest::Client>,
    /// It is made when it is first needed, as a slim image may have no certificates to load.
    secure: OnceLock<reqwest::Client>,
}

pub struct Failure {
    /// It holds nothing of the answer's body, so a webhook cannot be used to read pages.
    pub message: String,
    /// Zero where the receiver asked for no pause.
    pub retry_after: Duration,
    pub is_gone: bool,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), retry_after: Duration::ZERO, is_gone: false }
    }

    fn of_answer(answer: &Response) -> Self {
        let status = answer.status();
        let seconds =
            answer.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let remark = if status.is_redirection() { ", and redirects are not followed" } else { "" };
        Self {
            message: format!("the receiver answered {status}{remark}"),
            retry_after: Duration::from_secs(seconds.unwrap_or(0)),
            is_gone: status == StatusCode::GONE,
        }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::new(client::root_cause(error))
    }
}

impl Sender {
    pub fn new(rule: Arc<AddressRule>) -> Self {
        Self { rule, plain: OnceLock::new(), secure: OnceLock::new() }
    }

    pub async fn send(&self, webhook: &Webhook, id: Uuid, body: String) -> Result<(), Failure> {
        let url = Url::parse(&webhook.url).map_err(|why| Failure::new(why.to_string()))?;
        // Only names go through the resolver.
        if let Some(address) = literal_address(&url) {
            self.rule.check(address).map_err(Failure::new)?;
        }
        let timestamp = now().timestamp();
        let key = hmac::Key::new(hmac::HMAC_SHA256, &webhook.secret);
        let signature = hmac::sign(&key, format!("{id}.{timestamp}.{body}").as_bytes());
        let request = self
            .http_for(&url)?
            .post(url)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", id.to_string())
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
        let answer = request.body(body).send().await?;
        if answer.status().is_success() { Ok(()) } else { Err(Failure::of_answer(&answer)) }
    }

    fn http_for(&self, url: &Url) -> reqwest::Result<&reqwest::Client> {
        let known = if url.scheme() == "http" { &self.plain } else { &self.secure };
        if let Some(http) = known.get() {
            return Ok(http);
        }
        let http = client::http_for(url)
            .timeout(DEADLINE)
            // A proxy would look the name up itself, and connect to an address that nobody checked.
            .no_proxy()
            .dns_resolver(CheckingResolver(self.rule.clone()))
            .build()?;
        Ok(known.get_or_init(|| http))
    }
}

/// The client connects to the very addresses that this has checked, so a name that changes its
/// address in between gains nothing.
struct CheckingResolver(Arc<AddressRule>);

impl Resolve for CheckingResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let rule = self.0.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            Ok(Box::new(rule.permitted(found)?.into_iter()) as Addrs)
        })
    }
}
