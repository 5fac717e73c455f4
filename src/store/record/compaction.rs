//! Clears the old versions of changed and deleted rows, which both databases keep in free pages.

use std::time::{Duration, Instant};

use uuid::Uuid;

use super::tables::SEALED;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, sql, sqlite_wal};
use crate::store::derived::{TABLES_WITH_TEXT, search};

/// Call this in the transaction that erases something, so that no crash can leave it forgotten.
pub async fn mark_due(transaction: &mut Connection) -> Result<()> {
    transaction.run(sql("INSERT INTO uncompacted VALUES (?)").bind(&Uuid::now_v7())).await
}

impl Store {
    pub(super) async fn is_compaction_due(&self) -> Result<bool> {
        let select = sql("SELECT COUNT(*) FROM uncompacted");
        self.database.read().await?.scalar(select).await
    }

    pub async fn compact(&self) -> Result<()> {
        let mut transaction = self.database.begin_write().await?;
        // What is erased while this runs keeps its mark.
        let marks: Vec<Uuid> =
            transaction.all(sql("SELECT id FROM uncompacted"), RowReader::take).await?;
        search::purge(&mut transaction).await?;
        transaction.commit().await?;

        let mut connection = self.database.maintain().await?;
        vacuum(&mut connection).await?;
        for marks in marks.chunks(1_000) {
            connection.run(sql("DELETE FROM uncompacted WHERE TRUE").and_in("id", marks)).await?;
        }
        Ok(())
    }
}

async fn vacuum(connection: &mut Connection) -> Result<()> {
    if connection.is_postgres() {
        wait_for_older_reads(connection).await?;
        let sealed = SEALED.iter().map(|table| table.name);
        for table in sealed.chain(["events", "chains"]).chain(TABLES_WITH_TEXT.iter().copied()) {
            connection.run(sql(format!("VACUUM (FULL, ANALYZE) {table}")).plan_each_time()).await?;
        }
        return Ok(());
    }
    // VACUUM builds a whole copy of the database in the temporary store.
    connection.run(sql("PRAGMA temp_store = file; VACUUM; PRAGMA temp_store = memory")).await?;
    if !sqlite_wal::truncate(connection).await? {
        return Err(Error::Unavailable("a long read keeps old pages in SQLite's log".into()));
    }
    Ok(())
}

/// PostgreSQL keeps the old rows that any running read can still see, even through a full vacuum.
async fn wait_for_older_reads(connection: &mut Connection) -> Result<()> {
    const OLDER_READS: &str = "
        SELECT COUNT(*) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
            AND age(backend_xmin) >= (SELECT MIN(age(xmin)) FROM uncompacted)";
    let deadline = Instant::now() + Duration::from_secs(5);
    while connection.scalar::<i64>(sql(OLDER_READS)).await? > 0 {
        if Instant::now() > deadline {
            return Err(Error::Unavailable("a long read keeps old rows in PostgreSQL".into()));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}
