//! Measures how fast a newly started server answers reads, and what it takes in disk and memory.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::figures::percentiles;
use crate::process::Memory;
use crate::read_plans::{self, TimedRead};
use crate::subject::Subject;
use crate::table::Table;

pub async fn measure(table: &mut Table, subjects: &[Subject]) -> Result<()> {
    table.measure("Bytes a finding", subjects, bytes_per_finding).await?;
    table.add("Start", subjects.iter().map(startup_time));
    table.add_memory("Idle memory", subjects, Memory::Current);

    for subject in subjects {
        subject.warm().await?;
    }
    let lookups = subjects.iter().map(|it| read_plans::lookups(&it.server, it.review_count.get()));
    time_in_turns(table, subjects, &try_join_all(lookups).await?).await?;

    let reports = try_join_all(subjects.iter().map(|it| read_plans::reports(&it.server))).await?;
    let mut slowest_first = Vec::new();
    for (subject, reports) in subjects.iter().zip(&reports) {
        slowest_first.push(slowest_first_answer(subject, reports).await?);
    }
    table.add("The slowest first answer of those below", slowest_first);
    for (index, report) in reports[0].iter().enumerate() {
        let mut cells = Vec::new();
        for (subject, reports) in subjects.iter().zip(&reports) {
            cells.push(percentiles(&subject.time_reads_under_load(&reports[index].paths).await?));
        }
        table.add(&format!("{}, while results arrive", report.name), cells);
    }
    table.add_memory("Peak memory, reading", subjects, Memory::Peak);
    Ok(())
}

/// The first request for a statistic makes its rollup.
async fn slowest_first_answer(subject: &Subject, reports: &[TimedRead]) -> Result<String> {
    let paths: BTreeSet<_> = reports.iter().flat_map(|report| &report.paths).collect();
    let mut slowest = Duration::ZERO;
    for path in paths {
        slowest = slowest.max(subject.server.time_get(path).await?);
    }
    Ok(format!("{} ms", slowest.as_millis()))
}

async fn bytes_per_finding(subject: &Subject) -> Result<String> {
    Ok(subject.bytes_per_finding().await?.to_string())
}

fn startup_time(subject: &Subject) -> String {
    format!("{} ms", subject.server.startup_time.as_millis())
}

/// There is one plan for each subject, as their ids and cursors differ. The subjects take turns at
/// every request, because a shared machine's speed drifts.
async fn time_in_turns(
    table: &mut Table,
    subjects: &[Subject],
    plans: &[Vec<TimedRead>],
) -> Result<()> {
    for (read_index, read) in plans[0].iter().enumerate() {
        let mut times = vec![Vec::new(); subjects.len()];
        for turn in 0..read.paths.len() {
            for (subject_index, subject) in subjects.iter().enumerate() {
                let path = &plans[subject_index][read_index].paths[turn];
                times[subject_index].push(subject.server.time_get(path).await?);
            }
        }
        table.add(read.name, times.iter().map(|times| percentiles(times)));
    }
    Ok(())
}
