//! The dashboard: pages rendered on the server, with no script and nothing from another host.

mod audit;
mod chart;
mod finding;
mod findings;
mod layout;
mod links;
mod markdown;
mod overview;
mod parts;
mod review;
mod reviews;
mod session;
mod statistics;

use axum::Router;
use axum::extract::{FromRequest, Request};
use axum::http::{Method, header};
use axum::routing::{MethodRouter, get, post};
use serde::de::DeserializeOwned;

pub use self::layout::error_page;
use crate::api::App;
use crate::api::access::Access;
use crate::api::body::Payload;
use crate::api::extract::Query;
use crate::error::{Error, Result};
use crate::model::{Limits, Role};

/// Each route with the role that it needs; `None` is public. The gate refuses whatever is not listed here.
type Route = (Method, &'static str, Option<Role>, fn() -> MethodRouter<App>);

static ROUTES: [Route; 17] = [
    (Method::GET, "/", Some(Role::Read), || get(overview::home)),
    (Method::GET, "/projects/{project}", Some(Role::Read), || get(overview::project)),
    (Method::GET, "/projects/{project}/reviews", Some(Role::Read), || get(reviews::list)),
    (Method::GET, "/projects/{project}/reviews/{review}", Some(Role::Read), || {
        get(review::timeline)
    }),
    (Method::GET, "/projects/{project}/reviews/{review}/audit", Some(Role::Read), || {
        get(audit::trail)
    }),
    (
        Method::POST,
        "/projects/{project}/reviews/{review}/rounds/{n}/override",
        Some(Role::Triage),
        || post(review::overrule),
    ),
    (Method::GET, "/projects/{project}/findings", Some(Role::Read), || get(findings::search)),
    (Method::GET, "/projects/{project}/agents", Some(Role::Read), || get(statistics::scorecards)),
    (Method::GET, "/projects/{project}/hotspots", Some(Role::Read), || get(statistics::hotspots)),
    (Method::GET, "/findings/{id}", Some(Role::Read), || get(finding::show)),
    (Method::POST, "/findings/{id}/triage", Some(Role::Triage), || post(finding::decide)),
    (Method::POST, "/findings/{id}/regroup", Some(Role::Triage), || post(finding::regroup)),
    (Method::GET, "/signin", None, || get(session::form)),
    (Method::POST, "/signin", None, || post(session::sign_in)),
    (Method::POST, "/signout", None, || post(session::sign_out)),
    (Method::GET, "/style.css", None, || {
        asset("text/css; charset=utf-8", include_str!("style.css"))
    }),
    (Method::GET, "/icon.svg", None, || asset("image/svg+xml", include_str!("icon.svg"))),
];

fn asset(content_type: &'static str, text: &'static str) -> MethodRouter<App> {
    get(async move || {
        ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "max-age=300")], text)
    })
}

pub fn routes() -> Router<App> {
    ROUTES.iter().fold(Router::new(), |router, (_, path, _, handler)| router.route(path, handler()))
}

pub fn access(method: &Method, route: &str) -> Option<Access> {
    let (.., role, _) = ROUTES.iter().find(|(own, path, ..)| own == method && *path == route)?;
    Some(role.map_or(Access::Public, |role| Access::AnyOf(vec![role])))
}

/// A posted form.
struct Form<T>(T);

impl<T: DeserializeOwned> FromRequest<App> for Form<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let Payload { bytes, .. } = Payload::from_request(request, app).await?;
        if bytes.len() > Limits::NOTE_BYTES {
            return Err(Error::TooLarge(format!(
                "the form is over the limit of {} bytes",
                Limits::NOTE_BYTES
            )));
        }
        Query::parse(&bytes).map(Self)
    }
}
