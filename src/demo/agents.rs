//! The made-up agents of the demo: what their runs cost, and what they write.

use fastrand::Rng;
use serde_json::{Value, json};

use super::change::{Change, Defect};
use crate::model::{Settings, Severity};

pub struct Agent {
    pub name: &'static str,
    pub model: &'static Model,
    /// The categories that it is best at.
    strengths: [&'static str; 2],
}

pub struct Model {
    pub name: &'static str,
    duration_factor: u64,
    cost_factor: u32,
    failure_chance: f64,
}

const LARGE_MODEL: Model =
    Model { name: "demo-large", duration_factor: 2, cost_factor: 4, failure_chance: 0.01 };
const SMALL_MODEL: Model =
    Model { name: "demo-small", duration_factor: 1, cost_factor: 1, failure_chance: 0.03 };

pub const AGENTS: &[Agent] = &[
    Agent { name: "security", model: &LARGE_MODEL, strengths: ["security", "reliability"] },
    Agent { name: "correctness", model: &LARGE_MODEL, strengths: ["correctness", "testing"] },
    Agent { name: "performance", model: &SMALL_MODEL, strengths: ["performance", "reliability"] },
    Agent { name: "clarity", model: &SMALL_MODEL, strengths: ["clarity", "testing"] },
];

/// How often an agent says that its finding is fixed. Otherwise it just stops reporting it.
const DECLARATION_CHANCE: f64 = 0.85;

pub struct Run {
    pub duration_ms: u64,
    pub cost_usd: f64,
    pub has_failed: bool,
}

/// What an agent writes in one round.
pub struct Output {
    pub document: Value,
    /// The Markdown that explains its severe findings. It is empty where there are none.
    pub verbose: String,
}

impl Agent {
    pub fn run(&self, random: &mut Rng) -> Run {
        let duration_ms = random.u64(20_000..70_000) * self.model.duration_factor;
        let cents = random.u32(3..12) * self.model.cost_factor;
        let has_failed = random.f64() < self.model.failure_chance;
        Run { duration_ms, cost_usd: f64::from(cents) / 100.0, has_failed }
    }

    /// Reviews a change, and notes in each defect whether this agent is reporting it.
    pub fn review(&self, change: &mut Change, round: u32, random: &mut Rng) -> Output {
        let mut findings = Vec::new();
        let mut declarations = Vec::new();
        let mut verbose = String::new();
        let mut worst = Severity::Info;
        for (index, defect) in change.defects.iter_mut().enumerate() {
            let id = format!("{}{}", self.name[..1].to_uppercase(), index + 1);
            let is_known = defect.reporters.contains(&self.name);
            if defect.is_fixed {
                defect.reporters.retain(|&reporter| reporter != self.name);
                if is_known && random.f64() < DECLARATION_CHANCE {
                    let note = "The new commit does as suggested.";
                    declarations.push(json!({"id": id, "status": "fixed", "note": note}));
                }
                continue;
            }
            if !is_known && random.f64() > self.chance_to_notice(defect, round) {
                continue;
            }
            defect.reporters.push(self.name);
            findings.push(self.finding(&id, defect, change.subject, random));
            let severity = self.severity_of(defect);
            if severity >= Severity::High {
                verbose += &self.reasoning(&id, defect, change.subject);
            }
            worst = worst.max(severity);
        }
        let document = json!({
            "verdict": Settings::default().verdict_for(worst),
            "findings": findings,
            "previous_findings": declarations,
        });
        Output { document, verbose }
    }

    fn is_expert_on(&self, defect: &Defect) -> bool {
        self.strengths.contains(&defect.problem.category)
    }

    /// What an agent missed at first, it seldom notices later.
    fn chance_to_notice(&self, defect: &Defect, round: u32) -> f64 {
        let in_first_round = if self.is_expert_on(defect) { 0.9 } else { 0.25 };
        in_first_round / f64::from(round * round)
    }

    /// Outside its strengths, an agent underrates what is severe.
    fn severity_of(&self, defect: &Defect) -> Severity {
        let severity = defect.problem.severity;
        if self.is_expert_on(defect) { severity } else { severity.min(Severity::Medium) }
    }

    fn finding(&self, id: &str, defect: &Defect, subject: &str, random: &mut Rng) -> Value {
        let mut confidence = "high";
        let mut line = defect.line;
        if !self.is_expert_on(defect) {
            confidence = ["medium", "low"][random.usize(..2)];
            line += 1;
        }
        let wording = defect.wording_of(self.name);
        json!({
            "id": id,
            "severity": self.severity_of(defect),
            "confidence": confidence,
            "category": defect.problem.category,
            "file": defect.problem.file.replace('@', subject),
            "line": line,
            "title": wording.title.replace('@', subject),
            "description": wording.description.replace('@', subject),
            "suggestion": defect.problem.fix,
        })
    }

    fn reasoning(&self, id: &str, defect: &Defect, subject: &str) -> String {
        let wording = defect.wording_of(self.name);
        let section = format!(
            "## {id}: {title}\n\n\
             {description}\n\n\
             ### How it was checked\n\n\
             1. Read `{file}` from the handler down.\n\
             2. Looked for a guard in its callers, and found **none**.\n\n",
            title = wording.title,
            description = wording.description,
            file = defect.problem.file,
        );
        section.replace('@', subject)
    }
}
