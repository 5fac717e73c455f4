//! Feeds the stored digests to the folds of `analytics`.

use std::time::Duration;

use chrono_tz::Tz;

use super::connection::Connection;
use super::row::Row;
use super::sql::{Sql, sql};
use super::tables::SPAN;
use super::{Store, crunch, now, projects};
use crate::analytics::calendar::{Calendar, Interval};
use crate::analytics::{Kind, agents, hotspots, reviews, trends};
use crate::error::Result;
use crate::model::{Caller, ReviewState, Time};

/// A fold holds a thread, where its request's own deadline cannot end it.
const DEADLINE: Duration = Duration::from_secs(60);

/// The reviews and the time that a statistic is about.
#[derive(Debug, Clone)]
pub struct Window {
    pub project: Option<String>,
    pub review_state: Option<ReviewState>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub zone: Tz,
    pub interval: Interval,
}

struct Source<'w> {
    connection: Connection,
    window: &'w Window,
    /// `None` where nothing can match.
    project: Option<Option<i64>>,
}

impl Source<'_> {
    fn reviews(&self, select: Sql) -> Sql {
        let select =
            select.push(if self.project.is_some() { " WHERE TRUE" } else { " WHERE FALSE" });
        select
            .and("r.project_id = ?", self.project.flatten().as_ref())
            .and("r.state = ?", self.window.review_state.as_ref())
    }

    async fn calendar(&mut self) -> Result<Calendar> {
        let Window { interval, zone, since, until, .. } = *self.window;
        let earliest = match since {
            Some(_) => None,
            None => {
                self.connection
                    .scalar(self.reviews(sql("SELECT MIN(r.started_at) FROM reviews r")))
                    .await?
            }
        };
        Calendar::new(interval, zone, since, until, earliest, now())
    }

    /// `digests` is a list of columns made by `digest`, and `within` narrows the reviews.
    fn fold(
        &mut self,
        digests: Sql,
        within: Sql,
        add: impl FnMut(&mut Row) -> Result<()> + Send,
    ) -> Result<()> {
        let select =
            self.reviews(sql("SELECT ").append(digests).push(" FROM reviews r")).append(within);
        let folding = super::within(DEADLINE, self.connection.each(select, add));
        // On a thread of its own, as it can take as long as a dozen other requests.
        crunch(true, || tokio::runtime::Handle::current().block_on(folding))
    }

    /// For statistics that take each review whole, where it started.
    fn fold_started(
        &mut self,
        kind: Kind,
        mut add: impl FnMut(&[u8]) -> Result<()> + Send,
    ) -> Result<()> {
        let within = Sql::default()
            .and("r.started_at >= ?", self.window.since.as_ref())
            .and("r.started_at < ?", self.window.until.as_ref());
        self.fold(digest(kind), within, |row| add(&body(row)?))
    }
}

fn digest(kind: Kind) -> Sql {
    sql(format!("(SELECT body FROM digests WHERE id = r.id * {SPAN} + {})", kind as u8))
}

fn body(row: &mut Row) -> Result<Vec<u8>> {
    row.take()
}

/// The digest that a trend needs of each review, and the reviews that it needs.
fn moves_in(calendar: &Calendar) -> (Sql, Sql) {
    let either =
        sql("CASE WHEN r.active_at < ? THEN ").bind(&calendar.since).append(digest(Kind::Backlog));
    let within = sql(" AND r.started_at < ? AND (r.active_at >= ? OR r.open_findings > 0)");
    (
        either.push(" ELSE ").append(digest(Kind::Moves)).push(" END"),
        within.bind(&calendar.until).bind(&calendar.since),
    )
}

impl Store {
    async fn source<'w>(&self, caller: &Caller, window: &'w Window) -> Result<Source<'w>> {
        let mut connection = self.database.read().await?;
        let project = projects::scope(&mut connection, caller, window.project.as_deref()).await?;
        Ok(Source { connection, window, project })
    }

    pub async fn trends(
        &self,
        caller: &Caller,
        window: &Window,
        filter: trends::Filter,
    ) -> Result<trends::Trends> {
        let mut source = self.source(caller, window).await?;
        let calendar = source.calendar().await?;
        let (moves, within) = moves_in(&calendar);
        let mut fold = trends::Fold::new(calendar, filter);
        source.fold(moves, within, |row| fold.add(&body(row)?))?;
        fold.finish()
    }

    /// `trends` and `review_stats` in one pass, as a review's digests lie together.
    pub async fn overview(
        &self,
        caller: &Caller,
        window: &Window,
        filter: trends::Filter,
    ) -> Result<(trends::Trends, reviews::ReviewStats)> {
        let mut source = self.source(caller, window).await?;
        let calendar = source.calendar().await?;
        let (moves, within) = moves_in(&calendar);
        let (mut trends, mut stats) =
            (trends::Fold::new(calendar.clone(), filter), reviews::Fold::new(calendar));
        let both = moves.push(", ").append(digest(Kind::Outcome));
        source.fold(both, within, |row| {
            trends.add(&body(row)?).and_then(|()| stats.add(&body(row)?))
        })?;
        Ok((trends.finish()?, stats.finish()))
    }

    pub async fn review_stats(
        &self,
        caller: &Caller,
        window: &Window,
    ) -> Result<reviews::ReviewStats> {
        let mut source = self.source(caller, window).await?;
        let calendar = source.calendar().await?;
        let within = sql(" AND r.started_at < ? AND r.active_at >= ?")
            .bind(&calendar.until)
            .bind(&calendar.since);
        let mut fold = reviews::Fold::new(calendar);
        source.fold(digest(Kind::Outcome), within, |row| fold.add(&body(row)?))?;
        Ok(fold.finish())
    }

    pub async fn scorecards(&self, caller: &Caller, window: &Window) -> Result<agents::Scorecards> {
        let mut fold = agents::Fold::default();
        self.source(caller, window).await?.fold_started(Kind::Scorecards, |body| fold.add(body))?;
        Ok(fold.finish())
    }

    pub async fn hotspots(
        &self,
        caller: &Caller,
        window: &Window,
        limit: usize,
    ) -> Result<hotspots::Hotspots> {
        let mut fold = hotspots::Fold::default();
        self.source(caller, window).await?.fold_started(Kind::Hotspots, |body| fold.add(body))?;
        Ok(fold.finish(limit))
    }
}
