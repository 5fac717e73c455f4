//! Which files an agent looked at in a round, and what they are called now.

use rustc_hash::FxHashMap;

use crate::model::Round;
use crate::model::path::{file_name, same_file};

/// Each old path, with the rounds that renamed it and to what.
#[derive(Default)]
pub struct Renames<'a>(FxHashMap<&'a str, Vec<(u32, &'a str)>>);

impl<'a> Renames<'a> {
    pub fn of(rounds_in_order: impl Iterator<Item = &'a Round>) -> Self {
        let mut renames = Self::default();
        // Diffs against the base branch give each rename from the first name, not from the last one.
        let mut latest_names: FxHashMap<&str, &str> = FxHashMap::default();
        for round in rounds_in_order {
            for file in round.diff.iter().flat_map(|diff| &diff.files) {
                let Some(from) = file.renamed_from.as_deref() else { continue };
                for old in [Some(from), latest_names.insert(from, &file.path)]
                    .into_iter()
                    .flatten()
                    .filter(|&old| old != file.path)
                {
                    renames.0.entry(old).or_default().push((round.number, &file.path));
                }
            }
        }
        renames
    }

    /// The name in round `until` of the file that round `since` called `path`.
    pub fn follow<'p>(&self, mut path: &'p str, mut since: u32, until: u32) -> &'p str
    where
        'a: 'p,
    {
        while let Some(&(round, to)) = self
            .0
            .get(path)
            .and_then(|all| all.iter().find(|(round, _)| (since + 1..=until).contains(round)))
        {
            (path, since) = (to, round);
        }
        path
    }

    pub fn latest<'p>(&self, path: &'p str, since: u32) -> &'p str
    where
        'a: 'p,
    {
        self.follow(path, since, u32::MAX)
    }
}

/// Paths by their file name, so that any spelling of one is quick to find.
#[derive(Default, Clone)]
pub struct Files<'a> {
    by_name: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Files<'a> {
    fn of(paths: &'a [String]) -> Self {
        let mut files = Self::default();
        paths.iter().for_each(|path| files.add(path));
        files
    }

    fn add(&mut self, path: &'a str) {
        let namesakes = self.by_name.entry(file_name(path)).or_default();
        if !namesakes.contains(&path) {
            namesakes.push(path);
        }
    }

    fn contains(&self, path: &str) -> bool {
        // A bare `index.ts` could be any of a dozen, which is too little to close a finding on.
        let is_spelling = |known: &&str| {
            *known == path || (known.contains('/') && path.contains('/') && same_file(known, path))
        };
        self.by_name.get(file_name(path)).is_some_and(|namesakes| namesakes.iter().any(is_spelling))
    }
}

pub struct Coverage<'a> {
    assigned: FxHashMap<&'a str, Files<'a>>,
    /// `None` means everything.
    shared: Option<Files<'a>>,
    is_whole_change: bool,
}

impl<'a> Coverage<'a> {
    /// `in_diffs` gathers the files of every diff so far, as one that has left the diff is covered too.
    pub fn of(round: &'a Round, in_diffs: &mut Files<'a>) -> Self {
        for file in round.diff.iter().flat_map(|diff| &diff.files) {
            file.renamed_from.iter().chain([&file.path]).for_each(|path| in_diffs.add(path));
        }
        Self {
            assigned: round
                .plan
                .assignments
                .iter()
                .map(|(agent, files)| (agent.as_str(), Files::of(files)))
                .collect(),
            shared: round
                .plan
                .files
                .as_deref()
                .map(Files::of)
                .or_else(|| round.diff.as_ref().map(|_| in_diffs.clone())),
            is_whole_change: round.plan.files.is_none(),
        }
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
