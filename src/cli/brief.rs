//! `reviewdb brief`: prints Markdown for the next round's prompt.

use std::process::ExitCode;

use clap::Args;
use reqwest::{Method, StatusCode};

use super::client::{ReviewArgs, ServerArgs};
use super::{CommandResult, terminal};
use crate::render::brief::first_brief;

const AFTER_HELP: &str = "\
A review that does not exist yet has a brief too, which only says how to answer.

Example:
  { cat prompt.md; reviewdb brief --project shop --review 38; } | my-agent";

/// Print Markdown for the next round's prompt
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Brief {
    #[command(flatten)]
    target: ReviewArgs,
    #[command(flatten)]
    server: ServerArgs,
}

impl Brief {
    pub async fn run(self) -> CommandResult {
        let client = self.server.client()?;
        let path = format!("{}/brief", self.target.path());
        let reply = client.call(Method::GET, &path, &[], &[]).await?;
        // A 404 that is not reviewdb's own means a wrong address, and not a new review.
        let is_new_review = reply.status == StatusCode::NOT_FOUND && reply.problem().is_some();
        let brief = if is_new_review { first_brief() } else { reply.require_success()?.text };
        terminal::print(&brief)?;
        Ok(ExitCode::SUCCESS)
    }
}
