//! Keeps a rollup of each statistic that has been asked for, and brings it up to date on each use.
//!
//! It is compared with the snapshot in which the request reads, so an answer is never behind. Each
//! step leaves the rollup valid, so a request that is cut short leaves the next less to do.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tokio::sync::OwnedMutexGuard;

use super::statistics::Window;
use super::statistics_cache::CacheEntry;
use super::watermark::{Changed, Watermark};
use crate::analytics::calendar::Calendar;
use crate::analytics::days::Grain;
use crate::analytics::rollup::{ReviewRange, ReviewStart, Rollup, Summary};
use crate::analytics::{DigestKind, DigestedReview, Statistic};
use crate::error::{Error, Result};
use crate::model::{ReviewId, ReviewState};
use crate::store::db::{Connection, RowReader, Sql, is_among, sql};
use crate::store::record::projects::ProjectScope;
use crate::store::record::tables::IDS_PER_REVIEW;
use crate::store::{Store, now, run_blocking};

/// To sort or sum up more reviews than this takes long enough to hold up other requests. One query
/// reads no more.
const HEAVY_REVIEWS: usize = 1_024;

#[derive(PartialEq)]
struct RollupKey<T> {
    project: ProjectScope,
    review_state: Option<ReviewState>,
    statistic: T,
}

#[derive(Default)]
struct KeptRollup<S> {
    rollup: Rollup<S>,
    /// `None` until it has first been filled.
    watermark: Option<Watermark>,
}

/// A rollup that is as the snapshot is. Other requests for it wait until this is dropped.
pub struct CurrentRollup<T: Statistic> {
    statistic: T,
    snapshot: Connection,
    kept: OwnedMutexGuard<KeptRollup<T::Summary>>,
}

impl Store {
    pub(super) async fn rollup<T: Statistic>(
        &self,
        window: &Window,
        statistic: T,
    ) -> Result<CurrentRollup<T>> {
        let Window { project, review_state, .. } = window.clone();
        let key = RollupKey { project, review_state, statistic: statistic.clone() };
        let entry: Arc<CacheEntry<_, KeptRollup<T::Summary>>> = self.statistics_cache.entry(key);
        // The snapshot comes second, so that it is never older than the rollup.
        let kept = entry.value.clone().lock_owned().await;
        let mut current =
            CurrentRollup { statistic, snapshot: self.database.snapshot().await?, kept };
        current.note_changes(window).await?;
        current.sum_up(|bytes| entry.add_bytes(bytes)).await?;
        entry.set_bytes(current.kept.rollup.bytes());
        Ok(current)
    }
}

impl<T: Statistic> CurrentRollup<T> {
    /// A window with no start begins with its earliest review.
    pub fn calendar(&self, window: &Window) -> Result<Calendar> {
        let Window { interval, zone, since, until, .. } = *window;
        Calendar::new(interval, zone, since, until, self.kept.rollup.earliest_start(), now())
    }

    /// Gives `finish` summaries that together hold each review of the range once.
    pub async fn read<R>(
        mut self,
        range: ReviewRange<'_>,
        finish: impl FnOnce(&[&T::Summary]) -> R,
    ) -> Result<R> {
        let cover = self.kept.rollup.cover(range);
        let mut singly = T::Summary::default();
        let add = |_, review| self.statistic.add(&mut singly, &review, Grain::Instant);
        each_review(&mut self.snapshot, T::DIGEST, &cover.single_reviews, add).await?;
        drop(self.snapshot);
        let mut summaries = cover.summaries;
        summaries.push(&singly);
        Ok(finish(&summaries))
    }

    async fn note_changes(&mut self, window: &Window) -> Result<()> {
        let snapshot = &mut self.snapshot;
        let watermark = Watermark::read(snapshot, &window.project).await?;
        let select = sql("SELECT started_at, id FROM reviews WHERE TRUE")
            .and("state = ?", window.review_state.as_ref());
        let read =
            |row: &mut RowReader| Ok(ReviewStart { started_at: row.take()?, id: row.take()? });
        match watermark.changes_since(snapshot, self.kept.watermark).await? {
            Changed::Anything => {
                let select = select.append(watermark.scope.condition("project_id"));
                let members = snapshot.all(select, read).await?;
                let is_heavy = members.len() > HEAVY_REVIEWS;
                run_blocking(is_heavy, || self.kept.rollup = Rollup::of(members));
            }
            Changed::Reviews(changed) if !changed.is_empty() => {
                let select = select.append(among(snapshot, "id", changed.iter().copied()));
                let members = snapshot.all(select, read).await?;
                self.kept.rollup.update(&changed, members);
            }
            Changed::Reviews(_) => {}
        }
        self.kept.watermark = Some(watermark);
        Ok(())
    }

    /// `count_bytes` is called with each leaf's size, as a summed leaf stays in memory even if the
    /// request is cancelled.
    async fn sum_up(&mut self, count_bytes: impl Fn(usize)) -> Result<()> {
        let mut leaves = self.kept.rollup.unsummed_leaves();
        let leaves_at_once = HEAVY_REVIEWS / T::Summary::MAX_REVIEWS_IN_LEAF;
        let is_heavy = leaves.len() > leaves_at_once;
        for leaves in leaves.chunks_mut(leaves_at_once) {
            let mut summaries = Vec::new();
            let mut leaf_by_review = FxHashMap::default();
            for (index, leaf) in leaves.iter().enumerate() {
                summaries.push(T::Summary::default());
                leaf_by_review.extend(leaf.members().iter().map(|member| (member.id, index)));
            }
            let reviews: Vec<_> = leaf_by_review.keys().copied().collect();
            let add = |id, review| {
                self.statistic.add(&mut summaries[leaf_by_review[&id]], &review, Grain::Day)
            };
            each_review(&mut self.snapshot, T::DIGEST, &reviews, add).await?;
            for (leaf, summary) in leaves.iter_mut().zip(summaries) {
                count_bytes(leaf.set_summary(summary));
            }
        }
        run_blocking(is_heavy, || self.kept.rollup.sum_branches());
        Ok(())
    }
}

fn among(connection: &Connection, column: &str, reviews: impl Iterator<Item = ReviewId>) -> Sql {
    is_among(connection, column, &Vec::from_iter(reviews.map(|id| id.0)))
}

async fn each_review(
    snapshot: &mut Connection,
    kind: DigestKind,
    reviews: &[ReviewId],
    mut visit: impl FnMut(ReviewId, DigestedReview) -> Result<()> + Send,
) -> Result<()> {
    if reviews.is_empty() {
        return Ok(());
    }
    let digest = |kind: DigestKind| {
        format!("(SELECT body FROM digests WHERE id = r.id * {IDS_PER_REVIEW} + {})", kind as u8)
    };
    // These are subqueries, as for a join PostgreSQL would read whole tables.
    let select = sql(format!(
        "SELECT r.id, (SELECT name FROM projects WHERE id = r.project_id), r.started_at, {}, {},
             (SELECT COUNT(*) FROM merges WHERE id = r.id),
             (SELECT gravest_open FROM merges WHERE id = r.id)
         FROM reviews r WHERE TRUE",
        digest(kind),
        digest(DigestKind::Resolution),
    ));
    let read = |row: &mut RowReader| {
        let id = row.take()?;
        let project = row.take()?;
        let started_at = row.take()?;
        let digest = row.take::<Option<_>>()?.ok_or_else(missing)?;
        let resolution = row.take()?;
        let is_merged = row.take()?;
        let gravest_open_at_merge = row.take()?;
        visit(
            id,
            DigestedReview {
                project,
                started_at,
                digest,
                resolution,
                is_merged,
                gravest_open_at_merge,
            },
        )
    };
    let select = select.append(among(snapshot, "r.id", reviews.iter().copied()));
    snapshot.each(select, read).await
}

fn missing() -> Error {
    Error::Unavailable("a review's statistics are missing; run `reviewdb rebuild`".into())
}
