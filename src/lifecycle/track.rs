//! One finding, followed from round to round.

use std::cmp::Reverse;

use super::marks::Marks;
use super::replay::RoundContext;
use crate::model::names::{fold_category, same_commit};
use crate::model::{
    ActionId, Cause, Change, Claim, DeclarationId, Dismissal, Finding, OccurrenceId, Position,
    Renames, Review, Severity, Status, Step, Suppression, Time, Timeline, Transition, Triage,
};

/// What one round holds about one finding.
#[derive(Default, Clone)]
pub struct RoundActivity {
    pub reports: Vec<OccurrenceId>,
    pub declarations: Vec<DeclarationId>,
    pub actions: Vec<ActionId>,
}

/// An agent that has reported the finding, or has called it open.
struct Reporter<'a> {
    agent: &'a str,
    /// Its most severe occurrence in the last round in which it reported the finding.
    report: Option<OccurrenceId>,
    /// The last round in which it stood by the finding.
    round: u32,
    /// That round's commit.
    commit: Option<&'a str>,
    /// When it reviewed again without repeating the finding.
    lapsed_at: Option<Time>,
}

/// When and why a status changes.
#[derive(Clone, Copy)]
struct Trigger {
    at: Time,
    cause: Cause,
}

#[derive(Default)]
pub struct Track<'a> {
    /// `None` until the finding is first reported.
    pub status: Option<Status>,
    severity: Option<Severity>,
    lead: Option<OccurrenceId>,
    reporters: Vec<Reporter<'a>>,
    /// The highest severity that a person's dismissal covers. A rule's dismissal leaves it `None`.
    dismissed_up_to: Option<Severity>,
    /// The severity that a merge left the finding with.
    held_severity: Option<Severity>,
    /// No suppression rule dismisses a finding that a person has reopened.
    was_reopened_by_person: bool,
    timeline: Timeline,
}

impl<'a> Track<'a> {
    pub fn severity(&self) -> Severity {
        self.severity.unwrap_or(Severity::Info)
    }

    /// What the round that was replayed last did to the finding, if anything.
    pub fn change_in(&self, round: u32) -> Option<Change> {
        let step = self.timeline.steps.last()?;
        if step.round == round { Some(step.change) } else { None }
    }

    /// Replays one round: first what the agents said, then the suppression rules, then triage.
    pub fn advance(&mut self, context: &RoundContext<'a>, activity: &RoundActivity) {
        let is_upheld = self.record_reports(context, activity);
        let Some(lead) = self.lead else { return };
        let status_before = self.status;
        let severity_before = self.severity;
        let transitions_before = self.timeline.transitions.len();

        self.record_silence(context, activity, lead);
        self.update_severity(context.review, activity);
        self.follow_agents(context, activity, is_upheld);
        self.apply_suppression_rules(context, lead);
        for &action in &activity.actions {
            self.apply_action(context, action, activity);
        }
        self.timeline.declarations.extend(&activity.declarations);

        let has_changed = self.timeline.transitions.len() > transitions_before
            || self.severity != severity_before;
        if !is_upheld && !has_changed {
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
        let round = context.round.number;
        self.timeline.steps.push(Step { round, change, severity: self.severity(), lead });
    }

    /// The reports of the agents that still stand by the finding.
    fn standing_reports(&self) -> impl Iterator<Item = OccurrenceId> {
        let standing = self.reporters.iter().filter(|reporter| reporter.lapsed_at.is_none());
        standing.filter_map(|reporter| reporter.report)
    }

    /// Records who reports the finding or calls it open in this round, and says whether anyone does.
    fn record_reports(&mut self, context: &RoundContext<'a>, activity: &RoundActivity) -> bool {
        let review = context.review;
        let mut is_upheld = false;
        // The best report comes last, and becomes the lead: the most severe, then one with a place.
        // Names break ties, so that the order of arrival decides nothing.
        let mut reports = activity.reports.clone();
        reports.sort_by_key(|&id| {
            let entry = &review.occurrences[id].entry;
            let tie_break = Reverse((&review.result_of(id).agent, id));
            (entry.severity, !entry.file.is_empty(), entry.line > 0, tie_break)
        });
        for report in reports {
            self.uphold(context, &review.result_of(report).agent, Some(report));
            self.lead = Some(report);
            is_upheld = true;
        }
        for declaration in declarations_claiming(review, activity, Claim::Open) {
            self.uphold(context, &review.result_of_declaration(declaration).agent, None);
            is_upheld = true;
        }
        is_upheld
    }

    fn uphold(&mut self, context: &RoundContext<'a>, agent: &'a str, report: Option<OccurrenceId>) {
        let upheld = Reporter {
            agent,
            report,
            round: context.round.number,
            commit: context.round.commit.as_deref(),
            lapsed_at: None,
        };
        match self.reporters.iter_mut().find(|reporter| reporter.agent == agent) {
            Some(known) => *known = Reporter { report: report.or(known.report), ..upheld },
            None => self.reporters.push(upheld),
        }
    }

    /// Lets go of the agents that have reviewed again, and no longer stand by the finding.
    fn record_silence(
        &mut self,
        context: &RoundContext,
        activity: &RoundActivity,
        lead: OccurrenceId,
    ) {
        let review = context.review;
        let round = context.round;
        for reporter in &mut self.reporters {
            if reporter.lapsed_at.is_some() || reporter.round >= round.number {
                continue;
            }
            let success = context.results.iter().find(|&&id| {
                review.results[id].agent == reporter.agent && !review.results[id].failed()
            });
            let Some(&result) = success else { continue };
            let report = reporter.report.unwrap_or(lead);
            let is_same_code = match (reporter.commit, &round.commit) {
                (Some(then), Some(now)) => same_commit(then, now),
                _ => false,
            };
            let silence_counts = !is_same_code
                && context.coverage.covers(reporter.agent, context.file_of(report))
                && !round.settings.needs_confirming(review.occurrences[report].entry.severity);
            let has_declared =
                activity.declarations.iter().any(|&id| review.declarations[id].result == result);
            if silence_counts || has_declared {
                reporter.lapsed_at = Some(review.results[result].at);
            }
        }
    }

    /// The severity is the highest among the agents that still stand by the finding.
    fn update_severity(&mut self, review: &Review, activity: &RoundActivity) {
        if !activity.reports.is_empty() {
            self.held_severity = None;
        }
        let reported =
            self.standing_reports().map(|id| review.occurrences[id].entry.severity).max();
        self.severity = reported.or(self.severity).max(self.held_severity);
    }

    /// Changes the status as the agents' reports, declarations and silence call for.
    fn follow_agents(&mut self, context: &RoundContext, activity: &RoundActivity, is_upheld: bool) {
        let review = context.review;
        let outgrew_dismissal = self.dismissed_up_to.is_some_and(|up_to| self.severity() > up_to);
        if self.status == Some(Status::Dismissed) && !outgrew_dismissal {
            return;
        }
        if is_upheld {
            let reported_at = activity.reports.iter().map(|&id| review.result_of(id).at).min();
            let trigger = match reported_at {
                Some(at) => Some(Trigger { at, cause: Cause::Report }),
                None => earliest_declaration(review, activity, Claim::Open),
            };
            if let Some(trigger) = trigger {
                self.set_status(context, Status::Open, trigger, None);
            }
            return;
        }
        if !matches!(self.status, Some(Status::Open | Status::Absent)) {
            return;
        }
        if let Some(trigger) = earliest_declaration(review, activity, Claim::Fixed) {
            self.set_status(context, Status::Fixed, trigger, None);
            return;
        }
        if context.round.settings.needs_confirming(self.severity()) {
            return;
        }
        let withdrawal = earliest_declaration(review, activity, Claim::Withdrawn);
        if let Some(trigger) = withdrawal.or_else(|| self.silence_of_all()) {
            self.set_status(context, Status::Absent, trigger, None);
        }
    }

    /// When the last agent let go of the finding, if all have.
    fn silence_of_all(&self) -> Option<Trigger> {
        let mut latest = None;
        for reporter in &self.reporters {
            latest = latest.max(Some(reporter.lapsed_at?));
        }
        Some(Trigger { at: latest?, cause: Cause::Silence })
    }

    /// The rules dismiss a finding for as long as they cover every report that still stands.
    fn apply_suppression_rules(&mut self, context: &RoundContext, lead: OccurrenceId) {
        let is_suppressed =
            self.status == Some(Status::Dismissed) && self.dismissed_up_to.is_none();
        let may_be_suppressed = self.status == Some(Status::Open)
            && !self.was_reopened_by_person
            && !context.rules.is_empty();
        if !is_suppressed && !may_be_suppressed {
            return;
        }
        let mut reports: Vec<_> = self.standing_reports().collect();
        let is_still_reported = !reports.is_empty();
        if !is_still_reported {
            reports.push(lead);
        }
        let earliest_result = context.current_results().map(|result| result.at).min();
        let at = earliest_result.unwrap_or(context.round.opened_at);
        match rule_covering_all(context, reports) {
            Some(rule) if !is_suppressed => {
                let trigger = Trigger { at, cause: Cause::Rule(rule.id) };
                self.set_status(context, Status::Dismissed, trigger, Some(rule.reason));
            }
            None if is_suppressed => {
                let status = if is_still_reported { Status::Open } else { Status::Absent };
                self.set_status(context, status, Trigger { at, cause: Cause::RuleEnded }, None);
            }
            _ => {}
        }
    }

    fn apply_action(&mut self, context: &RoundContext<'a>, id: ActionId, activity: &RoundActivity) {
        let review = context.review;
        let action = &review.actions[id];
        let by_person = Trigger { at: action.at, cause: Cause::Action(id) };
        // A round's actions are replayed after all its reports, though some of those came later.
        let reported_again_at = activity
            .reports
            .iter()
            .filter(|&&report| review.occurrences[report].result.index() >= action.results_seen)
            .map(|&report| review.result_of(report).at)
            .min();
        match action.triage {
            Triage::Dismiss { reason, up_to } => {
                self.set_status(context, Status::Dismissed, by_person, Some(reason));
                self.dismissed_up_to = Some(up_to);
                if self.severity() > up_to {
                    self.reopen_as_reported(context, reported_again_at.unwrap_or(action.at));
                }
            }
            Triage::Fix => {
                self.set_status(context, Status::Fixed, by_person, None);
                if let Some(at) = reported_again_at {
                    self.reopen_as_reported(context, at);
                }
            }
            Triage::Reopen => {
                self.set_status(context, Status::Open, by_person, None);
                self.was_reopened_by_person = true;
                // What the agents left unsaid before this no longer closes the finding.
                for reporter in &mut self.reporters {
                    reporter.round = context.round.number;
                    reporter.commit = context.round.commit.as_deref();
                    reporter.lapsed_at = None;
                }
            }
            Triage::Hold { severity } => {
                self.held_severity = Some(severity);
                self.severity = self.severity.max(Some(severity));
            }
            Triage::Comment | Triage::Merge { .. } | Triage::Split { .. } => {}
        }
    }

    fn reopen_as_reported(&mut self, context: &RoundContext, at: Time) {
        self.set_status(context, Status::Open, Trigger { at, cause: Cause::Report }, None);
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
        let mut agents = Vec::new();
        for reporter in &self.reporters {
            if reporter.report.is_some() {
                agents.push(reporter.agent.to_owned());
            }
        }
        agents.sort_unstable();
        let entry = &review.occurrences[lead].entry;
        let last_round = review.result_of(lead).round;
        let mut finding = Finding {
            listed: true,
            status: last.to,
            dismissal: last.dismissal,
            severity: self.severity(),
            category: fold_category(&entry.category),
            file: renames.latest(&entry.file, last_round).to_owned(),
            agents,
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

fn declarations_claiming(
    review: &Review,
    activity: &RoundActivity,
    claim: Claim,
) -> impl Iterator<Item = DeclarationId> {
    let declarations = activity.declarations.iter().copied();
    declarations.filter(move |&id| review.declarations[id].statement.claim == claim)
}

fn earliest_declaration(
    review: &Review,
    activity: &RoundActivity,
    claim: Claim,
) -> Option<Trigger> {
    let earliest = declarations_claiming(review, activity, claim).min_by_key(|&id| {
        let result = review.result_of_declaration(id);
        (result.at, &result.agent)
    })?;
    let at = review.result_of_declaration(earliest).at;
    Some(Trigger { at, cause: Cause::Declaration(earliest) })
}
