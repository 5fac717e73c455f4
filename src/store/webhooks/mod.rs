//! Webhooks, and the messages that wait for their receivers. Neither is sealed.

mod deliveries;

use uuid::Uuid;

pub use self::deliveries::TurnOutcome;
use super::db::{Column, ColumnType, Connection, RowReader, insert_statements, quoted_names, sql};
use super::record::projects;
use super::record::transaction::Transaction;
use super::{Store, now};
use crate::audit::ChainId;
use crate::error::{Error, Result};
use crate::model::{NewEvent, Project, ProjectId, Webhook};

/// Each one reads all of its project's events.
const MAX_PER_PROJECT: usize = 20;

const SELECT: &str = "
    SELECT w.id, p.name, w.url, w.secret, w.subscription, w.created_at, w.last_event, w.disabled_at
    FROM webhooks w JOIN projects p ON p.id = w.project_id";

const COLUMNS: &[Column] = &[
    ("id", ColumnType::Text),
    ("project_id", ColumnType::Integer),
    ("url", ColumnType::Text),
    ("secret", ColumnType::Bytes),
    ("subscription", ColumnType::Text),
    ("created_at", ColumnType::Integer),
    ("last_event", ColumnType::Integer),
    ("disabled_at", ColumnType::Integer),
    ("busy_until", ColumnType::Integer),
];

impl Store {
    /// It is told of what happens from now on, whatever its `last_event` says.
    pub async fn add_webhook(&self, webhook: &Webhook, event: NewEvent) -> Result<()> {
        let mut transaction = Transaction::begin(&self.database).await?;
        let project = Project::new(&webhook.project, now());
        let project =
            projects::create_if_missing(&mut transaction, &project, &event.note.actor).await?;
        let count = sql("SELECT COUNT(*) FROM webhooks WHERE project_id = ?").bind(&project);
        if transaction.connection.scalar::<usize>(count).await? >= MAX_PER_PROJECT {
            let message = format!(
                "the project is at the limit of {MAX_PER_PROJECT} webhooks; delete one first"
            );
            return Err(Error::invalid("", message));
        }
        let insert = sql("
            INSERT INTO webhooks
                (id, project_id, url, secret, subscription, created_at, last_event, busy_until)
            SELECT ?, ?, ?, ?, ?, ?, last_event, 0 FROM event_counter")
        .bind(&webhook.id)
        .bind(&project)
        .bind(&webhook.url)
        .bind(&webhook.secret)
        .bind(&webhook.subscription)
        .bind(&webhook.created_at);
        transaction.connection.run(insert).await?;
        transaction.add_event(ChainId::of_project(project), event).await?;
        transaction.commit().await?;
        Ok(())
    }

    pub async fn delete_webhook(&self, webhook: &Webhook, event: NewEvent) -> Result<()> {
        let mut transaction = Transaction::begin(&self.database).await?;
        transaction.lock_all().await?;
        let connection = &mut transaction.connection;
        let delete =
            sql("DELETE FROM webhooks WHERE id = ? RETURNING project_id").bind(&webhook.id);
        let project = connection.optional(delete, RowReader::take).await?;
        let project = project.ok_or_else(|| no_webhook(webhook.id))?;
        connection.run(sql("DELETE FROM deliveries WHERE webhook = ?").bind(&webhook.id)).await?;
        transaction.add_event(ChainId::of_project(project), event).await?;
        transaction.commit().await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn webhooks(&self, project: &str) -> Result<Vec<Webhook>> {
        let mut connection = self.database.read().await?;
        let project = projects::id_of(&mut connection, project).await?;
        let select = sql(format!("{SELECT} WHERE w.project_id = ? ORDER BY w.id")).bind(&project);
        connection.all(select, read_webhook).await
    }

    pub async fn webhook(&self, project: &str, id: Uuid) -> Result<Webhook> {
        let webhooks = self.webhooks(project).await?;
        webhooks.into_iter().find(|webhook| webhook.id == id).ok_or_else(|| no_webhook(id))
    }

    /// Those that have new events or a delivery that is due, and that no server is busy with.
    pub async fn webhooks_with_work(&self) -> Result<Vec<Uuid>> {
        let now = now();
        let select = sql("
            SELECT w.id FROM webhooks w WHERE w.disabled_at IS NULL AND w.busy_until <= ? AND (
                EXISTS (SELECT 1 FROM events e WHERE e.project_id = w.project_id AND e.id > w.last_event)
                OR EXISTS (SELECT 1 FROM deliveries d WHERE d.webhook = w.id AND d.due_at <= ?))
            ORDER BY w.busy_until");
        self.database.read().await?.all(select.bind(&now).bind(&now), RowReader::take).await
    }
}

pub(super) async fn delete_all(transaction: &mut Connection, project: ProjectId) -> Result<()> {
    let delete = sql("DELETE FROM webhooks WHERE project_id = ? RETURNING id").bind(&project);
    for id in transaction.all(delete, RowReader::take::<Uuid>).await? {
        transaction.run(sql("DELETE FROM deliveries WHERE webhook = ?").bind(&id)).await?;
    }
    Ok(())
}

/// A database of a release without webhooks has nothing to copy.
pub(super) async fn copy(from: &mut Connection, to: &mut Connection) -> Result<()> {
    if super::db::schema::column_names(from, "webhooks").await?.is_empty() {
        return Ok(());
    }
    let select = sql(format!("SELECT {} FROM webhooks", quoted_names(COLUMNS)));
    let rows = from.all(select, |row| row.values(COLUMNS)).await?;
    let statements = insert_statements(to, "webhooks", COLUMNS, rows, "");
    to.run_together(statements).await?;
    deliveries::copy(from, to).await
}

fn read_webhook(row: &mut RowReader) -> Result<Webhook> {
    Ok(Webhook {
        id: row.take()?,
        project: row.take()?,
        url: row.take()?,
        secret: row.take()?,
        subscription: row.take()?,
        created_at: row.take()?,
        last_event: row.take()?,
        disabled_at: row.take()?,
    })
}

fn no_webhook(id: Uuid) -> Error {
    Error::NotFound(format!("the project has no webhook {id}"))
}
