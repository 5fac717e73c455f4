//! What people's decisions do to a finding in one round: their suppression rules, and their triage.

use super::{ChosenSeverity, RoundActivity, Track, Trigger};
use crate::lifecycle::round_context::RoundContext;
use crate::model::{
    ActionId, Cause, Claim, OccurrenceId, Position, Recall, Review, Status, Suppression, Time,
    Triage,
};

impl Track {
    /// The rules dismiss a finding for as long as they cover every report that it rests on.
    pub(super) fn apply_suppression_rules(&mut self, context: &RoundContext) {
        let is_suppressed =
            self.status == Some(Status::Dismissed) && self.dismissed_up_to.is_none();
        let may_be_suppressed = self.status == Some(Status::Open)
            && !self.was_reopened_by_person
            && !context.rules.is_empty();
        if !is_suppressed && !may_be_suppressed {
            return;
        }
        let earliest_result = context.current_results().map(|result| result.at).min();
        let at = earliest_result.unwrap_or(context.round.opened_at);
        match rule_covering_all(context, self.supporting_reports()) {
            Some(rule) if !is_suppressed => {
                let trigger = Trigger { at, cause: Cause::Rule(rule.id) };
                self.set_status(context, Status::Dismissed, trigger, Some(rule.reason));
            }
            None if is_suppressed => {
                let is_still_reported = self.reporters.all_released_at().is_none();
                let status = if is_still_reported { Status::Open } else { Status::Absent };
                self.set_status(context, status, Trigger { at, cause: Cause::RuleEnded }, None);
            }
            _ => {}
        }
    }

    pub(super) fn apply_action(
        &mut self,
        context: &RoundContext,
        id: ActionId,
        activity: &RoundActivity,
    ) {
        let review = context.review;
        let action = &review.actions[id];
        let by_person = Trigger { at: action.at, cause: Cause::Action(id) };
        // A round's actions are replayed after all its reports, though some of those came later.
        let reported_again_at = upheld_since(review, activity, action.results_seen);
        match action.triage {
            Triage::Dismiss { reason, up_to, .. }
            | Triage::Recall(Recall { reason, up_to, .. }) => {
                self.set_status(context, Status::Dismissed, by_person, Some(reason));
                self.dismissed_up_to = Some(up_to);
                if self.severity() > up_to {
                    self.reopen_as_reported(context, reported_again_at.unwrap_or(action.at));
                }
            }
            Triage::Lapse => self.set_status(context, Status::Open, by_person, None),
            Triage::Fix => {
                self.set_status(context, Status::Fixed, by_person, None);
                if let Some(at) = reported_again_at {
                    self.reopen_as_reported(context, at);
                }
            }
            Triage::Reopen => {
                self.set_status(context, Status::Open, by_person, None);
                self.was_reopened_by_person = true;
                self.reporters.renew_all(context.round.number);
            }
            Triage::Hold { severity } => {
                self.held_severity = Some(severity);
                self.reported_severity = self.reported_severity.max(Some(severity));
                self.chosen_severity.take_if(|choice| choice.chosen < severity);
            }
            Triage::SetSeverity { severity, reported } => {
                self.chosen_severity = Some(ChosenSeverity { chosen: severity, reported });
                // To rate a dismissed finding is not to reopen it.
                if let Some(up_to) = &mut self.dismissed_up_to {
                    *up_to = severity.max(*up_to);
                }
            }
            Triage::Comment | Triage::Forget | Triage::Merge { .. } | Triage::Split { .. } => {}
        }
    }

    fn reopen_as_reported(&mut self, context: &RoundContext, at: Time) {
        self.set_status(context, Status::Open, Trigger { at, cause: Cause::Report }, None);
    }
}

/// When the finding was first reported or called open in a result that a person had not seen.
fn upheld_since(review: &Review, activity: &RoundActivity, results_seen: usize) -> Option<Time> {
    let mut results: Vec<_> = activity.reports().map(|id| review.occurrences[id].result).collect();
    for &id in activity.testimonies.iter().flat_map(|testimony| &testimony.declarations) {
        if review.declarations[id].statement.claim == Claim::Open {
            results.push(review.declarations[id].result);
        }
    }
    results.retain(|result| result.index() >= results_seen);
    results.into_iter().map(|result| review.results[result].at).min()
}

/// If each of the reports is covered by some rule, gives the rule that covers the first agent's.
fn rule_covering_all<'a>(
    context: &RoundContext<'a>,
    mut reports: Vec<OccurrenceId>,
) -> Option<&'a Suppression> {
    let review = context.review;
    reports.sort_by_key(|&id| &review.result_of(id).agent);
    let mut first_rule = None;
    for report in reports {
        let entry = &review.occurrences[report].entry;
        let agent = &review.result_of(report).agent;
        let rule = context.rules.covering(entry, context.file_of(report), agent)?;
        first_rule.get_or_insert(rule);
    }
    first_rule
}
