//! What a round's diff says: which files changed, where, and under which names.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{DocumentId, PathIndex};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Diff {
    /// The changed files, sorted by path.
    pub files: Vec<DiffFile>,
    /// A hash of what the diff adds and removes, which a rebase leaves as it is. It is `None` for
    /// an empty diff, and for one that 0.1.0 stored.
    pub content_hash: Option<String>,
    /// The diff holds only what changed since an earlier round, and only that was reviewed.
    pub incremental: bool,
    /// The document that holds the diff's text.
    pub document: Option<DocumentId>,
    /// The agent whose token stored it. That agent's word exempts no other's finding from the gate.
    pub stored_by_agent: Option<String>,
    /// Where it replaced a diff of other content: how many results the review held then.
    pub results_on_other_code: usize,
    #[serde(skip)]
    pub index: DiffIndex,
}

/// Finds a diff's files by any spelling. It is made on first use, and is no part of the diff's value.
#[derive(Debug, Default)]
pub struct DiffIndex {
    paths: OnceLock<PathIndex>,
    old_paths: OnceLock<PathIndex>,
}

/// A diff is copied to be edited, so the copy gets an index of its own.
impl Clone for DiffIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for DiffIndex {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DiffFile {
    /// The new path, or the old one for a deleted file.
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    /// The first and last line of each hunk, on the new side.
    pub hunks: Vec<(u32, u32)>,
    /// For each hunk that leaves no line on the new side, the line after which it removed some.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removals: Vec<u32>,
}

impl Diff {
    /// Finds a file under its own path, or under the only one that it can be a spelling of.
    pub fn file(&self, path: &str) -> Option<&DiffFile> {
        if let Ok(index) = self.files.binary_search_by(|file| file.path.as_str().cmp(path)) {
            return Some(&self.files[index]);
        }
        // The diff's paths are whole, so its `index.ts` is not `src/index.ts`.
        let spellings = self.paths().spellings(path).map(|index| &self.files[index]);
        let mut spellings = spellings.filter(|file| file.path.contains('/'));
        match (spellings.next(), spellings.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// Every file that a path could mean, by its new name or its old.
    pub fn spellings(&self, path: &str) -> impl Iterator<Item = &DiffFile> {
        let indexes = self.paths().spellings(path).chain(self.old_paths().spellings(path));
        indexes.map(|index| &self.files[index])
    }

    /// Whether a path is surely that of one of its files, by the new name or the old.
    pub fn surely_has(&self, path: &str) -> bool {
        self.paths().surely_has(path) || self.old_paths().surely_has(path)
    }

    fn paths(&self) -> &PathIndex {
        let paths = self.files.iter().map(|file| file.path.as_str());
        self.index.paths.get_or_init(|| paths.enumerate().collect())
    }

    fn old_paths(&self) -> &PathIndex {
        let files = self.files.iter().enumerate();
        let paths = files.filter_map(|(index, file)| Some((index, file.renamed_from.as_deref()?)));
        self.index.old_paths.get_or_init(|| paths.collect())
    }

    /// Line 0 means the whole file, which is in the diff when any part of it is.
    pub fn contains(&self, path: &str, line: u32, end_line: u32) -> bool {
        self.file(path).is_some_and(|file| line == 0 || file.overlap(line, end_line).is_some())
    }
}

impl DiffFile {
    /// Whether a range of lines is in a hunk, or beside lines that were removed. Line 0 means the
    /// whole file.
    pub fn touches(&self, line: u32, end_line: u32) -> bool {
        let is_beside = |&before: &u32| line <= before.saturating_add(1) && before <= end_line;
        line == 0 || self.overlap(line, end_line).is_some() || self.removals.iter().any(is_beside)
    }

    /// The part of a range of lines that lies in the first hunk that it touches.
    pub fn overlap(&self, line: u32, end_line: u32) -> Option<(u32, u32)> {
        for &(first, last) in &self.hunks {
            let from = first.max(line);
            let to = last.min(end_line);
            if from <= to {
                return Some((from, to));
            }
        }
        None
    }
}
