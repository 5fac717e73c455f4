//! The verdict that each reviewer stated, and whether it still counts.

use std::collections::BTreeMap;

use typed_index_collections::TiSlice;

use super::gating::Gating;
use super::round_context::RoundContext;
use super::track::{RoundActivity, Track};
use crate::model::{
    AgentResult, CodeComparison, FindingId, Reason, ReasonCode, ResultId, Reviewer, Severity,
    Status, Verdict,
};

/// Settling findings below this severity does not answer a BLOCKING verdict.
const MIN_SEVERITY_BEHIND_A_BLOCK: Severity = Severity::High;

/// Each reviewer's latest successful result, in this round or an earlier one.
#[derive(Clone, Default)]
pub struct Stances(BTreeMap<(String, Option<String>), Stance>);

#[derive(Clone)]
pub struct Stance {
    result: ResultId,
    /// The gravest findings that it reported or called open. An objection is taken to be about
    /// them.
    gravest_findings: Vec<FindingId>,
    gravest_severity: Severity,
}

impl Stances {
    pub fn iter(&self) -> impl Iterator<Item = &Stance> {
        self.0.values()
    }

    /// Goes back to what the reviewers said of code that the review has come back to.
    pub fn restore(&mut self, then: &Self) {
        self.0.extend(then.0.clone());
    }

    pub fn update(
        &mut self,
        context: &RoundContext,
        activities: &TiSlice<FindingId, RoundActivity>,
        tracks: &TiSlice<FindingId, Track>,
    ) {
        let review = context.review;
        let mut of_round = BTreeMap::new();
        for &result in context.results.values().flatten() {
            if review.results[result].stands() {
                let gravest_findings = Vec::new();
                let stance = Stance { result, gravest_findings, gravest_severity: Severity::Info };
                of_round.insert(review.results[result].reviewer(), stance);
            }
        }
        for (finding, activity) in activities.iter_enumerated() {
            for testimony in &activity.testimonies {
                let reviewer = review.results[testimony.result].reviewer();
                let Some(stance) = of_round.get_mut(&reviewer) else { continue };
                if tracks[finding].status.is_none() || testimony.closing(review).is_some() {
                    continue;
                }
                let reports = testimony.reports.iter();
                let reported = reports.map(|&id| review.occurrences[id].entry.severity).max();
                stance.add_finding(finding, reported.unwrap_or(tracks[finding].severity()));
            }
        }
        for (Reviewer { agent, part }, stance) in of_round {
            self.0.insert((agent.to_owned(), part.map(str::to_owned)), stance);
        }
    }
}

impl Stance {
    fn add_finding(&mut self, finding: FindingId, severity: Severity) {
        if severity > self.gravest_severity {
            self.gravest_severity = severity;
            self.gravest_findings.clear();
        }
        if severity == self.gravest_severity {
            self.gravest_findings.push(finding);
        }
    }

    /// Gives this stance's reason, and the open findings that keep its objection alive.
    pub fn reason(
        &self,
        context: &RoundContext,
        gating: &Gating,
        tracks: &TiSlice<FindingId, Track>,
    ) -> (Reason, Vec<FindingId>) {
        let result = &context.review.results[self.result];
        let reviewer = result.reviewer();
        let round = result.round;
        let no_objection =
            |message| (reason_with(result, ReasonCode::NoObjection, message), Vec::new());
        let Some(said) = result.stated_verdict else {
            return no_objection(format!(
                "{reviewer} took no stance in round {round}, and no open finding holds the change \
                 back"
            ));
        };
        let what_it_said = format!("{reviewer} said {said} in round {round}");
        if said == Verdict::Approved {
            return (reason_with(result, ReasonCode::AgentVerdict, what_it_said), Vec::new());
        }
        if is_retired(context, result) {
            return no_objection(format!(
                "{what_it_said}, on other code, and is no longer expected"
            ));
        }

        let mut unsettled = self.gravest_findings.clone();
        unsettled.retain(|&finding| !self.is_settled(&tracks[finding], gating));
        let rests_on_findings = !self.gravest_findings.is_empty()
            && (said != Verdict::Blocking || self.gravest_severity >= MIN_SEVERITY_BEHIND_A_BLOCK);
        if rests_on_findings && unsettled.is_empty() {
            let is_closed = |&finding: &FindingId| tracks[finding].status != Some(Status::Open);
            let how = if self.gravest_findings.iter().all(is_closed) {
                "are now fixed or dismissed"
            } else {
                "no longer count as they were reported"
            };
            return no_objection(format!("{what_it_said}, over findings that {how}"));
        }

        let mut reason = reason_with(result, ReasonCode::AgentVerdict, what_it_said);
        reason.verdict = said;
        reason.way_out = Some(self.way_out(context, rests_on_findings));
        unsettled
            .retain(|&finding| rests_on_findings && tracks[finding].status == Some(Status::Open));
        (reason, unsettled)
    }

    /// A finding that a person has rated lower, or that the settings play down, is settled too.
    /// What it counts as then has its own say in the verdict.
    fn is_settled(&self, track: &Track, gating: &Gating) -> bool {
        match track.status {
            Some(Status::Dismissed | Status::Fixed) => true,
            Some(Status::Open) => {
                let counts_as = gating.severity(track);
                let is_played_down =
                    counts_as < Some(track.severity()) || track.severity_from_person().is_some();
                is_played_down && counts_as < Some(self.gravest_severity)
            }
            Some(Status::Absent) | None => false,
        }
    }

    fn way_out(&self, context: &RoundContext, rests_on_findings: bool) -> String {
        let result = &context.review.results[self.result];
        let reviewer = result.reviewer();
        let mut way_out = if rests_on_findings {
            let severity = self.gravest_severity;
            format!("dismiss its {severity} findings, or fix them and have {reviewer} review again")
        } else {
            format!("have {reviewer} review again, or override the verdict")
        };
        if result.round < context.round.number {
            way_out += if reviewer.part.is_some() {
                "; if that part no longer exists, retract its result"
            } else {
                "; if it is retired, its verdict lapses on changed code once only others are expected"
            };
        }
        way_out
    }
}

fn reason_with(result: &AgentResult, code: ReasonCode, message: String) -> Reason {
    let agent = Some(result.agent.clone());
    Reason { code, verdict: Verdict::Approved, agent, message, way_out: None }
}

/// An agent that nobody expects any more will not review again, so it must not block for ever.
fn is_retired(context: &RoundContext, result: &AgentResult) -> bool {
    let round = context.round;
    let expected = round.expected_agents();
    !expected.is_empty()
        && !expected.contains(&result.agent)
        && !round.settings.agents.contains(&result.agent)
        && context.code.compare(result.round, round.number) == CodeComparison::Changed
}
