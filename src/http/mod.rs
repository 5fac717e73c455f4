//! The HTTP server: the JSON API, the dashboard and MCP, all thin ways in to `service`.
//!
//! A request passes `middleware`, then the `gate`, and then reaches a handler in `api` or in
//! `dashboard`. Those two never import each other. The other files here are what they share.

mod api;
mod authentication;
mod body;
mod connections;
mod cookie;
mod dashboard;
mod etag;
mod extract;
mod gate;
mod mcp;
mod metrics;
mod middleware;
mod payload;
mod probes;
mod problem;
mod query;
mod replies;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use tokio::sync::Semaphore;

pub use self::connections::serve;
use crate::service::Service;

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// Origins whose pages may call the API.
    pub cors_origins: Vec<String>,
    /// The dashboard says that its data is made up.
    pub is_demo: bool,
    /// `/mcp` offers the tool `triage` also where no token says that the caller may.
    pub allows_mcp_triage: bool,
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
    /// Anybody can post to the sign-in, so those requests have permits of their own.
    sign_ins: Arc<Semaphore>,
    /// Has a permit for each large body that may be in memory.
    large_bodies: Arc<Semaphore>,
    /// Has a permit for each kilobyte of the large replies that may wait for their clients.
    large_replies: Arc<Semaphore>,
}

pub fn router(service: Service, config: Config) -> Router {
    let api = api::Api::new();
    let app = App {
        service,
        config: Arc::new(config),
        api_policy: Arc::new(api.policy),
        metrics: Arc::new(metrics::Metrics::new()),
        requests: Arc::new(Semaphore::new(middleware::MAX_REQUESTS)),
        sign_ins: Arc::new(Semaphore::new(middleware::MAX_REQUESTS)),
        large_bodies: Arc::new(Semaphore::new(payload::MAX_LARGE_BODIES)),
        large_replies: Arc::new(Semaphore::new(replies::MAX_WAITING_KB)),
    };
    let guard = from_fn_with_state(app.clone(), gate::guard);
    let api_routes = Router::from(api.router).route_layer(guard.clone());
    let mcp_routes = mcp::routes(api_routes.clone().with_state(app.clone()));
    let guarded = api_routes.merge(dashboard::routes().merge(mcp_routes).route_layer(guard));
    let router = guarded
        .merge(api::documentation_routes())
        .fallback(problem::no_route)
        .method_not_allowed_fallback(problem::wrong_method);
    middleware::wrap(router, &app).with_state(app)
}
