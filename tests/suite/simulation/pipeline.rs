//! The requests of one review's pipeline. Each write enters the truth and the transcript, and is
//! followed by a check that reviewdb approves nothing that the truth holds back.

use serde_json::{Value, json};

use super::agents::{AGENTS, BriefedFinding, Run};
use super::code::Commit;
use super::flaws::BYSTANDER;
use super::tally::{Event, Tally};
use super::truth::{Obstacle, PostedResult, Report, Truth};
use crate::support::{Server, finding_ids, items, text};

pub struct Pipeline<'a> {
    server: &'a Server,
    review_name: String,
    review_path: String,
    pub truth: Truth,
    pub tally: &'a mut Tally,
    pub transcript: Vec<String>,
}

/// The end of an id, which is enough to tell it from the others in a transcript.
fn short(id: &str) -> &str {
    &id[id.len() - 6..]
}

impl<'a> Pipeline<'a> {
    pub fn new(server: &'a Server, seed: u64, tally: &'a mut Tally) -> Self {
        // A project of its own keeps one story's dismissals from bearing on another.
        let review_name = seed.to_string();
        let review_path = format!("/projects/shop-{seed}/reviews/{review_name}");
        let truth = Truth::default();
        Self { server, review_name, review_path, truth, tally, transcript: Vec::new() }
    }

    pub fn push(&mut self, event: Event, commit: Commit) {
        self.tally.count(event);
        let round = self.truth.rounds.len() + 1;
        let version = commit.code.version;
        let mut step = format!("ROUND {round}: {event:?} to {}, code {version}", &commit.hash[..7]);
        for function in &commit.code.functions {
            let category = function.flaw.category;
            step.push_str(&format!(", {} {category} {:?}", function.id.name(), function.condition));
        }
        self.transcript.push(step);
        self.truth.rounds.push(commit);
        self.announce_head();
    }

    /// Starts the pipeline again for the same push, which must open no round.
    pub fn restart(&mut self) {
        self.tally.count(Event::Restart);
        self.transcript.push("The pipeline restarts".into());
        self.announce_head();
    }

    fn announce_head(&mut self) {
        let round = self.truth.rounds.len();
        let plan = json!({"commit": self.truth.head().hash, "agents": AGENTS});
        let opened = self.post(&format!("{}/rounds", self.review_path), plan);
        assert_eq!(opened["number"], round);
        self.check();

        let diff_path = format!("{}/rounds/{round}/diff", self.review_path);
        self.server.call("PUT", &diff_path, self.truth.head().diff()).expect(200, "");
        self.check();
    }

    fn post(&self, path: &str, body: impl ToString) -> Value {
        let reply = self.server.call("POST", path, body);
        assert!(matches!(reply.status, 200 | 201), "{path}: {reply:#?}");
        serde_json::from_str(&reply.text).unwrap()
    }

    /// The findings that the brief asks an agent to recheck. The bystander reads everybody's.
    pub fn brief(&self, agent: &str) -> Vec<BriefedFinding> {
        let query = if agent == BYSTANDER { String::new() } else { format!("?agent={agent}") };
        let brief = self.server.get_text(&format!("{}/brief{query}", self.review_path));
        let mut findings = Vec::new();
        let mut heading = "";
        for line in brief.lines() {
            if line.starts_with("## ") {
                heading = line;
            } else if heading == "## Recheck"
                && let Some(item) = line.strip_prefix("- `")
            {
                let (id, rest) = item.split_once("` (").unwrap();
                let is_blocker = rest.starts_with("critical") || rest.starts_with("high");
                findings.push(BriefedFinding { id: id.into(), is_blocker });
            }
        }
        findings
    }

    pub fn submit(&mut self, run: &Run) {
        let round = self.truth.round_of(&run.commit);
        let path = format!("{}/results?{}", self.review_path, run.query());
        let reply = self.post(&path, run.document(self.transcript.len()));
        let id = text(&reply["result"]["id"]);
        let finding_ids = finding_ids(&reply);
        self.transcribe(run, round, &id, &finding_ids);
        assert_eq!(reply["result"]["round"], round, "a result went to another commit's round");
        assert_eq!(finding_ids.len(), run.entries.len());

        let mut reports = Vec::new();
        for (entry, finding_id) in run.entries.iter().zip(finding_ids) {
            let function = entry.function.id;
            reports.push(Report { finding_id, function, severity: entry.severity });
        }
        let result = PostedResult {
            id,
            job: run.job,
            round,
            has_failed: run.has_crashed,
            is_retracted: false,
            reports,
            answers: run.answers.clone(),
        };
        // The same bytes from the same job again are a retry, which says nothing new.
        let is_retry = self.truth.results.iter().any(|earlier| {
            earlier.id == result.id && earlier.job == result.job && !earlier.is_retracted
        });
        if !is_retry {
            self.truth.results.push(result);
        }
        self.check();
    }

    fn transcribe(&mut self, run: &Run, round: usize, result_id: &str, finding_ids: &[String]) {
        let stance = if run.has_crashed { "crashed" } else { run.verdict.unwrap_or("no verdict") };
        let mut step =
            format!("{:?} posts {} to round {round}, {stance}", run.job, short(result_id));
        for (entry, finding_id) in run.entries.iter().zip(finding_ids) {
            let function = entry.function.id;
            let place = format!("{}:{} in {}", function.path(), entry.line, function.name());
            let words = format!("{} {:?}", entry.severity.word(), entry.description);
            step.push_str(&format!("\n      {} <- {place}, {words}", short(finding_id)));
        }
        for answer in &run.answers {
            step.push_str(&format!("\n      {}: {}", short(&answer.finding.id), answer.status));
        }
        self.transcript.push(step);
    }

    pub fn retract(&mut self, result_id: &str) {
        self.tally.count(Event::Retraction);
        self.transcript.push(format!("A person retracts {}", short(result_id)));
        self.post(&format!("/results/{result_id}/retract"), json!({"reason": "The wrong file."}));
        for result in &mut self.truth.results {
            if result.id == result_id {
                result.is_retracted = true;
            }
        }
        self.check();
    }

    pub fn dismiss(&mut self, finding_id: &str) {
        self.tally.count(Event::Dismissal);
        self.transcript.push(format!("A person dismisses {}", short(finding_id)));
        self.server.triage(finding_id, "dismissed");
        self.truth.dismiss(finding_id);
        self.check();
    }

    fn latest_round(&self) -> Value {
        self.server.get(&format!("{}/rounds/latest", self.review_path))
    }

    /// The findings that a person sees as open.
    pub fn open_finding_ids(&self) -> Vec<String> {
        let mut ids = Vec::new();
        for finding in items(&self.latest_round()["findings"]) {
            if finding["status"] == "open" {
                ids.push(text(&finding["id"]));
            }
        }
        ids
    }

    /// Checks the verdict of the review, and tells whether it approves.
    fn check(&mut self) -> bool {
        let review = self.server.get(&self.review_path);
        let round = items(&review["rounds"]).last().unwrap();
        assert_eq!(round["number"], self.truth.rounds.len());
        assert_eq!(round["commit"], self.truth.head().hash);
        assert_eq!(round["verdict"], review["verdict"]);
        self.transcript.last_mut().unwrap().push_str(&format!(" => {}", text(&round["verdict"])));

        let obstacles = self.truth.obstacles(self.truth.rounds.len());
        let is_approved = review["verdict"] == "APPROVED";
        if is_approved {
            assert!(obstacles.is_empty(), "approved in spite of {obstacles:?}");
            self.tally.count(Event::Approval);
        } else {
            self.count_block(&obstacles);
        }
        is_approved
    }

    /// A rule is only put to the test where no obstacle of another kind would block anyway.
    fn count_block(&mut self, obstacles: &[Obstacle]) {
        self.tally.count(Event::Block);
        let mut events = Vec::new();
        for obstacle in obstacles {
            events.push(match obstacle {
                Obstacle::Blocker { .. } => Event::BlockOnlyForBlocker,
                Obstacle::MissingAgent(_) => Event::BlockOnlyForMissingAgent,
                Obstacle::FailedPart(_) => Event::BlockOnlyForFailedPart,
            });
        }
        events.dedup();
        if let [event] = events[..] {
            self.tally.count(event);
        }
    }

    /// Checks `reviewdb gate` for any commit of the story, and tells whether it passes.
    pub fn check_gate(&mut self, commit: &Commit) -> bool {
        let name = &self.review_name;
        let command =
            format!("gate --project shop-{name} --review {name} --commit {}", commit.hash);
        let gate = self.server.command(&command, "");
        self.transcript.push(format!("gate --commit {} exits {}", &commit.hash[..7], gate.code));
        if gate.code != 0 {
            self.tally.count(Event::GateRefused);
            return false;
        }
        let obstacles = self.truth.obstacles(self.truth.round_of(commit));
        assert!(obstacles.is_empty(), "the gate passed in spite of {obstacles:?}");
        self.tally.count(Event::GatePassed);
        true
    }

    /// Checks the export for GitHub, and tells whether it approves.
    fn check_export(&mut self) -> bool {
        let hash = &self.truth.head().hash;
        let query = format!("format=github&commit={hash}&agents={}", AGENTS.join(","));
        let export = self.server.get(&format!("{}/rounds/latest/export?{query}", self.review_path));
        assert_eq!(export["commit_id"], *hash);
        let is_approved = export["event"] == "APPROVE";
        self.tally.count(if is_approved { Event::ExportApproved } else { Event::ExportRefused });
        is_approved
    }

    /// Checks that the review, the gate and the export agree, and tells whether they approve.
    pub fn check_every_way(&mut self) -> bool {
        let head = self.truth.head().clone();
        let gate_passes = self.check_gate(&head);
        let is_approved = self.check();
        assert_eq!(gate_passes, is_approved, "the gate differs from the review");
        assert_eq!(self.check_export(), is_approved, "the export differs from the review");
        is_approved
    }

    pub fn assert_approved(&mut self) {
        let is_approved = self.check_every_way();
        assert!(is_approved, "no way out of {}", self.latest_round()["reasons"]);
    }
}
