//! How reviews end, and how long that takes.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calendar::{Calendar, RangePosition};
use super::digest::decode;
use super::figures::{Rate, Samples, Spread};
use crate::error::Result;
use crate::model::{Review, ReviewState, Status, Verdict, Word};

/// Nobody changes code and has it reviewed again in less.
const MIN_SECONDS_TO_FIX: u64 = 10;

#[derive(Debug, Serialize, ToSchema)]
pub struct ReviewStats {
    pub total: ReviewFigures,
    pub points: Vec<ReviewPoint>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReviewPoint {
    pub start: NaiveDate,
    #[serde(flatten)]
    pub figures: ReviewFigures,
}

/// A review counts where it started, and a fix where it happened.
#[derive(Debug, Serialize, ToSchema)]
pub struct ReviewFigures {
    pub reviews: u64,
    pub verdicts: VerdictCounts,
    /// Of the reviews whose first round is complete.
    pub first_round_approval: Rate,
    pub rounds_to_approval: Spread,
    pub seconds_to_fix: Spread,
    /// The same without fixes of under ten seconds, which come of results that had no date.
    pub seconds_to_dated_fix: Spread,
    /// Of the merged reviews, as each stood at its merge.
    pub merged_with_open_findings: Rate,
}

#[derive(Debug, Clone, Default, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct VerdictCounts {
    pub approved: u64,
    pub changes_needed: u64,
    pub blocking: u64,
}

/// How one review stands. It is stored, so its fields must not change.
#[derive(Serialize, Deserialize)]
pub(super) struct OutcomeDigest {
    started_at_micros: i64,
    /// The verdict's position in `Verdict::ALL`.
    verdict: u8,
    /// `None` until the first round is complete.
    first_round_approved: Option<bool>,
    /// The first round that was approved. `None` unless the review's own verdict is approval.
    approved_in_round: Option<u32>,
    /// These two only keep their places. The record of the merge says how it stood then.
    is_merged: bool,
    has_open_findings: bool,
    /// Each distinct fix, in order, with the number of findings that share it.
    fixes: Vec<(Fix, u32)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Fix {
    at_micros: i64,
    seconds_open: u64,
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

/// What the statistics take from the record of a merge.
#[derive(Clone, Copy)]
pub struct Merged {
    pub has_open_findings: bool,
}

/// Adds up the digests of the kind `Outcome`.
pub struct ReviewStatsBuilder {
    calendar: Calendar,
    whole_range: ReviewTotals,
    buckets: Vec<ReviewTotals>,
}

impl ReviewStatsBuilder {
    pub fn new(calendar: Calendar) -> Self {
        let buckets = vec![ReviewTotals::default(); calendar.starts.len()];
        Self { calendar, whole_range: ReviewTotals::default(), buckets }
    }

    pub fn add(&mut self, body: &[u8], merge: Option<Merged>) -> Result<()> {
        let digest: OutcomeDigest = decode(body)?;
        if let RangePosition::InBucket(bucket) = self.calendar.locate(digest.started_at_micros) {
            self.whole_range.add_review(&digest, merge);
            self.buckets[bucket].add_review(&digest, merge);
        }
        for (fix, findings) in &digest.fixes {
            if let RangePosition::InBucket(bucket) = self.calendar.locate(fix.at_micros) {
                self.whole_range.add_fix(fix, *findings);
                self.buckets[bucket].add_fix(fix, *findings);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> ReviewStats {
        let mut points = Vec::with_capacity(self.buckets.len());
        for (start, totals) in self.calendar.starts.into_iter().zip(self.buckets) {
            points.push(ReviewPoint { start, figures: totals.into_figures() });
        }
        ReviewStats { total: self.whole_range.into_figures(), points }
    }
}

#[derive(Clone, Default)]
struct ReviewTotals {
    reviews: u64,
    verdicts: VerdictCounts,
    complete_first_rounds: u64,
    approved_first_rounds: u64,
    merged: u64,
    merged_with_open_findings: u64,
    rounds_to_approval: Samples,
    seconds_to_fix: Samples,
    seconds_to_dated_fix: Samples,
}

impl ReviewTotals {
    fn add_review(&mut self, digest: &OutcomeDigest, merge: Option<Merged>) {
        self.reviews += 1;
        match Verdict::ALL[usize::from(digest.verdict)] {
            Verdict::Approved => self.verdicts.approved += 1,
            Verdict::ChangesNeeded => self.verdicts.changes_needed += 1,
            Verdict::Blocking => self.verdicts.blocking += 1,
        }
        if let Some(is_approved) = digest.first_round_approved {
            self.complete_first_rounds += 1;
            if is_approved {
                self.approved_first_rounds += 1;
            }
        }
        if let Some(merge) = merge {
            self.merged += 1;
            if merge.has_open_findings {
                self.merged_with_open_findings += 1;
            }
        }
        if let Some(round) = digest.approved_in_round {
            self.rounds_to_approval.add(round.into());
        }
    }

    fn add_fix(&mut self, fix: &Fix, findings: u32) {
        self.seconds_to_fix.add_repeated(fix.seconds_open, findings.into());
        if fix.seconds_open >= MIN_SECONDS_TO_FIX {
            self.seconds_to_dated_fix.add_repeated(fix.seconds_open, findings.into());
        }
    }

    fn into_figures(self) -> ReviewFigures {
        ReviewFigures {
            reviews: self.reviews,
            verdicts: self.verdicts,
            first_round_approval: Rate::new(self.approved_first_rounds, self.complete_first_rounds),
            rounds_to_approval: self.rounds_to_approval.into_spread(),
            seconds_to_fix: self.seconds_to_fix.into_spread(),
            seconds_to_dated_fix: self.seconds_to_dated_fix.into_spread(),
            merged_with_open_findings: Rate::new(self.merged_with_open_findings, self.merged),
        }
    }
}
