//! What an event has to tell a webhook.

use super::Event;
use super::changes::FindingChange;
use crate::model::{EventType, Notice, NoticedFinding, ReviewState, Status, WebhookType};

/// The findings come first, and then what followed from them.
pub fn notices_of(event: &Event) -> Vec<Notice> {
    let Some(review) = &event.review else { return Vec::new() };
    let changes = &event.body.changes;
    let notice = |kind| Notice {
        kind,
        event: event.body.id,
        at: event.body.received_at,
        review: review.clone(),
        actor: event.note.actor.clone(),
        round: event.note.round,
        finding: None,
        verdict: None,
        previous_verdict: None,
        complete: None,
    };
    let mut notices = Vec::new();
    for change in &changes.findings {
        let Some(kind) = kind_of(change) else { continue };
        notices.push(Notice { finding: Some(noticed(change)), ..notice(kind) });
    }
    if event.body.event_type == EventType::RoundOverridden {
        let round = changes.rounds.iter().find(|round| Some(round.number) == event.note.round);
        notices.push(Notice {
            verdict: round.map(|round| round.verdict),
            complete: round.map(|round| round.complete),
            ..notice(WebhookType::RoundOverridden)
        });
    }
    // The review's verdict is that of its highest round, so one without a round has none to tell.
    if let Some(latest) = changes.rounds.iter().max_by_key(|round| round.number)
        && changes.verdict.is_some()
    {
        notices.push(Notice {
            round: Some(latest.number),
            verdict: changes.verdict,
            previous_verdict: changes.previous_verdict,
            complete: Some(latest.complete),
            ..notice(WebhookType::VerdictChanged)
        });
    }
    if changes.state == Some(ReviewState::Merged) {
        notices.push(notice(WebhookType::ReviewMerged));
    }
    notices
}

fn kind_of(change: &FindingChange) -> Option<WebhookType> {
    let was_open = change.previous_status == Some(Status::Open);
    let is_open = change.status == Status::Open && change.is_listed();
    match (was_open, is_open) {
        (false, true) => Some(WebhookType::FindingOpened),
        (true, true) if change.previous_severity.is_some() => Some(WebhookType::FindingOpened),
        (true, false) => Some(WebhookType::FindingClosed),
        _ => None,
    }
}

fn noticed(change: &FindingChange) -> NoticedFinding {
    NoticedFinding {
        id: change.id,
        severity: change.severity,
        status: if change.is_listed() { change.status } else { Status::Absent },
        reason: change.dismissal,
        previous_status: change.previous_status,
        previous_severity: change.previous_severity,
    }
}
