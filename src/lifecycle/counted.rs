//! Which occurrences count towards a finding.

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

use crate::model::{OccurrenceId, Review};

/// The occurrences of current results count, and so do the superseded ones that the rules have
/// kept.
pub struct CountedOccurrences(TiVec<OccurrenceId, bool>);

impl CountedOccurrences {
    pub fn of(review: &Review) -> Self {
        let ids = review.occurrences.ids();
        let mut counted = Self(ids.map(|id| review.result_of(id).is_current()).collect());
        counted.keep_unconfirmed(review);
        for finding in review.findings.iter() {
            for &kept in &finding.timeline.kept_reports {
                counted.0[kept] = true;
            }
        }
        counted
    }

    pub fn contains(&self, occurrence: OccurrenceId) -> bool {
        self.0[occurrence]
    }

    /// 0.1.0 kept the reports at or above `confirm_fixes_at`, and did not list them in timelines.
    fn keep_unconfirmed(&mut self, review: &Review) {
        let mut floor_by_round = FxHashMap::default();
        for round in review.rounds.iter() {
            if let Some(floor) = round.settings.confirm_fixes_at {
                floor_by_round.insert(round.number, floor);
            }
        }
        if floor_by_round.is_empty() {
            return;
        }
        let mut still_reported = FxHashSet::default();
        let mut superseded = Vec::new();
        for (id, occurrence) in review.occurrences.iter_enumerated() {
            let round = review.result_of(id).round;
            let Some(&floor) = floor_by_round.get(&round) else { continue };
            if occurrence.entry.severity < floor || review.result_of(id).retraction.is_some() {
                continue;
            }
            if self.0[id] {
                still_reported.insert((occurrence.finding, round));
            } else {
                superseded.push((id, round));
            }
        }
        for (id, round) in superseded {
            self.0[id] = !still_reported.contains(&(review.occurrences[id].finding, round));
        }
    }
}
