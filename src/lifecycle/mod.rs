//! Statuses and verdicts, as a function of results, grouping, triage and settings.
//!
//! The rounds are replayed by number, so the order in which results arrived leaves no trace.
//! `docs/lifecycle.md` states the rules.

mod checkpoint;
mod counted;
mod coverage;
mod declarations;
mod gaps;
mod gating;
mod hindsight;
mod marks;
mod memories;
mod merge;
mod overrides;
mod replay;
mod reporters;
mod round_context;
mod stances;
mod supersession;
mod suppression;
mod testimony;
mod track;
mod verdict;

use std::sync::Arc;

pub use self::checkpoint::Checkpoint;
pub use self::counted::CountedOccurrences;
pub use self::coverage::coverage_of_findings;
pub use self::hindsight::with_hindsight;
pub use self::marks::Marks;
pub use self::memories::{memories, remembered_dismissals, resting_on, standing_dismissals};
pub use self::merge::{MergeClaim, merge_record};
pub use self::overrides::{override_for, why_override_ended};
pub use self::supersession::supersede;
use self::verdict::Judgement;
pub use self::verdict::require_agents;
use crate::model::{CodeVersions, Outcome, Review, Status, Time};

/// Runs the rules, and brings the findings, the rounds' outcomes and the header up to date.
pub fn settle(review: &mut Review) {
    settle_from(review, &mut None);
}

/// Gives what [`settle`] gives, and skips the rounds before a checkpoint where that still holds.
/// Leaves the checkpoint from which the next write can start.
pub fn settle_from(review: &mut Review, checkpoint: &mut Option<Arc<Checkpoint>>) {
    let code = CodeVersions::of(review);
    let settled = replay::replay(review, &code, checkpoint.as_deref());
    for (id, finding) in settled.findings.into_iter_enumerated() {
        review.findings.replace(id, finding);
    }
    for (id, Judgement { outcome, held_back_by }) in settled.judgements {
        let round = &review.rounds[id];
        if round.outcome != outcome || round.held_back_by.as_ref() != Some(&held_back_by) {
            let round = review.rounds.edit(id);
            round.outcome = outcome;
            round.held_back_by = Some(held_back_by);
        }
    }
    summarise(review);
    debug_assert!(checkpoint.is_none() || is_settled(review), "a checkpoint changed an outcome");
    if let Some(progress) = settled.progress {
        *checkpoint = Some(Arc::new(Checkpoint::new(progress, review.clone(), code)));
    }
}

fn is_settled(review: &Review) -> bool {
    let mut afresh = review.clone();
    settle(&mut afresh);
    afresh.findings.changes_since(&review.findings).is_empty()
        && afresh.rounds.changes_since(&review.rounds).is_empty()
}

/// Sets the fields of the header that sum up the rest of the review.
pub fn summarise(review: &mut Review) {
    let mut starts: Vec<Time> = Vec::new();
    let mut ends: Vec<Time> = Vec::new();
    for result in review.results.iter().filter(|result| result.is_current()) {
        starts.push(result.at);
        ends.push(result.at);
    }
    let mut total_findings = 0;
    let mut open_findings = 0;
    for finding in review.findings.iter().filter(|finding| finding.listed) {
        total_findings += 1;
        if finding.status == Status::Open {
            open_findings += 1;
        }
        starts.push(finding.opened_at);
        if let Some(last) = finding.timeline.transitions.last() {
            ends.push(last.at);
        }
    }
    let verdict = match review.latest_round() {
        Some(round) => round.outcome.verdict,
        None => Outcome::UNDECIDED.verdict,
    };
    let header = &mut review.header;
    header.verdict = verdict;
    header.total_findings = total_findings;
    header.open_findings = open_findings;
    header.started_at = starts.into_iter().min().unwrap_or(header.created_at);
    header.active_at = ends.into_iter().max().unwrap_or(header.created_at);
}
