//! A review as it was recorded at an earlier time. No rule runs here: the events say what was decided.

use rustc_hash::FxHashMap;

use super::Ledger;
use crate::audit::{Body, Note};
use crate::error::{Error, Result};
use crate::model::{Status, Time, Timeline};

impl Ledger {
    /// `events` are the review's own, oldest first, up to `time`.
    pub fn as_of(&self, time: Time, events: &[(Body, Note)]) -> Result<Self> {
        let missing = || {
            Error::NotFound(format!("the review {} did not exist at that time", self.review().name))
        };
        let sizes =
            events.iter().rev().find_map(|(body, _)| body.changes.sizes).ok_or_else(missing)?;
        let mut past = self.clone();
        for action in self.actions.iter().skip(sizes.actions).rev() {
            let Some((_, occurrences)) = action.triage.regrouping() else { continue };
            occurrences.iter().for_each(|&at| past.occurrences.edit(at).finding = action.finding);
            past.findings.edit(action.finding).merged_into = None;
        }
        past.rounds.truncate(sizes.rounds);
        past.results.truncate(sizes.results);
        past.occurrences.truncate(
            self.occurrences.partition_point(|occurrence| occurrence.result < sizes.results),
        );
        past.declarations.truncate(
            self.declarations.partition_point(|declaration| declaration.result < sizes.results),
        );
        past.findings.truncate(sizes.findings);
        past.actions.truncate(sizes.actions);
        for at in 0..past.results.len() {
            let result = past.results.edit(at);
            result.superseded_by = result.superseded_by.filter(|&later| later < sizes.results);
        }
        for at in 0..past.rounds.len() {
            let round = past.rounds.edit(at);
            round.overridden.take_if(|decision| decision.at > time);
        }
        past.replay(events);
        past.recount();
        Ok(past)
    }

    fn replay(&mut self, events: &[(Body, Note)]) {
        let positions: FxHashMap<_, _> =
            self.findings.iter().enumerate().map(|(at, finding)| (finding.uuid, at)).collect();
        for (body, note) in events {
            let review = self.header.edit(0);
            review.state = body.changes.state.unwrap_or(review.state);
            review.verdict = body.changes.verdict.unwrap_or(review.verdict);
            for change in &body.changes.rounds {
                let Some(at) = self.rounds.iter().position(|round| round.number == change.number)
                else {
                    continue;
                };
                let outcome = &mut self.rounds.edit(at).outcome;
                (outcome.verdict, outcome.complete, outcome.converged) =
                    (change.verdict, change.complete, change.converged);
                outcome.reasons = note.reasons.get(&change.number).cloned().unwrap_or_default();
            }
            for change in &body.changes.findings {
                let Some(&at) = positions.get(&change.id) else { continue };
                let finding = self.findings.edit(at);
                (finding.status, finding.severity, finding.dismissal) =
                    (change.status, change.severity, change.dismissal);
                (finding.listed, finding.closed_at) = (!change.steps.is_empty(), change.closed_at);
                finding.timeline = Timeline {
                    steps: change.steps.iter().map(|&step| step.into()).collect(),
                    ..Timeline::default()
                };
            }
        }
    }

    /// The fields that follow from the steps and the occurrences.
    fn recount(&mut self) {
        let counted = self.counted();
        for (at, members) in self.members().into_iter().enumerate() {
            let mut agents: Vec<_> = members
                .iter()
                .filter(|&&at| counted[at])
                .map(|&at| self.result_of(at).agent.clone())
                .collect();
            agents.sort_unstable();
            agents.dedup();
            let steps = &self.findings[at].timeline.steps;
            let fallback = members.first().copied().unwrap_or_default();
            let (first_round, lead) = (
                steps.first().map_or(0, |step| step.round),
                steps.last().map_or(fallback, |step| step.lead),
            );
            let last_round = self.result_of(lead).round;
            let file =
                self.renames().latest(&self.occurrences[lead].entry.file, last_round).to_owned();
            let finding = self.findings.edit(at);
            (finding.agents, finding.first_round, finding.last_round, finding.lead, finding.file) =
                (agents, first_round, last_round, lead, file);
        }
        let listed = self.findings.iter().filter(|finding| finding.listed);
        let counts = (
            listed.clone().filter(|finding| finding.status == Status::Open).count(),
            listed.count(),
        );
        let review = self.header.edit(0);
        (review.open_findings, review.total_findings) = counts;
    }
}
