//! What people decide about a finding's status and a round's verdict.

use super::rounds::open_round;
use super::{Context, Draft};
use crate::error::{Error, Result};
use crate::model::{
    Action, Dismissal, EventType, FindingId, Note, Override, Review, Triage, Verdict,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision {
    Dismiss(Dismissal),
    Fix,
    Reopen,
    Comment,
}

/// Applies a decision to a finding, or to the one that it was merged into, and gives that finding.
pub fn decide(
    draft: &mut Draft,
    finding: FindingId,
    decision: Decision,
    comment: Option<&str>,
    context: &Context,
) -> Result<FindingId> {
    let finding = draft.review.follow_merges(finding);
    if decision != Decision::Comment {
        check_listed(&draft.review, finding)?;
    }
    let (triage, event_type) = match decision {
        Decision::Dismiss(reason) => {
            let up_to = draft.review.findings[finding].severity;
            (Triage::Dismiss { reason, up_to }, EventType::FindingDismissed)
        }
        Decision::Fix => (Triage::Fix, EventType::FindingFixed),
        Decision::Reopen => (Triage::Reopen, EventType::FindingReopened),
        Decision::Comment => (Triage::Comment, EventType::FindingCommented),
    };
    add_action(draft, finding, triage, comment, context)?;

    let comment = comment.map(str::to_owned);
    let reason = match decision {
        Decision::Dismiss(reason) => Some(reason.to_string()),
        _ => comment.clone(),
    };
    let note = Note { reason, comment, ..note_on(&draft.review, &[finding]) };
    draft.finish(event_type, note, context);
    Ok(finding)
}

/// Sets the verdict of a round, or of the highest for `None`, and gives the round's number.
pub fn override_verdict(
    draft: &mut Draft,
    number: Option<u32>,
    verdict: Verdict,
    reason: &str,
    context: &Context,
) -> Result<u32> {
    let number = draft.review.round(number)?.number;
    let round = open_round(draft, number, context)?;
    let decision = Override {
        verdict,
        reason: reason.to_owned(),
        actor: context.actor.to_owned(),
        at: context.now,
        results_seen: draft.review.results.len(),
    };
    draft.review.rounds.edit(round).overridden = Some(decision);
    let note = Note { round: Some(number), reason: Some(reason.to_owned()), ..Note::default() };
    draft.finish(EventType::RoundOverridden, note, context);
    Ok(number)
}

pub(super) fn add_action(
    draft: &mut Draft,
    finding: FindingId,
    triage: Triage,
    comment: Option<&str>,
    context: &Context,
) -> Result<()> {
    let action = Action {
        finding,
        triage,
        round: draft.review.round(None)?.number,
        results_seen: draft.review.results.len(),
        comment: comment.map(str::to_owned),
        actor: context.actor.to_owned(),
        at: context.now,
    };
    draft.review.actions.push(action);
    draft.check_limits(context.limits)
}

pub(super) fn note_on(review: &Review, findings: &[FindingId]) -> Note {
    Note {
        findings: findings.iter().map(|&id| review.findings[id].uuid).collect(),
        round: review.latest_round().map(|round| round.number),
        ..Note::default()
    }
}

pub(super) fn check_listed(review: &Review, finding: FindingId) -> Result<()> {
    let finding = &review.findings[finding];
    if !finding.listed {
        return Err(Error::Conflict(format!("{} rests only on superseded results", finding.uuid)));
    }
    Ok(())
}
