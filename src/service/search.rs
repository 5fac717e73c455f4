//! Searches findings across reviews, a page at a time or all of them as CSV.

use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Deserializer};
use unicode_normalization::UnicodeNormalization;
use utoipa::IntoParams;

use super::input::parse_words;
use super::paging::encode_cursor;
use super::{Caller, ListFormat, Operation, Page, Paging, Service, access};
use crate::analytics::calendar;
use crate::error::{Error, Result};
use crate::model::{ReviewState, names};
use crate::render::csv;
use crate::store::{FindingCursor, FindingFilter, FindingSort, ListedFinding, Store};
use crate::text::terms;
use crate::view::FindingView;

const MAX_TERMS: usize = 64;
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
    #[serde(default, deserialize_with = "list_of_one")]
    #[param(value_type = Option<Vec<String>>)]
    pub file: Vec<String>,
    /// The last digits of the id, up to 12.
    pub id: Option<String>,
    /// Words that must all occur, in any form, in what agents wrote or in the path. Punctuation
    /// means nothing.
    pub q: Option<String>,
    /// A date (UTC) or a timestamp. Inclusive, on `opened_at`.
    pub since: Option<String>,
    /// Exclusive.
    pub until: Option<String>,
    /// `-opened_at` by default.
    pub sort: Option<FindingSort>,
    /// `csv` streams every row, and takes no notice of `limit`.
    pub format: Option<ListFormat>,
}

impl Service {
    pub async fn list_findings(
        &self,
        caller: &Caller,
        query: &FindingQuery,
        paging: &Paging,
    ) -> Result<Page<FindingView>> {
        access::authorise(caller, Operation::ListFindings)?;
        let after = paging.after()?;
        let limit = paging.limit()?;
        let sort = choose_sort(query.sort, after)?;
        let filter = self.finding_filter(caller, query)?;
        let (found, next) = self.store.findings(&filter, sort, after, limit).await?;
        Ok(Page {
            items: found.iter().map(view_of).collect(),
            next_cursor: next.as_ref().map(encode_cursor),
        })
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
        Ok(FindingFilter {
            project: access::project_scope(caller, project),
            review: self.clean_optional_name(query.review.as_deref(), names::review)?,
            agent: self.clean_optional_name(query.agent.as_deref(), names::agent)?,
            review_state: query.review_state,
            statuses: parse_words("status", query.status.as_deref())?,
            severities: parse_words("severity", query.severity.as_deref())?,
            category: query.category.as_deref().map(names::fold_category),
            file_prefixes: query.file.iter().map(|file| clean_file_prefix(file)).collect(),
            id_suffix: query.id.as_deref().map(clean_id_suffix).transpose()?,
            terms: query.q.as_deref().and_then(search_terms),
            since: calendar::instant("since", query.since.as_deref(), chrono_tz::UTC)?,
            until: calendar::instant("until", query.until.as_deref(), chrono_tz::UTC)?,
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
    prefix.replace('\\', "/").trim_start_matches("./").nfc().collect()
}

fn clean_id_suffix(digits: &str) -> Result<String> {
    if digits.len() > MAX_ID_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        let message = format!("id: give up to {MAX_ID_DIGITS} hexadecimal digits of an id's end");
        return Err(Error::BadRequest(message));
    }
    Ok(digits.to_ascii_lowercase())
}

/// A form has one field for a file.
fn list_of_one<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    Ok(vec![String::deserialize(input)?])
}

/// Gives `None` for a blank search, which filters nothing.
fn search_terms(text: &str) -> Option<Vec<String>> {
    if text.trim().is_empty() {
        return None;
    }
    let mut terms = terms::of_query(text);
    terms.truncate(MAX_TERMS);
    Some(terms)
}

fn view_of(listed: &ListedFinding) -> FindingView {
    FindingView::new(&listed.project, &listed.review, &listed.finding, &listed.lead)
}
