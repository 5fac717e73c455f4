//! An access token, as it is stored. What its holder may do is up to `service`.

use super::{Role, Time};

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    /// The actor in the events that its holder causes.
    pub name: String,
    /// The SHA-256 of the secret, which is random enough to need no slow hash.
    pub hash: String,
    pub role: Role,
    /// The only project that it can see, if it is bound to one.
    pub project: Option<String>,
    /// The only agent that it can post as, if it belongs to one.
    pub agent: Option<String>,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub revoked_at: Option<Time>,
}
