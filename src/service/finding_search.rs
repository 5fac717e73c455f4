//! Searches findings across reviews, a page at a time or all of them as CSV.

use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::{IntoParams, ToSchema};

use super::input::parse_words;
use super::paging::encode_cursor;
use super::{Caller, ListFormat, Operation, Paging, Service, access};
use crate::error::{Error, Result};
use crate::model::PastFinding;
use crate::model::zone::{parse_instant, parse_zone};
use crate::model::{Dismissal, ReviewState, names};
use crate::render::csv;
use crate::store::{Extent, FindingCursor, FindingFilter, FindingSort, Store};
use crate::text::search::Search;
use crate::view::FindingView;

const MAX_FILES: usize = 100;
/// The last group of a UUID has this many.
const MAX_ID_DIGITS: usize = 12;
const CSV_ROWS_PER_CHUNK: usize = 500;

#[derive(Debug, Default, Clone, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FindingQuery {
    pub project: Option<String>,
    pub review: Option<String>,
    pub review_state: Option<ReviewState>,
    /// Any of `open`, `fixed`, `absent` and `dismissed`, with commas between.
    #[param(example = "open")]
    pub status: Option<String>,
    /// Any of `info`, `low`, `medium`, `high` and `critical`, with commas between.
    #[param(example = "high,critical")]
    pub severity: Option<String>,
    /// In any letter case.
    pub category: Option<String>,
    pub agent: Option<String>,
    /// The start of the path. Give it up to 100 times, for the findings that match any.
    #[serde(default)]
    #[param(value_type = Option<Vec<String>>)]
    pub file: Vec<String>,
    /// Exactly this file.
    pub path: Option<String>,
    /// The files in exactly this folder, and not in those below it.
    pub folder: Option<String>,
    /// Why it is dismissed.
    pub reason: Option<Dismissal>,
    /// Leaves out those that are dismissed as such, as hotspots do.
    pub without_false_positives: Option<bool>,
    /// Its review started at or after this, which is how statistics take `since`.
    pub review_since: Option<String>,
    /// The IANA time zone in which the dates begin. `UTC` by default.
    pub tz: Option<String>,
    /// The last digits of the id, up to 12.
    pub id: Option<String>,
    /// Words that must all occur, in any form, in what agents wrote or in the path. Letter
    /// case means nothing, and nor does punctuation, except in names such as `C++`.
    pub q: Option<String>,
    /// A date or a timestamp. Inclusive, on `opened_at`.
    pub since: Option<String>,
    /// Exclusive.
    pub until: Option<String>,
    /// `-opened_at` by default.
    pub sort: Option<FindingSort>,
    /// `csv` streams every row, and takes no notice of `limit`.
    pub format: Option<ListFormat>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct FindingPage {
    pub items: Vec<FindingView>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
    /// The words of `q` that are too short or too common to be searched for, if there are any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored_words: Vec<String>,
}

impl Service {
    pub async fn list_findings(
        &self,
        caller: &Caller,
        query: &FindingQuery,
        paging: &Paging,
    ) -> Result<FindingPage> {
        access::authorise(caller, Operation::ListFindings)?;
        let after = paging.after()?;
        let limit = paging.limit()?;
        let sort = choose_sort(query.sort, after)?;
        let filter = self.finding_filter(caller, query)?;
        let (found, next) = self.store.findings(&filter, sort, after, limit).await?;
        Ok(FindingPage {
            items: found.iter().map(view_of).collect(),
            next_cursor: next.as_ref().map(encode_cursor),
            ignored_words: query.q.as_deref().map(Search::of).unwrap_or_default().ignored,
        })
    }

    /// Counts no further than `limit`.
    pub async fn count_findings(
        &self,
        caller: &Caller,
        query: &FindingQuery,
        limit: usize,
    ) -> Result<usize> {
        access::authorise(caller, Operation::ListFindings)?;
        self.store.count_findings(&self.finding_filter(caller, query)?, limit).await
    }

    /// Gives every finding that matches, as chunks of one CSV file.
    ///
    /// Each chunk is read when it is asked for, so that a slow reader holds neither memory nor a
    /// connection. The first is read here, so that a search that cannot work fails as a whole.
    pub async fn findings_csv(
        &self,
        caller: &Caller,
        query: &FindingQuery,
    ) -> Result<impl Stream<Item = Result<String>> + Send + use<>> {
        access::authorise(caller, Operation::ListFindings)?;
        let mut export = CsvExport {
            store: self.store.clone(),
            filter: self.finding_filter(caller, query)?,
            sort: choose_sort(query.sort, None)?,
            next: None,
        };
        let header = csv::rows([csv::header(&csv::FINDING_COLUMNS)]);
        let first_chunk = header + &export.read_chunk().await?;
        let other_chunks = stream::try_unfold(export, async |mut export| {
            if export.next.is_none() {
                return Ok(None);
            }
            let chunk = export.read_chunk().await?;
            Ok(Some((chunk, export)))
        });
        Ok(stream::iter([Ok(first_chunk)]).chain(other_chunks))
    }

    fn finding_filter(&self, caller: &Caller, query: &FindingQuery) -> Result<FindingFilter> {
        let project = self.clean_optional_name(query.project.as_deref(), names::project)?;
        if query.file.len() > MAX_FILES {
            return Err(Error::BadRequest(format!("file: give it at most {MAX_FILES} times")));
        }
        let zone = parse_zone(query.tz.as_deref())?;
        let (file_prefixes, extent) = match (query.file.as_slice(), &query.path, &query.folder) {
            (files, None, None) => {
                (files.iter().map(|it| clean_file_prefix(it)).collect(), Extent::All)
            }
            ([], Some(path), None) => (vec![clean_file_prefix(path)], Extent::OnlyItself),
            ([], None, Some(folder)) => {
                let prefix = format!("{}/", clean_file_prefix(folder).trim_end_matches('/'));
                (vec![prefix], Extent::OneFolder)
            }
            _ => return Err(Error::BadRequest("give only one of file, path and folder".into())),
        };
        // A blank search filters nothing.
        let words = query.q.as_deref().filter(|text| !text.trim().is_empty());
        Ok(FindingFilter {
            project: access::project_scope(caller, project),
            review: self.clean_optional_name(query.review.as_deref(), names::review)?,
            agent: self.clean_optional_name(query.agent.as_deref(), names::agent)?,
            review_state: query.review_state,
            statuses: parse_words("status", query.status.as_deref())?,
            severities: parse_words("severity", query.severity.as_deref())?,
            category: query.category.as_deref().map(names::fold_category),
            file_prefixes,
            extent,
            reason: query.reason,
            without_false_positives: query.without_false_positives == Some(true),
            review_started_since: parse_instant(
                "review_since",
                query.review_since.as_deref(),
                zone,
            )?,
            id_suffix: query.id.as_deref().map(clean_id_suffix).transpose()?,
            terms: words.map(|text| Search::of(text).words),
            since: parse_instant("since", query.since.as_deref(), zone)?,
            until: parse_instant("until", query.until.as_deref(), zone)?,
        })
    }
}

/// How far a CSV file has come.
struct CsvExport {
    store: Store,
    filter: FindingFilter,
    sort: FindingSort,
    /// Where the next chunk begins. It is `None` before the first chunk and after the last.
    next: Option<FindingCursor>,
}

impl CsvExport {
    async fn read_chunk(&mut self) -> Result<String> {
        let (found, next) =
            self.store.findings(&self.filter, self.sort, self.next, CSV_ROWS_PER_CHUNK).await?;
        self.next = next;
        Ok(csv::rows(found.iter().map(|listed| csv::finding(&view_of(listed)))))
    }
}

/// A cursor remembers its sort, so later pages need not repeat it.
fn choose_sort(asked: Option<FindingSort>, after: Option<FindingCursor>) -> Result<FindingSort> {
    let Some(cursor) = after else { return Ok(asked.unwrap_or(FindingSort::Newest)) };
    if asked.is_some_and(|sort| sort != cursor.sort) {
        return Err(Error::BadRequest("cursor: it was given for another sort".into()));
    }
    Ok(cursor.sort)
}

/// Spells the start of a path as stored paths are spelt.
fn clean_file_prefix(prefix: &str) -> String {
    prefix.trim().replace('\\', "/").trim_start_matches("./").nfc().collect()
}

fn clean_id_suffix(digits: &str) -> Result<String> {
    if digits.len() > MAX_ID_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let message = format!("id: give up to {MAX_ID_DIGITS} hexadecimal digits of an id's end");
        return Err(Error::BadRequest(message));
    }
    Ok(digits.to_ascii_lowercase())
}

fn view_of(listed: &PastFinding) -> FindingView {
    FindingView::new(&listed.project, &listed.review, &listed.finding, &listed.lead)
}
