//! Scorecards: what became of each agent's findings, and what they cost.

mod digest;
mod resolution;
mod summary;

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

pub(super) use self::digest::ScorecardsDigest;
pub(super) use self::resolution::ResolutionDigest;
pub use self::summary::ScorecardsStatistic;
use super::{Rate, Spread};

#[derive(Debug, Serialize, ToSchema)]
pub struct Scorecards {
    pub agents: Vec<Scorecard>,
    /// Results that name no model are left out.
    pub models: Vec<Scorecard>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Scorecard {
    pub name: String,
    pub reviews: u64,
    #[serde(flatten)]
    pub outcomes: FindingOutcomes,
    /// Of its findings in merged reviews, those that had been fixed at the time of the merge.
    pub resolution: Rate,
    /// Findings that no other reported, and that are no false positives.
    pub alone: Rate,
    /// Its findings that each other one reported too.
    pub overlap: BTreeMap<String, Rate>,
    /// Under `high`, `medium`, `low` and `unstated`.
    pub by_confidence: BTreeMap<String, FindingOutcomes>,
    /// Of all its results, superseded ones included.
    pub failures: Rate,
    pub duration_ms: Spread,
    pub cost: Cost,
    /// With `interval`: the buckets in which one of its reviews started, the earliest first.
    pub points: Vec<ScorecardPoint>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ScorecardPoint {
    pub start: NaiveDate,
    pub reviews: u64,
    #[serde(flatten)]
    pub outcomes: FindingOutcomes,
    pub resolution: Rate,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FindingOutcomes {
    /// Distinct findings, however often each was repeated.
    pub reported: u64,
    pub fixed: Rate,
    pub false_positive: Rate,
    pub dismissed: Rate,
    pub open: Rate,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Cost {
    pub total_usd: f64,
    /// The results that stated a cost.
    pub results: u64,
    /// The fixed findings of the reviews that those results are in.
    pub fixed: u64,
    pub usd_per_fixed: Option<f64>,
}
