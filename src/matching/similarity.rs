//! How alike an entry and a finding are: the cosine of their terms, weighted by rarity, less a cost for distance.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexicon::Bag;
use super::{Arrival, Lexicon};
use crate::ledger::Ledger;
use crate::lifecycle::Renames;
use crate::model::names::fold_local_id;
use crate::model::path::{file_name, same_file};
use crate::model::{Entry, MatchedBy, Seq};

const THRESHOLD: f32 = 0.24;
/// Counted as occurrences that share no term, so that in a review of two findings a shared word is still rare.
const UNSEEN_OCCURRENCES: f32 = 10.0;

const NEAR_LINES: u32 = 5;
const OVERLAP_COST: f32 = 0.05;
const DISTANCE_COST: f32 = 0.10;
const OTHER_FILE_COST: f32 = 0.13;
/// An agent knows which file its own finding is in.
const OWN_OTHER_FILE_COST: f32 = 0.30;
const SAME_ID_BONUS: f32 = 0.10;
/// Agents never word one problem this alike by chance: elsewhere it is another case of the same rule.
const BOILERPLATE: f32 = 0.8;
const BOILERPLATE_LINES: u32 = 20;

/// Bounds on the work for one entry, whatever the size of the review.
const MOST_POSTINGS: usize = 600;
const MOST_BY_TEXT: usize = 8;
const NEIGHBOURS: usize = 2;
const MOST_MEMBERS: usize = 16;

pub struct Pair {
    pub entry: usize,
    pub finding: Seq,
    pub score: f32,
    /// In lines; it breaks ties.
    pub distance: u32,
    pub by: MatchedBy,
}

/// The findings that use each of the arriving terms, in one list.
struct Postings {
    findings: Vec<u32>,
    ranges: Vec<std::ops::Range<u32>>,
}

impl Postings {
    fn with_room(room: &[u32]) -> Self {
        let mut end = 0;
        let mut ranges = Vec::with_capacity(room.len());
        for room in room {
            ranges.push(end..end);
            end += room;
        }
        Self { findings: vec![0; end as usize], ranges }
    }

    fn of(&self, term: u32) -> &[u32] {
        let range = &self.ranges[term as usize];
        &self.findings[range.start as usize..range.end as usize]
    }

    fn add(&mut self, term: u32, finding: u32) {
        if self.of(term).last() != Some(&finding) {
            let end = &mut self.ranges[term as usize].end;
            self.findings[*end as usize] = finding;
            *end += 1;
        }
    }
}

pub struct Similarity<'a> {
    ledger: &'a Ledger,
    arrival: &'a Arrival<'a>,
    renames: Renames<'a>,
    bags: &'a [Bag],
    rarity: Vec<f32>,
    /// Each finding's latest occurrences.
    members: Vec<Vec<Seq>>,
    postings: Postings,
    by_place: Vec<(&'a str, u32, Seq)>,
    by_own_id: FxHashMap<String, Seq>,
    /// Worked out on first use; 0 until then.
    lengths: Vec<f32>,
    group_lengths: Vec<f32>,
    /// Scratch space by term and by finding, all 0 between uses.
    weights: Vec<f32>,
    votes: Vec<f32>,
}

impl<'a> Similarity<'a> {
    pub fn new(ledger: &'a Ledger, lexicon: &'a mut Lexicon, arrival: &'a Arrival<'a>) -> Self {
        lexicon.extend(&ledger.occurrences, arrival.entries);
        let (bags, stored, renames) = (&lexicon.bags, ledger.occurrences.len(), ledger.renames());
        let (mut uses, mut counted) = (vec![0_u32; lexicon.terms()], UNSEEN_OCCURRENCES);
        let mut is_arriving = vec![false; lexicon.terms()];
        for (at, bag) in bags.iter().enumerate() {
            if at >= stored || ledger.results[ledger.occurrences[at].result].is_current() {
                counted += 1.0;
                bag.iter().for_each(|&(term, _)| uses[term as usize] += 1);
            }
            bag.iter()
                .filter(|_| at >= stored)
                .for_each(|&(term, _)| is_arriving[term as usize] = true);
        }
        let mut members = ledger.members();
        let mut room = vec![0; lexicon.terms()];
        bags[..stored]
            .iter()
            .flatten()
            .for_each(|&(term, _)| room[term as usize] += u32::from(is_arriving[term as usize]));
        let mut postings = Postings::with_room(&room);
        let (mut by_place, mut by_own_id) = (Vec::with_capacity(stored), FxHashMap::default());
        for (finding, members) in members.iter_mut().enumerate() {
            members.drain(..members.len().saturating_sub(MOST_MEMBERS));
            for &member in members.iter() {
                for &(term, _) in
                    bags[member].iter().filter(|&&(term, _)| is_arriving[term as usize])
                {
                    postings.add(term, finding as u32);
                }
                let (entry, result) = (&ledger.occurrences[member].entry, ledger.result_of(member));
                by_place.push((
                    file_name(renames.latest(&entry.file, result.round)),
                    entry.line,
                    finding,
                ));
                if let Some(id) =
                    entry.local_id.as_deref().filter(|_| result.agent == arrival.agent)
                {
                    by_own_id.insert(fold_local_id(id), finding);
                }
            }
        }
        by_place.sort_unstable();
        by_place.dedup();
        Self {
            rarity: uses.iter().map(|&uses| (counted / uses.max(1) as f32).ln()).collect(),
            lengths: vec![0.0; bags.len()],
            group_lengths: vec![0.0; members.len()],
            weights: vec![0.0; uses.len()],
            votes: vec![0.0; members.len()],
            ledger,
            arrival,
            renames,
            bags,
            members,
            postings,
            by_place,
            by_own_id,
        }
    }

    /// The findings that one entry could join.
    pub fn pairs(&mut self, at: usize, taken: &FxHashSet<Seq>) -> Vec<Pair> {
        let own = self.ledger.occurrences.len() + at;
        let mut candidates = self.candidates(at, own, taken);
        candidates.retain(|finding| !taken.contains(finding));
        candidates.iter().for_each(|&finding| self.measure_group(finding));
        self.spread(own);
        let pairs = candidates.into_iter().filter_map(|finding| self.score(at, finding)).collect();
        self.bags[own].iter().for_each(|&(term, _)| self.weights[term as usize] = 0.0);
        pairs
    }

    /// Those that share its rarest terms, lie nearest to it, or had its local id.
    fn candidates(&mut self, at: usize, own: usize, taken: &FxHashSet<Seq>) -> Vec<Seq> {
        let mut terms = self.bags[own].clone();
        terms.sort_unstable_by_key(|&(term, _)| (self.postings.of(term).len(), term));
        let (mut voted, mut budget) = (Vec::new(), MOST_POSTINGS);
        for (term, weight) in terms {
            let users = self.postings.of(term);
            let Some(left) = budget.checked_sub(users.len()) else { break };
            budget = left;
            for &finding in users {
                let votes = &mut self.votes[finding as usize];
                if *votes == 0.0 {
                    voted.push(finding as usize);
                }
                *votes += weight * self.rarity[term as usize].powi(2);
            }
        }
        let mut ranked: Vec<_> = voted
            .into_iter()
            .map(|finding| (std::mem::take(&mut self.votes[finding]), finding))
            .collect();
        ranked.retain(|(_, finding)| !taken.contains(finding));
        if ranked.len() > MOST_BY_TEXT {
            ranked.select_nth_unstable_by(MOST_BY_TEXT, |a, b| {
                b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
            });
        }
        let mut candidates: Vec<_> =
            ranked.into_iter().take(MOST_BY_TEXT).map(|(_, finding)| finding).collect();
        let entry = &self.arrival.entries[at];
        let name = file_name(self.renames.latest(&entry.file, self.arrival.round));
        let middle =
            self.by_place.partition_point(|&(other, line, _)| (other, line) < (name, entry.line));
        let around = &self.by_place
            [middle.saturating_sub(NEIGHBOURS)..self.by_place.len().min(middle + NEIGHBOURS)];
        candidates.extend(around.iter().filter(|place| place.0 == name).map(|place| place.2));
        candidates.extend(self.own_earlier(entry));
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    fn own_earlier(&self, entry: &Entry) -> Option<Seq> {
        self.by_own_id.get(&fold_local_id(entry.local_id.as_deref()?)).copied()
    }

    /// Adds a bag's unit vector to the scratch weights.
    fn spread(&mut self, bag: usize) {
        let weighted = self.bags[bag]
            .iter()
            .map(|&(term, weight)| (term as usize, weight * self.rarity[term as usize]));
        if self.lengths[bag] == 0.0 {
            self.lengths[bag] = weighted
                .clone()
                .map(|(_, weight)| weight * weight)
                .sum::<f32>()
                .sqrt()
                .max(f32::MIN_POSITIVE);
        }
        weighted.for_each(|(term, weight)| self.weights[term] += weight / self.lengths[bag]);
    }

    /// The length of the sum of a finding's unit vectors.
    fn measure_group(&mut self, finding: Seq) {
        if self.group_lengths[finding] > 0.0 {
            return;
        }
        let members = std::mem::take(&mut self.members[finding]);
        members.iter().for_each(|&member| self.spread(member));
        let terms = members.iter().flat_map(|&member| &self.bags[member]);
        let squares: f32 =
            terms.map(|&(term, _)| std::mem::take(&mut self.weights[term as usize]).powi(2)).sum();
        self.group_lengths[finding] = squares.sqrt().max(f32::MIN_POSITIVE);
        self.members[finding] = members;
    }

    fn score(&self, at: usize, finding: Seq) -> Option<Pair> {
        let entry = &self.arrival.entries[at];
        let (mut sum, mut best, mut cost, mut distance) = (0.0, 0.0_f32, f32::INFINITY, u32::MAX);
        let (mut is_other_case, mut is_near) = (false, false);
        for &member in &self.members[finding] {
            let terms = self.bags[member].iter();
            let dot: f32 = terms
                .map(|&(term, weight)| {
                    self.weights[term as usize] * weight * self.rarity[term as usize]
                })
                .sum();
            let cosine = dot / self.lengths[member];
            let (place_cost, is_elsewhere) = self.place_cost(entry, member);
            is_other_case |= is_elsewhere && cosine >= BOILERPLATE;
            is_near |= place_cost == 0.0;
            (sum, best, cost) = (sum + cosine, best.max(cosine), cost.min(place_cost));
            distance =
                distance.min(entry.line.abs_diff(self.ledger.occurrences[member].entry.line));
        }
        // A close repeat of one member counts in full, however unlike it the others are after a merge.
        let text =
            (sum / self.group_lengths[finding]).max(if best >= BOILERPLATE { best } else { 0.0 });
        let bonus = if self.own_earlier(entry) == Some(finding) { SAME_ID_BONUS } else { 0.0 };
        let score = text - cost + bonus;
        if score < THRESHOLD || (is_other_case && !is_near) {
            return None;
        }
        let has_key = |&member: &Seq| {
            self.ledger.occurrences[member].entry.folded_key() == entry.folded_key()
        };
        let by = match () {
            () if score - bonus < THRESHOLD => MatchedBy::Id,
            () if entry.line > 0 && distance == 0 && self.members[finding].iter().any(has_key) => {
                MatchedBy::Key
            }
            () => MatchedBy::Text,
        };
        Some(Pair { entry: at, finding, score, distance, by })
    }

    /// What the distance between two places costs, and whether moved code cannot explain it.
    fn place_cost(&self, entry: &Entry, member: Seq) -> (f32, bool) {
        let (other, result) =
            (&self.ledger.occurrences[member].entry, self.ledger.result_of(member));
        if entry.file.is_empty() || other.file.is_empty() {
            return (0.0, false);
        }
        if !same_file(
            self.renames.latest(&entry.file, self.arrival.round),
            self.renames.latest(&other.file, result.round),
        ) {
            return (
                if result.agent == self.arrival.agent {
                    OWN_OTHER_FILE_COST
                } else {
                    OTHER_FILE_COST
                },
                true,
            );
        }
        let gap = entry.line.max(other.line).saturating_sub(entry.end_line.min(other.end_line));
        match () {
            () if entry.line.abs_diff(other.line) <= NEAR_LINES
                && (entry.line == 0) == (other.line == 0) =>
            {
                (0.0, false)
            }
            () if entry.line == 0 || other.line == 0 => (DISTANCE_COST, false),
            () if gap <= NEAR_LINES => (OVERLAP_COST, false),
            () => (
                DISTANCE_COST,
                gap > BOILERPLATE_LINES
                    && result.round == self.arrival.round
                    && result.is_current(),
            ),
        }
    }
}
