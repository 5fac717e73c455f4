//! The few findings that are worth comparing with an entry, whatever the size of the review.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiVec, ti_vec};

use super::lexicon::{Bag, TermId};
use super::vectors::Vectors;
use super::{Arrival, Lexicon, recent};
use crate::model::names::fold_local_id;
use crate::model::path::file_name;
use crate::model::{Entry, FindingId, OccurrenceId, Renames, Review};

/// How many postings are read for one entry.
const MAX_POSTINGS: usize = 600;
/// How many findings are chosen for their words.
const MAX_BY_TERMS: usize = 8;
/// How many places are chosen above an entry's line, and how many below.
const MAX_NEIGHBOURS: usize = 2;

/// For each term of the arrival, the findings that use it. All lists share one allocation.
struct Postings {
    findings: Vec<FindingId>,
    ranges: TiVec<TermId, Range<usize>>,
}

impl Postings {
    fn with_capacities(capacities: &TiVec<TermId, usize>) -> Self {
        let mut ranges = TiVec::with_capacity(capacities.len());
        let mut total = 0;
        for capacity in capacities {
            ranges.push(total..total);
            total += capacity;
        }
        Self { findings: vec![FindingId::from(0); total], ranges }
    }

    fn of(&self, term: TermId) -> &[FindingId] {
        &self.findings[self.ranges[term].clone()]
    }

    /// Findings must be added in the order of their ids, so that a repeat is always the last.
    fn add(&mut self, term: TermId, finding: FindingId) {
        if self.of(term).last() != Some(&finding) {
            let range = &mut self.ranges[term];
            self.findings[range.end] = finding;
            range.end += 1;
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FindingLine<'a> {
    file_name: &'a str,
    line: u32,
    finding: FindingId,
}

pub struct CandidateIndex<'a> {
    /// Each finding's latest occurrences.
    pub members: TiVec<FindingId, Vec<OccurrenceId>>,
    postings: Postings,
    /// Sorted, so that neighbours lie together.
    locations: Vec<FindingLine<'a>>,
    /// The findings that the arriving agent has given a local id before.
    by_own_local_id: FxHashMap<String, FindingId>,
    /// Scratch space for ranking. Every method leaves it all 0.
    votes: TiVec<FindingId, f32>,
}

impl<'a> CandidateIndex<'a> {
    pub fn new(
        review: &'a Review,
        lexicon: &Lexicon,
        arrival: &Arrival,
        renames: &Renames<'a>,
    ) -> Self {
        let first_arriving = review.occurrences.next_id();
        let (stored_bags, arriving_bags): (Vec<_>, Vec<_>) =
            lexicon.bags.iter().partition(|&(&id, _)| id < first_arriving);
        let mut is_arriving: TiVec<TermId, bool> = ti_vec![false; lexicon.term_count()];
        for &(term, _) in arriving_bags.iter().flat_map(|&(_, bag)| bag) {
            is_arriving[term] = true;
        }
        let mut capacities: TiVec<TermId, usize> = ti_vec![0; lexicon.term_count()];
        for &(term, _) in stored_bags.iter().flat_map(|&(_, bag)| bag) {
            if is_arriving[term] {
                capacities[term] += 1;
            }
        }

        let members: TiVec<FindingId, Vec<_>> =
            review.findings.ids().map(|id| recent::of_finding(review, id).collect()).collect();
        let mut postings = Postings::with_capacities(&capacities);
        let mut locations = Vec::with_capacity(stored_bags.len());
        let mut by_own_local_id = FxHashMap::default();
        for (finding, members) in members.iter_enumerated() {
            for &member in members {
                for &(term, _) in &lexicon.bags[&member] {
                    if is_arriving[term] {
                        postings.add(term, finding);
                    }
                }
                let entry = &review.occurrences[member].entry;
                let result = review.result_of(member);
                let file_name = file_name(renames.latest(&entry.file, result.round));
                locations.push(FindingLine { file_name, line: entry.line, finding });
                if result.agent == arrival.agent
                    && let Some(local_id) = &entry.local_id
                {
                    by_own_local_id.insert(fold_local_id(local_id), finding);
                }
            }
        }
        locations.sort_unstable();
        locations.dedup();
        let votes = ti_vec![0.0; members.len()];
        Self { members, postings, locations, by_own_local_id, votes }
    }

    /// The findings that share the most of a bag's rarest terms.
    pub fn by_terms(
        &mut self,
        bag: &Bag,
        vectors: &Vectors,
        taken: &FxHashSet<FindingId>,
    ) -> Vec<FindingId> {
        let mut rarest_first = bag.clone();
        rarest_first.sort_unstable_by_key(|&(term, _)| (self.postings.of(term).len(), term));
        let mut voted_for = Vec::new();
        let mut postings_read = 0;
        for (term, weight) in rarest_first {
            let findings = self.postings.of(term);
            postings_read += findings.len();
            if postings_read > MAX_POSTINGS {
                break;
            }
            for &finding in findings {
                if self.votes[finding] == 0.0 {
                    voted_for.push(finding);
                }
                self.votes[finding] += weight * vectors.rarity(term).powi(2);
            }
        }

        let mut ranked = Vec::new();
        for finding in voted_for {
            let votes = std::mem::take(&mut self.votes[finding]);
            if !taken.contains(&finding) {
                ranked.push((votes, finding));
            }
        }
        if ranked.len() > MAX_BY_TERMS {
            ranked.select_nth_unstable_by(MAX_BY_TERMS, |a, b| {
                b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
            });
            ranked.truncate(MAX_BY_TERMS);
        }
        ranked.into_iter().map(|(_, finding)| finding).collect()
    }

    /// The findings that lie nearest to a line, in files of the same name.
    pub fn by_location(&self, path: &str, line: u32) -> impl Iterator<Item = FindingId> {
        let name = file_name(path);
        let middle =
            self.locations.partition_point(|other| (other.file_name, other.line) < (name, line));
        let start = middle.saturating_sub(MAX_NEIGHBOURS);
        let end = self.locations.len().min(middle + MAX_NEIGHBOURS);
        let in_file = self.locations[start..end].iter().filter(move |near| near.file_name == name);
        in_file.map(|near| near.finding)
    }

    /// The finding to which the arriving agent last gave this entry's local id.
    pub fn by_local_id(&self, entry: &Entry) -> Option<FindingId> {
        let local_id = entry.local_id.as_deref()?;
        self.by_own_local_id.get(&fold_local_id(local_id)).copied()
    }
}
