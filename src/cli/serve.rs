//! `reviewdb serve` runs the HTTP server until a signal stops it.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use axum::Router;
use clap::Args;
use clap::builder::RangedU64ValueParser;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tracing_subscriber::EnvFilter;

use super::CommandResult;
use super::database::Database;
use crate::demo;
use crate::http::{self, Config};
use crate::model::Limits;
use crate::model::address::{self, AddressRule};
use crate::service::{OpenMode, Service};

/// How long requests in flight get to finish after a signal.
const SHUTDOWN_DEADLINE: Duration = Duration::from_secs(20);
const MAX_OPEN_FILES: u64 = 16_384;

/// Run the service, creating and migrating its database
#[derive(Args)]
#[command(after_help = "\
Logs go to standard error, as JSON unless that is a terminal. REVIEWDB_LOG sets the level.

Examples:
  reviewdb serve
  reviewdb serve --demo
  reviewdb serve --listen 0.0.0.0:7878 \
    --database 'postgres://reviewdb@db/reviewdb?sslmode=verify-full'")]
pub struct Serve {
    /// Anything but loopback needs a token first
    #[arg(long, env = "REVIEWDB_LISTEN", default_value = "127.0.0.1:7878", value_name = "ADDR")]
    listen: String,
    #[command(flatten)]
    database: Database,
    /// Serve months of made-up reviews from a scratch database, and leave --database alone
    #[arg(long)]
    demo: bool,
    /// Let pages of this origin call the API; may be repeated
    #[arg(long, env = "REVIEWDB_CORS_ORIGIN", value_name = "ORIGIN")]
    #[arg(value_delimiter = ',', value_parser = parse_origin)]
    cors_origin: Vec<String>,
    /// Offer the tool `triage` at /mcp also without a token that may triage
    #[arg(long)]
    allow_triage: bool,
    /// Let webhooks reach these internal addresses, such as 10.1.0.0/16
    #[arg(long, env = "REVIEWDB_WEBHOOK_ALLOW", value_name = "RANGE,…", value_parser = parse_ranges)]
    webhook_allow: Option<AddressRule>,
    #[command(flatten)]
    limits: LimitFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// Bytes a body, after decompression
    #[arg(long, env = "REVIEWDB_MAX_BODY_BYTES", value_parser = up_to(256 << 20))]
    #[arg(default_value_t = Limits::DEFAULT.body_bytes)]
    max_body_bytes: usize,
    /// Findings a result
    #[arg(long, env = "REVIEWDB_MAX_FINDINGS", value_parser = up_to(1_000_000))]
    #[arg(default_value_t = Limits::DEFAULT.findings)]
    max_findings: usize,
    /// Levels of JSON nesting
    #[arg(long, env = "REVIEWDB_MAX_NESTING", value_parser = up_to(100))]
    #[arg(default_value_t = Limits::DEFAULT.nesting)]
    max_nesting: usize,
    /// Bytes a name
    #[arg(long, env = "REVIEWDB_MAX_NAME_BYTES", value_parser = up_to(1_024))]
    #[arg(default_value_t = Limits::DEFAULT.name_bytes)]
    max_name_bytes: usize,
    /// Rounds a review
    #[arg(long, env = "REVIEWDB_MAX_ROUNDS")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    #[arg(default_value_t = Limits::DEFAULT.rounds)]
    max_rounds: u32,
    /// Occurrences a review
    #[arg(long, env = "REVIEWDB_MAX_OCCURRENCES", value_parser = up_to(4_000_000))]
    #[arg(default_value_t = Limits::DEFAULT.occurrences)]
    max_occurrences: usize,
    /// Bytes of text a review, in which what its findings repeat counts once
    #[arg(long, env = "REVIEWDB_MAX_REVIEW_BYTES", value_parser = up_to(16 << 30))]
    #[arg(default_value_t = Limits::DEFAULT.review_bytes)]
    max_review_bytes: usize,
}

impl From<LimitFlags> for Limits {
    fn from(flags: LimitFlags) -> Self {
        Self {
            body_bytes: flags.max_body_bytes,
            findings: flags.max_findings,
            nesting: flags.max_nesting,
            name_bytes: flags.max_name_bytes,
            rounds: flags.max_rounds,
            occurrences: flags.max_occurrences,
            review_bytes: flags.max_review_bytes,
        }
    }
}

fn up_to(max: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=max)
}

fn parse_ranges(list: &str) -> Result<AddressRule, String> {
    let ranges = list.split([',', ' ']).filter(|range| !range.is_empty());
    Ok(AddressRule { allowed: ranges.map(address::parse_range).collect::<Result<_, _>>()? })
}

/// Spells an origin as browsers send it, so that the two can be compared as text.
fn parse_origin(text: &str) -> Result<String, String> {
    if text == "*" {
        return Ok(text.to_owned());
    }
    match reqwest::Url::parse(text) {
        Ok(url) if url.origin().is_tuple() => Ok(url.origin().ascii_serialization()),
        _ => Err("give an origin such as https://grafana.example.com, or *".into()),
    }
}

impl Serve {
    pub async fn run(self) -> CommandResult {
        start_logging();
        let addresses: Vec<SocketAddr> = tokio::net::lookup_host(&self.listen)
            .await
            .context("--listen must be a host and a port, such as 127.0.0.1:7878")?
            .collect();

        // The demo's folder is deleted when this is dropped, so it must outlive the service.
        let demo_folder;
        let url = if self.demo {
            demo_folder = tempfile::Builder::new().prefix("reviewdb-demo-").tempdir()?;
            format!("sqlite://{}/demo.db", demo_folder.path().display())
        } else {
            self.database.url
        };
        let progress = |done, reviews| tracing::info!(done, reviews, "upgrading the database");
        let service = Service::open(&url, OpenMode::Create, self.limits.into(), progress).await?;
        let service = service.with_address_rule(self.webhook_allow.unwrap_or_default());

        let is_loopback = addresses.iter().all(|address| address.ip().is_loopback());
        if !is_loopback && !service.needs_tokens().await? {
            bail!(
                "this database has no tokens, so only loopback is served; to listen on {}, run \
                 `reviewdb token create` first",
                self.listen
            );
        }
        // Each connection is an open file, and the usual soft limit is only 1,024.
        if let Err(error) = rlimit::increase_nofile_limit(MAX_OPEN_FILES) {
            tracing::warn!(%error, "the limit on open files stays as it is");
        }
        let stop = stop_signal()?;
        let listener = TcpListener::bind(addresses.as_slice())
            .await
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        if self.demo {
            tracing::info!("filling a scratch database with demo data");
            demo::fill(&service).await?;
        }
        tracing::info!(
            url = format!("http://{}", listener.local_addr()?),
            version = env!("CARGO_PKG_VERSION"),
            "listening"
        );
        let config = Config {
            cors_origins: self.cors_origin,
            is_demo: self.demo,
            allows_mcp_triage: self.allow_triage,
        };
        let router = http::router(service.clone(), config);
        serve_until(stop, listener, router, &service).await;
        tracing::info!("stopped");
        Ok(ExitCode::SUCCESS)
    }
}

/// Serves until `stop` ends. Then it lets requests finish and closes the service, in bounded time.
async fn serve_until(
    stop: impl Future<Output = ()>,
    listener: TcpListener,
    router: Router,
    service: &Service,
) {
    // Nothing is ever sent. Dropping the sender tells the server to shut down.
    let (keep_serving, shutdown) = oneshot::channel::<()>();
    let server = tokio::spawn(http::serve(listener, router, async {
        let _ = shutdown.await;
    }));
    let deliveries = tokio::spawn(crate::webhooks::deliver(service.clone()));
    stop.await;
    // What is cut short here is still due at the next start.
    deliveries.abort();
    drop(keep_serving);

    let finish = async {
        // However the server ended, the database must still be closed.
        let _ = server.await;
        service.close().await;
    };
    if tokio::time::timeout(SHUTDOWN_DEADLINE, finish).await.is_err() {
        tracing::warn!("some requests did not finish in time");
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
        logs.init();
    } else {
        logs.json().flatten_event(true).init();
    }
}

/// Listens from the moment of the call, so that a signal during start-up also ends cleanly.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // With a handler for this signal, a file size limit fails the write and does not end the
    // process. The handler stays after its stream is dropped.
    let _file_too_large = signal(SignalKind::from_raw(libc::SIGXFSZ))?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async {
        let _ = tokio::signal::ctrl_c().await;
    })
}
