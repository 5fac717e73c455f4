//! The terms of a review's occurrences, numbered once and kept while the review is in memory.

use std::sync::LazyLock;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Entry, Occurrence};
use crate::text::prefix;
use crate::text::terms::{self, TermKind};

const TITLE_WEIGHT: f32 = 2.0;
/// A long text says what it is about early on.
const FIELD_BYTES: usize = 4_096;

/// What any review of anything says. A small review has too few findings to learn that these are common.
const REVIEW_WORDS: &str = "issue problem bug finding code line file function method missing add use check fix consider \
    potential possible cause lead make ensure need new";
const REVIEW_WORD_WEIGHT: f32 = 0.5;

/// Term numbers with their weights, by number.
pub type Bag = Vec<(u32, f32)>;

#[derive(Debug, Clone, Default)]
pub struct Lexicon {
    /// Each term's number, and whether it is one of `REVIEW_WORDS`.
    numbers: FxHashMap<CompactString, (u32, bool)>,
    /// One for each occurrence, in order; then one for each entry that is being matched.
    pub bags: Vec<Bag>,
}

impl Lexicon {
    pub fn terms(&self) -> usize {
        self.numbers.len()
    }

    /// Adds the stored occurrences that it lacks, then the entries that will follow them.
    pub fn extend(&mut self, stored: &[Occurrence], entries: &[Entry]) {
        self.bags.truncate(stored.len());
        for entry in
            stored[self.bags.len()..].iter().map(|occurrence| &occurrence.entry).chain(entries)
        {
            let bag = self.bag(entry);
            self.bags.push(bag);
        }
    }

    fn bag(&mut self, entry: &Entry) -> Bag {
        static COMMON: LazyLock<FxHashSet<String>> =
            LazyLock::new(|| terms::of_query(REVIEW_WORDS).into_iter().collect());
        // Before `terms::each`, which cannot call itself.
        let common = &*COMMON;
        let impact =
            entry.extra.get("impact").and_then(|impact| impact.as_str()).unwrap_or_default();
        let mut bag = Bag::with_capacity(64);
        for (text, weight) in [
            (&*entry.title, TITLE_WEIGHT),
            (&entry.description, 1.0),
            (impact, 1.0),
            (&entry.suggestion, 1.0),
        ] {
            terms::each(prefix(text, FIELD_BYTES), |term, kind| {
                if kind == TermKind::Character {
                    return;
                }
                let next = self.numbers.len() as u32;
                let (number, is_common) = *self
                    .numbers
                    .entry(term.into())
                    .or_insert_with(|| (next, common.contains(term)));
                bag.push((
                    number,
                    if is_common { weight * REVIEW_WORD_WEIGHT.powi(2) } else { weight },
                ));
            });
        }
        bag.sort_by_key(|&(number, _)| number);
        // The square root keeps one repeated word from drowning the rest.
        bag.chunk_by(|a, b| a.0 == b.0)
            .map(|run| (run[0].0, run.iter().map(|term| term.1).sum::<f32>().sqrt()))
            .collect()
    }
}
