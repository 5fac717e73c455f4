//! Corrects the grouping that matching chose: a person merges two findings, or splits one.

use rustc_hash::FxHashMap;
use uuid::Uuid;

use super::triage::{add_action, check_listed, is_remembered, note_on};
use super::{Context, Draft};
use crate::error::{Error, Fault, Result};
use crate::lifecycle::{self, CountedOccurrences};
use crate::matching;
use crate::model::{EventType, Finding, FindingId, Note, OccurrenceId, Review, Status, Triage};

/// The finding that a merge's `into` names.
pub fn merge_target(review: &Review, into: Uuid) -> Result<FindingId> {
    match review.findings_by_uuid().get(&into) {
        Some(&target) => Ok(target),
        None => Err(Error::invalid("/into", format!("{into} is not a finding of the same review"))),
    }
}

/// What a merge keeps of a target that is dismissed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keep {
    Nothing,
    /// It stays dismissed, which dismisses what is merged into it.
    Dismissal,
    /// It also stays remembered, if it was.
    Memory,
}

/// Moves every occurrence of one finding into another.
pub fn merge(
    draft: &mut Draft,
    finding: FindingId,
    target: FindingId,
    keep: Keep,
    reason: Option<&str>,
    context: &Context,
) -> Result<()> {
    if finding == target {
        return Err(Error::invalid("/into", "a finding cannot be merged into itself"));
    }
    let source = draft.review.follow_merges(finding);
    if source == target {
        // The two have been merged already, so this is a retry.
        return Ok(());
    }
    check_listed(&draft.review, source)?;
    check_listed(&draft.review, target)?;
    let source_before = draft.review.findings[source].clone();
    let target_before = draft.review.findings[target].clone();
    let was_remembered = is_remembered(&draft.review, target);

    let occurrences = draft.review.occurrences_of_finding(source);
    draft.review.occurrences.regroup(&occurrences, target);
    draft.review.findings.edit(source).merged_into = Some(target);
    add_action(draft, source, Triage::Merge { into: target, occurrences }, reason, context)?;

    lifecycle::settle(&mut draft.review);
    let comment = format!("after the merge of {}", source_before.uuid);
    let merged = &draft.review.findings[target];
    let corrections = match target_before.dismissal {
        Some(reason) if keep != Keep::Nothing => {
            let up_to = merged.severity.max(source_before.severity);
            vec![Triage::Dismiss {
                reason,
                up_to,
                remember: was_remembered && keep == Keep::Memory,
            }]
        }
        _ => corrections(&source_before, &target_before, merged),
    };
    for triage in corrections {
        add_action(draft, target, triage, Some(&comment), context)?;
    }
    let reason = reason.map(str::to_owned);
    let note = Note { reason, ..note_on(&draft.review, &[source, target]) };
    draft.finish(EventType::FindingMerged, note, context);
    Ok(())
}

/// A merged finding is open if either part was, and no less severe than its open parts. Replaying
/// their joint history can give something else, which these actions put right.
fn corrections(source: &Finding, target: &Finding, merged: &Finding) -> Vec<Triage> {
    let open_parts = [source, target].into_iter().filter(|part| part.status == Status::Open);
    let gravest_open = open_parts.map(|part| part.severity).max();
    let mut corrections = Vec::new();
    if let Some(severity) = gravest_open {
        if severity > merged.severity {
            corrections.push(Triage::Hold { severity });
        }
        if merged.status != Status::Open {
            corrections.push(Triage::Reopen);
        }
    } else if merged.status == Status::Open {
        if let Some(reason) = target.dismissal.or(source.dismissal) {
            corrections.push(Triage::Dismiss { reason, up_to: merged.severity, remember: false });
        } else if source.status == Status::Fixed || target.status == Status::Fixed {
            corrections.push(Triage::Fix);
        }
    }
    corrections
}

/// Makes a new finding of some of a finding's occurrences, and gives the new one.
pub fn split(
    draft: &mut Draft,
    finding: FindingId,
    occurrence_uuids: &[Uuid],
    reason: Option<&str>,
    context: &Context,
) -> Result<FindingId> {
    let source = draft.review.follow_merges(finding);
    check_listed(&draft.review, source)?;
    let members = draft.review.occurrences_of_finding(source);
    let mut occurrences = find_among(&draft.review, &members, occurrence_uuids)?;

    let counted = CountedOccurrences::of(&draft.review);
    let leaving = occurrences.iter().filter(|&&id| counted.contains(id)).count();
    let all = members.iter().filter(|&&id| counted.contains(id)).count();
    if leaving == 0 || leaving == all {
        let message = "name at least one current occurrence, and leave at least one";
        return Err(Error::invalid("/occurrences", message));
    }

    // A split that would leave nothing behind is one between rounds, and moves only what it names.
    let followers = matching::reports_that_follow(&draft.review, &members, &occurrences);
    if leaving + followers.iter().filter(|&&id| counted.contains(id)).count() < all {
        occurrences.extend(followers);
        occurrences.sort_unstable();
    }

    let new = draft.review.findings.push(Finding::unsettled((context.new_uuid)(), occurrences[0]));
    draft.review.occurrences.regroup(&occurrences, new);
    add_action(draft, source, Triage::Split { into: new, occurrences }, reason, context)?;
    let reason = reason.map(str::to_owned);
    let note = Note { reason, ..note_on(&draft.review, &[source, new]) };
    draft.finish(EventType::FindingSplit, note, context);
    Ok(new)
}

/// The members with these UUIDs, each once and in order of arrival.
fn find_among(
    review: &Review,
    members: &[OccurrenceId],
    uuids: &[Uuid],
) -> Result<Vec<OccurrenceId>> {
    let by_uuid: FxHashMap<Uuid, OccurrenceId> =
        members.iter().map(|&id| (review.occurrences[id].uuid, id)).collect();
    let mut found = Vec::new();
    let mut faults = Vec::new();
    for (index, uuid) in uuids.iter().enumerate() {
        match by_uuid.get(uuid) {
            Some(&id) => found.push(id),
            None => {
                let message = format!("{uuid} is not an occurrence of this finding");
                faults.push(Fault::new(format!("/occurrences/{index}"), message));
            }
        }
    }
    Error::unless_empty(faults)?;
    found.sort_unstable();
    found.dedup();
    Ok(found)
}
