//! Finds a review, and loads it into memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use super::cache::CachedReview;
use super::tables::{self, Document, IDS_PER_REVIEW, Record};
use super::{chains, events};
use crate::audit::{self, Chain, ChainId};
use crate::error::{Error, Result};
use crate::model::{
    AgentResult, DocumentId, Finding, FindingId, Position, Project, ProjectId, ResultId, Review,
    ReviewId, ReviewKey, ReviewState,
};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, Storable, sql};

/// What the database holds under a review's key.
pub struct Located {
    pub project_id: ProjectId,
    pub project: Project,
    /// `None` where the project has no such review.
    pub chain: Option<Chain>,
}

/// A review as it stood when it was read.
#[derive(Clone)]
pub struct StoredReview {
    pub review: Arc<Review>,
    pub(super) chain: ChainId,
}

/// Leaves out the keys whose project does not exist.
pub async fn locate(
    connection: &mut Connection,
    keys: &[&ReviewKey],
) -> Result<BTreeMap<ReviewKey, Located>> {
    let project_fields = Project::TABLE.select_list("p");
    let placeholders = vec!["(?, ?)"; keys.len()].join(", ");
    let mut select = sql(format!(
        "SELECT k.column2, {project_fields}, p.id, r.id, c.salt, c.length, c.head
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
        let chain = match row.take::<Option<ReviewId>>()? {
            Some(review) => Some(chains::read(ChainId { project: project_id, review }, row)?),
            None => None,
        };
        let key = ReviewKey { project: project.name.clone(), review: review_name };
        Ok((key, Located { project_id, project, chain }))
    };
    Ok(connection.all(select, read).await?.into_iter().collect())
}

pub fn no_review(key: &ReviewKey) -> Error {
    Error::NotFound(format!("the project {} has no review {}", key.project, key.review))
}

/// Every review is loaded through this one function.
pub async fn review(connection: &mut Connection, project: &str, chain: ChainId) -> Result<Review> {
    let header = records(connection, chain).await?.pop();
    let mut review = Review {
        project: project.to_owned(),
        header: header.ok_or_else(|| Error::internal("a chain has no review"))?,
        rounds: records(connection, chain).await?.into_iter().collect(),
        results: records(connection, chain).await?.into_iter().collect(),
        occurrences: records(connection, chain).await?.into_iter().collect(),
        declarations: records(connection, chain).await?.into_iter().collect(),
        findings: records(connection, chain).await?.into_iter().collect(),
        actions: records(connection, chain).await?.into_iter().collect(),
    };
    // No migration may change a sealed row. The review's next write stores this with the rest.
    if review.header.state == ReviewState::Merged && review.header.merge.is_none() {
        let events = events::of_review(connection, chain, &review).await?;
        review.header.merge = audit::merge_in_events(&review, &events);
    }
    Ok(review)
}

/// All of a chain's records of one kind, by position.
pub async fn records<R: Record>(connection: &mut Connection, chain: ChainId) -> Result<Vec<R>> {
    let table = R::TABLE;
    let ids = table.ids(chain);
    let list = tables::packed(connection, &tables::qualify("t", table.fields));
    let name = table.name;
    let select = sql(format!("SELECT {list} FROM {name} t WHERE id BETWEEN ? AND ? ORDER BY id"));
    connection.all(select.bind(ids.start()).bind(ids.end()), |row| R::read(row.unpack()?)).await
}

pub async fn document(
    connection: &mut Connection,
    chain: ChainId,
    id: DocumentId,
) -> Result<Option<Vec<u8>>> {
    let row_id = Document::TABLE.id(chain, id.index());
    let select = sql("SELECT body FROM documents WHERE id = ?").bind(&row_id);
    connection.optional(select, RowReader::take).await
}

impl Store {
    pub async fn review(&self, key: &ReviewKey) -> Result<StoredReview> {
        let Some((_, review)) = self.project_and_review(key).await? else {
            return Err(super::projects::no_project(&key.project));
        };
        review.ok_or_else(|| no_review(key))
    }

    /// As much of the two as exists.
    pub(super) async fn project_and_review(
        &self,
        key: &ReviewKey,
    ) -> Result<Option<(Project, Option<StoredReview>)>> {
        let mut snapshot = self.database.snapshot().await?;
        let Some(located) = locate(&mut snapshot, &[key]).await?.remove(key) else {
            return Ok(None);
        };
        let Some(chain) = located.chain else { return Ok(Some((located.project, None))) };
        let chain_id = chain.id;
        let review = match self.cache.review_at(key, &chain) {
            Some(cached) => cached,
            None => {
                let loaded = Arc::new(review(&mut snapshot, &key.project, chain_id).await?);
                let project = located.project.clone();
                self.cache.put(key, CachedReview::new(project, chain, loaded.clone()));
                loaded
            }
        };
        Ok(Some((located.project, Some(StoredReview { review, chain: chain_id }))))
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

    /// A raw body or a verbose text.
    pub async fn document(&self, review: &StoredReview, id: DocumentId) -> Result<Vec<u8>> {
        let body = document(&mut self.database.read().await?, review.chain, id).await?;
        body.ok_or_else(|| Error::internal("a stored document is missing"))
    }
}
