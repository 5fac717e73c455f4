//! Reads the latest rows under some keys.

use std::collections::{BTreeMap, BTreeSet};

use super::key::{Key, Term};
use crate::error::Result;
use crate::model::ProjectId;
use crate::store::db::{Connection, RowReader, integer_rows, sql};

/// How many findings a lookup reads under a file's key, and under each other key.
pub const LATEST_IN_FILE: usize = 48;
const LATEST_WITH_TERM: usize = 16;
const LATEST_WITH_PAIR: usize = 4;
/// How far back in a file a word is looked for.
const MAX_SEARCHED_IN_FILE: usize = 20_000;

/// For each key, the ids of the latest findings' rows that are lower than `below`.
pub async fn look_up(
    connection: &mut Connection,
    project: ProjectId,
    keys: &BTreeSet<Key>,
    below: i64,
) -> Result<BTreeMap<Key, Vec<i64>>> {
    // SQLite takes no column as a limit, so each kind of key has a statement of its own.
    let mut by_kind: BTreeMap<Kind, Vec<Key>> = BTreeMap::new();
    for &key in keys {
        by_kind.entry(Kind::of(key.term)).or_default().push(key);
    }
    let mut found: BTreeMap<Key, Vec<i64>> = BTreeMap::new();
    for (kind, keys) in by_kind {
        let mut rows = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            rows.push([key.file, key.term.column(), index as i64]);
        }
        let given = sql("SELECT c2, found.value FROM (").append(integer_rows(connection, &rows));
        let latest = match kind {
            Kind::Stored { limit } => latest_under("c1", limit),
            Kind::Word => latest_with_word(),
        };
        let latest = sql(latest).bind(&project).bind(&below);
        let select = if connection.is_postgres() {
            given.push(") AS keys, LATERAL (").append(latest).push(") AS found (value)")
        } else {
            let as_array = ") AS keys, json_each((SELECT json_group_array(finding_id) FROM (";
            given.push(as_array).append(latest).push("))) AS found")
        };
        let add = |row: &mut RowReader| {
            let key = keys[row.take::<usize>()?];
            found.entry(key).or_default().push(row.take()?);
            Ok(())
        };
        connection.each(select, add).await?;
    }
    Ok(found)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Stored { limit: usize },
    Word,
}

impl Kind {
    fn of(term: Term) -> Self {
        match term {
            Term::WholeFile => Self::Stored { limit: LATEST_IN_FILE },
            Term::WordInStretch { .. } => Self::Stored { limit: LATEST_WITH_TERM },
            Term::Pair(..) => Self::Stored { limit: LATEST_WITH_PAIR },
            Term::Word(_) => Self::Word,
        }
    }
}

/// Selects rows of the file `c0`. It takes the project, and the id that they are lower than.
fn latest_under(term_key: &str, limit: usize) -> String {
    format!(
        "SELECT finding_id, words FROM precedents
         WHERE project_id = ? AND file_key = c0 AND term_key = {term_key} AND finding_id < ?
         ORDER BY finding_id DESC LIMIT {limit}"
    )
}

/// Like [`latest_under`], for the rows that have the word `c1`.
fn latest_with_word() -> String {
    let in_file = latest_under(&Term::WholeFile.column().to_string(), MAX_SEARCHED_IN_FILE);
    format!(
        "SELECT finding_id FROM ({in_file}) AS in_file
         WHERE c1 IN (words & 65535, (words >> 16) & 65535, words >> 32)
         ORDER BY finding_id DESC LIMIT {LATEST_WITH_TERM}"
    )
}
