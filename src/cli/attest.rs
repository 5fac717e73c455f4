//! `reviewdb attest` prints signed proof of how a review's code was judged.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use clap::Args;

use super::database::Database;
use super::key::read_signing_key;
use super::{CommandResult, EXIT_NO, terminal};
use crate::audit::ChainFault;
use crate::model::ReviewKey;
use crate::render::{self, attestation};
use crate::service::{Caller, OpenMode, Service};
use crate::text::one_line;

/// Verify one review, and print a signed statement of how its code was judged
#[derive(Args)]
#[command(
    after_help = "It exits with 0 whatever the verdict, and with 1 if the review was altered.

Example:
  reviewdb attest --project shop --review 38 --key audit.key > 38.json"
)]
pub struct Attest {
    #[arg(long)]
    project: String,
    #[arg(long)]
    review: String,
    /// The commit that it is to be about [default: the merged one, or else the latest]
    #[arg(long, value_name = "SHA")]
    commit: Option<String>,
    /// From `reviewdb key create`
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    database: Database,
}

impl Attest {
    pub async fn run(self) -> CommandResult {
        let key = read_signing_key(&self.key)?;
        let review = ReviewKey { project: self.project, review: self.review };
        let work = async |service: &Service| {
            service.attest(&Caller::local(), &review, self.commit.as_deref()).await
        };
        let statement = match self.database.with_service(OpenMode::ReadOnly, work).await? {
            Ok(statement) => statement,
            Err(ChainFault::TooNew(why)) => bail!("cannot tell: {why}"),
            Err(ChainFault::Altered(what)) => {
                terminal::warn(&one_line(&format!("ALTERED: {what}. Nothing is signed.")));
                return Ok(EXIT_NO);
            }
        };
        let envelope = key.sign(attestation::PAYLOAD_TYPE, statement.to_string().as_bytes());
        terminal::print(&render::json(&serde_json::to_value(envelope)?))?;
        Ok(ExitCode::SUCCESS)
    }
}
