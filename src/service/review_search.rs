//! Searches reviews across projects, a page at a time or all of them as CSV.

use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use super::{Caller, ListFormat, Operation, Page, Paging, Service, access};
use crate::error::{Error, Result};
use crate::model::zone::{parse_instant, parse_zone};
use crate::model::{ReviewId, ReviewState, Severity, Time, Verdict, names};
use crate::render::csv;
use crate::store::{ListedReview, ProjectActivity, ReviewFilter, ReviewSearch, Store};
use crate::view::ReviewView;

const CSV_ROWS_PER_CHUNK: usize = 500;

type Cursor = (Time, ReviewId);

#[derive(Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReviewSearchQuery {
    pub project: Option<String>,
    pub state: Option<ReviewState>,
    /// As it is now.
    pub verdict: Option<Verdict>,
    pub author: Option<String>,
    /// A number, or a part of a name or a title, in any letter case.
    pub q: Option<String>,
    /// It is open, and is not approved.
    pub held_back: Option<bool>,
    /// It started at or after this, which is how statistics take `since`.
    pub started_since: Option<String>,
    /// The IANA time zone in which the dates begin. `UTC` by default.
    pub tz: Option<String>,
    /// A date or a timestamp. Inclusive.
    pub merged_since: Option<String>,
    /// Exclusive.
    pub merged_until: Option<String>,
    /// The verdict at the merge.
    pub merge_verdict: Option<Verdict>,
    /// Whether an override was in force at the merge.
    pub overridden: Option<bool>,
    /// A finding of this severity or above was open at the merge.
    pub open_at_merge: Option<Severity>,
    /// Whether any of these held at the merge: an override, no approval, an incomplete round, a
    /// commit that was not reviewed, or an open finding. `open_at_merge` then only says which open
    /// findings count.
    pub exceptions: Option<bool>,
    /// `csv` streams every row, and takes no notice of `limit`.
    pub format: Option<ListFormat>,
}

impl Service {
    /// Lists the reviews that the caller may see, that with the latest activity first.
    pub async fn search_reviews(
        &self,
        caller: &Caller,
        query: &ReviewSearchQuery,
        paging: &Paging,
    ) -> Result<Page<ReviewView>> {
        let search = self.checked_search(caller, query).await?;
        let limit = paging.limit()?;
        let found = self.store.search_reviews(&search, paging.after()?, limit + 1).await?;
        Ok(Page::of(found, limit, cursor_of).map(view_of))
    }

    pub async fn count_reviews(&self, caller: &Caller, query: &ReviewSearchQuery) -> Result<usize> {
        self.store.count_reviews(&self.review_search(caller, query)?).await
    }

    /// Says how the reviews stand in each project that the caller may see.
    pub async fn project_activity(
        &self,
        caller: &Caller,
        merged_since: Option<Time>,
        min_severity: Severity,
    ) -> Result<Vec<ProjectActivity>> {
        access::authorise(caller, Operation::ListProjects)?;
        let scope = access::project_scope(caller, None);
        let merged_since = merged_since.unwrap_or(Time::MIN_UTC);
        self.store.project_activity(&scope, merged_since, min_severity).await
    }

    /// Gives chunks of one CSV file. The first is read here, so that a search that cannot work
    /// fails as a whole.
    pub async fn reviews_csv(
        &self,
        caller: &Caller,
        query: &ReviewSearchQuery,
    ) -> Result<impl Stream<Item = Result<String>> + Send + use<>> {
        let search = self.checked_search(caller, query).await?;
        let (rows, next) = read_chunk(&self.store, &search, None).await?;
        let first_chunk = csv::rows([csv::header(&csv::REVIEW_COLUMNS)]) + &rows;
        let start = (self.store.clone(), search, next);
        let other_chunks = stream::try_unfold(start, async |(store, search, after)| {
            if after.is_none() {
                return Ok(None);
            }
            let (rows, next) = read_chunk(&store, &search, after).await?;
            Ok(Some((rows, (store, search, next))))
        });
        Ok(stream::iter([Ok(first_chunk)]).chain(other_chunks))
    }

    /// An empty list is good news to an auditor, so a mistyped query must not give one.
    async fn checked_search(
        &self,
        caller: &Caller,
        query: &ReviewSearchQuery,
    ) -> Result<ReviewSearch> {
        let search = self.review_search(caller, query)?;
        if let Some(project) = &query.project {
            self.project(caller, project).await?;
        }
        if search.merged_since.zip(search.merged_until).is_some_and(|(from, to)| from >= to) {
            return Err(Error::BadRequest("merged_since must come before merged_until".into()));
        }
        Ok(search)
    }

    fn review_search(&self, caller: &Caller, query: &ReviewSearchQuery) -> Result<ReviewSearch> {
        access::authorise(caller, Operation::ListReviews)?;
        let project = self.clean_optional_name(query.project.as_deref(), names::project)?;
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let zone = parse_zone(query.tz.as_deref())?;
        let instant = |name, text: &Option<String>| parse_instant(name, text.as_deref(), zone);
        Ok(ReviewSearch {
            project: access::project_scope(caller, project),
            filter: ReviewFilter { state: query.state, verdict: query.verdict },
            author: self.clean_optional_name(given(&query.author).as_deref(), |text, limits| {
                names::plain("author", text, limits)
            })?,
            text: given(&query.q).map(|text| names::review(&text, self.limits()).unwrap_or(text)),
            started_since: instant("started_since", &query.started_since)?,
            held_back: query.held_back,
            merged_since: instant("merged_since", &query.merged_since)?,
            merged_until: instant("merged_until", &query.merged_until)?,
            merge_verdict: query.merge_verdict,
            overridden: query.overridden,
            open_at_merge: query.open_at_merge,
            exceptions: query.exceptions,
        })
    }
}

/// Also gives where the next chunk begins, if there may be one.
async fn read_chunk(
    store: &Store,
    search: &ReviewSearch,
    after: Option<Cursor>,
) -> Result<(String, Option<Cursor>)> {
    let found = store.search_reviews(search, after, CSV_ROWS_PER_CHUNK).await?;
    let next = found.get(CSV_ROWS_PER_CHUNK - 1).map(cursor_of);
    Ok((csv::rows(found.into_iter().map(|listed| csv::review(&view_of(listed)))), next))
}

fn cursor_of(listed: &ListedReview) -> Cursor {
    (listed.header.active_at, listed.id)
}

pub(super) fn view_of(listed: ListedReview) -> ReviewView {
    ReviewView::new(&listed.project, listed.header, listed.rounds)
}
