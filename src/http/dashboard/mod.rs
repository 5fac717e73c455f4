//! The dashboard: pages rendered on the server, with no script and nothing from another host.
//!
//! This file lists its routes. Each page asks `service` for what it shows.

mod error;
mod layout;
mod links;
mod pages;
mod parts;
mod visit;

use axum::Router;
use axum::http::{Method, header};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get, post};

pub use self::error::error_page;
use self::pages::{
    agents, audit, finding, home, hotspots, memory, overview, review, reviews, search, session,
    triage,
};
use super::App;
use super::gate::Access;
use crate::service::Operation;

/// Browsers may keep the style sheet and the icon for five minutes.
const ASSET_CACHING: &str = "max-age=300";

struct Route {
    method: Method,
    path: &'static str,
    access: Access,
    handler: fn() -> MethodRouter<App>,
}

/// The router and the gate both read this list, so no route can lack a rule of access.
static ROUTES: [Route; 19] = [
    Route {
        method: Method::GET,
        path: "/",
        access: Access::Operation(Operation::ListProjects),
        handler: || get(home::show),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}",
        access: Access::Operation(Operation::ReadStatistics),
        handler: || get(overview::show),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}/reviews",
        access: Access::Operation(Operation::ListReviews),
        handler: || get(reviews::show),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}/reviews/{review}",
        access: Access::Operation(Operation::ReadReview),
        handler: || get(review::show),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}/reviews/{review}/audit",
        access: Access::Operation(Operation::ListEvents),
        handler: || get(audit::show),
    },
    Route {
        method: Method::POST,
        path: "/projects/{project}/reviews/{review}/rounds/{n}/override",
        access: Access::Operation(Operation::OverrideVerdict),
        handler: || post(triage::override_verdict),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}/findings",
        access: Access::Operation(Operation::ListFindings),
        handler: || get(search::show),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}/agents",
        access: Access::Operation(Operation::ReadStatistics),
        handler: || get(agents::show),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}/hotspots",
        access: Access::Operation(Operation::ReadStatistics),
        handler: || get(hotspots::show),
    },
    Route {
        method: Method::GET,
        path: "/projects/{project}/memory",
        access: Access::Operation(Operation::ListMemories),
        handler: || get(memory::show),
    },
    Route {
        method: Method::POST,
        path: "/projects/{project}/memory/{id}/forget",
        access: Access::Operation(Operation::ForgetMemory),
        handler: || post(memory::forget),
    },
    Route {
        method: Method::GET,
        path: "/findings/{id}",
        access: Access::Operation(Operation::ReadFinding),
        handler: || get(finding::show),
    },
    Route {
        method: Method::POST,
        path: "/findings/{id}/triage",
        access: Access::Operation(Operation::TriageFinding),
        handler: || post(triage::decide),
    },
    // This form also splits, for which the service checks the caller again.
    Route {
        method: Method::POST,
        path: "/findings/{id}/regroup",
        access: Access::Operation(Operation::MergeFinding),
        handler: || post(triage::regroup),
    },
    Route {
        method: Method::GET,
        path: "/signin",
        access: Access::Public,
        handler: || get(session::show),
    },
    Route {
        method: Method::POST,
        path: "/signin",
        access: Access::Public,
        handler: || post(session::sign_in),
    },
    Route {
        method: Method::POST,
        path: "/signout",
        access: Access::Public,
        handler: || post(session::sign_out),
    },
    Route {
        method: Method::GET,
        path: "/style.css",
        access: Access::Public,
        handler: || get(style_sheet),
    },
    Route { method: Method::GET, path: "/icon.svg", access: Access::Public, handler: || get(icon) },
];

pub fn routes() -> Router<App> {
    let mut router = Router::new();
    for route in &ROUTES {
        router = router.route(route.path, (route.handler)());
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
