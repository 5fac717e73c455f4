//! The HTTP server: the JSON API and the dashboard, both thin ways in to `service`.
//!
//! A request passes `middleware`, then the `gate`, and then reaches a handler in `api` or in
//! `dashboard`. Those two never import each other. The other files here are what they share.

mod api;
mod authentication;
mod body;
mod cookie;
mod dashboard;
mod etag;
mod extract;
mod gate;
mod metrics;
mod middleware;
mod payload;
mod probes;
mod problem;
mod query;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use tokio::sync::Semaphore;

pub use self::problem::Problem;
use crate::service::Service;

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// Origins whose pages may call the API.
    pub cors_origins: Vec<String>,
    /// The dashboard says that its data is made up.
    pub is_demo: bool,
}

/// The state that every handler gets.
#[derive(Clone)]
struct App {
    service: Service,
    config: Arc<Config>,
    api_policy: Arc<gate::Policy>,
    metrics: Arc<metrics::Metrics>,
    /// Has a permit for each request that may be in flight.
    requests: Arc<Semaphore>,
    /// Has a permit for each large body that may be in memory.
    large_bodies: Arc<Semaphore>,
}

pub fn router(service: Service, config: Config) -> Router {
    let api = api::Api::new();
    let app = App {
        service,
        config: Arc::new(config),
        api_policy: Arc::new(api.policy),
        metrics: Arc::new(metrics::Metrics::new()),
        requests: Arc::new(Semaphore::new(middleware::MAX_REQUESTS)),
        large_bodies: Arc::new(Semaphore::new(payload::MAX_LARGE_BODIES)),
    };
    let guarded = Router::from(api.router)
        .merge(dashboard::routes())
        .route_layer(from_fn_with_state(app.clone(), gate::guard));
    let router = guarded
        .merge(api::documentation_routes())
        .fallback(problem::no_route)
        .method_not_allowed_fallback(problem::wrong_method);
    middleware::wrap(router, &app).with_state(app)
}
