//! Takes down how a review stands, for the record of its merge.

use super::{override_for, with_hindsight};
use crate::model::{
    CodeVersions, MergeOverride, MergeRecord, Outcome, Review, Round, Status, Time,
};

/// What somebody says of a merge.
#[derive(Clone, Copy)]
pub struct MergeClaim<'a> {
    pub at: Time,
    pub commit: Option<&'a str>,
    pub actor: &'a str,
    pub recorded_at: Time,
}

/// The merged commit is judged as the gate would judge it.
pub fn merge_record(review: &Review, claim: MergeClaim) -> MergeRecord {
    let of_commit = claim.commit.and_then(|commit| review.round_of_commit(commit));
    let number = of_commit.or(review.latest_round()).map(|round| round.number);
    let revised = of_commit.and_then(|round| with_hindsight(review, round.number));
    let review = revised.as_ref().unwrap_or(review);
    let round = review.round(number).ok();
    let outcome = round.map_or(Outcome::UNDECIDED, |round| round.outcome.clone());
    let has_result = review.results.iter().any(|it| Some(it.round) == number && it.stands());
    let mut record = MergeRecord {
        at: claim.at,
        recorded_at: claim.recorded_at,
        actor: claim.actor.to_owned(),
        commit: claim.commit.map(str::to_owned),
        commit_reviewed: claim.commit.map(|_| of_commit.is_some() && has_result),
        round: number,
        round_commit: round.and_then(|round| round.commit.clone()),
        verdict: outcome.verdict,
        complete: outcome.complete,
        overridden: round.and_then(|round| override_in_force(review, round)),
        results_seen: review.results.len(),
        open: Vec::new(),
        fixed: Vec::new(),
        otherwise_closed: Vec::new(),
    };
    for (id, finding) in review.findings.iter_enumerated() {
        let Some(step) = number.and_then(|it| finding.timeline.last_step_until(it)) else {
            continue;
        };
        match step.change.status() {
            Status::Open => record.open.push((id, step.severity)),
            Status::Fixed => record.fixed.push(id),
            Status::Absent | Status::Dismissed => record.otherwise_closed.push(id),
        }
    }
    record
}

fn override_in_force(review: &Review, round: &Round) -> Option<MergeOverride> {
    if !round.outcome.is_overridden() {
        return None;
    }
    let (_, decision) = override_for(review, &CodeVersions::of(review), round)?;
    Some(MergeOverride {
        verdict: decision.verdict,
        reason: decision.reason.clone(),
        actor: decision.actor.clone(),
        at: decision.at,
    })
}
