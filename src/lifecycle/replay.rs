//! Walks through a review's rounds by number, and hands each finding what happened to it.

use std::collections::BTreeMap;

use typed_index_collections::{TiVec, ti_vec};

use super::CountedOccurrences;
use super::coverage::{Coverage, FileSet};
use super::declarations::DeclarationResolver;
use super::marks::Marks;
use super::suppression::SuppressionRules;
use super::track::{RoundActivity, Track};
use super::verdict::{self, Stances};
use crate::model::{
    ActionId, AgentResult, Finding, FindingId, OccurrenceId, Outcome, Renames, ResultId, Review,
    Round, RoundId,
};

/// What the rules decided.
pub struct Settled {
    pub findings: TiVec<FindingId, Finding>,
    pub outcomes: Vec<(RoundId, Outcome)>,
}

/// One round, with what the rules need to know about it.
pub struct RoundContext<'a> {
    pub review: &'a Review,
    pub round: &'a Round,
    /// The round's current results, in the order of their agents' names.
    pub results: Vec<ResultId>,
    pub coverage: Coverage<'a>,
    pub renames: &'a Renames<'a>,
    pub rules: SuppressionRules<'a>,
}

impl<'a> RoundContext<'a> {
    pub fn current_results(&self) -> impl Iterator<Item = &'a AgentResult> {
        self.results.iter().map(|&id| &self.review.results[id])
    }

    /// What the file of an occurrence is called in this round.
    pub fn file_of(&self, occurrence: OccurrenceId) -> &'a str {
        let file = &self.review.occurrences[occurrence].entry.file;
        self.renames.follow(file, self.review.result_of(occurrence).round, self.round.number)
    }
}

/// The records that belong to one round.
#[derive(Default)]
struct RoundRecords {
    reports: Vec<OccurrenceId>,
    results: Vec<ResultId>,
    actions: Vec<ActionId>,
}

pub fn replay(review: &Review) -> Settled {
    let renames = review.renames();
    let mut records_by_round = records_by_round(review);
    let mut tracks: TiVec<FindingId, Track> =
        review.findings.iter().map(|_| Track::default()).collect();
    let mut declarations = DeclarationResolver::new(review);
    let mut stances = Stances::default();
    let mut files_in_diffs = FileSet::default();
    let mut outcomes = Vec::new();

    for (round_id, round) in review.rounds_by_number() {
        let mut records = records_by_round.remove(&round.number).unwrap_or_default();
        records.results.sort_by_key(|&id| &review.results[id].agent);
        let context = RoundContext {
            review,
            round,
            results: records.results,
            coverage: Coverage::of(round, &mut files_in_diffs),
            renames: &renames,
            rules: SuppressionRules::of(round),
        };

        let mut activities: TiVec<FindingId, _> = ti_vec![RoundActivity::default(); tracks.len()];
        for &report in &records.reports {
            activities[review.occurrences[report].finding].reports.push(report);
        }
        for (finding, declaration) in declarations.resolve(round.number, &tracks) {
            activities[finding].declarations.push(declaration);
        }
        for &action in &records.actions {
            activities[review.actions[action].finding].actions.push(action);
        }
        for (track, activity) in tracks.iter_mut().zip(&activities) {
            track.advance(&context, activity);
        }

        declarations.learn_local_ids(&records.reports);
        stances.update(&context, &records.reports);
        let is_first_round = outcomes.is_empty();
        outcomes.push((round_id, verdict::outcome(&context, &stances, &tracks, is_first_round)));
    }

    let marks = Marks::of(review);
    let mut findings = TiVec::with_capacity(tracks.len());
    for (id, track) in tracks.into_iter_enumerated() {
        findings.push(track.into_finding(&review.findings[id], review, &renames, &marks));
    }
    Settled { findings, outcomes }
}

fn records_by_round(review: &Review) -> BTreeMap<u32, RoundRecords> {
    let mut by_round: BTreeMap<u32, RoundRecords> = BTreeMap::new();
    let counted = CountedOccurrences::of(review);
    for id in review.occurrences.ids() {
        if counted.contains(id) {
            by_round.entry(review.result_of(id).round).or_default().reports.push(id);
        }
    }
    for (id, result) in review.results.iter_enumerated() {
        if result.is_current() {
            by_round.entry(result.round).or_default().results.push(id);
        }
    }
    for (id, action) in review.actions.iter_enumerated() {
        by_round.entry(action.round).or_default().actions.push(id);
    }
    by_round
}
