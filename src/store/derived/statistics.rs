//! Feeds the digests of the reviews in a window to the builders of `analytics`.

use std::time::Duration;

use chrono_tz::Tz;

use crate::analytics::DigestKind;
use crate::analytics::agents::{Scorecards, ScorecardsBuilder, ScoredReview};
use crate::analytics::calendar::{Calendar, Interval};
use crate::analytics::hotspots::{Hotspots, HotspotsBuilder};
use crate::analytics::reviews::{Merged, ReviewStats, ReviewStatsBuilder};
use crate::analytics::trends::{TrendFilter, Trends, TrendsBuilder};
use crate::error::{Error, Result};
use crate::model::{ReviewState, Severity, Time};
use crate::store::db::{Connection, RowReader, Sql, sql};
use crate::store::record::projects::{ProjectScope, ResolvedScope};
use crate::store::record::tables::IDS_PER_REVIEW;
use crate::store::{Store, now, run_blocking, within};

/// A scan holds a thread, where its request's own deadline cannot end it.
const DEADLINE: Duration = Duration::from_secs(60);

const PROJECT_NAME: &str = "(SELECT name FROM projects WHERE id = r.project_id), ";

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

impl Store {
    pub async fn trends(&self, window: &Window, filter: TrendFilter) -> Result<Trends> {
        let mut reader = self.digest_reader(window).await?;
        let calendar = reader.calendar().await?;
        let columns = sql(PROJECT_NAME).append(trend_digest(&calendar));
        let condition = in_trend(&calendar);
        let mut trends = TrendsBuilder::new(calendar, filter);
        reader.scan(columns, condition, |row| {
            trends.add(&row.take::<String>()?, &take_digest(row)?)
        })?;
        trends.finish()
    }

    /// `trends` and `review_stats` in one pass, as a review's digests lie together.
    pub async fn overview(
        &self,
        window: &Window,
        filter: TrendFilter,
        min_severity: Severity,
    ) -> Result<(Trends, ReviewStats)> {
        let mut reader = self.digest_reader(window).await?;
        let calendar = reader.calendar().await?;
        let digests = sql(PROJECT_NAME)
            .append(trend_digest(&calendar))
            .push(", ")
            .append(outcome(min_severity));
        let condition = in_trend(&calendar);
        let mut trends = TrendsBuilder::new(calendar.clone(), filter);
        let mut stats = ReviewStatsBuilder::new(calendar);
        reader.scan(digests, condition, |row| {
            trends.add(&row.take::<String>()?, &take_digest(row)?)?;
            add_outcome(&mut stats, row)
        })?;
        Ok((trends.finish()?, stats.finish()))
    }

    /// A merge counts as one with open findings if one was of `min_severity` or above.
    pub async fn review_stats(
        &self,
        window: &Window,
        min_severity: Severity,
    ) -> Result<ReviewStats> {
        let mut reader = self.digest_reader(window).await?;
        let calendar = reader.calendar().await?;
        let condition = sql(" AND r.started_at < ? AND r.active_at >= ?")
            .bind(&calendar.until)
            .bind(&calendar.since);
        let mut stats = ReviewStatsBuilder::new(calendar);
        reader.scan(outcome(min_severity), condition, |row| add_outcome(&mut stats, row))?;
        Ok(stats.finish())
    }

    pub async fn scorecards(&self, window: &Window, with_points: bool) -> Result<Scorecards> {
        let mut reader = self.digest_reader(window).await?;
        let calendar = if with_points { Some(reader.calendar().await?) } else { None };
        let mut scorecards = ScorecardsBuilder::new(calendar);
        let columns = sql("r.started_at, ")
            .append(digest(DigestKind::Scorecards))
            .push(", ")
            .append(digest(DigestKind::Resolution));
        reader.scan(columns, started_in(window), |row| {
            scorecards.add(&ScoredReview {
                started_at: row.take()?,
                scorecards: take_digest(row)?,
                resolution: row.take()?,
            })
        })?;
        Ok(scorecards.finish())
    }

    pub async fn hotspots(&self, window: &Window, limit: usize) -> Result<Hotspots> {
        let mut hotspots = HotspotsBuilder::default();
        let add = |row: &mut RowReader| hotspots.add(&row.take::<String>()?, &take_digest(row)?);
        let mut reader = self.digest_reader(window).await?;
        reader.scan(
            sql(PROJECT_NAME).append(digest(DigestKind::Hotspots)),
            started_in(window),
            add,
        )?;
        Ok(hotspots.finish(limit))
    }

    async fn digest_reader<'w>(&self, window: &'w Window) -> Result<DigestReader<'w>> {
        let mut connection = self.database.read().await?;
        let project = window.project.resolve(&mut connection).await?;
        Ok(DigestReader { connection, window, project })
    }
}

struct DigestReader<'w> {
    connection: Connection,
    window: &'w Window,
    project: ResolvedScope,
}

impl DigestReader<'_> {
    /// Selects columns from the window's reviews, which have the alias `r`.
    fn select(&self, columns: Sql) -> Sql {
        sql("SELECT ")
            .append(columns)
            .push(" FROM reviews r WHERE TRUE")
            .append(self.project.condition("r.project_id"))
            .and("r.state = ?", self.window.review_state.as_ref())
    }

    /// A window with no start begins with its earliest review.
    async fn calendar(&mut self) -> Result<Calendar> {
        let Window { interval, zone, since, until, .. } = *self.window;
        let mut earliest = None;
        if since.is_none() {
            earliest = self.connection.scalar(self.select(sql("MIN(r.started_at)"))).await?;
        }
        Calendar::new(interval, zone, since, until, earliest, now())
    }

    /// This runs on a thread of its own, as it can take as long as a dozen other requests.
    fn scan(
        &mut self,
        digests: Sql,
        condition: Sql,
        add: impl FnMut(&mut RowReader) -> Result<()> + Send,
    ) -> Result<()> {
        let select = self.select(digests).append(condition);
        let scanning = within(DEADLINE, self.connection.each(select, add));
        run_blocking(true, || tokio::runtime::Handle::current().block_on(scanning))
    }
}

/// The column that holds one of the digests of the review `r`.
fn digest(kind: DigestKind) -> Sql {
    let position = kind as u8;
    sql(format!("(SELECT body FROM digests WHERE id = r.id * {IDS_PER_REVIEW} + {position})"))
}

/// The columns that [`add_outcome`] reads.
fn outcome(min_severity: Severity) -> Sql {
    digest(DigestKind::Outcome)
        .push(", (SELECT CAST(CASE WHEN gravest_open >= ? THEN 1 ELSE 0 END AS BIGINT)")
        .bind(&min_severity)
        .push(" FROM merges WHERE id = r.id)")
}

fn add_outcome(stats: &mut ReviewStatsBuilder, row: &mut RowReader) -> Result<()> {
    let digest = take_digest(row)?;
    let merge = row.take::<Option<bool>>()?.map(|has_open_findings| Merged { has_open_findings });
    stats.add(&digest, merge)
}

fn take_digest(row: &mut RowReader) -> Result<Vec<u8>> {
    let missing = "a review's statistics are missing; run `reviewdb rebuild`";
    row.take::<Option<Vec<u8>>>()?.ok_or_else(|| Error::Unavailable(missing.into()))
}

/// Of a review that fell quiet before a trend begins, only what is still open matters.
fn trend_digest(calendar: &Calendar) -> Sql {
    sql("CASE WHEN r.active_at < ? THEN ")
        .bind(&calendar.since)
        .append(digest(DigestKind::Backlog))
        .push(" ELSE ")
        .append(digest(DigestKind::Moves))
        .push(" END")
}

fn in_trend(calendar: &Calendar) -> Sql {
    sql(" AND r.started_at < ? AND (r.active_at >= ? OR r.open_findings > 0)")
        .bind(&calendar.until)
        .bind(&calendar.since)
}

/// For statistics that count each review whole, at the time when it started.
fn started_in(window: &Window) -> Sql {
    Sql::default()
        .and("r.started_at >= ?", window.since.as_ref())
        .and("r.started_at < ?", window.until.as_ref())
}
