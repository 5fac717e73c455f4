//! `reviewdb verify` checks that the record is as it was written, or that an attestation is.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{ArgGroup, Args};
use serde_json::Value;

use super::database::Database;
use super::key::read_public_key;
use super::{CommandResult, EXIT_NO, read_input, terminal};
use crate::audit::signature::{Envelope, PublicKey};
use crate::audit::{CHECKPOINT_TYPE, CHECKPOINT_VERSION, Checkpoint, Verification};
use crate::intake::decode;
use crate::model::Tombstone;
use crate::model::time::rfc3339;
use crate::render::attestation;
use crate::service::{Caller, OpenMode, Service};
use crate::text::count;

const MAX_DELETIONS_SHOWN: usize = 20;

/// Check that the audit log and the data, or an attestation, are as they were written
#[derive(Args)]
#[command(group(ArgGroup::new("file").args(["checkpoint", "attestation"])), after_help = "\
Exits with 0 if they are; 1 if something was altered, naming the first such thing; and 2 if it \
cannot tell, as when a newer reviewdb wrote an event, or on any other error.

Examples:
  reviewdb verify
  reviewdb verify --checkpoint march.json
  reviewdb verify --attestation 38.json --public-key audit.pub")]
pub struct Verify {
    /// An earlier `reviewdb checkpoint`, which also shows a rewritten chain
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Check only this output of `reviewdb attest`, with no database
    #[arg(long, value_name = "FILE", requires = "public_key")]
    attestation: Option<PathBuf>,
    /// The key that must have signed that file: its 64 digits, or a file with them
    #[arg(long, value_name = "KEY", requires = "file")]
    public_key: Option<String>,
    #[command(flatten)]
    database: Database,
}

impl Verify {
    pub async fn run(self) -> CommandResult {
        let key = self.public_key.as_deref().map(read_public_key).transpose()?;
        if let (Some(path), Some(key)) = (&self.attestation, &key) {
            return match signed_payload(&read_text(path)?, attestation::PAYLOAD_TYPE, key) {
                Ok(payload) => report_attestation(&serde_json::from_slice(&payload)?),
                Err(why) => report_altered(&format!("the attestation: {why}")),
            };
        }
        let mut checkpoint = None;
        if let Some(path) = &self.checkpoint {
            match checkpoint_payload(read_text(path)?, key.as_ref()) {
                Ok(payload) => checkpoint = Some(parse_checkpoint(&payload)?),
                Err(why) => return report_altered(&format!("the checkpoint: {why}")),
            }
        }
        let work = async |service: &Service| verify_and_report(service, checkpoint.as_ref()).await;
        self.database.with_service(OpenMode::ReadOnly, work).await
    }
}

fn read_text(path: &Path) -> Result<String> {
    Ok(decode::text(&read_input(path)?).text.into_owned())
}

fn signed_payload(text: &str, payload_type: &str, key: &PublicKey) -> Result<Vec<u8>, String> {
    let envelope: Envelope = serde_json::from_str(text).map_err(|_| "it is no signed envelope")?;
    envelope.verified_payload(payload_type, key)
}

fn checkpoint_payload(text: String, key: Option<&PublicKey>) -> Result<Vec<u8>, String> {
    if let Some(key) = key {
        return signed_payload(&text, CHECKPOINT_TYPE, key);
    }
    let Ok(envelope) = serde_json::from_str::<Envelope>(&text) else {
        return Ok(text.into_bytes());
    };
    terminal::note("The checkpoint is signed. Give --public-key to have that checked too.");
    envelope.unverified_payload()
}

fn parse_checkpoint(payload: &[u8]) -> Result<Checkpoint> {
    let checkpoint: Checkpoint =
        serde_json::from_slice(payload).context("the file is not a checkpoint")?;
    ensure!(checkpoint.version <= CHECKPOINT_VERSION, "the checkpoint is from a newer reviewdb");
    Ok(checkpoint)
}

/// Says what was signed, as a good signature is no approval.
fn report_attestation(statement: &Value) -> CommandResult {
    ensure!(
        statement["predicateType"] == attestation::PREDICATE_TYPE,
        "the signature holds, but the statement is not one that this reviewdb writes"
    );
    let stated = &statement["predicate"];
    let field = |name: &str| stated[name].as_str().unwrap_or("unknown");
    let project = field("project");
    let review = field("review");
    let signed_at = field("attested_at");
    terminal::say(&format!(
        "Intact: review {review} of project {project}, signed at {signed_at}."
    ))?;
    let when = if stated["judged"] == "at_merge" { "at the merge" } else { "then" };
    let how = match (stated["overridden"] == true, stated["complete"] == true) {
        (true, _) => ", by override",
        (false, false) => ", and incomplete",
        (false, true) => "",
    };
    let open = count(stated["open_findings"].as_array().map_or(0, Vec::len), "open finding");
    let commit = field("commit");
    let verdict = field("verdict");
    terminal::say(&format!("Commit {commit} was {verdict} {when}{how}, with {open}."))?;
    if stated["merge"]["commit_reviewed"] == false {
        let merged = stated["merge"]["commit"].as_str().unwrap_or_default();
        terminal::say(&format!("The commit that was merged, {merged}, had NOT been reviewed."))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Verifies a database, prints the answer, and gives the exit code that goes with it.
pub async fn verify_and_report(
    service: &Service,
    checkpoint: Option<&Checkpoint>,
) -> CommandResult {
    let progress = terminal::track(terminal::progress("Verifying"));
    match service.verify(&Caller::local(), checkpoint, progress).await? {
        Verification::Intact { chains, events, rows, deletions } => {
            let chains = count(chains, "chain");
            let events = count(events, "event");
            let rows = count(rows, "row");
            terminal::say(&format!("Intact: {chains}, {events} and {rows}."))?;
            report_deletions(&deletions)?;
            Ok(ExitCode::SUCCESS)
        }
        Verification::Altered(what) => report_altered(&what),
        Verification::CannotTell(why) => bail!("cannot tell: {why}"),
    }
}

fn report_deletions(deletions: &[Tombstone]) -> std::io::Result<()> {
    let not_shown = deletions.len().saturating_sub(MAX_DELETIONS_SHOWN);
    if not_shown > 0 {
        let earlier = count(not_shown, "earlier deletion");
        terminal::say(&format!("The table tombstones has {earlier}, besides these."))?;
    }
    for deleted in &deletions[not_shown..] {
        let Tombstone { actor, reason, at, .. } = deleted;
        terminal::say(&format!(
            "{actor} deleted {} at {}: {reason}",
            deleted.name(),
            rfc3339(*at)
        ))?;
    }
    Ok(())
}

fn report_altered(what: &str) -> CommandResult {
    terminal::say(&format!("ALTERED: {what}."))?;
    Ok(EXIT_NO)
}
