//! Finds the sort keys of the findings on a page.

use serde::{Deserialize, Serialize};

use super::FindingSort;
use super::conditions::ResolvedFilter;
use super::plan::{QueryPlan, has_fewer_than};
use crate::error::{Error, Result};
use crate::model::{Severity, Word};
use crate::store::db::{Connection, Sql, Value, sql};
use crate::store::derived::search_queries::{Matches, Spans, sqlite_matches};

/// A search with fewer matches than this reads them all.
const FEW_MATCHES: usize = 1_000;
/// To read a match of a search costs about as much as to walk past this many findings.
const WALKED_PER_MATCH: usize = 2;
/// To ask the index about a span costs about as much as to read this many matches.
const MATCHES_PER_SPAN: usize = 150;
/// With this many matches, a page is likely to fill before a sifting has cost what to read them all
/// would.
const MATCHES_TO_SIFT: usize = 3_000;
/// To read a match costs about as much as to sift this many findings.
const SIFTED_PER_MATCH: usize = 20;
/// A count first tries so many matches for each key that it wants.
const MATCHES_PER_COUNTED: usize = 3;

/// Where a finding sorts, in the values of its columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[i64; 3]", into = "[i64; 3]")]
pub struct SortKey {
    /// This is 0 unless the list is sorted by severity.
    pub severity: i64,
    pub opened_at: i64,
    pub id: i64,
}

impl From<[i64; 3]> for SortKey {
    fn from([severity, opened_at, id]: [i64; 3]) -> Self {
        Self { severity, opened_at, id }
    }
}

impl From<SortKey> for [i64; 3] {
    fn from(key: SortKey) -> Self {
        [key.severity, key.opened_at, key.id]
    }
}

/// Asks for so many sort keys, from after a key on.
#[derive(Clone, Copy)]
pub struct KeyQuery<'a> {
    pub conditions: &'a ResolvedFilter,
    pub sort: FindingSort,
    pub after: Option<SortKey>,
    pub limit: usize,
    /// For a count, any keys will do, and they need not be the first.
    pub takes_any: bool,
}

impl KeyQuery<'_> {
    /// In the order of the list.
    pub async fn run(&self, connection: &mut Connection) -> Result<Vec<SortKey>> {
        let plan = QueryPlan::choose(connection, self.conditions, self.sort).await?;
        if matches!(&plan, QueryPlan::Files(files) if files.is_empty()) {
            return Ok(Vec::new());
        }
        if self.conditions.words.is_empty() || matches!(plan, QueryPlan::ByTerms(_)) {
            return self.follow(connection, &plan).await;
        }
        self.search_sqlite(connection, &plan).await
    }

    async fn follow(&self, connection: &mut Connection, plan: &QueryPlan) -> Result<Vec<SortKey>> {
        if matches!(plan, QueryPlan::ByState) && self.sort.is_by_severity() {
            return self.by_each_severity(connection).await;
        }
        self.fetch(connection, self.select(connection, plan)).await
    }

    /// SQLite seeks to a cursor only within one severity, and would read on after a full page.
    async fn by_each_severity(&self, connection: &mut Connection) -> Result<Vec<SortKey>> {
        let mut severities = Severity::ALL.to_vec();
        let mut by_time = FindingSort::Oldest;
        if self.sort.is_descending() {
            severities.reverse();
            by_time = FindingSort::Newest;
        }
        if let Some(after) = self.after {
            let start = severities.iter().position(|&severity| severity as i64 == after.severity);
            severities.drain(..start.unwrap_or(severities.len()));
        }
        let mut keys = Vec::new();
        for severity in severities {
            let Some(conditions) = &self.conditions.of_severity(severity) else { continue };
            let severity = severity as i64;
            let after = self.after.filter(|after| after.severity == severity);
            let limit = self.limit - keys.len();
            let query = KeyQuery { conditions, sort: by_time, after, limit, ..*self };
            let found =
                query.fetch(connection, query.select(connection, &QueryPlan::ByState)).await?;
            keys.extend(found.into_iter().map(|key| SortKey { severity, ..key }));
            if keys.len() == self.limit {
                break;
            }
        }
        Ok(keys)
    }

    /// Common terms are soon met on a walk in the list's order, and rare ones are best read from
    /// their index. A short walk shows how long one would have to be, and the cheaper way is taken.
    async fn search_sqlite(
        &self,
        connection: &mut Connection,
        plan: &QueryPlan,
    ) -> Result<Vec<SortKey>> {
        let terms = &self.conditions.words;
        if self.takes_any {
            let limit = self.limit * MATCHES_PER_COUNTED;
            let some = sqlite_matches(terms).push(" LIMIT ?").bind(&limit);
            let keys = self.fetch(connection, self.among(connection, some)).await?;
            if keys.len() == self.limit
                || has_fewer_than(limit, connection, sqlite_matches(terms)).await?
            {
                return Ok(keys);
            }
        }
        let mut keys = Vec::new();
        let mut walk = Self { limit: 2 * self.limit, takes_any: false, ..*self };
        let mut walked_in_all = 0;
        loop {
            let cost_of_walk = FEW_MATCHES.max(walk.limit / WALKED_PER_MATCH);
            if let Some(all) = Matches::if_fewer_than(cost_of_walk, connection, terms).await? {
                return self.among_all(connection, plan, &all).await;
            }
            let walked = walk.follow(connection, plan).await?;
            let spans = Spans::around(walked.iter().map(|key| key.id));
            let cost_of_spans = spans.count() * MATCHES_PER_SPAN;
            if cost_of_spans > cost_of_walk
                && let Some(all) = Matches::if_fewer_than(cost_of_spans, connection, terms).await?
            {
                return self.among_all(connection, plan, &all).await;
            }
            let matches = spans.matches(connection, terms).await?;
            keys.extend(walked.iter().filter(|key| matches.contains(&key.id)));
            if keys.len() >= self.limit || walked.len() < walk.limit {
                keys.truncate(self.limit);
                return Ok(keys);
            }
            // The next stretch should fill the page if the terms stay as common, with some to spare.
            walked_in_all += walked.len();
            let lacking = self.limit - keys.len();
            walk.limit = (walked_in_all * (lacking + self.limit / 4 + 1)).div_ceil(keys.len() + 1);
            walk.after = walked.last().copied();
        }
    }

    /// Each match costs the reading of its row. So where they are many, the start of the list is
    /// first sifted for them, which needs only an index.
    async fn among_all(
        &self,
        connection: &mut Connection,
        plan: &QueryPlan,
        matches: &Matches<'_>,
    ) -> Result<Vec<SortKey>> {
        let needs_only_index =
            matches!(plan, QueryPlan::ByProject) && !self.conditions.needs_rows();
        if needs_only_index && matches.count() >= MATCHES_TO_SIFT {
            let start = Self { limit: matches.count() * SIFTED_PER_MATCH, ..*self };
            // The plus sign keeps SQLite from going by the matches.
            let sifted = sql("SELECT * FROM (")
                .append(start.select(connection, plan))
                .push(") AS f WHERE +f.id IN (")
                .append(matches.select())
                .push(")")
                .append(self.order_and_limit());
            let keys = self.fetch(connection, sifted).await?;
            if keys.len() == self.limit {
                return Ok(keys);
            }
        }
        self.fetch(connection, self.among(connection, matches.select())).await
    }

    /// The keys come as one text, as each row costs the drivers more than the query does.
    async fn fetch(&self, connection: &mut Connection, select: Sql) -> Result<Vec<SortKey>> {
        let as_lists =
            "SELECT string_agg('[' || severity || ',' || opened_at || ',' || id || ']', ',')";
        let joined = sql(as_lists).push(" FROM (").append(select).push(") AS keys");
        let lists: Option<String> = connection.scalar(joined.plan_each_time()).await?;
        let mut keys: Vec<SortKey> =
            serde_json::from_str(&format!("[{}]", lists.unwrap_or_default()))
                .map_err(Error::internal)?;
        keys.sort_unstable_by(|a, b| self.sort.compare(a, b));
        Ok(keys)
    }

    fn select(&self, connection: &Connection, plan: &QueryPlan) -> Sql {
        let conditions = self.conditions;
        let all = || conditions.all(connection);
        let along = |index: &str| sql(format!("findings f INDEXED BY {index}"));
        match plan {
            QueryPlan::LeftToPostgres => self.walk(sql("findings f"), all()),
            QueryPlan::ByReview => self.walk(sql("findings f NOT INDEXED"), all()),
            QueryPlan::ByTime => self.walk(along("findings_by_time"), all()),
            QueryPlan::ByProject => self.walk(along("findings_by_project"), all()),
            QueryPlan::ByState => {
                self.walk(along("findings_by_state"), all().append(conditions.every_state()))
            }
            QueryPlan::ByTerms(terms) => self.among(connection, sqlite_matches(terms)),
            QueryPlan::ByPrefix => self.walk(along("findings_by_file"), all()),
            QueryPlan::Files(files) if connection.is_postgres() => {
                let in_file = conditions.all_but_file(connection).push(" AND f.file = name");
                sql("SELECT f.* FROM unnest(?) AS name CROSS JOIN LATERAL (")
                    .bind_values([Value::array(files)])
                    .append(self.walk(sql("findings f"), in_file))
                    .push(") AS f")
                    .append(self.order_and_limit())
            }
            // SQLite leaves each file by itself, at its first finding that is too late for the
            // page.
            QueryPlan::Files(files) => {
                let in_files = conditions.all_but_file(connection).and_in("f.file", files);
                self.walk(along("findings_by_file"), in_files)
            }
        }
    }

    /// `matches` selects the `id` of findings.
    fn among(&self, connection: &Connection, matches: Sql) -> Sql {
        let source = sql("(")
            .append(matches)
            .push(") AS matches CROSS JOIN findings f NOT INDEXED ON f.id = matches.id");
        self.walk(source, self.conditions.all(connection))
    }

    /// In `source`, the findings have the alias `f`.
    fn walk(&self, source: Sql, conditions: Sql) -> Sql {
        let severity = if self.sort.is_by_severity() { "f.severity" } else { "CAST(0 AS BIGINT)" };
        sql(format!("SELECT {severity} AS severity, f.opened_at AS opened_at, f.id AS id FROM "))
            .append(source)
            .append(conditions)
            .append(self.after_cursor())
            .append(self.order_and_limit())
    }

    fn after_cursor(&self) -> Sql {
        let Some(after) = &self.after else { return Sql::default() };
        let beyond = if self.sort.is_descending() { "<" } else { ">" };
        let condition = if self.sort.is_by_severity() {
            sql(format!(" AND (f.severity, f.opened_at, f.id) {beyond} (?, ?, ?)"))
                .bind(&after.severity)
        } else {
            sql(format!(" AND (f.opened_at, f.id) {beyond} (?, ?)"))
        };
        condition.bind(&after.opened_at).bind(&after.id)
    }

    fn order_and_limit(&self) -> Sql {
        let direction = if self.sort.is_descending() { "DESC" } else { "ASC" };
        let by_time = format!("f.opened_at {direction}, f.id {direction}");
        let order = if self.takes_any {
            String::new()
        } else if self.sort.is_by_severity() {
            format!(" ORDER BY f.severity {direction}, {by_time}")
        } else {
            format!(" ORDER BY {by_time}")
        };
        sql(order).push(" LIMIT ?").bind(&self.limit)
    }
}
