use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use axum::serve::ListenerExt;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use super::{DatabaseUrl, Outcome};
use crate::api::{self, Config};
use crate::model::Limits;
use crate::store::{Missing, Store};

/// How long requests in flight get to finish after a signal.
const GRACE: Duration = Duration::from_secs(20);

/// Run the service, creating and migrating its database
#[derive(Args)]
#[command(
    after_help = "Logs go to standard error, as JSON unless that is a terminal. REVIEWDB_LOG sets the level.

Examples:
  reviewdb serve
  reviewdb serve --demo
  reviewdb serve --listen 0.0.0.0:7878 --database 'postgres://reviewdb@db/reviewdb?sslmode=verify-full'"
)]
pub struct Serve {
    /// Anything but loopback needs a token first
    #[arg(long, env = "REVIEWDB_LISTEN", default_value = "127.0.0.1:7878", value_name = "ADDR")]
    listen: String,
    #[command(flatten)]
    database: DatabaseUrl,
    /// Serve months of made-up reviews from a scratch database, and leave --database alone
    #[arg(long)]
    demo: bool,
    /// Let pages of this origin call the API; may be repeated
    #[arg(long, env = "REVIEWDB_CORS_ORIGIN", value_delimiter = ',', value_name = "ORIGIN", value_parser = origin)]
    cors_origin: Vec<String>,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Bytes a body, after decompression
    #[arg(long, env = "REVIEWDB_MAX_BODY_BYTES", default_value_t = Limits::DEFAULT.body_bytes, value_parser = up_to(256 << 20))]
    max_body_bytes: usize,
    /// Findings a result
    #[arg(long, env = "REVIEWDB_MAX_FINDINGS", default_value_t = Limits::DEFAULT.findings, value_parser = up_to(1_000_000))]
    max_findings: usize,
    /// Levels of JSON nesting
    #[arg(long, env = "REVIEWDB_MAX_NESTING", default_value_t = Limits::DEFAULT.nesting, value_parser = up_to(100))]
    max_nesting: usize,
    /// Bytes a name
    #[arg(long, env = "REVIEWDB_MAX_NAME_BYTES", default_value_t = Limits::DEFAULT.name_bytes, value_parser = up_to(1_024))]
    max_name_bytes: usize,
    /// Rounds a review
    #[arg(long, env = "REVIEWDB_MAX_ROUNDS", default_value_t = Limits::DEFAULT.rounds, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    max_rounds: u32,
    /// Occurrences a review
    #[arg(long, env = "REVIEWDB_MAX_OCCURRENCES", default_value_t = Limits::DEFAULT.occurrences, value_parser = up_to(4_000_000))]
    max_occurrences: usize,
}

fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

fn origin(text: &str) -> Result<String, String> {
    let parsed =
        reqwest::Url::parse(text).ok().map(|url| url.origin()).filter(|origin| origin.is_tuple());
    let wildcard = (text == "*").then(|| text.to_owned());
    wildcard
        .or(parsed.map(|origin| origin.ascii_serialization()))
        .ok_or("give an origin such as https://grafana.example.com, or *".into())
}

impl Serve {
    pub async fn run(self) -> Outcome {
        start_logging();
        let LimitFlags {
            max_body_bytes: body_bytes,
            max_findings: findings,
            max_nesting: nesting,
            max_name_bytes: name_bytes,
            max_rounds: rounds,
            max_occurrences: occurrences,
        } = self.limits;
        let limits = Limits { body_bytes, findings, nesting, name_bytes, rounds, occurrences };
        let addresses: Vec<_> = tokio::net::lookup_host(&self.listen)
            .await
            .context("--listen must be a host and a port, such as 127.0.0.1:7878")?
            .collect();
        let scratch = self
            .demo
            .then(|| tempfile::Builder::new().prefix("reviewdb-demo-").tempdir())
            .transpose()?;
        let url = scratch.as_ref().map_or(self.database.database, |folder| {
            format!("sqlite://{}/demo.db", folder.path().display())
        });
        let store = Store::open(&url, Missing::Create, limits).await?;
        if !addresses.iter().all(|address| address.ip().is_loopback())
            && !store.needs_tokens().await?
        {
            bail!(
                "this database has no tokens, so only loopback is served; to listen on {}, run `reviewdb token create` first",
                self.listen
            );
        }
        let stop = stop_signal()?;
        let listener = TcpListener::bind(&*addresses)
            .await
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        if self.demo {
            tracing::info!("filling a scratch database with demo data");
            crate::demo::fill(&store).await?;
        }
        tracing::info!(
            url = format!("http://{}", listener.local_addr()?),
            version = env!("CARGO_PKG_VERSION"),
            "listening"
        );
        let router = api::router(
            store.clone(),
            Config { cors_origins: self.cors_origin, is_demo: self.demo },
        );
        // Without this, a reply written in two parts waits for the client's delayed acknowledgement.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let (stopping, told_to_stop) = tokio::sync::oneshot::channel::<()>();
        let serving = axum::serve(listener, router)
            .with_graceful_shutdown(async { drop(told_to_stop.await) });
        let serving = tokio::spawn(serving.into_future());
        stop.await;
        drop(stopping);
        if tokio::time::timeout(GRACE, async { (serving.await, store.close().await) })
            .await
            .is_err()
        {
            tracing::warn!("some requests did not finish in time");
        }
        tracing::info!("stopped");
        Ok(ExitCode::SUCCESS)
    }
}

fn start_logging() {
    let filter = EnvFilter::try_from_env("REVIEWDB_LOG")
        .unwrap_or_else(|_| EnvFilter::new("warn,reviewdb=info"));
    // On a full disk the log fails too, and saying so on the same stream would panic.
    let logs = tracing_subscriber::fmt()
        .log_internal_errors(false)
        .with_env_filter(filter)
        .with_target(false)
        .with_writer(std::io::stderr);
    if std::io::stderr().is_terminal() {
        logs.init()
    } else {
        logs.json().flatten_event(true).init()
    }
}

/// Listens from now on, so that a signal during start-up also ends cleanly.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // A file size limit then fails the write, where it would have ended the process.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
