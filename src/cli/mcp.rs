//! `reviewdb mcp`: serves the tools for agents over standard input and output.

use std::process::ExitCode;

use clap::Args;
use rmcp::ServiceExt;

use super::{CommandResult, target};
use crate::client::Client;
use crate::mcp::Tools;

/// An agent gives up on a tool after a minute, and can call it again itself.
const MAX_RETRIES: u32 = 2;

/// Serve tools to an agent over MCP, on standard input and output
#[derive(Args)]
#[command(after_help = "Example:
  claude mcp add reviewdb -- reviewdb mcp --database sqlite://$HOME/reviews.db")]
pub struct Mcp {
    /// Offer the tool `triage` without a token that may triage, so that the agent can dismiss
    #[arg(long)]
    allow_triage: bool,
    /// With --database: let the caller post only as this agent
    #[arg(long, value_parser = target::parse_agent)]
    agent: Option<String>,
}

impl Mcp {
    pub async fn run(self, client: &Client) -> CommandResult {
        let mut client = client.with_retries_up_to(MAX_RETRIES);
        if let Some(agent) = self.agent {
            client = client.bound_to(agent)?;
        }
        let tools = Tools::new(client, self.allow_triage);
        tools.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(ExitCode::SUCCESS)
    }
}
