//! The routes that list, read and describe reviews.

use axum::Json;
use axum::extract::State;

use crate::error::Result;
use crate::http::App;
use crate::http::body::JsonBody;
use crate::http::extract::{ProjectPath, ReviewPath};
use crate::http::query::Query;
use crate::model::ReviewKey;
use crate::service::{AsOf, Caller, Page, Paging, ReviewPatch, ReviewQuery};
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
