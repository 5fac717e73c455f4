//! The fourth pass: an entry joins the finding that is most like it.
//!
//! Likeness is the cosine of their terms, less a cost for the distance between their places.

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiVec, ti_vec};

use super::candidates::CandidateIndex;
use super::dismissed::DismissedFindings;
use super::vectors::Vectors;
use super::{Arrival, Lexicon, Match, Recollections, taken_findings};
use crate::model::path::same_file;
use crate::model::{Entry, FindingId, MatchedBy, OccurrenceId, Renames, Review};

/// The lowest score at which an entry joins a finding.
const THRESHOLD: f32 = 0.24;

/// The lowest score at which a finding is shown as one that nearly joined.
const NEAR_MISS_THRESHOLD: f32 = 0.10;

const NEAR_LINES: u32 = 5;
const OVERLAP_COST: f32 = 0.05;
const DISTANCE_COST: f32 = 0.10;
const OTHER_FILE_COST: f32 = 0.13;
/// This is higher, as an agent knows which file its own finding is in.
const OWN_OTHER_FILE_COST: f32 = 0.30;
const SAME_LOCAL_ID_BONUS: f32 = 0.10;
/// Agents never word one problem this alike by chance. In another place, such a text is another
/// case of the same rule.
const BOILERPLATE_COSINE: f32 = 0.8;
/// Within one round, places that are further apart than this are two places.
const FAR_LINES: u32 = 20;

/// An entry, and a finding that it could join.
struct Pair {
    entry_index: usize,
    finding: FindingId,
    score: f32,
    /// This breaks ties between scores.
    lines_apart: u32,
    by: MatchedBy,
}

/// How far apart the places of two entries are.
struct Distance {
    cost: f32,
    /// Code that has moved cannot explain the distance.
    is_elsewhere: bool,
}

struct Scorer<'a> {
    review: &'a Review,
    arrival: &'a Arrival<'a>,
    lexicon: &'a Lexicon,
    renames: Renames<'a>,
    vectors: Vectors<'a>,
    index: CandidateIndex<'a>,
    /// A pair that scores less is dropped.
    threshold: f32,
    /// The length of the sum of each finding's vectors, once it is needed.
    group_lengths: TiVec<FindingId, Option<f32>>,
}

/// Pairs entries with findings one to one, the strongest pair first.
pub fn match_similar_text(
    review: &Review,
    lexicon: &mut Lexicon,
    arrival: &Arrival,
    dismissed: &DismissedFindings,
    matches: &mut [Match],
) {
    if !matches.contains(&Match::New) {
        return;
    }
    lexicon.extend(review, arrival.entries);
    let mut scorer = Scorer::new(review, lexicon, arrival);
    let mut taken = taken_findings(matches);
    let mut pairs = Vec::new();
    for (entry_index, found) in matches.iter().enumerate() {
        if *found == Match::New {
            pairs.extend(scorer.pairs(entry_index, &taken));
        }
    }
    let tie_break = |pair: &Pair| (pair.lines_apart, pair.entry_index, pair.finding);
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then(tie_break(a).cmp(&tie_break(b))));
    for Pair { entry_index, finding, score, by, .. } in pairs {
        if matches[entry_index] != Match::New
            || taken.contains(&finding)
            || !dismissed.allows(entry_index, finding)
        {
            continue;
        }
        taken.insert(finding);
        matches[entry_index] = Match::Finding { finding, by, score: rounded(score) };
    }
}

/// The other findings that one is like, the likest first, each with its score.
///
/// They fell short of a join, or a rule kept them apart, as it does two entries of one result.
pub fn near_misses(review: &Review, finding: FindingId) -> Vec<(FindingId, f64)> {
    let lead = review.findings[finding].lead;
    let result = review.result_of(lead);
    let arrival = Arrival {
        round: result.round,
        agent: &result.agent,
        is_from_tool: result.format.is_of_tool(),
        entries: std::slice::from_ref(&review.occurrences[lead].entry),
        diffs: &FxHashMap::default(),
        recollections: &Recollections::default(),
    };
    let mut lexicon = Lexicon::default();
    lexicon.extend(review, arrival.entries);
    let mut scorer =
        Scorer { threshold: NEAR_MISS_THRESHOLD, ..Scorer::new(review, &lexicon, &arrival) };
    let left_out = review.findings.ids().filter(|&id| id == finding || !review.findings[id].listed);
    let mut pairs = scorer.pairs(0, &left_out.collect());
    pairs.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.finding.cmp(&b.finding)));
    pairs.iter().map(|pair| (pair.finding, rounded(pair.score))).collect()
}

/// A score as it is served: at most 1, with three decimals.
pub(super) fn rounded(score: f32) -> f64 {
    f64::from((score.min(1.0) * 1e3).round()) / 1e3
}

impl<'a> Scorer<'a> {
    fn new(review: &'a Review, lexicon: &'a Lexicon, arrival: &'a Arrival<'a>) -> Self {
        let renames = review.renames();
        Self {
            review,
            arrival,
            lexicon,
            vectors: Vectors::new(review, lexicon),
            index: CandidateIndex::new(review, lexicon, arrival, &renames),
            group_lengths: ti_vec![None; review.findings.len()],
            threshold: THRESHOLD,
            renames,
        }
    }

    /// The findings that one entry could join.
    fn pairs(&mut self, entry_index: usize, taken: &FxHashSet<FindingId>) -> Vec<Pair> {
        let entry = &self.arrival.entries[entry_index];
        let own_id = OccurrenceId::from(self.review.occurrences.len() + entry_index);
        let file = self.renames.latest(&entry.file, self.arrival.round);
        let mut candidates = self.index.by_terms(&self.lexicon.bags[&own_id], &self.vectors, taken);
        candidates.extend(self.index.by_location(file, entry.line));
        candidates.extend(self.index.by_local_id(entry));
        candidates.sort_unstable();
        candidates.dedup();

        let mut pairs = Vec::new();
        for finding in candidates {
            if !taken.contains(&finding) {
                pairs.extend(self.score(entry_index, own_id, finding));
            }
        }
        pairs
    }

    fn score(
        &mut self,
        entry_index: usize,
        own_id: OccurrenceId,
        finding: FindingId,
    ) -> Option<Pair> {
        let review = self.review;
        let entry = &self.arrival.entries[entry_index];
        let members = &self.index.members[finding];
        let group_length =
            *self.group_lengths[finding].get_or_insert_with(|| self.vectors.length_of_sum(members));
        let cosines = self.vectors.cosines(own_id, members);

        let mut lowest_cost = f32::INFINITY;
        let mut lines_apart = u32::MAX;
        let mut is_another_case = false;
        for (&member, &cosine) in members.iter().zip(&cosines) {
            let distance = self.distance(entry, member);
            lowest_cost = lowest_cost.min(distance.cost);
            lines_apart =
                lines_apart.min(entry.line.abs_diff(review.occurrences[member].entry.line));
            if distance.is_elsewhere && cosine >= BOILERPLATE_COSINE {
                is_another_case = true;
            }
        }
        if is_another_case && lowest_cost > 0.0 {
            return None;
        }

        let mut likeness = cosines.iter().sum::<f32>() / group_length;
        // A close repeat of one member counts in full, however unlike it the others are.
        for &cosine in &cosines {
            if cosine >= BOILERPLATE_COSINE {
                likeness = likeness.max(cosine);
            }
        }
        let has_same_local_id = self.index.by_local_id(entry) == Some(finding);
        let bonus = if has_same_local_id { SAME_LOCAL_ID_BONUS } else { 0.0 };
        let score = likeness - lowest_cost + bonus;
        if score < self.threshold {
            return None;
        }

        let has_same_key =
            |&id: &OccurrenceId| review.occurrences[id].entry.folded_key() == entry.folded_key();
        let by = if score - bonus < THRESHOLD {
            MatchedBy::Id
        } else if entry.line > 0 && lines_apart == 0 && members.iter().any(has_same_key) {
            MatchedBy::Key
        } else {
            MatchedBy::Text
        };
        Some(Pair { entry_index, finding, score, lines_apart, by })
    }

    fn distance(&self, entry: &Entry, member: OccurrenceId) -> Distance {
        let nearby = |cost| Distance { cost, is_elsewhere: false };
        let other = &self.review.occurrences[member].entry;
        let result = self.review.result_of(member);
        if entry.file.is_empty() || other.file.is_empty() {
            return nearby(0.0);
        }
        let file = self.renames.latest(&entry.file, self.arrival.round);
        let other_file = self.renames.latest(&other.file, result.round);
        if !same_file(file, other_file) {
            let is_own = result.agent == self.arrival.agent;
            let cost = if is_own { OWN_OTHER_FILE_COST } else { OTHER_FILE_COST };
            return Distance { cost, is_elsewhere: true };
        }
        // Line 0 means the whole file.
        if (entry.line == 0) != (other.line == 0) {
            return nearby(DISTANCE_COST);
        }
        if entry.line.abs_diff(other.line) <= NEAR_LINES {
            return nearby(0.0);
        }
        let gap = entry.line.max(other.line).saturating_sub(entry.end_line.min(other.end_line));
        if gap <= NEAR_LINES {
            return nearby(OVERLAP_COST);
        }
        let is_same_code = result.round == self.arrival.round && result.is_current();
        Distance { cost: DISTANCE_COST, is_elsewhere: gap > FAR_LINES && is_same_code }
    }
}
