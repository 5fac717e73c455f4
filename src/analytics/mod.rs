//! Trends and statistics.
//!
//! Each write boils its review down to a few small digests, and a query folds the digests of the reviews in its
//! scope. No row is shared between reviews, a merge restates the past by rewriting one digest, and every filter and
//! time zone costs the same. Digests are stored and sealed, so their fields never change: new figures get a new [`Kind`].

pub mod agents;
pub mod calendar;
pub mod hotspots;
pub mod reviews;
pub mod trends;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::ledger::Ledger;

/// A digest's position among those of its review.
#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Moves,
    /// The moves of the findings that are open now, for ranges that begin after the review's last move.
    Backlog,
    Outcome,
    Scorecards,
    Hotspots,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Digest {
    pub body: Vec<u8>,
}

/// In the order of [`Kind`].
pub fn digests(ledger: &Ledger) -> [Digest; 5] {
    let (moves, backlog) = trends::digests(ledger);
    [
        pack(&moves),
        pack(&backlog),
        pack(&reviews::digest(ledger)),
        pack(&agents::digest(ledger)),
        pack(&hotspots::digest(ledger)),
    ]
}

fn pack(value: &impl Serialize) -> Digest {
    Digest {
        body: postcard::to_allocvec(value).expect("digests hold only what postcard can write"),
    }
}

fn unpack<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    postcard::from_bytes(body)
        .map_err(|why| Error::internal(format!("a stored digest cannot be read: {why}")))
}

/// A share, with the sample that it rests on.
#[derive(Debug, Clone, Copy, Default, Serialize, ToSchema)]
pub struct Rate {
    /// `count / of`; null for an empty sample.
    pub rate: Option<f64>,
    pub count: u64,
    pub of: u64,
}

impl Rate {
    fn new(count: u64, of: u64) -> Self {
        Self { rate: (of > 0).then(|| count as f64 / of as f64), count, of }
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

impl Spread {
    /// Takes each value with the number of times that it occurs.
    fn of(values: &mut [(u64, u64)]) -> Self {
        values.sort_unstable();
        let samples: u64 = values.iter().map(|(_, times)| times).sum();
        let percentile = |percent: u64| {
            let mut seen = 0;
            let reached = values.iter().find(|(_, times)| {
                seen += times;
                seen * 100 >= samples * percent
            });
            reached.map(|&(value, _)| value)
        };
        let sum: f64 = values.iter().map(|&(value, times)| value as f64 * times as f64).sum();
        Self {
            median: percentile(50),
            p90: percentile(90),
            mean: (samples > 0).then(|| sum / samples as f64),
            samples,
        }
    }
}

/// The value under a name, which is copied only on its first use.
fn slot<'m, T: Default>(map: &'m mut rustc_hash::FxHashMap<String, T>, name: &str) -> &'m mut T {
    if !map.contains_key(name) {
        map.insert(name.to_owned(), T::default());
    }
    map.get_mut(name).expect("it was just inserted")
}

/// Each distinct value, in order, with the number of times that it occurs.
fn tally<T: Ord + Copy>(mut values: Vec<T>) -> Vec<(T, u32)> {
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect()
}
