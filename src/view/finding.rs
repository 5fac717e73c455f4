//! A finding, alone or with its occurrences and history.

use std::collections::BTreeMap;

use arcstr::ArcStr;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{HistoryEntry, OccurrenceView, Precedent, history};
use crate::lifecycle::{CountedOccurrences, remembered_dismissals};
use crate::model::{
    Confidence, Dismissal, Entry, Finding, FindingId, Review, Severity, Status, finding_key,
};

/// One problem in a review. Its words are those of its most severe occurrence in the last round
/// that reported it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct FindingView {
    pub id: Uuid,
    pub project: String,
    pub review: String,
    #[schema(example = "main.go:42:security")]
    pub key: String,
    pub status: Status,
    /// Why it is dismissed.
    pub reason: Option<Dismissal>,
    pub severity: Severity,
    pub category: String,
    /// Empty where no agent named one.
    pub file: String,
    /// 0 means the whole file.
    pub line: u32,
    pub end_line: u32,
    pub title: String,
    #[schema(value_type = String)]
    pub description: ArcStr,
    #[schema(value_type = String)]
    pub suggestion: ArcStr,
    pub confidence: Option<Confidence>,
    pub scope: Option<String>,
    pub verify: Option<String>,
    pub see_verbose: Option<bool>,
    pub local_id: Option<String>,
    pub agents: Vec<String>,
    pub first_round: u32,
    pub last_round: u32,
    pub opened_at: DateTime<Utc>,
    pub closed_at: Option<DateTime<Utc>>,
    /// Null without a diff.
    pub in_diff: Option<bool>,
    pub out_of_scope: bool,
    pub high_risk: bool,
    /// It rests only on superseded or retracted results, and is in no list or count.
    pub superseded: bool,
}

impl FindingView {
    pub fn new(project: &str, review: &str, finding: &Finding, lead: &Entry) -> Self {
        Self {
            id: finding.uuid,
            project: project.to_owned(),
            review: review.to_owned(),
            key: finding_key(&finding.file, lead.line, &lead.category),
            status: finding.status,
            reason: finding.dismissal,
            severity: finding.severity,
            category: lead.category.clone(),
            file: finding.file.clone(),
            line: lead.line,
            end_line: lead.end_line,
            title: lead.headline().into_owned(),
            description: lead.description.clone(),
            suggestion: lead.suggestion.clone(),
            confidence: lead.confidence,
            scope: lead.scope.clone(),
            verify: lead.verify.clone(),
            see_verbose: lead.see_verbose,
            local_id: lead.local_id.clone(),
            agents: finding.agents.clone(),
            first_round: finding.first_round,
            last_round: finding.last_round,
            opened_at: finding.opened_at,
            closed_at: finding.closed_at,
            in_diff: finding.in_diff,
            out_of_scope: finding.out_of_scope,
            high_risk: finding.high_risk,
            superseded: !finding.listed,
        }
    }

    pub fn of(review: &Review, finding: FindingId) -> Self {
        let lead = &review.lead(finding).entry;
        Self::new(&review.project, &review.header.name, &review.findings[finding], lead)
    }

    pub fn place(&self) -> String {
        place(&self.file, self.line)
    }
}

/// The UUID of the finding that one resembles, unless the two have been merged since.
pub(super) fn resembled(review: &Review, finding: &Finding) -> Option<Uuid> {
    let uuid = review.findings[review.follow_merges(finding.resembles?)].uuid;
    if uuid == finding.uuid { None } else { Some(uuid) }
}

/// `src/a.rs:10`, `src/a.rs`, or nothing.
pub fn place(file: &str, line: u32) -> String {
    if line == 0 || file.is_empty() { file.to_owned() } else { format!("{file}:{line}") }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct FindingDetail {
    #[serde(flatten)]
    pub finding: FindingView,
    /// A dismissed finding that this one was like when it arrived, but not surely the same as.
    pub resembles: Option<Uuid>,
    /// Its dismissal holds in later reviews too.
    pub remembered: bool,
    /// The same problem in earlier reviews, the best match first. Empty with `as_of`.
    pub precedents: Vec<Precedent>,
    /// One of its precedents was fixed and merged.
    pub regression: bool,
    /// Those that count, by round. Superseded ones are in `history`, and in their results.
    pub occurrences: Vec<OccurrenceView>,
    /// Oldest first.
    pub history: Vec<HistoryEntry>,
}

impl FindingDetail {
    pub fn of(review: &Review, finding: FindingId) -> Self {
        let counted = CountedOccurrences::of(review);
        let mut members = review.occurrences.of_finding(finding).to_vec();
        members.sort_by_key(|&member| counted.round_of(member));
        // A finding that is no longer listed has no occurrence that counts, so it shows them all.
        let is_listed = review.findings[finding].listed;
        let shown = members.iter().filter(|&&member| counted.counts(member) || !is_listed);
        Self {
            finding: FindingView::of(review, finding),
            resembles: resembled(review, &review.findings[finding]),
            remembered: remembered_dismissals(review).contains_key(&finding),
            precedents: Vec::new(),
            regression: false,
            occurrences: shown.map(|member| OccurrenceView::of(review, member.id)).collect(),
            history: history::of(review, finding, &members),
        }
    }

    /// What each agent said in the last round in which it reported the finding, the latest first.
    pub fn latest_reports(&self) -> Vec<&OccurrenceView> {
        let mut last_rounds = BTreeMap::new();
        let mut reports = Vec::new();
        for report in self.occurrences.iter().rev() {
            if *last_rounds.entry(&report.agent).or_insert(report.round) == report.round {
                reports.push(report);
            }
        }
        reports
    }

    pub fn with_precedents(self, precedents: Vec<Precedent>) -> Self {
        let regression = precedents.iter().any(|precedent| precedent.regression);
        Self { precedents, regression, ..self }
    }
}
