//! Months of made-up reviews, from a seeded generator, through the real write path.

mod problems;

use chrono::TimeDelta;
use fastrand::Rng;
use serde_json::{Value, json};

use self::problems::{CHANGES, PROBLEMS, Problem, SUBJECTS};
use crate::api::results::{SubmitParameters, submit};
use crate::error::Result;
use crate::ledger::Context;
use crate::ledger::triage::Decision;
use crate::model::*;
use crate::store::{Store, now};

const REVIEWS: u64 = 110;
const DAYS: i64 = 130;

/// Name, model, and the categories that it is best at.
const AGENTS: &[(&str, &str, [&str; 2])] = &[
    ("security", "demo-large", ["security", "reliability"]),
    ("correctness", "demo-large", ["correctness", "testing"]),
    ("performance", "demo-small", ["performance", "reliability"]),
    ("clarity", "demo-small", ["clarity", "testing"]),
];

struct Case {
    problem: &'static Problem,
    line: u32,
    /// The agents that have reported it.
    reporters: Vec<&'static str>,
    is_fixed: bool,
}

struct Story {
    store: Store,
    key: ReviewKey,
    caller: Caller,
    random: Rng,
    subject: &'static str,
    cases: Vec<Case>,
    clock: Time,
}

pub async fn fill(store: &Store) -> Result<()> {
    let start = now() - TimeDelta::days(DAYS);
    for number in 0..REVIEWS {
        let mut random = Rng::with_seed(number);
        let key = ReviewKey { project: "demo-shop".into(), review: (101 + number).to_string() };
        let minutes =
            (DAYS - 1) * 1_440 * number as i64 / (REVIEWS as i64 - 1) - random.i64(0..2_000);
        let (subject, mut cases) = (
            SUBJECTS[random.usize(..SUBJECTS.len()).min(random.usize(..SUBJECTS.len()))],
            Vec::new(),
        );
        for (problem, slot) in PROBLEMS.iter().zip(1..) {
            if random.f64() < if problem.severity >= Severity::High { 0.2 } else { 0.33 } {
                cases.push(Case {
                    problem,
                    line: slot * 14 + random.u32(..9),
                    reporters: Vec::new(),
                    is_fixed: false,
                });
            }
        }
        let caller = Caller { name: "demo".into(), ..Caller::local() };
        let story = Story {
            store: store.clone(),
            key,
            caller,
            random,
            subject,
            cases,
            clock: start + TimeDelta::minutes(minutes),
        };
        // The latest are still under way, and a few older ones were given up.
        story.tell(number + 8 >= REVIEWS, number % 9 == 4).await?;
    }
    Ok(())
}

impl Story {
    async fn tell(mut self, is_recent: bool, is_given_up: bool) -> Result<()> {
        let title = CHANGES[self.random.usize(..CHANGES.len())].replace('@', self.subject);
        let mut verdict = Verdict::ChangesNeeded;
        for round in 1..=if is_recent || is_given_up { 1 } else { 4 } {
            let commit = format!("{:012x}", self.random.u64(..1 << 48));
            for agent in AGENTS {
                verdict = self.review(agent, round, &commit, &title).await?;
            }
            self.clock = (self.clock + TimeDelta::minutes(self.random.i64(40..1_500))).min(now());
            self.triage().await?;
            if verdict == Verdict::Approved && (round > 1 || self.random.bool()) {
                break;
            }
            for case in &mut self.cases {
                case.is_fixed |= self.random.f64()
                    < if case.problem.severity >= Severity::Medium { 0.8 } else { 0.6 };
                case.line += self.random.u32(..6);
            }
        }
        let state = match verdict {
            _ if is_recent => ReviewState::Open,
            Verdict::Approved => ReviewState::Merged,
            _ => ReviewState::Closed,
        };
        self.store
            .write(&self.key, &self.caller, move |ledger, context| {
                ledger.update_review(|review| review.state = state, context);
                Ok(())
            })
            .await
    }

    async fn review(
        &mut self,
        &(agent, model, strengths): &(&'static str, &str, [&str; 2]),
        round: u32,
        commit: &str,
        title: &str,
    ) -> Result<Verdict> {
        self.clock += TimeDelta::seconds(self.random.i64(20..90));
        let is_large = model == "demo-large";
        let parameters = SubmitParameters {
            agent: Some(agent.into()),
            commit: Some(commit.into()),
            title: Some(title.into()),
            model: Some(model.into()),
            duration_ms: Some(self.random.u64(20_000..70_000) * if is_large { 2 } else { 1 }),
            cost_usd: Some(
                f64::from(self.random.u32(3..12) * if is_large { 4 } else { 1 }) / 100.0,
            ),
            at: Some(time::rfc3339(self.clock.min(now()))),
            error: (self.random.f64() < if is_large { 0.01 } else { 0.03 })
                .then(|| "timed out after 600 seconds".into()),
            ..SubmitParameters::default()
        };
        if parameters.error.is_some() {
            return Ok(submit(&self.store, &self.caller, &self.key, parameters, Vec::new())
                .await?
                .round
                .outcome
                .verdict);
        }
        let (document, verbose) = self.write_up(agent, strengths, round);
        let submitted = submit(
            &self.store,
            &self.caller,
            &self.key,
            parameters,
            format!("{document:#}").into_bytes(),
        )
        .await?;
        if !verbose.is_empty() {
            self.store
                .write(&self.key, &self.caller, |ledger, context| {
                    ledger.attach_verbose(ledger.results.len() - 1, verbose, context)
                })
                .await?;
        }
        Ok(submitted.round.outcome.verdict)
    }

    /// An agent's document, and the Markdown that explains its severe findings.
    fn write_up(
        &mut self,
        agent: &'static str,
        strengths: [&str; 2],
        round: u32,
    ) -> (Value, String) {
        let (mut findings, mut previous, mut verbose, mut worst) =
            (Vec::new(), Vec::new(), String::new(), Severity::Info);
        for (case, number) in self.cases.iter_mut().zip(1..) {
            let (Problem { category, severity, file, wordings, fix }, id) =
                (case.problem, format!("{}{number}", agent[..1].to_uppercase()));
            let (is_own, is_known) =
                (strengths.contains(category), case.reporters.contains(&agent));
            if case.is_fixed {
                case.reporters.retain(|reporter| *reporter != agent);
                previous.extend(
                    (is_known && self.random.f64() < 0.85)
                        .then(|| json!({"id": id, "status": "fixed", "note": "The new commit does as suggested."})),
                );
                continue;
            }
            let chance = if is_own { 0.9 } else { 0.25 } / f64::from(round * round);
            if !is_known && self.random.f64() > chance {
                continue;
            }
            case.reporters.push(agent);
            let fill = |text: &str| text.replace('@', self.subject);
            let (title, description) =
                wordings[case.reporters.iter().position(|&other| other == agent).unwrap_or(0) % 2];
            let severity = if is_own { *severity } else { (*severity).min(Severity::Medium) };
            let confidence =
                if is_own { "high" } else { ["medium", "low"][self.random.usize(..2)] };
            findings.push(json!({
                "id": id, "severity": severity, "confidence": confidence, "category": category, "file": fill(file),
                "line": case.line + u32::from(!is_own), "title": fill(title), "description": fill(description), "suggestion": fix,
            }));
            if severity >= Severity::High {
                verbose += &fill(&format!(
                    "## {id}: {title}\n\n{description}\n\n### How it was checked\n\n1. Read `{file}` from the handler down.\n2. Looked for a guard in its callers, and found **none**.\n\n"
                ));
            }
            worst = worst.max(severity);
        }
        (
            json!({"verdict": Settings::default().verdict_for(worst), "findings": findings, "previous_findings": previous}),
            verbose,
        )
    }

    /// Now and then a person dismisses a mild finding, at the story's own time.
    async fn triage(&mut self) -> Result<()> {
        let (mut random, at) = (self.random.fork(), self.clock);
        self.store
            .write(&self.key, &self.caller, move |ledger, context| {
                let mild = ledger.findings.iter().enumerate().filter(|(_, finding)| {
                    finding.status == Status::Open && finding.severity <= Severity::Medium
                });
                let Some(finding) = random
                    .choice(mild.map(|(at, _)| at).collect::<Vec<_>>())
                    .filter(|_| random.f64() < 0.35)
                else {
                    return Ok(());
                };
                let reasons = [
                    (Dismissal::FalsePositive, "The caller already handles this."),
                    (Dismissal::WontFix, "This module is being replaced."),
                    (Dismissal::Deferred, "Tracked for the next release."),
                ];
                let (reason, comment) = reasons[random.usize(..reasons.len())];
                ledger.decide(
                    finding,
                    Decision::Dismiss(reason),
                    Some(comment.into()),
                    &Context { now: at, ..*context },
                )
            })
            .await
    }
}
