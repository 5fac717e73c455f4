//! The command line. Every command exits with 2 where it could not do its work.

mod archive;
mod audit;
mod client;
mod export;
mod gate;
mod import;
mod serve;
mod submit;
mod terminal;
mod token;
mod transfer;

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};

pub use self::client::plain_http;
use crate::model::{Limits, Word};
use crate::store::{Missing, Store};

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
    Brief(export::Brief),
    #[command(subcommand)]
    Token(token::Token),
    Verify(audit::Verify),
    Checkpoint(audit::Checkpoint),
    Redact(audit::Redact),
    Backup(transfer::Backup),
    Copy(transfer::Copy),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  reviewdb completions bash > ~/.local/share/bash-completion/completions/reviewdb"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

type Outcome = anyhow::Result<ExitCode>;

/// The answer is no: not approved, refused, or altered.
const NO: ExitCode = ExitCode::FAILURE;
const COULD_NOT_TELL: u8 = 2;

#[derive(Args)]
struct DatabaseUrl {
    /// sqlite://FILE or postgres://…
    #[arg(
        long,
        env = "REVIEWDB_DATABASE",
        hide_env_values = true,
        default_value = "sqlite://reviewdb.db",
        value_name = "URL"
    )]
    database: String,
}

impl DatabaseUrl {
    /// Runs `work` on the database, and closes it whatever the outcome.
    async fn with<T>(
        &self,
        missing: Missing,
        work: impl AsyncFnOnce(&Store) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let store = Store::open(&self.database, missing, Limits::DEFAULT).await?;
        let outcome = work(&store).await;
        store.close().await;
        outcome
    }
}

/// Lets clap list, complete and check a closed vocabulary.
fn word<W: Word + Send + Sync>() -> impl TypedValueParser<Value = W> {
    PossibleValuesParser::new(W::ALL.iter().map(|word| word.as_str()))
        .try_map(|text| W::parse(&text))
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    // One processor is left to the database and its writer, for which every write waits.
    let workers = std::thread::available_parallelism().map_or(1, |all| all.get().max(2) - 1);
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build();
    let outcome = runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(run(command)));
    outcome.unwrap_or_else(|error| {
        terminal::warn(&format!("error: {}", terminal::causes(&error)));
        ExitCode::from(COULD_NOT_TELL)
    })
}

async fn run(command: Command) -> Outcome {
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
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "reviewdb", &mut script);
            terminal::print(&String::from_utf8(script)?)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
