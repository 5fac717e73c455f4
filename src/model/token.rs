//! Who is asking.

use super::{Role, Time};
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub name: String,
    /// SHA-256 of the secret, which is random enough to need no slow hash.
    pub hash: String,
    pub role: Role,
    pub project: Option<String>,
    pub agent: Option<String>,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

#[derive(Debug, Clone)]
pub struct Caller {
    /// The actor in events.
    pub name: String,
    pub role: Role,
    pub project: Option<String>,
    pub agent: Option<String>,
    pub has_token: bool,
}

impl Caller {
    /// Whoever reaches a database that never had a token, or opens the database itself.
    pub fn local() -> Self {
        Self {
            name: "local".into(),
            role: Role::Admin,
            project: None,
            agent: None,
            has_token: false,
        }
    }

    pub fn sees(&self, project: &str) -> bool {
        self.project.as_deref().is_none_or(|own| own == project)
    }

    pub fn require(&self, any_of: &[Role]) -> Result<()> {
        if any_of.iter().any(|&role| self.role.includes(role)) {
            return Ok(());
        }
        let roles: Vec<_> = any_of.iter().map(Role::to_string).collect();
        Err(Error::Forbidden(format!(
            "this needs the role {}, and the token's is {}",
            roles.join(" or "),
            self.role
        )))
    }

    /// Refuses an agent's token what would let it wave its own findings through.
    pub fn require_person(&self, to: &str) -> Result<()> {
        match &self.agent {
            Some(agent) => Err(Error::Forbidden(format!(
                "the token belongs to the agent {agent}, which cannot {to}"
            ))),
            None => Ok(()),
        }
    }
}

impl From<Token> for Caller {
    fn from(token: Token) -> Self {
        Self {
            name: token.name,
            role: token.role,
            project: token.project,
            agent: token.agent,
            has_token: true,
        }
    }
}
