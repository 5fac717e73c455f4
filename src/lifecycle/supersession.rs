//! Which of a reviewer's results in a round replace which.

use crate::model::{ResultId, Review};

/// Works `superseded_by` out afresh for a result and for its reviewer's others in its round.
///
/// A success replaces every earlier result. A failure must not erase what was found, so it
/// replaces only a failure that found nothing. A retracted result replaces none.
pub fn supersede(review: &mut Review, result: ResultId) {
    let result = &review.results[result];
    let results = review.results_of_reviewer(result.reviewer(), result.round);
    let mut next = None;
    let mut next_success = None;
    for &id in results.iter().rev() {
        let has_failed = review.results[id].failed();
        let is_empty_failure = has_failed && review.occurrences_of(id).len() == 0;
        let successor = if is_empty_failure { next } else { next_success };
        if review.results[id].superseded_by != successor {
            review.results.edit(id).superseded_by = successor;
        }
        next = Some(id);
        if !has_failed {
            next_success = Some(id);
        }
    }
}
