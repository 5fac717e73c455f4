//! The HTTP client behind `submit`, `import`, `gate`, `export` and `brief`.

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url, redirect};
use serde::de::DeserializeOwned;

use super::terminal;
use crate::http::Problem;
use crate::model::{Limits, names};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(90);

/// The pause before the first retry. It doubles with each one after that, up to `MAX_DOUBLINGS`.
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_DOUBLINGS: u32 = 6;
/// The longest that a server's `Retry-After` can make the client wait.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

// The flags that say how to reach the server. A doc comment here would show in `--help`.
#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct ServerArgs {
    /// The server's address
    #[arg(
        long,
        env = "REVIEWDB_URL",
        hide_env_values = true,
        default_value = "http://127.0.0.1:7878"
    )]
    url: String,
    /// An access token; the variable keeps it out of the process list
    #[arg(long, env = "REVIEWDB_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// How often to try again while the server is unreachable or busy
    #[arg(long, default_value_t = 5)]
    retries: u32,
}

impl ServerArgs {
    /// Checks the flags and makes a client. Nothing is sent yet.
    pub fn client(&self) -> anyhow::Result<Client> {
        let base_url = match Url::parse(&self.url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => bail!("--url must be an address such as http://127.0.0.1:7878"),
        };
        let mut builder = if base_url.scheme() == "http" { plain_http() } else { https() };
        if matches!(base_url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        let http = builder
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(REQUEST_TIMEOUT)
            // A redirect would turn a POST into a GET.
            .redirect(redirect::Policy::none())
            .build()?;
        let token = match self.token.as_deref().map(str::trim) {
            None | Some("") => None,
            Some(token) => Some(token.to_owned()),
        };
        Ok(Client { http, base_url, token, retries: self.retries })
    }
}

// The flags that name a review.
#[derive(Args)]
pub struct ReviewArgs {
    /// The repository, such as shop or acme/shop
    #[arg(long, value_parser = parse_name)]
    pub project: String,
    /// The change under review, such as 38 or a branch
    #[arg(long, value_parser = parse_name)]
    pub review: String,
}

impl ReviewArgs {
    pub fn path(&self) -> String {
        review_path(&self.project, &self.review)
    }
}

pub fn parse_agent(name: &str) -> Result<String, String> {
    names::agent(name, &Limits::DEFAULT)
}

/// A list of agents as a parameter takes it, or `None` for an empty one.
pub fn join_agents(agents: &[String]) -> Option<String> {
    if agents.is_empty() { None } else { Some(agents.join(",")) }
}

/// Refuses an empty name or `..`, which would make the address of another route. How long a name
/// may be is left to the server.
pub fn parse_name(text: &str) -> Result<String, String> {
    names::plain("given", text, &Limits { name_bytes: usize::MAX, ..Limits::DEFAULT })
}

pub fn project_path(project: &str) -> String {
    format!("/projects/{}", utf8_percent_encode(project, NON_ALPHANUMERIC))
}

pub fn review_path(project: &str, review: &str) -> String {
    format!("{}/reviews/{}", project_path(project), utf8_percent_encode(review, NON_ALPHANUMERIC))
}

/// A client for plain HTTP. It loads no certificates, of which a slim image may have none.
pub fn plain_http() -> reqwest::ClientBuilder {
    https().tls_certs_only([])
}

fn https() -> reqwest::ClientBuilder {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but sqlx builds that provider already"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only where a provider is installed already.
    let _ = provider.install_default();
    reqwest::Client::builder()
}

/// A query's parameters. Those without a value are left out.
pub type QueryParameters<'a> = [(&'a str, Option<String>)];

pub struct Client {
    http: reqwest::Client,
    base_url: Url,
    token: Option<String>,
    retries: u32,
}

impl Client {
    pub fn limit_retries(&mut self, max_retries: u32) {
        self.retries = self.retries.min(max_retries);
    }

    /// Reads a resource, or gives `None` where the server does not have it.
    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        parameters: &QueryParameters<'_>,
    ) -> anyhow::Result<Option<T>> {
        let reply = self.call(Method::GET, path, parameters, &[]).await?;
        if reply.status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        Ok(Some(reply.require_success()?.json()?))
    }

    /// Calls a path below `/api/v1`. Every call is safe to repeat, so any failure in transit or in
    /// the server is retried. A refusal is no failure, and comes back as a reply.
    pub async fn call(
        &self,
        method: Method,
        path: &str,
        parameters: &QueryParameters<'_>,
        body: &[u8],
    ) -> anyhow::Result<Reply> {
        let mut retries_made = 0;
        loop {
            let request = self.request(method.clone(), path, parameters, body);
            let failure = match send(request).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let origin = self.base_url.origin().ascii_serialization();
            let error = failure.error.context(format!("no answer from reviewdb at {origin}"));
            if retries_made == self.retries {
                return Err(error);
            }
            let pause = pause_before_retry(retries_made, failure.retry_after);
            retries_made += 1;
            terminal::warn(&format!(
                "{error}: {}; trying again ({retries_made} of {})",
                error.root_cause(),
                self.retries
            ));
            tokio::time::sleep(pause).await;
        }
    }

    fn request(
        &self,
        method: Method,
        path: &str,
        parameters: &QueryParameters<'_>,
        body: &[u8],
    ) -> RequestBuilder {
        let url = format!("{}/api/v1{path}", self.base_url.as_str().trim_end_matches('/'));
        let mut query = Vec::new();
        for (name, value) in parameters {
            if let Some(value) = value {
                query.push((name, value));
            }
        }
        let request = self.http.request(method, url).query(&query).body(body.to_vec());
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }
}

/// An attempt that may succeed if it is made again.
struct FailedAttempt {
    error: anyhow::Error,
    /// Zero where the server did not ask for a pause.
    retry_after: Duration,
}

impl FailedAttempt {
    fn in_transit(error: reqwest::Error, retry_after: Duration) -> Self {
        Self { error: error.without_url().into(), retry_after }
    }
}

async fn send(request: RequestBuilder) -> Result<Reply, FailedAttempt> {
    let response = match request.send().await {
        Ok(response) => response,
        Err(error) => return Err(FailedAttempt::in_transit(error, Duration::ZERO)),
    };
    let status = response.status();
    let retry_after = retry_after(&response).unwrap_or_default();
    let reply = match response.text().await {
        Ok(text) => Reply { status, text },
        Err(error) => return Err(FailedAttempt::in_transit(error, retry_after)),
    };
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        return Err(FailedAttempt { error: anyhow!(reply.error_message()), retry_after });
    }
    Ok(reply)
}

fn retry_after(response: &Response) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    Some(Duration::from_secs(seconds.parse().ok()?))
}

fn pause_before_retry(retries_made: u32, retry_after: Duration) -> Duration {
    let backoff = FIRST_PAUSE * 2_u32.pow(retries_made.min(MAX_DOUBLINGS));
    let pause = backoff.max(retry_after.min(MAX_RETRY_AFTER));
    // Up to a quarter more, by chance, keeps clients that failed together from returning together.
    pause.mul_f64(1.0 + fastrand::f64() / 4.0)
}

pub struct Reply {
    pub status: StatusCode,
    pub text: String,
}

impl Reply {
    /// `None` where the reply is not one of reviewdb's errors, such as a proxy's own page.
    pub fn problem(&self) -> Option<Problem> {
        serde_json::from_str(&self.text).ok()
    }

    pub fn error_message(&self) -> String {
        match self.problem() {
            Some(problem) => problem.detail,
            None => format!("the server answered {}", self.status),
        }
    }

    pub fn require_success(self) -> anyhow::Result<Self> {
        if !self.status.is_success() {
            bail!(self.error_message());
        }
        Ok(self)
    }

    pub fn json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        serde_json::from_str(&self.text).context("the answer is not reviewdb's; check --url")
    }
}
