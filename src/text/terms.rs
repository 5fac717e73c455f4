//! Text to terms, for matching and for search.
//!
//! Stored search entries hold these terms, so a change here needs a migration that rebuilds them.

use std::borrow::Cow;
use std::cell::RefCell;

use compact_str::CompactString;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::stop_words::is_stop_word;
use super::{parts, prefix};

const MAX_TERM_BYTES: usize = 64;
const MAX_CACHED_STEMS: usize = 28_000;

thread_local! {
    /// Stemming is most of the cost, and reviews repeat their words. A `CompactString` is held
    /// inline, so a cached word is one memory access away.
    static STEMS: RefCell<FxHashMap<CompactString, Option<CompactString>>> = RefCell::default();
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TermKind {
    /// A stemmed word, or a pair of characters from a script without spaces.
    Word,
    /// A whole identifier. Its parts follow, as words.
    Identifier,
    /// One character from a script without spaces.
    Character,
}

/// Calls `emit` with each term of the text, in lower case.
///
/// `emit` may not call back into this module, because the cache of stems is borrowed meanwhile.
pub fn each(text: &str, mut emit: impl FnMut(&str, TermKind)) {
    each_token(text, |token| of_token(token, &mut emit));
}

/// Calls `visit` with each word or identifier, and with each run of a script without spaces.
pub(super) fn each_token(text: &str, mut visit: impl FnMut(&str)) {
    if text.is_ascii() {
        return each_ascii_token(text, visit);
    }
    let text = composed(text);
    let mut rest = text.as_ref();
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let is_unspaced_run = rest.starts_with(is_unspaced);
        let end = rest.find(|character| !continues_token(character, is_unspaced_run));
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        visit(token);
        rest = after;
    }
}

/// Most text is ASCII, whose bytes need no decoding.
fn each_ascii_token(text: &str, mut visit: impl FnMut(&str)) {
    let mut rest = text;
    while let Some(start) = rest.bytes().position(|byte| byte.is_ascii_alphanumeric()) {
        rest = &rest[start..];
        let end = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        visit(token);
        rest = after;
    }
}

pub(super) fn of_token(token: &str, mut emit: impl FnMut(&str, TermKind)) {
    if token.starts_with(is_unspaced) {
        emit_characters_and_pairs(token, &mut emit);
    } else {
        emit_words(token, &mut emit);
    }
}

/// `None` for a word that says nothing. The word is in lower case.
pub(super) fn stem(word: &str) -> Option<String> {
    let mut found = None;
    emit_stem(word, &mut |stem, _| found = Some(stem.to_owned()));
    found
}

/// The distinct terms of a text.
///
/// An identifier is found by its parts, however it is spelled.
pub fn distinct(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    each(text, |term, kind| {
        if kind != TermKind::Identifier {
            terms.push(term.to_owned());
        }
    });
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// The text in NFC, so that an accented letter has one spelling.
fn composed(text: &str) -> Cow<'_, str> {
    if is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.nfc().collect())
}

fn continues_token(character: char, is_unspaced_run: bool) -> bool {
    (character.is_alphanumeric() || character == '_') && is_unspaced(character) == is_unspaced_run
}

/// Thai, kana, Han and Hangul. Korean has spaces, but its particles join the word before them.
pub fn is_unspaced(character: char) -> bool {
    matches!(
        character,
        '\u{e00}'..='\u{e7f}'
            | '\u{3040}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}'
            | '\u{f900}'..='\u{faff}'
            | '\u{20000}'..='\u{323af}'
    )
}

fn emit_characters_and_pairs(run: &str, emit: &mut impl FnMut(&str, TermKind)) {
    let mut previous_start = None;
    for (start, character) in run.char_indices() {
        let end = start + character.len_utf8();
        emit(&run[start..end], TermKind::Character);
        if let Some(pair_start) = previous_start {
            emit(&run[pair_start..end], TermKind::Word);
        }
        previous_start = Some(start);
    }
}

fn emit_words(token: &str, emit: &mut impl FnMut(&str, TermKind)) {
    if token.bytes().all(|byte| byte.is_ascii_lowercase()) {
        emit_stem(token, emit);
        return;
    }
    let words: Vec<_> = parts(token).map(CompactString::from_str_to_lowercase).collect();
    if words.len() > 1 {
        let whole: CompactString = words.iter().map(CompactString::as_str).collect();
        emit(prefix(&whole, MAX_TERM_BYTES), TermKind::Identifier);
    }
    for word in &words {
        emit_stem(word, emit);
    }
}

fn emit_stem(word: &str, emit: &mut impl FnMut(&str, TermKind)) {
    let word = prefix(word, MAX_TERM_BYTES);
    STEMS.with_borrow_mut(|cache| {
        if let Some(cached) = cache.get(word) {
            if let Some(stem) = cached {
                emit(stem, TermKind::Word);
            }
            return;
        }
        let stem = stem_of(word);
        if let Some(stem) = &stem {
            emit(stem, TermKind::Word);
        }
        if cache.len() == MAX_CACHED_STEMS {
            cache.clear();
        }
        cache.insert(word.into(), stem);
    });
}

/// A stop word or a single letter says nothing, and has no stem.
fn stem_of(word: &str) -> Option<CompactString> {
    let is_single_letter = matches!(word.as_bytes(), [letter] if letter.is_ascii_lowercase());
    if is_single_letter || is_stop_word(word) {
        return None;
    }
    Some(Stemmer::create(Algorithm::English).stem(word).into())
}
