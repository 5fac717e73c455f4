//! Who stands by a finding. It stays open until each of them has let go of it for a reason.

use super::round_context::RoundContext;
use crate::model::{AgentResult, OccurrenceId, ResultId, Review, Reviewer, Severity, Time};

/// A reviewer that has reported the finding, or has called it open.
#[derive(Clone)]
struct Reporter {
    /// One of its results, which names it.
    result: ResultId,
    /// The report that it stands by. One that has only called the finding open has none.
    report: Option<OccurrenceId>,
    /// The last round in which it stood by the finding.
    round: u32,
    /// When it let go of the finding.
    released_at: Option<Time>,
}

#[derive(Clone, Default)]
pub struct Reporters(Vec<Reporter>);

fn severity_of(review: &Review, report: Option<OccurrenceId>) -> Option<Severity> {
    report.map(|id| review.occurrences[id].entry.severity)
}

impl Reporter {
    fn reviewer<'a>(&self, review: &'a Review) -> Reviewer<'a> {
        review.results[self.result].reviewer()
    }
}

impl Reporters {
    fn standing(&self) -> impl Iterator<Item = &Reporter> {
        self.0.iter().filter(|reporter| reporter.released_at.is_none())
    }

    pub fn standing_reports(&self) -> impl Iterator<Item = OccurrenceId> {
        self.standing().filter_map(|reporter| reporter.report)
    }

    /// The agents that have reported the finding, by name.
    pub fn agents(&self, review: &Review) -> Vec<String> {
        let reported = self.0.iter().filter(|reporter| reporter.report.is_some());
        let mut agents: Vec<_> = reported.map(|reporter| reporter.reviewer(review).agent).collect();
        agents.sort_unstable();
        agents.dedup();
        agents.into_iter().map(str::to_owned).collect()
    }

    /// The gravest of the agent's own reports, if it has made one.
    pub fn severity_reported_by(&self, review: &Review, agent: &str) -> Option<Severity> {
        let own = self.0.iter().filter(|reporter| reporter.reviewer(review).agent == agent);
        own.filter_map(|reporter| severity_of(review, reporter.report)).max()
    }

    /// When the last of them let go of the finding, if all have.
    pub fn all_released_at(&self) -> Option<Time> {
        let mut latest = None;
        for reporter in &self.0 {
            latest = latest.max(Some(reporter.released_at?));
        }
        latest
    }

    /// Records that a result's reviewer reports the finding in this round, or with no report calls
    /// it open.
    pub fn uphold(
        &mut self,
        context: &RoundContext,
        result: ResultId,
        mut report: Option<OccurrenceId>,
    ) {
        let review = context.review;
        let reviewer = review.results[result].reviewer();
        let round = context.round.number;
        let new_severity = severity_of(review, report);
        if let Some(index) = self.0.iter().position(|known| known.reviewer(review) == reviewer) {
            let known = self.0.remove(index);
            let old_severity = severity_of(review, known.report);
            // On the same code, a re-run does not lower what holds the change back.
            let must_stay = known.released_at.is_none()
                && context.is_same_code_as(known.round)
                && old_severity > new_severity
                && old_severity.is_some_and(|old| context.round.settings.holds_back(old));
            if report.is_none() || must_stay {
                report = known.report;
            }
        }
        // When an agent's work is split up in a new way, the finding moves to the part that has it.
        self.0.retain(|other| {
            other.reviewer(review).agent != reviewer.agent
                || other.round == round
                || context.is_same_code_as(other.round)
                || severity_of(review, other.report) > new_severity
        });
        self.0.push(Reporter { result, report, round, released_at: None });
    }

    /// Records that an agent calls the finding fixed or invalid. That is its own word only, and
    /// does not outweigh another part of its work that reports the finding in this same round.
    pub fn release(&mut self, review: &Review, result: &AgentResult) {
        for reporter in &mut self.0 {
            let is_own = reporter.reviewer(review) == result.reviewer()
                || (reporter.reviewer(review).agent == result.agent
                    && reporter.round < result.round);
            if is_own && reporter.released_at.is_none() {
                reporter.released_at = Some(result.at);
            }
        }
    }

    /// Lets go of those that reviewed the finding's place in a round, on other code than they last
    /// stood by it on, and said nothing. `lead` stands in for a reviewer that made no report.
    pub fn record_silence(&mut self, context: &RoundContext, now: u32, lead: OccurrenceId) {
        let review = context.review;
        for reporter in &mut self.0 {
            if reporter.released_at.is_some()
                || reporter.round >= now
                || context.is_same_code_as(reporter.round)
            {
                continue;
            }
            let Some(result) = context.answer_for(reporter.reviewer(review)) else { continue };
            let report = reporter.report.unwrap_or(lead);
            let severity = review.occurrences[report].entry.severity;
            let file = context.file_of(report);
            if context.coverage.covers(review, reporter.reviewer(review).agent, report, file)
                && !context.round.settings.needs_confirming(severity)
            {
                reporter.released_at = Some(result.at);
            }
        }
    }

    /// Whether an agent's "fixed" closes the finding for the others too. `severity` is the
    /// finding's.
    pub fn accept_fix_from(&self, context: &RoundContext, agent: &str, severity: Severity) -> bool {
        let settings = &context.round.settings;
        let own_severity = self.severity_reported_by(context.review, agent);
        // A bystander needs changed code even where the reporters have let go already.
        let has_a_say =
            |reporter: &&Reporter| reporter.released_at.is_none() || own_severity.is_none();
        let mut others = self.0.iter().filter(has_a_say).peekable();
        if others.peek().is_none() {
            return true;
        }
        let may_confirm = own_severity.is_some_and(|own| settings.needs_confirming(own));
        (may_confirm || !settings.needs_confirming(severity))
            && !others.any(|reporter| context.is_same_code_as(reporter.round))
    }

    /// A person has reopened the finding, so what the agents left unsaid no longer closes it.
    pub fn renew_all(&mut self, round: u32) {
        for reporter in &mut self.0 {
            reporter.round = round;
            reporter.released_at = None;
        }
    }

    /// Takes back in those that stood by the finding at an earlier time.
    pub fn restore(&mut self, review: &Review, then: &Self) {
        for reporter in then.standing() {
            self.0.retain(|known| known.reviewer(review) != reporter.reviewer(review));
            self.0.push(reporter.clone());
        }
    }
}
