//! The rows that a write adds and deletes.

use std::collections::{BTreeMap, BTreeSet};

use super::{Key, Partition};
use crate::audit::ChainId;
use crate::matching::index_terms;
use crate::model::{Entry, Finding, FindingId, Memory, Position, Review, ReviewState, Status};
use crate::store::db::{Connection, Sql, integer_rows, sql};
use crate::store::record::tables::Record;

/// The columns `project_id`, `file_key`, `term_key`, `finding_id` and `words`.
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
    [chain.project.0, key.file, key.term.column(), Finding::TABLE.id(chain, finding.index()), words]
}
