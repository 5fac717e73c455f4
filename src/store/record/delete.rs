//! Deletes reviews and projects, and leaves a sealed tombstone for each chain.

use super::projects::{self, ProjectScope};
use super::tables::{IDS_PER_REVIEW, SEALED};
use super::transaction::Transaction;
use super::verify::ChainCheck;
use super::{chains, compaction, load};
use crate::audit::{Chain, ChainFault, ChainId};
use crate::error::{Error, Result};
use crate::model::{EventType, NewEvent, Note, Review, ReviewKey, ReviewState, Time, Tombstone};
use crate::store::db::{Connection, Pacer, RowReader, sql};
use crate::store::{Store, derived, now, webhooks};

/// Who deletes, and why.
#[derive(Clone, Copy)]
pub struct Deletion<'a> {
    pub actor: &'a str,
    pub reason: &'a str,
}

/// A review that has ended, with what would go with it.
pub struct EndedReview {
    pub key: ReviewKey,
    pub findings: usize,
    pub memories: usize,
}

impl Store {
    /// Gives the review as it was. It stays if `is_due` says so, once nothing else can change it.
    pub async fn delete_review(
        &self,
        key: &ReviewKey,
        deletion: Deletion<'_>,
        is_due: impl FnOnce(&Review) -> bool + Send,
    ) -> Result<Option<Review>> {
        let mut transaction = Transaction::begin(&self.database).await?;
        transaction.lock_reviews(&[key]).await?;
        let connection = &mut transaction.connection;
        connection.allow_long_pauses().await?;
        let located = load::locate(connection, &[key]).await?.remove(key);
        let chain = located.and_then(|it| it.chain).ok_or_else(|| load::no_review(key))?;
        let tombstone =
            tombstone(connection, &chain, &key.project, Some(&key.review), deletion).await?;
        let review = load::review(connection, &key.project, chain.id).await?;
        if !is_due(&review) {
            return Ok(None);
        }
        derived::delete_review(connection, chain.id, &review).await?;
        delete_chain(connection, chain.id).await?;

        // The project's readers see its own chain, and not the root.
        transaction.lock_all().await?;
        let event = event(EventType::ReviewDeleted, &tombstone);
        transaction.add_event(ChainId::of_project(chain.id.project), event).await?;
        commit_with_tombstone(transaction, EventType::TombstoneCreated, tombstone).await?;
        self.cache.remove(key);
        Ok(Some(review))
    }

    /// Each review goes in a transaction of its own, so one that is cut short can be repeated.
    pub async fn delete_project(&self, name: &str, deletion: Deletion<'_>) -> Result<()> {
        let mut pacer = self.pacer();
        loop {
            let mut transaction = Transaction::begin(&self.database).await?;
            transaction.lock_project(name).await?;
            let id = projects::id_of(&mut transaction.connection, name).await?;
            let select = sql("SELECT name FROM reviews WHERE project_id = ? ORDER BY id").bind(&id);
            let reviews: Vec<String> = transaction.connection.all(select, RowReader::take).await?;
            if reviews.is_empty() {
                transaction.lock_all().await?;
                let connection = &mut transaction.connection;
                let chain = chains::load(connection, ChainId::of_project(id)).await?;
                let tombstone = tombstone(connection, &chain, name, None, deletion).await?;
                webhooks::delete_all(connection, id).await?;
                delete_chain(connection, chain.id).await?;
                return commit_with_tombstone(transaction, EventType::ProjectDeleted, tombstone)
                    .await;
            }
            drop(transaction);
            for review in reviews {
                let key = ReviewKey { project: name.to_owned(), review };
                match self.delete_review(&key, deletion, |_| true).await {
                    Ok(_) | Err(Error::NotFound(_)) => pacer.rest().await,
                    Err(error) => return Err(error),
                }
            }
        }
    }

    /// The merged and closed reviews whose last activity, and merge, came before a time.
    pub async fn ended_reviews(
        &self,
        scope: &ProjectScope,
        before: Time,
    ) -> Result<Vec<EndedReview>> {
        let mut connection = self.database.read().await?;
        let scope = scope.resolve(&mut connection).await?;
        let select = sql(format!(
            "SELECT p.name, r.name, r.total_findings, (
                 SELECT COUNT(*) FROM memories
                 WHERE id >= r.id * {IDS_PER_REVIEW} AND id < (r.id + 1) * {IDS_PER_REVIEW})
             FROM reviews r JOIN projects p ON p.id = r.project_id LEFT JOIN merges m ON m.id = r.id
             WHERE r.state <> ? AND r.active_at < ? AND (m.id IS NULL OR m.merged_at < ?)"
        ));
        let select = select.bind(&ReviewState::Open).bind(&before).bind(&before);
        let read = |row: &mut RowReader| {
            let key = ReviewKey { project: row.take()?, review: row.take()? };
            Ok(EndedReview { key, findings: row.take()?, memories: row.take()? })
        };
        let select = select.append(scope.condition("r.project_id")).push(" ORDER BY r.id");
        connection.all(select, read).await
    }

    pub fn pacer(&self) -> Pacer {
        Pacer::new(&self.database)
    }
}

/// Refuses a chain that has been altered, as its deletion would hide that.
async fn tombstone(
    connection: &mut Connection,
    chain: &Chain,
    project: &str,
    review: Option<&str>,
    deletion: Deletion<'_>,
) -> Result<Tombstone> {
    let select = sql("SELECT hash FROM events WHERE review_id = ? AND project_id = ? ORDER BY id");
    let select = select.bind(&chain.id.review).bind(&chain.id.project);
    let tombstone = Tombstone {
        project_id: chain.id.project,
        review_id: chain.id.review,
        project: project.to_owned(),
        review: review.map(str::to_owned),
        hashes: connection.all(select, RowReader::take).await?,
        actor: deletion.actor.to_owned(),
        reason: deletion.reason.to_owned(),
        at: now(),
    };
    match ChainCheck::new(connection).await?.problem(connection, chain).await? {
        None => Ok(tombstone),
        Some(ChainFault::Altered(what) | ChainFault::TooNew(what)) => Err(Error::Conflict(
            format!("{} is not deleted, as it does not verify: {what}", tombstone.name()),
        )),
    }
}

async fn delete_chain(connection: &mut Connection, chain: ChainId) -> Result<()> {
    let mut deletes = Vec::new();
    for table in SEALED.iter().filter(|table| table.is_sealed_by(chain)) {
        let ids = table.ids(chain);
        let delete = sql(format!("DELETE FROM {} WHERE id BETWEEN ? AND ?", table.name));
        deletes.push(delete.bind(ids.start()).bind(ids.end()));
    }
    for table in ["events", "chains"] {
        let delete = sql(format!("DELETE FROM {table} WHERE review_id = ? AND project_id = ?"));
        deletes.push(delete.bind(&chain.review).bind(&chain.project));
    }
    connection.run_together(deletes).await?;
    compaction::mark_due(connection).await
}

/// Stores a tombstone, and commits. The caller holds the lock on all.
async fn commit_with_tombstone(
    mut transaction: Transaction,
    event_type: EventType,
    tombstone: Tombstone,
) -> Result<()> {
    let next = sql("SELECT COALESCE(MAX(id), -1) + 1 FROM tombstones");
    let position = transaction.connection.scalar(next).await?;
    let event = event(event_type, &tombstone);
    transaction.add_row(ChainId::ROOT, position, &tombstone, true, event).await?;
    transaction.commit().await?;
    Ok(())
}

fn event(event_type: EventType, tombstone: &Tombstone) -> NewEvent {
    let mut note = Note { reason: Some(tombstone.reason.clone()), ..Note::default() };
    note.details.insert("project".into(), tombstone.project.as_str().into());
    note.details.insert("review".into(), tombstone.review.as_deref().into());
    note.details.insert("events".into(), tombstone.hashes.len().into());
    note.details.insert("head".into(), tombstone.hashes.last().cloned().into());
    NewEvent::new(event_type, &tombstone.actor, note)
}
