//! The third pass: word-for-word repeats within one file are paired by their order.
//!
//! A linter says the same thing on many lines. Pairing by order lets each keep its finding,
//! however far they all move.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dismissed::DismissedFindings;
use super::{Arrival, Match, recent, taken_findings};
use crate::model::{Entry, FindingId, MatchedBy, Review};

#[derive(PartialEq, Eq, Hash)]
struct RepeatKey<'a> {
    file: &'a str,
    title: &'a str,
    description: &'a str,
}

impl<'a> RepeatKey<'a> {
    fn new(file: &'a str, entry: &'a Entry) -> Self {
        Self { file, title: &entry.title, description: &entry.description }
    }
}

/// Where one wording is used.
#[derive(Default)]
struct RepeatGroup {
    /// The indexes of the arriving entries, in their order.
    entries: Vec<usize>,
    /// The line on which each stored finding was last reported.
    lines_by_finding: FxHashMap<FindingId, u32>,
}

pub fn match_repeats(
    review: &Review,
    arrival: &Arrival,
    dismissed: &DismissedFindings,
    matches: &mut [Match],
) {
    let renames = review.renames();
    let mut by_wording: FxHashMap<RepeatKey, RepeatGroup> = FxHashMap::default();
    for (index, entry) in arrival.entries.iter().enumerate() {
        if matches[index] == Match::New {
            let wording = RepeatKey::new(renames.latest(&entry.file, arrival.round), entry);
            by_wording.entry(wording).or_default().entries.push(index);
        }
    }

    let taken = taken_findings(matches);
    // A finding that this round has reported already has not moved, so it is no repeat.
    let mut unavailable = FxHashSet::default();
    for id in recent::of_review(review, review.occurrences_in_round(arrival.round)) {
        let occurrence = &review.occurrences[id];
        if taken.contains(&occurrence.finding) {
            continue;
        }
        let result = &review.results[occurrence.result];
        let entry = &occurrence.entry;
        let wording = RepeatKey::new(renames.latest(&entry.file, result.round), entry);
        let Some(repeats) = by_wording.get_mut(&wording) else { continue };
        repeats.lines_by_finding.insert(occurrence.finding, entry.line);
        if result.round == arrival.round && result.is_current() {
            unavailable.insert(occurrence.finding);
        }
    }

    let mut all_repeats: Vec<RepeatGroup> = by_wording.into_values().collect();
    all_repeats.sort_by_key(|repeats| repeats.entries[0]);
    for repeats in all_repeats {
        pair_in_order(review, arrival, dismissed, repeats, &mut unavailable, matches);
    }
}

/// Pairs entries with findings from the top of the file down, if there are as many of each.
fn pair_in_order(
    review: &Review,
    arrival: &Arrival,
    dismissed: &DismissedFindings,
    repeats: RepeatGroup,
    unavailable: &mut FxHashSet<FindingId>,
    matches: &mut [Match],
) {
    let mut entries = repeats.entries;
    let mut findings: Vec<(FindingId, u32)> = repeats.lines_by_finding.into_iter().collect();
    findings.retain(|(finding, _)| !unavailable.contains(finding));
    if findings.len() > entries.len() {
        findings.retain(|&(finding, _)| review.findings[finding].last_round + 1 >= arrival.round);
    }
    if findings.len() != entries.len() {
        return;
    }
    entries.sort_by_key(|&index| arrival.entries[index].line);
    findings.sort_unstable_by_key(|&(finding, line)| (line, finding));
    for (index, (finding, earlier_line)) in entries.into_iter().zip(findings) {
        if !dismissed.allows(index, finding) {
            continue;
        }
        let entry = &arrival.entries[index];
        let has_same_key = entry.line == earlier_line
            && review.lead(finding).entry.folded_key() == entry.folded_key();
        let by = if has_same_key { MatchedBy::Key } else { MatchedBy::Text };
        matches[index] = Match::certain(finding, by);
        unavailable.insert(finding);
    }
}
