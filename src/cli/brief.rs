//! `reviewdb brief`: prints Markdown for the next round's prompt.

use std::process::ExitCode;

use clap::Args;
use reqwest::{Method, StatusCode};

use super::client::{self, ReviewArgs, ServerArgs};
use super::{CommandResult, terminal};
use crate::render::brief::first_brief;

const AFTER_HELP: &str = "\
A review that does not exist yet has a brief too, which only says how to answer.

Example:
  { cat prompt.md; reviewdb brief --project shop --review 38 --agent security; } | my-agent";

/// Print Markdown for the next round's prompt
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Brief {
    #[command(flatten)]
    target: ReviewArgs,
    /// Ask only about the open findings that this agent reported
    #[arg(long, value_parser = client::parse_agent)]
    agent: Option<String>,
    /// Start from this commit's highest round, if it has one, in place of the latest
    #[arg(long, value_name = "SHA", value_parser = client::parse_name)]
    commit: Option<String>,
    /// The agents expected; the brief names those that have yet to report
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = client::parse_agent)]
    agents: Vec<String>,
    #[command(flatten)]
    server: ServerArgs,
}

impl Brief {
    pub async fn run(self) -> CommandResult {
        let client = self.server.client()?;
        let path = format!("{}/brief", self.target.path());
        let parameters = [
            ("agent", self.agent),
            ("commit", self.commit),
            ("agents", client::join_agents(&self.agents)),
        ];
        let reply = client.call(Method::GET, &path, &parameters, &[]).await?;
        // A 404 that is not reviewdb's own means a wrong address, and not a new review.
        let is_new_review = reply.status == StatusCode::NOT_FOUND && reply.problem().is_some();
        if is_new_review {
            // A project exists from its first result, so this is no error. It may be a misspelling.
            let project = client::project_path(&self.target.project);
            let reply = client.call(Method::GET, &project, &[], &[]).await?;
            if reply.status == StatusCode::NOT_FOUND {
                terminal::warn(&format!("{}, so nothing is remembered", reply.error_message()));
            }
        }
        let brief = if is_new_review { first_brief() } else { reply.require_success()?.text };
        terminal::print(&brief)?;
        Ok(ExitCode::SUCCESS)
    }
}
