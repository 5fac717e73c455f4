//! A client of the API, for the command line and for MCP.
//!
//! It calls either a server, or the same routes in this process. So both give the same answers.

mod network;
mod reply;
mod results;
mod rounds;
pub mod short_id;

use std::time::Duration;

use anyhow::{anyhow, bail};
use axum::Router;
use axum::body::Body;
use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderMap, Method, Request, Response, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tower::ServiceExt;
use uuid::Uuid;

pub use self::network::{Server, http_for, plain_http, root_cause, web_address};
pub use self::reply::Reply;
pub use self::results::ResultPost;
pub use self::rounds::{carry_agents_over, declared_agents, latest_round};
use crate::service::Caller;

/// The pause before the first retry. It doubles with each one after that, up to `MAX_DOUBLINGS`.
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MAX_DOUBLINGS: u32 = 6;
/// The longest that a server's `Retry-After` can make the client wait.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

/// A query's parameters. Those without a value are left out.
pub type QueryParameters<'a> = [(&'a str, Option<String>)];

/// Stands in for a token, in a request that never left this process. No request from the network
/// can carry it.
#[derive(Clone)]
pub struct KnownCaller(pub Caller);

#[derive(Clone)]
enum Transport {
    Network(Server),
    InProcess(Router, Caller),
}

#[derive(Clone)]
pub struct Client {
    transport: Transport,
    retries: u32,
    /// Is told of each retry.
    warn: fn(&str),
}

/// An attempt that may succeed if it is made again.
struct FailedAttempt {
    error: anyhow::Error,
    /// Zero where the server did not ask for a pause.
    retry_after: Duration,
}

impl Client {
    pub fn of_server(server: Server) -> Self {
        Self { transport: Transport::Network(server), retries: 0, warn: |_| {} }
    }

    pub fn in_process(routes: Router, caller: Caller) -> Self {
        Self { transport: Transport::InProcess(routes, caller), retries: 0, warn: |_| {} }
    }

    /// Has the routes in this process treat it as they would a token that is bound to an agent.
    pub fn bound_to(mut self, agent: String) -> anyhow::Result<Self> {
        let Transport::InProcess(_, caller) = &mut self.transport else {
            bail!("--agent goes with --database; with a server, use a token that is bound to one");
        };
        caller.agent = Some(agent);
        Ok(self)
    }

    pub fn with_retries(self, retries: u32, warn: fn(&str)) -> Self {
        Self { retries, warn, ..self }
    }

    pub fn with_retries_up_to(&self, max_retries: u32) -> Self {
        Self { retries: self.retries.min(max_retries), ..self.clone() }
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

    /// Reads a resource that must be there.
    pub async fn read(
        &self,
        path: &str,
        parameters: &QueryParameters<'_>,
    ) -> anyhow::Result<Reply> {
        self.call(Method::GET, path, parameters, &[]).await?.require_success()
    }

    /// Sends a change that must be accepted. Its key lets a retry add no second comment or action.
    pub async fn change(&self, method: Method, path: &str, body: &Value) -> anyhow::Result<Reply> {
        let request = Request::builder()
            .method(method)
            .uri(uri(path, &[]))
            .header("idempotency-key", Uuid::new_v4().to_string())
            .body(body.to_string().into_bytes())?;
        self.send(request).await?.require_success()
    }

    /// Calls a path below `/api/v1`. A refusal is no failure, and comes back as a reply.
    pub async fn call(
        &self,
        method: Method,
        path: &str,
        parameters: &QueryParameters<'_>,
        body: &[u8],
    ) -> anyhow::Result<Reply> {
        let request = Request::builder().method(method).uri(uri(path, parameters));
        self.send(request.body(body.to_vec())?).await
    }

    /// Every call is safe to repeat, so any failure in transit or in the server is retried.
    async fn send(&self, request: Request<Vec<u8>>) -> anyhow::Result<Reply> {
        let mut retries_made = 0;
        loop {
            let failure = match self.attempt(request.clone()).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let error = failure.error.context(match &self.transport {
                Transport::Network(server) => {
                    format!("no answer from reviewdb at {}", server.origin())
                }
                Transport::InProcess(..) => "no answer from the database".to_owned(),
            });
            if retries_made == self.retries {
                return Err(error);
            }
            let pause = pause_before_retry(retries_made, failure.retry_after);
            retries_made += 1;
            (self.warn)(&format!(
                "{error}: {}; trying again ({retries_made} of {})",
                error.root_cause(),
                self.retries
            ));
            tokio::time::sleep(pause).await;
        }
    }

    async fn attempt(&self, request: Request<Vec<u8>>) -> Result<Reply, FailedAttempt> {
        let response = self.transport.send(request).await;
        let response =
            response.map_err(|error| FailedAttempt { error, retry_after: Duration::ZERO })?;
        let status = response.status();
        let retry_after = retry_after(response.headers()).unwrap_or_default();
        let body = axum::body::to_bytes(response.into_body(), usize::MAX).await;
        let body = body.map_err(|error| FailedAttempt { error: error.into(), retry_after })?;
        let reply = Reply { status, text: String::from_utf8_lossy(&body).into_owned() };
        if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            return Err(FailedAttempt { error: anyhow!(reply.error_message()), retry_after });
        }
        Ok(reply)
    }
}

impl Transport {
    async fn send(&self, mut request: Request<Vec<u8>>) -> anyhow::Result<Response<Body>> {
        match self {
            Self::Network(server) => server.send(request).await,
            Self::InProcess(routes, caller) => {
                request.extensions_mut().insert(KnownCaller(caller.clone()));
                // Long work may block only on one of the runtime's own threads.
                let call = routes.clone().oneshot(request.map(Body::from));
                Ok(tokio::spawn(call).await??)
            }
        }
    }
}

pub fn project_path(project: &str) -> String {
    format!("/projects/{}", utf8_percent_encode(project, NON_ALPHANUMERIC))
}

pub fn review_path(project: &str, review: &str) -> String {
    format!("{}/reviews/{}", project_path(project), utf8_percent_encode(review, NON_ALPHANUMERIC))
}

/// A list as a parameter takes it, or `None` for an empty one.
pub fn with_commas(list: &[String]) -> Option<String> {
    if list.is_empty() { None } else { Some(list.join(",")) }
}

fn uri(path: &str, parameters: &QueryParameters<'_>) -> String {
    let given = parameters.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { format!("/api/v1{path}") } else { format!("/api/v1{path}?{query}") }
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = headers.get(RETRY_AFTER)?.to_str().ok()?;
    Some(Duration::from_secs(seconds.parse().ok()?))
}

fn pause_before_retry(retries_made: u32, retry_after: Duration) -> Duration {
    let backoff = FIRST_PAUSE * 2_u32.pow(retries_made.min(MAX_DOUBLINGS));
    let pause = backoff.max(retry_after.min(MAX_RETRY_AFTER));
    // Up to a quarter more, by chance, keeps clients that failed together from returning together.
    pause.mul_f64(1.0 + fastrand::f64() / 4.0)
}
