//! Measures how fast results are stored.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bare_sqlite::BareSqlite;
use crate::figures::{Throughput, percentiles, print_memory_row, print_row};
use crate::process::Memory;
use crate::subject::Subject;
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

/// Fills a database to `size` findings, less those that [`measure`] will post.
pub async fn fill(subject: &Subject, size: u64) -> Result<()> {
    let reviews = (size / FINDINGS_PER_REVIEW).saturating_sub(TURNS * REVIEWS_PER_TURN);
    subject.ingest(reviews, CLIENTS).await?;
    Ok(())
}

/// A shared machine's speed drifts, so the subjects and bare SQLite take turns.
pub async fn measure(subjects: &[Subject], scratch: &Path) -> Result<()> {
    let mut bare_sqlite = BareSqlite::create(&scratch.join("bare.db")).await?;
    let mut baseline = Throughput::default();
    let mut measured = vec![WriteTimes::default(); subjects.len()];
    for turn in 0..TURNS {
        let first_review = turn * REVIEWS_PER_TURN;
        bare_sqlite.store(first_review..first_review + REVIEWS_PER_TURN, &mut baseline).await?;
        for (subject, times) in subjects.iter().zip(&mut measured) {
            take_turn(subject, times).await?;
        }
    }
    print_times(&measured, &baseline);
    print_memory_row("Peak memory, ingesting", subjects, Memory::Peak);
    Ok(())
}

async fn take_turn(subject: &Subject, times: &mut WriteTimes) -> Result<()> {
    let started = Instant::now();
    let with_all_clients = subject.ingest(REVIEWS_PER_TURN, CLIENTS).await?;
    times.throughput.add(with_all_clients.len(), started.elapsed());
    times.with_all_clients.extend(with_all_clients);

    let with_one_client = subject.ingest(LONE_REVIEWS_PER_TURN, 1).await?;
    times.with_one_client.extend(with_one_client);
    Ok(())
}

fn print_times(measured: &[WriteTimes], baseline: &Throughput) {
    let rates: Vec<_> =
        measured.iter().map(|times| times.throughput.findings_per_second()).collect();
    print_row("Findings a second, 8 clients", rates.iter().map(|rate| format!("{rate:.0}")));

    let bare_rate = baseline.findings_per_second();
    let shares = rates.iter().map(|rate| format!("{:.2}", rate / bare_rate));
    print_row(&format!("Share of bare SQLite ({bare_rate:.0})"), shares);

    let with_all_clients = measured.iter().map(|times| percentiles(&times.with_all_clients));
    print_row("One result, 8 clients", with_all_clients);
    let with_one_client = measured.iter().map(|times| percentiles(&times.with_one_client));
    print_row("One result, one client", with_one_client);
}
