//! What a write to a review decided, as its event keeps it. `past` reads this back.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use crate::model::{
    DeclarationId, Diff, Dismissal, EventType, Finding, FindingId, NewEvent, Note, OccurrenceId,
    ReasonCode, RecordChange, Review, ReviewState, Round, Severity, Status, Step, Time, Transition,
    Verdict,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ReviewState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The verdict that this replaced, where the review had a round.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_verdict: Option<Verdict>,
    pub rounds: Vec<RoundChange>,
    pub findings: Vec<FindingChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sizes: Option<Sizes>,
}

/// How many records the review held after the write.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Sizes {
    pub rounds: usize,
    pub results: usize,
    pub findings: usize,
    pub actions: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RoundChange {
    pub number: u32,
    pub verdict: Verdict,
    pub complete: bool,
    pub converged: bool,
    pub reasons: Vec<ReasonCode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held_back_by: Option<Vec<FindingId>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FindingChange {
    pub id: Uuid,
    pub status: Status,
    /// Its status before, where it was listed. Events of version 1 lack this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_status: Option<Status>,
    pub severity: Severity,
    /// Its severity before, where it was listed with another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_severity: Option<Severity>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dismissal: Option<Dismissal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed_at: Option<Time>,
    /// Its lead, where a round has repeated it since its last step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<OccurrenceId>,
    /// This is empty once the finding is no longer listed.
    pub steps: Vec<Step>,
}

impl FindingChange {
    pub fn is_listed(&self) -> bool {
        !self.steps.is_empty()
    }
}

/// The histories of findings as a write found them, where it changed them.
pub type PreviousTimelines = BTreeMap<FindingId, PreviousTimeline>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PreviousTimeline {
    pub transitions: PreviousList<Transition>,
    pub declarations: PreviousList<DeclarationId>,
    pub kept_reports: PreviousList<OccurrenceId>,
}

/// A list as it was: so many items from the start of the new list, and then these. Most writes
/// only add to a history, so this stays small however long the history grows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PreviousList<T>(usize, Vec<T>);

impl<T: Clone + PartialEq> PreviousList<T> {
    fn new(before: &[T], after: &[T]) -> Self {
        let shared = before.iter().zip(after).take_while(|(old, new)| old == new).count();
        Self(shared, before[shared..].to_vec())
    }

    pub fn restore(&self, list: &mut Vec<T>) {
        list.truncate(self.0);
        list.extend_from_slice(&self.1);
    }
}

/// Compares a review before and after a write. Free text goes into the event's note, where it can
/// be redacted.
pub fn describe(
    before: &Review,
    after: &Review,
    event: &mut NewEvent,
) -> (Changes, PreviousTimelines) {
    let sizes = Sizes {
        rounds: after.rounds.len(),
        results: after.results.len(),
        findings: after.findings.len(),
        actions: after.actions.len(),
    };
    let mut changes = Changes { sizes: Some(sizes), ..Changes::default() };
    if !before.is_stored() || before.header.state != after.header.state {
        changes.state = Some(after.header.state);
    }
    let is_complete = |review: &Review| review.latest_round().map(|round| round.outcome.complete);
    // The first verdict is news, and so is one that was provisional and now stands.
    let is_news = matches!(
        (is_complete(before), is_complete(after)),
        (None, Some(_)) | (Some(false), Some(true))
    );
    if !before.is_stored() || is_news || before.header.verdict != after.header.verdict {
        changes.verdict = Some(after.header.verdict);
        changes.previous_verdict = before.latest_round().map(|_| before.header.verdict);
    }
    // A redaction rewrites the notes of earlier events. Its own must not keep what was erased.
    if event.event_type != EventType::TextRedacted {
        note_texts(before, after, &mut event.note);
    }
    for RecordChange { before, after, .. } in after.rounds.changes_since(&before.rounds) {
        let differs = |before: &Round| {
            before.outcome != after.outcome || before.held_back_by != after.held_back_by
        };
        if before.is_none_or(differs) {
            changes.rounds.push(round_change(after));
            event.note.reasons.insert(after.number, after.outcome.reasons.clone());
        }
    }

    let mut touched = BTreeSet::new();
    let mut previous = PreviousTimelines::new();
    for change in after.findings.changes_since(&before.findings) {
        touched.insert(change.id);
        let Some(Finding { timeline: old, .. }) = change.before else { continue };
        let new = &change.after.timeline;
        if old.transitions != new.transitions
            || old.declarations != new.declarations
            || old.kept_reports != new.kept_reports
        {
            let timeline = PreviousTimeline {
                transitions: PreviousList::new(&old.transitions, &new.transitions),
                declarations: PreviousList::new(&old.declarations, &new.declarations),
                kept_reports: PreviousList::new(&old.kept_reports, &new.kept_reports),
            };
            previous.insert(change.id, timeline);
        }
    }
    for change in after.occurrences.changes_since(&before.occurrences) {
        touched.insert(change.after.finding);
    }
    for id in touched {
        changes.findings.push(finding_change(before.findings.get(id), &after.findings[id]));
    }
    (changes, previous)
}

/// Notes the new titles, commits and expected agents, and what a round had before.
fn note_texts(before: &Review, after: &Review, note: &mut Note) {
    note_detail(note, "title", before.header.title.as_ref(), after.header.title.as_ref());
    note_detail(note, "url", before.header.url.as_ref(), after.header.url.as_ref());
    note_detail(note, "author", before.header.author.as_ref(), after.header.author.as_ref());
    for RecordChange { before, after, .. } in after.rounds.changes_since(&before.rounds) {
        let old_commit = before.and_then(|round| round.commit.as_ref());
        let old_agents = before.and_then(|round| round.plan.agents.as_ref());
        note_detail(note, "commit", old_commit, after.commit.as_ref());
        note_detail(note, "agents", old_agents, after.plan.agents.as_ref());
        let Some(before) = before else { continue };
        if before.plan != after.plan {
            note.previous_plan = Some(before.plan.clone());
        }
        if before.diff != after.diff {
            // The hash is left out, as it would outlive a redaction of the text that it covers.
            note.previous_diff =
                before.diff.clone().map(|diff| Diff { content_hash: None, ..diff });
        }
        if before.overridden != after.overridden {
            note.previous_override = before.overridden.clone();
        }
    }
}

fn note_detail<T: Serialize + PartialEq>(
    note: &mut Note,
    name: &str,
    before: Option<&T>,
    after: Option<&T>,
) {
    if before != after {
        note.details.insert(name.to_owned(), json!(after));
    }
}

fn round_change(round: &Round) -> RoundChange {
    let outcome = &round.outcome;
    RoundChange {
        number: round.number,
        verdict: outcome.verdict,
        complete: outcome.complete,
        converged: outcome.converged,
        reasons: outcome.reasons.iter().map(|reason| reason.code).collect(),
        held_back_by: round.held_back_by.clone(),
    }
}

fn finding_change(before: Option<&Finding>, finding: &Finding) -> FindingChange {
    let before = before.filter(|before| before.listed);
    let last_step = finding.timeline.steps.last();
    FindingChange {
        id: finding.uuid,
        status: finding.status,
        previous_status: before.map(|before| before.status),
        previous_severity: before.map(|it| it.severity).filter(|&it| it != finding.severity),
        severity: finding.severity,
        dismissal: finding.dismissal,
        closed_at: finding.closed_at,
        lead: last_step.filter(|step| step.lead != finding.lead).map(|_| finding.lead),
        steps: finding.timeline.steps.clone(),
    }
}
