//! Access tokens. A token's row is never deleted, as one row is what shows that tokens are needed.

use serde_json::{Map, json};
use uuid::Uuid;

use super::load;
use super::tables::Record;
use super::transaction::Transaction;
use crate::audit::{self, ChainId};
use crate::error::{Error, Result};
use crate::model::{EventType, NewEvent, Note, Role, Time, Token};
use crate::store::db::sql;
use crate::store::{Store, now};

pub struct NewToken {
    pub name: String,
    pub role: Role,
    pub project: Option<String>,
    pub agent: Option<String>,
    pub expires_at: Option<Time>,
}

impl Store {
    /// Gives the secret, of which only a hash is stored.
    pub async fn create_token(&self, new: NewToken, actor: &str) -> Result<String> {
        let (mut transaction, tokens) = self.lock_tokens().await?;
        if position_in_use(&tokens, &new.name).is_some() {
            return Err(Error::Conflict(format!(
                "the name {} is in use; choose another, or revoke that token first",
                new.name
            )));
        }
        let secret = format!("rdb_{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        let token = Token {
            name: new.name,
            hash: audit::sha256(secret.as_bytes()),
            role: new.role,
            project: new.project,
            agent: new.agent,
            created_at: now(),
            expires_at: new.expires_at,
            revoked_at: None,
        };
        let event = NewEvent::new(EventType::TokenCreated, actor, note_on(&token));
        transaction.add_row(ChainId::ROOT, tokens.len(), &token, true, event).await?;
        transaction.commit().await?;
        Ok(secret)
    }

    pub async fn revoke_token(&self, name: &str, actor: &str) -> Result<()> {
        let (mut transaction, tokens) = self.lock_tokens().await?;
        let Some(position) = position_in_use(&tokens, name) else {
            return Err(Error::NotFound(format!("no token in use is named {name}")));
        };
        let revoked = Token { revoked_at: Some(now()), ..tokens[position].clone() };
        let event = NewEvent::new(EventType::TokenRevoked, actor, note_on(&revoked));
        transaction.add_row(ChainId::ROOT, position, &revoked, false, event).await?;
        transaction.commit().await?;
        Ok(())
    }

    async fn lock_tokens(&self) -> Result<(Transaction, Vec<Token>)> {
        let mut transaction = Transaction::begin(&self.database).await?;
        transaction.lock_all().await?;
        let tokens = load::records(&mut transaction.connection, ChainId::ROOT).await?;
        Ok((transaction, tokens))
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let tokens = load::records(&mut self.database.read().await?, ChainId::ROOT).await?;
        self.database.check_reads_were_whole()?;
        Ok(tokens)
    }

    /// Whether the database has ever had a token.
    pub async fn needs_tokens(&self) -> Result<bool> {
        let any = sql("SELECT COUNT(*) FROM (SELECT 1 FROM tokens LIMIT 1) AS first_token");
        self.database.read_promptly().await?.scalar(any).await
    }

    /// The token with this secret, unless it has expired or been revoked.
    pub async fn valid_token(&self, secret: &str) -> Result<Option<Token>> {
        let fields = Token::TABLE.select_list("t");
        let select = sql(format!("SELECT {fields} FROM tokens t WHERE t.hash = ?"))
            .bind(&audit::sha256(secret.as_bytes()));
        let token = self.database.read_promptly().await?.optional(select, Token::read).await?;
        Ok(token.filter(|token| {
            token.revoked_at.is_none() && token.expires_at.is_none_or(|end| now() < end)
        }))
    }
}

fn position_in_use(tokens: &[Token], name: &str) -> Option<usize> {
    tokens.iter().position(|token| token.name == name && token.revoked_at.is_none())
}

fn note_on(token: &Token) -> Note {
    let mut details = Map::new();
    details.insert("name".into(), json!(token.name));
    details.insert("role".into(), json!(token.role));
    details.insert("project".into(), json!(token.project));
    details.insert("agent".into(), json!(token.agent));
    details.insert("expires_at".into(), json!(token.expires_at));
    Note { details, ..Note::default() }
}
