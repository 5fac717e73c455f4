//! An in-toto statement of how a review's code was judged.
//!
//! It holds names, ids, hashes and enums, and nothing that an agent or a person wrote. So it can be
//! handed to anybody, and no redaction has to reach it.

use serde_json::{Value, json};

use crate::audit::Chain;
use crate::error::{Error, Result};
use crate::lifecycle::{MergeClaim, merge_record};
use crate::model::{Cause, MergeRecord, Position, Review, Time, Triage, names};
use crate::view::MergeView;

pub const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
pub const PREDICATE_TYPE: &str = "urn:reviewdb:review:v1";

/// It is about `commit`, or else about what was merged, or else about the latest round. What was
/// merged is shown as it stood then, so that no later result improves on it.
pub fn statement(review: &Review, chain: &Chain, commit: Option<&str>, now: Time) -> Result<Value> {
    let merge = review.header.merge.as_ref();
    let at_merge = merge.filter(|merge| match commit {
        Some(commit) => merge.judged_commit().is_some_and(|it| names::same_commit(it, commit)),
        None => true,
    });
    if let Some(commit) = commit
        && at_merge.is_none()
        && review.round_of_commit(commit).is_none()
    {
        return Err(Error::NotFound(format!("commit {commit} has not been reviewed")));
    }
    let claim = MergeClaim { at: now, commit, actor: "", recorded_at: now };
    let judged = at_merge.cloned().unwrap_or_else(|| merge_record(review, claim));
    let round = judged.round.map(|number| review.round(Some(number))).transpose()?;
    let commit = judged.judged_commit();

    let name = format!("{}#{}", review.project, review.header.name);
    let mut subjects = vec![json!({"name": name, "digest": {"sha256": chain.head}})];
    if let Some(commit) = commit.filter(|commit| names::is_whole_hash(commit)) {
        let digest = json!({"gitCommit": commit.to_ascii_lowercase()});
        subjects.insert(0, json!({"name": review.project, "digest": digest}));
    }
    let open = judged
        .open
        .iter()
        .map(|&(id, severity)| json!({"finding": review.findings[id].uuid, "severity": severity}));
    Ok(json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": subjects,
        "predicateType": PREDICATE_TYPE,
        "predicate": {
            "project": review.project,
            "review": review.header.name,
            "attested_at": now,
            "judged": if at_merge.is_some() { "at_merge" } else { "now" },
            "commit": commit,
            "round": judged.round,
            "verdict": judged.verdict,
            "complete": judged.complete,
            "overridden": judged.overridden.is_some(),
            "expected_agents": round.map(|round| round.expected_agents()),
            "open_findings": open.collect::<Value>(),
            "results": results(review),
            "dismissals": dismissals(review),
            "decisions": decisions(review),
            "overrides": overrides(review),
            "merge": merge.map(without_words),
            "chain": {"id": chain.id, "events": chain.length, "head": chain.head},
        },
    }))
}

fn results(review: &Review) -> Vec<Value> {
    let mut results = Vec::new();
    for (id, result) in review.results.iter_enumerated() {
        let merge = review.header.merge.as_ref();
        results.push(json!({
            "id": result.uuid,
            "round": result.round,
            "agent": result.agent,
            "part": result.part,
            "model": result.model,
            "sha256": result.sha256,
            "stated_verdict": result.stated_verdict,
            "failed": result.failed(),
            "superseded": result.superseded_by.is_some(),
            "retracted_by": result.retraction.as_ref().map(|retraction| &retraction.actor),
            "submitted_by": result.submitted_by,
            "received_at": result.received_at,
            "after_merge": merge.is_some_and(|merge| id.index() >= merge.results_seen),
        }));
    }
    results
}

/// Every time that a finding was dismissed, by a person, a memory or a rule, even if it is no longer.
fn dismissals(review: &Review) -> Vec<Value> {
    let mut dismissals = Vec::new();
    for action in review.actions.iter() {
        let (reason, by) = match &action.triage {
            Triage::Dismiss { reason, .. } => (reason, "person"),
            Triage::Recall(recall) => (&recall.reason, "memory"),
            _ => continue,
        };
        let finding = review.findings[action.finding].uuid;
        let actor = &action.actor;
        let at = action.at;
        dismissals.push(
            json!({"finding": finding, "reason": reason, "by": by, "actor": actor, "at": at}),
        );
    }
    for finding in review.findings.iter() {
        for transition in &finding.timeline.transitions {
            let Cause::Rule(id) = transition.cause else { continue };
            let mut rules = review.rounds.iter().flat_map(|round| &round.suppressions);
            dismissals.push(json!({
                "finding": finding.uuid,
                "reason": transition.dismissal,
                "by": "rule",
                "actor": rules.find(|rule| rule.id == id).map(|rule| &rule.created_by),
                "at": transition.at,
            }));
        }
    }
    dismissals
}

/// What else people decided that can change a verdict.
fn decisions(review: &Review) -> Vec<Value> {
    let mut decisions = Vec::new();
    for action in review.actions.iter() {
        let (kind, severity) = match &action.triage {
            Triage::Fix => ("fixed", None),
            Triage::Reopen => ("reopened", None),
            Triage::SetSeverity { severity, .. } => ("severity", Some(severity)),
            Triage::Merge { .. } => ("merged", None),
            Triage::Split { .. } => ("split", None),
            _ => continue,
        };
        decisions.push(json!({
            "finding": review.findings[action.finding].uuid,
            "kind": kind,
            "severity": severity,
            "actor": action.actor,
            "at": action.at,
        }));
    }
    decisions
}

/// The last one of each round.
fn overrides(review: &Review) -> Vec<Value> {
    let mut overrides = Vec::new();
    for (_, round) in review.rounds_by_number() {
        let Some(decision) = &round.overridden else { continue };
        overrides.push(json!({
            "round": round.number,
            "verdict": decision.verdict,
            "actor": decision.actor,
            "at": decision.at,
            "lifted_by": decision.lifted_by,
        }));
    }
    overrides
}

fn without_words(merge: &MergeRecord) -> Value {
    let mut view = json!(MergeView::from(merge.clone()));
    if let Some(decision) = view["override"].as_object_mut() {
        decision.shift_remove("reason");
    }
    view
}
