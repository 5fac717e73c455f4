//! Walks through a review's rounds by number, and hands each finding what happened to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use typed_index_collections::{TiVec, ti_vec};

use super::checkpoint::Checkpoint;
use super::coverage::Coverage;
use super::declarations::{DeclarationResolver, LocalIds};
use super::gating::Gating;
use super::marks::Marks;
use super::round_context::RoundContext;
use super::stances::Stances;
use super::suppression::SuppressionRules;
use super::testimony::testimonies;
use super::track::{RoundActivity, Track};
use super::verdict::{self, Judgement};
use crate::model::{
    ActionId, CodeVersions, Finding, FindingId, ResultId, Review, Reviewer, Round, RoundId,
};

/// What the rules decided.
pub struct Settled {
    pub findings: TiVec<FindingId, Finding>,
    /// Those of the rounds that were replayed.
    pub judgements: Vec<(RoundId, Judgement)>,
    /// How things stood before the highest round, if the replay came by there.
    pub progress: Option<Progress>,
}

/// The records that belong to one round.
#[derive(Default)]
struct RoundRecords<'a> {
    results: BTreeMap<Reviewer<'a>, Vec<ResultId>>,
    actions: Vec<ActionId>,
}

/// What the rules carry from one round to the next.
#[derive(Clone, Default)]
pub struct Progress {
    /// The number of the last round that has been replayed, or 0.
    pub round: u32,
    tracks: TiVec<FindingId, Track>,
    stances: Stances,
    local_ids: LocalIds,
}

/// Replays the rounds after a checkpoint, or all of them if it does not hold for this review.
pub fn replay(review: &Review, code: &CodeVersions, checkpoint: Option<&Checkpoint>) -> Settled {
    let rounds = review.rounds_by_number();
    let renames = review.renames();
    let returns = returns_to_earlier_code(&rounds, code);
    let resumed = checkpoint.and_then(|checkpoint| checkpoint.progress_for(review, code, &returns));
    let Progress { round: settled_until, mut tracks, mut stances, local_ids } =
        resumed.cloned().unwrap_or_default();
    tracks.resize_with(review.findings.len(), Track::default);
    let mut records_by_round = records_by_round(review, settled_until);
    let mut resolver = DeclarationResolver::new(review, local_ids);
    let mut returned_to: FxHashMap<u32, (RoundContext, Stances)> = FxHashMap::default();
    let mut judgements = Vec::new();
    let mut last_rules: Option<Rc<SuppressionRules>> = None;
    let mut progress = None;

    for (index, &(round_id, round)) in rounds.iter().enumerate() {
        if round.number <= settled_until {
            continue;
        }
        let records = records_by_round.remove(&round.number).unwrap_or_default();
        // Rules seldom change, so rounds share what has been compiled of them.
        let rules = match &last_rules {
            Some(rules) if rules.are_those_of(round) => rules.clone(),
            _ => Rc::new(SuppressionRules::of(round)),
        };
        last_rules = Some(rules.clone());
        let context = RoundContext {
            review,
            round,
            results: records.results,
            coverage: Coverage::of(round),
            code,
            renames: &renames,
            rules,
            is_returned_to: returns.values().any(|&earlier| earlier == round.number),
        };
        let earlier = returns.get(&round.number).and_then(|number| returned_to.remove(number));
        if let Some((_, stances_then)) = &earlier {
            stances.restore(stances_then);
        }

        let activities = activities(&context, &records.actions, &resolver, &tracks);
        for (track, activity) in tracks.iter_mut().zip(&activities) {
            track.advance(&context, earlier.as_ref().map(|(context, _)| context), activity);
        }
        resolver.end_round(activities.iter().flat_map(RoundActivity::reports));
        stances.update(&context, &activities, &tracks);

        let gating = Gating::of(&context);
        let judgement = verdict::judge(&context, &gating, &stances, &tracks, index == 0);
        judgements.push((round_id, judgement));
        if context.is_returned_to {
            returned_to.insert(round.number, (context, stances.clone()));
        }
        // Nearly every write is to the highest round, so the next can start from the one before.
        if index + 2 == rounds.len() && returned_to.is_empty() {
            progress = Some(Progress {
                round: round.number,
                tracks: tracks.clone(),
                stances: stances.clone(),
                local_ids: resolver.earlier_rounds.clone(),
            });
        }
    }

    let marks = Marks::of(review);
    let mut findings = TiVec::with_capacity(tracks.len());
    for (id, track) in tracks.into_iter_enumerated() {
        findings.push(track.into_finding(&review.findings[id], review, &renames, &marks));
    }
    Settled { findings, judgements, progress }
}

/// For each round that comes back to code which the review had left, as a force-push does: the
/// last round before it on that code.
fn returns_to_earlier_code(
    rounds: &[(RoundId, &Round)],
    code: &CodeVersions,
) -> BTreeMap<u32, u32> {
    let mut returns = BTreeMap::new();
    let mut last_round_by_code = FxHashMap::default();
    let mut previous = None;
    for (_, round) in rounds {
        if let Some(first_round) = code.first_round_on_code_of(round.number)
            && let Some(earlier) = last_round_by_code.insert(first_round, round.number)
            && previous != Some(earlier)
        {
            returns.insert(round.number, earlier);
        }
        previous = Some(round.number);
    }
    returns
}

fn records_by_round(review: &Review, after: u32) -> BTreeMap<u32, RoundRecords<'_>> {
    let mut by_round: BTreeMap<u32, RoundRecords> = BTreeMap::new();
    for (id, result) in review.results.iter_enumerated() {
        if result.round > after && result.retraction.is_none() {
            let results = &mut by_round.entry(result.round).or_default().results;
            results.entry(result.reviewer()).or_default().push(id);
        }
    }
    for (id, action) in review.actions.iter_enumerated().filter(|(_, it)| it.round > after) {
        by_round.entry(action.round).or_default().actions.push(id);
    }
    by_round
}

/// Sorts what a round holds by the finding that it is about.
fn activities(
    context: &RoundContext,
    actions: &[ActionId],
    resolver: &DeclarationResolver,
    tracks: &TiVec<FindingId, Track>,
) -> TiVec<FindingId, RoundActivity> {
    let mut activities: TiVec<FindingId, _> = ti_vec![RoundActivity::default(); tracks.len()];
    for results in context.results.values() {
        for (finding, testimony) in testimonies(context, results, resolver, tracks) {
            activities[finding].testimonies.push(testimony);
        }
    }
    for &action in actions {
        activities[context.review.actions[action].finding].actions.push(action);
    }
    activities
}
