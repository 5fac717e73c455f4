//! Which occurrences count towards a finding, and what they tell of its rounds.

use rustc_hash::FxHashSet;
use typed_index_collections::TiVec;

use super::track::best_report;
use crate::model::{Change, FindingId, Member, OccurrenceId, ResultId, Review, Status, Step};

/// The occurrences of current results count, and so do the superseded ones that the rules have
/// kept.
pub struct CountedOccurrences<'a> {
    review: &'a Review,
    /// A finding may have thousands of occurrences, and this is all that is asked of most.
    results: TiVec<ResultId, Standing>,
    kept: FxHashSet<OccurrenceId>,
}

#[derive(Clone, Copy)]
struct Standing {
    round: u32,
    is_current: bool,
}

impl<'a> CountedOccurrences<'a> {
    pub fn of(review: &'a Review) -> Self {
        let results = review.results.iter();
        let results = results.map(|it| Standing { round: it.round, is_current: it.is_current() });
        let mut counted = Self { review, results: results.collect(), kept: FxHashSet::default() };
        counted.keep_unconfirmed();
        for finding in review.findings.iter() {
            counted.kept.extend(&finding.timeline.kept_reports);
        }
        counted
    }

    pub fn contains(&self, id: OccurrenceId) -> bool {
        self.counts(Member { id, result: self.review.occurrences[id].result })
    }

    pub fn counts(&self, member: Member) -> bool {
        self.results[member.result].is_current || self.kept.contains(&member.id)
    }

    /// In order of arrival.
    pub fn of_finding(&self, finding: FindingId) -> impl Iterator<Item = Member> {
        self.of_finding_from(finding, ResultId::from(0))
    }

    /// Those of [`Self::of_finding`] that came with this result or a later one.
    pub fn of_finding_from(
        &self,
        finding: FindingId,
        first: ResultId,
    ) -> impl Iterator<Item = Member> {
        let members = self.review.occurrences.of_finding(finding);
        let later = &members[members.partition_point(|member| member.result < first)..];
        later.iter().copied().filter(|&member| self.counts(member))
    }

    pub fn round_of(&self, member: Member) -> u32 {
        self.results[member.result].round
    }

    /// How a finding stood at the end of a round. The step's own round is the last in which
    /// anything happened to the finding. `None` before it was first reported.
    pub fn step_in(&self, finding: FindingId, round: u32) -> Option<Step> {
        let mut step = self.review.findings[finding].timeline.last_step_until(round)?;
        let is_open = step.change.status() == Status::Open;
        if let Some(lead) = self.lead_of_repeat(finding, step.round, round) {
            step.round = self.review.result_of(lead).round;
            step.lead = lead;
            if is_open {
                step.change = Change::Persisting;
            }
        }
        if is_open && step.round < round {
            step.change = Change::Carried;
        }
        Some(step)
    }

    /// The best report of the last round that repeated a finding, `after` one and `until` another.
    fn lead_of_repeat(&self, finding: FindingId, after: u32, until: u32) -> Option<OccurrenceId> {
        let stored = &self.review.findings[finding];
        let is_last_step = stored.timeline.steps.last().is_some_and(|last| last.round == after);
        if is_last_step && stored.last_round <= until {
            return (after < stored.last_round).then_some(stored.lead);
        }
        let members = self.review.occurrences.of_finding(finding).iter().copied();
        let current = members.filter(|member| self.results[member.result].is_current);
        let rounds = current.clone().map(|member| self.round_of(member));
        let last = rounds.filter(|&round| after < round && round <= until).max()?;
        let repeats = current.filter(|&member| self.round_of(member) == last);
        best_report(self.review, repeats.map(|member| member.id))
    }

    /// 0.1.0 kept the reports at or above `confirm_fixes_at`, and did not list them in timelines.
    fn keep_unconfirmed(&mut self) {
        let review = self.review;
        let mut rounds = FxHashSet::default();
        for result in review.results.iter().filter(|result| result.superseded_by.is_some()) {
            rounds.insert(result.round);
        }
        for round in review.rounds.iter().filter(|round| rounds.contains(&round.number)) {
            let Some(floor) = round.settings.confirm_fixes_at else { continue };
            let grave = review.occurrences_in_round(round.number).filter(|&id| {
                review.occurrences[id].entry.severity >= floor
                    && review.result_of(id).retraction.is_none()
            });
            let (current, superseded): (Vec<_>, Vec<_>) =
                grave.partition(|&id| review.result_of(id).is_current());
            let finding_of = |id: OccurrenceId| review.occurrences[id].finding;
            let still_reported: FxHashSet<_> = current.into_iter().map(finding_of).collect();
            let is_dropped = |&id: &OccurrenceId| !still_reported.contains(&finding_of(id));
            self.kept.extend(superseded.into_iter().filter(is_dropped));
        }
    }
}
