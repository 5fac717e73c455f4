//! The plot of one story: which pushes, runs, mishaps and decisions a seed leads to.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::agents::{BriefedFinding, JOBS, Job, Reliability, Reviewer, Run, chance};
use super::code::{Code, Commit, Condition, Function, FunctionId};
use super::flaws::{BYSTANDER, FLAWS, Flaw, LINTER};
use super::pipeline::Pipeline;
use super::tally::{Event, Tally};
use crate::support::Server;

pub struct Story<'a> {
    random: Rng,
    pipeline: Pipeline<'a>,
    unwritten_functions: Vec<FunctionId>,
    /// The brief that each agent last read for the head. A re-run may be given it again.
    briefs: BTreeMap<&'static str, Vec<BriefedFinding>>,
    /// Runs that have ended and whose results have not arrived.
    delayed_runs: Vec<Run>,
    /// A false positive that was dismissed, and that no real bug resembles yet.
    awaiting_lookalike: Option<Function>,
    lookalikes: Vec<FunctionId>,
}

impl<'a> Story<'a> {
    pub fn new(server: &'a Server, seed: u64, tally: &'a mut Tally) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut unwritten_functions = FunctionId::all();
        random.shuffle(&mut unwritten_functions);
        Self {
            random,
            pipeline: Pipeline::new(server, seed, tally),
            unwritten_functions,
            briefs: BTreeMap::new(),
            delayed_runs: Vec::new(),
            awaiting_lookalike: None,
            lookalikes: Vec::new(),
        }
    }

    pub fn transcript(&self) -> String {
        self.pipeline.transcript.join("\n")
    }

    pub fn play(&mut self) {
        let mut code = Code::default();
        for _ in 0..self.random.usize(1..=2) {
            self.write_any_function(&mut code);
        }
        self.push_code(Event::Edit, code);
        self.review_head();
        for _ in 0..self.random.usize(2..=5) {
            self.push_again();
            self.review_head();
        }
        self.fix_everything();
    }

    fn chance(&mut self, percent: u8) -> bool {
        chance(&mut self.random, percent)
    }

    fn head(&self) -> Commit {
        self.pipeline.truth.head().clone()
    }

    fn any_commit(&mut self) -> Commit {
        self.random.choice(&self.pipeline.truth.rounds).unwrap().clone()
    }

    fn new_hash(&mut self) -> String {
        format!("{:032x}{:08x}", self.random.u128(..), self.random.u32(..))
    }

    fn push(&mut self, event: Event, commit: Commit) {
        self.briefs.clear();
        self.pipeline.push(event, commit);
    }

    /// Pushes a version of the code that the review has not seen.
    fn push_code(&mut self, event: Event, mut code: Code) {
        let rounds = &self.pipeline.truth.rounds;
        code.version = rounds.len() + 1;
        let base_shift = rounds.last().map_or(0, |head| head.base_shift);
        let hash = self.new_hash();
        self.push(event, Commit { hash, code, base_shift });
    }

    fn push_again(&mut self) {
        if let Some(dismissed) = self.awaiting_lookalike.take() {
            self.push_lookalike(dismissed);
            return;
        }
        let head = self.head();
        let earlier = self.any_commit();
        match self.random.u8(..10) {
            0..4 if earlier.hash != head.hash => self.push(Event::ForcePush, earlier),
            4..6 => {
                let hash = self.new_hash();
                let base_shift = head.base_shift + self.random.usize(1..60);
                self.push(Event::Rebase, Commit { hash, code: head.code, base_shift });
            }
            6..8 => {
                let mut code = head.code;
                self.write_any_function(&mut code);
                self.push_code(Event::Edit, code);
            }
            _ => {
                let code = self.with_blockers_fixed(head.code, 70);
                self.push_code(Event::Fix, code);
            }
        }
    }

    fn write_any_function(&mut self, code: &mut Code) {
        let id = self.unwritten_functions.pop().unwrap();
        let flaw: &Flaw = self.random.choice(&FLAWS).unwrap();
        let is_false_positive = flaw.severity.is_blocker() && self.chance(35);
        let condition =
            if is_false_positive { Condition::FalsePositive } else { Condition::Flawed };
        code.functions.push(Function { id, flaw, condition });
    }

    /// Fixes each real blocker with the given chance, by mending its function or giving it up.
    fn with_blockers_fixed(&mut self, code: Code, percent: u8) -> Code {
        let mut functions = Vec::new();
        for function in code.functions {
            if !function.is_real_blocker() || !self.chance(percent) {
                functions.push(function);
            } else if self.chance(75) {
                functions.push(Function { condition: Condition::Sound, ..function });
            }
        }
        Code { functions, ..code }
    }

    /// Pushes a real bug that reads like a dismissed one, mostly in the same file. The other
    /// blockers are fixed, so that this one alone holds the change back.
    fn push_lookalike(&mut self, dismissed: Function) {
        let mut code = self.with_blockers_fixed(self.head().code, 100);
        let mut index = 0;
        if self.chance(75) {
            let is_in_same_file = |id: &FunctionId| id.path() == dismissed.id.path();
            index = self.unwritten_functions.iter().position(is_in_same_file).unwrap_or(0);
        }
        let id = self.unwritten_functions.remove(index);
        if self.chance(30) {
            code.functions.retain(|function| function.id != dismissed.id);
        }
        code.functions.push(Function { id, flaw: dismissed.flaw, condition: Condition::Flawed });
        self.lookalikes.push(id);
        self.push_code(Event::PushOfLookalike, code);
    }

    /// Runs the pipeline on the head, and then plays what happens before the next push.
    fn review_head(&mut self) {
        for job in self.shuffled_jobs() {
            match self.random.u8(..100) {
                0..5 => self.crash(job),
                5..11 => {
                    let run = self.run(job, Reliability::Flaky);
                    self.delayed_runs.push(run);
                }
                _ => self.run_and_submit(job, Reliability::Flaky),
            }
        }
        for _ in 0..self.random.usize(2..=6) {
            self.play_aftermath();
        }
        if self.chance(30) {
            self.pipeline.check_every_way();
        }
        if self.chance(15) {
            let commit = self.any_commit();
            self.pipeline.check_gate(&commit);
        }
    }

    fn play_aftermath(&mut self) {
        match self.random.u8(..20) {
            0..10 => {
                let job = self.job_to_rerun();
                self.pipeline.tally.count(Event::Rerun);
                self.run_and_submit(job, Reliability::Forgetful);
            }
            10 => {
                let job = self.job_to_rerun();
                self.crash(job);
            }
            11..14 => self.deliver_delayed_run(),
            14..18 => self.dismiss_false_positives(),
            18 => self.retract_recent_result(),
            _ => self.pipeline.restart(),
        }
    }

    fn shuffled_jobs(&mut self) -> [Job; 6] {
        let mut jobs = JOBS;
        self.random.shuffle(&mut jobs);
        jobs
    }

    /// People mostly re-run the jobs that stand in their way.
    fn job_to_rerun(&mut self) -> Job {
        let jobs = self.shuffled_jobs();
        if self.chance(30) {
            return jobs[0];
        }
        let truth = &self.pipeline.truth;
        for job in jobs {
            let has_reviewed = truth.results.iter().any(|result| {
                let is_sound = !result.has_failed && !result.is_retracted;
                is_sound && result.job == job && result.round == truth.rounds.len()
            });
            if !has_reviewed || !truth.blocked_by(job).is_empty() {
                return job;
            }
        }
        jobs[0]
    }

    /// The brief that a job is given, if it is given one.
    fn brief_for(&mut self, job: Job) -> Vec<BriefedFinding> {
        let percent = if job.agent == BYSTANDER { 70 } else { 45 };
        if job.agent == LINTER || !self.chance(percent) {
            return Vec::new();
        }
        if !self.briefs.contains_key(job.agent) || self.chance(60) {
            self.briefs.insert(job.agent, self.pipeline.brief(job.agent));
        }
        self.briefs[job.agent].clone()
    }

    fn run(&mut self, job: Job, reliability: Reliability) -> Run {
        let brief = self.brief_for(job);
        let Pipeline { truth, tally, .. } = &mut self.pipeline;
        Reviewer { job, reliability, truth, random: &mut self.random, tally }.review(&brief)
    }

    fn run_and_submit(&mut self, job: Job, reliability: Reliability) {
        let run = self.run(job, reliability);
        self.submit(&run);
    }

    fn submit(&mut self, run: &Run) {
        let tally = &mut self.pipeline.tally;
        if run.job.agent == LINTER {
            tally.count(Event::SarifFile);
        } else if run.job.package.is_some() {
            tally.count(Event::Shard);
        }
        if run.entries.iter().any(|entry| self.lookalikes.contains(&entry.function.id)) {
            tally.count(Event::LookalikeReported);
        }
        if run.commit.hash != self.pipeline.truth.head().hash {
            tally.count(Event::LateResult);
        }
        self.pipeline.submit(run);
    }

    /// A job dies, with no output or after it has printed its findings.
    fn crash(&mut self, job: Job) {
        let mut run = self.run(job, Reliability::Flaky);
        run.has_crashed = true;
        run.answers.clear();
        if self.chance(60) {
            run.entries.clear();
        }
        self.pipeline.tally.count(Event::Crash);
        self.submit(&run);
    }

    fn deliver_delayed_run(&mut self) {
        if let Some(index) = self.random.choice(0..self.delayed_runs.len()) {
            let run = self.delayed_runs.remove(index);
            self.submit(&run);
        }
    }

    fn retract_recent_result(&mut self) {
        let standing = self.pipeline.truth.results.iter().filter(|result| !result.is_retracted);
        let recent_ids: Vec<_> = standing.rev().take(8).map(|result| result.id.clone()).collect();
        if let Some(result_id) = self.random.choice(recent_ids) {
            self.pipeline.retract(&result_id);
        }
    }

    /// A person dismisses each open finding that is about a false positive in the head.
    fn dismiss_false_positives(&mut self) {
        let mut false_positives = self.head().code.functions;
        false_positives.retain(|function| function.condition == Condition::FalsePositive);
        if false_positives.is_empty() {
            return;
        }
        for finding_id in self.pipeline.open_finding_ids() {
            let reports = self.pipeline.truth.reports_of(&finding_id);
            for function in &false_positives {
                if reports.iter().any(|report| report.function == function.id) {
                    self.pipeline.dismiss(&finding_id);
                    self.awaiting_lookalike = Some(*function);
                    break;
                }
            }
        }
    }

    /// The way out: the author fixes every real blocker, and every job reviews that commit. A
    /// person steps in only for a false positive that is raised on it.
    fn fix_everything(&mut self) {
        let code = self.with_blockers_fixed(self.head().code, 100);
        self.push_code(Event::Fix, code);
        let mut raises_blocker = false;
        for job in self.shuffled_jobs() {
            let run = self.run(job, Reliability::Careful);
            raises_blocker |= run.entries.iter().any(|entry| entry.severity.is_blocker());
            self.submit(&run);
        }
        // What is still under way is about older code, and must not hold this commit back.
        while !self.delayed_runs.is_empty() {
            self.deliver_delayed_run();
        }
        if raises_blocker {
            self.dismiss_false_positives();
        }
        self.pipeline.assert_approved();
    }
}
