//! Writes into a review what its project remembers, so that the review can be replayed alone.
//!
//! Both functions run once a result's occurrences have been added, and before the rules do.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use uuid::Uuid;

use crate::lifecycle::resting_on;
use crate::matching::{self, Arrival};
use crate::model::{Action, FindingId, Recall, ResultId, Review, Triage};

/// Dismisses those of the result's new findings that a memory covers.
pub fn dismiss_remembered(review: &mut Review, arrival: &Arrival, result: ResultId) {
    if arrival.recollections.is_empty() {
        return;
    }
    // A finding is not listed until the rules have seen a report of it that counts.
    let mut entries_by_finding: BTreeMap<FindingId, Vec<usize>> = BTreeMap::new();
    for (index, occurrence) in review.occurrences_of(result).enumerate() {
        let finding = review.occurrences[occurrence].finding;
        if !review.findings[finding].listed {
            entries_by_finding.entry(finding).or_default().push(index);
        }
    }
    let reopened = reopened_by_people(review);
    entries_by_finding.retain(|finding, _| !reopened.contains(finding));
    let (findings, entries): (Vec<_>, Vec<_>) = entries_by_finding.into_iter().unzip();

    let used = used_lineages(review, &reopened);
    for (index, memory) in matching::recall(review, arrival, &entries, used) {
        let recall = Recall {
            reason: memory.reason,
            up_to: memory.up_to,
            memory: memory.id,
            review: memory.review.clone(),
            lineage: memory.lineage,
        };
        review.actions.push(Action {
            finding: findings[index],
            triage: Triage::Recall(recall),
            round: arrival.round,
            results_seen: review.results.len(),
            comment: memory.comment.clone(),
            actor: memory.actor.clone(),
            at: review.results[result].at,
            source: None,
        });
    }
}

fn reopened_by_people(review: &Review) -> FxHashSet<FindingId> {
    let reopenings = review.actions.iter().filter(|action| action.triage == Triage::Reopen);
    reopenings.map(|action| review.follow_merges(action.finding)).collect()
}

/// The memories that have had their say in this review. To reopen what one dismissed is final.
fn used_lineages(review: &Review, reopened: &FxHashSet<FindingId>) -> FxHashSet<Uuid> {
    let mut used = FxHashSet::default();
    for action in review.actions.iter() {
        let Triage::Recall(recall) = &action.triage else { continue };
        let finding = review.follow_merges(action.finding);
        if review.findings[finding].listed || reopened.contains(&finding) {
            used.insert(recall.lineage);
        }
    }
    used
}

/// Reopens the findings whose dismissal was forgotten, where that has not reached the review yet.
pub fn lift_forgotten(review: &mut Review, arrival: &Arrival, result: ResultId) {
    for (finding, action) in resting_on(review, &arrival.recollections.forgotten) {
        review.actions.push(Action {
            finding,
            triage: Triage::Lapse,
            round: review.actions[action].round.max(arrival.round),
            results_seen: review.results.len(),
            comment: None,
            actor: review.results[result].submitted_by.clone(),
            at: review.results[result].at,
            source: None,
        });
    }
}
