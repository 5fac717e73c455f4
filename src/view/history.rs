//! A finding's story: who reported it, what was said of it, and why its status changed.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::ledger::Ledger;
use crate::model::words::words;
use crate::model::*;

words! {
    HistoryType {
        Reported = "reported",
        Superseded = "superseded",
        Declared = "declared",
        Opened = "opened",
        Reopened = "reopened",
        Fixed = "fixed",
        Absent = "absent",
        Dismissed = "dismissed",
        SeverityChanged = "severity_changed",
        Commented = "commented",
        Merged = "merged",
        Split = "split",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct HistoryEntry {
    #[serde(rename = "type")]
    pub kind: HistoryType,
    pub at: DateTime<Utc>,
    pub round: u32,
    /// An agent or a person. Null where the rules decided.
    pub actor: Option<String>,
    /// What happened, in a sentence.
    pub message: String,
    /// The agent's or the person's own words.
    pub comment: Option<String>,
    /// Set where this moved the finding.
    pub status: Option<Status>,
    pub reason: Option<Dismissal>,
    pub severity: Option<Severity>,
    /// The result, suppression rule or other finding involved.
    pub related: Option<Uuid>,
}

fn entry(
    kind: HistoryType,
    at: Time,
    round: u32,
    actor: Option<&str>,
    message: String,
) -> HistoryEntry {
    let actor = actor.map(str::to_owned);
    HistoryEntry {
        kind,
        at,
        round,
        actor,
        message,
        comment: None,
        status: None,
        reason: None,
        severity: None,
        related: None,
    }
}

fn by_result(kind: HistoryType, result: &AgentResult, did: &str) -> HistoryEntry {
    let message = format!("{} {did}", result.agent);
    HistoryEntry {
        related: Some(result.uuid),
        ..entry(kind, result.at, result.round, Some(&result.agent), message)
    }
}

fn by_person(kind: HistoryType, action: &Action, did: &str) -> HistoryEntry {
    let message = format!("{} {did}", action.actor);
    HistoryEntry {
        comment: action.comment.clone(),
        ..entry(kind, action.at, action.round, Some(&action.actor), message)
    }
}

pub fn of(ledger: &Ledger, finding: Seq, members: &[Seq]) -> Vec<HistoryEntry> {
    let timeline = &ledger.findings[finding].timeline;
    let mut story = Vec::new();
    for &at in members {
        let (said, result) = (&ledger.occurrences[at].entry, ledger.result_of(at));
        let reported =
            by_result(HistoryType::Reported, result, &format!("reported it as {}", said.severity));
        story.push(HistoryEntry {
            severity: Some(said.severity),
            comment: Some(said.headline().into_owned()),
            ..reported
        });
        story.extend(result.superseded_by.map(|later| {
            by_result(
                HistoryType::Superseded,
                &ledger.results[later],
                "replaced the result that held it",
            )
        }));
    }
    for Declaration { result, statement } in
        timeline.declarations.iter().map(|&at| &ledger.declarations[at])
    {
        let comment = Some(statement.note.clone()).filter(|note| !note.is_empty());
        story.push(HistoryEntry {
            comment,
            ..by_result(
                HistoryType::Declared,
                &ledger.results[*result],
                &format!("declared it {}", statement.claim),
            )
        });
    }
    story.extend(
        timeline
            .moves
            .iter()
            .enumerate()
            .map(|(at, change)| status_change(ledger, change, at == 0)),
    );
    for pair in timeline.steps.windows(2).filter(|pair| pair[0].severity != pair[1].severity) {
        let results = ledger.results.iter().filter(|result| result.round == pair[1].round);
        let (at, message) = (
            results.map(|result| result.at).max(),
            format!("its severity went from {} to {}", pair[0].severity, pair[1].severity),
        );
        story.extend(at.map(|at| HistoryEntry {
            severity: Some(pair[1].severity),
            ..entry(HistoryType::SeverityChanged, at, pair[1].round, None, message)
        }));
    }
    let concerns = |action: &&Action| {
        let receiver = action.triage.regrouping().map(|(into, _)| into);
        [Some(action.finding), receiver]
            .into_iter()
            .flatten()
            .any(|at| ledger.resolve(at) == finding)
    };
    let is_told = |at: Seq| timeline.moves.iter().any(|change| change.cause == Cause::Action(at));
    let others =
        ledger.actions.iter().enumerate().filter(|(at, action)| concerns(action) && !is_told(*at));
    story.extend(others.map(|(_, action)| triage(ledger, action)));
    story.sort_by_key(|entry| (entry.round, entry.at));
    story
}

fn status_change(ledger: &Ledger, change: &Move, is_first: bool) -> HistoryEntry {
    let kind = match change.to {
        Status::Open if is_first => HistoryType::Opened,
        Status::Open => HistoryType::Reopened,
        Status::Fixed => HistoryType::Fixed,
        Status::Absent => HistoryType::Absent,
        Status::Dismissed => HistoryType::Dismissed,
    };
    let (why, related) = match change.cause {
        Cause::Action(at) => {
            return HistoryEntry {
                at: change.at,
                status: Some(change.to),
                ..triage(ledger, &ledger.actions[at])
            };
        }
        Cause::Report => (format!("it was reported{}", if is_first { "" } else { " again" }), None),
        Cause::Declaration(at) => {
            (format!("{} said so", ledger.results[ledger.declarations[at].result].agent), None)
        }
        Cause::Silence => ("its agents reviewed again and did not repeat it".into(), None),
        Cause::Rule(id) => ("a suppression rule covers it".into(), Some(id)),
        Cause::RuleEnded => ("no suppression rule covers it any more".into(), None),
    };
    let rule = ledger
        .rounds
        .iter()
        .flat_map(|round| &round.suppressions)
        .find(|rule| Some(rule.id) == related);
    let told = entry(
        kind,
        change.at,
        change.round,
        rule.map(|rule| &*rule.created_by),
        format!("{kind}: {why}"),
    );
    HistoryEntry {
        status: Some(change.to),
        reason: change.dismissal,
        comment: rule.and_then(|rule| rule.comment.clone()),
        related,
        ..told
    }
}

fn triage(ledger: &Ledger, action: &Action) -> HistoryEntry {
    let id = |at: Seq| ledger.findings[at].uuid;

    let with = |other, kind, did: String| HistoryEntry {
        related: Some(id(other)),
        ..by_person(kind, action, &did)
    };
    match action.triage {
        Triage::Dismiss { reason, .. } => HistoryEntry {
            reason: Some(reason),
            ..by_person(HistoryType::Dismissed, action, &format!("dismissed it as {reason}"))
        },
        Triage::Fix => by_person(HistoryType::Fixed, action, "marked it fixed"),
        Triage::Reopen => by_person(HistoryType::Reopened, action, "reopened it"),
        Triage::Hold { severity } => HistoryEntry {
            severity: Some(severity),
            ..by_person(HistoryType::SeverityChanged, action, &format!("kept it {severity}"))
        },
        Triage::Comment => by_person(HistoryType::Commented, action, "commented"),
        Triage::Merge { into, .. } => with(
            action.finding,
            HistoryType::Merged,
            format!("merged {} into {}", id(action.finding), id(into)),
        ),
        Triage::Split { into, .. } => {
            with(into, HistoryType::Split, format!("split {} off {}", id(into), id(action.finding)))
        }
    }
}
