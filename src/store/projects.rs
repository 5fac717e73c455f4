//! Projects, and the lists of their reviews.

use super::connection::Connection;
use super::row::Row;
use super::sql::sql;
use super::staged::Sealing;
use super::tables::{Owner, Record, SPAN};
use super::write::Write;
use super::{Store, now};
use crate::audit::{Changes, Draft, EventType, Note};
use crate::error::{Error, Result};
use crate::model::*;

async fn find(connection: &mut Connection, name: &str) -> Result<Option<(Owner, Project)>> {
    let select = sql(format!(
        "SELECT p.id, {} FROM projects p WHERE p.name = ?",
        Project::TABLE.select("p")
    ));
    connection
        .optional(select.bind(&name.to_owned()), |row| {
            Ok((Owner { project: row.take()?, review: 0 }, Project::read(row)?))
        })
        .await
}

/// The project that a list is narrowed to, by the caller's token or by a filter. `None` where nothing can match.
pub async fn scope(
    connection: &mut Connection,
    caller: &Caller,
    filter: Option<&str>,
) -> Result<Option<Option<i64>>> {
    let Some(name) = filter.or(caller.project.as_deref()) else { return Ok(Some(None)) };
    let id = connection
        .optional(sql("SELECT id FROM projects WHERE name = ?").bind(&name.to_owned()), Row::take)
        .await?;
    Ok(id.filter(|_| caller.sees(name)).map(Some))
}

pub fn no_project(name: &str) -> Error {
    Error::NotFound(format!("there is no project {name}"))
}

impl Write {
    /// Creates the project, unless another writer has.
    pub async fn ensure_project(&mut self, project: &Project, caller: &Caller) -> Result<Owner> {
        self.lock_all().await?;
        if let Some((owner, _)) = find(&mut self.connection, &project.name).await? {
            return Ok(owner);
        }
        let id =
            self.connection.scalar(sql("SELECT COALESCE(MAX(id), 0) + 1 FROM projects")).await?;
        let draft = Draft {
            kind: EventType::ProjectCreated,
            note: Note { actor: caller.name.clone(), ..Note::default() },
        };
        let owner = Owner { project: id, review: 0 };
        self.record(owner, 0, None, project, draft).await?;
        self.flush().await?;
        Ok(owner)
    }

    /// Stages a change to one row outside any review, with its event.
    pub async fn record<R: Record + Sync>(
        &mut self,
        owner: Owner,
        seq: Seq,
        before: Option<&R>,
        after: &R,
        draft: Draft,
    ) -> Result<()> {
        self.open_chain(owner).await?;
        let mut sealing = Sealing::default();
        self.staged.stage(owner, seq, before, after, &mut sealing);
        self.staged.append(owner, draft, Changes::default(), sealing, now());
        Ok(())
    }
}

pub struct ListedReview {
    pub id: i64,
    pub review: Review,
    /// Number, commit and outcome, by number.
    pub rounds: Vec<(u32, Option<String>, Outcome)>,
}

impl Store {
    pub async fn project(&self, name: &str) -> Result<Project> {
        find(&mut self.database.read().await?, name)
            .await?
            .map(|(_, project)| project)
            .ok_or_else(|| no_project(name))
    }

    /// By name.
    pub async fn projects(
        &self,
        caller: &Caller,
        after: Option<String>,
        limit: usize,
    ) -> Result<Vec<Project>> {
        let select =
            sql(format!("SELECT {} FROM projects p WHERE TRUE", Project::TABLE.select("p")));
        let select =
            select.and("p.name = ?", caller.project.as_ref()).and("p.name > ?", after.as_ref());
        self.database
            .read()
            .await?
            .all(select.push(" ORDER BY p.name LIMIT ?").bind(&limit), Project::read)
            .await
    }

    /// Changes a project, which is created if need be.
    pub async fn update_project(
        &self,
        name: &str,
        caller: &Caller,
        update: impl FnOnce(&mut Project) -> Result<Draft> + Send,
    ) -> Result<Project> {
        let mut write = Write::begin(&self.database).await?;
        let owner = write.ensure_project(&Project::new(name, now()), caller).await?;
        let (_, before) =
            find(&mut write.connection, name).await?.ok_or_else(|| no_project(name))?;
        let mut after = before.clone();
        let mut draft = update(&mut after)?;
        if after != before {
            draft.note.actor.clone_from(&caller.name);
            write.record(owner, 0, Some(&before), &after, draft).await?;
        }
        write.commit().await?;
        Ok(after)
    }

    /// Newest first.
    pub async fn reviews(
        &self,
        project: &str,
        (state, verdict): (Option<ReviewState>, Option<Verdict>),
        before: Option<i64>,
        limit: usize,
    ) -> Result<Vec<ListedReview>> {
        let mut snapshot = self.database.snapshot().await?;
        let (owner, _) = find(&mut snapshot, project).await?.ok_or_else(|| no_project(project))?;
        let select = sql(format!(
            "SELECT r.id, {} FROM reviews r WHERE r.project_id = ?",
            Review::TABLE.select("r")
        ))
        .bind(&owner.project);
        let select = select
            .and("r.state = ?", state.as_ref())
            .and("r.verdict = ?", verdict.as_ref())
            .and("r.id < ?", before.as_ref());
        let read = |row: &mut Row| {
            Ok(ListedReview { id: row.take()?, review: Review::read(row)?, rounds: Vec::new() })
        };
        let mut reviews =
            snapshot.all(select.push(" ORDER BY r.id DESC LIMIT ?").bind(&limit), read).await?;
        let ids: Vec<_> = reviews.iter().map(|listed| listed.id).collect();
        if ids.is_empty() {
            return Ok(reviews);
        }
        let select = sql(format!(
            "SELECT r.id, o.number, o.\"commit\", o.outcome FROM reviews r
             JOIN rounds o ON o.id BETWEEN r.id * {SPAN} AND r.id * {SPAN} + {SPAN} - 1 WHERE TRUE"
        ));
        let attach = |row: &mut Row| {
            let id: i64 = row.take()?;
            reviews[ids.partition_point(|&other| other > id)].rounds.push((
                row.take()?,
                row.take()?,
                row.take()?,
            ));
            Ok(())
        };
        snapshot.each(select.and_in("r.id", &ids).push(" ORDER BY o.number"), attach).await?;
        Ok(reviews)
    }
}
