//! What every request passes through: admission, a deadline, logs, metrics and protective headers.

use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::App;
use crate::error::Error;

pub const MOST_REQUESTS: usize = 512;
const DEADLINE: Duration = Duration::from_secs(60);

/// The dashboard needs no script at all.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const DOCS_POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";

pub fn wrap(router: Router<App>, app: &App) -> Router<App> {
    let router = router
        .layer(CatchPanicLayer::custom(|_| Error::internal("a handler panicked").into_response()))
        .layer(from_fn_with_state(app.clone(), oversee));
    let origins = &app.config.cors_origins;
    if origins.is_empty() {
        return router;
    }
    let listed = || AllowOrigin::list(origins.iter().filter_map(|origin| origin.parse().ok()));
    router.layer(
        CorsLayer::new()
            .allow_origin(if origins.iter().any(|origin| origin == "*") {
                AllowOrigin::any()
            } else {
                listed()
            })
            .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
            .allow_headers([
                header::AUTHORIZATION,
                header::CONTENT_TYPE,
                header::CONTENT_ENCODING,
                header::IF_MATCH,
            ])
            .expose_headers([header::ETAG, header::RETRY_AFTER]),
    )
}

async fn oversee(State(app): State<App>, request: Request, next: Next) -> Response {
    let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("unmatched", MatchedPath::as_str);
    let is_probe = matches!(route, "/healthz" | "/readyz" | "/metrics");
    // A redaction rewrites the whole database, and stopping it halfway would leave the text in free pages.
    let deadline = if route == "/api/v1/redactions" { Duration::MAX } else { DEADLINE };
    let mut response = match app.requests.try_acquire() {
        Err(_) if !is_probe => {
            Error::Unavailable("the server is overloaded".into()).into_response()
        }
        _admitted => tokio::time::timeout(deadline, next.run(request)).await.unwrap_or_else(|_| {
            Error::Unavailable(
                "the request took too long; a write may still be stored, and is safe to repeat"
                    .into(),
            )
            .into_response()
        }),
    };
    if !is_probe && !uri.path().starts_with("/api/") {
        response = crate::web::error_page(response, &uri);
    }
    let headers = response.headers_mut();
    headers.insert(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(if route.starts_with("/docs") { DOCS_POLICY } else { POLICY }),
    );
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    let (status, elapsed) = (response.status().as_u16(), started.elapsed());
    app.metrics.observe(&method, route, status, elapsed);
    if !is_probe {
        // The query is left out: a search may be for a secret.
        tracing::info!(%method, path = uri.path(), status, micros = elapsed.as_micros() as u64, "request");
    }
    response
}
