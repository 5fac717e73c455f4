//! The two kinds of figure that statistics are made of: shares and percentiles.

use serde::Serialize;
use utoipa::ToSchema;

use super::rollup::Summary;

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

#[derive(Clone)]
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

    /// The samples must be compact.
    pub fn spread(&self) -> Spread {
        self.spread_from(0)
    }

    /// Of the values that are at least `min`.
    pub fn spread_from(&self, min: u64) -> Spread {
        let values = &self.0[self.0.partition_point(|repeated| repeated.value < min)..];
        let mut samples = 0;
        let mut sum = 0.0;
        for repeated in values {
            samples += repeated.times;
            sum += repeated.value as f64 * repeated.times as f64;
        }
        Spread {
            median: percentile(values, samples, 50),
            p90: percentile(values, samples, 90),
            mean: divide(sum, samples),
            samples,
        }
    }
}

impl Summary for Samples {
    fn absorb(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    fn compact(&mut self) {
        // This sort merges the sorted runs that have been absorbed.
        self.0.sort_by_key(|repeated| repeated.value);
        self.0.dedup_by(|later, earlier| {
            let is_repeat = later.value == earlier.value;
            if is_repeat {
                earlier.times += later.times;
            }
            is_repeat
        });
        self.0.shrink_to_fit();
    }

    fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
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
