//! One finding, followed from round to round.
//!
//! Each round is replayed in three stages: what the `agents` said, then the suppression rules, and
//! then what `people` did.

mod agents;
mod people;

pub use self::agents::best_report;
use super::marks::Marks;
use super::reporters::Reporters;
use super::round_context::RoundContext;
use super::testimony::Testimony;
use crate::model::names::fold_category;
use crate::model::{
    ActionId, Cause, Change, Dismissal, Finding, OccurrenceId, Renames, Review, Severity, Status,
    Step, Time, Timeline, Transition,
};

/// What one round holds about one finding.
#[derive(Default, Clone)]
pub struct RoundActivity {
    /// In the order of the reviewers' names.
    pub testimonies: Vec<Testimony>,
    pub actions: Vec<ActionId>,
}

impl RoundActivity {
    pub fn reports(&self) -> impl Iterator<Item = OccurrenceId> {
        self.testimonies.iter().flat_map(|testimony| testimony.reports.iter().copied())
    }
}

/// When and why a status changes.
#[derive(Clone, Copy)]
struct Trigger {
    at: Time,
    cause: Cause,
}

/// A severity that a person gave the finding, and the one that the agents gave it at that time.
#[derive(Clone, Copy)]
struct ChosenSeverity {
    chosen: Severity,
    reported: Severity,
}

/// How a finding stood at the end of a round to whose code a later round comes back.
#[derive(Clone)]
struct Snapshot {
    round: u32,
    lead: OccurrenceId,
    reported_severity: Option<Severity>,
    reporters: Reporters,
}

#[derive(Clone, Default)]
pub struct Track {
    /// `None` until the finding is first reported.
    pub status: Option<Status>,
    lead: Option<OccurrenceId>,
    reporters: Reporters,
    /// The highest severity among the reports that stand, or that last stood.
    reported_severity: Option<Severity>,
    chosen_severity: Option<ChosenSeverity>,
    /// The severity that a merge left the finding with.
    held_severity: Option<Severity>,
    /// The highest severity that a person's dismissal covers. A rule's dismissal leaves it `None`.
    dismissed_up_to: Option<Severity>,
    /// No suppression rule dismisses a finding that a person has reopened.
    was_reopened_by_person: bool,
    snapshots: Vec<Snapshot>,
    timeline: Timeline,
}

impl Track {
    pub fn severity(&self) -> Severity {
        self.severity_from_person().or(self.reported_severity).unwrap_or(Severity::Info)
    }

    /// A person's choice holds until the agents call the finding worse than both it and they had.
    pub fn severity_from_person(&self) -> Option<Severity> {
        let ChosenSeverity { chosen, reported } = self.chosen_severity?;
        if self.reported_severity > Some(chosen.max(reported)) { None } else { Some(chosen) }
    }

    /// The reports that the finding rests on: those that stand, or else its lead.
    pub fn supporting_reports(&self) -> Vec<OccurrenceId> {
        let mut reports: Vec<_> = self.reporters.standing_reports().collect();
        if reports.is_empty() {
            reports.extend(self.lead);
        }
        reports
    }

    /// The action by which it is dismissed, if it is.
    pub fn dismissed_by(&self) -> Option<ActionId> {
        match self.timeline.transitions.last()? {
            &Transition { to: Status::Dismissed, cause: Cause::Action(action), .. } => Some(action),
            _ => None,
        }
    }

    /// What the round that was replayed last did to the finding, if anything.
    pub fn change_in(&self, round: u32) -> Option<Change> {
        let step = self.timeline.steps.last()?;
        if step.round == round { Some(step.change) } else { None }
    }

    /// Replays one round. `earlier` is the round whose code it has come back to, if it has.
    pub fn advance(
        &mut self,
        context: &RoundContext,
        earlier: Option<&RoundContext>,
        activity: &RoundActivity,
    ) {
        if self.status.is_none() && activity.reports().next().is_none() {
            return;
        }
        let status_before = self.status;
        let severity_before = self.severity();
        let lead_before = self.lead;
        let transitions_before = self.timeline.transitions.len();

        if let Some(earlier) = earlier {
            self.return_to_code(context, earlier);
        }
        let is_upheld = self.follow_agents(context, earlier, activity);
        self.apply_suppression_rules(context);
        for &action in &activity.actions {
            self.apply_action(context, action, activity);
        }

        let Some(lead) = self.lead else { return };
        let round = context.round.number;
        if context.is_returned_to && matches!(self.status, Some(Status::Open | Status::Dismissed)) {
            let reporters = self.reporters.clone();
            let reported_severity = self.reported_severity;
            self.snapshots.push(Snapshot { round, lead, reported_severity, reporters });
        }
        let has_moved = self.timeline.transitions.len() > transitions_before
            || self.severity() != severity_before;
        let result = context.review.result_of(lead);
        let is_plain_repeat = is_upheld && result.round == round && result.is_current();
        let is_unmentioned = !is_upheld && self.lead == lead_before;
        // A timeline that had a step for each repeat would grow with every round.
        if !has_moved && (is_plain_repeat || is_unmentioned) {
            return;
        }
        let change = match (self.status, status_before) {
            (Some(Status::Fixed), _) => Change::Fixed,
            (Some(Status::Absent), _) => Change::Absent,
            (Some(Status::Dismissed), _) => Change::Dismissed,
            (_, None) => Change::New,
            (_, Some(Status::Open)) if is_upheld => Change::Persisting,
            (_, Some(Status::Open)) => Change::Carried,
            _ => Change::Reopened,
        };
        self.timeline.steps.push(Step { round, change, severity: self.severity(), lead });
    }

    /// What was fixed on other code is not fixed on this. A dismissal since then still holds.
    fn return_to_code(&mut self, context: &RoundContext, earlier: &RoundContext) {
        let round = earlier.round.number;
        let Some(index) = self.snapshots.iter().position(|then| then.round == round) else {
            return;
        };
        let then = self.snapshots.swap_remove(index);
        self.reporters.restore(context.review, &then.reporters);
        self.lead = Some(then.lead);
        self.reported_severity = then.reported_severity;
        self.reopen(
            context,
            Trigger { at: context.round.opened_at, cause: Cause::SameCodeAs(round) },
        );
    }

    /// Opens the finding, unless it is dismissed and has not outgrown its dismissal.
    fn reopen(&mut self, context: &RoundContext, trigger: Trigger) {
        let outgrew_dismissal = self.dismissed_up_to.is_some_and(|up_to| self.severity() > up_to);
        if self.status != Some(Status::Dismissed) || outgrew_dismissal {
            self.set_status(context, Status::Open, trigger, None);
        }
    }

    fn set_status(
        &mut self,
        context: &RoundContext,
        status: Status,
        trigger: Trigger,
        dismissal: Option<Dismissal>,
    ) {
        if self.status == Some(status) && dismissal.is_none() {
            return;
        }
        // Agents invent dates, and nothing may close before it opened.
        let previous = self.timeline.transitions.last();
        let at = previous.map_or(trigger.at, |previous| trigger.at.max(previous.at));
        let round = context.round.number;
        let transition = Transition { at, round, to: status, cause: trigger.cause, dismissal };
        self.timeline.transitions.push(transition);
        self.status = Some(status);
        self.dismissed_up_to = None;
    }

    /// The finding as it stands after the last round. `stored` is how it stood before this replay.
    pub fn into_finding(
        self,
        stored: &Finding,
        review: &Review,
        renames: &Renames,
        marks: &Marks,
    ) -> Finding {
        let transitions = &self.timeline.transitions;
        let (Some(lead), Some(first), Some(last)) =
            (self.lead, transitions.first(), transitions.last())
        else {
            return unlisted(stored);
        };
        let entry = &review.occurrences[lead].entry;
        let last_round = review.result_of(lead).round;
        let mut finding = Finding {
            resembles: stored.resembles,
            listed: true,
            status: last.to,
            dismissal: last.dismissal,
            severity: self.severity(),
            category: fold_category(&entry.category),
            file: renames.latest(&entry.file, last_round).to_owned(),
            agents: self.reporters.agents(review),
            first_round: first.round,
            last_round,
            opened_at: first.at,
            closed_at: self.timeline.closed_at(u32::MAX),
            timeline: self.timeline,
            ..Finding::unsettled(stored.uuid, lead)
        };
        marks.apply(&mut finding, entry);
        finding
    }
}

/// A finding with no report that counts keeps its words and its place, and leaves every list.
fn unlisted(stored: &Finding) -> Finding {
    Finding {
        listed: false,
        status: Status::Absent,
        dismissal: None,
        closed_at: None,
        timeline: Timeline::default(),
        ..stored.clone()
    }
}
