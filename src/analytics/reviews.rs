//! How reviews end, and how long that takes.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calendar::{Calendar, Place};
use super::{Rate, Spread, tally, unpack};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::model::{ReviewState, Status, Verdict};

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    started_at: i64,
    verdict: u8,
    /// `None` until the first round is complete.
    first_round_approved: Option<bool>,
    /// The first approved round, in a review that is approved now.
    approved_in: Option<u32>,
    is_merged: bool,
    has_open_findings: bool,
    /// When findings were fixed, after how many seconds, and how many.
    fixes: Vec<((i64, u64), u32)>,
}

pub fn digest(ledger: &Ledger) -> Outcome {
    let (review, rounds) = (ledger.review(), ledger.rounds_in_order());
    let mut approved = rounds
        .iter()
        .map(|(_, round)| round)
        .filter(|round| round.outcome.verdict == Verdict::Approved);
    let first = rounds.first().map(|(_, round)| &round.outcome).filter(|outcome| outcome.complete);
    let fixed = ledger.findings.iter().filter(|finding| finding.status == Status::Fixed);
    let fixes = fixed.filter_map(|finding| {
        finding
            .closed_at
            .map(|at| (at.timestamp_micros(), (at - finding.opened_at).num_seconds() as u64))
    });
    Outcome {
        started_at: review.started_at.timestamp_micros(),
        verdict: review.verdict as u8,
        first_round_approved: first.map(|outcome| outcome.verdict == Verdict::Approved),
        approved_in: approved
            .next()
            .map(|round| round.number)
            .filter(|_| review.verdict == Verdict::Approved),
        is_merged: review.state == ReviewState::Merged,
        has_open_findings: review.open_findings > 0,
        fixes: tally(fixes.collect()),
    }
}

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
    /// Of the merged reviews.
    pub merged_with_open_findings: Rate,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub struct VerdictCounts {
    pub approved: u64,
    pub changes_needed: u64,
    pub blocking: u64,
}

#[derive(Default, Clone)]
struct Sums {
    verdicts: [u64; 3],
    /// No and yes.
    first_rounds: [u64; 2],
    merged_open: [u64; 2],
    rounds: Vec<(u64, u64)>,
    fixes: Vec<(u64, u64)>,
}

impl Sums {
    fn figures(mut self) -> ReviewFigures {
        let rate = |[no, yes]: [u64; 2]| Rate::new(yes, no + yes);
        let [approved, changes_needed, blocking] = self.verdicts;
        ReviewFigures {
            reviews: self.verdicts.iter().sum(),
            verdicts: VerdictCounts { approved, changes_needed, blocking },
            first_round_approval: rate(self.first_rounds),
            rounds_to_approval: Spread::of(&mut self.rounds),
            seconds_to_fix: Spread::of(&mut self.fixes),
            merged_with_open_findings: rate(self.merged_open),
        }
    }
}

pub struct Fold {
    calendar: Calendar,
    total: Sums,
    buckets: Vec<Sums>,
}

impl Fold {
    pub fn new(calendar: Calendar) -> Self {
        Self {
            total: Sums::default(),
            buckets: vec![Sums::default(); calendar.starts.len()],
            calendar,
        }
    }

    fn count_at(&mut self, micros: i64, count: impl Fn(&mut Sums)) {
        if let Place::In(bucket) = self.calendar.place(micros) {
            count(&mut self.total);
            count(&mut self.buckets[bucket]);
        }
    }

    pub fn add(&mut self, body: &[u8]) -> Result<()> {
        let review: Outcome = unpack(body)?;
        self.count_at(review.started_at, |sums| {
            sums.verdicts[review.verdict as usize] += 1;
            review
                .first_round_approved
                .into_iter()
                .for_each(|approved| sums.first_rounds[usize::from(approved)] += 1);
            sums.merged_open[usize::from(review.has_open_findings)] += u64::from(review.is_merged);
            sums.rounds.extend(review.approved_in.map(|round| (round.into(), 1)));
        });
        for ((at, seconds), times) in review.fixes {
            self.count_at(at, |sums| sums.fixes.push((seconds, times.into())));
        }
        Ok(())
    }

    pub fn finish(self) -> ReviewStats {
        let points = self
            .calendar
            .starts
            .into_iter()
            .zip(self.buckets)
            .map(|(start, sums)| ReviewPoint { start, figures: sums.figures() });
        ReviewStats { total: self.total.figures(), points: points.collect() }
    }
}
