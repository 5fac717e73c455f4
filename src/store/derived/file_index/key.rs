//! What rows are found by, and how that is stored.

use std::hash::Hasher;

use fnv::FnvHasher;

use crate::matching::index_terms;
use crate::model::Entry;
use crate::model::path::telling_name;

/// Memories are also found by the stretch of this many lines that they lie in.
const LINES_IN_STRETCH: u32 = 16;

/// Each partition holds some of the findings, so that the many do not crowd out the few.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Partition {
    All,
    Remembered,
    MergedWhileOpen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The column `file_key`, which is a hash of the partition and the file's name.
    pub(super) file: i64,
    pub(super) term: Term,
}

/// Which of a file's findings are meant. Words are given by their hashes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Term {
    WholeFile,
    /// No row is stored under this. It means the whole file's rows that have it in `words`.
    Word(u16),
    Pair(u16, u16),
    WordInStretch {
        word: u16,
        stretch: u32,
    },
}

impl Term {
    /// The column `term_key`, in which each kind has a range of its own.
    pub(super) fn column(self) -> i64 {
        match self {
            Self::WordInStretch { word, stretch } => {
                -2 - (i64::from(stretch) << 16 | i64::from(word))
            }
            Self::WholeFile => -1,
            Self::Word(word) => i64::from(word),
            Self::Pair(first, second) => (i64::from(first) + 1) << 16 | i64::from(second),
        }
    }
}

impl Key {
    pub fn of_file(partition: Partition, path: &str) -> Self {
        let mut hasher = FnvHasher::default();
        hasher.write(&[partition as u8]);
        hasher.write(telling_name(path).as_bytes());
        Self { file: i64::from(hasher.finish() as i32), term: Term::WholeFile }
    }

    /// The keys by which to look for findings that are like an entry in a file.
    pub fn of_finding(path: &str, entry: &Entry) -> Vec<Self> {
        let whole_file = Self::of_file(Partition::All, path);
        let with_word = |word| Self { term: Term::Word(word), ..whole_file };
        index_terms(entry).into_iter().map(with_word).chain([whole_file]).collect()
    }

    /// The keys of a memory's entry, besides that of its file. Every write looks these up, and
    /// compares what it finds, so each joins two things: two words, or a word and a place.
    pub fn of_memory(path: &str, entry: &Entry) -> Vec<Self> {
        let whole_file = Self::of_file(Partition::Remembered, path);
        let mut words = index_terms(entry);
        // An entry of fewer than two words still needs a pair.
        words.resize(words.len().max(2), 0);
        let stretch = entry.line / LINES_IN_STRETCH;
        let mut keys = Vec::new();
        for (index, &word) in words.iter().enumerate() {
            // A linter's memories in one file may all have the same words.
            keys.push(Self { term: Term::WordInStretch { word, stretch }, ..whole_file });
            for &earlier in &words[..index] {
                keys.push(Self { term: Term::Pair(earlier, word), ..whole_file });
            }
        }
        keys
    }

    pub fn has_place(self) -> bool {
        matches!(self.term, Term::WordInStretch { .. })
    }
}
