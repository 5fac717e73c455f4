//! The way to a page of findings that reads the fewest rows.

use super::FindingSort;
use super::scope::Scope;
use crate::error::Result;
use crate::model::Status;
use crate::store::connection::Connection;
use crate::store::row::Row;
use crate::store::search;
use crate::store::sql::{Sql, sql};

/// An index with no more matches than this is read whole and sorted, in place of walking one that is in order.
const FEW: i64 = 3_000;
/// With this many matches of a search, checking each row on the walk is quicker than listing them all.
const MANY: i64 = 15_000;
/// A prefix of more files than this is common enough to meet on a walk.
const MOST_FILES: usize = 100;

pub enum Route {
    /// PostgreSQL plans from its statistics.
    Planned,
    /// Along one of SQLite's indexes.
    Index(&'static str),
    /// By the ids that a review or a search gives.
    Ids,
    /// The first findings of each of these files, merged. The cost does not grow with the files' history.
    Files(Vec<String>),
}

impl Route {
    pub async fn choose(
        connection: &mut Connection,
        scope: &mut Scope<'_>,
        sort: FindingSort,
    ) -> Result<Self> {
        if connection.is_postgres() {
            let has_ids = !scope.reviews.is_empty() || !scope.terms.is_empty();
            let files = if has_ids { None } else { few_files(connection, scope, sort).await? };
            return Ok(files.map_or(Self::Planned, Self::Files));
        }
        // SQLite has no statistics, so the matches of each index are counted, up to a few.
        let filter = scope.filter;
        if !scope.reviews.is_empty() {
            scope.checks_each_row = true;
            return Ok(Self::Ids);
        }
        let narrowing: Vec<_> = scope
            .terms
            .iter()
            .cloned()
            .chain(filter.agent.as_deref().map(search::agent_term))
            .collect();
        if !narrowing.is_empty() && has_under(FEW, connection, search::indexed(&narrowing)).await? {
            scope.terms = narrowing;
            return Ok(Self::Ids);
        }
        scope.checks_each_row = !scope.terms.is_empty()
            && !has_under(MANY, connection, search::indexed(&scope.terms)).await?;

        let all = || sql("SELECT 1 FROM findings f WHERE TRUE");
        let values = [
            (
                "category",
                filter
                    .category
                    .is_some()
                    .then(|| all().and("f.category = ?", filter.category.as_ref())),
            ),
            (
                "status",
                (!filter.statuses.is_empty()).then(|| all().and_in("f.status", &filter.statuses)),
            ),
            (
                "severity",
                (!filter.severities.is_empty())
                    .then(|| all().and_in("f.severity", &filter.severities)),
            ),
        ];
        if let Some(route) = first_with_few(connection, values).await? {
            return Ok(route);
        }
        if let Some(files) = few_files(connection, scope, sort).await? {
            return Ok(Self::Files(files));
        }
        let places = [
            ("file", filter.file_prefix.is_some().then(|| scope.file_range(all()))),
            (
                "project",
                scope
                    .project
                    .is_some()
                    .then(|| all().and("f.project_id = ?", scope.project.as_ref())),
            ),
        ];
        Ok(first_with_few(connection, places)
            .await?
            .unwrap_or(Self::Index(index_in_order(scope, sort))))
    }
}

async fn has_under(most: i64, connection: &mut Connection, select: Sql) -> Result<bool> {
    let count =
        sql("SELECT COUNT(*) FROM (").append(select).push(&format!(" LIMIT {most}) AS some_rows"));
    Ok(connection.scalar::<i64>(count).await? < most)
}

async fn first_with_few<const N: usize>(
    connection: &mut Connection,
    probes: [(&'static str, Option<Sql>); N],
) -> Result<Option<Route>> {
    for (index, probe) in probes {
        if let Some(probe) = probe
            && has_under(FEW, connection, probe).await?
        {
            return Ok(Some(Route::Index(index)));
        }
    }
    Ok(None)
}

/// The files with the filter's prefix, where they are few and their index is in the list's order.
async fn few_files(
    connection: &mut Connection,
    scope: &Scope<'_>,
    sort: FindingSort,
) -> Result<Option<Vec<String>>> {
    let Some((first, beyond)) = scope.file_bounds().filter(|_| !sort.is_by_severity()) else {
        return Ok(None);
    };
    // Each step seeks the next name, past all the findings of the one before.
    let select = sql(format!(
        "WITH RECURSIVE names (file) AS (
             SELECT (SELECT file FROM findings WHERE file >= ? ORDER BY file LIMIT 1)
             UNION ALL SELECT (SELECT file FROM findings WHERE file > names.file ORDER BY file LIMIT 1)
             FROM names WHERE file < ?
         ) SELECT file FROM names WHERE file < ? LIMIT {MOST_FILES} + 1"
    ));
    let files = connection.all(select.bind(&first).bind(&beyond).bind(&beyond), Row::take).await?;
    Ok((files.len() <= MOST_FILES).then_some(files))
}

/// The index that gives the list's order, and leaves the fewest rows to look up.
fn index_in_order(Scope { filter, project, .. }: &Scope, sort: FindingSort) -> &'static str {
    match () {
        () if sort.is_by_severity() => "severity",
        () if matches!(filter.statuses[..], [Status::Dismissed]) => "status",
        () if project.is_some() && (filter.file_prefix.is_some() || filter.statuses.len() != 1) => {
            "project"
        }
        () if filter.category.is_some() => "category",
        () if filter.severities.len() == 1 => "severity",
        () if filter.statuses.len() == 1 => "status",
        () => "time",
    }
}
