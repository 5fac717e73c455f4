//! The phrases in a finding's title that may name its kind.

use std::collections::BTreeSet;

use crate::matching::is_common_term;
use crate::model::PastFinding;
use crate::text::{prefix, terms};

/// A title names its kind early on.
const MAX_TITLE_BYTES: usize = 200;
/// In a script without spaces, about this many characters make two words.
const UNSPACED_CHARS: usize = 4;

pub struct Phrase {
    /// What all spellings of it have in common.
    pub stems: String,
    pub spelling: String,
    pub is_one_word: bool,
}

struct Word {
    stem: String,
    spelling: String,
}

/// For each finding, its distinct phrases: each pair of adjacent words, and each word that some
/// reviewer has used as a category.
pub fn of_each(findings: &[PastFinding]) -> Vec<Vec<Phrase>> {
    let categories: BTreeSet<&str> = findings.iter().map(|it| &*it.finding.category).collect();
    let mut names_of_kinds = BTreeSet::new();
    for category in categories {
        if let [only] = terms::of_query(category).as_slice() {
            names_of_kinds.insert(only.clone());
        }
    }
    let of_one = |past: &PastFinding| {
        let mut phrases = of_title(prefix(&past.lead.headline(), MAX_TITLE_BYTES), &names_of_kinds);
        phrases.sort_by(|a, b| a.stems.cmp(&b.stems));
        phrases.dedup_by(|a, b| a.stems == b.stems);
        phrases
    };
    findings.iter().map(of_one).collect()
}

fn of_title(title: &str, names_of_kinds: &BTreeSet<String>) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    let mut previous: Option<Word> = None;
    for token in title.split([' ', '-']) {
        phrases.extend(unspaced_phrases(token));
        let word = word_of(token);
        if let Some(word) = &word {
            if names_of_kinds.contains(&word.stem) && !is_common_term(&word.stem) {
                let Word { stem, spelling } = word;
                phrases.push(Phrase {
                    stems: stem.clone(),
                    spelling: spelling.clone(),
                    is_one_word: true,
                });
            }
            phrases.extend(previous.and_then(|previous| pair(&previous, word)));
        }
        // Punctuation ends a phrase.
        previous = word.filter(|_| token.ends_with(char::is_alphanumeric));
    }
    phrases
}

fn pair(first: &Word, second: &Word) -> Option<Phrase> {
    if is_common_term(&first.stem) && is_common_term(&second.stem) {
        return None;
    }
    Some(Phrase {
        stems: format!("{} {}", first.stem, second.stem),
        spelling: format!("{} {}", first.spelling, second.spelling),
        is_one_word: false,
    })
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
    let [stem] = <[String; 1]>::try_from(terms::of_query(text)).ok()?;
    let is_acronym = text.len() <= 4 && !text.contains(char::is_lowercase);
    Some(Word { stem, spelling: if is_acronym { text.to_owned() } else { text.to_lowercase() } })
}

fn unspaced_phrases(token: &str) -> Vec<Phrase> {
    let characters: Vec<char> = token.chars().collect();
    let mut phrases = Vec::new();
    for run in characters.windows(UNSPACED_CHARS) {
        if run.iter().all(|&character| terms::is_unspaced(character)) {
            let spelling: String = run.iter().collect();
            phrases.push(Phrase { stems: spelling.clone(), spelling, is_one_word: false });
        }
    }
    phrases
}
