//! Clears the old versions of changed and deleted rows, which both databases keep in free pages.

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
        search::clear_index(&mut transaction).await?;
        while search::index_next_batch(&mut transaction).await? {}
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
