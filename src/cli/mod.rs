//! The command line, with one file for each command.
//!
//! Some commands open the database themselves, and the others are clients of a server. Every
//! command exits with 2 where it could not do its work.

mod archive;
mod backup;
mod brief;
mod checkpoint;
mod client;
mod copy;
mod database;
mod export;
mod gate;
mod import;
mod rebuild;
mod redact;
mod serve;
mod submit;
mod terminal;
mod token;
mod verify;

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use tokio::runtime::{Builder, Runtime};

pub use self::client::plain_http;
use crate::model::Word;

type CommandResult = anyhow::Result<ExitCode>;

/// The answer is no: not approved, refused, or altered.
const EXIT_NO: ExitCode = ExitCode::FAILURE;
/// The command could not do its work, so it has no answer.
const COULD_NOT_TELL: u8 = 2;

/// A system of record for code review by AI agents.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  reviewdb serve --demo
  reviewdb submit review.json --project shop --review 38 --agent security
  reviewdb gate --project shop --review 38"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Serve),
    Submit(submit::Submit),
    Import(import::Import),
    Gate(gate::Gate),
    Export(export::Export),
    Brief(brief::Brief),
    #[command(subcommand)]
    Token(token::TokenCommand),
    Verify(verify::Verify),
    Checkpoint(checkpoint::TakeCheckpoint),
    Redact(redact::Redact),
    Backup(backup::Backup),
    Copy(copy::CopyDatabase),
    Rebuild(rebuild::Rebuild),
    /// Print a shell's completion script
    #[command(after_help = "Example:
  reviewdb completions bash > ~/.local/share/bash-completion/completions/reviewdb")]
    Completions {
        shell: Shell,
    },
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let result = match start_runtime() {
        Ok(runtime) => runtime.block_on(run(command)),
        Err(error) => Err(error.into()),
    };
    match result {
        Ok(code) => code,
        Err(error) => {
            terminal::warn(&format!("error: {}", terminal::causes(&error)));
            ExitCode::from(COULD_NOT_TELL)
        }
    }
}

fn start_runtime() -> std::io::Result<Runtime> {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    // One processor is left to the database and its writer, for which every write waits.
    let workers = (processors - 1).max(1);
    Builder::new_multi_thread().worker_threads(workers).enable_all().build()
}

async fn run(command: Command) -> CommandResult {
    match command {
        Command::Serve(command) => command.run().await,
        Command::Submit(command) => command.run().await,
        Command::Import(command) => command.run().await,
        Command::Gate(command) => command.run().await,
        Command::Export(command) => command.run().await,
        Command::Brief(command) => command.run().await,
        Command::Token(command) => command.run().await,
        Command::Verify(command) => command.run().await,
        Command::Checkpoint(command) => command.run().await,
        Command::Redact(command) => command.run().await,
        Command::Backup(command) => command.run().await,
        Command::Copy(command) => command.run().await,
        Command::Rebuild(command) => command.run().await,
        Command::Completions { shell } => print_completions(shell),
    }
}

fn print_completions(shell: Shell) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "reviewdb", &mut script);
    terminal::print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}

/// Lets clap list, complete and check a closed vocabulary.
fn word<W: Word + Send + Sync>() -> impl TypedValueParser<Value = W> {
    let spellings = W::ALL.iter().map(|word| word.as_str());
    PossibleValuesParser::new(spellings).try_map(|text| W::parse(&text))
}
