//! The full-text search: for each finding, the terms of everything that was said about it.
//!
//! The table `search` holds one entry for each finding. PostgreSQL indexes it by itself. SQLite's
//! index takes entries in batches, which costs far less, and until then a search reads them singly.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::audit::{ChainId, sha256};
use crate::error::Result;
use crate::lifecycle::CountedOccurrences;
use crate::model::{Entry, Finding, FindingId, Occurrence, OccurrenceId, Position, Review};
use crate::store::db::{ColumnType, Connection, Sql, Storable, Value, sql};
use crate::store::record::tables::Record;
use crate::text::search::{SearchWord, each_term};

/// A write brings SQLite's index up to date once it lacks more entries than this.
const MAX_UNINDEXED: i64 = 2_000;
/// How many entries are indexed at once, so that no commit takes long after a rebuild.
const MAX_INDEXED_AT_ONCE: i64 = 20_000;
/// How far back a repeat is looked for. One that is missed costs only time.
const MAX_REPORTS_COMPARED: usize = 16;
const MAX_TEXTS_COMPARED: usize = 32;

/// Each finding's distinct terms, joined by spaces, by the id of the finding's row.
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
            let terms = self.0.into_values().map(|terms| Value::Text(Some(terms))).collect();
            let upsert = sql("
                INSERT INTO search
                SELECT id, string_to_array(terms, ' ') FROM unnest(?, ?) AS entry (id, terms)
                ON CONFLICT (id) DO UPDATE SET terms = excluded.terms
                WHERE search.terms <> excluded.terms");
            let arrays =
                [Value::Array(ColumnType::Integer, ids), Value::Array(ColumnType::Text, terms)];
            return vec![upsert.bind_values(arrays)];
        }
        // The spaces at both ends let `instr` find a whole term.
        let replace = sql("
            REPLACE INTO search (id, terms) SELECT key, ' ' || value || ' ' FROM json_each(?);");
        let entries = serde_json::to_string(&self.0).expect("these are numbers and texts");
        vec![replace.bind(&entries).append(catch_up(MAX_UNINDEXED))]
    }
}

fn has_other_words(before: &Finding, after: &Finding) -> bool {
    before.file != after.file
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
    // All terms go into one text first, so that the distinct ones need no allocation each.
    let mut all = String::with_capacity(1_024);
    for text in texts {
        each_term(text, |term| all.extend([term, " "]));
    }
    for agent in &finding.agents {
        all.extend([&agent_term(agent), " "]);
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(all.len() / 6, Default::default());
    let mut distinct = Vec::new();
    for term in all.split_ascii_whitespace() {
        if seen.insert(term) {
            distinct.push(term);
        }
    }
    distinct.join(" ")
}

/// A term that finds the few findings of a rare agent. No text gives it, as a text's digits and
/// letters are split apart.
pub fn agent_term(agent: &str) -> String {
    format!("0agent{}", &sha256(agent.as_bytes())[..12])
}

/// Adds the next batch of entries to SQLite's index, if it lacks more than so many.
fn catch_up(max_unindexed: i64) -> Sql {
    let is_behind = format!("up_to + {max_unindexed} < (SELECT MAX(entry) FROM search)");
    // Both bounds are null, and select nothing, where the index is not behind.
    let start = format!("(SELECT up_to FROM search_indexed WHERE {is_behind})");
    sql(format!(
        "INSERT INTO search_index (rowid, terms) SELECT entry, terms FROM search
         WHERE entry > {start} AND entry <= {start} + {MAX_INDEXED_AT_ONCE};
         UPDATE search_indexed
         SET up_to = MIN(up_to + {MAX_INDEXED_AT_ONCE}, (SELECT MAX(entry) FROM search))
         WHERE {is_behind}"
    ))
}

pub async fn delete_review(transaction: &mut Connection, chain: ChainId) -> Result<()> {
    let ids = Finding::TABLE.ids(chain);
    if !transaction.is_postgres() {
        // SQLite numbers a new entry after the highest that is left, and the index may still hold
        // that number. A row of no finding keeps the highest in use.
        transaction.run(sql("REPLACE INTO search (id, terms) VALUES (-1, '')")).await?;
        let unindex = sql("
            INSERT INTO search_index (search_index, rowid, terms)
            SELECT 'delete', entry, terms FROM search
            WHERE id BETWEEN ? AND ? AND entry <= (SELECT up_to FROM search_indexed)");
        transaction.run(unindex.bind(ids.start()).bind(ids.end())).await?;
    }
    let delete = sql("DELETE FROM search WHERE id BETWEEN ? AND ?");
    transaction.run(delete.bind(ids.start()).bind(ids.end())).await
}

/// Empties SQLite's index, which also holds entries that have been replaced. Searches stay right
/// meanwhile, and are slow until [`index_next_batch`] has filled it again.
pub async fn clear_index(transaction: &mut Connection) -> Result<()> {
    if transaction.is_postgres() {
        return Ok(());
    }
    let clear = sql("
        INSERT INTO search_index (search_index) VALUES ('delete-all');
        DELETE FROM search_indexed;
        INSERT INTO search_indexed SELECT COALESCE(MIN(entry), 1) - 1 FROM search");
    transaction.run(clear).await
}

/// Says whether entries are left to index.
pub async fn index_next_batch(transaction: &mut Connection) -> Result<bool> {
    if transaction.is_postgres() {
        return Ok(false);
    }
    transaction.run(catch_up(0)).await?;
    let is_behind =
        "SELECT up_to < (SELECT COALESCE(MAX(entry), 0) FROM search) FROM search_indexed";
    transaction.scalar(sql(is_behind)).await
}

/// Selects the row ids of the findings that have every word.
pub fn findings_with_terms(connection: &Connection, words: &[SearchWord]) -> Sql {
    if connection.is_postgres() {
        let has = |terms: &[String]| sql("terms @> string_to_array(?, ' ')").bind(&terms.join(" "));
        return sql("SELECT id FROM search WHERE TRUE").append(has_each_word(words, has));
    }
    sql("SELECT id FROM search WHERE entry IN (")
        .append(index_matches(words))
        .push(") UNION ALL SELECT id FROM search WHERE entry > (SELECT up_to FROM search_indexed)")
        .append(has_each_word(words, has_in_text))
}

/// For SQLite: selects about one row for each match, and is quick to count.
pub fn index_matches(words: &[SearchWord]) -> Sql {
    let mut groups = Vec::new();
    for SearchWord(spellings) in words {
        let quoted = spellings.iter().map(|terms| format!("\"{}\"", terms.join("\" AND \"")));
        groups.push(format!("({})", quoted.collect::<Vec<_>>().join(" OR ")));
    }
    sql("SELECT rowid FROM search_index WHERE search_index MATCH ?").bind(&groups.join(" AND "))
}

/// For SQLite: whether the finding `f` has every word, without listing all that do.
pub fn finding_has_terms(words: &[SearchWord]) -> Sql {
    let select = sql("(SELECT TRUE FROM search WHERE search.id = f.id");
    select.append(has_each_word(words, has_in_text)).push(")")
}

/// `has` gives the condition that a row has all the terms of one spelling.
fn has_each_word(words: &[SearchWord], has: impl Fn(&[String]) -> Sql) -> Sql {
    let mut conditions = Sql::default();
    for SearchWord(spellings) in words {
        for (index, terms) in spellings.iter().enumerate() {
            conditions =
                conditions.push(if index == 0 { " AND (" } else { " OR " }).append(has(terms));
        }
        conditions = conditions.push(")");
    }
    conditions
}

fn has_in_text(terms: &[String]) -> Sql {
    let mut condition = sql("TRUE");
    for term in terms {
        condition = condition.push(" AND instr(terms, ?) > 0").bind(&format!(" {term} "));
    }
    condition
}
