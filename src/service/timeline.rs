//! A review as people read it: round by round, with what changed in one of them.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::{AsOf, Caller, Operation, RoundVersion, Service, run_blocking};
use crate::error::Result;
use crate::model::{Review, ReviewKey, Round, Status, Time};
use crate::view::{
    OverrideView, ResultSummary, ReviewView, RoundFinding, RoundSummary, findings_in,
};

pub struct ReviewTimeline {
    pub review: ReviewView,
    /// Every round, by number.
    pub rounds: Vec<TimelineRound>,
    /// `None` where the review has no round yet.
    pub shown: Option<ShownRound>,
}

pub struct TimelineRound {
    pub summary: RoundSummary,
    pub opened_at: Time,
    /// By agent.
    pub results: Vec<ResultSummary>,
    /// Those that have been superseded or retracted, oldest first.
    pub former_results: Vec<ResultSummary>,
    pub overridden: Option<OverrideView>,
}

/// The one round of a timeline whose findings are given.
pub struct ShownRound {
    pub version: RoundVersion,
    /// All of them, by severity, file and line.
    pub findings: Vec<RoundFinding>,
    /// How those that there were stood at the end of the round before.
    pub before: BTreeMap<Uuid, Status>,
}

impl ReviewTimeline {
    fn of(review: &Review, shown_number: Option<u32>) -> Result<Self> {
        let mut shown = None;
        if !review.rounds.is_empty() {
            shown = Some(ShownRound::of(review, review.round(shown_number)?));
        }
        let mut rounds = Vec::new();
        for (_, round) in review.rounds_by_number() {
            rounds.push(TimelineRound::of(review, round));
        }
        Ok(Self { review: ReviewView::of(review), rounds, shown })
    }
}

impl ShownRound {
    fn of(review: &Review, round: &Round) -> Self {
        let mut before = BTreeMap::new();
        for finding in review.findings.iter() {
            let step =
                round.number.checked_sub(1).and_then(|it| finding.timeline.last_step_until(it));
            before.extend(step.map(|step| (finding.uuid, step.change.status())));
        }
        let version = RoundVersion::of(review, round.number);
        Self { version, findings: findings_in(review, round), before }
    }
}

impl TimelineRound {
    fn of(review: &Review, round: &Round) -> Self {
        let mut results = Vec::new();
        let mut former_results = Vec::new();
        for (id, result) in review.results.iter_enumerated() {
            if result.round == round.number {
                let list = if result.is_current() { &mut results } else { &mut former_results };
                list.push(ResultSummary::of(review, id));
            }
        }
        results.sort_by(|a, b| a.agent.cmp(&b.agent));
        Self {
            summary: RoundSummary::of(round),
            opened_at: round.opened_at,
            results,
            former_results,
            overridden: OverrideView::of(review, round),
        }
    }
}

impl Service {
    /// Reads a review's rounds, with the findings of one of them, or of the highest for `None`.
    pub async fn review_timeline(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        shown_number: Option<u32>,
        when: &AsOf,
    ) -> Result<ReviewTimeline> {
        let key = self.authorise_in_review(caller, Operation::ReadReview, key)?;
        let review = self.rewind(&self.store.review(&key).await?, when).await?;
        let _turn = self.workload.turn_to_show(&review).await?;
        run_blocking(review.is_large(), || ReviewTimeline::of(&review, shown_number))
    }

    /// The title of every finding that a review has had, for the events that name them.
    pub async fn finding_titles(
        &self,
        caller: &Caller,
        key: &ReviewKey,
    ) -> Result<BTreeMap<Uuid, String>> {
        let key = self.authorise_in_review(caller, Operation::ReadReview, key)?;
        let review = self.store.review(&key).await?.review;
        let title_of =
            |id| (review.findings[id].uuid, review.lead(id).entry.headline().into_owned());
        Ok(review.findings.ids().map(title_of).collect())
    }
}
