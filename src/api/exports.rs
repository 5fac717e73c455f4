//! A round for other tools, and the brief for the next one.

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::IntoParams;

use super::App;
use super::extract::{ProjectPath, Query, ReviewPath, RoundPath, name_in};
use crate::error::Result;
use crate::model::{ReviewKey, names};
use crate::render::{self, Export, ExportFormat, GithubEvent, MARKDOWN};
use crate::store::crunch;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportParameters {
    format: ExportFormat,
    /// For `panel` and `panel-md`: one agent's review, in place of the whole round's.
    agent: Option<String>,
    /// For `github`: in place of the one that follows from the verdict.
    event: Option<GithubEvent>,
}

/// Export a round
#[utoipa::path(get, path = "/projects/{project}/reviews/{review}/rounds/{n}/export", tag = "rounds", security(("token" = ["read"])),
    params(ProjectPath, ReviewPath, RoundPath, ExportParameters),
    responses((status = 200, description = "The export", content(
        (serde_json::Value = "application/json"), (serde_json::Value = "application/sarif+json"), (String = "text/markdown"), (String = "text/csv"),
    ))))]
pub async fn export_round(
    State(app): State<App>,
    key: ReviewKey,
    RoundPath { n }: RoundPath,
    Query(wanted): Query<ExportParameters>,
) -> Result<impl IntoResponse> {
    let (ledger, agent) = (
        app.store.review(&key).await?.ledger,
        name_in(wanted.agent.as_deref(), names::agent, &app)?,
    );
    let export = Export { format: wanted.format, agent: agent.as_deref(), event: wanted.event };
    let (content_type, text) =
        crunch(ledger.is_large(), || render::export(&ledger, ledger.round(n)?, export))?;
    Ok(([(header::CONTENT_TYPE, content_type)], text))
}

/// Read the brief for the next round
///
/// What to recheck, what was dismissed and why, and how to answer.
#[utoipa::path(get, path = "/projects/{project}/reviews/{review}/brief", tag = "reviews", security(("token" = ["read"])),
    params(ProjectPath, ReviewPath), responses((status = 200, description = "Markdown for a prompt", body = String, content_type = "text/markdown")))]
pub async fn get_brief(State(app): State<App>, key: ReviewKey) -> Result<impl IntoResponse> {
    let ledger = app.store.review(&key).await?.ledger;
    Ok((
        [(header::CONTENT_TYPE, MARKDOWN)],
        crunch(ledger.is_large(), || render::brief::brief(&ledger)),
    ))
}
