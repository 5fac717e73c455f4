//! Which of a result's new findings a remembered dismissal covers.
//!
//! This hides, so it takes the same test of sameness as a dismissal within a review.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

use super::Arrival;
use super::dismissed::DismissedFindings;
use super::sameness::{self, Report, Subject};
use crate::model::path::same_file_in_any_review;
use crate::model::{Entry, FileLines, Memory, Review, Severity};

/// A memory, with what has been looked up to compare it with a result.
#[derive(Debug, Clone)]
pub struct Recollection {
    pub memory: Memory,
    /// What its file is called since it was renamed, if it was.
    pub later_names: Vec<String>,
    /// For each of its reports, what the diff of that round shows of the file.
    pub lines: Vec<Option<FileLines>>,
}

/// What the project remembers that bears on one result.
#[derive(Debug, Clone, Default)]
pub struct Recollections {
    pub all: Vec<Recollection>,
    /// For an entry's index, the indexes of the recollections that may cover it.
    pub by_entry: FxHashMap<usize, Vec<usize>>,
    /// The memories that have dismissed findings of this review, and have since been forgotten.
    pub forgotten: Vec<Uuid>,
}

impl Recollection {
    /// Whether any of its reports passes a test beside a new one. `subjects` are their own.
    fn covers(
        &self,
        new: &Report,
        subjects: &OnceCell<Vec<Subject>>,
        is_same: fn(&Report, &Report) -> bool,
    ) -> bool {
        let memory = &self.memory;
        let mut names = self.later_names.iter().chain([&memory.file]);
        let Some(file) = names.find(|name| same_file_in_any_review(name, new.file)) else {
            return false;
        };
        if new.entry.severity > memory.up_to {
            return false;
        }
        let subjects = subjects.get_or_init(|| {
            memory.reports.iter().map(|report| Subject::of(&report.entry)).collect()
        });
        for (index, (report, subject)) in memory.reports.iter().zip(subjects).enumerate() {
            // With no file, words such as "There are no tests" are about whatever change is at
            // hand.
            if file.is_empty() && !subject.names_anything() {
                continue;
            }
            // A note often only describes the code, in words that any finding of it also has.
            let is_note = new.entry.severity == Severity::Info && memory.up_to > Severity::Info;
            if is_note && !new.subject.is_verbatim(subject) {
                continue;
            }
            let old = Report {
                entry: &report.entry,
                subject,
                file,
                round: None,
                commit: report.commit.as_deref(),
                lines: self.lines.get(index).and_then(Option::as_ref),
                agent: &report.agent,
                is_from_tool: report.is_from_tool,
            };
            if is_same(new, &old) {
                return true;
            }
        }
        false
    }
}

impl Recollections {
    pub fn is_empty(&self) -> bool {
        self.by_entry.is_empty()
    }

    pub fn entries_to_compare(&self) -> impl Iterator<Item = usize> + Clone {
        self.by_entry.keys().copied()
    }

    /// Keeps the pairs whose words agree, so that only their code needs to be loaded.
    pub fn keep_alike(&mut self, entries: &[Entry], agent: &str, is_from_tool: bool) {
        let subjects: Vec<_> = self.all.iter().map(|_| OnceCell::new()).collect();
        self.by_entry.retain(|&index, candidates| {
            let entry = &entries[index];
            let new = Report {
                entry,
                subject: &Subject::of(entry),
                file: &entry.file,
                round: None,
                commit: None,
                lines: None,
                agent,
                is_from_tool,
            };
            let in_words = sameness::is_same_problem_in_words;
            candidates.retain(|&it| self.all[it].covers(&new, &subjects[it], in_words));
            !candidates.is_empty()
        });
    }
}

/// Gives pairs of an index into `findings` and the memory that covers that finding.
///
/// Each of `findings` lists its entries, all of which must be covered. A memory is of one problem
/// in one place, so it covers one finding of a review, and none if its lineage is among the `used`.
pub fn recall<'a>(
    review: &Review,
    arrival: &Arrival<'a>,
    findings: &[Vec<usize>],
    mut used: FxHashSet<Uuid>,
) -> Vec<(usize, &'a Memory)> {
    let Recollections { all, by_entry, .. } = arrival.recollections;
    let reports = DismissedFindings::new(review, arrival);
    let subjects: Vec<_> = all.iter().map(|_| OnceCell::new()).collect();
    let mut pairs = Vec::new();
    for (finding, entries) in findings.iter().enumerate() {
        for &candidate in by_entry.get(&entries[0]).into_iter().flatten() {
            let recollection = &all[candidate];
            let covers = |&entry: &usize| {
                let new = reports.arriving_report(entry);
                recollection.covers(&new, &subjects[candidate], sameness::is_same_problem)
            };
            if entries.iter().all(covers) {
                let line = recollection.memory.reports[0].entry.line;
                pairs.push((line.abs_diff(arrival.entries[entries[0]].line), finding, candidate));
            }
        }
    }
    pairs.sort_unstable();

    let mut covered = FxHashSet::default();
    let mut recalled = Vec::new();
    for (_, finding, candidate) in pairs {
        let memory = &all[candidate].memory;
        if !covered.contains(&finding) && used.insert(memory.lineage) {
            covered.insert(finding);
            recalled.push((finding, memory));
        }
    }
    recalled
}
