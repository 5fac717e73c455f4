//! Access tokens.

use serde_json::json;
use uuid::Uuid;

use super::sql::sql;
use super::tables::{Owner, Record};
use super::write::Write;
use super::{Store, now, rows};
use crate::audit::{self, Draft, EventType, Note};
use crate::error::{Error, Result};
use crate::model::{Caller, Role, Time, Token};

pub struct NewToken {
    pub name: String,
    pub role: Role,
    pub project: Option<String>,
    pub agent: Option<String>,
    pub expires_at: Option<Time>,
}

fn event(kind: EventType, token: &Token) -> Draft {
    let Token { name, role, project, agent, expires_at, .. } = token;
    let details = json!({"name": name, "role": role, "project": project, "agent": agent, "expires_at": expires_at});
    Draft {
        kind,
        note: Note {
            actor: Caller::local().name,
            details: details.as_object().cloned().unwrap_or_default(),
            ..Note::default()
        },
    }
}

impl Store {
    /// Gives the secret, which is stored only as a hash.
    pub async fn create_token(
        &self,
        NewToken { name, role, project, agent, expires_at }: NewToken,
    ) -> Result<String> {
        let mut write = Write::begin(&self.database).await?;
        write.lock_all().await?;
        let tokens: Vec<Token> = rows::load(&mut write.connection, Owner::default()).await?;
        if name == Caller::local().name
            || tokens.iter().any(|token| token.name == name && token.revoked_at.is_none())
        {
            return Err(Error::Conflict(format!(
                "the name {name} is in use; choose another, or revoke that token first"
            )));
        }
        let secret = format!("rdb_{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        let token = Token {
            name,
            hash: audit::sha256(secret.as_bytes()),
            role,
            project,
            agent,
            created_at: now(),
            expires_at,
            revoked_at: None,
        };
        write
            .record(
                Owner::default(),
                tokens.len(),
                None,
                &token,
                event(EventType::TokenCreated, &token),
            )
            .await?;
        write.commit().await.map(|_| secret)
    }

    pub async fn revoke_token(&self, name: &str) -> Result<()> {
        let mut write = Write::begin(&self.database).await?;
        write.lock_all().await?;
        let tokens: Vec<Token> = rows::load(&mut write.connection, Owner::default()).await?;
        let at = tokens.iter().position(|token| token.name == name && token.revoked_at.is_none());
        let at = at.ok_or_else(|| Error::NotFound(format!("no token in use is named {name}")))?;
        let revoked = Token { revoked_at: Some(now()), ..tokens[at].clone() };
        write
            .record(
                Owner::default(),
                at,
                Some(&tokens[at]),
                &revoked,
                event(EventType::TokenRevoked, &revoked),
            )
            .await?;
        write.commit().await.map(drop)
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        rows::load(&mut self.database.read().await?, Owner::default()).await
    }

    /// Whether the database has ever had a token.
    pub async fn needs_tokens(&self) -> Result<bool> {
        let any = sql("SELECT COUNT(*) FROM (SELECT 1 FROM tokens LIMIT 1) AS first_token");
        self.database.read().await?.scalar(any).await
    }

    /// The token with this secret, unless it has expired or been revoked.
    pub async fn valid_token(&self, secret: &str) -> Result<Option<Token>> {
        let select =
            sql(format!("SELECT {} FROM tokens t WHERE t.hash = ?", Token::TABLE.select("t")));
        let token = self
            .database
            .read()
            .await?
            .optional(select.bind(&audit::sha256(secret.as_bytes())), Token::read)
            .await?;
        Ok(token.filter(|token| {
            token.revoked_at.is_none() && token.expires_at.is_none_or(|end| now() < end)
        }))
    }
}
