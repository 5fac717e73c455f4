//! MCP over HTTP. Its tools call the API in this process, as the caller that the gate let in.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::Response;
use axum::routing::post;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::{App, authentication};
use crate::client::Client;
use crate::error::Result;
use crate::mcp::Tools;
use crate::service::Caller;

pub const PATH: &str = "/mcp";

pub fn routes(api: Router) -> Router<App> {
    let handler = move |app, caller, request| answer(app, caller, api.clone(), request);
    Router::new().route(PATH, post(handler))
}

async fn answer(
    State(app): State<App>,
    caller: Caller,
    api: Router,
    request: Request,
) -> Result<Response> {
    // The API spares a request with its own token this check, and MCP spares none.
    authentication::check_same_site(&app.config, request.headers())?;
    let tools = Tools::new(Client::in_process(api, caller), app.config.allows_mcp_triage);
    // There are no sessions, so that any of several servers can answer. For a caller without
    // a token, the gate has checked `Host`.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(tools.clone()), sessions, config);
    Ok(service.handle(request).await.map(Body::new))
}
