//! Text to terms, for matching and for search.
//!
//! Stored search entries hold these terms, so a change here needs a migration that rebuilds them.

use std::borrow::Cow;
use std::cell::RefCell;

use compact_str::CompactString;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, is_nfc_quick};

use super::stop_words::is_stop_word;
use super::{parts, prefix};

const TERM_BYTES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// A stemmed word, or a pair of characters from a script without spaces.
    Word,
    /// A whole identifier. Its parts follow, as words.
    Identifier,
    /// One character from a script without spaces.
    Character,
}

/// Calls `emit` with each term of the text, in lower case. `emit` may not call back into this module.
pub fn each(text: &str, mut emit: impl FnMut(&str, Kind)) {
    let composed =
        text.is_ascii() || is_nfc_quick(text.chars()) == unicode_normalization::IsNormalized::Yes;
    let text: Cow<str> = if composed { text.into() } else { text.nfc().collect::<String>().into() };
    let mut rest = &*text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let unspaced = rest.starts_with(is_unspaced);
        let end =
            rest.find(|c: char| !(c.is_alphanumeric() || c == '_') || is_unspaced(c) != unspaced);
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        if unspaced {
            characters_and_pairs(token, &mut emit);
        } else {
            word(token, &mut emit);
        }
        rest = after;
    }
}

fn word(token: &str, emit: &mut impl FnMut(&str, Kind)) {
    if token.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return stem(token, emit);
    }
    let pieces: Vec<String> = parts(token).map(str::to_lowercase).collect();
    if pieces.len() > 1 {
        emit(prefix(&pieces.concat(), TERM_BYTES), Kind::Identifier);
    }
    for piece in &pieces {
        stem(piece, emit);
    }
}

fn stem(word: &str, emit: &mut impl FnMut(&str, Kind)) {
    const REMEMBERED: usize = 28_000;
    thread_local! {
        // Stemming is most of the cost, and reviews repeat their words. Held inline, a word is one memory access away.
        static STEMS: RefCell<FxHashMap<CompactString, Option<CompactString>>> = RefCell::default();
    }
    let word = prefix(word, TERM_BYTES);
    STEMS.with_borrow_mut(|stems| {
        if let Some(known) = stems.get(word) {
            return known.iter().for_each(|stem| emit(stem, Kind::Word));
        }
        let meaningful = !is_stop_word(word)
            && !matches!(word.as_bytes(), [letter] if letter.is_ascii_lowercase());
        let stem: Option<CompactString> =
            meaningful.then(|| Stemmer::create(Algorithm::English).stem(word).into());
        stem.iter().for_each(|stem| emit(stem, Kind::Word));
        if stems.len() == REMEMBERED {
            stems.clear();
        }
        stems.insert(word.into(), stem);
    });
}

fn characters_and_pairs(run: &str, emit: &mut impl FnMut(&str, Kind)) {
    let mut previous = None;
    for (at, c) in run.char_indices() {
        let end = at + c.len_utf8();
        emit(&run[at..end], Kind::Character);
        if let Some(start) = previous.replace(at) {
            emit(&run[start..end], Kind::Word);
        }
    }
}

/// Thai, kana, Han and Hangul. Korean has spaces, but its particles join the word before them.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// The distinct terms that a search needs. An identifier is found by its parts, however it is spelled.
pub fn of_query(query: &str) -> Vec<String> {
    let mut terms = Vec::new();
    each(query, |term, kind| {
        if kind != Kind::Identifier {
            terms.push(term.to_owned());
        }
    });
    terms.sort_unstable();
    terms.dedup();
    terms
}
