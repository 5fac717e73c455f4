//! The phrases in a finding's title that may name its kind.

use std::hash::Hasher;

use compact_str::{CompactString, format_compact};
use fnv::FnvHasher;
use rustc_hash::FxHashSet;

use crate::matching::is_common_term;
use crate::text::{prefix, terms};

/// A title names its kind early on.
const MAX_TITLE_BYTES: usize = 200;
/// In a script without spaces, about this many characters make two words.
const UNSPACED_CHARS: usize = 4;

pub struct Phrase {
    /// What all spellings of it have in common.
    pub stems: CompactString,
    /// A hash of that, which is quicker to group by.
    key: u64,
    pub spelling: CompactString,
    pub is_one_word: bool,
}

impl Phrase {
    fn new(stems: CompactString, spelling: CompactString, is_one_word: bool) -> Self {
        Self { key: key_of(&stems), stems, spelling, is_one_word }
    }
}

/// A title's distinct phrases. Their keys lie together, as grouping reads little else.
pub struct Phrases {
    /// Those of one word come last.
    pub all: Vec<Phrase>,
    keys: Vec<u64>,
    first_single_word: usize,
}

impl Phrases {
    /// Each phrase's key and position. A single word counts only if it is among `categories`.
    pub fn keys(&self, categories: &FxHashSet<u64>) -> impl Iterator<Item = (u64, usize)> {
        let with_positions = self.keys.iter().copied().zip(0..);
        with_positions.filter(|(key, position)| {
            *position < self.first_single_word || categories.contains(key)
        })
    }
}

struct Word {
    stem: CompactString,
    spelling: CompactString,
}

fn key_of(stems: &str) -> u64 {
    let mut hasher = FnvHasher::default();
    hasher.write(stems.as_bytes());
    hasher.finish()
}

/// The key of the phrase that a category is, if it is one word.
pub fn key_of_category(category: &str) -> Option<u64> {
    only_term(category).map(|stem| key_of(&stem))
}

/// Each word, and each pair of adjacent words.
pub fn of_title(title: &str) -> Phrases {
    let mut phrases = Vec::new();
    let mut previous: Option<Word> = None;
    for token in prefix(title, MAX_TITLE_BYTES).split([' ', '-']) {
        if !token.is_ascii() {
            phrases.extend(unspaced_phrases(token));
        }
        let word = word_of(token);
        if let Some(word) = &word {
            if !is_common_term(&word.stem) {
                phrases.push(Phrase::new(word.stem.clone(), word.spelling.clone(), true));
            }
            phrases.extend(previous.and_then(|previous| pair(&previous, word)));
        }
        // Punctuation ends a phrase.
        previous = word.filter(|_| token.ends_with(char::is_alphanumeric));
    }
    phrases.sort_by_key(|phrase| (phrase.is_one_word, phrase.key));
    phrases.dedup_by_key(|phrase| phrase.key);
    phrases.shrink_to_fit();
    Phrases {
        keys: phrases.iter().map(|phrase| phrase.key).collect(),
        first_single_word: phrases.partition_point(|phrase| !phrase.is_one_word),
        all: phrases,
    }
}

fn only_term(text: &str) -> Option<CompactString> {
    let [term] = <[String; 1]>::try_from(terms::distinct(text)).ok()?;
    Some(term.as_str().into())
}

fn pair(first: &Word, second: &Word) -> Option<Phrase> {
    if is_common_term(&first.stem) && is_common_term(&second.stem) {
        return None;
    }
    let stems = format_compact!("{} {}", first.stem, second.stem);
    let spelling = format_compact!("{} {}", first.spelling, second.spelling);
    Some(Phrase::new(stems, spelling, false))
}

/// A name from the code, a number and a word such as "the" say nothing of a kind.
fn word_of(token: &str) -> Option<Word> {
    let text = token.trim_matches(|c: char| c.is_ascii_punctuation() && c != '`' && c != '_');
    if text.eq_ignore_ascii_case("n+1") {
        return Some(Word { stem: "n+1".into(), spelling: "N+1".into() });
    }
    if text.eq_ignore_ascii_case("without")
        || !text.chars().all(|c| c.is_alphabetic() && !terms::is_unspaced(c))
    {
        return None;
    }
    let stem = only_term(text)?;
    let is_acronym = text.len() <= 4 && !text.contains(char::is_lowercase);
    let spelling =
        if is_acronym { text.into() } else { CompactString::from_str_to_lowercase(text) };
    Some(Word { stem, spelling })
}

fn unspaced_phrases(token: &str) -> Vec<Phrase> {
    let characters: Vec<char> = token.chars().collect();
    let mut phrases = Vec::new();
    for run in characters.windows(UNSPACED_CHARS) {
        if run.iter().all(|&character| terms::is_unspaced(character)) {
            let spelling: CompactString = run.iter().collect();
            phrases.push(Phrase::new(spelling.clone(), spelling, false));
        }
    }
    phrases
}
