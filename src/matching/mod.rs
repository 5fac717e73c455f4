//! Decides which finding each arriving entry belongs to.
//!
//! The passes run from the surest to the least sure, and each takes only the entries that the ones
//! before it left. All are pure and deterministic. `docs/matching.md` gives their accuracy.

mod by_id;
mod by_key;
mod by_repeat;
mod candidates;
mod lexicon;
mod similarity;
mod vectors;

use rustc_hash::FxHashSet;

pub use self::lexicon::Lexicon;
use crate::model::{Dedup, Entry, FindingId, MatchedBy, Review, Triage};

/// A result that is about to join a review.
pub struct Arrival<'a> {
    pub round: u32,
    pub agent: &'a str,
    pub entries: &'a [Entry],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Match {
    /// The entry opens a new finding.
    New,
    /// The entry joins a finding, with a score from 0 to 1.
    Finding { finding: FindingId, by: MatchedBy, score: f64 },
    /// The entry shares its key with the arrival's entry at this index, and goes where that goes.
    SameAsEntry(usize),
}

impl Match {
    fn certain(finding: FindingId, by: MatchedBy) -> Self {
        Self::Finding { finding, by, score: 1.0 }
    }

    fn finding(self) -> Option<FindingId> {
        match self {
            Self::Finding { finding, .. } => Some(finding),
            Self::New | Self::SameAsEntry(_) => None,
        }
    }
}

/// Gives one match for each of the arrival's entries, in their order.
pub fn assign(review: &Review, lexicon: &mut Lexicon, arrival: &Arrival) -> Vec<Match> {
    let mut matches = vec![Match::New; arrival.entries.len()];
    if arrival.entries.is_empty() {
        return matches;
    }
    if review.header.dedup == Dedup::Exact {
        by_key::match_keys(review, arrival, &FxHashSet::default(), &mut matches);
        return matches;
    }
    // To join a dismissed finding is to be hidden, so the passes ask for more before they allow it.
    let dismissed = dismissed_by_people(review);
    by_id::match_quoted_uuids(review, arrival, &dismissed, &mut matches);
    by_key::match_keys(review, arrival, &dismissed, &mut matches);
    if !review.occurrences.is_empty() {
        by_repeat::match_repeats(review, arrival, &mut matches);
        similarity::match_similar_text(review, lexicon, arrival, &mut matches);
        by_key::detach_from_dismissed(arrival, &dismissed, &mut matches);
    }
    matches
}

/// The findings that a person has dismissed, and has not reopened or marked fixed since.
fn dismissed_by_people(review: &Review) -> FxHashSet<FindingId> {
    let mut dismissed = FxHashSet::default();
    for action in review.actions.iter() {
        match action.triage {
            Triage::Dismiss { .. } => {
                dismissed.insert(action.finding);
            }
            Triage::Reopen | Triage::Fix => {
                dismissed.remove(&action.finding);
            }
            _ => {}
        }
    }
    dismissed
}

/// The findings that an entry has joined already. An agent reports each problem once, so no other
/// entry joins them by its text.
fn taken_findings(matches: &[Match]) -> FxHashSet<FindingId> {
    matches.iter().filter_map(|found| found.finding()).collect()
}
