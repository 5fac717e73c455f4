use std::process::ExitCode;

use anyhow::anyhow;
use chrono::TimeDelta;
use clap::{Args, Subcommand};

use super::{DatabaseUrl, Outcome, terminal, word};
use crate::analytics::calendar;
use crate::model::time::rfc3339;
use crate::model::{Limits, Role, Time, names};
use crate::store::{Missing, NewToken, now};

/// Create, list and revoke access tokens
#[derive(Subcommand)]
#[command(
    after_help = "From the first token on, the server needs one for every request. Changes take effect at once.

Example:
  reviewdb token create --name ci --role submit --project shop"
)]
pub enum Token {
    Create(Create),
    /// List the tokens, without their secrets
    #[command(after_help = "Example:\n  reviewdb token list")]
    List {
        #[command(flatten)]
        database: DatabaseUrl,
    },
    /// Revoke a token
    #[command(after_help = "Example:\n  reviewdb token revoke ci")]
    Revoke {
        name: String,
        #[command(flatten)]
        database: DatabaseUrl,
    },
}

/// Create a token, and print it; it cannot be shown again
#[derive(Args)]
#[command(after_help = "Examples:
  reviewdb token create --name ops --role admin
  reviewdb token create --name security-bot --role submit --project shop --agent security --expires 90d")]
pub struct Create {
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
    #[arg(long, value_name = "WHEN", value_parser = expiry)]
    expires: Option<Time>,
    #[command(flatten)]
    database: DatabaseUrl,
}

fn expiry(text: &str) -> Result<Time, String> {
    let units = [('d', 86_400), ('h', 3_600), ('m', 60), ('s', 1)];
    let span = units.iter().find_map(|&(unit, seconds)| {
        Some(i64::from(text.strip_suffix(unit)?.parse::<u16>().ok()?) * seconds)
    });
    let instant = || calendar::instant("expires", Some(text), chrono_tz::UTC).ok().flatten();
    let end = span.map(|seconds| now() + TimeDelta::seconds(seconds)).or_else(instant);
    end.filter(|&end| end > now())
        .ok_or("give a date, a timestamp or a span such as 90d, in the future".into())
}

impl Token {
    pub async fn run(self) -> Outcome {
        match self {
            Self::Create(create) => create.run().await?,
            Self::Revoke { name, database } => {
                database
                    .with(Missing::Refuse, async |store| Ok(store.revoke_token(&name).await?))
                    .await?;
                terminal::say(&format!("Revoked {name}."))?;
            }
            Self::List { database } => {
                let tokens =
                    database.with(Missing::Refuse, async |store| Ok(store.tokens().await?)).await?;
                terminal::say(&format!(
                    "{:20} {:7} {:16} {:16} STATE",
                    "NAME", "ROLE", "PROJECT", "AGENT"
                ))?;
                for token in tokens {
                    let state = match (token.revoked_at, token.expires_at) {
                        (Some(at), _) => format!("revoked {}", rfc3339(at)),
                        (_, Some(at)) => format!(
                            "{} {}",
                            if at > now() { "expires" } else { "expired" },
                            rfc3339(at)
                        ),
                        _ => "active".into(),
                    };
                    let (project, agent) = (
                        token.project.as_deref().unwrap_or("-"),
                        token.agent.as_deref().unwrap_or("-"),
                    );
                    terminal::say(&format!(
                        "{:20} {:7} {project:16} {agent:16} {state}",
                        token.name, token.role
                    ))?;
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Create {
    async fn run(self) -> anyhow::Result<()> {
        let limits = &Limits::DEFAULT;
        let token = NewToken {
            name: names::plain("token", &self.name, limits).map_err(|why| anyhow!(why))?,
            role: self.role,
            project: self
                .project
                .map(|name| names::project(&name, limits))
                .transpose()
                .map_err(|why| anyhow!(why))?,
            agent: self
                .agent
                .map(|name| names::agent(&name, limits))
                .transpose()
                .map_err(|why| anyhow!(why))?,
            expires_at: self.expires,
        };
        let secret = self
            .database
            .with(Missing::Create, async |store| Ok(store.create_token(token).await?))
            .await?;
        Ok(terminal::say(&secret)?)
    }
}
