//! Adds up the outcomes of many reviews, by day.

use chrono_tz::Tz;

use super::{OutcomeDigest, ReviewFigures, ReviewPoint, ReviewStats, VerdictCounts};
use crate::analytics::calendar::{Calendar, RangePosition};
use crate::analytics::days::{Days, Grain};
use crate::analytics::digest::{DigestKind, DigestedReview, Statistic, decode};
use crate::analytics::figures::{Rate, Samples};
use crate::analytics::rollup::Summary;
use crate::error::Result;
use crate::model::{Severity, Verdict, Word};

/// Nobody changes code and has it reviewed again in less.
const MIN_SECONDS_TO_FIX: u64 = 10;

#[derive(Clone, PartialEq)]
pub struct OutcomeStatistic {
    pub zone: Tz,
}

impl Statistic for OutcomeStatistic {
    type Summary = Days<ReviewTotals>;
    const DIGEST: DigestKind = DigestKind::Outcome;

    fn add(&self, days: &mut Self::Summary, review: &DigestedReview, grain: Grain) -> Result<()> {
        let digest: OutcomeDigest = decode(&review.digest)?;
        days.at(grain.moment(digest.started_at_micros, self.zone)).add_review(&digest, review);
        for (fix, findings) in &digest.fixes {
            let totals = days.at(grain.moment(fix.at_micros, self.zone));
            totals.seconds_to_fix.add_repeated(fix.seconds_open, u64::from(*findings));
        }
        Ok(())
    }
}

impl ReviewStats {
    /// A merge counts as one with open findings if one was of `min_severity` or above.
    pub fn of(
        summaries: &[&Days<ReviewTotals>],
        calendar: &Calendar,
        min_severity: Severity,
    ) -> Self {
        let mut buckets = vec![ReviewTotals::default(); calendar.starts.len()];
        for (position, totals) in summaries.iter().flat_map(|days| days.located(calendar)) {
            if let RangePosition::InBucket(bucket) = position {
                buckets[bucket].absorb(totals);
            }
        }
        let mut points = Vec::with_capacity(buckets.len());
        for (&start, totals) in calendar.starts.iter().zip(&mut buckets) {
            totals.compact();
            points.push(ReviewPoint { start, figures: totals.figures(min_severity) });
        }
        Self { total: ReviewTotals::sum_of(&buckets).figures(min_severity), points }
    }
}

#[derive(Clone, Default)]
pub struct ReviewTotals {
    reviews: u64,
    verdicts: VerdictCounts,
    complete_first_rounds: u64,
    approved_first_rounds: u64,
    merged: u64,
    /// The merges that left findings open, by the severity of the gravest.
    merged_with_open: [u64; Severity::ALL.len()],
    rounds_to_approval: Samples,
    seconds_to_fix: Samples,
}

impl ReviewTotals {
    fn add_review(&mut self, digest: &OutcomeDigest, review: &DigestedReview) {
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
        if review.is_merged {
            self.merged += 1;
        }
        if let Some(gravest) = review.gravest_open_at_merge {
            self.merged_with_open[gravest as usize] += 1;
        }
        if let Some(round) = digest.approved_in_round {
            self.rounds_to_approval.add(round.into());
        }
    }

    fn figures(&self, min_severity: Severity) -> ReviewFigures {
        let merged_with_open = self.merged_with_open[min_severity as usize..].iter().sum();
        ReviewFigures {
            reviews: self.reviews,
            verdicts: self.verdicts.clone(),
            first_round_approval: Rate::new(self.approved_first_rounds, self.complete_first_rounds),
            rounds_to_approval: self.rounds_to_approval.spread(),
            seconds_to_fix: self.seconds_to_fix.spread(),
            seconds_to_dated_fix: self.seconds_to_fix.spread_from(MIN_SECONDS_TO_FIX),
            merged_with_open_findings: Rate::new(merged_with_open, self.merged),
        }
    }
}

impl Summary for ReviewTotals {
    fn absorb(&mut self, other: &Self) {
        self.reviews += other.reviews;
        self.verdicts.approved += other.verdicts.approved;
        self.verdicts.changes_needed += other.verdicts.changes_needed;
        self.verdicts.blocking += other.verdicts.blocking;
        self.complete_first_rounds += other.complete_first_rounds;
        self.approved_first_rounds += other.approved_first_rounds;
        self.merged += other.merged;
        for (own, others) in self.merged_with_open.iter_mut().zip(other.merged_with_open) {
            *own += others;
        }
        self.rounds_to_approval.absorb(&other.rounds_to_approval);
        self.seconds_to_fix.absorb(&other.seconds_to_fix);
    }

    fn compact(&mut self) {
        self.rounds_to_approval.compact();
        self.seconds_to_fix.compact();
    }

    fn bytes(&self) -> usize {
        self.rounds_to_approval.bytes() + self.seconds_to_fix.bytes()
    }
}
