//! Lists findings across reviews, a page at a time.
//!
//! A page is found in two steps: first the sort keys of its findings, from an index, and then
//! their rows.

mod conditions;
mod keys;
mod plan;

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use self::conditions::ResolvedFilter;
use self::keys::{KeyQuery, SortKey};
use super::past_findings;
use super::projects::ProjectScope;
use crate::error::Result;
use crate::model::words::words;
use crate::model::{Dismissal, EventId, PastFinding, ReviewState, Severity, Status, Time};
use crate::store::Store;
use crate::store::db::{Connection, RowReader, is_among, sql};
use crate::store::derived::search_queries::Spans;
use crate::text::search::SearchWord;

words! {
    /// A leading `-` sorts from the highest down. Equal severities go by `opened_at`.
    FindingSort {
        Newest = "-opened_at",
        Oldest = "opened_at",
        Gravest = "-severity",
        Mildest = "severity",
    }
}

impl FindingSort {
    fn is_by_severity(self) -> bool {
        matches!(self, Self::Gravest | Self::Mildest)
    }

    fn is_descending(self) -> bool {
        matches!(self, Self::Newest | Self::Gravest)
    }

    fn compare(self, a: &SortKey, b: &SortKey) -> Ordering {
        if self.is_descending() { b.cmp(a) } else { a.cmp(b) }
    }
}

#[derive(Debug, Clone, Default)]
pub struct FindingFilter {
    pub project: ProjectScope,
    pub review: Option<String>,
    pub review_state: Option<ReviewState>,
    pub statuses: Vec<Status>,
    pub severities: Vec<Severity>,
    pub category: Option<String>,
    pub agent: Option<String>,
    /// A finding must match one, if there are any.
    pub file_prefixes: Vec<String>,
    /// This narrows the one prefix.
    pub extent: Extent,
    pub reason: Option<Dismissal>,
    pub without_false_positives: bool,
    pub review_started_since: Option<Time>,
    /// Hexadecimal digits, in lower case.
    pub id_suffix: Option<String>,
    /// A search that has no terms finds nothing, and `None` is no search.
    pub terms: Option<Vec<SearchWord>>,
    pub since: Option<Time>,
    pub until: Option<Time>,
}

/// Which of the paths that begin with a prefix are meant.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Extent {
    #[default]
    All,
    OnlyItself,
    /// The prefix is a folder, and those below it are left out.
    OneFolder,
}

/// Later pages sort findings as they sorted at the first, so none is skipped or repeated.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FindingCursor {
    pub sort: FindingSort,
    /// The key of the last finding of the page before.
    #[serde(rename = "place")]
    last_key: SortKey,
    /// The last event at the time of the first page.
    event: EventId,
}

impl Store {
    /// A page of findings, and the cursor of the next if there is one.
    pub async fn findings(
        &self,
        filter: &FindingFilter,
        sort: FindingSort,
        cursor: Option<FindingCursor>,
        limit: usize,
    ) -> Result<(Vec<PastFinding>, Option<FindingCursor>)> {
        let mut snapshot = self.database.snapshot().await?;
        let Some(conditions) = &ResolvedFilter::of(&mut snapshot, filter).await? else {
            return Ok((Vec::new(), None));
        };
        let (event, moved) = match cursor {
            Some(cursor) => (cursor.event, moved_since(&mut snapshot, conditions, cursor).await?),
            None => {
                (snapshot.scalar(sql("SELECT last_event FROM event_counter")).await?, Vec::new())
            }
        };

        // One more key shows whether there is another page, and each that has moved may be dropped.
        let after = cursor.map(|cursor| cursor.last_key);
        let wanted = limit + 1 + moved.len();
        let query = KeyQuery { conditions, sort, after, limit: wanted, takes_any: false };
        let mut keys = query.run(&mut snapshot).await?;
        if let Some(after) = after {
            let moved_ids: FxHashSet<i64> = moved.iter().map(|key| key.id).collect();
            keys.retain(|key| !moved_ids.contains(&key.id));
            keys.extend(moved.into_iter().filter(|key| sort.compare(key, &after).is_gt()));
            keys.sort_by(|a, b| sort.compare(a, b));
        }

        let mut next = None;
        if keys.len() > limit {
            next = Some(FindingCursor { sort, last_key: keys[limit - 1], event });
            keys.truncate(limit);
        }
        Ok((load_findings(&mut snapshot, &keys).await?, next))
    }

    /// Counts no further than `limit`, so that the cost is bounded.
    pub async fn count_findings(&self, filter: &FindingFilter, limit: usize) -> Result<usize> {
        let mut snapshot = self.database.snapshot().await?;
        let Some(conditions) = &ResolvedFilter::of(&mut snapshot, filter).await? else {
            return Ok(0);
        };
        let sort = FindingSort::Newest;
        let query = KeyQuery { conditions, sort, after: None, limit, takes_any: true };
        Ok(query.run(&mut snapshot).await?.len())
    }
}

/// The ids of the rows of the latest findings that pass a filter, the latest first.
pub(in crate::store) async fn latest_ids(
    connection: &mut Connection,
    filter: &FindingFilter,
    limit: usize,
) -> Result<Vec<i64>> {
    let Some(conditions) = &ResolvedFilter::of(connection, filter).await? else {
        return Ok(Vec::new());
    };
    let sort = FindingSort::Newest;
    let query = KeyQuery { conditions, sort, after: None, limit, takes_any: false };
    Ok(query.run(connection).await?.iter().map(|key| key.id).collect())
}

/// The keys that findings had at a cursor's first page, for those whose key has changed since.
async fn moved_since(
    connection: &mut Connection,
    conditions: &ResolvedFilter,
    cursor: FindingCursor,
) -> Result<Vec<SortKey>> {
    let select =
        sql("SELECT m.severity, m.opened_at, f.id FROM former_places m CROSS JOIN findings f")
            .append(conditions.all(connection))
            .push(" AND f.id = m.finding_id AND m.event_id > ? ORDER BY m.event_id")
            .bind(&cursor.event);
    let read = |row: &mut RowReader| Ok(SortKey::from([row.take()?, row.take()?, row.take()?]));
    let mut keys = connection.all(select.plan_each_time(), read).await?;
    if !keys.is_empty() && !conditions.words.is_empty() {
        let spans = Spans::around(keys.iter().map(|key| key.id));
        let matches = spans.matches(connection, &conditions.words).await?;
        keys.retain(|key| matches.contains(&key.id));
    }
    if !cursor.sort.is_by_severity() {
        for key in &mut keys {
            key.severity = 0;
        }
    }
    // The sort is stable, so each finding keeps the key that it had before its first move.
    keys.sort_by_key(|key| key.id);
    keys.dedup_by_key(|key| key.id);
    Ok(keys)
}

async fn load_findings(connection: &mut Connection, keys: &[SortKey]) -> Result<Vec<PastFinding>> {
    let ids: Vec<i64> = keys.iter().map(|key| key.id).collect();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let condition = is_among(connection, "f.id", &ids);
    let rows = past_findings::select_with_ids(connection, condition).await?;
    let mut by_id: FxHashMap<i64, PastFinding> = rows.into_iter().collect();
    Ok(ids.iter().filter_map(|id| by_id.remove(id)).collect())
}
