//! The routes that list, read and describe reviews.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::error::Result;
use crate::http::App;
use crate::http::body::JsonBody;
use crate::http::extract::{ProjectPath, ReviewPath};
use crate::http::query::Query;
use crate::http::replies::Json;
use crate::model::ReviewKey;
use crate::render::CSV;
use crate::service::{
    AsOf, Caller, ListFormat, Page, Paging, ReviewPatch, ReviewQuery, ReviewSearchQuery,
};
use crate::view::ReviewView;

/// List a project's reviews
#[utoipa::path(
    get,
    path = "/projects/{project}/reviews",
    tag = "reviews",
    params(ProjectPath, ReviewQuery, Paging),
    responses((status = 200, description = "Newest first", body = Page<ReviewView>)),
)]
pub async fn list_reviews(
    State(app): State<App>,
    caller: Caller,
    ProjectPath { project }: ProjectPath,
    Query(query): Query<ReviewQuery>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ReviewView>>> {
    Ok(Json(app.service.list_reviews(&caller, &project, &query, &paging).await?))
}

/// Search reviews
///
/// Across the projects that the caller may see. Each filter on the merge leaves out the reviews
/// that have none.
#[utoipa::path(
    get,
    path = "/reviews",
    tag = "reviews",
    params(ReviewSearchQuery, Paging),
    responses((status = 200, description = "That with the latest activity first", content(
        (Page<ReviewView> = "application/json"),
        (String = "text/csv"),
    ))),
)]
pub async fn search_reviews(
    State(app): State<App>,
    caller: Caller,
    Query(query): Query<ReviewSearchQuery>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    if query.format != Some(ListFormat::Csv) {
        return Ok(
            Json(app.service.search_reviews(&caller, &query, &paging).await?).into_response()
        );
    }
    let chunks = app.service.reviews_csv(&caller, &query).await?;
    let headers = [
        (header::CONTENT_TYPE, CSV),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"reviews.csv\""),
    ];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

/// Read a review
#[utoipa::path(
    get,
    path = "/projects/{project}/reviews/{review}",
    tag = "reviews",
    params(ProjectPath, ReviewPath, AsOf),
    responses((status = 200, description = "The review", body = ReviewView)),
)]
pub async fn get_review(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    Query(when): Query<AsOf>,
) -> Result<Json<ReviewView>> {
    Ok(Json(app.service.review(&caller, &key, &when).await?))
}

/// Create a review, or describe it
#[utoipa::path(
    patch,
    path = "/projects/{project}/reviews/{review}",
    tag = "reviews",
    params(ProjectPath, ReviewPath),
    request_body = ReviewPatch,
    responses((status = 200, description = "The review", body = ReviewView)),
)]
pub async fn update_review(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    JsonBody(patch): JsonBody<ReviewPatch>,
) -> Result<Json<ReviewView>> {
    Ok(Json(app.service.update_review(&caller, &key, patch).await?))
}
