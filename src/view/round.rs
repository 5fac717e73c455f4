//! A round: its verdict, its results, and the findings as they stood at its end.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FindingView, ResultSummary, RoundFinding, findings_in};
use crate::lifecycle::{self, CountedOccurrences};
use crate::model::{
    CodeVersions, FindingId, Mode, OccurrenceId, Outcome, Review, Round, Settings, Severity,
    Status, Verdict, Word,
};

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RoundSummary {
    pub number: u32,
    pub commit: Option<String>,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl RoundSummary {
    pub fn of(round: &Round) -> Self {
        Self { number: round.number, commit: round.commit.clone(), outcome: round.outcome.clone() }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RoundView {
    pub project: String,
    pub review: String,
    #[serde(flatten)]
    pub summary: RoundSummary,
    /// The agents expected: the round's, else the project's.
    pub agents: Vec<String>,
    pub base_branch: Option<String>,
    pub mode: Option<Mode>,
    pub concurrency: Option<u32>,
    /// The files reviewed: those declared, else the diff's.
    pub files: Option<Vec<String>>,
    pub assignments: BTreeMap<String, Vec<String>>,
    pub has_diff: bool,
    /// The lowest round on the same code, where that is an earlier one.
    #[serde(default)]
    pub same_code_as: Option<u32>,
    /// The round's own override, even one that has ended, or else an earlier one that still holds.
    #[serde(default, rename = "override")]
    pub overridden: Option<OverrideView>,
    /// The project's, when the round opened.
    pub settings: Settings,
    pub opened_at: DateTime<Utc>,
    /// By agent.
    pub results: Vec<ResultSummary>,
    pub superseded_results: Vec<ResultSummary>,
    #[serde(default)]
    pub retracted_results: Vec<ResultSummary>,
    pub findings: Vec<RoundFinding>,
    /// For the rest of `findings`.
    pub next_cursor: Option<String>,
    pub stats: RoundStats,
}

/// A person's verdict.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct OverrideView {
    pub verdict: Verdict,
    pub reason: String,
    pub actor: String,
    pub at: DateTime<Utc>,
    /// The round in which it was given.
    pub round: u32,
    /// Why it no longer holds. Null while it does.
    pub ended: Option<String>,
}

impl OverrideView {
    pub fn of(review: &Review, round: &Round) -> Option<Self> {
        if round.overridden.is_none() && !round.outcome.is_overridden() {
            return None;
        }
        let code = CodeVersions::of(review);
        let (source, decision) = lifecycle::override_for(review, &code, round)?;
        let mut ended = None;
        if !round.outcome.is_overridden() {
            // An earlier round's override is shown only where it has a say in this one.
            if source.number != round.number {
                return None;
            }
            ended = Some(lifecycle::why_override_ended(review, round, decision));
        }
        Some(Self {
            verdict: decision.verdict,
            reason: decision.reason.clone(),
            actor: decision.actor.clone(),
            at: decision.at,
            round: source.number,
            ended,
        })
    }
}

/// Of what this round's results reported.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct RoundStats {
    /// Occurrences.
    pub reported: usize,
    /// Findings.
    pub unique: usize,
    pub duplicates: usize,
    /// Duplicates that raised a finding's severity.
    pub escalations: usize,
    /// Findings that several agents reported.
    pub overlap: usize,
    /// Occurrences.
    pub per_agent: BTreeMap<String, usize>,
    /// Findings.
    pub per_severity: BTreeMap<String, usize>,
}

impl RoundView {
    pub fn of(review: &Review, round: &Round) -> Self {
        Self::with_findings(review, round, findings_in(review, round))
    }

    pub fn with_findings(review: &Review, round: &Round, findings: Vec<RoundFinding>) -> Self {
        let mut results = Vec::new();
        let mut superseded_results = Vec::new();
        let mut retracted_results = Vec::new();
        for (id, result) in review.results.iter_enumerated() {
            if result.round != round.number {
                continue;
            }
            if result.is_current() {
                results.push(ResultSummary::of(review, id));
            } else if result.retraction.is_some() {
                retracted_results.push(ResultSummary::of(review, id));
            } else {
                superseded_results.push(ResultSummary::of(review, id));
            }
        }
        results.sort_by(|a, b| (&a.agent, &a.part).cmp(&(&b.agent, &b.part)));
        Self {
            project: review.project.clone(),
            review: review.header.name.clone(),
            summary: RoundSummary::of(round),
            agents: round.expected_agents().to_vec(),
            base_branch: round.plan.base_branch.clone(),
            mode: round.plan.mode,
            concurrency: round.plan.concurrency,
            files: round.files_reviewed(),
            assignments: round.plan.assignments.clone(),
            has_diff: round.diff.is_some(),
            same_code_as: CodeVersions::of(review).earlier_round_on_code_of(round.number),
            overridden: OverrideView::of(review, round),
            settings: round.settings.clone(),
            opened_at: round.opened_at,
            stats: RoundStats::of(review, round.number, &results),
            results,
            superseded_results,
            retracted_results,
            findings,
            next_cursor: None,
        }
    }

    pub fn open_findings(&self) -> impl Iterator<Item = &FindingView> + Clone {
        self.findings
            .iter()
            .map(|listed| &listed.finding)
            .filter(|finding| finding.status == Status::Open)
    }
}

impl RoundStats {
    fn of(review: &Review, round: u32, results: &[ResultSummary]) -> Self {
        let mut stats = Self {
            per_agent: results.iter().map(|result| (result.agent.clone(), 0)).collect(),
            per_severity: Severity::ALL.iter().map(|severity| (severity.to_string(), 0)).collect(),
            ..Self::default()
        };
        let counted = CountedOccurrences::of(review);
        let mut by_finding: BTreeMap<FindingId, Vec<OccurrenceId>> = BTreeMap::new();
        for id in review.occurrences_in_round(round).filter(|&id| counted.contains(id)) {
            by_finding.entry(review.occurrences[id].finding).or_default().push(id);
        }
        for reports in by_finding.values() {
            stats.add_finding(review, reports);
        }
        stats.duplicates = stats.reported - stats.unique;
        stats
    }

    /// Counts the reports that one finding got in the round.
    fn add_finding(&mut self, review: &Review, reports: &[OccurrenceId]) {
        let Some(&first) = reports.first() else { return };
        let mut highest = review.occurrences[first].entry.severity;
        for &report in reports {
            let severity = review.occurrences[report].entry.severity;
            if severity > highest {
                highest = severity;
                self.escalations += 1;
            }
            *self.per_agent.entry(review.result_of(report).agent.clone()).or_default() += 1;
        }
        let first_agent = &review.result_of(first).agent;
        if reports.iter().any(|&id| &review.result_of(id).agent != first_agent) {
            self.overlap += 1;
        }
        self.reported += reports.len();
        self.unique += 1;
        *self.per_severity.entry(highest.to_string()).or_default() += 1;
    }
}
