//! Reviews.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::App;
use super::body::{Body, assign, nullable};
use super::cursor::{self, Page, Paging};
use super::extract::{AsOf, ProjectPath, Query, ReviewPath};
use crate::error::{Error, Result};
use crate::model::{Caller, Review, ReviewKey, ReviewState, Verdict};
use crate::store::ListedReview;
use crate::view::{ReviewView, RoundSummary};

#[derive(Default, Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReviewFilter {
    pub state: Option<ReviewState>,
    pub verdict: Option<Verdict>,
}

/// Fields that are left out stay as they are.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"title": "Add coupon codes", "state": "merged"}))]
pub struct ReviewPatch {
    #[serde(default, deserialize_with = "nullable")]
    title: Option<Option<String>>,
    /// An `http` or `https` address.
    #[serde(default, deserialize_with = "nullable")]
    url: Option<Option<String>>,
    #[serde(default, deserialize_with = "nullable")]
    author: Option<Option<String>>,
    state: Option<ReviewState>,
}

impl ReviewFilter {
    pub async fn page(self, app: &App, project: &str, paging: &Paging) -> Result<Page<ReviewView>> {
        let reviews = app
            .store
            .reviews(project, (self.state, self.verdict), paging.after()?, paging.limit()? + 1)
            .await?;
        let view = |ListedReview { review, rounds, .. }| {
            let rounds = rounds.into_iter().map(|(number, commit, outcome)| RoundSummary {
                number,
                commit,
                outcome,
            });
            ReviewView::new(project, review, rounds.collect())
        };
        Ok(cursor::page(reviews, paging.limit()?, |listed| listed.id, view))
    }
}

/// List a project's reviews
#[utoipa::path(get, path = "/projects/{project}/reviews", tag = "reviews", security(("token" = ["read"])),
    params(ProjectPath, ReviewFilter, Paging), responses((status = 200, description = "Newest first", body = Page<ReviewView>)))]
pub async fn list_reviews(
    State(app): State<App>,
    ProjectPath { project }: ProjectPath,
    Query(filter): Query<ReviewFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ReviewView>>> {
    filter.page(&app, &project, &paging).await.map(Json)
}

/// Read a review
#[utoipa::path(get, path = "/projects/{project}/reviews/{review}", tag = "reviews", security(("token" = ["read"])),
    params(ProjectPath, ReviewPath, AsOf), responses((status = 200, description = "The review", body = ReviewView)))]
pub async fn get_review(
    State(app): State<App>,
    key: ReviewKey,
    Query(when): Query<AsOf>,
) -> Result<Json<ReviewView>> {
    Ok(Json(ReviewView::of(&*when.rewind(&app, &app.store.review(&key).await?).await?)))
}

/// Create a review, or describe it
#[utoipa::path(patch, path = "/projects/{project}/reviews/{review}", tag = "reviews", security(("token" = ["submit", "triage"])),
    params(ProjectPath, ReviewPath), request_body = ReviewPatch, responses((status = 200, description = "The review", body = ReviewView)))]
pub async fn update_review(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    Body(patch): Body<ReviewPatch>,
) -> Result<Json<ReviewView>> {
    if patch
        .url
        .iter()
        .flatten()
        .any(|url| !url.starts_with("https://") && !url.starts_with("http://"))
    {
        return Err(Error::invalid("/url", "the address must begin with https:// or http://"));
    }
    let update = move |review: &mut Review| {
        assign(&mut review.title, patch.title);
        assign(&mut review.url, patch.url);
        assign(&mut review.author, patch.author);
        assign(&mut review.state, patch.state);
    };
    let written = app.store.write(&key, &caller, move |ledger, context| {
        ledger.update_review(update, context);
        Ok(ReviewView::of(ledger))
    });
    written.await.map(Json)
}
