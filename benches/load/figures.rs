//! Sums up measurements.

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
    let [p50, p95, p99] = [50, 95, 99].map(|percent| percentile(times, percent));
    format!("{p50:.1} / {p95:.1} / {p99:.1}")
}

/// In milliseconds.
pub fn median(times: &[Duration]) -> f64 {
    percentile(times, 50)
}

/// In milliseconds.
pub fn percentile(times: &[Duration], percent: usize) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted[rank - 1].as_secs_f64() * 1e3
}
