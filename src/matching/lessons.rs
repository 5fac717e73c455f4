//! What a file's history teaches whoever is about to change or review it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::precedents::group_by_problem;
use crate::model::{FileHistory, Memory, PastFinding, Status};

/// In each list, the most useful comes first.
#[derive(Default)]
pub struct Lessons<'a> {
    /// Problems that were merged while open, and that no later review has settled.
    pub left_open: Vec<Problem<'a>>,
    /// Other problems that several reviews have raised.
    pub recurring: Vec<Problem<'a>>,
    pub remembered: Vec<&'a Memory>,
}

/// One problem in one file, over all the reviews that raised it.
pub struct Problem<'a> {
    /// The finding that stands for it.
    pub finding: &'a PastFinding,
    pub reviews: usize,
    /// How many times it was fixed.
    pub fixes: usize,
}

impl<'a> Lessons<'a> {
    pub fn of(histories: impl IntoIterator<Item = &'a FileHistory>) -> Self {
        let mut lessons = Self::default();
        for history in histories {
            lessons.remembered.extend(&history.memories);
            let leads = history.findings.iter().map(|past| &past.lead).collect();
            for group in group_by_problem(leads) {
                let findings: Vec<_> = group.iter().map(|&it| &history.findings[it]).collect();
                lessons.add_problem(&findings);
            }
        }
        let by_use = |problem: &Problem| {
            let finding = &problem.finding.finding;
            Reverse((finding.severity, problem.reviews, finding.opened_at))
        };
        lessons.left_open.sort_by_key(by_use);
        lessons.recurring.sort_by_key(by_use);
        lessons.remembered.sort_by_key(|memory| Reverse((memory.up_to, memory.at)));
        lessons
    }

    pub fn is_empty(&self) -> bool {
        self.left_open.is_empty() && self.recurring.is_empty() && self.remembered.is_empty()
    }

    /// `findings` are the problem's, the latest first.
    fn add_problem(&mut self, findings: &[&'a PastFinding]) {
        let is_dismissed = |past: &PastFinding| past.finding.status == Status::Dismissed;
        let standing: Vec<_> = findings.iter().copied().filter(|it| !is_dismissed(it)).collect();
        let reviews: BTreeSet<_> = standing.iter().map(|past| &past.review).collect();
        let fixes = standing.iter().filter(|past| past.finding.status == Status::Fixed).count();
        let problem = |finding| Problem { finding, reviews: reviews.len(), fixes };

        // A like finding of the same review is another case of the problem, and settles nothing.
        let is_settled = |index: usize| {
            findings[..index].iter().any(|later| {
                later.review != findings[index].review && later.is_merged_as(Status::Fixed)
            })
        };
        let mut indexes = 0..findings.len();
        let left_open =
            indexes.find(|&it| findings[it].is_merged_as(Status::Open) && !is_settled(it));
        if let Some(index) = left_open {
            self.left_open.push(problem(findings[index]));
        } else if reviews.len() >= 2 && !is_dismissed(findings[0]) {
            self.recurring.push(problem(findings[0]));
        }
    }
}
