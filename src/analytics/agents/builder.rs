//! Adds up the digests of many reviews into one scorecard for each agent and model.

use std::collections::BTreeMap;

use super::digest::{CONFIDENCE_NAMES, Contribution, OutcomeCounts, ScorecardsDigest};
use super::{Cost, FindingOutcomes, Scorecard, Scorecards};
use crate::analytics::by_name::ByName;
use crate::analytics::digest::decode;
use crate::analytics::figures::{Rate, Samples, divide};
use crate::error::Result;

/// Takes digests of the kind `Scorecards`.
#[derive(Default)]
pub struct ScorecardsBuilder {
    agents: ByName<ScorecardTotals>,
    models: ByName<ScorecardTotals>,
}

impl ScorecardsBuilder {
    pub fn add(&mut self, body: &[u8]) -> Result<()> {
        let digest: ScorecardsDigest = decode(body)?;
        for agent in &digest.agents {
            self.agents.get_or_default(agent.name).add(agent, &digest.agents);
        }
        for model in &digest.models {
            self.models.get_or_default(model.name).add(model, &digest.models);
        }
        Ok(())
    }

    pub fn finish(self) -> Scorecards {
        Scorecards { agents: sorted_by_name(self.agents), models: sorted_by_name(self.models) }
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
            alone: Rate::new(self.reported_alone, overall.reported),
            overlap,
            by_confidence,
            failures: Rate::new(self.failed_results, self.results),
            duration_ms: self.durations_ms.into_spread(),
            cost: Cost { usd_per_fixed, ..self.cost },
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
