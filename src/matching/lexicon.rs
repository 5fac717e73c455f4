//! The terms of a review's recent occurrences, numbered once and kept while the review is in memory.
//!
//! This is only a cache. An empty lexicon fills itself on first use, and gives the same matches,
//! except that ties between equally rare terms may break differently.

use std::sync::LazyLock;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::recent;
use crate::model::{Entry, OccurrenceId, Review};
use crate::text::prefix;
use crate::text::terms::{self, TermKind};

const TITLE_WEIGHT: f32 = 2.0;
/// A long text says what it is about early on, so only its start is read.
const MAX_FIELD_BYTES: usize = 4_096;

/// Any review of anything uses these words, and a small one has too few findings to learn that.
const COMMON_WORDS: &str = "issue problem bug finding code line file function method missing add \
    use check fix consider potential possible cause lead make ensure need new";
const COMMON_WORD_WEIGHT: f32 = 0.5;

static COMMON_TERMS: LazyLock<FxHashSet<String>> =
    LazyLock::new(|| terms::distinct(COMMON_WORDS).into_iter().collect());

/// Call this before `terms::each`, as the set is built with that, which cannot be entered twice.
pub(super) fn common_terms() -> &'static FxHashSet<String> {
    &COMMON_TERMS
}

pub fn is_common_term(term: &str) -> bool {
    COMMON_TERMS.contains(term)
}

/// A term's number within one lexicon.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TermId(u32);

impl From<usize> for TermId {
    fn from(index: usize) -> Self {
        Self(index as u32)
    }
}

impl From<TermId> for usize {
    fn from(id: TermId) -> usize {
        id.0 as usize
    }
}

/// The distinct terms of one entry with their weights, in the order of their ids.
pub type Bag = Vec<(TermId, f32)>;

#[derive(Debug, Clone, Copy)]
struct Term {
    id: TermId,
    is_common: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Lexicon {
    terms: FxHashMap<CompactString, Term>,
    /// An arriving entry's bag is under the id that its occurrence is about to get.
    pub(super) bags: FxHashMap<OccurrenceId, Bag>,
}

impl Lexicon {
    pub(super) fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// Makes its bags those of the recent occurrences, and of the entries that will follow them.
    pub(super) fn extend(&mut self, review: &Review, arriving: &[Entry]) {
        let mut known = std::mem::take(&mut self.bags);
        self.bags.reserve(known.len() + arriving.len());
        for id in recent::of_review(review, []) {
            let bag = known.remove(&id);
            let bag = bag.unwrap_or_else(|| self.bag_of(&review.occurrences[id].entry));
            self.bags.insert(id, bag);
        }
        for (index, entry) in arriving.iter().enumerate() {
            let bag = self.bag_of(entry);
            self.bags.insert(OccurrenceId::from(review.occurrences.len() + index), bag);
        }
    }

    pub(super) fn bag_of(&mut self, entry: &Entry) -> Bag {
        let common_terms = common_terms();
        let impact = entry.extra.get("impact").and_then(|impact| impact.as_str());
        let fields = [
            (entry.title.as_str(), TITLE_WEIGHT),
            (&entry.description, 1.0),
            (impact.unwrap_or_default(), 1.0),
            (&entry.suggestion, 1.0),
        ];
        let mut uses = Vec::with_capacity(64);
        for (text, field_weight) in fields {
            terms::each(prefix(text, MAX_FIELD_BYTES), |word, kind| {
                if kind == TermKind::Character {
                    return;
                }
                let term = self.terms.get(word).copied().unwrap_or_else(|| {
                    let id = TermId::from(self.terms.len());
                    let term = Term { id, is_common: common_terms.contains(word) };
                    self.terms.insert(word.into(), term);
                    term
                });
                // The factor is squared here, as the root of the sum is taken below.
                let factor = if term.is_common { COMMON_WORD_WEIGHT.powi(2) } else { 1.0 };
                uses.push((term.id, field_weight * factor));
            });
        }
        uses.sort_by_key(|&(term, _)| term);
        let by_term = uses.chunk_by(|a, b| a.0 == b.0);
        let mut bag = Bag::with_capacity(by_term.clone().count());
        for of_term in by_term {
            // The square root keeps one repeated word from drowning the rest.
            let sum: f32 = of_term.iter().map(|&(_, weight)| weight).sum();
            bag.push((of_term[0].0, sum.sqrt()));
        }
        bag
    }
}
