//! Finds and loads reviews.

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use super::cache::Cached;
use super::connection::Connection;
use super::row::Row;
use super::sql::sql;
use super::tables::{Document, Owner, Record, SPAN};
use super::write::Chain;
use super::{Store, rows};
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::model::{AgentResult, Caller, Finding, Project, ReviewKey, Seq};

pub struct Located {
    pub owner: Owner,
    pub project: Project,
    /// `None` where the project has no such review.
    pub chain: Option<Chain>,
}

/// Leaves out the keys whose project does not exist.
pub async fn locate(
    connection: &mut Connection,
    keys: &[&ReviewKey],
) -> Result<BTreeMap<ReviewKey, Located>> {
    let select = sql(format!(
        "SELECT k.column2, {}, p.id, r.id, c.salt, c.length, c.head FROM (VALUES {}) AS k
         JOIN projects p ON p.name = k.column1
         LEFT JOIN reviews r ON r.project_id = p.id AND r.name = k.column2
         LEFT JOIN chains c ON c.review_id = r.id AND c.project_id = p.id",
        Project::TABLE.select("p"),
        vec!["(?, ?)"; keys.len()].join(", ")
    ));
    let select =
        keys.iter().fold(select, |select, key| select.bind(&key.project).bind(&key.review));
    let read = |row: &mut Row| {
        let (review, project) = (row.take()?, Project::read(row)?);
        let owner = Owner { project: row.take()?, review: row.take::<Option<_>>()?.unwrap_or(0) };
        let chain = (owner.review != 0).then(|| Chain::read(owner, row)).transpose()?;
        Ok((ReviewKey { project: project.name.clone(), review }, Located { owner, project, chain }))
    };
    Ok(connection.all(select, read).await?.into_iter().collect())
}

pub async fn load(connection: &mut Connection, project: &str, owner: Owner) -> Result<Ledger> {
    let mut ledger = Ledger::of(project);
    ledger.header = rows::load(connection, owner).await?.into();
    ledger.rounds = rows::load(connection, owner).await?.into();
    ledger.results = rows::load(connection, owner).await?.into();
    ledger.occurrences = rows::load(connection, owner).await?.into();
    ledger.declarations = rows::load(connection, owner).await?.into();
    ledger.findings = rows::load(connection, owner).await?.into();
    ledger.actions = rows::load(connection, owner).await?.into();
    ledger.digests = rows::load(connection, owner).await?.into();
    Ok(ledger)
}

pub fn no_review(key: &ReviewKey) -> Error {
    Error::NotFound(format!("the project {} has no review {}", key.project, key.review))
}

/// A review as it stood when it was read.
#[derive(Clone)]
pub struct Loaded {
    pub ledger: Arc<Ledger>,
    pub(super) owner: Owner,
}

impl Store {
    pub async fn review(&self, key: &ReviewKey) -> Result<Loaded> {
        let mut snapshot = self.database.snapshot().await?;
        let located = locate(&mut snapshot, &[key]).await?.remove(key);
        let Some(Located { owner, project, chain: Some(chain) }) = located else {
            return Err(no_review(key));
        };
        let ledger = match self.cache.take_at(key, &chain) {
            Some(cached) => cached,
            None => Arc::new(load(&mut snapshot, &key.project, owner).await?),
        };
        self.cache.put(Cached { key: key.clone(), project, chain, ledger: ledger.clone() });
        Ok(Loaded { ledger, owner })
    }

    pub async fn locate_finding(&self, caller: &Caller, id: Uuid) -> Result<(ReviewKey, Seq)> {
        self.locate_by_uuid::<Finding>(caller, id, "finding").await
    }

    pub async fn locate_result(&self, caller: &Caller, id: Uuid) -> Result<(ReviewKey, Seq)> {
        self.locate_by_uuid::<AgentResult>(caller, id, "result").await
    }

    /// Another project's record answers like one that does not exist.
    async fn locate_by_uuid<R: Record>(
        &self,
        caller: &Caller,
        id: Uuid,
        what: &str,
    ) -> Result<(ReviewKey, Seq)> {
        let select = sql(format!(
            "SELECT p.name, r.name, t.id % {SPAN} FROM {} t
             JOIN reviews r ON r.id = t.review_id JOIN projects p ON p.id = t.project_id WHERE t.uuid = ?",
            R::TABLE.name
        ));
        let read = |row: &mut Row| {
            Ok((ReviewKey { project: row.take()?, review: row.take()? }, row.take()?))
        };
        let found = self.database.read().await?.optional(select.bind(&id), read).await?;
        found
            .filter(|(key, _)| caller.sees(&key.project))
            .ok_or_else(|| Error::NotFound(format!("there is no {what} {id}")))
    }

    /// A raw body or a verbose text.
    pub async fn document(&self, review: &Loaded, seq: Seq) -> Result<Vec<u8>> {
        let found = rows::load_one::<Document>(
            &mut self.database.read().await?,
            Document::TABLE.id(review.owner, seq),
        )
        .await?;
        found
            .map(|document| document.body)
            .ok_or_else(|| Error::internal("a stored document is missing"))
    }
}
