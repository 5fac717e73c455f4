//! What files are called from round to round, as the rounds' diffs tell it.

use rustc_hash::FxHashMap;

use super::Round;

#[derive(Default)]
pub struct Renames<'a> {
    /// Each list is in the order of the rounds.
    by_old_path: FxHashMap<&'a str, Vec<Rename<'a>>>,
}

struct Rename<'a> {
    round: u32,
    new_path: &'a str,
}

impl<'a> Renames<'a> {
    pub fn of(rounds_by_number: impl Iterator<Item = &'a Round>) -> Self {
        let mut renames = Self::default();
        // A diff against the base branch gives each rename from the file's first name. A file that
        // is renamed twice must also be found under the name that it had in between.
        let mut latest_paths: FxHashMap<&str, &str> = FxHashMap::default();
        for round in rounds_by_number {
            let Some(diff) = &round.diff else { continue };
            for file in &diff.files {
                let Some(first_path) = file.renamed_from.as_deref() else { continue };
                renames.add(first_path, &file.path, round.number);
                if let Some(previous_path) = latest_paths.insert(first_path, &file.path) {
                    renames.add(previous_path, &file.path, round.number);
                }
            }
        }
        renames
    }

    fn add(&mut self, old_path: &'a str, new_path: &'a str, round: u32) {
        if old_path != new_path {
            self.by_old_path.entry(old_path).or_default().push(Rename { round, new_path });
        }
    }

    /// The name in round `until` of the file that round `since` called `path`.
    pub fn follow<'p>(&self, mut path: &'p str, mut since: u32, until: u32) -> &'p str
    where
        'a: 'p,
    {
        while let Some(renames) = self.by_old_path.get(path) {
            let next = renames.iter().find(|rename| since < rename.round && rename.round <= until);
            let Some(rename) = next else { break };
            path = rename.new_path;
            since = rename.round;
        }
        path
    }

    /// The name in the highest round of the file that round `since` called `path`.
    pub fn latest<'p>(&self, path: &'p str, since: u32) -> &'p str
    where
        'a: 'p,
    {
        self.follow(path, since, u32::MAX)
    }
}
