//! `scripts/postgres with cargo bench`. `docs/performance.md` explains the figures.

mod peers;
mod reads;
mod server;
mod workload;

use std::cell::Cell;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use chrono::Utc;
use clap::Parser;
use futures_util::future::try_join_all;
use sqlx::Connection;

use self::server::Server;
use self::workload::{FINDINGS_A_RESULT, PROJECT};

const CLIENTS: usize = 8;
/// Ingest is timed over the last findings before each size.
const WINDOW: u64 = 100_000;

#[derive(Parser)]
struct Options {
    /// The numbers of reported findings to measure at
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    sizes: Vec<u64>,
    /// Measure only this database
    #[arg(long, value_parser = ["sqlite", "postgres"])]
    only: Option<String>,
    /// Also measure CodeChecker, which must be on the PATH
    #[arg(long)]
    codechecker: bool,
    /// Keep the SQLite database in this empty folder
    #[arg(long)]
    keep: Option<std::path::PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (options, scratch) = (Options::parse(), tempfile::tempdir()?);
    let folder = options.keep.as_deref().unwrap_or(scratch.path());
    let baseline = peers::bare_sqlite(scratch.path(), WINDOW).await?;
    println!("bare SQLite: {baseline:.0} findings/s");
    if options.codechecker {
        println!(
            "CodeChecker: {:.0} findings/s, about half of whose time is its command line's",
            peers::codechecker(scratch.path())?
        );
    }
    let sqlite = Some(format!("sqlite://{}/reviewdb.db", folder.display()));
    for (name, url) in [("sqlite", sqlite), ("postgres", std::env::var("REVIEWDB_TEST_POSTGRES").ok())] {
        match url {
            _ if options.only.as_deref().is_some_and(|only| only != name) => {}
            Some(url) => run(name, &url, &options.sizes, baseline, scratch.path()).await?,
            None => println!("{name}: skipped; run `scripts/postgres with cargo bench`"),
        }
    }
    Ok(())
}

async fn run(name: &str, url: &str, sizes: &[u64], baseline: f64, scratch: &Path) -> Result<()> {
    let next_review = Cell::new(0);
    for &size in sizes {
        println!("\n{name} at {size} findings");
        let (server, reviews) = (Server::start(url).await?, workload::reviews_for(size));
        ingest(&server, &next_review, reviews.saturating_sub(workload::reviews_for(WINDOW)), CLIENTS).await?;
        let started = Instant::now();
        let times = ingest(&server, &next_review, reviews, CLIENTS).await?;
        let rate = (times.len() * FINDINGS_A_RESULT) as f64 / started.elapsed().as_secs_f64();
        println!(
            "  ingest, {CLIENTS} clients: {rate:.0} findings/s, {:.2} of bare SQLite; {}",
            rate / baseline,
            spread(times)
        );
        println!("  one result, one client: {}", spread(ingest(&server, &next_review, reviews + 20, 1).await?));
        println!("  peak memory while ingesting: {:.0} MB", server.process.megabytes("VmHWM"));
        drop(server);
        analyze(url).await?;
        println!("  stored: {} bytes a finding", bytes_stored(url).await? / (next_review.get() * 200));
        let server = Server::start(url).await?;
        println!(
            "  start: {} ms; idle memory: {:.0} MB",
            server.started_in.as_millis(),
            server.process.megabytes("VmRSS")
        );
        for (read, paths) in reads::lookups(&server, reviews).await?.into_iter().chain(reads::reports()) {
            println!("  {read}: {}", spread(time_each(&server, &paths).await?));
        }
        for (read, paths) in reads::reports() {
            println!("  {read}, while results arrive: {}", spread(under_load(&server, &next_review, &paths).await?));
        }
        let export = server.get("/api/v1/findings?format=csv").await?;
        println!(
            "  CSV of all rows: {:.1} s; peak memory after all reads: {:.0} MB",
            export.as_secs_f64(),
            server.process.megabytes("VmHWM")
        );
    }
    let copy = format!("sqlite://{}/copy-of-{name}.db", scratch.display());
    for (what, arguments) in [
        ("verify", &["verify", "--database", url][..]),
        ("copy to SQLite and verify", &["copy", "--database", url, "--to", &copy]),
    ] {
        let (seconds, megabytes) = server::measure(arguments).await?;
        println!("  {what}: {seconds:.0} s, peak memory {megabytes:.0} MB");
    }
    one_large_file(&Server::start(url).await?).await
}

/// Posts reviews up to a number. Each client takes the next one, and posts its results in order.
async fn ingest(server: &Server, next_review: &Cell<u64>, until: u64, clients: usize) -> Result<Vec<Duration>> {
    let client = async |_| -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        while next_review.get() < until {
            for post in workload::review(next_review.replace(next_review.get() + 1), Utc::now()) {
                times.push(server.post(&post).await?);
            }
        }
        Ok(times)
    };
    Ok(try_join_all((0..clients).map(client)).await?.concat())
}

async fn time_each(server: &Server, paths: &[String]) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    for path in paths {
        times.push(server.get(path).await?);
    }
    Ok(times)
}

/// Times reads while one client posts results as fast as it can.
async fn under_load(server: &Server, next_review: &Cell<u64>, paths: &[String]) -> Result<Vec<Duration>> {
    tokio::select! {
        times = time_each(server, paths) => times,
        load = ingest(server, next_review, next_review.get() + 2_000, 1) => load.and(None.context("the reads outlasted the load")),
    }
}

/// Matches a second result of 10,000 reworded findings, all in one file, against a first.
async fn one_large_file(server: &Server) -> Result<()> {
    let posts = (0..).flat_map(|number| workload::review(number * 3, Utc::now()).into_iter().take(1));
    let mut findings: Vec<_> = posts.flat_map(|post| post.document.findings).take(10_000).collect();
    let mut took = Duration::ZERO;
    for agent in ["first", "second"] {
        for (finding, number) in findings.iter_mut().zip(0..) {
            (finding.file, finding.line, finding.id) =
                ("src/large.rs".into(), number * 3 + agent.len() as u32, format!("F{number}"));
            finding.description = format!("{agent} {}", &finding.description[..finding.description.len() - 20]);
        }
        let body = serde_json::to_vec(&serde_json::json!({"findings": findings}))?;
        took =
            server.time(&format!("/api/v1/projects/{PROJECT}/reviews/large/results?agent={agent}"), Some(body)).await?;
    }
    let review: serde_json::Value =
        server.send(&format!("/api/v1/projects/{PROJECT}/reviews/large"), None).await?.json().await?;
    println!(
        "  10,000 findings matched against 10,000 in one file: {:.2} s, giving {}",
        took.as_secs_f64(),
        review["total_findings"]
    );
    Ok(())
}

/// Years of reviews arrive here in minutes, before PostgreSQL's autovacuum has caught up.
async fn analyze(url: &str) -> Result<()> {
    if url.starts_with("postgres") {
        sqlx::raw_sql("VACUUM ANALYZE").execute(&mut sqlx::PgConnection::connect(url).await?).await?;
    }
    Ok(())
}

async fn bytes_stored(url: &str) -> Result<u64> {
    let Some(file) = url.strip_prefix("sqlite://") else {
        let size = sqlx::query_scalar::<_, i64>("SELECT pg_database_size(current_database())");
        return Ok(size.fetch_one(&mut sqlx::PgConnection::connect(url).await?).await? as u64);
    };
    Ok(std::fs::metadata(file)?.len())
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let at = |percent: usize| {
        times
            .get((times.len() * percent).div_ceil(100).saturating_sub(1))
            .map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
    };
    format!("p50 {:.1}, p95 {:.1}, p99 {:.1} ms", at(50), at(95), at(99))
}
