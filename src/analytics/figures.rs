//! The two kinds of figure that statistics are made of: shares and percentiles.

use serde::Serialize;
use utoipa::ToSchema;

/// A share, with the sample that it rests on.
#[derive(Debug, Clone, Copy, Default, Serialize, ToSchema)]
pub struct Rate {
    /// `count / of`; null for an empty sample.
    pub rate: Option<f64>,
    pub count: u64,
    pub of: u64,
}

impl Rate {
    pub(super) fn new(count: u64, of: u64) -> Self {
        Self { rate: divide(count as f64, of), count, of }
    }
}

/// Percentiles by nearest rank; null for an empty sample.
#[derive(Debug, Clone, Copy, Default, Serialize, ToSchema)]
pub struct Spread {
    pub median: Option<u64>,
    pub p90: Option<u64>,
    pub mean: Option<f64>,
    pub samples: u64,
}

/// The measurements that a [`Spread`] is worked out from.
#[derive(Clone, Default)]
pub(super) struct Samples(Vec<RepeatedValue>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct RepeatedValue {
    value: u64,
    times: u64,
}

impl Samples {
    pub fn add(&mut self, value: u64) {
        self.add_repeated(value, 1);
    }

    pub fn add_repeated(&mut self, value: u64, times: u64) {
        self.0.push(RepeatedValue { value, times });
    }

    pub fn into_spread(self) -> Spread {
        let mut values = self.0;
        values.sort_unstable();
        let mut samples = 0;
        let mut sum = 0.0;
        for repeated in &values {
            samples += repeated.times;
            sum += repeated.value as f64 * repeated.times as f64;
        }
        Spread {
            median: percentile(&values, samples, 50),
            p90: percentile(&values, samples, 90),
            mean: divide(sum, samples),
            samples,
        }
    }
}

/// The lowest value that at least `percent` of the samples do not exceed.
fn percentile(sorted: &[RepeatedValue], samples: u64, percent: u64) -> Option<u64> {
    let mut seen = 0;
    for repeated in sorted {
        seen += repeated.times;
        if seen * 100 >= samples * percent {
            return Some(repeated.value);
        }
    }
    None
}

/// `None` where there is nothing to divide by.
pub(super) fn divide(total: f64, count: u64) -> Option<f64> {
    if count == 0 { None } else { Some(total / count as f64) }
}
