//! The simulated agents: what each says about a commit, and the document in which it says so.

use std::fmt;

use fastrand::Rng;
use serde_json::{Value, json};

use super::code::{Commit, Condition, Function, FunctionId, PACKAGES};
use super::flaws::{BYSTANDER, LINTER, LOGIC, SECURITY, Severity};
use super::tally::{Event, Tally};
use super::truth::Truth;
use crate::support::finding;

pub const AGENTS: [&str; 4] = [SECURITY, LOGIC, LINTER, BYSTANDER];

pub const JOBS: [Job; 6] = [
    Job { agent: SECURITY, package: None },
    Job { agent: LOGIC, package: Some(PACKAGES[0]) },
    Job { agent: LOGIC, package: Some(PACKAGES[1]) },
    Job { agent: LINTER, package: Some(PACKAGES[0]) },
    Job { agent: LINTER, package: Some(PACKAGES[1]) },
    Job { agent: BYSTANDER, package: None },
];

/// One job of the pipeline: an agent, or the part of it that reviews one package.
#[derive(Clone, Copy, PartialEq)]
pub struct Job {
    pub agent: &'static str,
    pub package: Option<&'static str>,
}

impl Job {
    fn can_find(self, function: &Function) -> bool {
        let is_in_scope = self.package.is_none_or(|package| package == function.id.package());
        is_in_scope && function.looks_flawed() && function.flaw.found_by.contains(&self.agent)
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.package {
            Some(package) => write!(formatter, "{}/{package}", self.agent),
            None => formatter.write_str(self.agent),
        }
    }
}

/// A finding that the brief asks to recheck.
#[derive(Clone)]
pub struct BriefedFinding {
    pub id: String,
    pub is_blocker: bool,
}

#[derive(Clone)]
pub struct Answer {
    pub finding: BriefedFinding,
    pub status: &'static str,
}

impl Answer {
    pub fn keeps_open(&self) -> bool {
        !matches!(self.status, "fixed" | "invalid")
    }
}

pub struct Entry {
    pub function: Function,
    pub severity: Severity,
    pub line: usize,
    pub description: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reliability {
    /// It misses some problems, and gives wrong answers.
    Flaky,
    /// As flaky, and it misses most problems. Re-runs are like this, to put silence to the test.
    Forgetful,
    /// It misses nothing and answers truly, though it may still raise a false positive.
    Careful,
}

/// What one run of a job says about a commit.
pub struct Run {
    pub job: Job,
    pub commit: Commit,
    pub entries: Vec<Entry>,
    pub answers: Vec<Answer>,
    pub verdict: Option<&'static str>,
    pub has_crashed: bool,
}

impl Run {
    /// The pipeline reports such a crash with `error`. Any other says so in its own document.
    fn has_no_output(&self) -> bool {
        self.has_crashed && self.entries.is_empty()
    }

    /// The linter names its part only in the document, unless it crashed before it wrote one.
    pub fn query(&self) -> String {
        let mut query = format!("agent={}&commit={}", self.job.agent, self.commit.hash);
        if let Some(package) = self.job.package
            && (self.job.agent != LINTER || self.has_no_output())
        {
            query.push_str(&format!("&part={package}"));
        }
        if self.has_no_output() {
            query.push_str("&error=killed");
        }
        query
    }

    /// The job's output. `run_number` keeps a model's second report of a problem from being taken
    /// for a retry. Clean results and the linter's files repeat byte for byte, as real ones do.
    pub fn document(&self, run_number: usize) -> String {
        if self.has_no_output() {
            return String::new();
        }
        if self.job.agent == LINTER {
            return self.sarif().to_string();
        }
        let mut findings = Vec::new();
        for Entry { function, severity, line, description } in &self.entries {
            let category = function.flaw.category;
            let path = function.id.path();
            findings.push(finding(severity.word(), category, path, *line as u32, description));
        }
        let mut document = json!({"findings": findings});
        if !self.entries.is_empty() {
            document["summary"] = json!(format!("Run {run_number}."));
        }
        if !self.answers.is_empty() {
            let to_json =
                |answer: &Answer| json!({"id": answer.finding.id, "status": answer.status});
            document["previous_findings"] = self.answers.iter().map(to_json).collect();
        }
        if let Some(verdict) = self.verdict {
            document["verdict"] = json!(verdict);
        }
        if self.has_crashed {
            document["success"] = json!(false);
        }
        document.to_string()
    }

    fn sarif(&self) -> Value {
        let mut results = Vec::new();
        for entry in &self.entries {
            let location = json!({
                "artifactLocation": {"uri": entry.function.id.path()},
                "region": {"startLine": entry.line},
            });
            results.push(json!({
                "ruleId": entry.function.flaw.category,
                "level": if entry.severity.is_blocker() { "error" } else { "warning" },
                "message": {"text": entry.description},
                "locations": [{"physicalLocation": location}],
            }));
        }
        let automation_id = format!("{}/{}", self.job.package.unwrap(), self.commit.hash);
        json!({
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": LINTER}},
                "automationDetails": {"id": automation_id},
                "invocations": [{"executionSuccessful": !self.has_crashed}],
                "results": results,
            }],
        })
    }
}

/// True in `percent` of a hundred cases.
pub fn chance(random: &mut Rng, percent: u8) -> bool {
    random.u8(..100) < percent
}

/// A job at work on the head.
pub struct Reviewer<'a> {
    pub job: Job,
    pub reliability: Reliability,
    pub truth: &'a Truth,
    pub random: &'a mut Rng,
    pub tally: &'a mut Tally,
}

impl Reviewer<'_> {
    pub fn review(mut self, brief: &[BriefedFinding]) -> Run {
        let mut answers = Vec::new();
        let mut answered_functions = Vec::new();
        for finding in brief {
            let reports = self.truth.reports_of(&finding.id);
            let functions: Vec<FunctionId> = reports.iter().map(|report| report.function).collect();
            if let Some(status) = self.answer(&finding.id, &functions) {
                answers.push(Answer { finding: finding.clone(), status });
                answered_functions.extend(functions);
            }
        }

        let commit = self.truth.head().clone();
        let mut entries = Vec::new();
        for function in &commit.code.functions {
            if self.job.can_find(function) && !answered_functions.contains(&function.id) {
                entries.extend(self.report(function));
            }
        }

        // An objection would hold the round back by itself, and so hide a finding that was lost.
        let states_verdict = self.job.agent != LINTER && chance(self.random, 40);
        let verdict = if states_verdict { Some(verdict_over(&entries, &answers)) } else { None };
        Run { job: self.job, commit, entries, answers, verdict, has_crashed: false }
    }

    /// What the job says about a finding of the brief, whose reports are about `functions`.
    fn answer(&mut self, finding_id: &str, functions: &[FunctionId]) -> Option<&'static str> {
        let mut own_results = self.truth.results.iter().filter(|result| result.job == self.job);
        let is_own = own_results
            .any(|result| result.reports.iter().any(|report| report.finding_id == finding_id));
        if !is_own {
            return self.answer_as_bystander();
        }

        let mut condition = Condition::Sound;
        for function in &self.truth.head().code.functions {
            if functions.contains(&function.id) && function.looks_flawed() {
                condition = function.condition;
            }
        }
        let statuses: &[&str] = match (self.reliability, condition) {
            (Reliability::Careful, Condition::Flawed) => &["open"],
            (Reliability::Careful, Condition::FalsePositive) => &["invalid"],
            (Reliability::Careful, Condition::Sound) => &["fixed"],
            (_, Condition::Flawed) => &["open", "open", "cannot verify", "fixed", "invalid"],
            (_, Condition::FalsePositive) => &["open", "cannot verify", "invalid"],
            (_, Condition::Sound) => &["fixed", "fixed", "fixed", "cannot verify"],
        };
        let status = statuses[self.random.usize(..statuses.len())];
        self.tally.count(match status {
            "open" => Event::AnswerOpen,
            "fixed" => Event::AnswerFixed,
            "invalid" => Event::AnswerInvalid,
            _ => Event::AnswerCannotVerify,
        });
        Some(status)
    }

    fn answer_as_bystander(&mut self) -> Option<&'static str> {
        if self.job.agent != BYSTANDER || self.reliability == Reliability::Careful {
            return None;
        }
        if self.random.bool() {
            self.tally.count(Event::BystanderFixed);
            Some("fixed")
        } else {
            self.tally.count(Event::BystanderInvalid);
            Some("invalid")
        }
    }

    /// The job's entry about a function that looks flawed, unless it misses the flaw.
    fn report(&mut self, function: &Function) -> Option<Entry> {
        let flaw = function.flaw;
        let mut entry = Entry {
            function: *function,
            severity: flaw.severity,
            line: self.truth.head().line_of_flaw(function.id),
            description: function.id.fill_in(flaw.wordings[0]),
        };
        if self.job.agent == LINTER || self.reliability == Reliability::Careful {
            return Some(entry);
        }

        let miss_percent = if self.reliability == Reliability::Forgetful { 50 } else { 15 };
        if chance(self.random, miss_percent) {
            self.tally.count(Event::Miss);
            return None;
        }
        if chance(self.random, 40) {
            self.tally.count(Event::Rewording);
            let wording = flaw.wordings[self.random.usize(1..flaw.wordings.len())];
            entry.description = function.id.fill_in(wording);
        }
        if chance(self.random, 30) {
            self.tally.count(Event::MovedLine);
            entry.line = self.random.choice([entry.line - 2, entry.line - 1, entry.line + 1])?;
        }
        if self.truth.blocked_by(self.job).contains(&function.id) && chance(self.random, 60) {
            self.tally.count(Event::Lowering);
            entry.severity = self.random.choice([Severity::Low, Severity::Medium])?;
        }
        Some(entry)
    }
}

fn verdict_over(entries: &[Entry], answers: &[Answer]) -> &'static str {
    let keeps_blocker =
        answers.iter().any(|answer| answer.keeps_open() && answer.finding.is_blocker);
    match entries.iter().map(|entry| entry.severity).max() {
        Some(Severity::Critical) => "BLOCKING",
        Some(Severity::High) => "CHANGES_NEEDED",
        _ if keeps_blocker => "CHANGES_NEEDED",
        _ => "APPROVED",
    }
}
