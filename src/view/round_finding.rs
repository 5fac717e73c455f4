//! The findings of a review as they stood at the end of one round.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use typed_index_collections::{TiVec, ti_vec};
use utoipa::ToSchema;
use uuid::Uuid;

use super::FindingView;
use super::finding::resembled;
use crate::lifecycle::CountedOccurrences;
use crate::matching::are_two_problems;
use crate::model::{
    Change, CodeVersions, Entry, Finding, FindingId, Member, OccurrenceId, ResultId, Review, Round,
    Severity, Status, Step, finding_key,
};
use crate::text::repeats_title;

/// How many different things are shown of one finding, besides its lead.
const MAX_OTHER_REPORTS: usize = 20;

/// A finding as it stood at the end of a round.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RoundFinding {
    #[serde(flatten)]
    pub finding: FindingView,
    /// One that closed in an earlier round keeps the change that closed it.
    pub change: Change,
    /// It is open, and keeps this round from being approved.
    #[serde(default)]
    pub holds_back: bool,
    /// A dismissed finding that this one was like when it arrived, but not surely the same as.
    #[serde(default)]
    pub resembles: Option<Uuid>,
    /// Its reports that say something else than the lead.
    #[serde(default)]
    pub other_reports: Vec<OtherReport>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct OtherReport {
    pub occurrence_id: Uuid,
    pub agent: String,
    pub severity: Severity,
    pub title: String,
    pub description: String,
    pub suggestion: String,
}

/// How a finding stands, beside how it stood in the round before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    New,
    StillOpen,
    Fixed,
    Dismissed,
}

impl Progress {
    /// `None` for a finding that had closed by the round before.
    pub fn of(now: Status, before: Option<Status>) -> Option<Self> {
        match (now, before) {
            (Status::Open, Some(Status::Open)) => Some(Self::StillOpen),
            (Status::Open, _) => Some(Self::New),
            // An approval may rest on a dismissal, so those stay in sight.
            (Status::Dismissed, _) => Some(Self::Dismissed),
            (Status::Fixed | Status::Absent, None | Some(Status::Open)) => Some(Self::Fixed),
            (Status::Fixed | Status::Absent, Some(_)) => None,
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::New => "New",
            Self::StillOpen => "Still open",
            Self::Fixed => "Fixed since the last round",
            Self::Dismissed => "Dismissed",
        }
    }
}

impl OtherReport {
    /// The title and the description, each said once.
    pub fn text(&self) -> String {
        if repeats_title(&self.description, &self.title) {
            self.description.clone()
        } else if self.description.is_empty() {
            self.title.clone()
        } else {
            format!("{}: {}", self.title.trim_end_matches('.'), self.description)
        }
    }
}

/// The order of a round's findings: by severity, file and line.
pub type Order<'a> = (Reverse<Severity>, &'a str, u32, Uuid);

/// Every finding that had been reported by the end of a round, in order.
pub fn findings_in(review: &Review, round: &Round) -> Vec<RoundFinding> {
    findings_after(review, round, None, usize::MAX)
}

/// So many of a round's findings, from after a place in their order.
pub fn findings_after(
    review: &Review,
    round: &Round,
    after: Option<Order>,
    limit: usize,
) -> Vec<RoundFinding> {
    let counted = CountedOccurrences::of(review);
    let renames = review.renames();
    let mut ordered = Vec::new();
    for (id, finding) in review.findings.iter_enumerated() {
        let Some(step) = counted.step_in(id, round.number) else { continue };
        let lead = &review.occurrences[step.lead].entry;
        let file = renames.follow(&lead.file, review.result_of(step.lead).round, round.number);
        let order = (Reverse(step.severity), file, lead.line, finding.uuid);
        if Some(order) > after {
            ordered.push((order, id, step));
        }
    }
    ordered.sort_unstable_by_key(|&(order, ..)| order);

    let still_said = results_that_still_speak(review, round.number);
    // A finding's reports are read only from the earliest result that can still count.
    let first_still_said = still_said.position(|&it| it).unwrap_or(review.results.next_id());
    let first_results: FxHashMap<u32, ResultId> =
        review.results.iter_enumerated().rev().map(|(id, result)| (result.round, id)).collect();
    let mut findings = Vec::new();
    for ((_, file, ..), id, step) in ordered.into_iter().take(limit) {
        let finding = &review.findings[id];
        let is_so_far = |&member: &Member| counted.round_of(member) <= round.number;
        let lead_round = review.result_of(step.lead).round;
        let first = first_results[&lead_round].min(first_still_said);
        let standing = counted.of_finding_from(id, first).filter(is_so_far);
        let standing =
            standing.filter(|&it| still_said[it.result] || counted.round_of(it) == lead_round);
        let mut view = view_at_step(review, round, file, finding, step);
        view.agents = agents_among(review, finding, counted.of_finding(id).filter(is_so_far));
        findings.push(RoundFinding {
            change: step.change,
            holds_back: holds_back(round, id, &view),
            resembles: resembled(review, finding),
            other_reports: other_reports(review, step.lead, standing),
            finding: view,
        });
    }
    findings
}

fn holds_back(round: &Round, id: FindingId, finding: &FindingView) -> bool {
    match &round.held_back_by {
        Some(findings) => findings.binary_search(&id).is_ok(),
        // 0.1.0 did not record them, so the severity has to tell.
        None => finding.status == Status::Open && round.settings.holds_back(finding.severity),
    }
}

fn agents_among(
    review: &Review,
    finding: &Finding,
    members: impl Iterator<Item = Member>,
) -> Vec<String> {
    let mut agents = BTreeSet::new();
    for member in members {
        agents.insert(&review.results[member.result].agent);
        if agents.len() == finding.agents.len() {
            break;
        }
    }
    agents.into_iter().cloned().collect()
}

/// `standing` are the finding's reports that no later review has replaced.
fn other_reports(
    review: &Review,
    lead: OccurrenceId,
    standing: impl Iterator<Item = Member>,
) -> Vec<OtherReport> {
    let mut others = Vec::new();
    let mut shown: Vec<&Entry> = vec![&review.occurrences[lead].entry];
    for Member { id, .. } in standing.filter(|member| member.id != lead) {
        let occurrence = &review.occurrences[id];
        let entry = &occurrence.entry;
        if others.len() < MAX_OTHER_REPORTS
            && shown.iter().all(|known| are_two_problems(entry, known))
        {
            shown.push(entry);
            others.push(OtherReport {
                occurrence_id: occurrence.uuid,
                agent: review.result_of(id).agent.clone(),
                severity: entry.severity,
                title: entry.headline().into_owned(),
                description: entry.description.to_string(),
                suggestion: entry.suggestion.to_string(),
            });
        }
    }
    others
}

/// For each result, whether it is of a round's code, or else its reviewer's last word up to then.
fn results_that_still_speak(review: &Review, round: u32) -> TiVec<ResultId, bool> {
    let code = CodeVersions::of(review);
    let mut still_speaks = ti_vec![false; review.results.len()];
    let mut last_answers = BTreeMap::new();
    for (id, result) in review.results.iter_enumerated().rev() {
        let last_answer = last_answers.entry(result.reviewer()).or_insert(0);
        still_speaks[id] = *last_answer <= result.round || code.are_same(result.round, round);
        if result.round <= round && result.stands() {
            *last_answer = result.round.max(*last_answer);
        }
    }
    still_speaks
}

/// A finding with the words, the place and the status that it had at the end of a round.
fn view_at_step(
    review: &Review,
    round: &Round,
    file: &str,
    finding: &Finding,
    step: Step,
) -> FindingView {
    let lead = &review.occurrences[step.lead].entry;
    let last_round = review.result_of(step.lead).round;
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
