use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{FindingView, ResultSummary, RoundSummary};
use crate::ledger::Ledger;
use crate::model::*;

/// A finding as it stood at the end of a round.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RoundFinding {
    #[serde(flatten)]
    pub finding: FindingView,
    /// One that closed in an earlier round keeps the change that closed it.
    pub change: Change,
}

impl RoundFinding {
    /// By severity, file and line.
    pub fn order(&self) -> (Reverse<Severity>, &str, u32, uuid::Uuid) {
        (Reverse(self.finding.severity), &self.finding.file, self.finding.line, self.finding.id)
    }
}

/// Every finding that had been reported by the end of a round, in order.
pub fn findings_in(ledger: &Ledger, round: &Round) -> Vec<RoundFinding> {
    let (members, counted, renames) = (ledger.members(), ledger.counted(), ledger.renames());
    let in_round = ledger.findings.iter().zip(members).filter_map(|(finding, members)| {
        let step = finding.timeline.in_round(round.number)?;
        let (lead, last_round) =
            (&ledger.occurrences[step.lead].entry, ledger.result_of(step.lead).round);
        let reporters =
            members.into_iter().filter(|&at| counted[at]).map(|at| ledger.result_of(at));
        let mut agents: Vec<_> = reporters
            .filter(|result| result.round <= round.number)
            .map(|result| result.agent.clone())
            .collect();
        agents.sort_unstable();
        agents.dedup();
        let (status, file) =
            (step.change.status(), renames.follow(&lead.file, last_round, round.number).to_owned());
        let moves = &finding.timeline.moves
            [..finding.timeline.moves.partition_point(|change| change.round <= round.number)];
        let closing = moves.iter().rev().take_while(|change| change.to != Status::Open).last();
        let is_closed = status != Status::Open;
        let then = FindingView {
            key: result::key(&file, lead.line, &lead.category),
            status,
            reason: moves
                .last()
                .map_or(finding.dismissal, |last| last.dismissal)
                .filter(|_| is_closed),
            severity: step.severity,
            closed_at: closing.map(|change| change.at).or(finding.closed_at).filter(|_| is_closed),
            in_diff: round.diff.as_ref().map(|diff| diff.contains(&file, lead.line, lead.end_line)),
            file,
            agents,
            last_round,
            ..FindingView::new(&ledger.project, &ledger.review().name, finding, lead)
        };
        Some(RoundFinding { finding: then, change: step.change })
    });
    let mut findings: Vec<_> = in_round.collect();
    findings.sort_by(|a, b| a.order().cmp(&b.order()));
    findings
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
    pub fn of(ledger: &Ledger, round: &Round) -> Self {
        let own = (0..ledger.results.len()).filter(|&at| ledger.results[at].round == round.number);
        let (mut results, superseded_results): (Vec<_>, _) = own
            .map(|at| ResultSummary::of(ledger, at))
            .partition(|result| result.superseded_by.is_none());
        results.sort_by(|a, b| a.agent.cmp(&b.agent));
        Self {
            project: ledger.project.clone(),
            review: ledger.review().name.clone(),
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
            stats: RoundStats::of(ledger, round.number, &results),
            results,
            superseded_results,
            findings: findings_in(ledger, round),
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
    fn of(ledger: &Ledger, round: u32, results: &[ResultSummary]) -> Self {
        let mut stats = Self {
            per_agent: results.iter().map(|result| (result.agent.clone(), 0)).collect(),
            per_severity: Severity::ALL.iter().map(|severity| (severity.to_string(), 0)).collect(),
            ..Self::default()
        };
        let counted = ledger.counted();
        for mut reports in ledger.members() {
            reports.retain(|&at| counted[at] && ledger.result_of(at).round == round);
            let Some(&first) = reports.first() else { continue };
            let mut highest = ledger.occurrences[first].entry.severity;
            for &at in &reports {
                stats.escalations += usize::from(ledger.occurrences[at].entry.severity > highest);
                highest = highest.max(ledger.occurrences[at].entry.severity);
                *stats.per_agent.entry(ledger.result_of(at).agent.clone()).or_default() += 1;
            }
            stats.reported += reports.len();
            stats.unique += 1;
            stats.overlap += usize::from(
                reports
                    .iter()
                    .any(|&at| ledger.result_of(at).agent != ledger.result_of(first).agent),
            );
            *stats.per_severity.entry(highest.to_string()).or_default() += 1;
        }
        Self { duplicates: stats.reported - stats.unique, ..stats }
    }
}
