//! Adds up the digests of many reviews into one scorecard for each agent and model.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use chrono_tz::Tz;

use super::digest::{CONFIDENCE_NAMES, Contribution, OutcomeCounts, ScorecardsDigest};
use super::resolution::{ResolutionDigest, Resolved};
use super::{Cost, FindingOutcomes, Scorecard, ScorecardPoint, Scorecards};
use crate::analytics::by_name::ByName;
use crate::analytics::calendar::{Calendar, RangePosition};
use crate::analytics::days::{Days, Grain};
use crate::analytics::digest::{DigestKind, DigestedReview, Statistic, decode};
use crate::analytics::figures::{Rate, Samples, divide};
use crate::analytics::rollup::Summary;
use crate::error::Result;

/// Costs are added in whole units, so that their sum does not depend on their order.
const UNITS_IN_DOLLAR: f64 = 1e12;

#[derive(Clone, PartialEq)]
pub struct ScorecardsStatistic {
    /// Without one, scorecards have no points.
    pub zone: Option<Tz>,
}

#[derive(Default)]
pub struct ScorecardsSummary {
    agents: ByName<ScorecardTotals>,
    models: ByName<ScorecardTotals>,
}

impl Statistic for ScorecardsStatistic {
    type Summary = ScorecardsSummary;
    const DIGEST: DigestKind = DigestKind::Scorecards;

    fn add(&self, sum: &mut Self::Summary, review: &DigestedReview, grain: Grain) -> Result<()> {
        let digest: ScorecardsDigest = decode(&review.digest)?;
        let at_merge: Option<ResolutionDigest> =
            review.resolution.as_deref().map(decode).transpose()?;
        let start = self.zone.map(|zone| grain.moment(review.started_at.timestamp_micros(), zone));
        let sides = [
            (&mut sum.agents, &digest.agents, at_merge.as_ref().map(|it| &it.agents)),
            (&mut sum.models, &digest.models, at_merge.as_ref().map(|it| &it.models)),
        ];
        for (totals_by_name, contributions, at_merge) in sides {
            for contribution in contributions {
                let resolved = at_merge.and_then(|by_name| by_name.get(contribution.name));
                let resolved = resolved.copied().unwrap_or_default();
                totals_by_name.edit(contribution.name, |totals| {
                    totals.add(contribution, contributions);
                    totals.resolved.add(resolved);
                    if let Some(start) = start {
                        let outcomes = contribution.outcomes();
                        totals.days.at(start).absorb(&PointTotals {
                            reviews: 1,
                            outcomes,
                            resolved,
                        });
                    }
                });
            }
        }
        Ok(())
    }
}

impl Summary for ScorecardsSummary {
    fn absorb(&mut self, other: &Self) {
        self.agents.absorb(&other.agents);
        self.models.absorb(&other.models);
    }

    fn compact(&mut self) {
        self.agents.compact();
        self.models.compact();
    }

    fn is_cut_by(&self, calendar: &Calendar) -> bool {
        self.agents.is_cut_by(calendar) || self.models.is_cut_by(calendar)
    }

    fn bytes(&self) -> usize {
        self.agents.bytes() + self.models.bytes()
    }
}

impl Scorecards {
    pub fn of(summaries: &[&ScorecardsSummary], calendar: Option<&Calendar>) -> Self {
        Self {
            agents: sorted_by_name(summaries.iter().map(|summary| &summary.agents), calendar),
            models: sorted_by_name(summaries.iter().map(|summary| &summary.models), calendar),
        }
    }
}

fn sorted_by_name<'a>(
    sides: impl Iterator<Item = &'a ByName<ScorecardTotals>>,
    calendar: Option<&Calendar>,
) -> Vec<Scorecard> {
    let mut parts_by_name: BTreeMap<&str, Vec<&ScorecardTotals>> = BTreeMap::new();
    for (name, totals) in sides.flat_map(ByName::iter) {
        parts_by_name.entry(name).or_default().push(totals);
    }
    let mut scorecards = Vec::new();
    for (name, parts) in parts_by_name {
        let points = calendar.map(|calendar| points_of(&parts, calendar)).unwrap_or_default();
        scorecards.push(ScorecardTotals::sum_of(parts).scorecard(name, points));
    }
    scorecards
}

fn points_of(parts: &[&ScorecardTotals], calendar: &Calendar) -> Vec<ScorecardPoint> {
    let mut by_start: BTreeMap<NaiveDate, PointTotals> = BTreeMap::new();
    for (position, totals) in parts.iter().flat_map(|part| part.days.located(calendar)) {
        if let RangePosition::InBucket(bucket) = position {
            by_start.entry(calendar.starts[bucket]).or_default().absorb(totals);
        }
    }
    by_start.into_iter().map(|(start, totals)| totals.into_point(start)).collect()
}

#[derive(Default)]
struct PointTotals {
    reviews: u64,
    outcomes: OutcomeCounts,
    resolved: Resolved,
}

impl Summary for PointTotals {
    fn absorb(&mut self, other: &Self) {
        self.reviews += other.reviews;
        self.outcomes.add(&other.outcomes);
        self.resolved.add(other.resolved);
    }
}

impl PointTotals {
    fn into_point(self, start: NaiveDate) -> ScorecardPoint {
        ScorecardPoint {
            start,
            reviews: self.reviews,
            outcomes: as_rates(&self.outcomes),
            resolution: Rate::new(self.resolved.fixed, self.resolved.reported),
        }
    }
}

#[derive(Default)]
struct ScorecardTotals {
    reviews: u64,
    results: u64,
    failed_results: u64,
    reported_alone: u64,
    durations_ms: Samples,
    cost_units: u128,
    results_with_cost: u64,
    fixed_with_cost: u64,
    by_confidence: [OutcomeCounts; 4],
    shared_findings: ByName<u64>,
    resolved: Resolved,
    days: Days<PointTotals>,
}

impl Summary for ScorecardTotals {
    fn absorb(&mut self, other: &Self) {
        self.reviews += other.reviews;
        self.results += other.results;
        self.failed_results += other.failed_results;
        self.reported_alone += other.reported_alone;
        self.durations_ms.absorb(&other.durations_ms);
        self.cost_units += other.cost_units;
        self.results_with_cost += other.results_with_cost;
        self.fixed_with_cost += other.fixed_with_cost;
        for (total, counts) in self.by_confidence.iter_mut().zip(&other.by_confidence) {
            total.add(counts);
        }
        self.shared_findings.absorb(&other.shared_findings);
        self.resolved.add(other.resolved);
        self.days.absorb(&other.days);
    }

    fn compact(&mut self) {
        self.durations_ms.compact();
        self.days.compact();
    }

    fn is_cut_by(&self, calendar: &Calendar) -> bool {
        self.days.is_cut_by(calendar)
    }

    fn bytes(&self) -> usize {
        self.durations_ms.bytes() + self.shared_findings.bytes() + self.days.bytes()
    }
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
            for cost in &contribution.costs_usd {
                self.cost_units += (cost * UNITS_IN_DOLLAR).round() as u128;
            }
            self.results_with_cost += contribution.costs_usd.len() as u64;
            for counts in &contribution.by_confidence {
                self.fixed_with_cost += counts.fixed;
            }
        }
        for (total, counts) in self.by_confidence.iter_mut().zip(&contribution.by_confidence) {
            total.add(counts);
        }
        for (peer, &shared) in peers.iter().zip(&contribution.shared_findings) {
            if shared > 0 {
                self.shared_findings.edit(peer.name, |total| *total += shared);
            }
        }
    }

    fn scorecard(&self, name: &str, points: Vec<ScorecardPoint>) -> Scorecard {
        let mut overall = OutcomeCounts::default();
        let mut by_confidence = BTreeMap::new();
        for (level, counts) in CONFIDENCE_NAMES.into_iter().zip(&self.by_confidence) {
            overall.add(counts);
            by_confidence.insert(level.to_owned(), as_rates(counts));
        }
        let mut overlap = BTreeMap::new();
        for (peer, &shared) in self.shared_findings.iter() {
            overlap.insert(peer.to_owned(), Rate::new(shared, overall.reported));
        }
        let total_usd = self.cost_units as f64 / UNITS_IN_DOLLAR;
        Scorecard {
            name: name.to_owned(),
            reviews: self.reviews,
            outcomes: as_rates(&overall),
            resolution: Rate::new(self.resolved.fixed, self.resolved.reported),
            alone: Rate::new(self.reported_alone, overall.reported),
            overlap,
            by_confidence,
            failures: Rate::new(self.failed_results, self.results),
            duration_ms: self.durations_ms.spread(),
            cost: Cost {
                total_usd,
                results: self.results_with_cost,
                fixed: self.fixed_with_cost,
                usd_per_fixed: divide(total_usd, self.fixed_with_cost),
            },
            points,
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
