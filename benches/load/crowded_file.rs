//! Measures whether a write costs more as a project, and what it remembers of one file, grow.

use std::time::Duration;

use anyhow::{Context, Result};
use chrono::Utc;
use serde_json::{Value, json};

use crate::figures::{median, percentiles};
use crate::subject::Subject;
use crate::table::Table;
use crate::workload::{self, FINDINGS_PER_RESULT, FINDINGS_PER_REVIEW, Finding, PROJECT};

pub const SIZES: [u64; 2] = [10_000, 1_000_000];

const FILE: &str = "src/crowded.rs";
/// One in this many of a project's findings is in that file.
const CROWDED_SHARE: u64 = 100;
/// One in this many of those is dismissed and remembered.
const REMEMBERED_SHARE: usize = 10;
const CLIENTS: usize = 8;
const TIMED_WRITES: u64 = 200;
/// Seeds from here on are used by no other review.
const FIRST_SEED: u64 = 1 << 30;

pub async fn fill(subject: &Subject, size: u64) -> Result<()> {
    let crowded = size / CROWDED_SHARE;
    subject.ingest((size - crowded) / FINDINGS_PER_REVIEW, CLIENTS).await?;
    for number in 0..crowded / FINDINGS_PER_RESULT as u64 {
        let path = results_path(&format!("crowded-{number}"));
        let answer = subject.server.post_json(&path, &document(FIRST_SEED + number, true)).await?;
        let occurrences = answer["result"]["occurrences"].as_array().context("no occurrences")?;
        for occurrence in occurrences.iter().step_by(REMEMBERED_SHARE) {
            let id = occurrence["finding_id"].as_str().context("no finding")?;
            let dismissal =
                json!({"status": "dismissed", "reason": "false_positive", "remember": true});
            subject.server.patch(&format!("/api/v1/findings/{id}"), &dismissal).await?;
        }
    }
    Ok(())
}

/// `subjects` holds a small and then a large project for each database. They take turns.
pub async fn measure(table: &mut Table, subjects: &[Subject]) -> Result<()> {
    let cases = [("A result about many files", false), ("A result about the crowded file", true)];
    for (label, is_crowded) in cases {
        let mut times: Vec<Vec<Duration>> = vec![Vec::new(); subjects.len()];
        for number in 0..TIMED_WRITES {
            let path = results_path(&format!("timed-{is_crowded}-{number}"));
            let body = serde_json::to_vec(&document(2 * FIRST_SEED + number, is_crowded))?;
            for (subject, times) in subjects.iter().zip(&mut times) {
                times.push(subject.server.time_post(&path, body.clone()).await?);
            }
        }
        table.add(label, times.iter().map(|times| percentiles(times)));
        let ratios = times.chunks(SIZES.len()).flat_map(|pair| {
            [String::new(), format!("{:.2}", median(&pair[1]) / median(&pair[0]))]
        });
        table.add(&format!("{label}: the large project's median, over the small one's"), ratios);
    }
    Ok(())
}

fn results_path(review: &str) -> String {
    format!("/api/v1/projects/{PROJECT}/reviews/{review}/results?agent=security")
}

/// The first result of a review, moved into the crowded file if that is asked for.
fn document(seed: u64, is_crowded: bool) -> Value {
    let mut findings: Vec<Finding> = workload::review(seed, Utc::now()).remove(0).document.findings;
    if is_crowded {
        for finding in &mut findings {
            finding.file = FILE.into();
        }
    }
    json!({"findings": findings})
}
