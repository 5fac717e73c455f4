//! Lists of findings across reviews.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::column::Column;
use super::sql::{Connection, Row, Sql, sql};
use super::tables::{Record, SPAN};
use super::{Store, search};
use crate::error::Result;
use crate::model::words::words;
use crate::model::*;

/// An index with no more matches than this is read whole and sorted, in place of walking one that is in order.
const FEW: i64 = 3_000;
/// With this many matches of a search, checking each row on the walk is quicker than listing them all.
const MANY: i64 = 15_000;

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

/// A filter, with its names looked up.
struct Scope<'f> {
    filter: &'f FindingFilter,
    project: Option<i64>,
    reviews: Vec<i64>,
    terms: Vec<String>,
    checks_each_row: bool,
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
        let Some(mut scope) = Scope::of(&mut snapshot, caller, filter).await? else { return Ok((Vec::new(), None)) };
        let index = scope.choose_index(&mut snapshot, sort).await?;
        let (event, moved) = match after {
            Some(cursor) => (cursor.event, moved_since(&mut snapshot, &scope, cursor).await?),
            None => (snapshot.scalar(sql("SELECT last_event FROM event_counter")).await?, Vec::new()),
        };
        let page = Page { index, sort, after: after.map(|cursor| cursor.place) };
        let mut places = snapshot.all(page.select(&snapshot, &scope, limit + 1 + moved.len()), read_place).await?;
        let has_moved: FxHashSet<_> = moved.iter().map(|place| place.2).collect();
        places.retain(|place| !has_moved.contains(&place.2));
        let order = |a: &Place, b: &Place| if sort.is_descending() { b.cmp(a) } else { a.cmp(b) };
        places
            .extend(moved.into_iter().filter(|place| after.is_some_and(|cursor| order(place, &cursor.place).is_gt())));
        places.sort_by(order);
        let next = (places.len() > limit).then(|| FindingCursor { sort, place: places[limit - 1], event });
        places.truncate(limit);
        Ok((details(&mut snapshot, &places).await?, next))
    }
}

/// Where a walk through the list begins, and along which index.
struct Page {
    index: String,
    sort: FindingSort,
    after: Option<Place>,
}

impl Page {
    fn select(&self, connection: &Connection, scope: &Scope, limit: usize) -> Sql {
        let Self { index, sort, after } = self;
        let (direction, beyond) = if sort.is_descending() { ("DESC", "<") } else { ("ASC", ">") };
        let rank = if sort.is_by_severity() { "f.severity" } else { "CAST(0 AS BIGINT)" };
        let mut select = sql(format!("SELECT {rank}, f.opened_at, f.id FROM findings f {index}"))
            .append(scope.conditions(connection));
        if let Some((severity, opened_at, id)) = after {
            select = match sort.is_by_severity() {
                true => select.push(&format!(" AND (f.severity, f.opened_at, f.id) {beyond} (?, ?, ?)")).bind(severity),
                false => select.push(&format!(" AND (f.opened_at, f.id) {beyond} (?, ?)")),
            };
            select = select.bind(opened_at).bind(id);
        }
        let by_severity = if sort.is_by_severity() { format!("f.severity {direction}, ") } else { String::new() };
        select
            .push(&format!(" ORDER BY {by_severity}f.opened_at {direction}, f.id {direction} LIMIT ?"))
            .bind(&limit)
            .plan_each_time()
    }
}

fn read_place(row: &mut Row) -> Result<Place> {
    Ok((row.take()?, row.take()?, row.take()?))
}

/// Where the findings that have moved since a cursor's first page sorted at that time.
async fn moved_since(connection: &mut Connection, scope: &Scope<'_>, cursor: FindingCursor) -> Result<Vec<Place>> {
    let select = sql("SELECT m.severity, m.opened_at, f.id FROM former_places m CROSS JOIN findings f")
        .append(scope.conditions(connection))
        .push(" AND f.id = m.finding_id AND m.event_id > ? ORDER BY m.event_id");
    let mut places = connection.all(select.bind(&cursor.event).plan_each_time(), read_place).await?;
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
    let select = sql(format!(
        "SELECT f.id, p.name, r.name, {}, {} FROM findings f
         JOIN occurrences o ON o.id = f.review_id * {SPAN} + f.lead
         JOIN reviews r ON r.id = f.review_id JOIN projects p ON p.id = f.project_id WHERE TRUE",
        Finding::TABLE.select("f"),
        Occurrence::TABLE.select("o")
    ));
    let read = |row: &mut Row| {
        let (id, project, review) = (row.take::<i64>()?, row.take()?, row.take()?);
        Ok((id, ListedFinding { project, review, finding: Finding::read(row)?, lead: Occurrence::read(row)?.entry }))
    };
    let mut found: rustc_hash::FxHashMap<_, _> =
        connection.all(select.and_in("f.id", &ids), read).await?.into_iter().collect();
    Ok(ids.iter().filter_map(|id| found.remove(id)).collect())
}

impl<'f> Scope<'f> {
    /// `None` where nothing can match.
    async fn of(connection: &mut Connection, caller: &Caller, filter: &'f FindingFilter) -> Result<Option<Self>> {
        let Some(project) = super::projects::scope(connection, caller, filter.project.as_deref()).await? else {
            return Ok(None);
        };
        let mut reviews = Vec::new();
        if let Some(name) = &filter.review {
            let select =
                sql("SELECT r.id FROM projects p CROSS JOIN reviews r WHERE r.project_id = p.id AND r.name = ?");
            reviews = connection.all(select.bind(name).and("p.id = ?", project.as_ref()), Row::take).await?;
        }
        let is_hopeless =
            (filter.review.is_some() && reviews.is_empty()) || filter.terms.as_ref().is_some_and(Vec::is_empty);
        Ok((!is_hopeless).then(|| Self {
            filter,
            project,
            reviews,
            terms: filter.terms.clone().unwrap_or_default(),
            checks_each_row: false,
        }))
    }

    fn file_range(&self, select: Sql) -> Sql {
        let prefix = self.filter.file_prefix.as_ref();
        select
            .and("f.file >= ?", prefix)
            .and("f.file < ?", prefix.map(|prefix| format!("{prefix}{}", char::MAX)).as_ref())
    }

    fn conditions(&self, connection: &Connection) -> Sql {
        let filter = self.filter;
        // Agents are kept as a JSON list, in which a name follows `[` or `,` and no quote stands unescaped.
        let agent = filter.agent.as_ref().map(|agent| format!(",{}", serde_json::Value::from(agent.as_str())));
        let find = if connection.is_postgres() { "strpos" } else { "instr" };
        let mut select = self
            .file_range(sql(" WHERE f.listed = 1"))
            .and("f.project_id = ?", self.project.as_ref())
            .and_in("f.status", &filter.statuses)
            .and_in("f.severity", &filter.severities)
            .and("f.category = ?", filter.category.as_ref())
            .and("f.opened_at >= ?", filter.since.as_ref())
            .and("f.opened_at < ?", filter.until.as_ref())
            .and(&format!("{find}(',' || substr(f.agents, 2), ?) > 0"), agent.as_ref())
            .and("f.review_id IN (SELECT id FROM reviews WHERE state = ?)", filter.review_state.as_ref());
        select = match self.reviews[..] {
            [only] => select.push(" AND f.id BETWEEN ? AND ?").bind(&(only * SPAN)).bind(&(only * SPAN + SPAN - 1)),
            [] => select,
            _ => select
                .push(&format!(" AND f.id IN (SELECT own.id FROM reviews r JOIN findings own ON own.id BETWEEN r.id * {SPAN} AND r.id * {SPAN} + {SPAN} - 1 WHERE r.name = ?)"))
                .bind(&filter.review),
        };
        if self.terms.is_empty() {
            select
        } else if self.checks_each_row {
            select.push(" AND ").append(search::matches_finding(&self.terms))
        } else {
            select.push(" AND f.id IN (").append(search::matching(connection, &self.terms)).push(")")
        }
    }

    /// PostgreSQL plans from its statistics. SQLite has none, so the matches of each index are counted, up to a few.
    async fn choose_index(&mut self, connection: &mut Connection, sort: FindingSort) -> Result<String> {
        async fn has_under(most: i64, connection: &mut Connection, select: Sql) -> Result<bool> {
            let count = sql("SELECT COUNT(*) FROM (").append(select).push(" LIMIT ?) AS some_rows").bind(&most);
            Ok(connection.scalar::<i64>(count).await? < most)
        }
        if connection.is_postgres() {
            return Ok(String::new());
        }
        let filter = self.filter;
        let narrowing: Vec<_> =
            self.terms.iter().cloned().chain(filter.agent.as_deref().map(search::agent_term)).collect();
        if !self.reviews.is_empty() {
            self.checks_each_row = true;
            return Ok("NOT INDEXED".into());
        }
        if !narrowing.is_empty() && has_under(FEW, connection, search::indexed(&narrowing)).await? {
            self.terms = narrowing;
            return Ok("NOT INDEXED".into());
        }
        self.checks_each_row =
            !self.terms.is_empty() && !has_under(MANY, connection, search::indexed(&self.terms)).await?;

        let all = || sql("SELECT 1 FROM findings f WHERE TRUE");
        let probes = [
            ("file", filter.file_prefix.is_some().then(|| self.file_range(all()))),
            ("category", filter.category.is_some().then(|| all().and("f.category = ?", filter.category.as_ref()))),
            ("status", (!filter.statuses.is_empty()).then(|| all().and_in("f.status", &filter.statuses))),
            ("severity", (!filter.severities.is_empty()).then(|| all().and_in("f.severity", &filter.severities))),
            ("project", self.project.map(|project| all().push(" AND f.project_id = ?").values([project.to_value()]))),
        ];
        for (index, probe) in probes {
            if let Some(probe) = probe
                && has_under(FEW, connection, probe).await?
            {
                return Ok(format!("INDEXED BY findings_by_{index}"));
            }
        }
        let in_order = match () {
            () if sort.is_by_severity() => "severity",
            () if matches!(filter.statuses[..], [Status::Dismissed]) => "status",
            () if self.project.is_some() && (filter.file_prefix.is_some() || filter.statuses.len() != 1) => "project",
            () if filter.category.is_some() => "category",
            () if filter.severities.len() == 1 => "severity",
            () if filter.statuses.len() == 1 => "status",
            () => "time",
        };
        Ok(format!("INDEXED BY findings_by_{in_order}"))
    }
}
