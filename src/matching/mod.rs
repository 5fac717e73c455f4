//! Decides which finding each arriving entry belongs to.
//!
//! The passes run from the surest to the least sure, and each takes only the entries that the ones
//! before it left. All are pure and deterministic. `docs/matching.md` gives their accuracy.

mod by_id;
mod by_key;
mod by_repeat;
mod candidates;
mod dismissed;
mod lessons;
mod lexicon;
mod precedents;
mod recall;
mod recent;
mod sameness;
mod similarity;
mod split;
mod vectors;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::dismissed::DiffsNeeded;
use self::dismissed::DismissedFindings;
pub use self::lessons::{Lessons, Problem};
pub use self::lexicon::{Lexicon, is_common_term};
pub use self::precedents::{index_terms, rank_precedents};
pub use self::recall::{Recollection, Recollections, recall};
pub use self::sameness::{are_two_problems, tell_of_different_things};
pub use self::similarity::near_misses;
pub use self::split::reports_that_follow;
use crate::model::{Dedup, DiffLines, DocumentId, Entry, FindingId, MatchedBy, Review};

/// A result that is about to join a review. Its round has been opened.
pub struct Arrival<'a> {
    pub round: u32,
    pub agent: &'a str,
    pub is_from_tool: bool,
    pub entries: &'a [Entry],
    /// The lines of the stored diffs that [`diffs_needed`] has asked for.
    pub diffs: &'a FxHashMap<DocumentId, DiffLines>,
    pub recollections: &'a Recollections,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Match {
    /// The entry opens a new finding.
    New,
    /// The entry opens a new finding. It is like this dismissed one, but not surely the same.
    Resembles(FindingId),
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
            Self::New | Self::Resembles(_) | Self::SameAsEntry(_) => None,
        }
    }
}

/// Gives one match for each of the arrival's entries, in their order.
pub fn assign(review: &Review, lexicon: &mut Lexicon, arrival: &Arrival) -> Vec<Match> {
    let mut matches = vec![Match::New; arrival.entries.len()];
    if arrival.entries.is_empty() {
        return matches;
    }
    let dismissed = DismissedFindings::new(review, arrival);
    let is_exact = review.header.dedup == Dedup::Exact;
    if !is_exact {
        by_id::match_uuids(review, arrival, &dismissed, &mut matches);
    }
    by_key::match_keys(review, arrival, &dismissed, &mut matches);
    if !is_exact && !review.occurrences.is_empty() {
        by_repeat::match_repeats(review, arrival, &dismissed, &mut matches);
        similarity::match_similar_text(review, lexicon, arrival, &dismissed, &mut matches);
    }
    dismissed.match_restated(&mut matches);
    dismissed.detach_followers(&mut matches);
    dismissed.note_resemblances(&mut matches);
    matches
}

/// The code at a dismissed finding is evidence of whether an entry is the same problem. Diffs are
/// large and this is rare, so they are loaded only when it asks for them.
pub fn diffs_needed(review: &Review, arrival: &Arrival) -> DiffsNeeded {
    if review.actions.is_empty() && arrival.recollections.is_empty() {
        return DiffsNeeded::default();
    }
    DismissedFindings::new(review, arrival).diffs_needed()
}

/// The findings that an entry has joined already. An agent reports each problem once, so no other
/// entry joins them by its text.
fn taken_findings(matches: &[Match]) -> FxHashSet<FindingId> {
    matches.iter().filter_map(|found| found.finding()).collect()
}
