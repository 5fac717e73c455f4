//! Runs loads that could starve other clients, each on a new server and under a cap on memory.
//!
//! Beside each, a neighbour posts small results to another project.

mod clients;
mod growth;
mod long_lived;
mod neighbour;
mod requests;
mod sizes;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use self::neighbour::Neighbour;
use crate::Options;
use crate::process::Memory;
use crate::server::Server;
use crate::subject::Subject;
use crate::table::print_row;

const MEMORY_CAP_MB: f64 = 1_000.0;
const DEADLINE: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Load {
    LongLived,
    Rules,
    Diffs,
    DryRuns,
    Downloads,
    LargeResults,
    RepeatedResults,
    UnknownFields,
    SlowClients,
    PausedServer,
}

/// What was measured, and its value.
type Figures = Vec<(String, String)>;

/// Where no load is named, all are run.
pub async fn measure(options: &Options, named: &[Load], folder: &Path) -> Result<()> {
    let cluster_url = options.cluster_url();
    let loads = if named.is_empty() { Load::value_variants() } else { named };
    for &load in loads {
        let name = load.to_possible_value().context("a load has no name")?.get_name().to_owned();
        let mut columns = Vec::new();
        if options.includes("sqlite") {
            columns.push(run(load, Subject::on_sqlite(name.clone(), folder).await?).await?);
        }
        if let Some(url) = &cluster_url {
            columns.push(run(load, Subject::on_postgres(name.clone(), url).await?).await?);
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

async fn run(load: Load, subject: Subject) -> Result<Figures> {
    let server = &subject.server;
    let measuring = async {
        match load {
            Load::LongLived => long_lived::measure(&subject).await,
            Load::Rules => growth::suppression_rules(server).await,
            Load::Diffs => growth::diffs_and_declarations(server).await,
            Load::DryRuns => sizes::dry_runs(server).await,
            Load::Downloads => clients::stalled_downloads(server).await,
            Load::LargeResults => sizes::large_results(server, false).await,
            Load::RepeatedResults => sizes::large_results(server, true).await,
            Load::UnknownFields => sizes::unknown_fields(server).await,
            Load::SlowClients => clients::slow_clients(server).await,
            Load::PausedServer => clients::paused_server(&subject).await,
        }
    };
    let neighbour = Neighbour::start(server);
    let mut figures = tokio::select! {
        figures = tokio::time::timeout(DEADLINE, measuring) => figures??,
        megabytes = passes_the_cap(server) => bail!("{load:?} took {megabytes:.0} MB"),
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
