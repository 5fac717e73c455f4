//! Splits a key or a short text into the words that the tables hold.

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::text::{parts, prefix, trim_leading_symbols};

/// Only the start of a text is looked up, so that a long one costs no more than a short one.
pub const MAX_PHRASE_BYTES: usize = 512;
const MAX_PHRASE_WORDS: usize = 24;

/// A table of words or of folded keys, in lower case.
pub type WordList = &'static [&'static str];

pub const NEGATIONS: WordList = &[
    "not", "no", "non", "never", "cannot", "dont", "cant", "isnt", "wasnt", "wont", "doesnt",
    "without",
];

/// Pairs of words that mean something as one.
const COMPOUNDS: WordList = &[
    "nonblocking",
    "nonblocker",
    "nonblockers",
    "noncritical",
    "nicetohave",
    "niceto",
    "nogo",
    "na",
    "dont",
    "cant",
    "isnt",
    "wasnt",
    "doesnt",
    "wont",
    "wontfix",
    "falsepositive",
    "falsepositives",
    "commentonly",
    "timedout",
    "signoff",
    "nolonger",
    "p0",
    "p1",
    "p2",
    "p3",
    "p4",
    "p5",
    "sev0",
    "sev1",
    "sev2",
    "sev3",
    "sev4",
];

/// `lineNumber`, `Line Number` and `line_number` all fold to `linenumber`.
pub fn fold(key: &str) -> String {
    if key.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return key.to_owned();
    }
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The lower-case words of a key or a short text.
pub fn words(text: &str) -> Vec<String> {
    parts(prefix(text, MAX_PHRASE_BYTES)).take(MAX_PHRASE_WORDS).map(plain_lowercase).collect()
}

fn plain_lowercase(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    // NFKC turns full-width letters into plain ones.
    word.nfkc().collect::<String>().to_lowercase()
}

/// As [`words`], with compounds such as `non-blocking` and `P1` kept whole.
pub fn phrase(text: &str) -> Vec<String> {
    let mut phrase: Vec<String> = Vec::new();
    for word in words(text) {
        match phrase.last_mut() {
            Some(previous) if is_compound(previous, &word) => previous.push_str(&word),
            _ => phrase.push(word),
        }
    }
    phrase
}

fn is_compound(first: &str, second: &str) -> bool {
    COMPOUNDS.iter().any(|compound| compound.strip_prefix(first) == Some(second))
}

/// Splits `FIXED - the check is back` into the word and what explains it.
pub fn split_first_clause(text: &str) -> (&str, &str) {
    let text = trim_leading_symbols(prefix(text, MAX_PHRASE_BYTES));
    let punctuation =
        text.find(['.', ',', ';', ':', '(', '!', '\n', '—', '–', '。', '，', '（', '；', '！']);
    let dash = text.find(" - ");
    let end = punctuation.unwrap_or(text.len()).min(dash.unwrap_or(text.len()));
    text.split_at(end)
}

pub fn first_clause_words(text: &str) -> Vec<String> {
    let (clause, _) = split_first_clause(text);
    phrase(clause)
}

/// The first `count` words, or all where there are fewer.
pub fn first_words(words: &[String], count: usize) -> &[String] {
    &words[..words.len().min(count)]
}

pub fn any_in(words: &[String], table: WordList) -> bool {
    words.iter().any(|word| table.contains(&word.as_str()))
}

pub fn is_in_any(word: &str, tables: &[WordList]) -> bool {
    tables.iter().any(|table| table.contains(&word))
}

/// What follows the colon in `Approve: no` and `Resolved: false`.
pub fn is_bare_no(words: &[String]) -> bool {
    words == ["no"] || words == ["false"]
}

/// Compiles a regular expression that is written in this crate.
///
/// Its word boundaries are ASCII ones. Those of Unicode are many times slower, and would not find
/// an English word amid Chinese text.
pub fn pattern(expression: &str) -> Regex {
    Regex::new(&expression.replace(r"\b", r"(?-u:\b)")).expect("a valid pattern")
}
