//! Warnings about what a result did, or failed to do, that its sender may not have meant.

use rustc_hash::FxHashSet;

use crate::model::{Finding, FindingId, Records, ResultId, Review, Status, Warning, WarningCode};
use crate::text::{count, quote};

/// How many findings or declarations the warnings name.
const MAX_NAMED: usize = 100;

/// `review` holds the result, and the rules have run on it.
pub fn warnings(
    review: &Review,
    result: ResultId,
    findings_before: &Records<FindingId, Finding>,
) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if review.results.iter().any(|old| old.superseded_by == Some(result)) {
        warnings.push(superseded(review, result, findings_before));
    }
    warnings.extend(resemblances(review, findings_before));
    let new = &review.results[result];
    if !new.failed() {
        warnings.extend(unresolved_declarations(review, result));
        return warnings;
    }
    let has_success = review
        .results
        .iter()
        .any(|old| old.stands() && old.reviewer() == new.reviewer() && old.round == new.round);
    if has_success && new.stated_verdict.is_none() {
        let message =
            "this failure is recorded, and the agent's successful result in the round still stands";
        warnings.push(Warning::new(WarningCode::NotSuperseded, "", message));
    }
    warnings
}

/// Names the findings that left the lists together with the earlier result.
fn superseded(
    review: &Review,
    result: ResultId,
    findings_before: &Records<FindingId, Finding>,
) -> Warning {
    let mut gone = Vec::new();
    for (id, before) in findings_before.iter_enumerated() {
        if before.listed && !review.findings[id].listed {
            gone.push(id);
        }
    }
    let mut message = String::from("this replaces the agent's earlier result in the round");
    if !gone.is_empty() {
        let mut names = Vec::new();
        for &id in gone.iter().take(MAX_NAMED) {
            let headline = quote(&review.lead(id).entry.headline());
            names.push(format!("{} {headline}", review.findings[id].uuid));
        }
        let findings = count(gone.len(), "finding");
        message += &format!("; {findings} rested on it alone and left: {}", names.join(", "));
    }
    let kept =
        review.findings.iter().filter(|finding| rests_on_replaced_run(review, finding, result));
    let kept = kept.count();
    if kept > 0 {
        let findings = count(kept, "finding");
        message += &format!("; a re-run does not take back the {findings} that it did not repeat");
    }
    Warning::new(WarningCode::Superseded, "", message)
}

fn rests_on_replaced_run(review: &Review, finding: &Finding, new: ResultId) -> bool {
    let is_replaced = |&id| review.result_of(id).superseded_by == Some(new);
    finding.status == Status::Open && finding.timeline.kept_reports.iter().any(is_replaced)
}

/// Names the dismissed findings that the result's new ones are like.
fn resemblances(review: &Review, findings_before: &Records<FindingId, Finding>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for finding in review.findings.iter().skip(findings_before.len()) {
        if let Some(dismissed) = finding.resembles
            && warnings.len() < MAX_NAMED
        {
            let message = format!(
                "this resembles the dismissed finding {} {}, but may be another problem, so it \
                 stays open; merge them with keep_status if they are one",
                review.findings[dismissed].uuid,
                quote(&review.lead(dismissed).entry.headline()),
            );
            let pointer = &review.occurrences[finding.lead].entry.pointer;
            warnings.push(Warning::new(WarningCode::ResemblesDismissed, pointer, message));
        }
    }
    warnings
}

fn unresolved_declarations(review: &Review, result: ResultId) -> Vec<Warning> {
    let resolved: FxHashSet<_> =
        review.findings.iter().flat_map(|finding| &finding.timeline.declarations).collect();
    let mut warnings = Vec::new();
    for (id, declaration) in review.declarations.iter_enumerated() {
        if declaration.result != result || resolved.contains(&id) {
            continue;
        }
        if warnings.len() == MAX_NAMED {
            break;
        }
        let statement = &declaration.statement;
        let name = quote(&statement.reference);
        let message =
            format!("{name} does not name exactly one finding of an earlier round, so far");
        warnings.push(Warning::new(
            WarningCode::UnresolvedDeclaration,
            &statement.pointer,
            message,
        ));
    }
    warnings
}
