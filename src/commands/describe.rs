//! Sets a review's title, address, author and state.

use super::{Context, Draft, assign};
use crate::model::{EventType, MergeRecord, Note, Review, ReviewState, Status, Time};

/// A field that is `None` stays as it is, and `Some(None)` clears one.
#[derive(Debug, Clone, Default)]
pub struct Description {
    pub title: Option<Option<String>>,
    pub url: Option<Option<String>>,
    pub author: Option<Option<String>>,
    pub state: Option<ReviewState>,
}

/// This creates a review that does not exist, even with an empty description.
pub fn describe_review(draft: &mut Draft, description: &Description, context: &Context) {
    let before = draft.review.header.clone();
    let header = &mut draft.review.header;
    assign(&mut header.title, &description.title);
    assign(&mut header.url, &description.url);
    assign(&mut header.author, &description.author);
    assign(&mut header.state, &description.state);
    if header.state == ReviewState::Merged && before.state != ReviewState::Merged {
        draft.review.header.merge = Some(merge_record(&draft.review, context.now));
    }
    if draft.review.header != before || !draft.review.is_stored() {
        draft.finish(EventType::ReviewUpdated, Note::default(), context);
    }
}

fn merge_record(review: &Review, at: Time) -> MergeRecord {
    let listed = review.findings.ids().filter(|&id| review.findings[id].listed);
    let (fixed, not_fixed) = listed.partition(|&id| review.findings[id].status == Status::Fixed);
    MergeRecord { at, fixed, not_fixed }
}
