//! How many of each agent's and each model's findings had been fixed when a review was merged.
//!
//! These structs are stored, so a change to their fields needs a migration that rebuilds digests.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::lifecycle::CountedOccurrences;
use crate::model::{AgentResult, Member, MergeRecord, Position, ResultId, Review};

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
        let is_late = |result: ResultId| result.index() >= merge.results_seen;
        let counted_then = |&&Member { id, result }: &&Member| {
            let is_replaced_late = review.results[result].superseded_by.is_some_and(is_late);
            !is_late(result) && (counted.contains(id) || is_replaced_late)
        };
        let not_fixed = merge.open.iter().map(|(id, _)| id).chain(&merge.otherwise_closed);
        let outcomes =
            not_fixed.map(|&id| (id, false)).chain(merge.fixed.iter().map(|&id| (id, true)));
        let tally = |name_of: fn(&AgentResult) -> Option<&str>| {
            let mut by_name: BTreeMap<&str, Resolved> = BTreeMap::new();
            for (finding, is_fixed) in outcomes.clone() {
                let reports = review.occurrences.of_finding(finding).iter().filter(counted_then);
                let names: BTreeSet<_> =
                    reports.filter_map(|it| name_of(&review.results[it.result])).collect();
                for name in names {
                    let resolved = by_name.entry(name).or_default();
                    resolved.reported += 1;
                    resolved.fixed += u64::from(is_fixed);
                }
            }
            by_name
        };
        Self {
            agents: tally(|result| Some(&result.agent)),
            models: tally(|result| result.model.as_deref()),
        }
    }
}

impl Resolved {
    pub fn add(&mut self, other: Self) {
        self.fixed += other.fixed;
        self.reported += other.reported;
    }
}
