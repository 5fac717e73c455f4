//! Who the server takes a request to be from.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::Role;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct CallerView {
    /// The actor in events.
    pub name: String,
    pub role: Role,
    pub project: Option<String>,
    pub agent: Option<String>,
    /// False on a database that never had a token.
    pub has_token: bool,
}
