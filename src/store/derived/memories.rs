//! A project's remembered dismissals, and where they have applied.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::file_index::{self, Key, LATEST_IN_FILE, Partition};
use super::renames;
use super::row_updates::Rows;
use crate::audit::ChainId;
use crate::error::Result;
use crate::lifecycle;
use crate::matching::{Recollection, Recollections};
use crate::model::path::surely_same_file;
use crate::model::{
    Action, DocumentId, Entry, Finding, FindingId, Memory, Position, ProjectId, Review, ReviewId,
    ReviewKey, ReviewState, Triage,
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
const IS_STALE: &str = "c.stands = 1
    AND NOT EXISTS (SELECT 1 FROM memories m WHERE m.uuid = c.memory AND m.up_to >= c.up_to)";

/// How many memories are read for one result. These are the latest.
const MAX_MEMORIES_READ: usize = 2_000;

const LIKELIEST_KEPT: usize = 3;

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

    /// The memories of other reviews that lie in the files of some entries. Their code is not
    /// loaded.
    pub async fn recollect(&self, key: &ReviewKey, entries: &[Entry]) -> Result<Recollections> {
        let mut recollections = Recollections::default();
        let connection = &mut self.database.read().await?;
        let Some(chain) = chain_if_memory_matters(connection, key).await? else {
            return Ok(recollections);
        };
        recollections.forgotten = forgotten_in(connection, chain).await?;

        let files = entries.iter().map(|entry| entry.file.as_str());
        let names = renames::names_of(connection, chain.project, files).await?;
        let found = candidates(connection, chain.project, entries, &names).await?;

        let mut ids: BTreeSet<i64> = found.iter().flatten().copied().collect();
        ids.retain(|id| id / IDS_PER_REVIEW != chain.review.0);
        let ids: Vec<_> = ids.into_iter().rev().take(MAX_MEMORIES_READ).collect();
        let mut index_by_id = BTreeMap::new();
        for (id, memory) in by_id(connection, chain.project, &ids).await? {
            index_by_id.insert(id, recollections.all.len());
            let was_renamed = |names: &&Vec<String>| {
                names[1..].iter().any(|name| surely_same_file(name, &memory.file))
            };
            let later_names =
                names.values().filter(was_renamed).map(|names| names[0].clone()).collect();
            recollections.all.push(Recollection { memory, later_names, lines: Vec::new() });
        }
        for (entry, ids) in found.iter().enumerate() {
            let indexes: BTreeSet<_> =
                ids.iter().filter_map(|id| index_by_id.get(id).copied()).collect();
            if !indexes.is_empty() {
                recollections.by_entry.insert(entry, indexes.into_iter().collect());
            }
        }
        Ok(recollections)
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

/// For each entry, the ids of the memories to compare it with. These are all of its file's where
/// that has few, and otherwise some that share two words with it, or a word and its place.
async fn candidates(
    connection: &mut Connection,
    project: ProjectId,
    entries: &[Entry],
    names: &BTreeMap<&str, Vec<String>>,
) -> Result<Vec<Vec<i64>>> {
    let of_file = |name: &String| Key::of_file(Partition::Remembered, name);
    let file_keys = names.values().flatten().map(of_file).collect();
    let found = file_index::look_up(connection, project, &file_keys, i64::MAX).await?;
    let is_crowded = |key| found.get(&key).is_some_and(|ids| ids.len() >= LATEST_IN_FILE);

    let mut lookups_by_entry = Vec::new();
    let mut finer_keys = BTreeSet::new();
    for entry in entries {
        let mut whole_files = Vec::new();
        let mut finer = Vec::new();
        for name in &names[entry.file.as_str()] {
            if is_crowded(of_file(name)) {
                finer.push(Key::of_memory(name, entry));
            } else {
                whole_files.extend(found.get(&of_file(name)).into_iter().flatten().copied());
            }
        }
        finer_keys.extend(finer.iter().flatten().copied());
        lookups_by_entry.push((whole_files, finer));
    }
    let found = file_index::look_up(connection, project, &finer_keys, i64::MAX).await?;
    let mut candidates = Vec::new();
    for (mut ids, finer) in lookups_by_entry {
        ids.extend(finer.iter().flat_map(|keys| likeliest(keys, &found)));
        candidates.push(ids);
    }
    Ok(candidates)
}

/// In a crowded file, many memories share one key with an entry by chance, and each costs a
/// comparison. So this keeps those with all its words at its place, and the few that share most.
fn likeliest(keys: &[Key], found: &BTreeMap<Key, Vec<i64>>) -> Vec<i64> {
    #[derive(Default)]
    struct Shared {
        keys: usize,
        keys_with_place: usize,
    }
    let mut shared = BTreeMap::<i64, Shared>::new();
    for key in keys {
        for &id in found.get(key).into_iter().flatten() {
            let counts = shared.entry(id).or_default();
            counts.keys += 1;
            counts.keys_with_place += usize::from(key.has_place());
        }
    }
    let mut ranked: Vec<_> = shared.into_iter().collect();
    ranked.sort_by_key(|(id, counts)| Reverse((counts.keys, counts.keys_with_place, *id)));
    let all_with_place = keys.iter().filter(|key| key.has_place()).count();
    let mut kept = Vec::new();
    for (rank, (id, counts)) in ranked.into_iter().enumerate() {
        if rank < LIKELIEST_KEPT || counts.keys_with_place == all_with_place {
            kept.push(id);
        }
    }
    kept
}

/// The one query that a write costs in a project that remembers nothing. The chain's review is
/// [`ReviewId::NONE`] where it does not exist yet.
async fn chain_if_memory_matters(
    connection: &mut Connection,
    key: &ReviewKey,
) -> Result<Option<ChainId>> {
    let select = sql(format!(
        "SELECT p.id, r.id FROM projects p
         LEFT JOIN reviews r ON r.project_id = p.id AND r.name = ?
         WHERE p.name = ? AND (
             EXISTS (SELECT 1 FROM memories m WHERE m.project_id = p.id)
             OR EXISTS (
                 SELECT 1 FROM recalls c
                 WHERE c.id >= r.id * {IDS_PER_REVIEW} AND c.id < (r.id + 1) * {IDS_PER_REVIEW}
             )
         )"
    ));
    let read = |row: &mut RowReader| {
        let project = row.take()?;
        Ok(ChainId { project, review: row.take::<Option<_>>()?.unwrap_or(ReviewId::NONE) })
    };
    connection.optional(select.bind(&key.review).bind(&key.project), read).await
}

async fn forgotten_in(connection: &mut Connection, chain: ChainId) -> Result<Vec<Uuid>> {
    let ids = Action::TABLE.ids(chain);
    let select =
        sql(format!("SELECT memory FROM recalls c WHERE c.id BETWEEN ? AND ? AND {IS_STALE}"));
    connection.all(select.bind(ids.start()).bind(ids.end()), RowReader::take).await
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
