//! Times, summed up.

use std::time::Duration;

use crate::workload::FINDINGS_A_RESULT;

#[derive(Default, Clone)]
pub struct Pace {
    results: usize,
    spent: Duration,
}

impl Pace {
    pub fn add(&mut self, results: usize, spent: Duration) {
        (self.results, self.spent) = (self.results + results, self.spent + spent);
    }

    pub fn findings_a_second(&self) -> f64 {
        (self.results * FINDINGS_A_RESULT) as f64 / self.spent.as_secs_f64()
    }
}

/// p50, p95 and p99, in milliseconds.
pub fn spread(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e3;
    format!("{:.1} / {:.1} / {:.1}", at(50), at(95), at(99))
}

/// One line of a Markdown table.
pub fn line(measure: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {measure} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}
