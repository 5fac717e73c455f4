//! What people decide about a finding's status and severity.

use uuid::Uuid;

use super::{Context, Draft, check_size};
use crate::error::{Error, Result};
use crate::lifecycle;
use crate::model::{
    Action, ActionId, Dismissal, EventType, FindingId, Note, Review, Severity, Triage,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision {
    Dismiss {
        reason: Dismissal,
        /// `None` leaves it to the project's setting, unless it only repeats a remembered one.
        remember: Option<bool>,
    },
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
        Decision::Dismiss { reason, remember } => {
            let up_to = draft.review.findings[finding].severity;
            let remember = remember.unwrap_or_else(|| {
                let is_repeated = draft.review.findings[finding].dismissal == Some(reason);
                context.project.settings.remember.contains(&reason)
                    || (is_repeated && is_remembered(&draft.review, finding))
            });
            (Triage::Dismiss { reason, up_to, remember }, EventType::FindingDismissed)
        }
        Decision::Fix => (Triage::Fix, EventType::FindingFixed),
        Decision::Reopen => (Triage::Reopen, EventType::FindingReopened),
        Decision::Comment => (Triage::Comment, EventType::FindingCommented),
    };
    let is_to_be_remembered = matches!(triage, Triage::Dismiss { remember: true, .. });
    add_action(draft, finding, triage, comment, context)?;

    let comment = comment.map(str::to_owned);
    let reason = match decision {
        Decision::Dismiss { reason, .. } => Some(reason.to_string()),
        _ => comment.clone(),
    };
    let mut note = Note { reason, comment, ..note_on(&draft.review, &[finding]) };
    if is_to_be_remembered {
        note.details.insert("remember".into(), true.into());
    }
    draft.finish(event_type, note, context);
    Ok(finding)
}

/// Runs a command that relays what was said elsewhere, unless the review has heard it already.
/// Unlike an idempotency key, a source is never forgotten, and holds for every caller.
pub fn once_for_source(
    draft: &mut Draft,
    finding: FindingId,
    source: Option<&str>,
    command: impl FnOnce(&mut Draft) -> Result<FindingId>,
) -> Result<FindingId> {
    let Some(source) = source else { return command(draft) };
    if draft.review.actions.iter().any(|action| action.source.as_deref() == Some(source)) {
        return Ok(finding);
    }
    let earlier_actions = draft.review.actions.len();
    let finding = command(draft)?;
    for position in earlier_actions..draft.review.actions.len() {
        draft.review.actions.edit(ActionId::from(position)).source = Some(source.to_owned());
    }
    Ok(finding)
}

/// Ends the remembering of a finding's dismissal. The finding stays dismissed in this review.
pub fn forget(draft: &mut Draft, finding: FindingId, context: &Context) -> Result<()> {
    if !is_remembered(&draft.review, finding) {
        return Err(not_remembered(draft.review.findings[finding].uuid));
    }
    add_action(draft, finding, Triage::Forget, None, context)?;
    draft.finish(EventType::MemoryForgotten, note_on(&draft.review, &[finding]), context);
    Ok(())
}

/// Reopens what a memory has dismissed in a review, as it is remembered no longer.
pub fn lift_recalls(draft: &mut Draft, memory: Uuid, context: &Context) -> Result<()> {
    let findings: Vec<_> = lifecycle::resting_on(&draft.review, &[memory]).into_keys().collect();
    if findings.is_empty() {
        return Ok(());
    }
    for &finding in &findings {
        add_action(draft, finding, Triage::Lapse, None, context)?;
    }
    let reason = Some("the dismissal that it rested on is no longer remembered".to_owned());
    let note = Note { reason, ..note_on(&draft.review, &findings) };
    draft.finish(EventType::FindingReopened, note, context);
    Ok(())
}

pub fn not_remembered(id: Uuid) -> Error {
    Error::NotFound(format!("the project remembers no dismissal {id}"))
}

pub(super) fn is_remembered(review: &Review, finding: FindingId) -> bool {
    lifecycle::remembered_dismissals(review).contains_key(&finding)
}

/// Gives a finding another severity. A decision that goes with it is made afterwards, so that a
/// dismissal covers the new severity.
pub fn set_severity(
    draft: &mut Draft,
    finding: FindingId,
    severity: Severity,
    comment: Option<&str>,
    context: &Context,
) -> Result<FindingId> {
    let finding = draft.review.follow_merges(finding);
    check_listed(&draft.review, finding)?;
    let reported = reported_severity(&draft.review, finding);
    add_action(draft, finding, Triage::SetSeverity { severity, reported }, comment, context)?;
    let mut note =
        Note { comment: comment.map(str::to_owned), ..note_on(&draft.review, &[finding]) };
    note.details.insert("severity".into(), severity.to_string().into());
    draft.finish(EventType::SeverityChanged, note, context);
    Ok(finding)
}

/// The worst that the agents have called a finding, all of which the person could see.
fn reported_severity(review: &Review, finding: FindingId) -> Severity {
    let reports = review.occurrences_of_finding(finding);
    let severities = reports.iter().map(|&id| review.occurrences[id].entry.severity);
    severities.max().unwrap_or(Severity::Info)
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
        source: None,
    };
    draft.review.actions.push(action);
    check_size("triage actions", draft.review.actions.len(), context.limits)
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
        return Err(Error::Conflict(format!(
            "{} rests only on superseded or retracted results",
            finding.uuid
        )));
    }
    Ok(())
}
