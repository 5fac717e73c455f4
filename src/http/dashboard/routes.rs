//! The dashboard's routes. The router and the gate both read this list, so no route can lack a rule
//! of access.

use std::sync::LazyLock;

use axum::Router;
use axum::handler::Handler;
use axum::http::{Method, header};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get, post};

use super::forms;
use super::pages::{
    agents, audit, finding, home, hotspots, memory, overview, recurring, review, reviews, search,
    session, settings,
};
use crate::http::App;
use crate::http::gate::Access;
use crate::service::Operation;

/// Browsers may keep the style sheet and the icon for five minutes.
const ASSET_CACHING: &str = "max-age=300";

struct Route {
    method: Method,
    path: &'static str,
    access: Access,
    handler: MethodRouter<App>,
}

fn page<T: 'static>(path: &'static str, needs: Operation, show: impl Handler<T, App>) -> Route {
    Route { method: Method::GET, path, access: Access::Operation(needs), handler: get(show) }
}

fn form<T: 'static>(path: &'static str, needs: Operation, act: impl Handler<T, App>) -> Route {
    Route { method: Method::POST, path, access: Access::Operation(needs), handler: post(act) }
}

fn public(method: Method, path: &'static str, handler: MethodRouter<App>) -> Route {
    Route { method, path, access: Access::Public, handler }
}

static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    use Operation::*;
    vec![
        page("/", ListProjects, home::show),
        page("/reviews", ListReviews, reviews::of_all_projects),
        page("/merges", ListReviews, reviews::merges_of_all_projects),
        page("/projects/{project}", ReadStatistics, overview::show),
        page("/projects/{project}/reviews", ListReviews, reviews::of_project),
        page("/projects/{project}/merges", ListReviews, reviews::merges_of_project),
        page("/projects/{project}/reviews/{review}", ReadReview, review::show),
        page("/projects/{project}/reviews/{review}/audit", ListEvents, audit::show),
        page("/projects/{project}/findings", ListFindings, search::show),
        page("/projects/{project}/agents", ReadStatistics, agents::show),
        page("/projects/{project}/hotspots", ReadStatistics, hotspots::show),
        page("/projects/{project}/recurring", ReadStatistics, recurring::show),
        page("/projects/{project}/memory", ListMemories, memory::show),
        page("/projects/{project}/settings", ReadProject, settings::show),
        page("/findings/{id}", ReadFinding, finding::show),
        form("/findings/{id}/triage", CommentOnFinding, forms::finding::decide),
        // This form also splits, for which the service checks the caller again.
        form("/findings/{id}/regroup", MergeFinding, forms::finding::regroup),
        form("/projects/{project}/findings/dismiss", TriageFinding, forms::several::dismiss),
        form(
            "/projects/{project}/reviews/{review}/rounds/{n}/override",
            OverrideVerdict,
            forms::round::override_verdict,
        ),
        form(
            "/projects/{project}/reviews/{review}/results/{id}/retract",
            RetractResult,
            forms::round::retract,
        ),
        form("/projects/{project}/memory/{id}/forget", ForgetMemory, memory::forget),
        form("/projects/{project}/settings", ChangeSettings, forms::settings::save),
        form("/projects/{project}/settings/rules", AddSuppression, forms::rules::add),
        form(
            "/projects/{project}/settings/rules/{id}/delete",
            DeleteSuppression,
            forms::rules::delete,
        ),
        public(Method::GET, "/signin", get(session::show)),
        public(Method::POST, "/signin", post(session::sign_in)),
        public(Method::POST, "/signout", post(session::sign_out)),
        public(Method::GET, "/style.css", get(style_sheet)),
        public(Method::GET, "/icon.svg", get(icon)),
    ]
});

pub fn routes() -> Router<App> {
    let mut router = Router::new();
    for route in ROUTES.iter() {
        router = router.route(route.path, route.handler.clone());
    }
    router
}

/// What a route needs of its caller, or `None` if the route is not the dashboard's.
pub fn access(method: &Method, path: &str) -> Option<Access> {
    let route = ROUTES.iter().find(|route| route.method == method && route.path == path)?;
    Some(route.access)
}

async fn style_sheet() -> impl IntoResponse {
    asset("text/css; charset=utf-8", include_str!("style.css"))
}

async fn icon() -> impl IntoResponse {
    asset("image/svg+xml", include_str!("icon.svg"))
}

fn asset(content_type: &'static str, text: &'static str) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, ASSET_CACHING)], text)
}
