//! One finding, followed from round to round.

use std::cmp::Reverse;

use super::marks::Marks;
use super::{Pass, Renames};
use crate::ledger::Ledger;
use crate::model::names::{fold_category, same_commit};
use crate::model::{
    Cause, Change, Claim, Dismissal, Finding, Move, Seq, Severity, Status, Step, Suppression, Time,
    Timeline, Triage,
};

/// What one round holds about one finding.
#[derive(Default, Clone)]
pub struct Happenings {
    pub reports: Vec<Seq>,
    pub declarations: Vec<Seq>,
    pub actions: Vec<Seq>,
}

/// An agent that has reported the finding, or called it open.
struct Holder<'a> {
    agent: &'a str,
    /// Its most severe occurrence in the last round that it reported it in.
    report: Option<Seq>,
    /// The last round in which it stood by the finding, and that round's commit.
    round: u32,
    commit: Option<&'a str>,
    /// When it reviewed again without repeating it.
    lapsed_at: Option<Time>,
}

#[derive(Default)]
pub struct Track<'a> {
    /// `None` until it is first reported.
    pub status: Option<Status>,
    severity: Option<Severity>,
    lead: Seq,
    holders: Vec<Holder<'a>>,
    /// The highest severity that a person's dismissal covers.
    dismissed_up_to: Option<Severity>,
    /// The severity that a merge left it with.
    held_at: Option<Severity>,
    /// A person reopened it, which no rule undoes.
    is_insisted_on: bool,
    timeline: Timeline,
}

impl<'a> Track<'a> {
    pub fn severity(&self) -> Severity {
        self.severity.unwrap_or(Severity::Info)
    }

    pub fn change_in(&self, round: u32) -> Option<Change> {
        self.timeline.steps.last().filter(|step| step.round == round).map(|step| step.change)
    }

    pub fn advance(&mut self, pass: &Pass<'a>, happenings: &Happenings) {
        let before = (self.status, self.severity);
        if self.status.is_none() && happenings.reports.is_empty() {
            return;
        }
        let moves_before = self.timeline.moves.len();
        let is_upheld = self.hear(pass, happenings);
        self.notice_silence(pass, happenings);
        let held = self
            .standing()
            .filter_map(|holder| holder.report)
            .map(|at| pass.ledger.occurrences[at].entry.severity);
        let held = held.max();
        self.held_at.take_if(|_| !happenings.reports.is_empty());
        self.severity = held.or(self.severity).max(self.held_at);
        self.follow_agents(pass, happenings, is_upheld);
        self.apply_rules(pass);
        happenings.actions.iter().for_each(|&action| self.apply_action(pass, action, happenings));
        self.timeline.declarations.extend(&happenings.declarations);
        let has_moved = self.timeline.moves.len() > moves_before;
        if !is_upheld && !has_moved && before == (self.status, self.severity) {
            return;
        }
        let change = match (self.status, before.0) {
            (Some(Status::Fixed), _) => Change::Fixed,
            (Some(Status::Absent), _) => Change::Absent,
            (Some(Status::Dismissed), _) => Change::Dismissed,
            (_, None) => Change::New,
            (_, Some(Status::Open)) if is_upheld => Change::Persisting,
            (_, Some(Status::Open)) => Change::Carried,
            _ => Change::Reopened,
        };
        self.timeline.steps.push(Step {
            round: pass.round.number,
            change,
            severity: self.severity(),
            lead: self.lead,
        });
    }

    fn standing(&self) -> impl Iterator<Item = &Holder<'a>> {
        self.holders.iter().filter(|holder| holder.lapsed_at.is_none())
    }

    /// Records who reports the finding or calls it open, and says whether anybody does.
    fn hear(&mut self, pass: &Pass<'a>, happenings: &Happenings) -> bool {
        let ledger = pass.ledger;
        let mut reports = happenings.reports.clone();
        // The best comes last: most severe, then with a place, then by agent, so that arrival decides nothing.
        reports.sort_by_key(|&at| {
            let entry = &ledger.occurrences[at].entry;
            (
                entry.severity,
                !entry.file.is_empty(),
                entry.line > 0,
                Reverse((&ledger.result_of(at).agent, at)),
            )
        });
        self.lead = reports.last().copied().unwrap_or(self.lead);
        let reporters = reports.iter().map(|&at| (ledger.result_of(at), Some(at)));
        let callers = claims(ledger, happenings, Claim::Open)
            .map(|at| (&ledger.results[ledger.declarations[at].result], None));
        let mut is_upheld = false;
        for (result, report) in reporters.chain(callers) {
            let (agent, round, commit) =
                (result.agent.as_str(), pass.round.number, pass.round.commit.as_deref());
            match self.holders.iter_mut().find(|holder| holder.agent == agent) {
                Some(holder) => {
                    *holder = Holder {
                        agent,
                        report: report.or(holder.report),
                        round,
                        commit,
                        lapsed_at: None,
                    }
                }
                None => self.holders.push(Holder { agent, report, round, commit, lapsed_at: None }),
            }
            is_upheld = true;
        }
        is_upheld
    }

    fn notice_silence(&mut self, pass: &Pass, happenings: &Happenings) {
        let (ledger, round) = (pass.ledger, pass.round);
        for holder in self
            .holders
            .iter_mut()
            .filter(|holder| holder.lapsed_at.is_none() && holder.round < round.number)
        {
            let own = pass.results.iter().find(|&&at| {
                ledger.results[at].agent == holder.agent && !ledger.results[at].failed()
            });
            let Some(&result) = own else { continue };
            let report = holder.report.unwrap_or(self.lead);
            let entry = &ledger.occurrences[report].entry;
            let file =
                pass.renames.follow(&entry.file, ledger.result_of(report).round, round.number);
            let is_same_code = holder
                .commit
                .zip(round.commit.as_deref())
                .is_some_and(|(then, now)| same_commit(then, now));
            let is_silent = !is_same_code
                && pass.coverage.covers(holder.agent, file)
                && !round.settings.needs_confirming(entry.severity);
            let lets_go =
                happenings.declarations.iter().any(|&at| ledger.declarations[at].result == result);
            if is_silent || lets_go {
                holder.lapsed_at = Some(ledger.results[result].at);
            }
        }
    }

    fn follow_agents(&mut self, pass: &Pass, happenings: &Happenings, is_upheld: bool) {
        let ledger = pass.ledger;
        let earliest = |claim| {
            let said = claims(ledger, happenings, claim)
                .map(|at| (&ledger.results[ledger.declarations[at].result], at));
            said.min_by_key(|(result, _)| (result.at, &result.agent))
                .map(|(result, at)| (result.at, Cause::Declaration(at)))
        };
        let reported = happenings
            .reports
            .iter()
            .map(|&at| ledger.result_of(at).at)
            .min()
            .map(|at| (at, Cause::Report));
        let may_go_absent = !pass.round.settings.needs_confirming(self.severity());
        let next = match self.status {
            Some(Status::Dismissed)
                if self.dismissed_up_to.is_none_or(|covered| self.severity() <= covered) =>
            {
                None
            }
            _ if is_upheld => {
                reported.or_else(|| earliest(Claim::Open)).map(|why| (Status::Open, why))
            }
            Some(Status::Open | Status::Absent) => {
                earliest(Claim::Fixed).map(|why| (Status::Fixed, why)).or_else(|| {
                    let fell_silent = self
                        .holders
                        .iter()
                        .map(|holder| holder.lapsed_at)
                        .collect::<Option<Vec<_>>>();
                    let silence = fell_silent
                        .and_then(|times| times.into_iter().max())
                        .map(|at| (at, Cause::Silence));
                    earliest(Claim::Withdrawn)
                        .or(silence)
                        .filter(|_| may_go_absent)
                        .map(|why| (Status::Absent, why))
                })
            }
            _ => None,
        };
        if let Some((status, (at, cause))) = next {
            self.go(pass, status, at, cause, None);
        }
    }

    /// A rule dismisses the finding while it covers every agent that stands by it.
    fn apply_rules(&mut self, pass: &Pass) {
        let is_suppressed =
            self.status == Some(Status::Dismissed) && self.dismissed_up_to.is_none();
        let may_suppress =
            self.status == Some(Status::Open) && !self.is_insisted_on && !pass.rules.is_empty();
        if !is_suppressed && !may_suppress {
            return;
        }
        let mut reports: Vec<_> = self.standing().filter_map(|holder| holder.report).collect();
        let is_held = !reports.is_empty();
        reports.extend((!is_held).then_some(self.lead));
        reports.sort_by_key(|&at| &pass.ledger.result_of(at).agent);
        let rule_for = |&at: &Seq| {
            let (entry, result) = (&pass.ledger.occurrences[at].entry, pass.ledger.result_of(at));
            let file = pass.renames.follow(&entry.file, result.round, pass.round.number);
            pass.rules.matching(file, &entry.category, &result.agent, entry.severity)
        };
        let rules: Option<Vec<&Suppression>> = reports.iter().map(rule_for).collect();
        let at = pass
            .results
            .iter()
            .map(|&at| pass.ledger.results[at].at)
            .min()
            .unwrap_or(pass.round.opened_at);
        match rules {
            Some(rules) if !is_suppressed => self.go(
                pass,
                Status::Dismissed,
                at,
                Cause::Rule(rules[0].id),
                Some(rules[0].reason),
            ),
            None if is_suppressed => self.go(
                pass,
                if is_held { Status::Open } else { Status::Absent },
                at,
                Cause::RuleEnded,
                None,
            ),
            _ => {}
        }
    }

    fn apply_action(&mut self, pass: &Pass<'a>, seq: Seq, happenings: &Happenings) {
        let (action, cause) = (&pass.ledger.actions[seq], Cause::Action(seq));
        let later = happenings
            .reports
            .iter()
            .filter(|&&at| pass.ledger.occurrences[at].result >= action.results_seen);
        let reported_again = later.map(|&at| pass.ledger.result_of(at).at).min();
        match action.triage {
            Triage::Dismiss { reason, up_to } => {
                self.go(pass, Status::Dismissed, action.at, cause, Some(reason));
                self.dismissed_up_to = Some(up_to);
                if self.severity() > up_to {
                    self.go(
                        pass,
                        Status::Open,
                        reported_again.unwrap_or(action.at),
                        Cause::Report,
                        None,
                    );
                }
            }
            Triage::Fix => {
                self.go(pass, Status::Fixed, action.at, cause, None);
                reported_again
                    .into_iter()
                    .for_each(|at| self.go(pass, Status::Open, at, Cause::Report, None));
            }
            Triage::Reopen => {
                self.go(pass, Status::Open, action.at, cause, None);
                self.is_insisted_on = true;
                for holder in &mut self.holders {
                    (holder.round, holder.commit, holder.lapsed_at) =
                        (pass.round.number, pass.round.commit.as_deref(), None);
                }
            }
            Triage::Hold { severity } => {
                (self.held_at, self.severity) = (Some(severity), self.severity.max(Some(severity)))
            }
            Triage::Comment | Triage::Merge { .. } | Triage::Split { .. } => {}
        }
    }

    fn go(
        &mut self,
        pass: &Pass,
        to: Status,
        at: Time,
        cause: Cause,
        dismissal: Option<Dismissal>,
    ) {
        if self.status == Some(to) && dismissal.is_none() {
            return;
        }
        // Agents invent dates, and nothing may close before it opened.
        let at = self.timeline.moves.last().map_or(at, |last| at.max(last.at));
        self.timeline.moves.push(Move { at, round: pass.round.number, to, cause, dismissal });
        (self.status, self.dismissed_up_to) = (Some(to), None);
    }

    pub fn finish(
        self,
        before: &Finding,
        ledger: &Ledger,
        renames: &Renames,
        marks: &Marks,
    ) -> Finding {
        let (Some(status), Some(first), Some(last)) =
            (self.status, self.timeline.moves.first(), self.timeline.moves.last())
        else {
            let timeline = Timeline::default();
            return Finding {
                listed: false,
                status: Status::Absent,
                dismissal: None,
                closed_at: None,
                timeline,
                ..before.clone()
            };
        };
        let (entry, last_round) =
            (&ledger.occurrences[self.lead].entry, ledger.result_of(self.lead).round);
        let file = renames.latest(&entry.file, last_round);
        let mut agents: Vec<_> = self
            .holders
            .iter()
            .filter(|holder| holder.report.is_some())
            .map(|holder| holder.agent.to_owned())
            .collect();
        agents.sort_unstable();
        let (out_of_scope, high_risk) = marks.of_file(file, last_round);
        let closing =
            self.timeline.moves.iter().rev().take_while(|change| change.to != Status::Open).last();
        Finding {
            uuid: before.uuid,
            merged_into: None,
            listed: true,
            status,
            dismissal: last.dismissal,
            severity: self.severity(),
            category: fold_category(&entry.category),
            file: file.to_owned(),
            lead: self.lead,
            agents,
            first_round: first.round,
            last_round,
            opened_at: first.at,
            closed_at: closing.map(|change| change.at),
            in_diff: marks.diff.map(|diff| diff.contains(file, entry.line, entry.end_line)),
            out_of_scope,
            high_risk,
            timeline: self.timeline,
        }
    }
}

fn claims<'l>(
    ledger: &'l Ledger,
    happenings: &'l Happenings,
    claim: Claim,
) -> impl Iterator<Item = Seq> + 'l {
    happenings
        .declarations
        .iter()
        .copied()
        .filter(move |&at| ledger.declarations[at].statement.claim == claim)
}
