//! The full-text search: for each finding, the terms of everything that was said about it.
//!
//! PostgreSQL keeps them in the table `search`, and indexes that by itself. SQLite keeps only an
//! index, which takes entries in batches, as that costs far less. Until then they wait in
//! `search_queue`, where a search reads them singly.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::audit::{ChainId, sha256};
use crate::error::Result;
use crate::lifecycle::CountedOccurrences;
use crate::model::{Entry, Finding, FindingId, Occurrence, OccurrenceId, Position, Review};
use crate::store::db::{
    ColumnType, Connection, Database, Sql, Storable, Value, insert_statements, sql,
};
use crate::store::record::tables::Record;
use crate::text::search::each_term;

/// A write empties SQLite's queue into the index once it holds more entries than this.
const MAX_QUEUED: usize = 2_000;
/// To leave out the repeats among fewer terms costs more than it saves.
const MAX_BYTES_WITH_REPEATS: usize = 1_024;
/// No text gives a term with this, and SQLite takes it for a letter.
const MARK_OF_NAME: char = '§';
/// How far back a repeat is looked for. One that is missed costs only time.
const MAX_REPORTS_COMPARED: usize = 16;
const MAX_TEXTS_COMPARED: usize = 32;

/// Each finding's terms, with a space before and after each, by the id of the finding's row.
#[derive(Default)]
pub struct SearchUpdates(BTreeMap<i64, String>);

impl SearchUpdates {
    /// The findings whose words a write changed.
    pub fn of_change(chain: ChainId, before: &Review, after: &Review) -> Self {
        let mut touched = BTreeSet::new();
        for change in after.results.changes_since(&before.results) {
            // A result's reports may count or not once it is superseded, retracted or restored.
            if change.before.is_some() {
                touched.extend(
                    after.occurrences_of(change.id).map(|id| after.occurrences[id].finding),
                );
            }
        }
        for change in after.occurrences.changes_since(&before.occurrences) {
            if change.before.is_some() || !is_repeat(after, change.id) {
                touched.insert(change.after.finding);
            }
            touched.extend(change.before.map(|occurrence| occurrence.finding));
        }
        for change in after.findings.changes_since(&before.findings) {
            if change.before.is_none_or(|before| has_other_words(before, change.after)) {
                touched.insert(change.id);
            }
        }
        Self::of_findings(chain, after, touched)
    }

    pub fn of_review(chain: ChainId, review: &Review) -> Self {
        Self::of_findings(chain, review, review.findings.ids().collect())
    }

    fn of_findings(chain: ChainId, review: &Review, findings: BTreeSet<FindingId>) -> Self {
        let mut updates = Self::default();
        if findings.is_empty() {
            return updates;
        }
        let counted = CountedOccurrences::of(review);
        for id in findings {
            let entries = counted.of_finding(id).map(|it| &review.occurrences[it.id].entry);
            let terms = terms_of(&review.findings[id], entries);
            updates.0.insert(Finding::TABLE.id(chain, id.index()), terms);
        }
        updates
    }

    pub fn absorb(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    pub fn statements(self, connection: &Connection) -> Vec<Sql> {
        if self.0.is_empty() {
            return Vec::new();
        }
        if connection.is_postgres() {
            let ids = self.0.keys().map(Storable::to_value).collect();
            // The terms of names come last, and PostgreSQL has no need of them.
            let words_of = |mut terms: String| {
                terms.truncate(terms.find(MARK_OF_NAME).unwrap_or(terms.len()));
                Value::Text(Some(terms))
            };
            let terms = self.0.into_values().map(words_of).collect();
            let upsert = sql("
                INSERT INTO search
                SELECT id, string_to_array(trim(terms), ' ') FROM unnest(?, ?) AS entry (id, terms)
                ON CONFLICT (id) DO UPDATE SET terms = excluded.terms
                WHERE search.terms <> excluded.terms");
            let arrays =
                [Value::Array(ColumnType::Integer, ids), Value::Array(ColumnType::Text, terms)];
            return vec![upsert.bind_values(arrays)];
        }
        let columns = [("id", ColumnType::Integer), ("terms", ColumnType::Text)];
        let to_row = |(id, terms): (i64, String)| vec![id.to_value(), Value::Text(Some(terms))];
        let rows = self.0.into_iter().map(to_row).collect();
        let on_conflict = "ON CONFLICT (id) DO UPDATE SET terms = excluded.terms";
        let mut statements =
            insert_statements(connection, "search_queue", &columns, rows, on_conflict);
        statements.push(index_queue(MAX_QUEUED));
        statements
    }
}

fn has_other_words(before: &Finding, after: &Finding) -> bool {
    before.file != after.file
        || before.category != after.category
        || before.agents != after.agents
        || before.timeline.kept_reports != after.timeline.kept_reports
}

/// Whether an occurrence only says again what a current one of its finding has lately said.
fn is_repeat(review: &Review, id: OccurrenceId) -> bool {
    let Occurrence { finding, entry, .. } = &review.occurrences[id];
    review.occurrences.latest_of_finding(*finding, MAX_REPORTS_COMPARED).iter().any(|earlier| {
        earlier.id < id
            && review.results[earlier.result].is_current()
            && texts_of(&review.occurrences[earlier.id].entry) == texts_of(entry)
    })
}

fn texts_of(entry: &Entry) -> [&str; 5] {
    [&entry.title, &entry.description, &entry.suggestion, &entry.category, &entry.file]
}

fn terms_of<'a>(finding: &Finding, entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut texts = vec![finding.file.as_str()];
    for text in entries.flat_map(texts_of) {
        if !texts.iter().rev().take(MAX_TEXTS_COMPARED).any(|&known| known == text) {
            texts.push(text);
        }
    }
    let mut terms = String::with_capacity(MAX_BYTES_WITH_REPEATS);
    terms.push(' ');
    let mut add = |term: &str| {
        terms.push_str(term);
        terms.push(' ');
    };
    for text in texts {
        each_term(text, &mut add);
    }
    for agent in &finding.agents {
        add(&agent_term(agent));
    }
    add(&category_term(&finding.category));
    if terms.len() > MAX_BYTES_WITH_REPEATS { without_repeats(&terms) } else { terms }
}

fn without_repeats(terms: &str) -> String {
    let mut seen = FxHashSet::default();
    let mut distinct = String::from(" ");
    for term in terms.split_ascii_whitespace() {
        if seen.insert(term) {
            distinct.extend([term, " "]);
        }
    }
    distinct
}

/// The term of every finding that this agent has reported.
pub fn agent_term(agent: &str) -> String {
    term_of_name('a', agent)
}

/// The term of every finding in this category.
pub fn category_term(category: &str) -> String {
    term_of_name('c', category)
}

fn term_of_name(kind: char, name: &str) -> String {
    format!("{MARK_OF_NAME}{kind}{}", &sha256(name.as_bytes())[..16])
}

/// Moves SQLite's queue into its index, if it holds more than so many entries.
fn index_queue(max_queued: usize) -> Sql {
    // This bound is null, and selects nothing, where the queue is short.
    let first_id = format!("(SELECT 0 WHERE (SELECT COUNT(*) FROM search_queue) > {max_queued})");
    sql(format!(
        "REPLACE INTO search_index (rowid, terms)
         SELECT id, terms FROM search_queue WHERE id >= {first_id} ORDER BY id;
         DELETE FROM search_queue WHERE id >= {first_id}"
    ))
}

/// The tables that hold entries, each with its column of the ids of findings.
fn tables(connection: &Connection) -> &'static [(&'static str, &'static str)] {
    if connection.is_postgres() {
        &[("search", "id")]
    } else {
        &[("search_queue", "id"), ("search_index", "rowid")]
    }
}

pub async fn delete_review(transaction: &mut Connection, chain: ChainId) -> Result<()> {
    let ids = Finding::TABLE.ids(chain);
    for (table, id) in tables(transaction) {
        let delete = sql(format!("DELETE FROM {table} WHERE {id} BETWEEN ? AND ?"));
        transaction.run(delete.bind(ids.start()).bind(ids.end())).await?;
    }
    Ok(())
}

/// SQLite cannot replace the entries of an index whose pages are damaged.
pub async fn clear_if_damaged(database: &Database) -> Result<()> {
    let mut connection = database.read().await?;
    if connection.is_postgres() {
        return Ok(());
    }
    let check = sql("SELECT integrity_check FROM pragma_integrity_check('search_index') LIMIT 1");
    if connection.scalar::<String>(check).await? == "ok" {
        return Ok(());
    }
    drop(connection);
    let mut transaction = database.begin_write().await?;
    transaction.run(sql("INSERT INTO search_index (search_index) VALUES ('delete-all')")).await?;
    // If the rebuild is cut short, the next start finishes it.
    transaction.run(sql("INSERT OR IGNORE INTO outdated_reviews SELECT id FROM reviews")).await?;
    transaction.commit().await
}

/// Deletes the entries of findings that do not exist.
pub async fn delete_orphans(transaction: &mut Connection) -> Result<()> {
    for (table, id) in tables(transaction) {
        let finding = format!("SELECT 1 FROM findings f WHERE f.id = {table}.{id}");
        transaction.run(sql(format!("DELETE FROM {table} WHERE NOT EXISTS ({finding})"))).await?;
    }
    Ok(())
}

/// SQLite's index only marks an entry that is replaced or deleted. This drops their terms.
pub async fn purge(transaction: &mut Connection) -> Result<()> {
    if transaction.is_postgres() {
        return Ok(());
    }
    transaction.run(index_queue(0)).await?;
    // The first call may only finish a merge that was begun before the entries were marked.
    for _ in 0..2 {
        transaction.run(sql("INSERT INTO search_index (search_index) VALUES ('optimize')")).await?;
    }
    Ok(())
}
