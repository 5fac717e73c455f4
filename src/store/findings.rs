//! Lists of findings across reviews.

mod route;
mod scope;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use self::route::Route;
use self::scope::Scope;
use super::Store;
use super::column::{Column, Kind, Value};
use super::connection::Connection;
use super::row::Row;
use super::sql::{Sql, sql};
use super::tables::{Record, SPAN};
use crate::error::Result;
use crate::model::words::words;
use crate::model::*;

words! {
    /// A leading `-` sorts from the highest down. Equal severities go by `opened_at`.
    FindingSort { Newest = "-opened_at", Oldest = "opened_at", Gravest = "-severity", Mildest = "severity" }
}

#[derive(Debug, Clone, Default)]
pub struct FindingFilter {
    pub project: Option<String>,
    pub review: Option<String>,
    pub review_state: Option<ReviewState>,
    pub statuses: Vec<Status>,
    pub severities: Vec<Severity>,
    pub category: Option<String>,
    pub agent: Option<String>,
    pub file_prefix: Option<String>,
    pub terms: Option<Vec<String>>,
    pub since: Option<Time>,
    pub until: Option<Time>,
}

/// The last row of a page, and the last event at the first page. Later pages sort findings as they sorted then.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FindingCursor {
    pub sort: FindingSort,
    place: Place,
    event: i64,
}

/// Severity (0 unless it is sorted on), `opened_at` and id.
type Place = (i64, i64, i64);

pub struct ListedFinding {
    pub project: String,
    pub review: String,
    pub finding: Finding,
    pub lead: Entry,
}

impl FindingSort {
    fn is_by_severity(self) -> bool {
        matches!(self, Self::Gravest | Self::Mildest)
    }

    fn is_descending(self) -> bool {
        matches!(self, Self::Newest | Self::Gravest)
    }
}

impl Store {
    pub async fn findings(
        &self,
        caller: &Caller,
        filter: &FindingFilter,
        sort: FindingSort,
        after: Option<FindingCursor>,
        limit: usize,
    ) -> Result<(Vec<ListedFinding>, Option<FindingCursor>)> {
        let mut snapshot = self.database.snapshot().await?;
        let Some(mut scope) = Scope::of(&mut snapshot, caller, filter).await? else {
            return Ok((Vec::new(), None));
        };
        let route = Route::choose(&mut snapshot, &mut scope, sort).await?;
        if matches!(&route, Route::Files(files) if files.is_empty()) {
            return Ok((Vec::new(), None));
        }
        let (event, moved) = match after {
            Some(cursor) => (cursor.event, moved_since(&mut snapshot, &scope, cursor).await?),
            None => {
                (snapshot.scalar(sql("SELECT last_event FROM event_counter")).await?, Vec::new())
            }
        };
        let page = Page { route, sort, after: after.map(|cursor| cursor.place) };
        let mut places = snapshot
            .all(page.select(&snapshot, &scope, limit + 1 + moved.len()), read_place)
            .await?;
        let has_moved: FxHashSet<_> = moved.iter().map(|place| place.2).collect();
        places.retain(|place| !has_moved.contains(&place.2));
        let order = |a: &Place, b: &Place| if sort.is_descending() { b.cmp(a) } else { a.cmp(b) };
        places.extend(
            moved
                .into_iter()
                .filter(|place| after.is_some_and(|cursor| order(place, &cursor.place).is_gt())),
        );
        places.sort_by(order);
        let next =
            (places.len() > limit).then(|| FindingCursor { sort, place: places[limit - 1], event });
        places.truncate(limit);
        Ok((details(&mut snapshot, &places).await?, next))
    }
}

/// Where a walk through the list begins, and which way it takes.
struct Page {
    route: Route,
    sort: FindingSort,
    after: Option<Place>,
}

impl Page {
    fn select(&self, connection: &Connection, scope: &Scope, limit: usize) -> Sql {
        let in_file = || scope.conditions_but_file(connection);
        let select = match &self.route {
            Route::Planned => self.walk("", scope.conditions(connection), limit),
            Route::Ids => self.walk("NOT INDEXED", scope.conditions(connection), limit),
            Route::Index(by) => self.walk(
                &format!("INDEXED BY findings_by_{by}"),
                scope.conditions(connection),
                limit,
            ),
            Route::Files(files) if connection.is_postgres() => {
                sql("SELECT f.* FROM unnest(?) AS name CROSS JOIN LATERAL (")
                    .values([Value::Array(
                        Kind::Text,
                        files.iter().map(Column::to_value).collect(),
                    )])
                    .append(self.walk("", in_file().push(" AND f.file = name"), limit))
                    .push(") AS f")
                    .append(self.first(limit))
            }
            // SQLite leaves each file at its first finding that is too late for the page.
            Route::Files(files) => {
                self.walk("INDEXED BY findings_by_file", in_file().and_in("f.file", files), limit)
            }
        };
        select.plan_each_time()
    }

    fn walk(&self, hint: &str, conditions: Sql, limit: usize) -> Sql {
        let (by_severity, beyond) =
            (self.sort.is_by_severity(), if self.sort.is_descending() { "<" } else { ">" });
        let rank = if by_severity { "f.severity" } else { "CAST(0 AS BIGINT)" };
        let mut select = sql(format!("SELECT {rank}, f.opened_at, f.id FROM findings f {hint}"))
            .append(conditions);
        if let Some((severity, opened_at, id)) = &self.after {
            select = match by_severity {
                true => select
                    .push(&format!(" AND (f.severity, f.opened_at, f.id) {beyond} (?, ?, ?)"))
                    .bind(severity),
                false => select.push(&format!(" AND (f.opened_at, f.id) {beyond} (?, ?)")),
            };
            select = select.bind(opened_at).bind(id);
        }
        select.append(self.first(limit))
    }

    fn first(&self, limit: usize) -> Sql {
        let direction = if self.sort.is_descending() { "DESC" } else { "ASC" };
        let by_severity = if self.sort.is_by_severity() {
            format!("f.severity {direction}, ")
        } else {
            String::new()
        };
        sql(format!(" ORDER BY {by_severity}f.opened_at {direction}, f.id {direction} LIMIT ?"))
            .bind(&limit)
    }
}

fn read_place(row: &mut Row) -> Result<Place> {
    Ok((row.take()?, row.take()?, row.take()?))
}

/// Where the findings that have moved since a cursor's first page sorted at that time.
async fn moved_since(
    connection: &mut Connection,
    scope: &Scope<'_>,
    cursor: FindingCursor,
) -> Result<Vec<Place>> {
    let select =
        sql("SELECT m.severity, m.opened_at, f.id FROM former_places m CROSS JOIN findings f")
            .append(scope.conditions(connection))
            .push(" AND f.id = m.finding_id AND m.event_id > ? ORDER BY m.event_id");
    let mut places =
        connection.all(select.bind(&cursor.event).plan_each_time(), read_place).await?;
    places.iter_mut().filter(|_| !cursor.sort.is_by_severity()).for_each(|place| place.0 = 0);
    places.sort_by_key(|place| place.2);
    places.dedup_by_key(|place| place.2);
    Ok(places)
}

async fn details(connection: &mut Connection, places: &[Place]) -> Result<Vec<ListedFinding>> {
    let ids: Vec<_> = places.iter().map(|place| place.2).collect();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    // For a join, PostgreSQL would read every review.
    let names = [
        ("f.id".into(), Kind::Int),
        ("(SELECT name FROM projects WHERE id = f.project_id)".into(), Kind::Text),
        ("(SELECT name FROM reviews WHERE id = f.review_id)".into(), Kind::Text),
    ];
    let columns =
        [names.into(), Finding::TABLE.fields_of("f"), Occurrence::TABLE.fields_of("o")].concat();
    let select = sql(format!(
        "SELECT {} FROM findings f JOIN occurrences o ON o.id = f.review_id * {SPAN} + f.lead WHERE TRUE",
        connection.packed(&columns)
    ));
    let read = |row: &mut Row| {
        row.unpack()?;
        let (id, project, review) = (row.take::<i64>()?, row.take()?, row.take()?);
        Ok((
            id,
            ListedFinding {
                project,
                review,
                finding: Finding::read(row)?,
                lead: Occurrence::read(row)?.entry,
            },
        ))
    };
    let mut found: rustc_hash::FxHashMap<_, _> =
        connection.all(select.and_in("f.id", &ids), read).await?.into_iter().collect();
    Ok(ids.iter().filter_map(|id| found.remove(id)).collect())
}
