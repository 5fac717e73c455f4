//! A finding's story: who reported it, what was said of it, and why its status changed.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::model::words::words;
use crate::model::{
    Action, AgentResult, Cause, Dismissal, FindingId, Member, Recall, Review, Severity, Status,
    Suppression, Time, Timeline, Transition, Triage,
};

words! {
    HistoryType {
        Reported = "reported",
        Superseded = "superseded",
        Retracted = "retracted",
        Resembles = "resembles",
        Declared = "declared",
        Opened = "opened",
        Reopened = "reopened",
        Fixed = "fixed",
        Absent = "absent",
        Dismissed = "dismissed",
        Forgotten = "forgotten",
        SeverityChanged = "severity_changed",
        Commented = "commented",
        Merged = "merged",
        Split = "split",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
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
    /// Where it was said, if that was in another system.
    pub source: Option<String>,
}

impl HistoryEntry {
    fn new(kind: HistoryType, at: Time, round: u32, message: String) -> Self {
        Self {
            kind,
            at,
            round,
            actor: None,
            message,
            comment: None,
            status: None,
            reason: None,
            severity: None,
            related: None,
            source: None,
        }
    }

    fn by_agent(kind: HistoryType, result: &AgentResult, did: &str) -> Self {
        let mut entry = Self::new(kind, result.at, result.round, format!("{} {did}", result.agent));
        entry.actor = Some(result.agent.clone());
        entry.related = Some(result.uuid);
        entry
    }

    fn by_person(kind: HistoryType, action: &Action, did: &str) -> Self {
        let mut entry = Self::new(kind, action.at, action.round, format!("{} {did}", action.actor));
        entry.actor = Some(action.actor.clone());
        entry.comment = action.comment.clone();
        entry.source = action.source.clone();
        entry
    }
}

/// A finding's history, oldest first. `members` are all its occurrences, superseded ones included.
pub fn of(review: &Review, finding: FindingId, members: &[Member]) -> Vec<HistoryEntry> {
    let timeline = &review.findings[finding].timeline;
    let mut history = reports(review, members);
    history.extend(declarations(review, timeline));
    for (index, transition) in timeline.transitions.iter().enumerate() {
        history.push(status_change(review, transition, index == 0));
    }
    history.extend(resemblance(review, finding));
    history.extend(severity_changes(review, finding));
    history.extend(other_actions(review, finding));
    history.sort_by_key(|entry| (entry.round, entry.at));
    history
}

fn reports(review: &Review, members: &[Member]) -> Vec<HistoryEntry> {
    let mut history = Vec::with_capacity(members.len());
    for member in members {
        let report = &review.occurrences[member.id].entry;
        let result = &review.results[member.result];
        let did = format!("reported it as {}", report.severity);
        let mut entry = HistoryEntry::by_agent(HistoryType::Reported, result, &did);
        entry.severity = Some(report.severity);
        entry.comment = Some(report.headline().into_owned());
        history.push(entry);
        if let Some(retraction) = &result.retraction {
            let message = format!("{} retracted the result that held it", retraction.actor);
            let mut entry =
                HistoryEntry::new(HistoryType::Retracted, retraction.at, result.round, message);
            entry.actor = Some(retraction.actor.clone());
            entry.comment = Some(retraction.reason.clone());
            entry.related = Some(result.uuid);
            history.push(entry);
        } else if let Some(later) = result.superseded_by {
            let did = "replaced the result that held it";
            history.push(HistoryEntry::by_agent(
                HistoryType::Superseded,
                &review.results[later],
                did,
            ));
        }
    }
    history
}

fn declarations(review: &Review, timeline: &Timeline) -> Vec<HistoryEntry> {
    let mut history = Vec::new();
    for &id in &timeline.declarations {
        let statement = &review.declarations[id].statement;
        let result = review.result_of_declaration(id);
        let did = format!("declared it {}", statement.claim);
        let mut entry = HistoryEntry::by_agent(HistoryType::Declared, result, &did);
        if !statement.note.is_empty() {
            entry.comment = Some(statement.note.clone());
        }
        history.push(entry);
    }
    history
}

fn status_change(review: &Review, transition: &Transition, is_first: bool) -> HistoryEntry {
    let kind = match transition.to {
        Status::Open if is_first => HistoryType::Opened,
        Status::Open => HistoryType::Reopened,
        Status::Fixed => HistoryType::Fixed,
        Status::Absent => HistoryType::Absent,
        Status::Dismissed => HistoryType::Dismissed,
    };
    let because = |why: &str| {
        let message = format!("{kind}: {why}");
        let entry = HistoryEntry::new(kind, transition.at, transition.round, message);
        HistoryEntry { reason: transition.dismissal, ..entry }
    };
    let mut entry = match transition.cause {
        Cause::Action(id) => action_entry(review, &review.actions[id]),
        Cause::Report if is_first => because("it was reported"),
        Cause::Report => because("it was reported again"),
        Cause::Declaration(id) => {
            because(&format!("{} said so", review.result_of_declaration(id).agent))
        }
        Cause::Silence => because("its agents reviewed again and did not repeat it"),
        Cause::SameCodeAs(round) => because(&format!("the code is again that of round {round}")),
        Cause::RuleEnded => because("no suppression rule covers it any more"),
        Cause::Rule(id) => {
            let mut entry = because("a suppression rule covers it");
            entry.related = Some(id);
            if let Some(rule) = find_rule(review, id) {
                entry.actor = Some(rule.created_by.clone());
                entry.comment = rule.comment.clone();
            }
            entry
        }
    };
    entry.at = transition.at;
    entry.status = Some(transition.to);
    entry
}

fn resemblance(review: &Review, finding: FindingId) -> Option<HistoryEntry> {
    let finding = &review.findings[finding];
    let other = super::finding::resembled(review, finding)?;
    let message = format!("it resembles the dismissed {other}, but may be another problem");
    let entry =
        HistoryEntry::new(HistoryType::Resembles, finding.opened_at, finding.first_round, message);
    Some(HistoryEntry { related: Some(other), ..entry })
}

fn find_rule(review: &Review, id: Uuid) -> Option<&Suppression> {
    review.rounds.iter().flat_map(|round| &round.suppressions).find(|rule| rule.id == id)
}

/// A change of severity has no time of its own, so it gets that of its round's last result.
fn severity_changes(review: &Review, finding: FindingId) -> Vec<HistoryEntry> {
    let timeline = &review.findings[finding].timeline;
    let mut history = Vec::new();
    for (before, after) in timeline.steps.iter().zip(timeline.steps.iter().skip(1)) {
        // A person's own change is told by their action.
        let is_chosen = |action: &Action| {
            let Triage::SetSeverity { severity, .. } = action.triage else { return false };
            severity == after.severity && action.finding == finding && action.round == after.round
        };
        if before.severity == after.severity || review.actions.iter().any(is_chosen) {
            continue;
        }
        let results = review.results.iter().filter(|result| result.round == after.round);
        let Some(at) = results.map(|result| result.at).max() else { continue };
        let message = format!("its severity went from {} to {}", before.severity, after.severity);
        let mut entry = HistoryEntry::new(HistoryType::SeverityChanged, at, after.round, message);
        entry.severity = Some(after.severity);
        history.push(entry);
    }
    history
}

/// What people did to the finding, or to those merged into it, without changing its status.
fn other_actions(review: &Review, finding: FindingId) -> Vec<HistoryEntry> {
    let transitions = &review.findings[finding].timeline.transitions;
    let is_part = |other: FindingId| review.follow_merges(other) == finding;
    let mut history = Vec::new();
    for (id, action) in review.actions.iter_enumerated() {
        let is_receiver = action.triage.regrouping().is_some_and(|(into, _)| is_part(into));
        if !is_part(action.finding) && !is_receiver {
            continue;
        }
        if !transitions.iter().any(|transition| transition.cause == Cause::Action(id)) {
            history.push(action_entry(review, action));
        }
    }
    history
}

fn action_entry(review: &Review, action: &Action) -> HistoryEntry {
    let own_uuid = review.findings[action.finding].uuid;
    let entry = |kind, did: &str| HistoryEntry::by_person(kind, action, did);
    match action.triage {
        Triage::Dismiss { reason, remember, .. } => {
            let scope = if remember { ", for later reviews too" } else { "" };
            let did = format!("dismissed it as {reason}{scope}");
            HistoryEntry { reason: Some(reason), ..entry(HistoryType::Dismissed, &did) }
        }
        Triage::Forget => {
            entry(HistoryType::Forgotten, "had its dismissal forgotten for later reviews")
        }
        Triage::Recall(Recall { reason, memory, review: ref origin, .. }) => {
            let did = format!(
                "dismissed the same problem as {reason} in review {origin}, as {memory}, \
                 and that is remembered"
            );
            HistoryEntry {
                reason: Some(reason),
                related: Some(memory),
                ..entry(HistoryType::Dismissed, &did)
            }
        }
        Triage::Lapse => {
            let message = "reopened: the dismissal that it rested on has been forgotten".to_owned();
            HistoryEntry::new(HistoryType::Reopened, action.at, action.round, message)
        }
        Triage::Fix => entry(HistoryType::Fixed, "marked it fixed"),
        Triage::Reopen => entry(HistoryType::Reopened, "reopened it"),
        Triage::Hold { severity } => HistoryEntry {
            severity: Some(severity),
            ..entry(HistoryType::SeverityChanged, &format!("kept it {severity}"))
        },
        Triage::SetSeverity { severity, .. } => HistoryEntry {
            severity: Some(severity),
            ..entry(HistoryType::SeverityChanged, &format!("made it {severity}"))
        },
        Triage::Comment => entry(HistoryType::Commented, "commented"),
        Triage::Merge { into, .. } => {
            let did = format!("merged {own_uuid} into {}", review.findings[into].uuid);
            HistoryEntry { related: Some(own_uuid), ..entry(HistoryType::Merged, &did) }
        }
        Triage::Split { into, .. } => {
            let new_uuid = review.findings[into].uuid;
            let did = format!("split {new_uuid} off {own_uuid}");
            HistoryEntry { related: Some(new_uuid), ..entry(HistoryType::Split, &did) }
        }
    }
}
