//! `reviewdb token` manages access tokens, straight in the database.

use std::process::ExitCode;

use chrono::TimeDelta;
use clap::{Args, Subcommand};

use super::database::Database;
use super::{CommandResult, terminal, word};
use crate::model::time::rfc3339;
use crate::model::zone::parse_instant;
use crate::model::{Role, Time, Token, Word};
use crate::service::{Caller, NewToken, OpenMode, Service, now};

const SECONDS_PER_UNIT: [(char, i64); 4] = [('d', 86_400), ('h', 3_600), ('m', 60), ('s', 1)];

/// Create, list and revoke access tokens
#[derive(Subcommand)]
#[command(after_help = "\
From the first token on, the server needs one for every request. Changes take effect at once.

Example:
  reviewdb token create --name ci --role submit --project shop")]
pub enum TokenCommand {
    Create(CreateToken),
    List(ListTokens),
    Revoke(RevokeToken),
}

/// Create a token, and print it; it cannot be shown again
#[derive(Args)]
#[command(after_help = "Examples:
  reviewdb token create --name ops --role admin
  reviewdb token create --name security-bot --role submit --project shop --agent security \
    --expires 90d")]
pub struct CreateToken {
    /// The actor in events
    #[arg(long)]
    name: String,
    /// What it may do
    #[arg(long, value_parser = word::<Role>())]
    role: Role,
    /// The only project that it can see
    #[arg(long)]
    project: Option<String>,
    /// The only agent that it can post as
    #[arg(long)]
    agent: Option<String>,
    /// A date, a timestamp, or a span such as 90d, 12h, 30m or 45s
    #[arg(long, value_name = "WHEN", value_parser = parse_expiry)]
    expires: Option<Time>,
    #[command(flatten)]
    database: Database,
}

/// List the tokens, without their secrets
#[derive(Args)]
#[command(after_help = "Example:\n  reviewdb token list")]
pub struct ListTokens {
    #[command(flatten)]
    database: Database,
}

/// Revoke a token
#[derive(Args)]
#[command(after_help = "Example:\n  reviewdb token revoke ci")]
pub struct RevokeToken {
    name: String,
    #[command(flatten)]
    database: Database,
}

impl TokenCommand {
    pub async fn run(self) -> CommandResult {
        match self {
            Self::Create(command) => command.run().await,
            Self::List(command) => command.run().await,
            Self::Revoke(command) => command.run().await,
        }
    }
}

impl CreateToken {
    async fn run(self) -> CommandResult {
        let token = NewToken {
            name: self.name,
            role: self.role,
            project: self.project,
            agent: self.agent,
            expires_at: self.expires,
        };
        let work = async |service: &Service| service.create_token(&Caller::local(), token).await;
        let secret = self.database.with_service(OpenMode::Create, work).await?;
        terminal::say(&secret)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl ListTokens {
    async fn run(self) -> CommandResult {
        let work = async |service: &Service| service.list_tokens(&Caller::local()).await;
        let tokens = self.database.with_service(OpenMode::ReadOnly, work).await?;
        say_row("NAME", "ROLE", "PROJECT", "AGENT", "STATE")?;
        for token in &tokens {
            let project = token.project.as_deref().unwrap_or("-");
            let agent = token.agent.as_deref().unwrap_or("-");
            say_row(&token.name, token.role.as_str(), project, agent, &state_of(token))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl RevokeToken {
    async fn run(self) -> CommandResult {
        let name = &self.name;
        let work = async |service: &Service| service.revoke_token(&Caller::local(), name).await;
        self.database.with_service(OpenMode::Existing, work).await?;
        terminal::say(&format!("Revoked {name}."))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn say_row(name: &str, role: &str, project: &str, agent: &str, state: &str) -> std::io::Result<()> {
    terminal::say(&format!("{name:20} {role:7} {project:16} {agent:16} {state}"))
}

fn state_of(token: &Token) -> String {
    if let Some(at) = token.revoked_at {
        return format!("revoked {}", rfc3339(at));
    }
    match token.expires_at {
        Some(at) if at > now() => format!("expires {}", rfc3339(at)),
        Some(at) => format!("expired {}", rfc3339(at)),
        None => "active".into(),
    }
}

fn parse_expiry(text: &str) -> Result<Time, String> {
    let expiry = match parse_span(text) {
        Some(span) => Some(now() + span),
        None => parse_instant("expires", Some(text), chrono_tz::UTC).unwrap_or(None),
    };
    match expiry {
        Some(at) if at > now() => Ok(at),
        _ => Err("give a date, a timestamp or a span such as 90d, in the future".into()),
    }
}

fn parse_span(text: &str) -> Option<TimeDelta> {
    for (unit, seconds) in SECONDS_PER_UNIT {
        if let Some(digits) = text.strip_suffix(unit) {
            // So small a number cannot overflow a time, whatever its unit.
            let number: u16 = digits.parse().ok()?;
            return Some(TimeDelta::seconds(i64::from(number) * seconds));
        }
    }
    None
}
