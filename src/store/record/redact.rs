//! Removes a text from every row, index and free page.
//!
//! Each chain that held the text gets a new salt and is sealed afresh, so that its old seals cannot
//! be used to confirm a guess.

use rustc_hash::FxHashMap;
use uuid::Uuid;

use super::documents::{self};
use super::projects::{self, ProjectScope};
use super::staging::StagedWrite;
use super::stored_rows::TableAsItStands;
use super::tables::SEALED;
use super::transaction::Transaction;
use super::{chains, compaction, load};
use crate::audit::{self, Chain, ChainId, NOTES, Seals};
use crate::commands::redact::{Secret, redact_note, redact_project, redact_review};
use crate::commands::{self, Context, Workings};
use crate::error::{Error, Result};
use crate::model::{
    DocumentId, EventId, EventType, Limits, NewEvent, Note, Review, ReviewKey, Tombstone,
};
use crate::store::db::{Connection, RowReader, Storable, Value, sql};
use crate::store::derived::DerivedUpdates;
use crate::store::{Store, now, run_blocking};

/// How many of each held the text.
#[derive(Debug, Default)]
pub struct Redacted {
    pub reviews: usize,
    pub projects: usize,
    /// Why old copies of the text may still lie in the database's files.
    pub compaction_pending: Option<String>,
}

struct RedactionJob<'a> {
    secret: &'a Secret,
    reason: Option<&'a str>,
    actor: &'a str,
    limits: &'a Limits,
}

impl Store {
    /// A review from which the text cannot be erased whole is left as it was, and is named in an
    /// error once the others are done. So repeating the request fails again, and never misleads.
    pub async fn redact(
        &self,
        scope: &ProjectScope,
        secret: &Secret,
        mut reason: Option<String>,
        actor: &str,
    ) -> Result<Redacted> {
        if let Some(reason) = &mut reason {
            secret.erase(reason);
        }
        let redaction =
            RedactionJob { secret, reason: reason.as_deref(), actor, limits: &self.limits };
        let mut redacted = Redacted::default();
        let mut refusals = Vec::new();
        for chain in self.chains_holding(scope, secret).await? {
            let transaction = Transaction::begin(&self.database).await?;
            match redact_chain(transaction, chain, &redaction).await {
                Ok(()) if chain.is_of_review() => redacted.reviews += 1,
                Ok(()) => redacted.projects += usize::from(chain != ChainId::ROOT),
                Err(Error::Conflict(why)) => refusals.push(why),
                Err(error) => return Err(error),
            }
        }
        // An earlier call may have ended before this, so it can be due though nothing was found.
        if self.is_compaction_due().await? {
            self.cache.clear();
            redacted.compaction_pending = match self.compact().await {
                Ok(()) => None,
                Err(Error::Unavailable(why)) => Some(why),
                Err(error) => return Err(error),
            };
        }
        if !refusals.is_empty() {
            return Err(Error::Conflict(format!(
                "the text can still be read from {}; nothing was erased in such a review, so \
                 redact the text as the raw body spells it, or each part of it, and then repeat \
                 this request",
                refusals.join(" and ")
            )));
        }
        Ok(redacted)
    }
}

async fn redact_chain(
    mut transaction: Transaction,
    id: ChainId,
    redaction: &RedactionJob<'_>,
) -> Result<()> {
    transaction.connection.allow_long_pauses().await?;
    let key = key_of(&mut transaction.connection, id).await?;
    match &key {
        Some(key) if id.is_of_review() => transaction.lock_reviews(&[key]).await?,
        _ => transaction.lock_all().await?,
    }
    let chain = transaction.open_chain(id).await?;
    // It has been deleted since it was found to hold the text.
    if chain.length == 0 {
        return Ok(());
    }
    let old_seals = seal_everything(&mut transaction.connection, &chain).await?;

    let mut secret_in_rows = redaction.secret.clone();
    match &key {
        Some(key) if id.is_of_review() => {
            stage_review(&mut transaction, key, &chain, redaction, &mut secret_in_rows).await?;
        }
        Some(key) => {
            let (_, mut project) = projects::get(&mut transaction.connection, &key.project).await?;
            let RedactionJob { secret, reason, actor, .. } = *redaction;
            let event = redact_project(&mut project, secret, reason, actor);
            transaction.add_row(id, 0, &project, false, event).await?;
        }
        None if id == ChainId::ROOT => stage_tombstones(&mut transaction, redaction).await?,
        None => return Err(Error::internal("a chain has no project")),
    }
    transaction.flush().await?;
    compaction::mark_due(&mut transaction.connection).await?;
    redact_notes(&mut transaction.connection, id, &secret_in_rows).await?;

    let chain = Chain { salt: chains::new_salt(), ..chain };
    let new_seals = seal_everything(&mut transaction.connection, &chain).await?;
    transaction.hold_chain(chain);
    let write = transaction.last_write().expect("a redaction has been staged");
    write.seals = new_seals;
    write.replaced = old_seals;
    transaction.commit().await?;
    Ok(())
}

async fn stage_tombstones(
    transaction: &mut Transaction,
    redaction: &RedactionJob<'_>,
) -> Result<()> {
    let connection = &mut transaction.connection;
    let tombstones: Vec<Tombstone> = load::records(connection, ChainId::ROOT).await?;
    for (id, Tombstone { mut reason, .. }) in tombstones.into_iter().enumerate() {
        if redaction.secret.occurs_in(&reason) {
            redaction.secret.erase(&mut reason);
            let update = sql("UPDATE tombstones SET reason = ? WHERE id = ?");
            connection.run(update.bind(&reason).bind(&id)).await?;
        }
    }
    let note = Note { reason: redaction.reason.map(str::to_owned), ..Note::default() };
    let event = NewEvent::new(EventType::TextRedacted, redaction.actor, note);
    transaction.add_event(ChainId::ROOT, event).await
}

/// The review's name is empty for a project's own chain, and the root chain has no key.
async fn key_of(connection: &mut Connection, chain: ChainId) -> Result<Option<ReviewKey>> {
    let select = sql("
        SELECT p.name, COALESCE((SELECT name FROM reviews WHERE id = ?), '')
        FROM projects p WHERE p.id = ?");
    let read = |row: &mut RowReader| Ok(ReviewKey { project: row.take()?, review: row.take()? });
    connection.optional(select.bind(&chain.review).bind(&chain.project), read).await
}

async fn stage_review(
    transaction: &mut Transaction,
    key: &ReviewKey,
    chain: &Chain,
    redaction: &RedactionJob<'_>,
    secret_in_rows: &mut Secret,
) -> Result<()> {
    let connection = &mut transaction.connection;
    let (_, project) = projects::get(connection, &key.project).await?;
    let review = load::review(connection, &key.project, chain.id).await?;
    let new_hashes =
        redact_documents(connection, chain.id, &review, redaction, secret_in_rows).await?;
    let RedactionJob { reason, actor, limits, .. } = *redaction;
    let context = Context { project: &project, actor, limits, now: now(), new_uuid: Uuid::now_v7 };
    let ((), change) = commands::run(&review, Workings::default(), &context, |draft, context| {
        redact_review(draft, secret_in_rows, &new_hashes, reason, context);
        Ok(())
    })?;
    let change = change.ok_or_else(|| Error::internal("a redaction made no event"))?;
    let mut write = StagedWrite::of_review(chain, &review, &change, context.now);
    write.derived.absorb(DerivedUpdates::of_review(chain.id, &change.review));
    transaction.add(write);
    Ok(())
}

/// Rewrites the documents one at a time, as each may be large, and gives the changed ones' hashes.
/// Each is then read again. A conflict names the first that still gives the secret.
///
/// `secret_in_rows` gains the spellings that intake gave the secret when it read these documents.
async fn redact_documents(
    connection: &mut Connection,
    chain: ChainId,
    review: &Review,
    redaction: &RedactionJob<'_>,
    secret_in_rows: &mut Secret,
) -> Result<FxHashMap<DocumentId, String>> {
    let secret = redaction.secret;
    let mut new_hashes = FxHashMap::default();
    for id in (0..review.header.documents).map(DocumentId::from) {
        let Some(mut body) = documents::load(connection, chain, id).await? else { continue };
        if let Some(erased) = run_blocking(true, || secret.erase_in_document(&body)) {
            if let Some(result) = review.results.iter().find(|result| result.raw == id) {
                let learn = || secret.spellings_in_rows(result, &body, redaction.limits);
                let Some(spellings) = run_blocking(true, learn) else {
                    let name = name_of_document(review, id);
                    let why =
                        format!("what was stored of {name}, which reads otherwise without it");
                    return Err(Error::Conflict(why));
                };
                for spelling in spellings {
                    secret_in_rows.add_spelling(&spelling);
                }
            }
            new_hashes.insert(id, audit::sha256(&erased));
            documents::replace(connection, chain, id, &erased).await?;
            body = erased;
        }
        if run_blocking(true, || secret.is_readable_from(&body, redaction.limits)) {
            let name = name_of_document(review, id);
            let why =
                format!("{name}, which holds it in pieces or in an escape that is not JSON's");
            return Err(Error::Conflict(why));
        }
    }
    Ok(new_hashes)
}

fn name_of_document(review: &Review, id: DocumentId) -> String {
    let place = format!("review {} of project {}", review.header.name, review.project);
    match review.results.iter().find(|result| result.raw == id) {
        Some(result) => format!("the raw body of result {} in {place}", result.uuid),
        None => format!("a verbose text or a diff in {place}"),
    }
}

async fn redact_notes(connection: &mut Connection, chain: ChainId, secret: &Secret) -> Result<()> {
    for (id, text) in notes(connection, chain).await? {
        let before = Note::from_value(Value::Text(Some(text)))?;
        let mut after = before.clone();
        redact_note(&mut after, secret);
        if after != before {
            let update = sql("UPDATE events SET note = ? WHERE id = ?");
            connection.run(update.bind(&after).bind(&id)).await?;
        }
    }
    Ok(())
}

async fn notes(connection: &mut Connection, chain: ChainId) -> Result<Vec<(EventId, String)>> {
    let select =
        sql("SELECT id, note FROM events WHERE review_id = ? AND project_id = ? ORDER BY id");
    let read = |row: &mut RowReader| Ok((row.take()?, row.take()?));
    connection.all(select.bind(&chain.review).bind(&chain.project), read).await
}

/// The seals of all of a chain's rows and notes, as they are stored now.
async fn seal_everything(connection: &mut Connection, chain: &Chain) -> Result<Seals> {
    let mut seals = Seals::new();
    for table in SEALED {
        if !table.is_sealed_by(chain.id) {
            continue;
        }
        let of_table = seals.entry(table.name.into()).or_default();
        let layout = TableAsItStands::of(connection, table).await?;
        layout
            .each_row(connection, chain.id, |position, row| {
                of_table.insert(position, audit::seal_row(&chain.salt, table.name, row));
            })
            .await?;
    }
    let of_notes = seals.entry(NOTES.into()).or_default();
    for (seq, (_, note)) in notes(connection, chain.id).await?.iter().enumerate() {
        of_notes.insert(seq, audit::seal_note(&chain.salt, note));
    }
    Ok(seals)
}
