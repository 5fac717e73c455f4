//! Chooses the way to a page of findings that reads the fewest rows.
//!
//! PostgreSQL mostly plans well from its statistics. SQLite has none, so here the matches of each
//! index are counted, up to a few thousand.

use super::FindingSort;
use super::conditions::Conditions;
use crate::error::Result;
use crate::model::Status;
use crate::store::db::{Connection, RowReader, Sql, sql};
use crate::store::derived::search;
use crate::store::record::projects::ResolvedScope;
use crate::text::search::SearchWord;

/// An index with fewer matches than this is read whole and sorted. With more, it is quicker to
/// walk an index that is in the list's order.
const FEW_MATCHES: i64 = 3_000;
/// With this many matches of a search, checking each row on the walk is quicker than listing all.
const MANY_MATCHES: i64 = 15_000;
/// A prefix of more files than this is common enough to meet on a walk.
const MAX_FILES: usize = 100;

pub enum QueryPlan {
    LeftToPostgres,
    /// Go along the SQLite index of this name.
    Index(&'static str),
    /// Look up the ids that a review or a search gives.
    ByIds,
    /// Merge the first findings of each of these files. The cost does not grow with their history.
    Files(Vec<String>),
}

impl QueryPlan {
    /// This also decides how `conditions` check the search terms.
    pub async fn choose(
        connection: &mut Connection,
        conditions: &mut Conditions<'_>,
        sort: FindingSort,
    ) -> Result<Self> {
        if !connection.is_postgres() {
            return choose_for_sqlite(connection, conditions, sort).await;
        }
        if conditions.reviews.is_empty()
            && conditions.terms.is_empty()
            && let Some(files) = few_files(connection, conditions, sort).await?
        {
            return Ok(Self::Files(files));
        }
        Ok(Self::LeftToPostgres)
    }
}

async fn choose_for_sqlite(
    connection: &mut Connection,
    conditions: &mut Conditions<'_>,
    sort: FindingSort,
) -> Result<QueryPlan> {
    let filter = conditions.filter;
    if !conditions.reviews.is_empty() {
        conditions.checks_terms_row_by_row = true;
        return Ok(QueryPlan::ByIds);
    }
    let mut terms_and_agent = conditions.terms.clone();
    terms_and_agent
        .extend(filter.agent.as_deref().map(search::agent_term).map(SearchWord::of_term));
    if !terms_and_agent.is_empty()
        && has_fewer_than(FEW_MATCHES, connection, search::index_matches(&terms_and_agent)).await?
    {
        conditions.terms = terms_and_agent;
        return Ok(QueryPlan::ByIds);
    }
    if !conditions.terms.is_empty() {
        let matches = search::index_matches(&conditions.terms);
        conditions.checks_terms_row_by_row =
            !has_fewer_than(MANY_MATCHES, connection, matches).await?;
    }

    let by_value = [
        ("findings_by_category", Sql::default().and("f.category = ?", filter.category.as_ref())),
        ("findings_by_status", Sql::default().and_in("f.status", &filter.statuses)),
        ("findings_by_severity", Sql::default().and_in("f.severity", &filter.severities)),
    ];
    if let Some(index) = first_with_few_matches(connection, by_value).await? {
        return Ok(QueryPlan::Index(index));
    }
    if let Some(files) = few_files(connection, conditions, sort).await? {
        return Ok(QueryPlan::Files(files));
    }
    let by_place = [
        ("findings_by_file", conditions.file_condition()),
        ("findings_by_project", conditions.project.condition("f.project_id")),
    ];
    let index = first_with_few_matches(connection, by_place).await?;
    Ok(QueryPlan::Index(index.unwrap_or(index_in_order(conditions, sort))))
}

async fn has_fewer_than(limit: i64, connection: &mut Connection, select: Sql) -> Result<bool> {
    let count = sql("SELECT COUNT(*) FROM (").append(select).push(&format!(" LIMIT {limit}) AS m"));
    Ok(connection.scalar::<i64>(count).await? < limit)
}

/// Takes indexes, each with the filter's condition on it, which is empty where there is none.
async fn first_with_few_matches<const N: usize>(
    connection: &mut Connection,
    indexes: [(&'static str, Sql); N],
) -> Result<Option<&'static str>> {
    for (index, condition) in indexes {
        if condition.is_empty() {
            continue;
        }
        let matches = sql("SELECT 1 FROM findings f WHERE TRUE").append(condition);
        if has_fewer_than(FEW_MATCHES, connection, matches).await? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The files with the filter's prefix, where they are few and their index is in the list's order.
async fn few_files(
    connection: &mut Connection,
    conditions: &Conditions<'_>,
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

/// The index that gives the list's order, and leaves the fewest rows to look up.
fn index_in_order(conditions: &Conditions, sort: FindingSort) -> &'static str {
    let filter = conditions.filter;
    let is_one_project = conditions.project != ResolvedScope::All;
    let is_one_status = filter.statuses.len() == 1;
    if sort.is_by_severity() {
        "findings_by_severity"
    } else if filter.statuses == [Status::Dismissed] {
        "findings_by_status"
    } else if is_one_project && (!filter.file_prefixes.is_empty() || !is_one_status) {
        "findings_by_project"
    } else if filter.category.is_some() {
        "findings_by_category"
    } else if filter.severities.len() == 1 {
        "findings_by_severity"
    } else if is_one_status {
        "findings_by_status"
    } else {
        "findings_by_time"
    }
}
