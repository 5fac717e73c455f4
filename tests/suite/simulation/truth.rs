//! What was said about which code, and from that alone what must hold a round back.
//!
//! reviewdb supplies only the ids by which agents and people name findings and results. No status
//! or verdict of its own enters here.

use std::collections::BTreeSet;

use super::agents::{Answer, JOBS, Job};
use super::code::{Commit, FunctionId};
use super::flaws::Severity;

/// One entry of a result, with the id of the finding that it was given.
#[derive(Clone)]
pub struct Report {
    pub finding_id: String,
    pub function: FunctionId,
    pub severity: Severity,
}

pub struct PostedResult {
    pub id: String,
    pub job: Job,
    pub round: usize,
    pub has_failed: bool,
    pub is_retracted: bool,
    pub reports: Vec<Report>,
    pub answers: Vec<Answer>,
}

impl PostedResult {
    fn calls_fixed(&self, finding_id: &str) -> bool {
        self.answer_on(finding_id).is_some_and(|answer| answer.status == "fixed")
    }

    fn takes_back(&self, finding_id: &str) -> bool {
        self.answer_on(finding_id).is_some_and(|answer| !answer.keeps_open())
    }

    fn answer_on(&self, finding_id: &str) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.finding.id == finding_id)
    }
}

/// A blocker that a job reported, or called open, in a round.
struct Blocker<'a> {
    report: &'a Report,
    job: Job,
    round: usize,
}

/// A reason why a round must not be approved.
#[derive(Debug)]
#[expect(dead_code, reason = "the fields are there to be printed")]
pub enum Obstacle {
    Blocker { function: &'static str, job: Job, round: usize },
    MissingAgent(&'static str),
    FailedPart(Job),
}

#[derive(Default)]
pub struct Truth {
    /// The commit of each round, from round 1 on.
    pub rounds: Vec<Commit>,
    /// In the order of arrival.
    pub results: Vec<PostedResult>,
    /// The reports that a person had before them when they dismissed a finding.
    dismissed: Vec<Report>,
}

impl Truth {
    pub fn head(&self) -> &Commit {
        self.rounds.last().unwrap()
    }

    /// The highest round of a commit.
    pub fn round_of(&self, commit: &Commit) -> usize {
        self.rounds.iter().rposition(|other| other.hash == commit.hash).unwrap() + 1
    }

    /// Every report that joined the finding.
    pub fn reports_of(&self, finding_id: &str) -> Vec<Report> {
        let reports = self.results.iter().flat_map(|result| &result.reports);
        reports.filter(|report| report.finding_id == finding_id).cloned().collect()
    }

    pub fn dismiss(&mut self, finding_id: &str) {
        self.dismissed.extend(self.reports_of(finding_id));
    }

    /// The functions in which the job stands by a blocker on the code of the head.
    pub fn blocked_by(&self, job: Job) -> BTreeSet<FunctionId> {
        let mut functions = BTreeSet::new();
        for blocker in self.reported_blockers(self.rounds.len()) {
            if blocker.job == job {
                functions.insert(blocker.report.function);
            }
        }
        functions
    }

    pub fn obstacles(&self, round: usize) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        for Blocker { report, job, round } in self.standing_blockers(round) {
            obstacles.push(Obstacle::Blocker { function: report.function.name(), job, round });
        }
        let results = self.results_on_code_of(round);
        for job in JOBS {
            let mut of_agent = results.iter().filter(|result| result.job.agent == job.agent);
            if of_agent.clone().next().is_none() {
                obstacles.push(Obstacle::MissingAgent(job.agent));
            }
            let has_run = of_agent.any(|result| result.job == job && result.round <= round);
            if has_run && !self.has_reviewed(job, round) {
                obstacles.push(Obstacle::FailedPart(job));
            }
        }
        obstacles
    }

    /// Whether the job has a successful result on the code of the round.
    fn has_reviewed(&self, job: Job, round: usize) -> bool {
        let results = self.results_on_code_of(round);
        results.iter().any(|result| result.job == job && !result.has_failed)
    }

    fn version_of(&self, round: usize) -> usize {
        self.rounds[round - 1].code.version
    }

    /// The results of all rounds that are on the same code as this one, in the order of arrival.
    fn results_on_code_of(&self, round: usize) -> Vec<&PostedResult> {
        let mut results = Vec::new();
        for result in &self.results {
            if !result.is_retracted && self.version_of(result.round) == self.version_of(round) {
                results.push(result);
            }
        }
        results
    }

    /// The blockers that were reported on the round's code, and those of the code before it at
    /// which nobody has looked again.
    fn standing_blockers(&self, round: usize) -> Vec<Blocker<'_>> {
        let mut blockers = self.reported_blockers(round);
        let version = self.version_of(round);
        let rounds_before = self.rounds.iter().position(|commit| commit.code.version == version);
        let Some(previous_round @ 1..) = rounds_before else {
            return blockers;
        };
        for blocker in self.standing_blockers(previous_round) {
            if !self.was_looked_at_again(&blocker, round) {
                blockers.push(blocker);
            }
        }
        blockers
    }

    /// On changed code, its reporter's silence closes a blocker, and so does anybody's "fixed".
    fn was_looked_at_again(&self, blocker: &Blocker, round: usize) -> bool {
        let finding_id = &blocker.report.finding_id;
        for result in self.results_on_code_of(round) {
            let is_by_reporter = result.job.agent == blocker.job.agent;
            if result.calls_fixed(finding_id) || (is_by_reporter && result.takes_back(finding_id)) {
                return true;
            }
        }
        self.has_reviewed(blocker.job, round)
    }

    /// The blockers reported on the round's code up to that round, and neither taken back on that
    /// code nor dismissed.
    fn reported_blockers(&self, round: usize) -> Vec<Blocker<'_>> {
        let results = self.results_on_code_of(round);
        let mut blockers = Vec::new();
        for (index, result) in results.iter().enumerate() {
            if result.round > round {
                continue;
            }
            for report in self.blockers_upheld_by(result) {
                if !is_taken_back(report, &results, index) && !self.is_dismissed(report) {
                    blockers.push(Blocker { report, job: result.job, round: result.round });
                }
            }
        }
        blockers
    }

    /// The blockers that a result reports, and those of its own that it keeps open by their ids.
    fn blockers_upheld_by<'a>(&'a self, result: &'a PostedResult) -> Vec<&'a Report> {
        let mut reports: Vec<&Report> = result.reports.iter().collect();
        for earlier in &self.results {
            if earlier.is_retracted || earlier.job != result.job || earlier.round > result.round {
                continue;
            }
            for report in &earlier.reports {
                if let Some(answer) = result.answer_on(&report.finding_id)
                    && answer.keeps_open()
                    && answer.finding.is_blocker
                    && (answer.status == "open"
                        || self.was_open(report, earlier.round, result.round))
                {
                    reports.push(report);
                }
            }
        }
        reports.retain(|report| report.severity.is_blocker());
        reports
    }

    /// Whether a report of one round still stood when another began. "Cannot verify" keeps a
    /// finding open, but reopens none that a late result has closed since the brief was read.
    fn was_open(&self, report: &Report, reported_in: usize, round: usize) -> bool {
        if reported_in == round {
            return true;
        }
        let blockers = self.standing_blockers(round - 1);
        blockers.iter().any(|blocker| blocker.report.finding_id == report.finding_id)
    }

    /// A dismissal covers only the problems that the person saw, and at no higher severity. So it
    /// does not cover a report about another function that joins the finding afterwards.
    fn is_dismissed(&self, report: &Report) -> bool {
        self.dismissed.iter().any(|seen| {
            seen.finding_id == report.finding_id
                && seen.function == report.function
                && seen.severity >= report.severity
        })
    }
}

/// Whether the agent of `results[index]` took its report back afterwards. For a late result, that
/// may mean in a later round or at a later time, and either is accepted.
fn is_taken_back(report: &Report, results: &[&PostedResult], index: usize) -> bool {
    let reporting = results[index];
    for (other_index, other) in results.iter().enumerate() {
        let is_later = other_index > index || other.round > reporting.round;
        let is_by_reporter = other.job.agent == reporting.job.agent;
        if is_later && is_by_reporter && other.takes_back(&report.finding_id) {
            return true;
        }
    }
    false
}
