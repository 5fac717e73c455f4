//! Answers each statistic from its rollup.

use chrono_tz::Tz;

use crate::analytics::agents::{Scorecards, ScorecardsStatistic};
use crate::analytics::calendar::Interval;
use crate::analytics::hotspots::{Hotspots, HotspotsStatistic};
use crate::analytics::reviews::{OutcomeStatistic, ReviewStats};
use crate::analytics::rollup::ReviewRange;
use crate::analytics::trends::{TrendFilter, TrendStatistic, Trends};
use crate::error::Result;
use crate::model::{ReviewState, Severity, Time};
use crate::store::record::projects::ProjectScope;
use crate::store::{Store, run_blocking};

/// A calendar of more buckets than this can give enough points to hold up other requests.
const HEAVY_BUCKETS: usize = 400;

/// The reviews and the time that a statistic is about.
#[derive(Debug, Clone)]
pub struct Window {
    pub project: ProjectScope,
    pub review_state: Option<ReviewState>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub zone: Tz,
    pub interval: Interval,
}

impl Window {
    /// For statistics that count each review whole, at the time when it started.
    fn by_start(&self) -> ReviewRange<'static> {
        ReviewRange { started_since: self.since, started_until: self.until, calendar: None }
    }
}

impl Store {
    pub async fn trends(&self, window: &Window, filter: &TrendFilter) -> Result<Trends> {
        let rollup = self.rollup(window, TrendStatistic::of(filter, window.zone)).await?;
        let calendar = &rollup.calendar(window)?;
        let range = ReviewRange { calendar: Some(calendar), ..ReviewRange::default() };
        let is_heavy = calendar.starts.len() > HEAVY_BUCKETS;
        rollup
            .read(range, |sums| run_blocking(is_heavy, || Trends::of(sums, calendar, filter)))
            .await?
    }

    /// A merge counts as one with open findings if one was of `min_severity` or above.
    pub async fn review_stats(
        &self,
        window: &Window,
        min_severity: Severity,
    ) -> Result<ReviewStats> {
        let rollup = self.rollup(window, OutcomeStatistic { zone: window.zone }).await?;
        let calendar = &rollup.calendar(window)?;
        let range = ReviewRange { calendar: Some(calendar), ..ReviewRange::default() };
        rollup.read(range, |sums| ReviewStats::of(sums, calendar, min_severity)).await
    }

    /// Gives both [`Self::trends`] and [`Self::review_stats`], with the same buckets.
    pub async fn overview(
        &self,
        window: &Window,
        filter: &TrendFilter,
        min_severity: Severity,
    ) -> Result<(Trends, ReviewStats)> {
        let rollup = self.rollup(window, TrendStatistic::of(filter, window.zone)).await?;
        let calendar = &rollup.calendar(window)?;
        let range = ReviewRange { calendar: Some(calendar), ..ReviewRange::default() };
        let trends = rollup.read(range, |sums| Trends::of(sums, calendar, filter)).await??;
        let rollup = self.rollup(window, OutcomeStatistic { zone: window.zone }).await?;
        let stats =
            rollup.read(range, |sums| ReviewStats::of(sums, calendar, min_severity)).await?;
        Ok((trends, stats))
    }

    pub async fn scorecards(&self, window: &Window, with_points: bool) -> Result<Scorecards> {
        let statistic = ScorecardsStatistic { zone: with_points.then_some(window.zone) };
        let rollup = self.rollup(window, statistic).await?;
        let calendar = if with_points { Some(rollup.calendar(window)?) } else { None };
        let range = ReviewRange { calendar: calendar.as_ref(), ..window.by_start() };
        rollup.read(range, |sums| Scorecards::of(sums, range.calendar)).await
    }

    pub async fn hotspots(&self, window: &Window, limit: usize) -> Result<Hotspots> {
        let rollup = self.rollup(window, HotspotsStatistic).await?;
        rollup.read(window.by_start(), |sums| Hotspots::of(sums, limit)).await
    }
}
