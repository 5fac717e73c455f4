//! Measures how fast a newly started server answers reads, and what it takes in disk and memory.

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::figures::{percentiles, print_measured_row, print_memory_row, print_row};
use crate::process::Memory;
use crate::read_plans::{self, TimedRead};
use crate::subject::Subject;

pub async fn measure(subjects: &[Subject]) -> Result<()> {
    print_measured_row("Bytes a finding", subjects, bytes_per_finding).await?;
    print_row("Start", subjects.iter().map(startup_time));
    print_memory_row("Idle memory", subjects, Memory::Current);

    let cold_lookups = plan_lookups(subjects, 0).await?;
    time_in_turns(subjects, &cold_lookups, ", before warming").await?;
    for subject in subjects {
        subject.warm().await?;
    }
    let warm_lookups = plan_lookups(subjects, 1).await?;
    time_in_turns(subjects, &warm_lookups, "").await?;

    let reports = vec![read_plans::reports(); subjects.len()];
    time_in_turns(subjects, &reports, "").await?;
    for report in read_plans::reports() {
        let mut cells = Vec::new();
        for subject in subjects {
            let times = subject.time_reads_under_load(&report.paths).await?;
            cells.push(percentiles(&times));
        }
        print_row(&format!("{}, while results arrive", report.name), cells);
    }

    print_measured_row("CSV of all rows", subjects, time_csv_export).await?;
    print_memory_row("Peak memory, reading and exporting", subjects, Memory::Peak);
    Ok(())
}

async fn bytes_per_finding(subject: &Subject) -> Result<String> {
    Ok(subject.bytes_per_finding().await?.to_string())
}

fn startup_time(subject: &Subject) -> String {
    format!("{} ms", subject.server.startup_time.as_millis())
}

async fn time_csv_export(subject: &Subject) -> Result<String> {
    let time = subject.server.time_get("/api/v1/findings?format=csv").await?;
    Ok(format!("{:.0} s", time.as_secs_f64()))
}

/// Gives each subject a plan of its own, as their ids and cursors differ.
async fn plan_lookups(subjects: &[Subject], pass: usize) -> Result<Vec<Vec<TimedRead>>> {
    let plans = subjects
        .iter()
        .map(|subject| read_plans::lookups(&subject.server, subject.review_count.get(), pass));
    try_join_all(plans).await
}

/// Prints a row for each read, with `remark` after its name. There is one plan for each subject,
/// and the subjects take turns at every request because a shared machine's speed drifts.
async fn time_in_turns(subjects: &[Subject], plans: &[Vec<TimedRead>], remark: &str) -> Result<()> {
    for (read_index, read) in plans[0].iter().enumerate() {
        let mut times = vec![Vec::new(); subjects.len()];
        for turn in 0..read.paths.len() {
            for (subject_index, subject) in subjects.iter().enumerate() {
                let path = &plans[subject_index][read_index].paths[turn];
                times[subject_index].push(subject.server.time_get(path).await?);
            }
        }
        print_row(&format!("{}{remark}", read.name), times.iter().map(|times| percentiles(times)));
    }
    Ok(())
}
