//! `reviewdb key` makes the key that signs attestations and checkpoints, and reads keys for those.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::Subcommand;
use ring::rand::SystemRandom;

use super::{CommandResult, read_input, terminal};
use crate::audit::signature::{self, PublicKey, SigningKey};
use crate::intake::decode;

/// Make a key that signs attestations and checkpoints
#[derive(Subcommand)]
#[command(after_help = "Example:\n  reviewdb key create audit.key > audit.pub")]
pub enum KeyCommand {
    /// Write a new Ed25519 key to a file, and print its public half
    #[command(after_help = "Example:\n  reviewdb key create audit.key > audit.pub")]
    Create { file: PathBuf },
    /// Print a key's public half again
    #[command(after_help = "Example:\n  reviewdb key public audit.key")]
    Public { file: PathBuf },
}

impl KeyCommand {
    pub fn run(self) -> CommandResult {
        if let Self::Create { file } = &self {
            create(file).with_context(|| format!("cannot create {}", file.display()))?;
        }
        let (Self::Create { file } | Self::Public { file }) = self;
        terminal::say(&read_signing_key(&file)?.public_key().to_hex())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// It never replaces a file, which may hold the only copy of another key.
fn create(path: &Path) -> Result<()> {
    let seed =
        ring::rand::generate(&SystemRandom::new()).map_err(|_| anyhow!("no random bytes"))?;
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.open(path)?;
    file.write_all(signature::key_file(&seed.expose()).as_bytes())?;
    Ok(file.sync_all()?)
}

pub fn read_signing_key(path: &Path) -> Result<SigningKey> {
    SigningKey::from_file(&decode::text(&read_input(path)?).text).with_context(|| {
        format!("{} is no Ed25519 private key; `reviewdb key create` makes one", path.display())
    })
}

/// Takes the key itself, or the name of a file that holds it.
pub fn read_public_key(given: &str) -> Result<PublicKey> {
    let from_file = || PublicKey::parse(&decode::text(&std::fs::read(given).ok()?).text);
    PublicKey::parse(given).or_else(from_file).context(
        "--public-key takes the 64 digits that `reviewdb key create` printed, or a file with them",
    )
}
