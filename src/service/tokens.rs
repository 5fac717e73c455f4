//! Access tokens: making, listing and revoking them, and telling whose a secret is.

use super::caller::LOCAL_NAME;
use super::{Caller, NewToken, Operation, Service, access};
use crate::error::{Error, Result};
use crate::model::{Token, names};

impl Service {
    /// Tells who is asking, from the secret that they gave, if any.
    ///
    /// A database that never had a token takes everybody for [`Caller::local`], and the way in
    /// must make sure that they are local. Any other gives `None` without a valid token.
    pub async fn authenticate(&self, secret: Option<&str>) -> Result<Option<Caller>> {
        if let Some(secret) = secret
            && let Some(token) = self.store.valid_token(secret).await?
        {
            return Ok(Some(token.into()));
        }
        if self.needs_tokens().await? { Ok(None) } else { Ok(Some(Caller::local())) }
    }

    /// Whether the database has ever had a token.
    pub async fn needs_tokens(&self) -> Result<bool> {
        self.store.needs_tokens().await
    }

    /// Gives the new token's secret, which is stored only as a hash and cannot be shown again.
    pub async fn create_token(&self, caller: &Caller, new: NewToken) -> Result<String> {
        access::authorise(caller, Operation::ManageTokens)?;
        let name =
            self.clean_name(&new.name, |name, limits| names::plain("token", name, limits))?;
        let project = self.clean_optional_name(new.project.as_deref(), names::project)?;
        let agent = self.clean_optional_name(new.agent.as_deref(), names::agent)?;
        if name == LOCAL_NAME {
            return Err(Error::Conflict(format!(
                "the name {name} is in use; choose another, or revoke that token first"
            )));
        }
        self.store.create_token(NewToken { name, project, agent, ..new }, &caller.name).await
    }

    pub async fn revoke_token(&self, caller: &Caller, name: &str) -> Result<()> {
        access::authorise(caller, Operation::ManageTokens)?;
        self.store.revoke_token(name, &caller.name).await
    }

    /// Lists every token that was ever made, oldest first.
    pub async fn list_tokens(&self, caller: &Caller) -> Result<Vec<Token>> {
        access::authorise(caller, Operation::ManageTokens)?;
        self.store.tokens().await
    }
}
