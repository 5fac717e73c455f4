//! Finds the memories that a result's entries are to be compared with.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::file_index::{self, Key, LATEST_IN_FILE, Partition};
use super::memories::{self, IS_STALE};
use super::renames;
use crate::audit::ChainId;
use crate::error::Result;
use crate::matching::{Recollection, Recollections};
use crate::model::path::surely_same_file;
use crate::model::{Action, Entry, ProjectId, ReviewId, ReviewKey};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, sql};
use crate::store::record::tables::{IDS_PER_REVIEW, Record, review_of};

/// How many memories are read for one result. These are the latest.
const MAX_MEMORIES_READ: usize = 2_000;
/// In a crowded file, so many of the memories that share most keys with an entry are compared.
const LIKELIEST_KEPT: usize = 3;

impl Store {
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
        ids.retain(|&id| review_of(id) != chain.review);
        let ids: Vec<_> = ids.into_iter().rev().take(MAX_MEMORIES_READ).collect();
        let mut index_by_id = BTreeMap::new();
        for (id, memory) in memories::by_id(connection, chain.project, &ids).await? {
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
    let by_file = file_index::look_up(connection, project, &file_keys, i64::MAX).await?;
    let is_crowded = |key| by_file.get(&key).is_some_and(|ids| ids.len() >= LATEST_IN_FILE);

    let mut lookups_by_entry = Vec::new();
    let mut finer_keys = BTreeSet::new();
    for entry in entries {
        let mut whole_files = Vec::new();
        let mut finer = Vec::new();
        for name in &names[entry.file.as_str()] {
            if is_crowded(of_file(name)) {
                finer.push(Key::of_memory(name, entry));
            } else {
                whole_files.extend(by_file.get(&of_file(name)).into_iter().flatten().copied());
            }
        }
        finer_keys.extend(finer.iter().flatten().copied());
        lookups_by_entry.push((whole_files, finer));
    }
    let by_finer_key = file_index::look_up(connection, project, &finer_keys, i64::MAX).await?;
    let mut candidates = Vec::new();
    for (mut ids, finer) in lookups_by_entry {
        ids.extend(finer.iter().flat_map(|keys| likeliest(keys, &by_finer_key)));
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
