//! Takes back a result that was posted by mistake.

use super::submit::note_on;
use super::{Context, Draft};
use crate::lifecycle;
use crate::model::{EventType, Note, ResultId, Retraction};

/// The result stays in the record, and the rules ignore it. What it had superseded stands again.
/// To retract it once more changes nothing.
pub fn retract(draft: &mut Draft, result: ResultId, reason: &str, context: &Context) {
    if draft.review.results[result].retraction.is_some() {
        return;
    }
    let retraction =
        Retraction { reason: reason.to_owned(), actor: context.actor.to_owned(), at: context.now };
    draft.review.results.edit(result).retraction = Some(retraction);
    lifecycle::supersede(&mut draft.review, result);
    let note = Note { reason: Some(reason.to_owned()), ..note_on(&draft.review.results[result]) };
    draft.finish(EventType::ResultRetracted, note, context);
}
