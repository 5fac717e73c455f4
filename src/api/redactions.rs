//! Erasing a leaked secret.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::App;
use super::body::Body;
use super::extract::name_in;
use crate::error::{Error, Result};
use crate::ledger::redact::Secret;
use crate::model::{Caller, names};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"text": "sk-live-0000-example", "reason": "A reviewer quoted a key"}))]
pub struct Redaction {
    /// The exact text, of at least 6 bytes.
    text: String,
    /// By default, every project that the token can see.
    project: Option<String>,
    reason: Option<String>,
}

/// What held the text.
#[derive(Serialize, ToSchema)]
pub struct Redacted {
    reviews: usize,
    projects: usize,
}

/// Erase a text everywhere
///
/// It becomes `[REDACTED]`, and the database is compacted, which holds up writes. This cannot be undone.
#[utoipa::path(post, path = "/redactions", tag = "audit", security(("token" = ["admin"])), request_body = Redaction,
    responses((status = 200, description = "The text is gone", body = Redacted)))]
pub async fn redact(
    State(app): State<App>,
    caller: Caller,
    Body(redaction): Body<Redaction>,
) -> Result<Json<Redacted>> {
    caller.require_person("redact")?;
    let (secret, project) = (
        Secret::new(&redaction.text)?,
        name_in(redaction.project.as_deref(), names::project, &app)?,
    );
    // In a task of its own, so that it ends even if the client leaves.
    let work = tokio::spawn(async move {
        app.store.redact(&caller, project.as_deref(), &secret, redaction.reason).await
    });
    let done = work.await.map_err(Error::internal)??;
    Ok(Json(Redacted { reviews: done.reviews, projects: done.projects }))
}
