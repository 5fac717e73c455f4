//! An error, as an RFC 9457 problem document.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::Fault;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    #[schema(example = "about:blank")]
    pub type_uri: String,
    #[schema(example = "Unprocessable Entity")]
    pub title: String,
    #[schema(example = 422)]
    pub status: u16,
    pub detail: String,
    /// Every fault that was found.
    pub errors: Vec<Fault>,
}
