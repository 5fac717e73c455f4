//! The figures that the server keeps for Prometheus.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::http::Method;
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::error::{Error, Result};

/// A client can make up methods, and each label is kept for ever. So others share one label.
const LABELLED_METHODS: [Method; 6] =
    [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

/// The name and the value of each label.
type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    durations: Family<Labels<2>, Histogram>,
    writes_waiting: Gauge,
    stored: Stored,
    stored_by_project: Mutex<BTreeMap<String, Stored>>,
}

/// A clone counts together with the original.
#[derive(Clone, Default)]
struct Stored {
    results: Counter,
    occurrences: Counter,
}

impl Stored {
    fn registry(&self) -> Registry {
        let mut registry = Registry::with_prefix("reviewdb");
        registry.register("results", "Results stored", self.results.clone());
        registry.register("occurrences", "Occurrences stored", self.occurrences.clone());
        registry
    }
}

impl Metrics {
    pub fn new() -> Self {
        let requests = Family::default();
        let durations: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 2.5, 12)));
        let writes_waiting = Gauge::default();
        let stored = Stored::default();

        let mut registry = stored.registry();
        registry.register("http_requests", "Requests answered", requests.clone());
        registry.register("http_request_duration_seconds", "Time to answer", durations.clone());
        registry.register("writes_waiting", "Writes in the queue", writes_waiting.clone());
        Self {
            registry,
            requests,
            durations,
            writes_waiting,
            stored,
            stored_by_project: Mutex::default(),
        }
    }

    pub fn count_request(&self, method: &Method, route: &str, status: u16, elapsed: Duration) {
        let method = if LABELLED_METHODS.contains(method) { method.as_str() } else { "other" };
        let method = ("method", method.to_owned());
        let route = ("route", route.to_owned());
        let status = ("status", status.to_string());
        self.requests.get_or_create(&[method.clone(), route.clone(), status]).inc();
        self.durations.get_or_create(&[method, route]).observe(elapsed.as_secs_f64());
    }

    pub fn count_result(&self, project: &str, occurrences: usize) {
        for stored in [&self.stored, &self.stored_in(project)] {
            stored.results.inc();
            stored.occurrences.inc_by(occurrences as u64);
        }
    }

    fn stored_in(&self, project: &str) -> Stored {
        let mut by_project = self.stored_by_project.lock().unwrap_or_else(PoisonError::into_inner);
        by_project.entry(project.to_owned()).or_default().clone()
    }

    /// Gives the figures in Prometheus's text format: every one, or only those of one project.
    pub fn render(&self, project: Option<&str>, writes_waiting: usize) -> Result<String> {
        self.writes_waiting.set(writes_waiting as i64);
        let of_project = project.map(|project| self.stored_in(project).registry());
        let mut text = String::new();
        encode(&mut text, of_project.as_ref().unwrap_or(&self.registry))
            .map_err(Error::internal)?;
        Ok(text)
    }
}
