//! Finds a review, and loads it into memory.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use uuid::Uuid;

use super::cache::CachedReview;
use super::tables::{self, IDS_PER_REVIEW, Record};
use super::turns::Turn;
use super::{chains, events};
use crate::audit::{self, Chain, ChainId};
use crate::error::{Error, Result};
use crate::model::{
    AgentResult, Finding, FindingId, Occurrence, Occurrences, Project, ProjectId, Records,
    ResultId, Review, ReviewId, ReviewKey, ReviewState,
};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, Sql, Storable, sql};

/// What the database holds under a review's key.
pub struct Located {
    pub project_id: ProjectId,
    pub project: Project,
    /// `None` where the project has no such review.
    pub chain: Option<Chain>,
    is_large: bool,
}

/// A review as it stood when it was read.
#[derive(Clone)]
pub struct StoredReview {
    pub review: Arc<Review>,
    pub(super) chain: Chain,
}

impl StoredReview {
    /// The ids that the rows of its findings may have.
    pub(in crate::store) fn finding_ids(&self) -> RangeInclusive<i64> {
        Finding::TABLE.ids(self.chain.id)
    }
}

/// A project as it is stored now, with a review of it if that exists.
pub struct Current {
    pub project_id: ProjectId,
    pub project: Project,
    pub review: Option<(Chain, Arc<Review>)>,
}

/// Leaves out the keys whose project does not exist.
pub async fn locate(
    connection: &mut Connection,
    keys: &[&ReviewKey],
) -> Result<BTreeMap<ReviewKey, Located>> {
    let project_fields = Project::TABLE.select_list("p");
    let placeholders = vec!["(?, ?)"; keys.len()].join(", ");
    let large = Review::LARGE;
    let mut select = sql(format!(
        "SELECT k.column2, {project_fields}, p.id,
             (SELECT COUNT(*) FROM occurrences WHERE id = r.id * {IDS_PER_REVIEW} + {large}),
             r.id, c.salt, c.length, c.head
         FROM (VALUES {placeholders}) AS k
         JOIN projects p ON p.name = k.column1
         LEFT JOIN reviews r ON r.project_id = p.id AND r.name = k.column2
         LEFT JOIN chains c ON c.review_id = r.id AND c.project_id = p.id"
    ));
    for key in keys {
        select = select.bind(&key.project).bind(&key.review);
    }
    let read = |row: &mut RowReader| {
        let review_name = row.take()?;
        let project = Project::read(row)?;
        let project_id = row.take()?;
        let is_large = row.take()?;
        let chain = match row.take::<Option<ReviewId>>()? {
            Some(review) => Some(chains::read(ChainId { project: project_id, review }, row)?),
            None => None,
        };
        let key = ReviewKey { project: project.name.clone(), review: review_name };
        Ok((key, Located { project_id, project, chain, is_large }))
    };
    Ok(connection.all(select, read).await?.into_iter().collect())
}

pub fn no_review(key: &ReviewKey) -> Error {
    Error::NotFound(format!("the project {} has no review {}", key.project, key.review))
}

/// Every review is loaded through this one function.
pub async fn review(connection: &mut Connection, project: &str, chain: ChainId) -> Result<Review> {
    let header = records(connection, chain).await?.pop();
    let findings: Records<_, _> = records(connection, chain).await?.into_iter().collect();
    let mut review = Review {
        project: project.to_owned(),
        header: header.ok_or_else(|| Error::internal("a chain has no review"))?,
        rounds: records(connection, chain).await?.into_iter().collect(),
        results: records(connection, chain).await?.into_iter().collect(),
        occurrences: occurrences(connection, chain, findings.next_id()).await?,
        declarations: records(connection, chain).await?.into_iter().collect(),
        findings,
        actions: records(connection, chain).await?.into_iter().collect(),
    };
    // No migration may change a sealed row. The review's next write stores this with the rest.
    if review.header.state == ReviewState::Merged && review.header.merge.is_none() {
        let events = events::of_review(connection, chain, &review).await?;
        review.header.merge = audit::merge_in_events(&review, &events);
    }
    Ok(review)
}

/// Each is added as it arrives, so that the words which it repeats are never held twice.
async fn occurrences(
    connection: &mut Connection,
    chain: ChainId,
    end_of_findings: FindingId,
) -> Result<Occurrences> {
    let mut occurrences = Occurrences::default();
    let add = |row: &mut RowReader| {
        let occurrence = Occurrence::read(row.unpack()?)?;
        if occurrence.finding >= end_of_findings {
            return Err(Error::internal("a stored occurrence has no finding"));
        }
        occurrences.push(occurrence);
        Ok(())
    };
    connection.each(select_all::<Occurrence>(connection, chain), add).await?;
    Ok(occurrences)
}

/// All of a chain's records of one kind, by position.
pub async fn records<R: Record>(connection: &mut Connection, chain: ChainId) -> Result<Vec<R>> {
    connection.all(select_all::<R>(connection, chain), |row| R::read(row.unpack()?)).await
}

fn select_all<R: Record>(connection: &Connection, chain: ChainId) -> Sql {
    let table = R::TABLE;
    let ids = table.ids(chain);
    let list = tables::packed(connection, &tables::qualify("t", table.fields));
    let name = table.name;
    let select = sql(format!("SELECT {list} FROM {name} t WHERE id BETWEEN ? AND ? ORDER BY id"));
    select.bind(ids.start()).bind(ids.end())
}

impl Store {
    pub async fn review(&self, key: &ReviewKey) -> Result<StoredReview> {
        let Some(current) = self.current(key, None).await? else {
            return Err(super::projects::no_project(&key.project));
        };
        let (chain, review) = current.review.ok_or_else(|| no_review(key))?;
        Ok(StoredReview { review, chain })
    }

    /// `None` where there is no such project. `turn` is the review's, if the caller has it.
    pub(super) async fn current(
        &self,
        key: &ReviewKey,
        turn: Option<&Turn>,
    ) -> Result<Option<Current>> {
        let located = locate(&mut self.database.read().await?, &[key]).await?.remove(key);
        let Some(Located { project_id, project, chain, .. }) = located else { return Ok(None) };
        let Some(chain) = chain else {
            return Ok(Some(Current { project_id, project, review: None }));
        };
        if let Some(review) = self.cache.review_at(key, &chain) {
            return Ok(Some(Current { project_id, project, review: Some((chain, review)) }));
        }
        // Whoever has the turn is loading the review, or is about to cache what it has written.
        let _own_turn = if turn.is_none() { Some(self.turns.take(key).await) } else { None };
        self.load(key).await
    }

    async fn load(&self, key: &ReviewKey) -> Result<Option<Current>> {
        let mut large_load = None;
        loop {
            let mut snapshot = self.database.snapshot().await?;
            let located = locate(&mut snapshot, &[key]).await?.remove(key);
            let Some(Located { project_id, project, chain, is_large }) = located else {
                return Ok(None);
            };
            let Some(chain) = chain else {
                return Ok(Some(Current { project_id, project, review: None }));
            };
            if let Some(review) = self.cache.review_at(key, &chain) {
                return Ok(Some(Current { project_id, project, review: Some((chain, review)) }));
            }
            if is_large && large_load.is_none() {
                // Others need the connection meanwhile.
                drop(snapshot);
                large_load = Some(self.large_loads.lock().await);
                continue;
            }
            let loaded = Arc::new(review(&mut snapshot, &key.project, chain.id).await?);
            self.cache.put(key, CachedReview::new(project.clone(), chain.clone(), loaded.clone()));
            return Ok(Some(Current { project_id, project, review: Some((chain, loaded)) }));
        }
    }

    pub async fn locate_finding(&self, uuid: Uuid) -> Result<Option<(ReviewKey, FindingId)>> {
        self.locate_by_uuid(Finding::TABLE.name, uuid).await
    }

    pub async fn locate_result(&self, uuid: Uuid) -> Result<Option<(ReviewKey, ResultId)>> {
        self.locate_by_uuid(AgentResult::TABLE.name, uuid).await
    }

    async fn locate_by_uuid<Id: Storable + Send>(
        &self,
        table: &str,
        uuid: Uuid,
    ) -> Result<Option<(ReviewKey, Id)>> {
        let select = sql(format!(
            "SELECT p.name, r.name, t.id % {IDS_PER_REVIEW} FROM {table} t
             JOIN reviews r ON r.id = t.review_id
             JOIN projects p ON p.id = t.project_id
             WHERE t.uuid = ?"
        ));
        let read = |row: &mut RowReader| {
            let key = ReviewKey { project: row.take()?, review: row.take()? };
            Ok((key, row.take()?))
        };
        self.database.read().await?.optional(select.bind(&uuid), read).await
    }
}
