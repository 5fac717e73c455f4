//! The one error type. `api::problem` maps it to HTTP statuses.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One thing that is wrong with a request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Fault {
    /// JSON Pointer into the body. Empty for the whole body and for parameters.
    #[schema(example = "/findings/0/severity")]
    pub pointer: String,
    pub message: String,
}

impl Fault {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into() }
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadRequest(String),
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    /// `If-Match` named a version that has since changed.
    #[error("{0}")]
    Stale(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{}", summarise(.0))]
    Invalid(Vec<Fault>),
    /// The same request may succeed later.
    #[error("{0}")]
    Unavailable(String),
    /// Logged, and never sent to a client.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn invalid(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Invalid(vec![Fault::new(pointer, message)])
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::Internal(cause.to_string())
    }

    /// Fails with every fault, where there is one.
    pub fn unless_empty(faults: Vec<Fault>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::Invalid(faults)) }
    }
}

fn summarise(faults: &[Fault]) -> String {
    let Some(first) = faults.first() else { return "the request is not valid".into() };
    let place =
        if first.pointer.is_empty() { String::new() } else { format!("{}: ", first.pointer) };
    match faults.len() - 1 {
        0 => format!("{place}{}", first.message),
        more => format!("{place}{} (and {more} more)", first.message),
    }
}
