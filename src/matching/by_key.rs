//! The second pass: entries with one key, `file:line:category`, are one finding.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Arrival, Match};
use crate::model::{Dedup, Entry, FindingId, MatchedBy, OccurrenceId, Review};

pub fn match_keys(
    review: &Review,
    arrival: &Arrival,
    dismissed: &FxHashSet<FindingId>,
    matches: &mut [Match],
) {
    let is_exact = review.header.dedup == Dedup::Exact;
    let mut by_key = FxHashMap::default();
    let mut by_key_and_words = FxHashMap::default();
    for id in occurrences_on_arriving_lines(review, arrival) {
        let occurrence = &review.occurrences[id];
        let entry = &occurrence.entry;
        let found = Match::certain(occurrence.finding, MatchedBy::Key);
        by_key_and_words.insert((entry.folded_key(), words_of(entry)), found);
        if !dismissed.contains(&occurrence.finding) {
            by_key.insert(entry.folded_key(), found);
        }
    }

    for (index, entry) in arrival.entries.iter().enumerate() {
        // Line 0 means the whole file, where one key says too little.
        let key_is_enough = is_exact || entry.line > 0;
        let key_and_words = (entry.folded_key(), words_of(entry));
        let mut equal = by_key_and_words.get(&key_and_words).copied();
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
    let is_exact = review.header.dedup == Dedup::Exact;
    let lines: FxHashSet<u32> = arrival.entries.iter().map(|entry| entry.line).collect();
    let mut found = Vec::new();
    for (id, occurrence) in review.occurrences.iter_enumerated() {
        let line = occurrence.entry.line;
        if !lines.contains(&line) {
            continue;
        }
        // Code moves between rounds, so a key is trusted only within one.
        if is_exact || (line > 0 && review.result_of(id).round == arrival.round) {
            found.push(id);
        }
    }
    // After a split, several findings share a key. The agent's own wins, and then a current one.
    found.sort_by_key(|&id| {
        let result = review.result_of(id);
        (result.agent == arrival.agent, result.is_current())
    });
    found
}

/// An entry does not follow another into a dismissed finding, unless both say the same.
pub fn detach_from_dismissed(
    arrival: &Arrival,
    dismissed: &FxHashSet<FindingId>,
    matches: &mut [Match],
) {
    // The first entry that is detached from a leader becomes the leader of the others.
    let mut new_leaders = FxHashMap::default();
    for index in 0..matches.len() {
        let Match::SameAsEntry(leader) = matches[index] else { continue };
        let is_dismissed = matches[leader].finding().is_some_and(|id| dismissed.contains(&id));
        if !is_dismissed || words_of(&arrival.entries[leader]) == words_of(&arrival.entries[index])
        {
            continue;
        }
        let new_leader = *new_leaders.entry(leader).or_insert(index);
        matches[index] =
            if new_leader == index { Match::New } else { Match::SameAsEntry(new_leader) };
    }
}

fn words_of(entry: &Entry) -> (&str, &str) {
    (&entry.title, &entry.description)
}
