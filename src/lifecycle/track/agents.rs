//! What the agents' reports, declarations and silence do to a finding in one round.

use std::cmp::Reverse;

use super::{RoundActivity, Track, Trigger};
use crate::lifecycle::round_context::RoundContext;
use crate::lifecycle::testimony::Testimony;
use crate::model::{Cause, Claim, DeclarationId, OccurrenceId, Review, Severity, Status};

impl Track {
    /// Says whether any reviewer reports the finding in this round, or calls it open.
    pub(super) fn follow_agents(
        &mut self,
        context: &RoundContext,
        earlier: Option<&RoundContext>,
        activity: &RoundActivity,
    ) -> bool {
        let review = context.review;
        self.record_reports(context, activity);
        let Some(lead) = self.lead else { return false };
        let mut closings: Vec<_> =
            activity.testimonies.iter().filter_map(|testimony| testimony.closing(review)).collect();
        closings.sort_by_key(|&id| {
            let result = review.result_of_declaration(id);
            (result.at, &result.agent)
        });
        let upholding = self.record_upholders(context, activity, &closings);

        let severity_before_release = self.highest_standing_severity(review);
        for &closing in &closings {
            self.reporters.release(review, review.result_of_declaration(closing));
        }
        self.reporters.record_silence(context, context.round.number, lead);
        // What a reviewer made of this same code before is its answer until it gives another.
        if let Some(earlier) = earlier {
            self.reporters.record_silence(earlier, context.round.number, lead);
        }
        let standing = self.highest_standing_severity(review);
        let last_known = self.reported_severity.or(severity_before_release);
        self.reported_severity = standing.or(last_known).max(self.held_severity);

        if !upholding.is_empty() {
            self.reopen(context, first_word(review, &upholding));
            return true;
        }
        // A finding opens even where its reporter takes it back within the round.
        if self.status.is_none() {
            let testimonies: Vec<_> = activity.testimonies.iter().collect();
            self.reopen(context, first_word(review, &testimonies));
        }
        self.close_if_released(context, &closings);
        false
    }

    fn highest_standing_severity(&self, review: &Review) -> Option<Severity> {
        self.reporters.standing_reports().map(|id| review.occurrences[id].entry.severity).max()
    }

    fn record_reports(&mut self, context: &RoundContext, activity: &RoundActivity) {
        let review = context.review;
        for testimony in &activity.testimonies {
            if let Some(report) = best_report(review, testimony.reports.iter().copied()) {
                // An earlier run that called it open stood by its severity on this code.
                let is_of_earlier_run = |&id: &DeclarationId| {
                    !review.result_of_declaration(id).is_current()
                        && !review.declarations[id].statement.claim.closes()
                };
                if self.status == Some(Status::Open)
                    && testimony.declarations.iter().any(is_of_earlier_run)
                {
                    self.reporters.uphold(context, testimony.result, None);
                }
                self.reporters.uphold(context, testimony.result, Some(report));
            }
            self.timeline.declarations.extend(&testimony.declarations);
        }
        if let Some(lead) = best_report(review, activity.reports()) {
            self.lead = Some(lead);
            self.held_severity = None;
        }
        let superseded = activity.reports().filter(|&id| !review.result_of(id).is_current());
        self.timeline.kept_reports.extend(superseded);
    }

    /// Gives the testimonies that stand by the finding, and records those that have no report.
    fn record_upholders<'t>(
        &mut self,
        context: &RoundContext,
        activity: &'t RoundActivity,
        closings: &[DeclarationId],
    ) -> Vec<&'t Testimony> {
        let review = context.review;
        let is_closed_by_reporter = closings
            .iter()
            .any(|&id| self.is_reported_by(review, &review.result_of_declaration(id).agent));
        let mut upholding = Vec::new();
        for testimony in &activity.testimonies {
            if testimony.closing(review).is_some() {
                continue;
            }
            // "Cannot verify" keeps a finding open. But it opens none, and from a bystander it does
            // not outweigh the reporter who could.
            let is_bystander =
                !self.is_reported_by(review, &review.results[testimony.result].agent);
            let is_unclear = testimony.is_only_unclear(review);
            let is_outweighed = is_bystander && is_closed_by_reporter;
            if is_unclear && (self.status != Some(Status::Open) || is_outweighed) {
                continue;
            }
            // A bystander that could not tell does not stand by the finding in later rounds.
            if testimony.reports.is_empty() && !(is_unclear && is_bystander) {
                self.reporters.uphold(context, testimony.result, None);
            }
            upholding.push(testimony);
        }
        upholding
    }

    fn is_reported_by(&self, review: &Review, agent: &str) -> bool {
        self.reporters.severity_reported_by(review, agent).is_some()
    }

    /// `closings` are the round's declarations that it is fixed or invalid, the earliest first.
    fn close_if_released(&mut self, context: &RoundContext, closings: &[DeclarationId]) {
        if !matches!(self.status, Some(Status::Open | Status::Absent)) {
            return;
        }
        let review = context.review;
        let mut withdrawal = None;
        for &id in closings {
            let result = review.result_of_declaration(id);
            let trigger = Trigger { at: result.at, cause: Cause::Declaration(id) };
            if review.declarations[id].statement.claim == Claim::Withdrawn {
                if self.is_reported_by(review, &result.agent) {
                    withdrawal.get_or_insert(trigger);
                }
            } else if self.reporters.accept_fix_from(context, &result.agent, self.severity()) {
                self.set_status(context, Status::Fixed, trigger, None);
                return;
            }
        }
        if let Some(at) = self.reporters.all_released_at()
            && !context.round.settings.needs_confirming(self.severity())
        {
            let trigger = withdrawal.unwrap_or(Trigger { at, cause: Cause::Silence });
            self.set_status(context, Status::Absent, trigger, None);
        }
    }
}

/// The most severe report, and of those one with a place. Names break ties, so that the order of
/// arrival decides nothing.
pub fn best_report(
    review: &Review,
    reports: impl Iterator<Item = OccurrenceId>,
) -> Option<OccurrenceId> {
    reports.max_by_key(|&id| {
        let entry = &review.occurrences[id].entry;
        let tie_break = Reverse((review.result_of(id).reviewer(), id));
        (entry.severity, !entry.file.is_empty(), entry.line > 0, tie_break)
    })
}

/// The earliest of some testimonies' reports, or else of their declarations.
fn first_word(review: &Review, testimonies: &[&Testimony]) -> Trigger {
    let reports = testimonies.iter().flat_map(|testimony| &testimony.reports);
    if let Some(at) = reports.map(|&id| review.result_of(id).at).min() {
        return Trigger { at, cause: Cause::Report };
    }
    let declarations = testimonies.iter().flat_map(|testimony| &testimony.declarations);
    let earliest = declarations.min_by_key(|&&id| review.result_of_declaration(id).at);
    let &id = earliest.expect("a testimony holds a report or a declaration");
    Trigger { at: review.result_of_declaration(id).at, cause: Cause::Declaration(id) }
}
