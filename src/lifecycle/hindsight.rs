//! How an earlier round's code stands today.
//!
//! A round keeps the verdict that it had in its turn. But a pipeline may ask about its commit again,
//! as after a force-push, and what has been learnt of that code since must then count.

use super::overrides::holds_back;
use super::settle;
use crate::model::{CodeVersions, Review, Triage};

/// The review with all that later rounds hold about this round's code moved into this round: the
/// results and objections on the same code, and people's decisions. `None` if they hold nothing.
pub fn with_hindsight(review: &Review, number: u32) -> Option<Review> {
    let round = review.find_round(number)?;
    let code = CodeVersions::of(review);
    let is_later_on_same_code = |other: u32| other > number && code.are_same(other, number);
    let mut revised = review.clone();
    let mut has_moved = false;

    for (id, result) in review.results.iter_enumerated() {
        if is_later_on_same_code(result.round) {
            revised.results.edit(id).round = number;
            has_moved = true;
        }
    }
    for (id, action) in review.actions.iter_enumerated() {
        // What was fixed on other code is not fixed on this.
        let is_about_this_code =
            !matches!(action.triage, Triage::Fix) || is_later_on_same_code(action.round);
        if action.round > number && is_about_this_code {
            revised.actions.edit(id).round = number;
            has_moved = true;
        }
    }
    for (_, later) in review.rounds_by_number() {
        if is_later_on_same_code(later.number) && later.overridden.as_ref().is_some_and(holds_back)
        {
            revised.rounds.edit(round).overridden.clone_from(&later.overridden);
            has_moved = true;
        }
    }
    if !has_moved {
        return None;
    }
    settle(&mut revised);
    Some(revised)
}
