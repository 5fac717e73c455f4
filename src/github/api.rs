//! Carries calls to GitHub's REST and GraphQL APIs, follows their pages and waits out their limits.
//!
//! No call takes an idempotency key, so a call whose fate is unknown is never repeated here.

use std::time::Duration;

use anyhow::bail;
use reqwest::header::{ACCEPT, HeaderMap, LINK};
use reqwest::{Method, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::client;
use crate::text::{cut, one_line};

const API_VERSION: &str = "2022-11-28";
/// GitHub asks for at least this where it names no time, and for longer each time.
const FIRST_LIMIT_PAUSE: Duration = Duration::from_secs(60);
/// Every limit is lifted within an hour.
const MAX_LIMIT_PAUSE: Duration = Duration::from_secs(61 * 60);
const MAX_LIMIT_PAUSES: u32 = 6;
const MAX_PAGES: usize = 1_000;
const MAX_MESSAGE_CHARS: usize = 500;

pub type Result<T> = std::result::Result<T, ApiError>;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("GitHub answered {0}: {1}")]
    Refused(StatusCode, String),
    /// The call may or may not have been carried out.
    #[error("no answer from GitHub: {0}")]
    Unanswered(String),
    #[error("GitHub's answer cannot be used: {0}")]
    Unusable(String),
}

impl ApiError {
    pub fn is(&self, status: StatusCode) -> bool {
        matches!(self, Self::Refused(own, _) if *own == status)
    }
}

pub struct Api {
    http: reqwest::Client,
    /// It does not end in a slash.
    base: String,
    token: String,
    warn: fn(&str),
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    /// Null where the body is not JSON.
    body: Value,
}

impl Api {
    pub fn new(url: &str, token: &str, warn: fn(&str)) -> anyhow::Result<Self> {
        let Some(base) = client::web_address(url) else {
            bail!("GITHUB_API_URL must be an address such as https://github.example.com/api/v3");
        };
        let http = client::http_for(&base).build()?;
        let base = base.as_str().trim_end_matches('/').to_owned();
        Ok(Self { http, base, token: token.trim().to_owned(), warn })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        read(self.send(Method::GET, &format!("{}{path}", self.base), None).await?.body)
    }

    pub async fn change(&self, method: Method, path: &str, body: Option<Value>) -> Result<()> {
        self.send(method, &format!("{}{path}", self.base), body).await?;
        Ok(())
    }

    /// The items of every page.
    pub async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut url = format!("{}{path}?per_page=100", self.base);
        for _ in 0..MAX_PAGES {
            let page = self.send(Method::GET, &url, None).await?;
            items.extend(read::<Vec<T>>(page.body)?);
            let Some(next) = next_page(&page.headers) else { return Ok(items) };
            // The token goes with every call. To stop short instead would double what was not seen.
            if origin(next) != origin(&self.base) {
                return Err(ApiError::Unusable("its next page is on another host".into()));
            }
            url = next.to_owned();
        }
        Err(ApiError::Unusable(format!("the list has over {MAX_PAGES} pages")))
    }

    /// Gives the answer's `data`.
    pub async fn graphql(&self, query: &str, variables: Value) -> Result<Value> {
        // Enterprise Server has REST at `/api/v3`, and GraphQL at `/api/graphql`.
        let url = format!("{}/graphql", self.base.strip_suffix("/v3").unwrap_or(&self.base));
        let request = json!({"query": query, "variables": variables});
        let mut answer = self.send(Method::POST, &url, Some(request)).await?;
        if !answer.body["errors"][0].is_null() {
            return Err(ApiError::Unusable(answer.message()));
        }
        Ok(answer.body.get_mut("data").map(Value::take).unwrap_or_default())
    }

    async fn send(&self, method: Method, url: &str, body: Option<Value>) -> Result<Answer> {
        let mut pauses = 0;
        loop {
            let answer = self.attempt(method.clone(), url, body.as_ref()).await;
            let answer = answer.map_err(|error| ApiError::Unanswered(client::root_cause(error)))?;
            if answer.is_rate_limited() && pauses < MAX_LIMIT_PAUSES {
                let pause = answer.pause(pauses).clamp(Duration::from_secs(1), MAX_LIMIT_PAUSE);
                (self.warn)(&format!("Waiting {} s for GitHub's rate limit.", pause.as_secs()));
                tokio::time::sleep(pause).await;
                pauses += 1;
            } else if answer.status.is_server_error() {
                return Err(ApiError::Unanswered(answer.status.to_string()));
            } else if answer.status.is_success() {
                return Ok(answer);
            } else {
                return Err(ApiError::Refused(answer.status, answer.message()));
            }
        }
    }

    async fn attempt(
        &self,
        method: Method,
        url: &str,
        body: Option<&Value>,
    ) -> reqwest::Result<Answer> {
        let mut request = self
            .http
            .request(method, url)
            .bearer_auth(&self.token)
            .header(ACCEPT, "application/vnd.github+json")
            .header("x-github-api-version", API_VERSION);
        if let Some(body) = body {
            request = request.json(body);
        }
        let response = request.send().await?;
        let status = response.status();
        let headers = response.headers().clone();
        let body = serde_json::from_slice(&response.bytes().await?).unwrap_or_default();
        Ok(Answer { status, headers, body })
    }
}

impl Answer {
    fn number(&self, header: &str) -> Option<i64> {
        self.headers.get(header)?.to_str().ok()?.parse().ok()
    }

    fn has_no_calls_left(&self) -> bool {
        self.number("x-ratelimit-remaining") == Some(0)
    }

    fn is_rate_limited(&self) -> bool {
        match self.status {
            StatusCode::TOO_MANY_REQUESTS => true,
            StatusCode::FORBIDDEN => {
                self.has_no_calls_left()
                    || self.number("retry-after").is_some()
                    || self.message().to_lowercase().contains("rate limit")
            }
            // GraphQL gives its errors with 200.
            _ => self.body["errors"][0]["type"] == "RATE_LIMITED",
        }
    }

    fn pause(&self, earlier_pauses: u32) -> Duration {
        let reset = if self.has_no_calls_left() { self.number("x-ratelimit-reset") } else { None };
        let until_reset = reset.map(|at| at.saturating_sub(chrono::Utc::now().timestamp() - 1));
        match self.number("retry-after").or(until_reset) {
            Some(seconds) => Duration::from_secs(seconds.try_into().unwrap_or(0)),
            None => FIRST_LIMIT_PAUSE * 2_u32.pow(earlier_pauses),
        }
    }

    /// `errors` holds strings on some routes and objects on others, and may be missing.
    fn message(&self) -> String {
        let mut parts: Vec<&str> = self.body["message"].as_str().into_iter().collect();
        for error in self.body["errors"].as_array().into_iter().flatten() {
            parts.extend(error.as_str().or(error["message"].as_str()));
        }
        if parts.is_empty() {
            return "it gave no reason".into();
        }
        one_line(&cut(&parts.join("; "), MAX_MESSAGE_CHARS, "…"))
    }
}

pub fn read<T: DeserializeOwned>(body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|error| ApiError::Unusable(error.to_string()))
}

fn next_page(headers: &HeaderMap) -> Option<&str> {
    let links = headers.get(LINK)?.to_str().ok()?;
    let link = links.split('<').find(|link| link.contains("rel=\"next\""))?;
    Some(link.split_once('>')?.0)
}

fn origin(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.origin().ascii_serialization())
}
