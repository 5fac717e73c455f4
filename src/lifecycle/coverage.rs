//! Which files an agent looked at in a round. Its silence about any other file means nothing.

use rustc_hash::FxHashMap;

use crate::model::Round;
use crate::model::path::{file_name, same_file};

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
    /// The files of every other agent. `None` means all files.
    shared: Option<FileSet<'a>>,
    is_whole_change: bool,
}

impl<'a> Coverage<'a> {
    /// `files_in_diffs` gathers the files of every diff so far. A file that has left the diff is
    /// covered too, as the change to it has been taken back.
    pub fn of(round: &'a Round, files_in_diffs: &mut FileSet<'a>) -> Self {
        if let Some(diff) = &round.diff {
            for file in &diff.files {
                if let Some(old_path) = &file.renamed_from {
                    files_in_diffs.add(old_path);
                }
                files_in_diffs.add(&file.path);
            }
        }
        let mut assigned = FxHashMap::default();
        for (agent, files) in &round.plan.assignments {
            assigned.insert(agent.as_str(), FileSet::of(files));
        }
        let shared = match (&round.plan.files, &round.diff) {
            (Some(declared), _) => Some(FileSet::of(declared)),
            (None, Some(_)) => Some(files_in_diffs.clone()),
            (None, None) => None,
        };
        Self { assigned, shared, is_whole_change: round.plan.files.is_none() }
    }

    /// A finding that names no file is covered only by a review of the whole change.
    pub fn covers(&self, agent: &str, file: &str) -> bool {
        match self.assigned.get(agent) {
            Some(own) => own.contains(file),
            None if file.is_empty() => self.is_whole_change,
            None => self.shared.as_ref().is_none_or(|files| files.contains(file)),
        }
    }
}
