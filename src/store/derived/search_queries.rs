//! Finds the findings that have some words, in the entries that `search` writes.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::error::{Error, Result};
use crate::store::db::{Connection, RowReader, Sql, integer_rows, sql};
use crate::store::record::tables::review_of;
use crate::text::search::SearchWord;

/// The index is asked once for the findings of up to this many consecutive reviews.
const REVIEWS_IN_SPAN: i64 = 32;
/// What waits in the queue replaces what the index `s` has of the same finding.
const IS_NOT_QUEUED: &str = " AND NOT EXISTS (SELECT 1 FROM search_queue q WHERE q.id = s.rowid)";

/// For PostgreSQL: selects the `id` of the findings that have every word.
pub fn postgres_matches(words: &[SearchWord]) -> Sql {
    let has = |terms: &[String]| sql("terms @> string_to_array(?, ' ')").bind(&terms.join(" "));
    sql("SELECT id FROM search WHERE TRUE").append(has_each_word(words, has))
}

/// The same for SQLite.
pub fn sqlite_matches(words: &[SearchWord]) -> Sql {
    with_queue(index_matches(words), words)
}

/// `indexed` selects matches from a table `s`, and ends in a condition.
fn with_queue(indexed: Sql, words: &[SearchWord]) -> Sql {
    indexed
        .push(IS_NOT_QUEUED)
        .push(" UNION ALL SELECT id FROM search_queue WHERE TRUE")
        .append(has_each_word(words, has_in_text))
}

/// For SQLite: selects about one row for each match, and is quick to count.
pub fn index_matches(words: &[SearchWord]) -> Sql {
    sql("SELECT s.rowid AS id FROM search_index s WHERE search_index MATCH ?").bind(&query(words))
}

/// All that SQLite's index has for some words. To read that a second time can cost as much as the
/// rest of a search, where one of the words is common.
pub struct Matches<'a> {
    words: &'a [SearchWord],
    count: usize,
    ids_as_json: String,
}

impl<'a> Matches<'a> {
    pub async fn if_fewer_than(
        limit: usize,
        connection: &mut Connection,
        words: &'a [SearchWord],
    ) -> Result<Option<Self>> {
        let select = sql("SELECT COUNT(*), json_group_array(id) FROM (")
            .append(index_matches(words))
            .push(" LIMIT ?)")
            .bind(&limit);
        let read =
            |row: &mut RowReader| Ok(Self { words, count: row.take()?, ids_as_json: row.take()? });
        Ok(connection.optional(select, read).await?.filter(|matches| matches.count < limit))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Selects what [`sqlite_matches`] would.
    pub fn select(&self) -> Sql {
        let indexed =
            sql("SELECT s.rowid AS id FROM (SELECT value AS rowid FROM json_each(?)) s WHERE TRUE");
        with_queue(indexed.bind(&self.ids_as_json), self.words)
    }
}

/// Runs of ids, for each of which SQLite's index is asked once.
pub struct Spans(Vec<[i64; 2]>);

impl Spans {
    pub fn around(ids: impl Iterator<Item = i64>) -> Self {
        let mut by_group = BTreeMap::new();
        for id in ids {
            let [first, last] =
                by_group.entry(review_of(id).0 / REVIEWS_IN_SPAN).or_insert([id, id]);
            *first = id.min(*first);
            *last = id.max(*last);
        }
        Self(by_group.into_values().collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The findings in them that have every word. The cost does not grow with the matches outside.
    pub async fn matches(
        &self,
        connection: &mut Connection,
        words: &[SearchWord],
    ) -> Result<FxHashSet<i64>> {
        let select = sql("WITH spans AS MATERIALIZED (")
            .append(integer_rows(connection, &self.0))
            .push(") SELECT json_group_array(id) FROM (
                SELECT s.rowid AS id FROM spans CROSS JOIN search_index s
                WHERE search_index MATCH ? AND s.rowid BETWEEN c0 AND c1")
            .bind(&query(words))
            .push(IS_NOT_QUEUED)
            .push(" UNION ALL SELECT id FROM spans CROSS JOIN search_queue WHERE id BETWEEN c0 AND c1")
            .append(has_each_word(words, has_in_text))
            .push(")");
        serde_json::from_str(&connection.scalar::<String>(select).await?).map_err(Error::internal)
    }
}

/// The words in the syntax of FTS5.
fn query(words: &[SearchWord]) -> String {
    let mut groups = Vec::new();
    for SearchWord(spellings) in words {
        let quoted = spellings.iter().map(|terms| format!("\"{}\"", terms.join("\" AND \"")));
        groups.push(format!("({})", quoted.collect::<Vec<_>>().join(" OR ")));
    }
    groups.join(" AND ")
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
