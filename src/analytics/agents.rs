//! Scorecards: what became of each agent's findings, and what they cost.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Rate, Spread, slot, unpack};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::model::{AgentResult, Confidence, Dismissal, Status, Word};

/// Reported, fixed, dismissed as false, dismissed at all, open.
type Fates = [u64; 5];

/// One agent's, or one model's, part in one review.
#[derive(Default, Serialize, Deserialize)]
pub struct Card<'a> {
    name: &'a str,
    results: u64,
    failed: u64,
    durations: Vec<u64>,
    costs: Vec<f64>,
    alone: u64,
    /// By confidence: none, low, medium, high.
    fates: [Fates; 4],
    /// Findings shared with each other card, by its position.
    shared: Vec<u64>,
}

/// By agent, and by model.
pub fn digest(ledger: &Ledger) -> [Vec<Card<'_>>; 2] {
    let (counted, members) = (ledger.counted(), ledger.members());
    let names: [fn(&AgentResult) -> Option<&str>; 2] =
        [|result| Some(&result.agent), |result| result.model.as_deref()];
    names.map(|name_of| {
        let (mut cards, mut positions) = (Vec::<Card>::new(), FxHashMap::default());
        let mut card_of = Vec::new();
        for result in ledger.results.iter() {
            card_of.push(name_of(result).map(|name| {
                let at = *positions.entry(name).or_insert(cards.len());
                if at == cards.len() {
                    cards.push(Card { name, ..Card::default() });
                }
                // A superseded run still took its time and money, and may have failed.
                let card = &mut cards[at];
                (card.results, card.failed) =
                    (card.results + 1, card.failed + u64::from(result.failed()));
                card.durations.extend(result.duration_ms);
                card.costs.extend(result.cost_usd);
                at
            }));
        }
        for (finding, members) in ledger.findings.iter().zip(&members) {
            let reports =
                members.iter().filter(|&&at| counted[at]).map(|&at| &ledger.occurrences[at]);
            let mut reporters: Vec<_> =
                reports.map(|report| (card_of[report.result], report.entry.confidence)).collect();
            // The confidence that it was first reported with.
            reporters.sort_by_key(|&(card, _)| card);
            reporters.dedup_by_key(|&mut (card, _)| card);
            let is = |status| finding.status == status;
            let fates = [
                true,
                is(Status::Fixed),
                finding.dismissal == Some(Dismissal::FalsePositive),
                is(Status::Dismissed),
                is(Status::Open),
            ];
            for &(own, confidence) in &reporters {
                let Some(card) = own.map(|at| &mut cards[at]) else { continue };
                add(
                    &mut card.fates[confidence.map_or(0, |level| level as usize + 1)],
                    &fates.map(u64::from),
                );
                card.alone += u64::from(reporters.len() == 1);
                for other in reporters
                    .iter()
                    .filter(|(other, _)| *other != own)
                    .filter_map(|(other, _)| *other)
                {
                    card.shared.resize(card.shared.len().max(other + 1), 0);
                    card.shared[other] += 1;
                }
            }
        }
        cards
    })
}

fn add(sum: &mut Fates, more: &Fates) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Scorecards {
    pub agents: Vec<Scorecard>,
    /// Results that name no model are left out.
    pub models: Vec<Scorecard>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Scorecard {
    pub name: String,
    pub reviews: u64,
    #[serde(flatten)]
    pub outcomes: FindingOutcomes,
    /// Findings that no other reported.
    pub alone: Rate,
    /// Its findings that each other one reported too.
    pub overlap: BTreeMap<String, Rate>,
    /// Under `high`, `medium`, `low` and `unstated`.
    pub by_confidence: BTreeMap<String, FindingOutcomes>,
    /// Of all its results, superseded ones included.
    pub failures: Rate,
    pub duration_ms: Spread,
    pub cost: Cost,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FindingOutcomes {
    /// Distinct findings, however often each was repeated.
    pub reported: u64,
    pub fixed: Rate,
    pub false_positive: Rate,
    pub dismissed: Rate,
    pub open: Rate,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Cost {
    pub total_usd: f64,
    /// The results that stated a cost.
    pub results: u64,
    /// The fixed findings of the reviews that those results are in.
    pub fixed: u64,
    pub usd_per_fixed: Option<f64>,
}

impl From<Fates> for FindingOutcomes {
    fn from([reported, fixed, false_positive, dismissed, open]: Fates) -> Self {
        let [fixed, false_positive, dismissed, open] =
            [fixed, false_positive, dismissed, open].map(|count| Rate::new(count, reported));
        Self { reported, fixed, false_positive, dismissed, open }
    }
}

#[derive(Default)]
struct Sums {
    reviews: u64,
    results: u64,
    failed: u64,
    alone: u64,
    durations: Vec<(u64, u64)>,
    cost: Cost,
    fates: [Fates; 4],
    shared: FxHashMap<String, u64>,
}

#[derive(Default)]
pub struct Fold([FxHashMap<String, Sums>; 2]);

impl Fold {
    pub fn add(&mut self, body: &[u8]) -> Result<()> {
        for (cards, by_name) in unpack::<[Vec<Card>; 2]>(body)?.iter().zip(&mut self.0) {
            for card in cards {
                let sums = slot(by_name, card.name);
                sums.reviews += 1;
                sums.results += card.results;
                sums.failed += card.failed;
                sums.alone += card.alone;
                sums.durations.extend(card.durations.iter().map(|&ms| (ms, 1)));
                sums.cost.total_usd += card.costs.iter().sum::<f64>();
                sums.cost.results += card.costs.len() as u64;
                sums.cost.fixed += card
                    .fates
                    .iter()
                    .filter(|_| !card.costs.is_empty())
                    .map(|fates| fates[1])
                    .sum::<u64>();
                sums.fates.iter_mut().zip(&card.fates).for_each(|(sum, more)| add(sum, more));
                for (other, &shared) in
                    cards.iter().zip(&card.shared).filter(|(_, shared)| **shared > 0)
                {
                    *slot(&mut sums.shared, other.name) += shared;
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Scorecards {
        let [agents, models] = self.0.map(|by_name| {
            let mut cards: Vec<_> =
                by_name.into_iter().map(|(name, sums)| sums.scorecard(name)).collect();
            cards.sort_by(|a, b| a.name.cmp(&b.name));
            cards
        });
        Scorecards { agents, models }
    }
}

impl Sums {
    fn scorecard(mut self, name: String) -> Scorecard {
        let mut total = Fates::default();
        self.fates.iter().for_each(|fates| add(&mut total, fates));
        let levels =
            ["unstated"].into_iter().chain(Confidence::ALL.iter().map(|level| level.as_str()));
        let usd_per_fixed =
            (self.cost.fixed > 0).then(|| self.cost.total_usd / self.cost.fixed as f64);
        Scorecard {
            name,
            reviews: self.reviews,
            outcomes: total.into(),
            alone: Rate::new(self.alone, total[0]),
            overlap: self
                .shared
                .into_iter()
                .map(|(other, shared)| (other, Rate::new(shared, total[0])))
                .collect(),
            by_confidence: levels
                .zip(self.fates)
                .map(|(level, fates)| (level.to_owned(), fates.into()))
                .collect(),
            failures: Rate::new(self.failed, self.results),
            duration_ms: Spread::of(&mut self.durations),
            cost: Cost { usd_per_fixed, ..self.cost },
        }
    }
}
