//! What a write decided, as the record keeps it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use super::{EventType, Note};
use crate::ledger::Ledger;
use crate::model::*;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ReviewState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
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
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FindingChange {
    pub id: Uuid,
    pub status: Status,
    pub severity: Severity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dismissal: Option<Dismissal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub closed_at: Option<Time>,
    /// Empty once it is no longer listed.
    pub steps: Vec<RecordedStep>,
}

/// Round, change, severity and lead occurrence.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct RecordedStep(u32, Change, Severity, Seq);

impl From<RecordedStep> for Step {
    fn from(RecordedStep(round, change, severity, lead): RecordedStep) -> Self {
        Self { round, change, severity, lead }
    }
}

/// Reads a write's changes off the ledger, and adds their words to its note.
pub fn describe(ledger: &Ledger, kind: EventType, note: &mut Note) -> Changes {
    let Ledger { rounds, results, findings, actions, .. } = ledger;
    let sizes = Sizes {
        rounds: rounds.len(),
        results: results.len(),
        findings: findings.len(),
        actions: actions.len(),
    };
    let mut changes = Changes { sizes: Some(sizes), ..Changes::default() };
    let mut detail = |name: &str, before: Option<serde_json::Value>, after: serde_json::Value| {
        if before.unwrap_or_default() != after && kind != EventType::TextRedacted {
            note.details.insert(name.to_owned(), after);
        }
    };
    for (_, before, after) in ledger.header.changes() {
        changes.state =
            Some(after.state).filter(|&state| before.is_none_or(|before| before.state != state));
        changes.verdict = Some(after.verdict)
            .filter(|&verdict| before.is_none_or(|before| before.verdict != verdict));
        detail("title", before.map(|review| json!(review.title)), json!(after.title));
        detail("url", before.map(|review| json!(review.url)), json!(after.url));
        detail("author", before.map(|review| json!(review.author)), json!(after.author));
    }
    for (_, before, after) in rounds.changes() {
        detail("commit", before.map(|round| json!(round.commit)), json!(after.commit));
        detail("agents", before.map(|round| json!(round.plan.agents)), json!(after.plan.agents));
        if before.is_none_or(|before| before.outcome != after.outcome) {
            let Outcome { verdict, complete, converged, ref reasons } = after.outcome;
            note.reasons.insert(after.number, reasons.clone());
            let reasons = reasons.iter().map(|reason| reason.code).collect();
            changes.rounds.push(RoundChange {
                number: after.number,
                verdict,
                complete,
                converged,
                reasons,
            });
        }
    }
    let mut touched: Vec<_> = findings.changes().map(|(at, ..)| at).collect();
    touched.extend(ledger.occurrences.changes().map(|(_, _, occurrence)| occurrence.finding));
    touched.sort_unstable();
    touched.dedup();
    for finding in touched.into_iter().map(|at| &findings[at]) {
        let Finding { uuid: id, status, severity, dismissal, closed_at, .. } = *finding;
        let steps = finding
            .timeline
            .steps
            .iter()
            .map(|step| RecordedStep(step.round, step.change, step.severity, step.lead));
        changes.findings.push(FindingChange {
            id,
            status,
            severity,
            dismissal,
            closed_at,
            steps: steps.collect(),
        });
    }
    changes
}
