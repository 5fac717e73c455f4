//! Spares a replay the rounds that are settled.
//!
//! A checkpoint is only a cache. It keeps the review that it was taken of, which shares its records
//! with later ones. So it can tell for itself whether anything that it rests on has changed.

use std::collections::BTreeMap;

use super::replay::Progress;
use crate::model::{CodeVersions, Position, Records, Review};

pub struct Checkpoint {
    progress: Progress,
    review: Review,
    code: CodeVersions,
}

impl Checkpoint {
    /// `review` has been brought up to date with the replay that made this progress.
    pub(super) fn new(progress: Progress, review: Review, code: CodeVersions) -> Self {
        Self { progress, review, code }
    }

    /// Where a replay of this review can go on from. `returns` gives, for each round that comes
    /// back to earlier code, the round that it comes back to.
    pub(super) fn progress_for(
        &self,
        review: &Review,
        code: &CodeVersions,
        returns: &BTreeMap<u32, u32>,
    ) -> Option<&Progress> {
        let last = self.progress.round;
        let then = &self.review;
        let is_later = |result| review.results[result].round > last;
        let holds = only_changes(&then.rounds, &review.rounds, |it| it.number > last)
            && only_changes(&then.results, &review.results, |it| it.round > last)
            && only_changes(&then.occurrences, &review.occurrences, |it| is_later(it.result))
            && only_changes(&then.declarations, &review.declarations, |it| is_later(it.result))
            // A merge changes which finding a UUID names, in every round.
            && only_changes(&then.actions, &review.actions, |action| {
                action.round > last && action.triage.regrouping().is_none()
            })
            // Local ids are learnt only in a review that has declarations.
            && then.declarations.is_empty() == review.declarations.is_empty()
            && self.code.agrees_until(code, last)
            && returns.iter().all(|(&round, &earlier)| round <= last || earlier > last);
        holds.then_some(&self.progress)
    }
}

/// Whether every record that was added or edited passes a test, both as it was and as it is.
fn only_changes<Id: Position, T: Clone + PartialEq>(
    before: &Records<Id, T>,
    after: &Records<Id, T>,
    may_change: impl Fn(&T) -> bool,
) -> bool {
    let changes = after.changes_since(before);
    before.len() <= after.len()
        && changes.iter().all(|it| may_change(it.after) && it.before.is_none_or(&may_change))
}
