//! Removes a text from every row, index and free page.
//!
//! Each chain that held it gets a new salt and is sealed afresh, so the old seals cannot be used to guess it.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::column::{Column, Kind, Value};
use super::connection::Connection;
use super::row::Row;
use super::sql::sql;
use super::staged::Sealing;
use super::tables::{Document, Keyed, Owner, Record, SEALED};
use super::write::{NOTES, Write, new_salt};
use super::{Store, ledgers, now, projects, rows, search, wal};
use crate::audit::{self, Draft, EventType, Note, Seals};
use crate::error::{Error, Result};
use crate::ledger::Context;
use crate::ledger::redact::Secret;
use crate::model::{Caller, Project, ReviewKey};

#[derive(Debug, Default)]
pub struct Redacted {
    pub reviews: usize,
    pub projects: usize,
}

impl Store {
    pub async fn redact(
        &self,
        caller: &Caller,
        project: Option<&str>,
        secret: &Secret,
        reason: Option<String>,
    ) -> Result<Redacted> {
        let mut reason = reason;
        reason.iter_mut().for_each(|reason| secret.erase(reason));
        let mut connection = self.database.read().await?;
        let scope = projects::scope(&mut connection, caller, project).await?;
        let scope = scope.ok_or_else(|| {
            projects::no_project(project.or(caller.project.as_deref()).unwrap_or_default())
        })?;
        let mut owners = holders(&mut connection, secret).await?;
        drop(connection);
        owners.retain(|owner| owner.project != 0 && scope.is_none_or(|only| only == owner.project));
        let mut redacted = Redacted::default();
        for &owner in &owners {
            self.redact_chain(owner, caller, secret, reason.clone()).await?;
            *(if owner.review == 0 { &mut redacted.projects } else { &mut redacted.reviews }) += 1;
        }
        self.cache.clear();
        // Also where nothing was found: an earlier call may have been cut short before this.
        let mut transaction = self.database.begin_write().await?;
        if !transaction.is_postgres() {
            search::rebuild(&mut transaction).await?;
        }
        transaction.commit().await?;
        scrub(&mut self.database.maintain().await?).await?;
        Ok(redacted)
    }

    async fn redact_chain(
        &self,
        owner: Owner,
        caller: &Caller,
        secret: &Secret,
        reason: Option<String>,
    ) -> Result<()> {
        let mut write = Write::begin(&self.database).await?;
        let names = sql(
            "SELECT p.name, COALESCE((SELECT name FROM reviews WHERE id = ?), '') FROM projects p WHERE p.id = ?",
        );
        let read = |row: &mut Row| Ok(ReviewKey { project: row.take()?, review: row.take()? });
        let key =
            write.connection.optional(names.bind(&owner.review).bind(&owner.project), read).await?;
        let key = key.ok_or_else(|| Error::internal("a chain has no project"))?;
        if owner.review == 0 {
            write.lock_all().await?
        } else {
            write.lock_reviews(&[&key]).await?
        }
        write.open_chain(owner).await?;
        let replaced = seal_everything(&mut write, owner).await?;
        let project: Project = rows::load_one(&mut write.connection, owner.project)
            .await?
            .ok_or_else(|| projects::no_project(&key.project))?;
        if owner.review == 0 {
            let mut erased = project.clone();
            secret.erase_settings(&mut erased.settings, &mut erased.suppressions);
            let draft = Draft {
                kind: EventType::TextRedacted,
                note: Note { actor: caller.name.clone(), reason, ..Note::default() },
            };
            write.record(owner, 0, Some(&project), &erased, draft).await?;
        } else {
            let mut ledger = ledgers::load(&mut write.connection, &key.project, owner).await?;
            let new_hashes =
                erase_documents(&mut write, owner, ledger.review().documents, secret).await?;
            let context = Context {
                project: &project,
                caller,
                limits: &self.limits,
                now: now(),
                new_id: Uuid::now_v7,
            };
            ledger.redact(secret, &new_hashes, reason, &context);
            write.staged.stage_ledger(owner, &mut ledger, context.now);
        }
        write.flush().await?;
        erase_notes(&mut write.connection, owner, secret).await?;
        write.staged.chains.entry(owner).and_modify(|chain| chain.salt = new_salt());
        let seals = seal_everything(&mut write, owner).await?;
        let sealing = write
            .staged
            .last_sealing()
            .ok_or_else(|| Error::internal("a redaction made no event"))?;
        (sealing.seals, sealing.replaced) = (seals, replaced);
        write.commit().await.map(drop)
    }
}

/// The chains that guard a row with the text in it.
async fn holders(connection: &mut Connection, secret: &Secret) -> Result<BTreeSet<Owner>> {
    let (in_text, in_bytes) = if connection.is_postgres() {
        ("strpos(@, ?)", "position(? IN @)")
    } else {
        ("instr(@, ?)", "instr(@, ?)")
    };
    let sealed = SEALED.iter().filter_map(|table| {
        let owner = match table.keyed {
            Keyed::Token => return None,
            Keyed::Project => "id, CAST(0 AS BIGINT)",
            Keyed::Review => "project_id, id",
            Keyed::InReview => "project_id, review_id",
        };
        Some((table.name, owner, table.fields))
    });
    let tables: Vec<_> =
        sealed.chain([("events", "project_id, review_id", &[("note", Kind::Text)][..])]).collect();
    let mut owners = BTreeSet::new();
    for (table, owner, fields) in tables {
        let mut select = sql(format!("SELECT DISTINCT {owner} FROM {table} WHERE FALSE"));
        for &(name, kind) in fields {
            let (find, needles): (_, Vec<Value>) = match kind {
                Kind::Text => (in_text, secret.spellings().iter().map(Column::to_value).collect()),
                Kind::Bytes => (
                    in_bytes,
                    secret.encodings().iter().map(|(needle, _)| needle.to_value()).collect(),
                ),
                Kind::Int | Kind::Real => continue,
            };
            select = select
                .push(
                    &format!(" OR {} > 0", find.replace('@', &format!("\"{name}\"")))
                        .repeat(needles.len()),
                )
                .values(needles);
        }
        owners.extend(
            connection
                .all(select, |row| Ok(Owner { project: row.take()?, review: row.take()? }))
                .await?,
        );
    }
    Ok(owners)
}

/// The seals of all of an owner's rows and notes, as they are stored now.
async fn seal_everything(write: &mut Write, owner: Owner) -> Result<Seals> {
    let (salt, mut seals) = (write.staged.chains[&owner].salt.clone(), Seals::new());
    for table in SEALED.iter().filter(|table| table.belongs_to(owner)) {
        let of_table = seals.entry(table.name.into()).or_default();
        let seal =
            |seq, row: &[Value]| drop(of_table.insert(seq, rows::seal(&salt, table.name, row)));
        rows::each_owned(&mut write.connection, table, owner, seal).await?;
    }
    let notes = notes(&mut write.connection, owner)
        .await?
        .into_iter()
        .map(|(_, note)| rows::seal(&salt, NOTES, &[note.to_value()]));
    seals.insert(NOTES.into(), notes.enumerate().collect());
    Ok(seals)
}

async fn notes(connection: &mut Connection, owner: Owner) -> Result<Vec<(i64, String)>> {
    let select =
        sql("SELECT id, note FROM events WHERE review_id = ? AND project_id = ? ORDER BY id");
    connection
        .all(select.bind(&owner.review).bind(&owner.project), |row| Ok((row.take()?, row.take()?)))
        .await
}

async fn erase_notes(connection: &mut Connection, owner: Owner, secret: &Secret) -> Result<()> {
    for (id, text) in notes(connection, owner).await? {
        let before = Note::from_value(text.to_value())?;
        let mut note = before.clone();
        secret.erase_note(&mut note);
        if note != before {
            connection
                .run(sql("UPDATE events SET note = ? WHERE id = ?").bind(&note).bind(&id))
                .await?;
        }
    }
    Ok(())
}

/// Gives the new hash of each document that changed.
async fn erase_documents(
    write: &mut Write,
    owner: Owner,
    count: usize,
    secret: &Secret,
) -> Result<Vec<(usize, String)>> {
    let mut hashes = Vec::new();
    for seq in 0..count {
        let Some(before) =
            rows::load_one::<Document>(&mut write.connection, Document::TABLE.id(owner, seq))
                .await?
        else {
            continue;
        };
        let after = Document { body: secret.erase_bytes(&before.body) };
        if after != before {
            hashes.push((seq, audit::sha256(&after.body)));
            write.staged.stage(owner, seq, Some(&before), &after, &mut Sealing::default());
            write.flush().await?;
        }
    }
    Ok(hashes)
}

/// Drops the old copies that the database keeps of changed rows.
async fn scrub(connection: &mut Connection) -> Result<()> {
    if connection.is_postgres() {
        for table in SEALED.iter().map(|table| table.name).chain(["events", "chains", "search"]) {
            connection.run(sql(format!("VACUUM (FULL, ANALYZE) {table}")).plan_each_time()).await?;
        }
        return Ok(());
    }

    // VACUUM builds a whole copy of the database in the temporary store.
    connection.run(sql("PRAGMA temp_store = file; VACUUM; PRAGMA temp_store = memory")).await?;
    if !wal::empty(connection).await? {
        return Err(Error::Unavailable(
            "the text is gone from every row, but a long read keeps it in SQLite's log; repeat the request".into(),
        ));
    }
    Ok(())
}
