//! Errors as RFC 9457 problem documents.

use axum::Json;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Error, Fault};

pub const PROBLEM_JSON: &str = "application/problem+json";

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    #[schema(example = "about:blank")]
    pub kind: String,
    #[schema(example = "Unprocessable Entity")]
    pub title: String,
    #[schema(example = 422)]
    pub status: u16,
    pub detail: String,
    /// Every fault that was found.
    pub errors: Vec<Fault>,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::BadRequest(_) => StatusCode::BAD_REQUEST,
            Self::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::Stale(_) => StatusCode::PRECONDITION_FAILED,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Internal(cause) => {
                tracing::error!(%cause, "a request failed");
                return respond(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "the server failed; its log has the cause".into(),
                    None,
                );
            }
        };
        let detail = self.to_string();
        respond(status, detail, if let Self::Invalid(faults) = self { Some(faults) } else { None })
    }
}

fn respond(status: StatusCode, detail: String, faults: Option<Vec<Fault>>) -> Response {
    let errors = faults.unwrap_or_else(|| vec![Fault::new("", &detail)]);
    let title = status.canonical_reason().unwrap_or_default().into();
    let problem =
        Problem { kind: "about:blank".into(), title, status: status.as_u16(), detail, errors };
    let mut response =
        (status, [(header::CONTENT_TYPE, PROBLEM_JSON)], Json(&problem)).into_response();
    match status {
        StatusCode::UNAUTHORIZED => response
            .headers_mut()
            .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
        StatusCode::SERVICE_UNAVAILABLE => {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"))
        }
        _ => None,
    };
    // The dashboard shows it as a page.
    response.extensions_mut().insert(problem);
    response
}

pub async fn no_route() -> Error {
    Error::NotFound(
        "there is no such route; /docs lists them, and a slash in a name is written %2F".into(),
    )
}

pub async fn wrong_method(method: Method) -> Response {
    respond(StatusCode::METHOD_NOT_ALLOWED, format!("this route does not take {method}"), None)
}
