//! A round: its verdict, its results, and the findings as they stood at its end.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FindingView, ResultSummary};
use crate::lifecycle::CountedOccurrences;
use crate::model::{
    Change, Finding, Mode, OccurrenceId, Outcome, Renames, Review, Round, Settings, Severity,
    Status, Step, Word, finding_key,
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

/// A finding as it stood at the end of a round.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RoundFinding {
    #[serde(flatten)]
    pub finding: FindingView,
    /// One that closed in an earlier round keeps the change that closed it.
    pub change: Change,
}

impl RoundFinding {
    /// The order of a round's findings: by severity, file and line.
    pub fn order(&self) -> (Reverse<Severity>, &str, u32, uuid::Uuid) {
        (Reverse(self.finding.severity), &self.finding.file, self.finding.line, self.finding.id)
    }
}

/// Every finding that had been reported by the end of a round, in order.
pub fn findings_in(review: &Review, round: &Round) -> Vec<RoundFinding> {
    let counted = CountedOccurrences::of(review);
    let renames = review.renames();
    let mut findings = Vec::new();
    for (id, members) in review.occurrences_by_finding().into_iter_enumerated() {
        let finding = &review.findings[id];
        let Some(step) = finding.timeline.in_round(round.number) else { continue };
        let mut agents = Vec::new();
        for member in members {
            let result = review.result_of(member);
            if counted.contains(member) && result.round <= round.number {
                agents.push(result.agent.as_str());
            }
        }
        agents.sort_unstable();
        agents.dedup();
        let mut view = view_at_step(review, round, &renames, finding, step);
        view.agents = agents.into_iter().map(str::to_owned).collect();
        findings.push(RoundFinding { finding: view, change: step.change });
    }
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    findings
}

/// A finding with the words, the place and the status that it had at the end of a round.
fn view_at_step(
    review: &Review,
    round: &Round,
    renames: &Renames,
    finding: &Finding,
    step: Step,
) -> FindingView {
    let lead = &review.occurrences[step.lead].entry;
    let last_round = review.result_of(step.lead).round;
    let file = renames.follow(&lead.file, last_round, round.number);
    let mut view = FindingView {
        key: finding_key(file, lead.line, &lead.category),
        status: step.change.status(),
        severity: step.severity,
        file: file.to_owned(),
        last_round,
        in_diff: round.diff.as_ref().map(|diff| diff.contains(file, lead.line, lead.end_line)),
        ..FindingView::new(&review.project, &review.header.name, finding, lead)
    };
    if view.status == Status::Open {
        view.reason = None;
        view.closed_at = None;
    } else if let Some(last) = finding.timeline.transitions_until(round.number).last() {
        view.reason = last.dismissal;
        view.closed_at = finding.timeline.closed_at(round.number).or(finding.closed_at);
    }
    view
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
    /// The project's, when the round opened.
    pub settings: Settings,
    pub opened_at: DateTime<Utc>,
    /// By agent.
    pub results: Vec<ResultSummary>,
    pub superseded_results: Vec<ResultSummary>,
    pub findings: Vec<RoundFinding>,
    /// For the rest of `findings`.
    pub next_cursor: Option<String>,
    pub stats: RoundStats,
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
        let mut results = Vec::new();
        let mut superseded_results = Vec::new();
        for (id, result) in review.results.iter_enumerated() {
            if result.round != round.number {
                continue;
            }
            if result.is_current() {
                results.push(ResultSummary::of(review, id));
            } else {
                superseded_results.push(ResultSummary::of(review, id));
            }
        }
        results.sort_by(|a, b| a.agent.cmp(&b.agent));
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
            settings: round.settings.clone(),
            opened_at: round.opened_at,
            stats: RoundStats::of(review, round.number, &results),
            results,
            superseded_results,
            findings: findings_in(review, round),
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
        for mut reports in review.occurrences_by_finding() {
            reports.retain(|&id| counted.contains(id) && review.result_of(id).round == round);
            stats.add_finding(review, &reports);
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
