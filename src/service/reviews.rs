//! Lists, reads and describes reviews.

use std::sync::Arc;

use chrono::TimeDelta;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::input::{Faults, nullable};
use super::{AsOf, Caller, Operation, Page, Paging, Service};
use crate::commands::describe::{Description, describe_review};
use crate::error::{Error, Result};
use crate::model::zone::parse_instant;
use crate::model::{Limits, Project, Review, ReviewKey, ReviewState, Time, Verdict, names};
use crate::store::{ReviewFilter, StoredReview};
use crate::view::ReviewView;

const MAX_CLOCK_SKEW: TimeDelta = TimeDelta::minutes(5);

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReviewQuery {
    pub state: Option<ReviewState>,
    pub verdict: Option<Verdict>,
}

/// Fields that are left out stay as they are.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"title": "Add coupon codes", "state": "merged"}))]
pub struct ReviewPatch {
    #[serde(default, deserialize_with = "nullable")]
    pub title: Option<Option<String>>,
    /// An `http` or `https` address.
    #[serde(default, deserialize_with = "nullable")]
    pub url: Option<Option<String>>,
    #[serde(default, deserialize_with = "nullable")]
    pub author: Option<Option<String>>,
    /// The first `merged` freezes the review's `merge`.
    pub state: Option<ReviewState>,
    /// With `merged`: the head of the change that was merged, and not a merge commit.
    pub commit: Option<String>,
    /// With `merged`: when, as a date or a timestamp. `merge` then shows the review as it stood at
    /// that time.
    pub at: Option<String>,
}

impl ReviewPatch {
    fn validate(self, now: Time, limits: &Limits) -> Result<Description> {
        if let Some(Some(url)) = &self.url
            && !url.starts_with("https://")
            && !url.starts_with("http://")
        {
            return Err(Error::invalid("/url", "the address must begin with https:// or http://"));
        }
        let mut faults = Faults::default();
        if self.state != Some(ReviewState::Merged) && (self.commit.is_some() || self.at.is_some()) {
            faults.add("/state", "commit and at go with the state merged");
        }
        let merged_commit = faults.clean_field("/commit", self.commit.as_deref(), |commit| {
            names::plain("commit", commit, limits)
        });
        let merged_at = parse_instant("at", self.at.as_deref(), chrono_tz::UTC);
        let merged_at = faults.check("/at", merged_at).flatten();
        if merged_at.is_some_and(|at| at > now + MAX_CLOCK_SKEW) {
            faults.add("/at", "this time lies in the future");
        }
        faults.finish()?;
        let Self { title, url, author, state, .. } = self;
        Ok(Description { title, url, author, state, merged_commit, merged_at, as_merged: None })
    }
}

impl Service {
    /// Lists a project's reviews, newest first.
    pub async fn list_reviews(
        &self,
        caller: &Caller,
        project: &str,
        query: &ReviewQuery,
        paging: &Paging,
    ) -> Result<Page<ReviewView>> {
        let project = self.authorise_in_project(caller, Operation::ListReviews, project)?;
        let before = paging.after()?;
        let limit = paging.limit()?;
        let filter = ReviewFilter { state: query.state, verdict: query.verdict };
        let reviews = self.store.reviews(&project, filter, before, limit + 1).await?;
        let page = Page::of(reviews, limit, |listed| listed.id);
        Ok(page.map(super::review_search::view_of))
    }

    pub async fn review(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        when: &AsOf,
    ) -> Result<ReviewView> {
        let key = self.authorise_in_review(caller, Operation::ReadReview, key)?;
        let stored = self.store.review(&key).await?;
        let review = self.rewind(&stored, when).await?;
        Ok(ReviewView::of(&review))
    }

    /// Describes a review, and creates it if need be.
    pub async fn update_review(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        patch: ReviewPatch,
    ) -> Result<ReviewView> {
        let key = self.authorise_in_review(caller, Operation::DescribeReview, key)?;
        let mut description = patch.validate(self.store.now(), self.limits())?;
        if let Some(at) = description.merged_at {
            description.as_merged = self.review_when_merged(&key, at).await?;
        }
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            describe_review(draft, &description, context)
        });
        Ok(ReviewView::of(&write.await?.review))
    }

    /// A pipeline tells of a merge some time after it, and what has arrived since must not count.
    /// `None` stands for the review as it is now.
    async fn review_when_merged(&self, key: &ReviewKey, mut at: Time) -> Result<Option<Review>> {
        // Code hosts keep whole seconds, and what arrived within that second may have come first.
        if at.timestamp_subsec_nanos() == 0 {
            at += TimeDelta::seconds(1);
        }
        let unreviewed = Review::new(&Project::new(&key.project, at), &key.review, at);
        let stored = match self.store.review(key).await {
            Err(Error::NotFound(_)) => return Ok(Some(unreviewed)),
            stored => stored?,
        };
        let past = match self.store.review_as_of(&stored, at).await {
            Err(Error::NotFound(_)) => unreviewed,
            past => past?,
        };
        // An imported review was recorded afterwards, but its results are dated earlier.
        let is_imported = past.rounds.is_empty() && stored.review.header.active_at <= at;
        Ok((!is_imported).then_some(past))
    }

    /// The review as it was recorded at a time, or as it is where none is given.
    pub(super) async fn rewind(&self, stored: &StoredReview, when: &AsOf) -> Result<Arc<Review>> {
        match parse_instant("as_of", when.as_of.as_deref(), chrono_tz::UTC)? {
            Some(time) => {
                let _turn = self.workload.turn_to_show(&stored.review).await?;
                Ok(Arc::new(self.store.review_as_of(stored, time).await?))
            }
            None => Ok(stored.review.clone()),
        }
    }
}
