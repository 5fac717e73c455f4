//! Which of a review's dismissals are remembered.

use std::collections::BTreeMap;
use std::sync::Arc;

use uuid::Uuid;

use crate::model::{
    Action, ActionId, Entry, FindingId, Memory, OccurrenceId, Position, RememberedReport, Review,
    Status, Triage,
};
use crate::text::prefix;

/// How many of a finding's reports a memory holds. These are its latest.
const MAX_REPORTS: usize = 4;
/// Memories are read for every result in their files, so they are kept small.
const MAX_TEXT_BYTES: usize = 8_192;
const MAX_EXTRA_BYTES: usize = 256;

/// The actions by which findings are dismissed now.
pub fn standing_dismissals(review: &Review) -> BTreeMap<FindingId, ActionId> {
    let stands = |&(finding, _): &(FindingId, ActionId)| {
        let stored = &review.findings[finding];
        // A decision outlasts the result that held the finding.
        stored.status == Status::Dismissed || (!stored.listed && stored.merged_into.is_none())
    };
    review.last_dismissals().into_iter().filter(stands).collect()
}

/// The findings that are dismissed by one of these memories, each with the action that says so.
pub fn resting_on(review: &Review, memories: &[Uuid]) -> BTreeMap<FindingId, ActionId> {
    if memories.is_empty() {
        return BTreeMap::new();
    }
    let mut dismissals = standing_dismissals(review);
    dismissals.retain(|_, &mut action| match &review.actions[action].triage {
        Triage::Recall(recall) => memories.contains(&recall.memory),
        _ => false,
    });
    dismissals
}

/// The dismissals that were to be remembered, still stand, and have not been forgotten.
pub fn remembered_dismissals(review: &Review) -> BTreeMap<FindingId, ActionId> {
    let mut remembered = BTreeMap::new();
    for (finding, action) in standing_dismissals(review) {
        if matches!(review.actions[action].triage, Triage::Dismiss { remember: true, .. }) {
            remembered.insert(finding, action);
        }
    }
    for (id, action) in review.actions.iter_enumerated() {
        if action.triage == Triage::Forget
            && remembered.get(&action.finding).is_some_and(|&it| it < id)
        {
            remembered.remove(&action.finding);
        }
    }
    remembered
}

pub fn memories(review: &Review) -> BTreeMap<FindingId, Memory> {
    let remembered = remembered_dismissals(review);
    let mut memories = BTreeMap::new();
    if remembered.is_empty() {
        return memories;
    }
    let mut lineages = BTreeMap::new();
    for action in review.actions.iter() {
        if let Triage::Recall(recall) = &action.triage {
            lineages.insert(action.finding, recall.lineage);
        }
    }
    for (id, action) in remembered {
        let Action { triage, results_seen, comment, actor, at, .. } = &review.actions[action];
        let &Triage::Dismiss { reason, up_to, .. } = triage else { continue };
        let members = review.occurrences.of_finding(id).iter().rev();
        let seen = members.filter(|it| it.result.index() < *results_seen).take(MAX_REPORTS);
        let reports: Vec<_> = seen.map(|it| remembered_report(review, it.id)).collect();
        if reports.is_empty() {
            continue;
        }
        let finding = &review.findings[id];
        let memory = Memory {
            id: finding.uuid,
            lineage: lineages.get(&id).copied().unwrap_or(finding.uuid),
            review: review.header.name.clone(),
            file: finding.file.clone(),
            reason,
            up_to,
            comment: comment.clone(),
            actor: actor.clone(),
            at: *at,
            reports,
        };
        memories.insert(id, memory);
    }
    memories
}

fn remembered_report(review: &Review, id: OccurrenceId) -> RememberedReport {
    let entry = &review.occurrences[id].entry;
    let result = review.result_of(id);
    let round = review.round(Some(result.round)).ok();
    let diff = round.and_then(|round| round.diff.as_ref());
    let is_short =
        |value: &serde_json::Value| value.as_str().is_some_and(|it| it.len() <= MAX_EXTRA_BYTES);
    let extra = entry.extra.iter().filter(|(_, value)| is_short(value));
    RememberedReport {
        // These are the fields that sameness reads.
        entry: Entry {
            local_id: entry.local_id.clone(),
            severity: entry.severity,
            category: entry.category.clone(),
            file: entry.file.clone(),
            line: entry.line,
            title: prefix(&entry.title, MAX_TEXT_BYTES).into(),
            description: prefix(&entry.description, MAX_TEXT_BYTES).into(),
            suggestion: prefix(&entry.suggestion, MAX_TEXT_BYTES).into(),
            extra: Arc::new(extra.map(|(key, value)| (key.clone(), value.clone())).collect()),
            ..Entry::blank(String::new())
        },
        agent: result.agent.clone(),
        is_from_tool: result.format.is_of_tool(),
        commit: round.and_then(|round| round.commit.clone()),
        diff: diff.and_then(|diff| Some((diff.document?, diff.file(&entry.file)?.path.clone()))),
    }
}
