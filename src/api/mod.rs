//! The HTTP service. Every route is listed here, and registered with its OpenAPI entry by the same call.

pub mod access;
pub mod body;
pub mod cursor;
pub mod events;
mod exports;
pub mod extract;
pub mod findings;
mod middleware;
mod openapi;
mod probes;
pub mod problem;
mod projects;
mod redactions;
pub mod results;
pub mod reviews;
pub mod rounds;
pub mod statistics;
mod suppressions;
pub mod triage;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use tokio::sync::Semaphore;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::openapi::yaml as openapi_yaml;
use crate::store::Store;

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// Origins whose pages may call the API.
    pub cors_origins: Vec<String>,
    /// The dashboard says that its data is made up.
    pub is_demo: bool,
}

#[derive(Clone)]
pub struct App {
    pub store: Store,
    pub config: Arc<Config>,
    policy: Arc<access::Policy>,
    metrics: Arc<probes::Metrics>,
    requests: Arc<Semaphore>,
    large_bodies: Arc<Semaphore>,
}

fn routes() -> OpenApiRouter<App> {
    let api = OpenApiRouter::new()
        .routes(routes!(projects::list_projects))
        .routes(routes!(projects::get_project, projects::update_project))
        .routes(routes!(suppressions::list_suppressions, suppressions::create_suppression))
        .routes(routes!(suppressions::delete_suppression))
        .routes(routes!(reviews::list_reviews))
        .routes(routes!(reviews::get_review, reviews::update_review))
        .routes(routes!(results::submit_result))
        .routes(routes!(results::get_result))
        .routes(routes!(results::get_raw))
        .routes(routes!(results::get_verbose, results::put_verbose))
        .routes(routes!(rounds::get_round, rounds::declare_round))
        .routes(routes!(rounds::put_diff))
        .routes(routes!(exports::export_round))
        .routes(routes!(exports::get_brief))
        .routes(routes!(findings::list_findings))
        .routes(routes!(findings::get_finding, triage::update_finding))
        .routes(routes!(triage::merge_finding))
        .routes(routes!(triage::split_finding))
        .routes(routes!(triage::override_round))
        .routes(routes!(statistics::get_trends))
        .routes(routes!(statistics::get_review_stats))
        .routes(routes!(statistics::get_agent_stats))
        .routes(routes!(statistics::get_hotspots))
        .routes(routes!(events::list_events))
        .routes(routes!(redactions::redact));
    OpenApiRouter::with_openapi(openapi::base())
        .nest("/api/v1", api)
        .routes(routes!(probes::health))
        .routes(routes!(probes::readiness))
        .routes(routes!(probes::metrics))
}

pub fn router(store: Store, config: Config) -> Router {
    let (api, description) = routes().split_for_parts();
    let app = App {
        store,
        policy: Arc::new(access::Policy::of(&description)),
        config: Arc::new(config),
        metrics: Arc::default(),
        requests: Arc::new(Semaphore::new(middleware::MOST_REQUESTS)),
        large_bodies: Arc::new(Semaphore::new(body::MOST_LARGE)),
    };
    let guarded =
        api.merge(crate::web::routes()).route_layer(from_fn_with_state(app.clone(), access::guard));
    let router = guarded
        .merge(openapi::pages())
        .fallback(problem::no_route)
        .method_not_allowed_fallback(problem::wrong_method);
    middleware::wrap(router, &app).with_state(app)
}
