//! The command line, with one file for each command, or for a few that are alike.
//!
//! Those that keep a database open it themselves. The others call the API, of a server or in this
//! process. Every command exits with 2 where it could not do its work.

mod archive;
mod attest;
mod backup;
mod brief;
mod checkpoint;
mod close;
mod connection;
mod copy;
mod database;
mod display;
mod export;
mod findings;
mod gate;
mod import;
mod key;
mod mcp;
mod memory;
mod overrides;
mod prune;
mod publish;
mod rebuild;
mod redact;
mod regroup;
mod retract;
mod reviews;
mod serve;
mod settings;
mod show;
mod start;
mod status;
mod submit;
mod surroundings;
mod target;
mod terminal;
mod token;
mod triage;
mod verify;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use tokio::runtime::{Builder, Runtime};

use self::connection::Connected;
use crate::client::Reply;
pub use crate::client::plain_http;
use crate::model::Word;
use crate::service::OpenMode::{Create, Existing};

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
  reviewdb gate --project shop --review 38

In a git checkout or a CI job, --project and --review can be left out. With --database, no server \
is needed."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Start(Connected<start::Start>),
    Brief(Connected<brief::Brief>),
    Submit(Connected<submit::Submit>),
    Status(Connected<status::ShowStatus>),
    Gate(Connected<gate::Gate>),
    Publish(Connected<publish::Publish>),
    Reviews(Connected<reviews::Reviews>),
    Findings(Connected<findings::Findings>),
    Show(Connected<show::Show>),
    Comment(Connected<triage::Comment>),
    Dismiss(Connected<triage::Dismiss>),
    /// Mark findings as fixed
    #[command(after_help = "Example:
  reviewdb fixed 5e6d96a1 --comment 'The query binds it now.'")]
    Fixed(Connected<triage::SetStatus>),
    /// Reopen findings
    #[command(after_help = "Example:
  reviewdb reopen 5e6d96a1 --comment 'The gateway lets it through.'")]
    Reopen(Connected<triage::SetStatus>),
    Merge(Connected<regroup::Merge>),
    Split(Connected<regroup::Split>),
    Retract(Connected<retract::Retract>),
    Override(Connected<overrides::Override>),
    Close(Connected<close::Close>),
    Export(Connected<export::Export>),
    Import(Connected<import::Import>),
    Settings(Connected<settings::ChangeSettings>),
    Memory(Connected<memory::Memory>),
    Mcp(Connected<mcp::Mcp>),
    Serve(serve::Serve),
    #[command(subcommand)]
    Token(token::TokenCommand),
    Verify(verify::Verify),
    Checkpoint(checkpoint::TakeCheckpoint),
    Attest(attest::Attest),
    #[command(subcommand)]
    Key(key::KeyCommand),
    Redact(redact::Redact),
    Prune(prune::Prune),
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
        Command::Start(command) => command.run(Create, start::Start::run).await,
        Command::Brief(command) => command.run(Create, brief::Brief::run).await,
        Command::Submit(command) => command.run(Create, submit::Submit::run).await,
        Command::Status(command) => command.run(Existing, status::ShowStatus::run).await,
        Command::Gate(command) => command.run(Existing, gate::Gate::run).await,
        Command::Publish(command) => command.run(Existing, publish::Publish::run).await,
        Command::Reviews(command) => command.run(Existing, reviews::Reviews::run).await,
        Command::Findings(command) => command.run(Existing, findings::Findings::run).await,
        Command::Show(command) => command.run(Existing, show::Show::run).await,
        Command::Comment(command) => command.run(Existing, triage::Comment::run).await,
        Command::Dismiss(command) => command.run(Existing, triage::Dismiss::run).await,
        Command::Fixed(command) => command.run(Existing, triage::SetStatus::mark_fixed).await,
        Command::Reopen(command) => command.run(Existing, triage::SetStatus::reopen).await,
        Command::Merge(command) => command.run(Existing, regroup::Merge::run).await,
        Command::Split(command) => command.run(Existing, regroup::Split::run).await,
        Command::Retract(command) => command.run(Existing, retract::Retract::run).await,
        Command::Override(command) => command.run(Existing, overrides::Override::run).await,
        Command::Close(command) => command.run(Existing, close::Close::run).await,
        Command::Export(command) => command.run(Existing, export::Export::run).await,
        Command::Import(command) => command.run(Create, import::Import::run).await,
        Command::Settings(command) => command.run(Create, settings::ChangeSettings::run).await,
        Command::Memory(command) => command.run(Existing, memory::Memory::run).await,
        Command::Mcp(command) => command.run(Create, mcp::Mcp::run).await,
        Command::Serve(command) => command.run().await,
        Command::Token(command) => command.run().await,
        Command::Verify(command) => command.run().await,
        Command::Checkpoint(command) => command.run().await,
        Command::Attest(command) => command.run().await,
        Command::Key(command) => command.run(),
        Command::Redact(command) => command.run().await,
        Command::Prune(command) => command.run().await,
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

// A doc comment here would show in `--help`.
#[derive(Args)]
struct JsonFlag {
    /// Print the API's answer as JSON
    #[arg(long)]
    json: bool,
}

impl JsonFlag {
    /// Prints the reply if the flag asks for it, and says whether it did.
    fn print_if_set(&self, reply: &Reply) -> anyhow::Result<bool> {
        if self.json {
            terminal::print(&crate::render::json(&reply.json()?))?;
        }
        Ok(self.json)
    }
}

/// Reads a file, or standard input for `-`.
fn read_input(path: &Path) -> anyhow::Result<Vec<u8>> {
    if path.as_os_str() == "-" {
        let mut input = Vec::new();
        std::io::stdin().read_to_end(&mut input).context("cannot read standard input")?;
        return Ok(input);
    }
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Lets clap list, complete and check a closed vocabulary.
fn word<W: Word + Send + Sync>() -> impl TypedValueParser<Value = W> {
    let spellings = W::ALL.iter().map(|word| word.as_str());
    PossibleValuesParser::new(spellings).try_map(|text| W::parse(&text))
}
