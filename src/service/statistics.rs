//! Trends and statistics over many reviews.

use serde::Deserialize;
use utoipa::IntoParams;

use super::input::parse_words;
use super::paging::check_limit;
use super::{Caller, ListFormat, Operation, Service, access};
use crate::analytics::agents::Scorecards;
use crate::analytics::calendar::Interval;
use crate::analytics::hotspots::Hotspots;
use crate::analytics::recurring::Recurring;
use crate::analytics::reviews::ReviewStats;
use crate::analytics::trends::{GroupBy, TrendFilter, Trends};
use crate::error::Result;
use crate::model::zone::{parse_instant, parse_zone};
use crate::model::{ReviewState, Severity, names};
use crate::store::Window;

const DEFAULT_HOTSPOTS: usize = 20;

/// The reviews and the time that a statistic is about.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StatisticsQuery {
    pub project: Option<String>,
    pub review_state: Option<ReviewState>,
    /// A date or a timestamp, inclusive. By default, the earliest review.
    pub since: Option<String>,
    /// Exclusive. By default, now.
    pub until: Option<String>,
    /// The IANA time zone in which days begin. `UTC` by default.
    #[param(example = "Europe/Paris")]
    pub tz: Option<String>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Buckets {
    /// `day` by default.
    pub interval: Option<Interval>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ScorecardBuckets {
    /// Gives each scorecard its `points`.
    pub interval: Option<Interval>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TrendQuery {
    /// Series by agent overlap, as a finding counts for each of its agents.
    pub group_by: Option<GroupBy>,
    /// One or more, with commas between.
    pub severity: Option<String>,
    pub category: Option<String>,
    pub agent: Option<String>,
    /// `csv` gives flat rows.
    pub format: Option<ListFormat>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TopLimit {
    /// For each list. 20 by default.
    #[param(minimum = 1, maximum = 500)]
    pub limit: Option<usize>,
}

#[derive(Debug, Default, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SeverityFloor {
    /// `merged_with_open_findings` leaves out milder findings.
    pub min_severity: Option<Severity>,
}

impl Service {
    /// Counts the findings that opened and closed over time.
    pub async fn trends(
        &self,
        caller: &Caller,
        query: &StatisticsQuery,
        buckets: Buckets,
        series: &TrendQuery,
    ) -> Result<Trends> {
        access::authorise(caller, Operation::ReadStatistics)?;
        let filter = self.trend_filter(series)?;
        let window = self.window(caller, query, buckets)?;
        self.store.trends(&window, &filter).await
    }

    /// Gives verdicts, rounds to approval and time to fix, over time.
    pub async fn review_stats(
        &self,
        caller: &Caller,
        query: &StatisticsQuery,
        buckets: Buckets,
        floor: SeverityFloor,
    ) -> Result<ReviewStats> {
        access::authorise(caller, Operation::ReadStatistics)?;
        let window = self.window(caller, query, buckets)?;
        self.store.review_stats(&window, floor.min_severity.unwrap_or(Severity::Info)).await
    }

    /// Gives both [`Self::trends`] and [`Self::review_stats`], with the same buckets.
    pub async fn overview(
        &self,
        caller: &Caller,
        query: &StatisticsQuery,
        buckets: Buckets,
        series: &TrendQuery,
        min_severity: Severity,
    ) -> Result<(Trends, ReviewStats)> {
        access::authorise(caller, Operation::ReadStatistics)?;
        let filter = self.trend_filter(series)?;
        let window = self.window(caller, query, buckets)?;
        self.store.overview(&window, &filter, min_severity).await
    }

    pub async fn scorecards(
        &self,
        caller: &Caller,
        query: &StatisticsQuery,
        buckets: ScorecardBuckets,
    ) -> Result<Scorecards> {
        access::authorise(caller, Operation::ReadStatistics)?;
        let window = self.window(caller, query, Buckets { interval: buckets.interval })?;
        self.store.scorecards(&window, buckets.interval.is_some()).await
    }

    /// Gives the kinds of problem that several reviews have raised.
    pub async fn recurring(
        &self,
        caller: &Caller,
        query: &StatisticsQuery,
        top: TopLimit,
    ) -> Result<Recurring> {
        access::authorise(caller, Operation::ReadStatistics)?;
        let window = self.window(caller, query, Buckets::default())?;
        let limit = check_limit(top.limit, DEFAULT_HOTSPOTS)?;
        self.store.recurring(&window, limit).await
    }

    /// Gives the files, folders and categories in which findings recur.
    pub async fn hotspots(
        &self,
        caller: &Caller,
        query: &StatisticsQuery,
        top: TopLimit,
    ) -> Result<Hotspots> {
        access::authorise(caller, Operation::ReadStatistics)?;
        let window = self.window(caller, query, Buckets::default())?;
        let limit = check_limit(top.limit, DEFAULT_HOTSPOTS)?;
        self.store.hotspots(&window, limit).await
    }

    fn window(&self, caller: &Caller, query: &StatisticsQuery, buckets: Buckets) -> Result<Window> {
        let zone = parse_zone(query.tz.as_deref())?;
        let project = self.clean_optional_name(query.project.as_deref(), names::project)?;
        Ok(Window {
            project: access::project_scope(caller, project),
            review_state: query.review_state,
            since: parse_instant("since", query.since.as_deref(), zone)?,
            until: parse_instant("until", query.until.as_deref(), zone)?,
            interval: buckets.interval.unwrap_or(Interval::Day),
            zone,
        })
    }

    fn trend_filter(&self, series: &TrendQuery) -> Result<TrendFilter> {
        Ok(TrendFilter {
            severities: parse_words("severity", series.severity.as_deref())?,
            category: series.category.as_deref().map(names::fold_category),
            agent: self.clean_optional_name(series.agent.as_deref(), names::agent)?,
            group_by: series.group_by,
        })
    }
}
