//! A made-up change under review: what is wrong with it, and how its author mends that.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::problems::{PROBLEMS, ProblemTemplate, REVIEW_TITLES, SUBJECTS, Wording};
use crate::model::Severity;

/// How many lines apart the defects of a change begin.
const LINES_BETWEEN_DEFECTS: u32 = 14;

pub struct Change {
    pub title: String,
    /// What the change is about, such as `order`.
    pub subject: &'static str,
    pub defects: Vec<Defect>,
}

/// A problem that this change has.
pub struct Defect {
    pub problem: &'static ProblemTemplate,
    pub line: u32,
    /// The agents that have reported it, once for each report.
    pub reporters: Vec<&'static str>,
    pub is_fixed: bool,
}

impl Change {
    pub fn new(random: &mut Rng) -> Self {
        // The lower of two draws favours the first subjects, so that some files become hotspots.
        let first_draw = random.usize(..SUBJECTS.len());
        let second_draw = random.usize(..SUBJECTS.len());
        let subject = SUBJECTS[first_draw.min(second_draw)];

        let mut defects = Vec::new();
        for (problem, number) in PROBLEMS.iter().zip(1..) {
            let chance = if problem.severity >= Severity::High { 0.2 } else { 0.33 };
            if random.f64() < chance {
                let line = number * LINES_BETWEEN_DEFECTS + random.u32(..9);
                defects.push(Defect { problem, line, reporters: Vec::new(), is_fixed: false });
            }
        }
        let title = REVIEW_TITLES[random.usize(..REVIEW_TITLES.len())].replace('@', subject);
        Self { title, subject, defects }
    }

    /// A unified diff that adds the lines of each defect.
    pub fn diff(&self) -> String {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for defect in &self.defects {
            by_file.entry(defect.problem.file.replace('@', self.subject)).or_default().push(defect);
        }
        let mut diff = String::new();
        for (file, defects) in by_file {
            diff += &format!("--- a/{file}\n+++ b/{file}\n");
            let mut added = 0;
            for Defect { problem, line, .. } in defects {
                let length = problem.code.lines().count() as u32;
                diff += &format!("@@ -{},0 +{line},{length} @@\n", line - 1 - added);
                for code in problem.code.lines() {
                    diff += &format!("+{}\n", code.replace('@', self.subject));
                }
                added += length;
            }
        }
        diff
    }

    /// The author's next commit fixes most defects, and moves the lines of the rest.
    pub fn revise(&mut self, random: &mut Rng) {
        for defect in &mut self.defects {
            let chance = if defect.problem.severity >= Severity::Medium { 0.8 } else { 0.6 };
            if random.f64() < chance {
                defect.is_fixed = true;
            }
            defect.line += random.u32(..6);
        }
    }
}

impl Defect {
    /// Reporters take turns with the wordings, and each keeps to its own.
    pub fn wording_of(&self, agent: &str) -> &'static Wording {
        let turn = self.reporters.iter().position(|&reporter| reporter == agent).unwrap_or(0);
        let wordings = &self.problem.wordings;
        &wordings[turn % wordings.len()]
    }
}
