//! The table `precedents`, which finds a project's findings by their file.
//!
//! A finding has one row, under its file, which holds hashes of three of its words. A memory is
//! looked up by every write, so it also has rows under its words. A lookup reads only the latest
//! rows under each key, so its cost is bounded however old the project is. The keys are hashes, so whatever
//! they lead to is checked against the record.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use fnv::FnvHasher;

use crate::audit::ChainId;
use crate::error::Result;
use crate::matching::index_terms;
use crate::model::path::telling_name;
use crate::model::{
    Entry, Finding, FindingId, Memory, Position, ProjectId, Review, ReviewState, Status,
};
use crate::store::db::{Connection, RowReader, Sql, integer_rows, sql};
use crate::store::record::tables::Record;

/// How many findings a lookup reads under a file's key, and under each other key.
pub const LATEST_IN_FILE: usize = 48;
const LATEST_WITH_TERM: usize = 16;
const LATEST_WITH_PAIR: usize = 4;
/// How far back in a file a word is looked for.
const MAX_SEARCHED_IN_FILE: usize = 20_000;
/// Memories are also found by the stretch of this many lines that they lie in.
const LINES_IN_STRETCH: u32 = 16;

/// Each partition holds some of the findings, so that the many do not crowd out the few.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Partition {
    All,
    Remembered,
    MergedWhileOpen,
}

/// The `file_key` and the `term_key` of some rows. A single word is no `term_key`, and stands for
/// the file's rows that have it among their `words`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    file: i64,
    term: i64,
}

impl Key {
    const WHOLE_FILE: i64 = -1;
    /// Single words lie below this.
    const FIRST_PAIR: i64 = 1 << 16;

    pub fn of_file(partition: Partition, path: &str) -> Self {
        let mut hasher = FnvHasher::default();
        hasher.write(&[partition as u8]);
        hasher.write(telling_name(path).as_bytes());
        Self { file: i64::from(hasher.finish() as i32), term: Self::WHOLE_FILE }
    }

    /// The keys by which to look for findings that are like an entry in a file.
    pub fn of_finding(path: &str, entry: &Entry) -> Vec<Self> {
        let whole_file = Self::of_file(Partition::All, path);
        let with_term = |term| Self { term: i64::from(term), ..whole_file };
        index_terms(entry).into_iter().map(with_term).chain([whole_file]).collect()
    }

    /// The keys of a memory's entry, besides that of its file. Every write looks these up, and
    /// compares what it finds, so each joins two things: two words, or a word and a place.
    pub fn of_memory(path: &str, entry: &Entry) -> Vec<Self> {
        let whole_file = Self::of_file(Partition::Remembered, path);
        let mut terms: Vec<i64> = index_terms(entry).into_iter().map(i64::from).collect();
        // An entry of fewer than two words still needs a pair.
        terms.resize(terms.len().max(2), 0);
        let stretch = i64::from(entry.line / LINES_IN_STRETCH);
        let mut keys = Vec::new();
        for (index, &term) in terms.iter().enumerate() {
            // A linter's memories in one file may all have the same words.
            keys.push(Self { term: Self::WHOLE_FILE - 1 - (stretch << 16 | term), ..whole_file });
            for &other in &terms[..index] {
                keys.push(Self { term: Self::FIRST_PAIR + (other << 16 | term), ..whole_file });
            }
        }
        keys
    }

    fn is_single_word(self) -> bool {
        (0..Self::FIRST_PAIR).contains(&self.term)
    }

    pub fn has_place(self) -> bool {
        self.term < Self::WHOLE_FILE
    }

    fn limit(self) -> usize {
        match self.term {
            Self::WHOLE_FILE => LATEST_IN_FILE,
            Self::FIRST_PAIR.. => LATEST_WITH_PAIR,
            _ => LATEST_WITH_TERM,
        }
    }
}

/// A row, as its five columns.
type Row = [i64; 5];

/// Whether each row is to be there afterwards.
#[derive(Default)]
pub struct FileIndexUpdates(BTreeMap<Row, bool>);

impl FileIndexUpdates {
    pub fn of_change(chain: ChainId, before: &Review, after: &Review) -> Self {
        let edited = after.occurrences.changes_since(&before.occurrences);
        let is_restated = before.header.state != after.header.state
            || edited.iter().any(|it| it.before.is_some());
        let mut touched = Vec::new();
        if is_restated {
            touched.extend(after.findings.ids());
        } else {
            for change in after.findings.changes_since(&before.findings) {
                let indexed_as = |it| indexed_as(after, it);
                if change.before.map(indexed_as) != Some(indexed_as(change.after)) {
                    touched.push(change.id);
                }
            }
        }
        Self::between(
            rows_of_findings(chain, before, &touched),
            rows_of_findings(chain, after, &touched),
        )
    }

    pub fn of_review(chain: ChainId, review: &Review) -> Self {
        let all: Vec<_> = review.findings.ids().collect();
        Self::between(BTreeSet::new(), rows_of_findings(chain, review, &all))
    }

    pub fn of_memories(
        chain: ChainId,
        before: &BTreeMap<FindingId, Memory>,
        after: &BTreeMap<FindingId, Memory>,
    ) -> Self {
        // Most writes leave most memories as they are.
        let rows_of_changed = |own: &BTreeMap<FindingId, Memory>,
                               others: &BTreeMap<FindingId, Memory>| {
            let mut rows = BTreeSet::new();
            for (id, memory) in own.iter().filter(|&(id, memory)| others.get(id) != Some(memory)) {
                for report in &memory.reports {
                    let mut keys = Key::of_memory(&memory.file, &report.entry);
                    keys.push(Key::of_file(Partition::Remembered, &memory.file));
                    rows.extend(keys.into_iter().map(|key| row(chain, key, *id, 0)));
                }
            }
            rows
        };
        Self::between(rows_of_changed(before, after), rows_of_changed(after, before))
    }

    fn between(before: BTreeSet<Row>, after: BTreeSet<Row>) -> Self {
        let deleted = before.difference(&after).map(|&row| (row, false));
        Self(deleted.chain(after.difference(&before).map(|&row| (row, true))).collect())
    }

    /// Deletes the rows that this would add.
    pub fn undone(self) -> Self {
        Self(self.0.into_keys().map(|row| (row, false)).collect())
    }

    pub fn absorb(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    pub fn statements(self, connection: &Connection) -> Vec<Sql> {
        let rows_that = |are_kept| -> Vec<Row> {
            self.0
                .iter()
                .filter(|&(_, &is_kept)| is_kept == are_kept)
                .map(|(&row, _)| row)
                .collect()
        };
        let inserted = rows_that(true);
        let deleted = rows_that(false);
        let mut statements = Vec::new();
        if !inserted.is_empty() {
            let insert = sql("INSERT INTO precedents ").append(integer_rows(connection, &inserted));
            statements.push(insert.push(" WHERE TRUE ON CONFLICT DO NOTHING"));
        }
        if !deleted.is_empty() {
            let delete = sql(
                "DELETE FROM precedents WHERE (project_id, file_key, term_key, finding_id, words) IN (",
            );
            statements.push(delete.append(integer_rows(connection, &deleted)).push(")"));
        }
        statements
    }
}

/// The file under which a finding is indexed, and whether it was merged while open.
fn indexed_as<'a>(review: &Review, finding: &'a Finding) -> Option<(&'a str, bool)> {
    let is_left_open = review.header.state == ReviewState::Merged && finding.status == Status::Open;
    if finding.listed && !finding.file.is_empty() {
        Some((&finding.file, is_left_open))
    } else {
        None
    }
}

fn rows_of_findings(chain: ChainId, review: &Review, findings: &[FindingId]) -> BTreeSet<Row> {
    let mut rows = BTreeSet::new();
    for &id in findings {
        let Some((file, is_left_open)) =
            review.findings.get(id).and_then(|it| indexed_as(review, it))
        else {
            continue;
        };
        // The first report gives the words, as the lead changes from round to round.
        let Some(first) = review.occurrences.of_finding(id).first() else { continue };
        let words = packed_words(&review.occurrences[first.id].entry);
        rows.insert(row(chain, Key::of_file(Partition::All, file), id, words));
        if is_left_open {
            rows.insert(row(chain, Key::of_file(Partition::MergedWhileOpen, file), id, 0));
        }
    }
    rows
}

/// Three hashes of 16 bits each.
fn packed_words(entry: &Entry) -> i64 {
    let mut packed = 0;
    for hash in index_terms(entry) {
        packed = packed << 16 | i64::from(hash);
    }
    packed
}

fn row(chain: ChainId, key: Key, finding: FindingId, words: i64) -> Row {
    [chain.project.0, key.file, key.term, Finding::TABLE.id(chain, finding.index()), words]
}

/// For each key, the ids of the latest findings' rows that are lower than `below`.
pub async fn look_up(
    connection: &mut Connection,
    project: ProjectId,
    keys: &BTreeSet<Key>,
    below: i64,
) -> Result<BTreeMap<Key, Vec<i64>>> {
    let mut found: BTreeMap<Key, Vec<i64>> = BTreeMap::new();
    // SQLite takes no column as a limit, so each kind of key has a statement of its own.
    let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for key in keys {
        by_kind.entry((key.limit(), key.is_single_word())).or_default().push([key.file, key.term]);
    }
    for ((limit, is_single_word), rows) in by_kind {
        let given =
            sql("SELECT c0, c1, found.value FROM (").append(integer_rows(connection, &rows));
        let latest = if is_single_word { latest_with_word() } else { latest_under("c1", limit) };
        let latest = sql(latest).bind(&project).bind(&below);
        let select = if connection.is_postgres() {
            given.push(") AS keys, LATERAL (").append(latest).push(") AS found (value)")
        } else {
            let as_array = ") AS keys, json_each((SELECT json_group_array(finding_id) FROM (";
            given.push(as_array).append(latest).push("))) AS found")
        };
        let add = |row: &mut RowReader| {
            let key = Key { file: row.take()?, term: row.take()? };
            found.entry(key).or_default().push(row.take()?);
            Ok(())
        };
        connection.each(select, add).await?;
    }
    Ok(found)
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
    let in_file = latest_under(&Key::WHOLE_FILE.to_string(), MAX_SEARCHED_IN_FILE);
    format!(
        "SELECT finding_id FROM ({in_file}) AS in_file
         WHERE c1 IN (words & 65535, (words >> 16) & 65535, words >> 32)
         ORDER BY finding_id DESC LIMIT {LATEST_WITH_TERM}"
    )
}
