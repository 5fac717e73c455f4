//! The routes that search and read findings.

use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::error::Result;
use crate::http::extract::IdPath;
use crate::http::query::{self, Query};
use crate::http::replies::Json;
use crate::http::{App, etag};
use crate::render::CSV;
use crate::service::{
    AsOf, Caller, FindingPage, FindingQuery, ListFormat, Page, Paging, VersionedFinding,
};
use crate::view::{FindingDetail, SimilarFinding};

impl IntoResponse for VersionedFinding {
    fn into_response(self) -> Response {
        ([(header::ETAG, etag::format(self.version))], Json(self.detail)).into_response()
    }
}

/// Search findings
#[utoipa::path(
    get,
    path = "/findings",
    tag = "findings",
    description = "A cursor neither skips nor repeats a finding while results arrive, even one \
        whose severity changes meanwhile.",
    params(FindingQuery, Paging),
    responses((status = 200, description = "The findings", content(
        (FindingPage = "application/json"),
        (String = "text/csv"),
    ))),
)]
pub async fn list_findings(
    State(app): State<App>,
    caller: Caller,
    RawQuery(raw): RawQuery,
) -> Result<Response> {
    let raw = raw.unwrap_or_default();
    let (others, file) = query::parse_with_list(&raw, "file")?;
    let query = FindingQuery { file, ..others };
    let (paging, _) = query::parse_with_list::<Paging>(&raw, "file")?;
    if query.format != Some(ListFormat::Csv) {
        let page = app.service.list_findings(&caller, &query, &paging).await?;
        return Ok(Json(page).into_response());
    }
    let chunks = app.service.findings_csv(&caller, &query).await?;
    let headers = [
        (header::CONTENT_TYPE, CSV),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"findings.csv\""),
    ];
    // An error in a later chunk breaks the connection, so the client sees that the file is cut.
    Ok((headers, Body::from_stream(chunks)).into_response())
}

/// Read a finding
///
/// The id of a merged finding gives the one that it was merged into.
#[utoipa::path(
    get,
    path = "/findings/{id}",
    tag = "findings",
    params(IdPath, AsOf),
    responses((
        status = 200,
        description = "The finding, with its occurrences and history",
        body = FindingDetail,
        headers(("ETag" = String, description = "For If-Match on triage")),
    )),
)]
pub async fn get_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    Query(when): Query<AsOf>,
) -> Result<VersionedFinding> {
    app.service.finding(&caller, id, &when).await
}

/// List a finding's near misses
///
/// Findings of the same review that are like this one, and were not joined to it. Merge one that is
/// the same problem.
#[utoipa::path(
    get,
    path = "/findings/{id}/similar",
    tag = "findings",
    params(IdPath),
    responses((
        status = 200,
        description = "The likest first, on one page",
        body = Page<SimilarFinding>,
    )),
)]
pub async fn list_similar_findings(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
) -> Result<Json<Page<SimilarFinding>>> {
    Ok(Json(app.service.similar_findings(&caller, id).await?))
}
