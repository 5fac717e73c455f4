//! Who is asking.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Role, Token};

/// The actor in events that no token caused. No token may take this name.
pub const LOCAL_NAME: &str = "local";

#[derive(Debug, Clone)]
pub struct Caller {
    /// The actor in events.
    pub name: String,
    pub role: Role,
    /// The only project that it can see, if it is bound to one.
    pub project: Option<String>,
    /// The agent that it speaks for. A caller without one counts as a person.
    pub agent: Option<String>,
    pub has_token: bool,
    /// The present name of each project that has been renamed, by its former names. It is read anew
    /// for each request, by [`super::Service::with_current_names`].
    pub current_names: Arc<BTreeMap<String, String>>,
}

impl Caller {
    /// Whoever reaches a database that never had a token, or opens the database itself.
    pub fn local() -> Self {
        Self {
            name: LOCAL_NAME.into(),
            role: Role::Admin,
            project: None,
            agent: None,
            has_token: false,
            current_names: Arc::default(),
        }
    }

    /// What the project that the caller knows by this name is called now.
    pub fn current_name(&self, project: String) -> String {
        self.current_names.get(&project).cloned().unwrap_or(project)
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
            current_names: Arc::default(),
        }
    }
}
