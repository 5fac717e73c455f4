//! Health, readiness and Prometheus metrics.

use std::time::Duration;

use axum::extract::State;
use axum::http::{Method, header};
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::App;
use crate::error::{Error, Result};
use crate::store;

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    durations: Family<Labels<2>, Histogram>,
    writes_waiting: Gauge,
    pub results: Counter,
    pub occurrences: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        let durations: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.5, 12)));
        let (requests, writes_waiting, results, occurrences): (
            Family<_, _>,
            Gauge,
            Counter,
            Counter,
        ) = Default::default();
        let mut registry = Registry::with_prefix("reviewdb");
        registry.register("http_requests", "Requests answered", requests.clone());
        registry.register("http_request_duration_seconds", "Time to answer", durations.clone());
        registry.register("writes_waiting", "Writes in the queue", writes_waiting.clone());
        registry.register("results", "Results stored", results.clone());
        registry.register("occurrences", "Occurrences stored", occurrences.clone());
        Self { registry, requests, durations, writes_waiting, results, occurrences }
    }
}

impl Metrics {
    pub fn observe(&self, method: &Method, route: &str, status: u16, elapsed: Duration) {
        // A client can make up methods, and each label value is kept for ever.
        let is_known =
            [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE]
                .contains(method);
        let (method, route) = (
            ("method", if is_known { method.to_string() } else { "other".into() }),
            ("route", route.to_owned()),
        );
        self.requests
            .get_or_create(&[method.clone(), route.clone(), ("status", status.to_string())])
            .inc();
        self.durations.get_or_create(&[method, route]).observe(elapsed.as_secs_f64());
    }
}

/// The process is running
#[utoipa::path(get, path = "/healthz", tag = "operations", security(()), responses((status = 200, description = "Alive", body = String)))]
pub async fn health() -> &'static str {
    "ok\n"
}

/// The database answers
#[utoipa::path(get, path = "/readyz", tag = "operations", security(()), responses((status = 200, description = "Ready", body = String)))]
pub async fn readiness(State(app): State<App>) -> Result<&'static str> {
    store::within(Duration::from_secs(3), app.store.ping()).await.map(|()| "ok\n")
}

/// Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "operations", security(("token" = ["read"])),
    responses((status = 200, description = "The metrics", body = String)))]
pub async fn metrics(State(app): State<App>) -> Result<impl IntoResponse> {
    let mut text = String::new();
    app.metrics.writes_waiting.set(app.store.writes_waiting() as i64);
    prometheus_client::encoding::text::encode(&mut text, &app.metrics.registry)
        .map_err(Error::internal)?;
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text))
}
