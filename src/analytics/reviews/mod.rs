//! How reviews end, and how long that takes.

mod digest;
mod summary;

use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

pub(super) use self::digest::OutcomeDigest;
pub use self::summary::OutcomeStatistic;
use super::{Rate, Spread};

#[derive(Debug, Serialize, ToSchema)]
pub struct ReviewStats {
    pub total: ReviewFigures,
    pub points: Vec<ReviewPoint>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReviewPoint {
    pub start: NaiveDate,
    #[serde(flatten)]
    pub figures: ReviewFigures,
}

/// A review counts where it started, and a fix where it happened.
#[derive(Debug, Serialize, ToSchema)]
pub struct ReviewFigures {
    pub reviews: u64,
    pub verdicts: VerdictCounts,
    /// Of the reviews whose first round is complete.
    pub first_round_approval: Rate,
    pub rounds_to_approval: Spread,
    pub seconds_to_fix: Spread,
    /// The same without fixes of under ten seconds, which come of results that had no date.
    pub seconds_to_dated_fix: Spread,
    /// Of the merged reviews, as each stood at its merge.
    pub merged_with_open_findings: Rate,
}

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct VerdictCounts {
    pub approved: u64,
    pub changes_needed: u64,
    pub blocking: u64,
}
