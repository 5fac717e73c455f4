//! How one review stands.
//!
//! These structs are stored, so a change to their fields needs a migration that rebuilds digests.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Review, ReviewState, Status, Verdict};

#[derive(Serialize, Deserialize)]
pub struct OutcomeDigest {
    pub started_at_micros: i64,
    /// The verdict's position in `Verdict::ALL`.
    pub verdict: u8,
    /// `None` until the first round is complete.
    pub first_round_approved: Option<bool>,
    /// The first round that was approved. `None` unless the review's own verdict is approval.
    pub approved_in_round: Option<u32>,
    /// These two are never read. They stay because postcard decodes by position.
    is_merged: bool,
    has_open_findings: bool,
    /// Each distinct fix, in order, with the number of findings that share it.
    pub fixes: Vec<(Fix, u32)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fix {
    pub at_micros: i64,
    pub seconds_open: u64,
}

impl OutcomeDigest {
    pub fn of(review: &Review) -> Self {
        let header = &review.header;
        Self {
            started_at_micros: header.started_at.timestamp_micros(),
            verdict: header.verdict as u8,
            first_round_approved: first_round_approved(review),
            approved_in_round: approved_in_round(review),
            is_merged: header.state == ReviewState::Merged,
            has_open_findings: header.open_findings > 0,
            fixes: count_fixes(review),
        }
    }
}

fn first_round_approved(review: &Review) -> Option<bool> {
    let outcome = &review.rounds.iter().min_by_key(|round| round.number)?.outcome;
    if outcome.complete { Some(outcome.verdict == Verdict::Approved) } else { None }
}

fn approved_in_round(review: &Review) -> Option<u32> {
    if review.header.verdict != Verdict::Approved {
        return None;
    }
    let approved = review.rounds.iter().filter(|round| round.outcome.verdict == Verdict::Approved);
    approved.map(|round| round.number).min()
}

fn count_fixes(review: &Review) -> Vec<(Fix, u32)> {
    let mut counts: BTreeMap<Fix, u32> = BTreeMap::new();
    for finding in review.findings.iter() {
        if finding.status == Status::Fixed
            && let Some(closed_at) = finding.closed_at
        {
            let fix = Fix {
                at_micros: closed_at.timestamp_micros(),
                seconds_open: (closed_at - finding.opened_at).num_seconds() as u64,
            };
            *counts.entry(fix).or_default() += 1;
        }
    }
    counts.into_iter().collect()
}
