//! Sums up measurements, and prints them as rows of a Markdown table.

use std::time::Duration;

use crate::workload::FINDINGS_PER_RESULT;

/// How many results were stored, and in what time.
#[derive(Default, Clone)]
pub struct Throughput {
    results: usize,
    spent: Duration,
}

impl Throughput {
    pub fn add(&mut self, results: usize, spent: Duration) {
        self.results += results;
        self.spent += spent;
    }

    pub fn findings_per_second(&self) -> f64 {
        let findings = self.results * FINDINGS_PER_RESULT;
        findings as f64 / self.spent.as_secs_f64()
    }
}

/// A cell with p50, p95 and p99, in milliseconds.
pub fn percentiles(times: &[Duration]) -> String {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    let p50 = percentile_in_milliseconds(&sorted, 50);
    let p95 = percentile_in_milliseconds(&sorted, 95);
    let p99 = percentile_in_milliseconds(&sorted, 99);
    format!("{p50:.1} / {p95:.1} / {p99:.1}")
}

/// In milliseconds.
pub fn median(times: &[Duration]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    percentile_in_milliseconds(&sorted, 50)
}

/// In milliseconds.
pub fn p95(times: &[Duration]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    percentile_in_milliseconds(&sorted, 95)
}

fn percentile_in_milliseconds(sorted: &[Duration], percent: usize) -> f64 {
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted[rank - 1].as_secs_f64() * 1e3
}

pub fn print_row(label: &str, cells: impl IntoIterator<Item = String>) {
    let cells: Vec<_> = cells.into_iter().collect();
    println!("| {label} | {} |", cells.join(" | "));
}
