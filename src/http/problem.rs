//! Turns errors into RFC 9457 problem documents. This is the one mapping from errors to statuses.

use axum::Json;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::error::{Error, Fault};
use crate::view::Problem;

pub const PROBLEM_JSON: &str = "application/problem+json";

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = status_of(&self);
        let detail = self.to_string();
        match self {
            Self::Invalid(faults) => respond_with_faults(status, detail, faults),
            Self::Internal(cause) => {
                tracing::error!(%cause, "a request failed");
                respond(status, "the server failed; its log has the cause".into())
            }
            _ => respond(status, detail),
        }
    }
}

pub fn status_of(error: &Error) -> StatusCode {
    match error {
        Error::BadRequest(_) => StatusCode::BAD_REQUEST,
        Error::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
        Error::Forbidden(_) => StatusCode::FORBIDDEN,
        Error::NotFound(_) => StatusCode::NOT_FOUND,
        Error::Conflict(_) => StatusCode::CONFLICT,
        Error::Stale(_) => StatusCode::PRECONDITION_FAILED,
        Error::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
        Error::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
        Error::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
        Error::Internal(_) => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// Answers with a problem whose one fault is the request as a whole.
fn respond(status: StatusCode, detail: String) -> Response {
    let faults = vec![Fault::new("", &detail)];
    respond_with_faults(status, detail, faults)
}

fn respond_with_faults(status: StatusCode, detail: String, faults: Vec<Fault>) -> Response {
    let problem = Problem {
        type_uri: "about:blank".into(),
        title: status.canonical_reason().unwrap_or_default().into(),
        status: status.as_u16(),
        detail,
        errors: faults,
    };
    let mut response =
        (status, [(header::CONTENT_TYPE, PROBLEM_JSON)], Json(&problem)).into_response();
    let headers = response.headers_mut();
    if status == StatusCode::UNAUTHORIZED {
        headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    if status == StatusCode::SERVICE_UNAVAILABLE {
        headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    // The problem goes along with the response, so that the dashboard can show it as a page.
    response.extensions_mut().insert(problem);
    response
}

pub async fn no_route() -> Error {
    let message = "there is no such route; /docs lists them, and a slash in a name is written %2F";
    Error::NotFound(message.into())
}

pub async fn wrong_method(method: Method) -> Response {
    respond(StatusCode::METHOD_NOT_ALLOWED, format!("this route does not take {method}"))
}
