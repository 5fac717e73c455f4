//! The second pass: entries with one key, `file:line:category`, are one finding.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dismissed::DismissedFindings;
use super::split::SplitKeys;
use super::{Arrival, Match, recent};
use crate::model::{Dedup, Entry, MatchedBy, OccurrenceId, Review};

pub fn match_keys(
    review: &Review,
    arrival: &Arrival,
    dismissed: &DismissedFindings,
    matches: &mut [Match],
) {
    let split_keys = SplitKeys::of(review);
    let is_exact = review.header.dedup == Dedup::Exact;
    let mut by_key = FxHashMap::default();
    let mut by_key_and_words = FxHashMap::default();
    for id in occurrences_on_arriving_lines(review, arrival) {
        let occurrence = &review.occurrences[id];
        let entry = &occurrence.entry;
        let found = Match::certain(occurrence.finding, MatchedBy::Key);
        by_key_and_words.insert((entry.folded_key(), words_of(entry)), found);
        if !dismissed.contains(occurrence.finding) {
            by_key.insert(entry.folded_key(), found);
        }
    }

    for (index, entry) in arrival.entries.iter().enumerate() {
        // Line 0 means the whole file, where one key says too little.
        let key_is_enough = (is_exact || entry.line > 0) && !split_keys.contains(entry);
        let key_and_words = (entry.folded_key(), words_of(entry));
        let mut equal = by_key_and_words.get(&key_and_words).copied();
        if let Some(id) = equal.and_then(Match::finding)
            && !dismissed.allows(index, id)
        {
            equal = None;
        }
        if equal.is_none() && key_is_enough {
            equal = by_key.get(&key_and_words.0).copied();
        }
        if let Some(equal) = equal {
            if matches[index] == Match::New {
                matches[index] = equal;
            }
        } else if key_is_enough {
            by_key.insert(key_and_words.0, Match::SameAsEntry(index));
        } else {
            by_key_and_words.insert(key_and_words, Match::SameAsEntry(index));
        }
    }
}

/// The stored occurrences whose key an arriving entry could share, the best last.
fn occurrences_on_arriving_lines(review: &Review, arrival: &Arrival) -> Vec<OccurrenceId> {
    // Code moves between rounds, so a key is trusted only within one.
    let mut found: Vec<_> = review.occurrences_in_round(arrival.round).collect();
    if review.header.dedup == Dedup::Exact {
        // A finding has only one key, but for those that a merge has brought it.
        let regroupings = review.actions.iter().filter_map(|action| action.triage.regrouping());
        found.extend(regroupings.flat_map(|(_, moved)| moved));
        found = recent::of_review(review, found);
    } else {
        found.retain(|&id| review.occurrences[id].entry.line > 0);
    }
    let lines: FxHashSet<u32> = arrival.entries.iter().map(|entry| entry.line).collect();
    found.retain(|&id| lines.contains(&review.occurrences[id].entry.line));
    // After a split, several findings share a key. The agent's own wins, and then a current one.
    found.sort_by_key(|&id| {
        let result = review.result_of(id);
        (result.agent == arrival.agent, result.is_current())
    });
    found
}

fn words_of(entry: &Entry) -> (&str, &str) {
    (&entry.title, &entry.description)
}
