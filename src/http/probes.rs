//! The routes that monitoring calls: health, readiness and metrics.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use super::App;
use crate::error::Result;
use crate::service::Caller;

const PROMETHEUS_TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";

/// The process is running
#[utoipa::path(
    get,
    path = "/healthz",
    tag = "operations",
    responses((status = 200, description = "Alive", body = String)),
)]
pub async fn health() -> &'static str {
    "ok\n"
}

/// The database answers
#[utoipa::path(
    get,
    path = "/readyz",
    tag = "operations",
    responses((status = 200, description = "Ready", body = String)),
)]
pub async fn readiness(State(app): State<App>) -> Result<&'static str> {
    app.service.ping().await?;
    Ok("ok\n")
}

/// Prometheus metrics
#[utoipa::path(
    get,
    path = "/metrics",
    tag = "operations",
    responses((status = 200, description = "The metrics", body = String)),
)]
pub async fn metrics(State(app): State<App>, caller: Caller) -> Result<impl IntoResponse> {
    let text =
        app.metrics.render(caller.project.as_deref(), app.service.writes_waiting(&caller)?)?;
    Ok(([(header::CONTENT_TYPE, PROMETHEUS_TEXT)], text))
}
