//! Adds up the digests of many reviews into one scorecard for each agent and model.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::digest::{CONFIDENCE_NAMES, Contribution, OutcomeCounts, ScorecardsDigest};
use super::resolution::{ResolutionDigest, Resolved};
use super::{Cost, FindingOutcomes, Scorecard, ScorecardPoint, Scorecards};
use crate::analytics::by_name::ByName;
use crate::analytics::calendar::{Calendar, RangePosition};
use crate::analytics::digest::decode;
use crate::analytics::figures::{Rate, Samples, divide};
use crate::error::Result;
use crate::model::Time;

/// One review, with its digests of the kinds `Scorecards` and `Resolution`.
pub struct ScoredReview {
    pub started_at: Time,
    pub scorecards: Vec<u8>,
    pub resolution: Option<Vec<u8>>,
}

pub struct ScorecardsBuilder {
    /// Without one, scorecards have no points.
    calendar: Option<Calendar>,
    agents: ByName<ScorecardTotals>,
    models: ByName<ScorecardTotals>,
}

impl ScorecardsBuilder {
    pub fn new(calendar: Option<Calendar>) -> Self {
        Self { calendar, agents: ByName::default(), models: ByName::default() }
    }

    pub fn add(&mut self, review: &ScoredReview) -> Result<()> {
        let digest: ScorecardsDigest = decode(&review.scorecards)?;
        let at_merge: Option<ResolutionDigest> =
            review.resolution.as_deref().map(decode).transpose()?;
        let bucket = self.bucket_of(review.started_at);
        let sides = [
            (&mut self.agents, &digest.agents, at_merge.as_ref().map(|it| &it.agents)),
            (&mut self.models, &digest.models, at_merge.as_ref().map(|it| &it.models)),
        ];
        for (totals_by_name, contributions, at_merge) in sides {
            for contribution in contributions {
                let totals = totals_by_name.get_or_default(contribution.name);
                let resolved = at_merge.and_then(|by_name| by_name.get(contribution.name));
                let resolved = resolved.copied().unwrap_or_default();
                totals.add(contribution, contributions);
                totals.resolved.add(resolved);
                if let Some(start) = bucket {
                    totals.points.entry(start).or_default().add(contribution, resolved);
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Scorecards {
        Scorecards { agents: sorted_by_name(self.agents), models: sorted_by_name(self.models) }
    }

    fn bucket_of(&self, time: Time) -> Option<NaiveDate> {
        let calendar = self.calendar.as_ref()?;
        match calendar.locate(time.timestamp_micros()) {
            RangePosition::InBucket(bucket) => Some(calendar.starts[bucket]),
            RangePosition::Before | RangePosition::After => None,
        }
    }
}

#[derive(Default)]
struct PointTotals {
    reviews: u64,
    outcomes: OutcomeCounts,
    resolved: Resolved,
}

impl PointTotals {
    fn add(&mut self, contribution: &Contribution, resolved: Resolved) {
        self.reviews += 1;
        self.outcomes.add(&contribution.outcomes());
        self.resolved.add(resolved);
    }

    fn into_point(self, start: NaiveDate) -> ScorecardPoint {
        ScorecardPoint {
            start,
            reviews: self.reviews,
            outcomes: as_rates(&self.outcomes),
            resolution: Rate::new(self.resolved.fixed, self.resolved.reported),
        }
    }
}

fn sorted_by_name(totals_by_name: ByName<ScorecardTotals>) -> Vec<Scorecard> {
    let mut scorecards = Vec::new();
    for (name, totals) in totals_by_name.into_entries() {
        scorecards.push(totals.into_scorecard(name));
    }
    scorecards.sort_by(|a, b| a.name.cmp(&b.name));
    scorecards
}

#[derive(Default)]
struct ScorecardTotals {
    reviews: u64,
    results: u64,
    failed_results: u64,
    reported_alone: u64,
    durations_ms: Samples,
    cost: Cost,
    by_confidence: [OutcomeCounts; 4],
    shared_findings: ByName<u64>,
    resolved: Resolved,
    points: BTreeMap<NaiveDate, PointTotals>,
}

impl ScorecardTotals {
    /// `peers` is the list that `contribution` is in, by whose positions it names the others.
    fn add(&mut self, contribution: &Contribution, peers: &[Contribution]) {
        self.reviews += 1;
        self.results += contribution.results;
        self.failed_results += contribution.failed_results;
        self.reported_alone += contribution.reported_alone;
        for &duration_ms in &contribution.durations_ms {
            self.durations_ms.add(duration_ms);
        }
        // Fixes in a review that states no cost would make each fix look cheaper than it was.
        if !contribution.costs_usd.is_empty() {
            self.cost.total_usd += contribution.costs_usd.iter().sum::<f64>();
            self.cost.results += contribution.costs_usd.len() as u64;
            for counts in &contribution.by_confidence {
                self.cost.fixed += counts.fixed;
            }
        }
        for (total, counts) in self.by_confidence.iter_mut().zip(&contribution.by_confidence) {
            total.add(counts);
        }
        for (peer, &shared) in peers.iter().zip(&contribution.shared_findings) {
            if shared > 0 {
                *self.shared_findings.get_or_default(peer.name) += shared;
            }
        }
    }

    fn into_scorecard(self, name: String) -> Scorecard {
        let mut overall = OutcomeCounts::default();
        let mut by_confidence = BTreeMap::new();
        for (level, counts) in CONFIDENCE_NAMES.into_iter().zip(&self.by_confidence) {
            overall.add(counts);
            by_confidence.insert(level.to_owned(), as_rates(counts));
        }
        let mut overlap = BTreeMap::new();
        for (peer, shared) in self.shared_findings.into_entries() {
            overlap.insert(peer, Rate::new(shared, overall.reported));
        }
        let usd_per_fixed = divide(self.cost.total_usd, self.cost.fixed);
        Scorecard {
            name,
            reviews: self.reviews,
            outcomes: as_rates(&overall),
            resolution: Rate::new(self.resolved.fixed, self.resolved.reported),
            alone: Rate::new(self.reported_alone, overall.reported),
            overlap,
            by_confidence,
            failures: Rate::new(self.failed_results, self.results),
            duration_ms: self.durations_ms.into_spread(),
            cost: Cost { usd_per_fixed, ..self.cost },
            points: self.points.into_iter().map(|(start, it)| it.into_point(start)).collect(),
        }
    }
}

fn as_rates(counts: &OutcomeCounts) -> FindingOutcomes {
    let reported = counts.reported;
    FindingOutcomes {
        reported,
        fixed: Rate::new(counts.fixed, reported),
        false_positive: Rate::new(counts.false_positive, reported),
        dismissed: Rate::new(counts.dismissed, reported),
        open: Rate::new(counts.open, reported),
    }
}
