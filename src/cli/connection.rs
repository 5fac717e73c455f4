//! The flags that say where a command's calls go: to a server, or to a database that it opens.

use clap::Args;

use super::{CommandResult, terminal};
use crate::client::{Client, Server};
use crate::http::{self, Config};
use crate::model::Limits;
use crate::service::{Caller, OpenMode, Service};

// A command with those flags. A doc comment here would show in `--help`.
#[derive(Args)]
pub struct Connected<Command: Args> {
    #[command(flatten)]
    command: Command,
    /// The server's address
    #[arg(long, env = "REVIEWDB_URL", hide_env_values = true, help_heading = "Server")]
    #[arg(default_value = "http://127.0.0.1:7878")]
    url: String,
    /// An access token; the variable keeps it out of the process list
    #[arg(long, env = "REVIEWDB_TOKEN", hide_env_values = true, help_heading = "Server")]
    token: Option<String>,
    /// How often to try again while the server is unreachable or busy
    #[arg(long, default_value_t = 5, help_heading = "Server")]
    retries: u32,
    /// Work on sqlite://FILE or postgres://… itself, with no server
    // It has no variable, as a machine that sets one for `serve` also runs clients with tokens.
    #[arg(long, value_name = "URL", help_heading = "Server")]
    database: Option<String>,
}

impl<Command: Args> Connected<Command> {
    /// `mode` says whether the command may create the database.
    pub async fn run(
        self,
        mode: OpenMode,
        run: impl AsyncFnOnce(Command, &Client) -> CommandResult,
    ) -> CommandResult {
        let Some(database) = &self.database else {
            let client = Client::of_server(Server::new(&self.url, self.token.as_deref())?);
            return run(self.command, &client.with_retries(self.retries, terminal::warn)).await;
        };
        // The cause of an internal error is only logged.
        let logs = tracing_subscriber::fmt().with_max_level(tracing::Level::ERROR);
        logs.without_time().with_ansi(false).with_writer(std::io::stderr).init();
        let service =
            Service::open(database, mode, Limits::DEFAULT, terminal::note_upgrade).await?;
        let routes = http::router(service.clone(), Config::default());
        let client = Client::in_process(routes, Caller::local());
        let result = run(self.command, &client.with_retries(self.retries, terminal::warn)).await;
        service.close().await;
        result
    }
}
