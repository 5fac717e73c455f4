//! The `chains` table, which holds where each hash chain stands.

use uuid::Uuid;

use crate::audit::{CHECKPOINT_VERSION, Chain, ChainId, Checkpoint, Head};
use crate::error::Result;
use crate::store::db::{
    Column, ColumnType, Connection, RowReader, Sql, Storable, insert_statements, sql,
};
use crate::store::{Store, now};

const COLUMNS: &[Column] = &[
    ("review_id", ColumnType::Integer),
    ("project_id", ColumnType::Integer),
    ("salt", ColumnType::Text),
    ("length", ColumnType::Integer),
    ("head", ColumnType::Text),
];

pub fn new_salt() -> String {
    Uuid::new_v4().simple().to_string()
}

/// Reads the columns `salt, length, head`.
pub fn read(id: ChainId, row: &mut RowReader) -> Result<Chain> {
    Ok(Chain { id, salt: row.take()?, length: row.take()?, head: row.take()? })
}

/// Gives an empty chain where none is stored yet.
pub async fn load(connection: &mut Connection, id: ChainId) -> Result<Chain> {
    let select =
        sql("SELECT salt, length, head FROM chains WHERE review_id = ? AND project_id = ?")
            .bind(&id.review)
            .bind(&id.project);
    let stored = connection.optional(select, |row| read(id, row)).await?;
    Ok(stored.unwrap_or_else(|| Chain::empty(id, new_salt())))
}

/// Every chain: that of the tokens first, then those of the projects, then those of the reviews.
pub async fn all(connection: &mut Connection) -> Result<Vec<(Head, Chain)>> {
    let select = sql("
        SELECT p.name, r.name, c.project_id, c.review_id, c.salt, c.length, c.head FROM chains c
        LEFT JOIN projects p ON p.id = c.project_id
        LEFT JOIN reviews r ON r.id = c.review_id
        ORDER BY c.review_id, c.project_id");
    let read_with_names = |row: &mut RowReader| {
        let project = row.take()?;
        let review = row.take()?;
        let id = ChainId { project: row.take()?, review: row.take()? };
        let chain = read(id, row)?;
        let hash = chain.head.clone();
        Ok((Head { chain: id, project, review, events: chain.length, hash }, chain))
    };
    connection.all(select, read_with_names).await
}

pub fn save_statements<'a>(
    connection: &Connection,
    chains: impl IntoIterator<Item = &'a Chain>,
) -> Vec<Sql> {
    let mut rows = Vec::new();
    for Chain { id, salt, length, head } in chains {
        rows.push(vec![
            id.review.to_value(),
            id.project.to_value(),
            salt.to_value(),
            length.to_value(),
            head.to_value(),
        ]);
    }
    let on_conflict = "ON CONFLICT (review_id, project_id) DO UPDATE
        SET salt = excluded.salt, length = excluded.length, head = excluded.head";
    insert_statements(connection, "chains", COLUMNS, rows, on_conflict)
}

pub fn checkpoint_of(chains: Vec<(Head, Chain)>) -> Checkpoint {
    let chains = chains.into_iter().map(|(head, _)| head).collect();
    Checkpoint { version: CHECKPOINT_VERSION, taken_at: now(), chains }
}

impl Store {
    pub async fn checkpoint(&self) -> Result<Checkpoint> {
        let chains = all(&mut self.database.read().await?).await?;
        self.database.check_reads_were_whole()?;
        Ok(checkpoint_of(chains))
    }
}
