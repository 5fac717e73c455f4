//! The one error type. `http::problem` maps it to HTTP statuses.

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

/// Each message is written for the caller, except that of `Internal`.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The request could not be read: a parameter or the body is malformed.
    #[error("{0}")]
    BadRequest(String),
    /// A token is needed, and no valid one was given.
    #[error("{0}")]
    Unauthenticated(String),
    /// The caller may not do this.
    #[error("{0}")]
    Forbidden(String),
    /// There is no such thing, or none that the caller may see.
    #[error("{0}")]
    NotFound(String),
    /// The request contradicts what is stored.
    #[error("{0}")]
    Conflict(String),
    /// The caller expected a version that has since changed.
    #[error("{0}")]
    Stale(String),
    #[error("{0}")]
    TooLarge(String),
    /// The request was read, and what it says is not acceptable.
    #[error("{}", summarise(.0))]
    Invalid(Vec<Fault>),
    /// The same request may succeed later.
    #[error("{0}")]
    Unavailable(String),
    /// The message is logged, and never sent to a client.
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

    /// Fails with all these faults, unless there are none.
    pub fn unless_empty(faults: Vec<Fault>) -> Result<()> {
        if faults.is_empty() { Ok(()) } else { Err(Self::Invalid(faults)) }
    }
}

/// Gives the first fault, and counts the others.
fn summarise(faults: &[Fault]) -> String {
    let Some((first, others)) = faults.split_first() else {
        return "the request is not valid".into();
    };
    let mut summary = first.message.clone();
    if !first.pointer.is_empty() {
        summary = format!("{}: {summary}", first.pointer);
    }
    if !others.is_empty() {
        summary = format!("{summary} (and {} more)", others.len());
    }
    summary
}
