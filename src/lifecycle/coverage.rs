//! Which files an agent looked at in a round. Its silence about any other file means nothing.

use rustc_hash::FxHashMap;

use crate::model::path::{file_name, same_file};
use crate::model::{Diff, FindingId, OccurrenceId, Review, Round, Status};

/// Paths by their file name, so that any spelling of one is quick to find.
#[derive(Default, Clone)]
pub struct FileSet<'a> {
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> FileSet<'a> {
    fn of(paths: &'a [String]) -> Self {
        let mut files = Self::default();
        for path in paths {
            files.add(path);
        }
        files
    }

    fn add(&mut self, path: &'a str) {
        let namesakes = self.by_name.entry(file_name(path)).or_default();
        if !namesakes.contains(&path) {
            namesakes.push(path);
        }
    }

    fn add_files_of(&mut self, diff: &'a Diff) {
        for file in &diff.files {
            if let Some(old_path) = &file.renamed_from {
                self.add(old_path);
            }
            self.add(&file.path);
        }
    }

    fn contains(&self, path: &str) -> bool {
        let Some(namesakes) = self.by_name.get(file_name(path)) else { return false };
        // A bare `index.ts` could be any of a dozen, which is too little to close a finding on.
        namesakes.iter().any(|&known| {
            known == path || (known.contains('/') && path.contains('/') && same_file(known, path))
        })
    }
}

pub struct Coverage<'a> {
    /// The files of each agent that has its own.
    assigned: FxHashMap<&'a str, FileSet<'a>>,
    shared: SharedFiles<'a>,
    /// The files of an incremental diff. Nobody looked at any other, whatever the plan says.
    increment: Option<FileSet<'a>>,
}

/// What an agent looks at that has no files of its own.
enum SharedFiles<'a> {
    Everything,
    /// The whole change, which is the files of every diff so far. A file that has left the diff is
    /// among them, as the change to it has been taken back.
    WholeChange(FileSet<'a>),
    Declared(FileSet<'a>),
}

impl<'a> Coverage<'a> {
    /// `files_in_diffs` holds the files of the earlier rounds' diffs, and gets this round's.
    pub fn of(round: &'a Round, files_in_diffs: &mut FileSet<'a>) -> Self {
        if let Some(diff) = &round.diff {
            files_in_diffs.add_files_of(diff);
        }
        let mut assigned = FxHashMap::default();
        for (agent, files) in &round.plan.assignments {
            assigned.insert(agent.as_str(), FileSet::of(files));
        }
        let shared = match (&round.plan.files, &round.diff) {
            (Some(declared), _) => SharedFiles::Declared(FileSet::of(declared)),
            (None, Some(_)) => SharedFiles::WholeChange(files_in_diffs.clone()),
            (None, None) => SharedFiles::Everything,
        };
        let mut increment = None;
        if let Some(diff) = round.diff.as_ref().filter(|diff| diff.incremental) {
            increment.insert(FileSet::default()).add_files_of(diff);
        }
        Self { assigned, shared, increment }
    }

    /// Whether an agent looked at the place of a report. `file` is what its file is called now.
    pub fn covers(&self, review: &Review, agent: &str, report: OccurrenceId, file: &str) -> bool {
        if self.increment.as_ref().is_some_and(|files| !files.contains(file)) {
            return false;
        }
        if let Some(own) = self.assigned.get(agent) {
            return own.contains(file);
        }
        let result = review.result_of(report);
        let own_round = review.round(Some(result.round)).ok().filter(|_| result.agent == agent);
        match &self.shared {
            SharedFiles::Everything => true,
            SharedFiles::Declared(files) => {
                let reported_file = &review.occurrences[report].entry.file;
                files.contains(file)
                    || own_round.is_some_and(|then| looks_beyond(then, files, reported_file))
            }
            // A report from a round with a diff was either in the change, or shows that its agent
            // does not keep to the diff. Nor does a linter. And one with no file is about it all.
            SharedFiles::WholeChange(files) => {
                file.is_empty()
                    || files.contains(file)
                    || own_round
                        .is_some_and(|then| then.diff.is_some() || result.format.is_of_tool())
            }
        }
    }
}

/// An agent that reported something outside the files that were declared `then` does not keep to
/// them. Its silence counts where it is given no less to review `now`.
fn looks_beyond(then: &Round, now: &FileSet, reported_file: &str) -> bool {
    let Some(files_then) = then.files_reviewed() else { return false };
    !FileSet::of(&files_then).contains(reported_file)
        && files_then.iter().all(|file| now.contains(file))
}

/// Each open finding with each of its agents whose silence in a round would count against it,
/// in order.
pub fn coverage_of_findings(review: &Review, number: u32) -> Vec<(FindingId, &str)> {
    let mut files_in_diffs = FileSet::default();
    let mut covered = Vec::new();
    for (_, round) in review.rounds_by_number() {
        let coverage = Coverage::of(round, &mut files_in_diffs);
        if round.number != number {
            continue;
        }
        for (id, finding) in review.findings.iter_enumerated() {
            for agent in &finding.agents {
                let is_covered = coverage.covers(review, agent, finding.lead, &finding.file);
                if finding.status == Status::Open && is_covered {
                    covered.push((id, agent.as_str()));
                }
            }
        }
    }
    covered.sort_unstable();
    covered
}
