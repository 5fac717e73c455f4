//! Reading findings.

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use utoipa::IntoParams;

use super::cursor::{self, Page, Paging};
use super::extract::{AsOf, IdPath, Query, name_in, words_in};
use super::{App, results};
use crate::analytics::calendar::instant;
use crate::error::{Error, Result};
use crate::model::words::words;
use crate::model::{Caller, ReviewState, names};
use crate::render::{CSV, csv};
use crate::store::{FindingCursor, FindingFilter, FindingSort, ListedFinding};
use crate::text::terms;
use crate::view::{FindingDetail, FindingView};

const MOST_TERMS: usize = 64;
const CSV_BATCH: usize = 500;

words! {
    ListFormat { Json = "json", Csv = "csv" }
}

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
    /// The start of the path.
    pub file: Option<String>,
    /// Words that must all occur, in any form, in what agents wrote or in the path. Punctuation means nothing.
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

impl FindingQuery {
    fn filter(&self, app: &App) -> Result<FindingFilter> {
        let mut terms =
            self.q.as_deref().filter(|text| !text.trim().is_empty()).map(terms::of_query);
        terms.iter_mut().for_each(|terms| terms.truncate(MOST_TERMS));
        Ok(FindingFilter {
            project: name_in(self.project.as_deref(), names::project, app)?,
            review: name_in(self.review.as_deref(), names::review, app)?,
            agent: name_in(self.agent.as_deref(), names::agent, app)?,
            review_state: self.review_state,
            statuses: words_in("status", self.status.as_deref())?,
            severities: words_in("severity", self.severity.as_deref())?,
            category: self.category.as_deref().map(names::fold_category),
            file_prefix: self
                .file
                .as_ref()
                .map(|prefix| prefix.replace('\\', "/").trim_start_matches("./").nfc().collect()),
            terms,
            since: instant("since", self.since.as_deref(), chrono_tz::UTC)?,
            until: instant("until", self.until.as_deref(), chrono_tz::UTC)?,
        })
    }

    pub async fn page(
        &self,
        app: &App,
        caller: &Caller,
        paging: &Paging,
    ) -> Result<Page<FindingView>> {
        let (items, next) = self.fetch(app, caller, paging.after()?, paging.limit()?).await?;
        Ok(Page { items, next_cursor: next.as_ref().map(cursor::encode) })
    }

    async fn fetch(
        &self,
        app: &App,
        caller: &Caller,
        after: Option<FindingCursor>,
        limit: usize,
    ) -> Result<(Vec<FindingView>, Option<FindingCursor>)> {
        let sort = self.sort.or(after.map(|cursor| cursor.sort)).unwrap_or(FindingSort::Newest);
        if after.is_some_and(|cursor| cursor.sort != sort) {
            return Err(Error::BadRequest("cursor: it was given for another sort".into()));
        }
        let (found, next) =
            app.store.findings(caller, &self.filter(app)?, sort, after, limit).await?;
        let view = |ListedFinding { project, review, finding, lead }| {
            FindingView::new(&project, &review, &finding, &lead)
        };
        Ok((found.into_iter().map(view).collect(), next))
    }

    /// Page by page, so that a slow client holds neither memory nor a connection. An error cuts the reply short, visibly.
    async fn stream_csv(self, app: App, caller: Caller) -> Result<Response> {
        let (first, next) = self.fetch(&app, &caller, None, CSV_BATCH).await?;
        let head = csv::rows(
            [csv::header(&csv::FINDING_COLUMNS)].into_iter().chain(first.iter().map(csv::finding)),
        );
        let rest =
            stream::try_unfold((self, app, caller, next), async |(query, app, caller, after)| {
                let Some(after) = after else { return Ok::<_, Error>(None) };
                let (findings, next) = query.fetch(&app, &caller, Some(after), CSV_BATCH).await?;
                Ok(Some((csv::rows(findings.iter().map(csv::finding)), (query, app, caller, next))))
            });
        let headers = [
            (header::CONTENT_TYPE, CSV),
            (header::CONTENT_DISPOSITION, "attachment; filename=\"findings.csv\""),
        ];
        Ok((headers, axum::body::Body::from_stream(stream::iter([Ok(head)]).chain(rest)))
            .into_response())
    }
}

/// Search findings
///
/// A cursor neither skips nor repeats a finding while results arrive, even one whose severity changes meanwhile.
#[utoipa::path(get, path = "/findings", tag = "findings", security(("token" = ["read"])), params(FindingQuery, Paging),
    responses((status = 200, description = "The findings", content((Page<FindingView> = "application/json"), (String = "text/csv")))))]
pub async fn list_findings(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<FindingQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    match query.format {
        Some(ListFormat::Csv) => query.stream_csv(app, caller).await,
        _ => Ok(Json(query.page(&app, &caller, &paging).await?).into_response()),
    }
}

/// Read a finding
///
/// The id of a merged finding gives the one that it was merged into.
#[utoipa::path(get, path = "/findings/{id}", tag = "findings", security(("token" = ["read"])), params(IdPath, AsOf),
    responses((status = 200, description = "The finding, with its occurrences and history", body = FindingDetail)))]
pub async fn get_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    Query(when): Query<AsOf>,
) -> Result<Json<FindingDetail>> {
    let (key, at) = app.store.locate_finding(&caller, id).await?;
    let review = app.store.review(&key).await?;
    let ledger = when.rewind(&app, &review).await?;
    if at >= ledger.findings.len() {
        return Err(Error::NotFound(format!("the finding {id} did not exist at that time")));
    }
    let mut finding = FindingDetail::of(&ledger, ledger.resolve(at));
    results::attach_verbose(&app.store, &review, &mut finding.occurrences).await?;
    Ok(Json(finding))
}
