//! The route that erases a leaked secret.

use axum::extract::State;

use crate::error::Result;
use crate::http::App;
use crate::http::body::JsonBody;
use crate::http::replies::Json;
use crate::service::{Caller, Redaction, RedactionReport};

/// Erase a text everywhere
#[utoipa::path(
    post,
    path = "/redactions",
    tag = "audit",
    description = "It becomes `[REDACTED]`, and the database is compacted, which holds up writes. \
        This cannot be undone.",
    request_body = Redaction,
    responses((status = 200, description = "The text is gone from every row", body = RedactionReport)),
)]
pub async fn redact(
    State(app): State<App>,
    caller: Caller,
    JsonBody(redaction): JsonBody<Redaction>,
) -> Result<Json<RedactionReport>> {
    Ok(Json(app.service.redact(&caller, redaction).await?))
}
