//! Runs loads that could starve other clients, each on a new server and under a cap on memory.
//!
//! Beside each, a neighbour posts small results to another project.

mod clients;
mod growth;
mod long_lived;
mod sizes;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use crate::Options;
use crate::figures::{p95, print_row};
use crate::process::Memory;
use crate::server::Server;
use crate::subject::Subject;

const MEMORY_CAP_MB: f64 = 1_000.0;
const DEADLINE: Duration = Duration::from_secs(600);
const NEIGHBOURS_PAUSE: Duration = Duration::from_millis(25);

const LOADS: [&str; 10] = [
    "long_lived",
    "rules",
    "diffs",
    "dry_runs",
    "downloads",
    "large_results",
    "repeated_results",
    "unknown_fields",
    "slow_clients",
    "paused_server",
];

/// What was measured, and its value.
type Figures = Vec<(String, String)>;

/// `names` are those of the loads to run, or none for all.
pub async fn measure(options: &Options, names: &[String], folder: &Path) -> Result<()> {
    ensure!(names.iter().all(|name| LOADS.contains(&name.as_str())), "the loads are {LOADS:?}");
    let cluster_url = options.cluster_url();
    for name in LOADS {
        if !names.is_empty() && !names.iter().any(|wanted| wanted == name) {
            continue;
        }
        let mut columns = Vec::new();
        if options.includes("sqlite") {
            columns.push(run(name, Subject::on_sqlite(name.into(), folder).await?).await?);
        }
        if let Some(url) = &cluster_url {
            columns.push(run(name, Subject::on_postgres(name.into(), url).await?).await?);
        }
        let Some(last) = columns.last() else { bail!("there is nothing to measure") };
        for (label, _) in last {
            let cell_of = |figures: &Figures| {
                let found = figures.iter().find(|(other, _)| other == label);
                found.map(|(_, cell)| cell.clone()).unwrap_or_default()
            };
            print_row(&format!("`{name}`: {label}"), columns.iter().map(cell_of));
        }
    }
    Ok(())
}

async fn run(name: &str, subject: Subject) -> Result<Figures> {
    let server = &subject.server;
    let load = async {
        match name {
            "long_lived" => long_lived::measure(&subject).await,
            "rules" => growth::suppression_rules(server).await,
            "diffs" => growth::diffs_and_declarations(server).await,
            "dry_runs" => sizes::dry_runs(server).await,
            "downloads" => clients::stalled_downloads(server).await,
            "large_results" => sizes::large_results(server, false).await,
            "repeated_results" => sizes::large_results(server, true).await,
            "unknown_fields" => sizes::unknown_fields(server).await,
            "slow_clients" => clients::slow_clients(server).await,
            _ => clients::paused_server(&subject).await,
        }
    };
    let neighbour = Neighbour::start(server);
    let mut figures = tokio::select! {
        figures = tokio::time::timeout(DEADLINE, load) => figures??,
        megabytes = passes_the_cap(server) => bail!("{name} took {megabytes:.0} MB"),
    };
    let peak = server.process.megabytes(Memory::Peak);
    let beside = format!("{:.0} ms; {peak:.0} MB", neighbour.stop()?);
    figures.push(("the neighbour's p95; peak memory".into(), beside));
    Ok(figures)
}

async fn passes_the_cap(server: &Server) -> f64 {
    loop {
        let megabytes = server.process.megabytes(Memory::Current);
        if megabytes > MEMORY_CAP_MB {
            // It may be too far gone to shut down.
            let _ = server.process.signal("KILL");
            return megabytes;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// It has a thread of its own, so that the load's client does not hold it up.
struct Neighbour {
    is_done: Arc<AtomicBool>,
    thread: std::thread::JoinHandle<Result<Vec<Duration>>>,
}

impl Neighbour {
    fn start(server: &Server) -> Self {
        let is_done = Arc::new(AtomicBool::new(false));
        let posting = post_until(server.url.clone(), is_done.clone());
        let thread = std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(posting)
        });
        Self { is_done, thread }
    }

    /// Gives the p95 of its writes, in milliseconds. One that was refused is an error.
    fn stop(self) -> Result<f64> {
        self.is_done.store(true, Ordering::Relaxed);
        let Ok(times) = self.thread.join() else { bail!("the neighbour panicked") };
        Ok(p95(&times?))
    }
}

async fn post_until(url: String, is_done: Arc<AtomicBool>) -> Result<Vec<Duration>> {
    let http = crate::server::http_client()?;
    let body = json!({"findings": [finding("src/a.rs", 1, "The lock is never released")]});
    let mut times = Vec::new();
    while times.is_empty() || !is_done.load(Ordering::Relaxed) {
        // The same review twice would be a retry, which writes nothing.
        let review = uuid::Uuid::now_v7();
        let url = format!("{url}/api/v1/projects/neighbour/reviews/{review}/results?agent=a");
        let started = Instant::now();
        http.post(url).json(&body).send().await?.error_for_status()?.bytes().await?;
        times.push(started.elapsed());
        tokio::time::sleep(NEIGHBOURS_PAUSE).await;
    }
    Ok(times)
}

fn review_path(project: &str, review: &str) -> String {
    format!("/api/v1/projects/{project}/reviews/{review}")
}

fn finding(file: &str, line: usize, description: &str) -> Value {
    json!({
        "severity": "medium",
        "category": "lint",
        "file": file,
        "line": line,
        "description": description,
    })
}

fn document(findings: impl IntoIterator<Item = Value>) -> Vec<u8> {
    json!({"findings": Vec::from_iter(findings)}).to_string().into_bytes()
}

/// Two costs in milliseconds, and how many times the second is the first.
fn compared(first: f64, second: f64) -> String {
    format!("{first:.1}, {second:.1} ms ({:.1}×)", second / first)
}

/// How often each status was given, as in `3 × 200, 97 × 503`.
fn tally(mut statuses: Vec<u16>) -> String {
    statuses.sort_unstable();
    let runs = statuses.chunk_by(|a, b| a == b);
    runs.map(|run| format!("{} × {}", run.len(), run[0])).collect::<Vec<_>>().join(", ")
}
