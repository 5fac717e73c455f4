//! Lists a project's reviews, without loading any of them whole.

use rustc_hash::FxHashMap;

use super::projects;
use super::tables::{IDS_PER_REVIEW, Record};
use crate::error::Result;
use crate::model::{ReviewHeader, ReviewId, ReviewState, Verdict};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, sql};
use crate::view::RoundSummary;

#[derive(Debug, Clone, Copy, Default)]
pub struct ReviewFilter {
    pub state: Option<ReviewState>,
    pub verdict: Option<Verdict>,
}

pub struct ListedReview {
    pub id: ReviewId,
    pub header: ReviewHeader,
    /// In the order of their numbers.
    pub rounds: Vec<RoundSummary>,
}

impl Store {
    /// A page of reviews, newest first.
    pub async fn reviews(
        &self,
        project: &str,
        filter: ReviewFilter,
        before: Option<ReviewId>,
        limit: usize,
    ) -> Result<Vec<ListedReview>> {
        let mut snapshot = self.database.snapshot().await?;
        let (project_id, _) = projects::get(&mut snapshot, project).await?;
        let fields = ReviewHeader::TABLE.select_list("r");
        let select = sql(format!("SELECT r.id, {fields} FROM reviews r WHERE r.project_id = ?"))
            .bind(&project_id)
            .and("r.state = ?", filter.state.as_ref())
            .and("r.verdict = ?", filter.verdict.as_ref())
            .and("r.id < ?", before.as_ref())
            .push(" ORDER BY r.id DESC LIMIT ?")
            .bind(&limit);
        let read = |row: &mut RowReader| {
            Ok(ListedReview {
                id: row.take()?,
                header: ReviewHeader::read(row)?,
                rounds: Vec::new(),
            })
        };
        let mut reviews = snapshot.all(select, read).await?;
        let ids: Vec<_> = reviews.iter().map(|review| review.id).collect();
        let mut rounds = rounds_of(&mut snapshot, &ids).await?;
        for review in &mut reviews {
            review.rounds = rounds.remove(&review.id).unwrap_or_default();
        }
        Ok(reviews)
    }
}

async fn rounds_of(
    connection: &mut Connection,
    reviews: &[ReviewId],
) -> Result<FxHashMap<ReviewId, Vec<RoundSummary>>> {
    let mut by_review: FxHashMap<ReviewId, Vec<RoundSummary>> = FxHashMap::default();
    if reviews.is_empty() {
        return Ok(by_review);
    }
    let select = sql(format!(
        "SELECT r.id, o.number, o.\"commit\", o.outcome FROM reviews r JOIN rounds o
         ON o.id BETWEEN r.id * {IDS_PER_REVIEW} AND (r.id + 1) * {IDS_PER_REVIEW} - 1
         WHERE TRUE"
    ));
    let add = |row: &mut RowReader| {
        let rounds = by_review.entry(row.take()?).or_default();
        rounds.push(RoundSummary {
            number: row.take()?,
            commit: row.take()?,
            outcome: row.take()?,
        });
        Ok(())
    };
    connection.each(select.and_in("r.id", reviews).push(" ORDER BY o.number"), add).await?;
    Ok(by_review)
}
