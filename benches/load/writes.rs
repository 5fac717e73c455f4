//! Measures how fast results are stored.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bare_sqlite::BareSqlite;
use crate::decisions;
use crate::figures::{Throughput, percentiles};
use crate::process::Memory;
use crate::subject::Subject;
use crate::table::Table;
use crate::workload::FINDINGS_PER_REVIEW;

const CLIENTS: usize = 8;

/// Ingest is timed over the last 100,000 findings before each size, in this many turns.
const TURNS: u64 = 5;
const REVIEWS_PER_TURN: u64 = 100;

/// After each turn, a lone client posts this many more reviews.
const LONE_REVIEWS_PER_TURN: u64 = 6;

/// What was measured of one subject, over all turns.
#[derive(Clone, Default)]
struct WriteTimes {
    throughput: Throughput,
    with_all_clients: Vec<Duration>,
    with_one_client: Vec<Duration>,
}

/// How many reviews a database of a size holds before [`measure`] posts the rest.
pub fn reviews_before(size: u64) -> u64 {
    (size / FINDINGS_PER_REVIEW).saturating_sub(TURNS * REVIEWS_PER_TURN)
}

pub async fn fill(subject: &Subject, size: u64) -> Result<()> {
    subject.ingest(reviews_before(size), CLIENTS).await?;
    decisions::make(subject).await
}

/// Posts what [`measure`] would, for a run that leaves that out.
pub async fn fill_rest(subject: &Subject) -> Result<()> {
    subject.ingest(TURNS * (REVIEWS_PER_TURN + LONE_REVIEWS_PER_TURN), CLIENTS).await?;
    decisions::make(subject).await
}

/// There is one baseline for each size, and the subjects of each engine are in that order. A shared
/// machine's speed drifts, so all take turns.
pub async fn measure(
    table: &mut Table,
    subjects: &[Subject],
    baselines: &mut [BareSqlite],
) -> Result<()> {
    let mut measured = vec![WriteTimes::default(); subjects.len()];
    for _ in 0..TURNS {
        for baseline in &mut *baselines {
            baseline.store(REVIEWS_PER_TURN).await?;
        }
        for (subject, times) in subjects.iter().zip(&mut measured) {
            take_turn(subject, times).await?;
        }
    }
    add_times(table, &measured, baselines);
    table.add_memory("Peak memory, ingesting", subjects, Memory::Peak);
    Ok(())
}

async fn take_turn(subject: &Subject, times: &mut WriteTimes) -> Result<()> {
    let started = Instant::now();
    let with_all_clients = subject.ingest(REVIEWS_PER_TURN, CLIENTS).await?;
    times.throughput.add(with_all_clients.len(), started.elapsed());
    times.with_all_clients.extend(with_all_clients);

    let with_one_client = subject.ingest(LONE_REVIEWS_PER_TURN, 1).await?;
    times.with_one_client.extend(with_one_client);
    decisions::make(subject).await
}

fn add_times(table: &mut Table, measured: &[WriteTimes], baselines: &[BareSqlite]) {
    let mut rates = Vec::new();
    for (times, baseline) in measured.iter().zip(baselines.iter().cycle()) {
        rates.push((
            times.throughput.findings_per_second(),
            baseline.throughput.findings_per_second(),
        ));
    }
    table.add("Findings a second, 8 clients", rates.iter().map(|(own, _)| format!("{own:.0}")));
    table.add("Bare SQLite at that size", rates.iter().map(|(_, bare)| format!("{bare:.0}")));
    table.add("Share of that", rates.iter().map(|(own, bare)| format!("{:.2}", own / bare)));

    let with_all_clients = measured.iter().map(|times| percentiles(&times.with_all_clients));
    table.add("One result, 8 clients", with_all_clients);
    let with_one_client = measured.iter().map(|times| percentiles(&times.with_one_client));
    table.add("One result, one client", with_one_client);
}
