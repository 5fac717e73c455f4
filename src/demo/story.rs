//! One made-up review, told to the service round by round.

use chrono::TimeDelta;
use fastrand::Rng;
use uuid::Uuid;

use super::agents::{AGENTS, Agent};
use super::change::Change;
use crate::error::Result;
use crate::model::{Dismissal, ReviewKey, ReviewState, Status, Time, Verdict, time};
use crate::service::{
    Caller, Conditions, DiffParameters, FindingPatch, FindingQuery, NewOverride, NewRetraction,
    Paging, ReviewPatch, Service, SubmitParameters, now,
};
use crate::view::Submitted;

const MAX_ROUNDS: u32 = 4;

/// How often a person dismisses a finding after a round.
const DISMISSAL_CHANCE: f64 = 0.35;
const DISMISSALS: [(Dismissal, &str); 3] = [
    (Dismissal::FalsePositive, "The caller already handles this."),
    (Dismissal::WontFix, "This module is being replaced."),
    (Dismissal::Deferred, "Tracked for the next release."),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The review has had one round, and stays open.
    UnderWay,
    /// The author does not come back after the first round.
    GivenUp,
    /// A lead lets it through after the first round, whatever was found.
    Hurried,
    /// The author revises the change until it is approved, or the rounds run out.
    SeenThrough,
}

pub struct Story<'a> {
    service: &'a Service,
    caller: Caller,
    key: ReviewKey,
    random: Rng,
    change: Change,
    /// How far the story has come in its own time.
    clock: Time,
    /// The review's findings, in the order in which they were first reported.
    findings: Vec<Uuid>,
}

pub fn narrator() -> Caller {
    Caller { name: "demo".into(), ..Caller::local() }
}

impl<'a> Story<'a> {
    pub fn new(service: &'a Service, key: ReviewKey, started_at: Time, mut random: Rng) -> Self {
        let change = Change::new(&mut random);
        let caller = narrator();
        Self { service, caller, key, random, change, clock: started_at, findings: Vec::new() }
    }

    pub async fn tell(mut self, ending: Ending) -> Result<()> {
        let last_round = if ending == Ending::SeenThrough { MAX_ROUNDS } else { 1 };
        let mut verdict = Verdict::ChangesNeeded;
        for round in 1..=last_round {
            let commit = format!("{:012x}", self.random.u64(..1 << 48));
            if ending == Ending::Hurried {
                self.post_by_mistake(&commit).await?;
            }
            for agent in AGENTS {
                verdict = self.run_agent(agent, round, &commit).await?.round.outcome.verdict;
            }
            if ending == Ending::UnderWay && !self.change.defects.is_empty() {
                self.store_diff().await?;
            }
            let pause = TimeDelta::minutes(self.random.i64(40..1_500));
            self.clock = (self.clock + pause).min(now());
            self.triage().await?;
            // Half of the authors who are approved at once still mend what was found.
            if verdict == Verdict::Approved && (round > 1 || self.random.bool()) {
                break;
            }
            self.change.revise(&mut self.random);
        }
        if ending == Ending::Hurried {
            verdict = self.approve_by_override().await?;
        }
        let state = if ending == Ending::UnderWay {
            ReviewState::Open
        } else if verdict == Verdict::Approved {
            ReviewState::Merged
        } else {
            ReviewState::Closed
        };
        let patch = ReviewPatch { state: Some(state), ..ReviewPatch::default() };
        self.service.at_time(self.clock).update_review(&self.caller, &self.key, patch).await?;
        Ok(())
    }

    async fn store_diff(&self) -> Result<()> {
        let service = self.service.at_time(self.clock.min(now()));
        let diff = self.change.diff();
        let parameters = DiffParameters::default();
        service.store_diff(&self.caller, &self.key, None, &parameters, diff.as_bytes()).await?;
        Ok(())
    }

    async fn post_by_mistake(&mut self, commit: &str) -> Result<()> {
        let parameters = SubmitParameters {
            agent: Some(AGENTS[0].name.into()),
            commit: Some(commit.into()),
            at: Some(time::rfc3339(self.clock)),
            ..SubmitParameters::default()
        };
        let body = br#"{"verdict": "APPROVED", "findings": []}"#;
        let result = self.submit(parameters, body.to_vec()).await?.result.about.id;
        let retraction = NewRetraction { reason: "This was the review of another change.".into() };
        self.service.at_time(self.clock).retract_result(&self.caller, result, retraction).await?;
        Ok(())
    }

    async fn approve_by_override(&self) -> Result<Verdict> {
        let reason = "Checkout is down, and this mends it. The rest follows.".into();
        let decision = NewOverride { verdict: Verdict::Approved, reason };
        let service = self.service.at_time(self.clock);
        service
            .override_verdict(&self.caller, &self.key, None, Conditions::default(), decision)
            .await?;
        Ok(Verdict::Approved)
    }

    async fn run_agent(&mut self, agent: &Agent, round: u32, commit: &str) -> Result<Submitted> {
        self.clock += TimeDelta::seconds(self.random.i64(20..90));
        let run = agent.run(&mut self.random);
        let mut parameters = SubmitParameters {
            agent: Some(agent.name.into()),
            commit: Some(commit.into()),
            title: Some(self.change.title.clone()),
            model: Some(agent.model.name.into()),
            duration_ms: Some(run.duration_ms),
            cost_usd: Some(run.cost_usd),
            at: Some(time::rfc3339(self.clock.min(now()))),
            ..SubmitParameters::default()
        };
        if run.has_failed {
            parameters.error = Some("timed out after 600 seconds".into());
            return self.submit(parameters, Vec::new()).await;
        }
        let output = agent.review(&mut self.change, round, &mut self.random);
        let body = format!("{:#}", output.document).into_bytes();
        let submitted = self.submit(parameters, body).await?;
        if !output.verbose.is_empty() {
            let result = submitted.result.about.id;
            self.service.store_verbose(&self.caller, result, output.verbose.as_bytes()).await?;
        }
        Ok(submitted)
    }

    async fn submit(&mut self, parameters: SubmitParameters, body: Vec<u8>) -> Result<Submitted> {
        let submitted =
            self.service.submit_result(&self.caller, &self.key, parameters, body).await?;
        for occurrence in &submitted.result.occurrences {
            if !self.findings.contains(&occurrence.finding_id) {
                self.findings.push(occurrence.finding_id);
            }
        }
        Ok(submitted)
    }

    /// Now and then a person dismisses a mild finding, at the story's own time.
    async fn triage(&mut self) -> Result<()> {
        // With a generator of its own, what is drawn here does not shift the rest of the story.
        let mut random = self.random.fork();
        let candidates = self.mild_open_findings().await?;
        let Some(finding) = random.choice(candidates) else { return Ok(()) };
        if random.f64() >= DISMISSAL_CHANCE {
            return Ok(());
        }
        let (reason, comment) = DISMISSALS[random.usize(..DISMISSALS.len())];
        let patch = FindingPatch {
            status: Some(Status::Dismissed),
            reason: Some(reason.to_string()),
            comment: Some(comment.into()),
            remember: Some(reason == Dismissal::FalsePositive),
            ..FindingPatch::default()
        };
        let service = self.service.at_time(self.clock);
        service.update_finding(&self.caller, finding, Conditions::default(), patch).await?;
        Ok(())
    }

    /// They come in the story's own order, so that a draw picks the same one on every run.
    async fn mild_open_findings(&self) -> Result<Vec<Uuid>> {
        let query = FindingQuery {
            project: Some(self.key.project.clone()),
            review: Some(self.key.review.clone()),
            status: Some("open".into()),
            severity: Some("info,low,medium".into()),
            ..FindingQuery::default()
        };
        let found = self.service.list_findings(&self.caller, &query, &Paging::default()).await?;
        let mut findings = self.findings.clone();
        findings.retain(|&id| found.items.iter().any(|finding| finding.id == id));
        Ok(findings)
    }
}
