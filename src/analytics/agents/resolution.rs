//! How many of each agent's and each model's findings had been fixed when a review was merged.
//!
//! These structs are stored, so a change to their fields needs a migration that rebuilds digests.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::lifecycle::CountedOccurrences;
use crate::model::{Member, MergeRecord, Position, ResultId, Review};

#[derive(Serialize, Deserialize)]
pub struct ResolutionDigest<'a> {
    #[serde(borrow)]
    pub agents: BTreeMap<&'a str, Resolved>,
    #[serde(borrow)]
    pub models: BTreeMap<&'a str, Resolved>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Resolved {
    pub fixed: u64,
    pub reported: u64,
}

impl<'a> ResolutionDigest<'a> {
    pub fn of(review: &'a Review, merge: &MergeRecord) -> Self {
        let counted = CountedOccurrences::of(review);
        let mut outcomes = Vec::new();
        outcomes.extend(merge.fixed.iter().map(|&id| (id, true)));
        outcomes.extend(merge.open.iter().map(|&(id, _)| (id, false)));
        outcomes.extend(merge.otherwise_closed.iter().map(|&id| (id, false)));

        let mut digest = Self { agents: BTreeMap::new(), models: BTreeMap::new() };
        for (finding, is_fixed) in outcomes {
            let mut agents = BTreeSet::new();
            let mut models = BTreeSet::new();
            for report in review.occurrences.of_finding(finding) {
                if counted_at_merge(review, merge, &counted, report) {
                    let result = &review.results[report.result];
                    agents.insert(result.agent.as_str());
                    models.extend(result.model.as_deref());
                }
            }
            let resolved = Resolved { fixed: u64::from(is_fixed), reported: 1 };
            for agent in agents {
                digest.agents.entry(agent).or_default().add(resolved);
            }
            for model in models {
                digest.models.entry(model).or_default().add(resolved);
            }
        }
        digest
    }
}

/// A result that was superseded only after the merge still counted then.
fn counted_at_merge(
    review: &Review,
    merge: &MergeRecord,
    counted: &CountedOccurrences,
    report: &Member,
) -> bool {
    let is_late = |result: ResultId| result.index() >= merge.results_seen;
    let is_superseded_late = review.results[report.result].superseded_by.is_some_and(is_late);
    !is_late(report.result) && (counted.contains(report.id) || is_superseded_late)
}

impl Resolved {
    pub fn add(&mut self, other: Self) {
        self.fixed += other.fixed;
        self.reported += other.reported;
    }
}
