//! Findings opened and closed over time.

mod digest;
mod series;
mod summary;

use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

pub(super) use self::digest::TrendDigest;
pub use self::summary::TrendStatistic;
use crate::model::Severity;
use crate::model::words::words;

words! {
    GroupBy { Severity = "severity", Category = "category", Agent = "agent", Project = "project" }
}

/// Which findings a trend counts, and how it divides them into series.
#[derive(Debug, Default)]
pub struct TrendFilter {
    /// Empty for all.
    pub severities: Vec<Severity>,
    pub category: Option<String>,
    pub agent: Option<String>,
    pub group_by: Option<GroupBy>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Trends {
    pub series: Vec<Series>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Series {
    /// Null without `group_by`.
    pub group: Option<String>,
    pub points: Vec<Point>,
}

impl Series {
    /// The backlog before the first point's findings opened or closed.
    pub fn open_at_start(&self) -> i64 {
        let Some(first) = self.points.first() else { return 0 };
        first.open - first.opened - first.reopened + first.fixed + first.absent + first.dismissed
    }

    pub fn open_at_end(&self) -> i64 {
        self.points.last().map_or(0, |last| last.open)
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Point {
    pub start: NaiveDate,
    pub opened: i64,
    pub reopened: i64,
    pub fixed: i64,
    pub absent: i64,
    pub dismissed: i64,
    /// The backlog at the bucket's end.
    pub open: i64,
}
