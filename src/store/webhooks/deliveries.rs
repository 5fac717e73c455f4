//! The queue of each webhook. Its transactions are short, and none spans a call to a receiver.

use uuid::Uuid;

use super::{SELECT, read_webhook};
use crate::error::Result;
use crate::model::{Delivery, EventId, Time, Webhook};
use crate::store::db::{
    Column, ColumnType, Connection, RowReader, Storable, insert_statements, quoted_names, sql,
};
use crate::store::{Store, now};

const COLUMNS: &[Column] = &[
    ("webhook", ColumnType::Text),
    ("id", ColumnType::Text),
    ("notice", ColumnType::Text),
    ("failures", ColumnType::Integer),
    ("due_at", ColumnType::Integer),
    ("failed_at", ColumnType::Integer),
    ("error", ColumnType::Text),
];
const SELECT_DELIVERIES: &str =
    "SELECT id, notice, failures, due_at, failed_at, error FROM deliveries WHERE webhook = ?";
const ROWS_PER_COPY: usize = 5_000;

impl Store {
    /// Keeps other servers away from a webhook until a time. `None` where one was there first.
    pub async fn claim_webhook(&self, id: Uuid, until: Time) -> Result<Option<Webhook>> {
        let mut transaction = self.database.begin_write().await?;
        let claim = sql("
            UPDATE webhooks SET busy_until = ?
            WHERE id = ? AND busy_until <= ? AND disabled_at IS NULL RETURNING id");
        let claim = claim.bind(&until).bind(&id).bind(&now());
        if transaction.optional(claim, RowReader::take::<Uuid>).await?.is_none() {
            return Ok(None);
        }
        let select = sql(format!("{SELECT} WHERE w.id = ?")).bind(&id);
        let webhook = transaction.optional(select, read_webhook).await?;
        transaction.commit().await?;
        Ok(webhook)
    }

    pub async fn extend_claim(&self, id: Uuid, until: Time) -> Result<()> {
        let mut transaction = self.database.begin_write().await?;
        let update = sql("UPDATE webhooks SET busy_until = ? WHERE id = ? AND busy_until < ?");
        transaction.run(update.bind(&until).bind(&id).bind(&until)).await?;
        transaction.commit().await
    }

    /// Stores the deliveries of the events after `webhook.last_event`, up to `last_event`, unless
    /// another server has done so.
    pub async fn queue_deliveries(
        &self,
        webhook: &Webhook,
        last_event: EventId,
        deliveries: &[Delivery],
    ) -> Result<()> {
        let mut transaction = self.database.begin_write().await?;
        let advance =
            sql("UPDATE webhooks SET last_event = ? WHERE id = ? AND last_event = ? RETURNING id");
        let advance = advance.bind(&last_event).bind(&webhook.id).bind(&webhook.last_event);
        if transaction.optional(advance, RowReader::take::<Uuid>).await?.is_none() {
            return Ok(());
        }
        let mut rows = Vec::new();
        for Delivery { id, notice, failures, due_at, failed_at, error } in deliveries {
            rows.push(vec![
                webhook.id.to_value(),
                id.to_value(),
                notice.to_value(),
                failures.to_value(),
                due_at.to_value(),
                failed_at.to_value(),
                error.to_value(),
            ]);
        }
        let statements = insert_statements(&transaction, "deliveries", COLUMNS, rows, "");
        transaction.run_together(statements).await?;
        transaction.commit().await
    }

    /// Those that have been due the longest come first.
    pub async fn due_deliveries(&self, webhook: Uuid, limit: usize) -> Result<Vec<Delivery>> {
        let select =
            sql(format!("{SELECT_DELIVERIES} AND due_at <= ? ORDER BY due_at, id LIMIT ?"));
        let select = select.bind(&webhook).bind(&now()).bind(&limit);
        self.database.read().await?.all(select, read_delivery).await
    }

    /// Stores what came of some deliveries, and gives up the claim on their webhook.
    pub async fn end_turn(&self, webhook: Uuid, turn: &TurnOutcome) -> Result<()> {
        let mut transaction = self.database.begin_write().await?;
        let release = sql("UPDATE webhooks SET busy_until = ?, disabled_at = ? WHERE id = ?");
        let disabled_at = turn.is_gone.then(now);
        let busy_until = turn.paused_until.unwrap_or_else(now);
        transaction.run(release.bind(&busy_until).bind(&disabled_at).bind(&webhook)).await?;
        if !turn.delivered.is_empty() {
            let delete = sql("DELETE FROM deliveries WHERE webhook = ?").bind(&webhook);
            transaction.run(delete.and_in("id", &turn.delivered)).await?;
        }
        if let Some(failed) = &turn.failed {
            let update = sql("
                UPDATE deliveries SET failures = ?, due_at = ?, failed_at = ?, error = ?
                WHERE webhook = ? AND id = ?")
            .bind(&failed.failures)
            .bind(&failed.due_at)
            .bind(&failed.failed_at)
            .bind(&failed.error);
            transaction.run(update.bind(&webhook).bind(&failed.id)).await?;
        }
        transaction.commit().await
    }

    /// Those that have failed and have not arrived since, oldest first.
    pub async fn failed_deliveries(
        &self,
        webhook: Uuid,
        after: Option<Uuid>,
        limit: usize,
    ) -> Result<Vec<Delivery>> {
        let select = sql(format!("{SELECT_DELIVERIES} AND error IS NOT NULL"))
            .bind(&webhook)
            .and("id > ?", after.as_ref())
            .push(" ORDER BY id LIMIT ?")
            .bind(&limit);
        self.database.read().await?.all(select, read_delivery).await
    }

    /// Makes the failed deliveries with these ids due, or all for no id, and turns the webhook on
    /// again. Gives their number.
    pub async fn retry_deliveries(&self, webhook: Uuid, ids: &[Uuid]) -> Result<usize> {
        let mut transaction = self.database.begin_write().await?;
        let resume = sql("UPDATE webhooks SET busy_until = 0, disabled_at = NULL WHERE id = ?");
        transaction.run(resume.bind(&webhook)).await?;
        let update =
            sql("UPDATE deliveries SET due_at = ? WHERE webhook = ? AND error IS NOT NULL");
        let update = update.bind(&now()).bind(&webhook).and_in("id", ids).push(" RETURNING 1");
        let retried = transaction.all(update, |_| Ok(())).await?.len();
        transaction.commit().await?;
        Ok(retried)
    }
}

/// What came of one server's turn at a webhook.
#[derive(Default)]
pub struct TurnOutcome {
    pub delivered: Vec<Uuid>,
    /// A failure ends the turn.
    pub failed: Option<Delivery>,
    pub paused_until: Option<Time>,
    pub is_gone: bool,
}

pub(super) async fn copy(from: &mut Connection, to: &mut Connection) -> Result<()> {
    let mut after = vec![String::new().to_value(); 2];
    loop {
        let select = sql(format!(
            "SELECT {} FROM deliveries WHERE (webhook, id) > (?, ?)
             ORDER BY webhook, id LIMIT {ROWS_PER_COPY}",
            quoted_names(COLUMNS)
        ));
        let rows = from.all(select.bind_values(after), |row| row.values(COLUMNS)).await?;
        let Some(last) = rows.last() else { return Ok(()) };
        after = last[..2].to_vec();
        let statements = insert_statements(to, "deliveries", COLUMNS, rows, "");
        to.run_together(statements).await?;
    }
}

fn read_delivery(row: &mut RowReader) -> Result<Delivery> {
    Ok(Delivery {
        id: row.take()?,
        notice: row.take()?,
        failures: row.take()?,
        due_at: row.take()?,
        failed_at: row.take()?,
        error: row.take()?,
    })
}
