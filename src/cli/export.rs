use std::process::ExitCode;

use clap::Args;
use reqwest::{Method, StatusCode};

use super::client::{Server, Target};
use super::{Outcome, terminal, word};
use crate::ledger::Ledger;
use crate::render::{ExportFormat, GithubEvent};

/// Print a round in another tool's format
#[derive(Args)]
#[command(after_help = "Examples:
  reviewdb export --project shop --review 38 --format summary
  reviewdb export --project shop --review 38 --format sarif > review.sarif
  reviewdb export --project shop --review 38 --format github | gh api repos/acme/shop/pulls/38/reviews --input -")]
pub struct Export {
    #[command(flatten)]
    target: Target,
    /// What to print
    #[arg(long, value_parser = word::<ExportFormat>())]
    format: ExportFormat,
    /// A round's number
    #[arg(long, default_value = "latest", value_parser = round)]
    round: String,
    /// For panel and panel-md: one agent's review, in place of the whole round's
    #[arg(long)]
    agent: Option<String>,
    /// For github: in place of the one that follows from the verdict
    #[arg(long, ignore_case = true, value_parser = word::<GithubEvent>())]
    event: Option<GithubEvent>,
    #[command(flatten)]
    server: Server,
}

fn round(text: &str) -> Result<String, &'static str> {
    (text == "latest" || text.parse::<u32>().is_ok())
        .then(|| text.to_owned())
        .ok_or("give a number, or latest")
}

impl Export {
    pub async fn run(self) -> Outcome {
        let parameters = [
            ("format", Some(self.format.to_string())),
            ("agent", self.agent),
            ("event", self.event.map(|event| event.to_string())),
        ];
        let path = format!("{}/rounds/{}/export", self.target.path(), self.round);
        terminal::print(
            &self
                .server
                .connect()?
                .call(Method::GET, &path, &parameters, &[])
                .await?
                .accepted()?
                .text,
        )?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Print Markdown for the next round's prompt
#[derive(Args)]
#[command(
    after_help = "A review that does not exist yet has a brief too, which only says how to answer.

Example:
  { cat prompt.md; reviewdb brief --project shop --review 38; } | my-agent"
)]
pub struct Brief {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    server: Server,
}

impl Brief {
    pub async fn run(self) -> Outcome {
        let reply = self
            .server
            .connect()?
            .call(Method::GET, &format!("{}/brief", self.target.path()), &[], &[])
            .await?;
        let is_first = reply.status == StatusCode::NOT_FOUND && reply.problem().is_some();
        terminal::print(&if is_first {
            crate::render::brief::brief(&Ledger::default())
        } else {
            reply.accepted()?.text
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
