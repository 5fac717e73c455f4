//! Sets a review's title, address, author and state.

use super::{Context, Draft, assign};
use crate::error::{Error, Result};
use crate::lifecycle::{MergeClaim, merge_record};
use crate::model::names::same_commit;
use crate::model::{EventType, Note, Review, ReviewHeader, ReviewState, Time};

/// A field that is `None` stays as it is, and `Some(None)` clears one.
#[derive(Debug, Clone, Default)]
pub struct Description {
    pub title: Option<Option<String>>,
    pub url: Option<Option<String>>,
    pub author: Option<Option<String>>,
    pub state: Option<ReviewState>,
    pub merged_commit: Option<String>,
    pub merged_at: Option<Time>,
    /// The review as it stood at that time, where it is known.
    pub as_merged: Option<Review>,
}

/// This creates a review that does not exist, even with an empty description.
pub fn describe_review(
    draft: &mut Draft,
    description: &Description,
    context: &Context,
) -> Result<()> {
    let before = draft.review.header.clone();
    refuse_second_merge(&before, description)?;
    let header = &mut draft.review.header;
    assign(&mut header.title, &description.title);
    assign(&mut header.url, &description.url);
    assign(&mut header.author, &description.author);
    assign(&mut header.state, &description.state);
    if description.state == Some(ReviewState::Merged) && header.merge.is_none() {
        let claim = MergeClaim {
            at: description.merged_at.unwrap_or(context.now),
            commit: description.merged_commit.as_deref(),
            actor: context.actor,
            recorded_at: context.now,
        };
        let as_merged = description.as_merged.as_ref().unwrap_or(&draft.review);
        draft.review.header.merge = Some(merge_record(as_merged, claim));
    }
    if draft.review.header != before || !draft.review.is_stored() {
        draft.finish(EventType::ReviewUpdated, Note::default(), context);
    }
    Ok(())
}

/// A merge is recorded once. To accept another commit would make it look covered by that record.
fn refuse_second_merge(header: &ReviewHeader, description: &Description) -> Result<()> {
    let (Some(merge), Some(commit)) = (&header.merge, &description.merged_commit) else {
        return Ok(());
    };
    match merge.commit.as_ref().or(merge.round_commit.as_ref()) {
        Some(merged) if !same_commit(merged, commit) => Err(Error::Conflict(format!(
            "review {} is on record as merged at commit {merged}; review {commit} under another name",
            header.name
        ))),
        _ => Ok(()),
    }
}
