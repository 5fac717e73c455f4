//! Chooses the index by which a list reads the fewest findings.
//!
//! PostgreSQL mostly plans well from its statistics. SQLite has none, so here the matches of an
//! index are counted, up to a few thousand.

use super::FindingSort;
use super::conditions::ResolvedFilter;
use crate::error::Result;
use crate::model::Status;
use crate::store::db::{Connection, RowReader, Sql, sql};
use crate::store::derived::search_queries::index_matches;
use crate::store::record::projects::ResolvedScope;
use crate::text::search::SearchWord;

/// An index with fewer matches than this is read whole and sorted. With more, it is quicker to
/// walk an index that is in the list's order.
const FEW_MATCHES: usize = 3_000;
/// A prefix of more files than this is common enough to meet on a walk.
const MAX_FILES: usize = 100;

pub enum QueryPlan {
    LeftToPostgres,
    /// Read the rows of the reviews that are named.
    ByReview,
    /// Read the few findings that have these terms in the search index.
    ByTerms(Vec<SearchWord>),
    ByTime,
    ByProject,
    /// Merge the first findings of each status and severity.
    ByState,
    /// Read all findings with a prefix, which are few.
    ByPrefix,
    /// Merge the first findings of each of these files. The cost does not grow with their history.
    Files(Vec<String>),
}

impl QueryPlan {
    pub async fn choose(
        connection: &mut Connection,
        conditions: &ResolvedFilter,
        sort: FindingSort,
    ) -> Result<Self> {
        if !connection.is_postgres() {
            return choose_for_sqlite(connection, conditions, sort).await;
        }
        if conditions.reviews.is_empty()
            && conditions.filter.terms.is_none()
            && let Some(files) = few_files(connection, conditions, sort).await?
        {
            return Ok(Self::Files(files));
        }
        Ok(Self::LeftToPostgres)
    }
}

async fn choose_for_sqlite(
    connection: &mut Connection,
    conditions: &ResolvedFilter,
    sort: FindingSort,
) -> Result<QueryPlan> {
    let filter = &conditions.filter;
    if !conditions.reviews.is_empty() {
        return Ok(QueryPlan::ByReview);
    }
    let mut terms = conditions.terms_of_names();
    if !terms.is_empty() {
        terms.extend(conditions.words.iter().cloned());
        if has_fewer_than(FEW_MATCHES, connection, index_matches(&terms)).await? {
            return Ok(QueryPlan::ByTerms(terms));
        }
    }
    let names_a_state = !filter.statuses.is_empty() || !filter.severities.is_empty();
    if names_a_state {
        // A merge reads a run to its end if no row of it passes, so it suits few other conditions.
        let in_state =
            sql("SELECT 1 FROM findings f INDEXED BY findings_by_state WHERE listed = 1")
                .append(conditions.state_condition())
                .append(conditions.every_state());
        if !conditions.needs_rows() || has_fewer_than(FEW_MATCHES, connection, in_state).await? {
            return Ok(QueryPlan::ByState);
        }
    }
    if !filter.file_prefixes.is_empty() {
        if let Some(files) = few_files(connection, conditions, sort).await? {
            return Ok(QueryPlan::Files(files));
        }
        let with_prefix =
            sql("SELECT 1 FROM findings f WHERE TRUE").append(conditions.file_condition());
        if has_fewer_than(FEW_MATCHES, connection, with_prefix).await? {
            return Ok(QueryPlan::ByPrefix);
        }
    }
    if sort.is_by_severity() || filter.statuses == [Status::Dismissed] {
        Ok(QueryPlan::ByState)
    } else if conditions.project == ResolvedScope::All {
        Ok(QueryPlan::ByTime)
    } else {
        Ok(QueryPlan::ByProject)
    }
}

pub async fn has_fewer_than(
    limit: usize,
    connection: &mut Connection,
    select: Sql,
) -> Result<bool> {
    let count = sql("SELECT COUNT(*) FROM (SELECT 1 FROM (").append(select).push(") LIMIT ?)");
    Ok(connection.scalar::<usize>(count.bind(&limit)).await? < limit)
}

/// The files with the filter's prefix, where they are few and their index is in the list's order.
async fn few_files(
    connection: &mut Connection,
    conditions: &ResolvedFilter,
    sort: FindingSort,
) -> Result<Option<Vec<String>>> {
    let Some((first, beyond)) = conditions.file_bounds() else { return Ok(None) };
    if sort.is_by_severity() {
        return Ok(None);
    }
    // Each step seeks the next name, past all the findings of the one before.
    let select = sql(format!(
        "WITH RECURSIVE names (file) AS (
             SELECT (SELECT file FROM findings WHERE file >= ? ORDER BY file LIMIT 1)
             UNION ALL
             SELECT (SELECT file FROM findings WHERE file > names.file ORDER BY file LIMIT 1)
             FROM names WHERE file < ?
         ) SELECT file FROM names WHERE file < ? LIMIT {MAX_FILES} + 1"
    ));
    let select = select.bind(&first).bind(&beyond).bind(&beyond);
    let files = connection.all(select, RowReader::take).await?;
    Ok(if files.len() <= MAX_FILES { Some(files) } else { None })
}
