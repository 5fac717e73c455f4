//! A review as it was recorded at an earlier time.
//!
//! Later events are undone, later records are dropped, and the earlier events then say what had
//! been decided. So statuses and verdicts are those of that time, even if the rules have changed.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;
use uuid::Uuid;

use super::Body;
use super::changes::Sizes;
use crate::error::{Error, Result};
use crate::lifecycle::{self, CountedOccurrences, Marks, MergeClaim};
use crate::model::names::fold_category;
use crate::model::{
    Cause, DocumentId, EventType, Finding, FindingId, MergeRecord, Note, Outcome, Plan, Position,
    ResultId, Review, ReviewState, RoundId, Time,
};

/// `events` are all of the review's own, oldest first.
pub fn review_as_of(review: &Review, events: &[(Body, Note)], time: Time) -> Result<Review> {
    let count = events.iter().take_while(|(body, _)| body.received_at <= time).count();
    review_after(review, events, count, time)
}

fn review_after(
    review: &Review,
    events: &[(Body, Note)],
    count: usize,
    time: Time,
) -> Result<Review> {
    let (earlier, later) = events.split_at(count);
    let Some(sizes) = earlier.iter().rev().find_map(|(body, _)| body.changes.sizes) else {
        let name = &review.header.name;
        return Err(Error::NotFound(format!("the review {name} did not exist at that time")));
    };

    let mut past = review.clone();
    for (body, note) in later.iter().rev() {
        undo(&mut past, body, note);
    }
    drop_later_records(&mut past, sizes);
    undo_retractions(&mut past, later);
    restore_header(&mut past, earlier);
    past.header.merge.take_if(|merge| merge.recorded_at > time);
    restore_rounds(&mut past, earlier, time);
    restore_verbose_texts(&mut past, earlier);

    // Any other finding is the same today as it was then.
    let changed_since: FxHashSet<Uuid> =
        later.iter().flat_map(|(body, _)| &body.changes.findings).map(|change| change.id).collect();
    let mut changed = FxHashMap::default();
    for (id, finding) in past.findings.iter_enumerated() {
        if changed_since.contains(&finding.uuid) {
            changed.insert(finding.uuid, id);
        }
    }
    restore_statuses(&mut past, earlier, &changed);
    if later.iter().any(|(body, _)| body.v == 1) {
        reconstruct_histories(&mut past, &changed);
    }
    restore_derived_fields(&mut past, &changed);
    lifecycle::summarise(&mut past);
    Ok(past)
}

/// The record of a merge that 0.1.0 noted only as a change of state.
pub fn merge_in_events(review: &Review, events: &[(Body, Note)]) -> Option<MergeRecord> {
    let is_merge = |(body, _): &(Body, Note)| body.changes.state == Some(ReviewState::Merged);
    let position = events.iter().rposition(is_merge)?;
    let (body, note) = &events[position];
    let at = body.received_at;
    let past = review_after(review, events, position + 1, at).ok()?;
    let claim = MergeClaim { at, commit: None, actor: &note.actor, recorded_at: at };
    Some(lifecycle::merge_record(&past, claim))
}

/// Puts back what one event says that its write replaced.
fn undo(review: &mut Review, body: &Body, note: &Note) {
    for (&id, previous) in &body.previous {
        let timeline = &mut review.findings.edit(id).timeline;
        previous.transitions.restore(&mut timeline.transitions);
        previous.declarations.restore(&mut timeline.declarations);
        previous.kept_reports.restore(&mut timeline.kept_reports);
    }
    let Some(round) = round_of(review, note) else { return };
    if let Some(plan) = &note.previous_plan {
        review.rounds.edit(round).plan = plan.clone();
    }
    if let Some(diff) = &note.previous_diff {
        review.rounds.edit(round).diff = Some(diff.clone());
    }
    if let Some(decision) = &note.previous_override {
        review.rounds.edit(round).overridden = Some(decision.clone());
    }
}

fn round_of(review: &Review, note: &Note) -> Option<RoundId> {
    review.find_round(note.round?)
}

fn drop_later_records(review: &mut Review, sizes: Sizes) {
    for action in review.actions.clone().iter().skip(sizes.actions).rev() {
        let Some((_, occurrences)) = action.triage.regrouping() else { continue };
        review.occurrences.regroup(occurrences, action.finding);
        review.findings.edit(action.finding).merged_into = None;
    }
    let existed = |result: ResultId| result.index() < sizes.results;
    let occurrences = review.occurrences.partition_point(|occurrence| existed(occurrence.result));
    let declarations = review.declarations.partition_point(|declared| existed(declared.result));
    review.rounds.truncate(sizes.rounds);
    review.results.truncate(sizes.results);
    review.occurrences.truncate(occurrences);
    review.declarations.truncate(declarations);
    review.findings.truncate(sizes.findings);
    review.actions.truncate(sizes.actions);
    for id in review.results.ids() {
        if review.results[id].superseded_by.is_some_and(|later| !existed(later)) {
            review.results.edit(id).superseded_by = None;
        }
    }
}

fn undo_retractions(review: &mut Review, later: &[(Body, Note)]) {
    for (body, note) in later {
        if body.event_type == EventType::ResultRetracted
            && let Some(id) =
                review.results.ids().find(|&id| Some(review.results[id].uuid) == note.result)
        {
            review.results.edit(id).retraction = None;
            lifecycle::supersede(review, id);
        }
    }
}

/// Sets a field to the value that an event gave it, if it gave it one.
fn apply_detail<T: DeserializeOwned>(field: &mut Option<T>, note: &Note, name: &str) {
    if let Some(value) = note.details.get(name) {
        *field = T::deserialize(value).ok();
    }
}

fn restore_header(review: &mut Review, events: &[(Body, Note)]) {
    let header = &mut review.header;
    header.version = events.len();
    header.title = None;
    header.url = None;
    header.author = None;
    for (body, note) in events {
        header.state = body.changes.state.unwrap_or(header.state);
        apply_detail(&mut header.title, note, "title");
        apply_detail(&mut header.url, note, "url");
        apply_detail(&mut header.author, note, "author");
    }
}

fn restore_rounds(review: &mut Review, events: &[(Body, Note)], time: Time) {
    let happened: FxHashSet<_> =
        events.iter().map(|(body, note)| (body.event_type, note.round)).collect();
    for id in review.rounds.ids() {
        let round = review.rounds.edit(id);
        if !happened.contains(&(EventType::RoundDeclared, Some(round.number))) {
            round.plan = Plan::default();
        }
        if !happened.contains(&(EventType::DiffStored, Some(round.number))) {
            round.diff = None;
        }
        round.commit = None;
        round.plan.agents = None;
        round.overridden.take_if(|decision| decision.at > time);
    }
    for (body, note) in events {
        if let Some(id) = round_of(review, note) {
            let round = review.rounds.edit(id);
            apply_detail(&mut round.commit, note, "commit");
            apply_detail(&mut round.plan.agents, note, "agents");
        }
        for change in &body.changes.rounds {
            let Some(id) = review.find_round(change.number) else { continue };
            let round = review.rounds.edit(id);
            round.held_back_by = change.held_back_by.clone();
            round.outcome = Outcome {
                verdict: change.verdict,
                complete: change.complete,
                converged: change.converged,
                reasons: note.reasons.get(&change.number).cloned().unwrap_or_default(),
            };
        }
    }
}

/// The event that stored a verbose text sealed its document, and that seal says which one it was.
fn restore_verbose_texts(review: &mut Review, events: &[(Body, Note)]) {
    let mut by_result = FxHashMap::default();
    for (body, note) in events {
        if body.event_type == EventType::VerboseStored
            && let Some(result) = note.result
            && let Some(sealed) = body.seals.get("documents")
            && let Some(&position) = sealed.keys().next()
        {
            by_result.insert(result, DocumentId::from(position));
        }
    }
    for id in review.results.ids() {
        let verbose = by_result.get(&review.results[id].uuid).copied();
        if review.results[id].verbose != verbose {
            review.results.edit(id).verbose = verbose;
        }
    }
}

fn restore_statuses(
    review: &mut Review,
    events: &[(Body, Note)],
    findings: &FxHashMap<Uuid, FindingId>,
) {
    for change in events.iter().flat_map(|(body, _)| &body.changes.findings) {
        let Some(&id) = findings.get(&change.id) else { continue };
        let finding = review.findings.edit(id);
        finding.listed = change.is_listed();
        finding.status = change.status;
        finding.severity = change.severity;
        finding.dismissal = change.dismissal;
        finding.closed_at = change.closed_at;
        finding.timeline.steps = change.steps.clone();
        // A finding that is no longer listed keeps the words that it last had.
        if let (Some(first), Some(last)) = (change.steps.first(), change.steps.last()) {
            finding.first_round = first.round;
            finding.lead = change.lead.unwrap_or(last.lead);
            finding.last_round = review.results[review.occurrences[finding.lead].result].round;
        }
    }
}

/// Events of version 1 record a finding's status in each round, but not why it changed. So the
/// rules are run on the records of that time, and believed as far as they agree with the events.
/// For a round in which they do not, the history that is stored today stands in.
fn reconstruct_histories(review: &mut Review, findings: &FxHashMap<Uuid, FindingId>) {
    let mut replayed = review.clone();
    lifecycle::settle(&mut replayed);
    let recorded = review.clone();
    let both = [&recorded, &replayed].map(CountedOccurrences::of);
    for &id in findings.values() {
        let guess = &replayed.findings[id].timeline;
        let timeline = &mut review.findings.edit(id).timeline;
        let is_recorded = |round: u32| {
            let [recorded, guessed] = both.each_ref().map(|counted| {
                let step = counted.step_in(id, round).filter(|step| step.round == round);
                step.map(|step| step.change.status())
            });
            recorded == guessed
        };
        let mut transitions = guess.transitions.clone();
        transitions.retain(|transition| is_recorded(transition.round));
        for transition in &timeline.transitions {
            if !is_recorded(transition.round) && cause_exists(&replayed, transition.cause) {
                transitions.push(*transition);
            }
        }
        transitions.sort_by_key(|transition| transition.round);
        timeline.transitions = transitions;
        timeline.kept_reports.clear();
        timeline.declarations = guess.declarations.clone();
    }
}

fn cause_exists(review: &Review, cause: Cause) -> bool {
    match cause {
        Cause::Action(id) => review.actions.get(id).is_some(),
        Cause::Declaration(id) => review.declarations.get(id).is_some(),
        _ => true,
    }
}

/// Sets the fields that follow from a finding's lead, its occurrences and its history.
fn restore_derived_fields(review: &mut Review, findings: &FxHashMap<Uuid, FindingId>) {
    let source = review.clone();
    let counted = CountedOccurrences::of(&source);
    let renames = source.renames();
    let marks = Marks::of(&source);
    for &id in findings.values() {
        let finding: &mut Finding = review.findings.edit(id);
        let members = source.occurrences_of_finding(id);
        finding.agents.clear();
        for &member in &members {
            if counted.contains(member) || !finding.listed {
                finding.agents.push(source.result_of(member).agent.clone());
            }
        }
        finding.agents.sort_unstable();
        finding.agents.dedup();
        let lead = &source.occurrences[finding.lead].entry;
        finding.last_round = source.result_of(finding.lead).round;
        finding.category = fold_category(&lead.category);
        finding.file = renames.latest(&lead.file, finding.last_round).to_owned();
        // A finding that is not listed has no history, and keeps the time of its first report.
        let first_report = members.iter().map(|&member| source.result_of(member).at).min();
        let first_transition = finding.timeline.transitions.first().map(|first| first.at);
        finding.opened_at = first_transition.or(first_report).unwrap_or(finding.opened_at);
        marks.apply(finding, lead);
    }
}
