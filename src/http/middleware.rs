//! What every request passes through: admission, a deadline, logs, metrics and protective headers.

use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::{App, dashboard, mcp, payload, replies};
use crate::error::Error;

pub const MAX_REQUESTS: usize = 512;
const DEADLINE: Duration = Duration::from_secs(60);
const SIGN_IN_DEADLINE: Duration = Duration::from_secs(10);

/// The dashboard needs no script at all.
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// The pages under `/docs` run Swagger UI, which needs its own scripts and inline styles.
const DOCS_CONTENT_POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; frame-ancestors 'none'";

pub fn wrap(router: Router<App>, app: &App) -> Router<App> {
    let router = router
        .layer(CatchPanicLayer::custom(|_| Error::internal("a handler panicked").into_response()))
        .layer(from_fn_with_state(app.clone(), supervise));
    if app.config.cors_origins.is_empty() {
        return router;
    }
    router.layer(cors_layer(&app.config.cors_origins))
}

fn cors_layer(origins: &[String]) -> CorsLayer {
    let allowed_origins = if origins.iter().any(|origin| origin == "*") {
        AllowOrigin::any()
    } else {
        AllowOrigin::list(origins.iter().filter_map(|origin| origin.parse().ok()))
    };
    CorsLayer::new()
        .allow_origin(allowed_origins)
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            header::CONTENT_ENCODING,
            header::IF_MATCH,
            super::etag::IDEMPOTENCY_KEY,
        ])
        .expose_headers([header::ETAG, header::RETRY_AFTER])
}

async fn supervise(State(app): State<App>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = request.method().clone();
    let uri = request.uri().clone();
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("unmatched", MatchedPath::as_str);
    let referer = request.headers().get(header::REFERER).cloned();

    let response = run_within_limits(&app, route, request, next).await;
    let mut response = replies::admit(response, &method, &app.large_replies).await;
    if !is_probe(route) && !uri.path().starts_with("/api/") && route != mcp::PATH {
        let way_back = dashboard::way_back(&method, &uri, route, referer.as_ref());
        response = dashboard::error_page(response, &way_back);
    }
    add_protective_headers(response.headers_mut(), route);

    let status = response.status().as_u16();
    let elapsed = started.elapsed();
    app.metrics.count_request(&method, route, status, elapsed);
    if !is_probe(route) {
        // The query is left out, as a search may be for a secret.
        let micros = elapsed.as_micros() as u64;
        tracing::info!(%method, path = uri.path(), status, micros, "request");
    }
    response
}

/// Monitoring calls these routes all the time, and needs them most when the server is overloaded.
fn is_probe(route: &str) -> bool {
    matches!(route, "/healthz" | "/readyz" | "/metrics")
}

/// Runs a request, unless too many are in flight, and gives up on it at the deadline.
async fn run_within_limits(app: &App, route: &str, request: Request, next: Next) -> Response {
    let (permits, deadline) = match route {
        "/signin" => (&app.sign_ins, SIGN_IN_DEADLINE),
        _ => (&app.requests, DEADLINE),
    };
    let permit = permits.try_acquire();
    if permit.is_err() && !is_probe(route) {
        let (parts, body) = request.into_parts();
        payload::discard(&parts.headers, body).await;
        return Error::Unavailable("the server is overloaded".into()).into_response();
    }
    // A redaction rewrites the whole database, and stopping it halfway would leave the text in
    // free pages.
    if route == "/api/v1/redactions" {
        return next.run(request).await;
    }
    // tower-http's `TimeoutLayer` answers with an empty body, and this answer has advice to give.
    match tokio::time::timeout(deadline, next.run(request)).await {
        Ok(response) => response,
        Err(_) => {
            let message =
                "the request took too long; a write may still be stored, and is safe to repeat";
            Error::Unavailable(message.into()).into_response()
        }
    }
}

fn add_protective_headers(headers: &mut HeaderMap, route: &str) {
    let policy = if route.starts_with("/docs") { DOCS_CONTENT_POLICY } else { CONTENT_POLICY };
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(policy));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
}
