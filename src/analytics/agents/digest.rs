//! Each agent's and each model's part in one review.
//!
//! These structs are stored, so a change to their fields needs a migration that rebuilds digests.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use crate::lifecycle::CountedOccurrences;
use crate::model::{AgentResult, Confidence, Dismissal, Finding, ResultId, Review, Status};

/// What the confidence levels are called, in the order of [`Contribution::by_confidence`].
pub const CONFIDENCE_NAMES: [&str; 4] = ["unstated", "low", "medium", "high"];

#[derive(Serialize, Deserialize)]
pub struct ScorecardsDigest<'a> {
    #[serde(borrow)]
    pub agents: Vec<Contribution<'a>>,
    #[serde(borrow)]
    pub models: Vec<Contribution<'a>>,
}

/// One agent's, or one model's, part in one review.
#[derive(Default, Serialize, Deserialize)]
pub struct Contribution<'a> {
    pub name: &'a str,
    pub results: u64,
    pub failed_results: u64,
    pub durations_ms: Vec<u64>,
    pub costs_usd: Vec<f64>,
    /// The findings that nobody else reported, without false positives.
    pub reported_alone: u64,
    /// Its findings, by the confidence with which it first reported them.
    pub by_confidence: [OutcomeCounts; 4],
    /// How many findings it shares with the contribution at each position of the same list. Zeros
    /// at the end are left out.
    pub shared_findings: Vec<u64>,
}

/// A number of findings, and what became of them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct OutcomeCounts {
    pub reported: u64,
    pub fixed: u64,
    pub false_positive: u64,
    /// Dismissed for any reason, so false positives are among these.
    pub dismissed: u64,
    pub open: u64,
}

impl OutcomeCounts {
    fn add_finding(&mut self, finding: &Finding) {
        self.reported += 1;
        match finding.status {
            Status::Open => self.open += 1,
            Status::Fixed => self.fixed += 1,
            Status::Dismissed => self.dismissed += 1,
            Status::Absent => {}
        }
        if finding.dismissal == Some(Dismissal::FalsePositive) {
            self.false_positive += 1;
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.reported += other.reported;
        self.fixed += other.fixed;
        self.false_positive += other.false_positive;
        self.dismissed += other.dismissed;
        self.open += other.open;
    }
}

impl<'a> ScorecardsDigest<'a> {
    pub fn of(review: &'a Review) -> Self {
        let counted = CountedOccurrences::of(review);
        Self {
            agents: contributions(review, &counted, |result| Some(&result.agent)),
            models: contributions(review, &counted, |result| result.model.as_deref()),
        }
    }
}

/// An agent or a model that reported a finding.
struct Reporter {
    /// The position of its contribution. Results that name no model have none, and together count
    /// as one more reporter.
    position: Option<usize>,
    confidence: Option<Confidence>,
}

/// One contribution for each name that `name_of` gives, in order of first appearance.
fn contributions<'a>(
    review: &'a Review,
    counted: &CountedOccurrences,
    name_of: fn(&AgentResult) -> Option<&str>,
) -> Vec<Contribution<'a>> {
    let mut contributions: Vec<Contribution> = Vec::new();
    let mut position_by_name = FxHashMap::default();
    let mut position_by_result: TiVec<ResultId, Option<usize>> = TiVec::new();
    // Superseded results count too, as they still took their time and money, and may have failed.
    for result in review.results.iter() {
        let Some(name) = name_of(result) else {
            position_by_result.push(None);
            continue;
        };
        let position = *position_by_name.entry(name).or_insert(contributions.len());
        if position == contributions.len() {
            contributions.push(Contribution { name, ..Contribution::default() });
        }
        contributions[position].add_result(result);
        position_by_result.push(Some(position));
    }

    let mut reporters: Vec<Reporter> = Vec::new();
    for (id, finding) in review.findings.iter_enumerated() {
        reporters.clear();
        // Each reporter keeps the confidence of its first report.
        for report in counted.of_finding(id) {
            let position = position_by_result[report.result];
            if reporters.iter().all(|known| known.position != position) {
                let confidence = review.occurrences[report.id].entry.confidence;
                reporters.push(Reporter { position, confidence });
            }
        }
        for reporter in &reporters {
            if let Some(position) = reporter.position {
                contributions[position].add_finding(finding, reporter, &reporters);
            }
        }
    }
    contributions
}

impl Contribution<'_> {
    pub fn outcomes(&self) -> OutcomeCounts {
        let mut total = OutcomeCounts::default();
        for counts in &self.by_confidence {
            total.add(counts);
        }
        total
    }

    fn add_result(&mut self, result: &AgentResult) {
        self.results += 1;
        if result.failed() {
            self.failed_results += 1;
        }
        if let Some(duration_ms) = result.duration_ms {
            self.durations_ms.push(duration_ms);
        }
        if let Some(cost_usd) = result.cost_usd {
            self.costs_usd.push(cost_usd);
        }
    }

    fn add_finding(&mut self, finding: &Finding, own: &Reporter, all_reporters: &[Reporter]) {
        let level = match own.confidence {
            None => 0,
            Some(Confidence::Low) => 1,
            Some(Confidence::Medium) => 2,
            Some(Confidence::High) => 3,
        };
        self.by_confidence[level].add_finding(finding);
        if all_reporters.len() == 1 && finding.dismissal != Some(Dismissal::FalsePositive) {
            self.reported_alone += 1;
        }
        for other in all_reporters {
            if other.position == own.position {
                continue;
            }
            let Some(position) = other.position else { continue };
            if self.shared_findings.len() <= position {
                self.shared_findings.resize(position + 1, 0);
            }
            self.shared_findings[position] += 1;
        }
    }
}
