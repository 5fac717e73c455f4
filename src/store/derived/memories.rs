//! A project's remembered dismissals, and where they have applied.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::row_updates::Rows;
use crate::audit::ChainId;
use crate::error::Result;
use crate::lifecycle;
use crate::model::{
    Action, DocumentId, Finding, FindingId, Memory, Position, ProjectId, Review, ReviewState,
    Triage,
};
use crate::store::Store;
use crate::store::db::{Column, ColumnType, Connection, RowReader, Storable, is_among, sql};
use crate::store::record::tables::{IDS_PER_REVIEW, Record};
use crate::store::record::{documents, projects};

pub const MEMORY_COLUMNS: &[Column] = &[
    ("id", ColumnType::Integer),
    ("project_id", ColumnType::Integer),
    ("uuid", ColumnType::Text),
    ("up_to", ColumnType::Integer),
    ("body", ColumnType::Text),
];
pub const RECALL_COLUMNS: &[Column] = &[
    ("id", ColumnType::Integer),
    ("memory", ColumnType::Text),
    ("up_to", ColumnType::Integer),
    ("stands", ColumnType::Integer),
    ("listed", ColumnType::Integer),
];

/// The recall `c` still dismisses a finding, and its memory no longer covers that.
pub(super) const IS_STALE: &str = "c.stands = 1
    AND NOT EXISTS (SELECT 1 FROM memories m WHERE m.uuid = c.memory AND m.up_to >= c.up_to)";

pub fn memory_rows(chain: ChainId, memories: &BTreeMap<FindingId, Memory>) -> Rows {
    let mut rows = Rows::new();
    for (finding, memory) in memories {
        let row = vec![
            chain.project.to_value(),
            memory.id.to_value(),
            (memory.up_to as i64).to_value(),
            memory.to_value(),
        ];
        rows.insert(Finding::TABLE.id(chain, finding.index()), row);
    }
    rows
}

pub fn recall_rows(chain: ChainId, review: &Review) -> Rows {
    let mut rows = Rows::new();
    let standing = lifecycle::standing_dismissals(review);
    for (id, action) in review.actions.iter_enumerated() {
        let Triage::Recall(recall) = &action.triage else { continue };
        let row = vec![
            recall.memory.to_value(),
            (recall.up_to as i64).to_value(),
            i64::from(standing.get(&action.finding) == Some(&id)).to_value(),
            i64::from(review.findings[action.finding].listed).to_value(),
        ];
        rows.insert(Action::TABLE.id(chain, id.index()), row);
    }
    rows
}

pub struct ListedMemory {
    /// Its place in the list, for a cursor.
    pub position: i64,
    pub memory: Memory,
    pub applied: usize,
}

impl Store {
    /// A page of a project's memories, those of the latest review first.
    pub async fn memories(
        &self,
        project: &str,
        after: Option<i64>,
        limit: usize,
    ) -> Result<Vec<ListedMemory>> {
        let mut connection = self.database.read().await?;
        let project = projects::id_of(&mut connection, project).await?;
        let select = sql("
            SELECT id, body, (SELECT COUNT(*) FROM recalls WHERE memory = m.uuid AND listed = 1)
            FROM memories m WHERE project_id = ?");
        let select = select
            .bind(&project)
            .and("id < ?", after.as_ref())
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(&limit);
        let read = |row: &mut RowReader| {
            Ok(ListedMemory { position: row.take()?, memory: row.take()?, applied: row.take()? })
        };
        connection.all(select, read).await
    }

    pub async fn count_memories(&self, project: &str) -> Result<usize> {
        let mut connection = self.database.read().await?;
        let project = projects::id_of(&mut connection, project).await?;
        connection
            .scalar(sql("SELECT COUNT(*) FROM memories WHERE project_id = ?").bind(&project))
            .await
    }

    /// The names of the open reviews in which a memory dismisses what it no longer covers.
    pub async fn open_reviews_with_stale_recall(&self, memory: Uuid) -> Result<Vec<String>> {
        let select = sql(format!(
            "SELECT DISTINCT r.name FROM recalls c JOIN reviews r ON r.id = c.id / {IDS_PER_REVIEW}
             WHERE c.memory = ? AND r.state = ? AND {IS_STALE}"
        ));
        let select = select.bind(&memory).bind(&ReviewState::Open);
        self.database.read().await?.all(select, RowReader::take).await
    }

    /// A document of the review in which a dismissal was made. `None` if it is forgotten by now.
    pub async fn document_of_memory(
        &self,
        memory: Uuid,
        document: DocumentId,
    ) -> Result<Option<Vec<u8>>> {
        let connection = &mut self.database.read().await?;
        let select =
            sql(format!("SELECT project_id, id / {IDS_PER_REVIEW} FROM memories WHERE uuid = ?"));
        let read = |row: &mut RowReader| Ok(ChainId { project: row.take()?, review: row.take()? });
        match connection.optional(select.bind(&memory), read).await? {
            Some(chain) => documents::load(connection, chain, document).await,
            None => Ok(None),
        }
    }
}

/// The latest come first.
pub(super) async fn by_id(
    connection: &mut Connection,
    project: ProjectId,
    ids: &[i64],
) -> Result<Vec<(i64, Memory)>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    // Adding 0 keeps the planner from reading all of the project's.
    let select = sql("SELECT id, body FROM memories WHERE project_id + 0 = ?")
        .bind(&project)
        .append(is_among(connection, "id", ids))
        .push(" ORDER BY id DESC");
    connection.all(select, |row| Ok((row.take()?, row.take()?))).await
}
