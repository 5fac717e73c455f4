//! The terms that the search keeps of a text, and those that it needs for a query.
//!
//! Matching splits `OAuth` and `URLs` into parts, as it does identifiers. People type such a name
//! in any letter case, so the search also keeps it whole.

use std::sync::LazyLock;

use regex::Regex;

use super::parts;
use super::terms::{self, TermKind};

const MAX_WORDS: usize = 32;
const MAX_TERMS_OF_WORD: usize = 32;

/// Names such as `C++` and `F#`, of which only an ignored letter would be left.
static NAME_WITH_SIGN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)\b([a-z])(\+\+|#)").expect("a valid pattern"));

/// One word of a query. A text has it if it has all the terms of any one of these spellings.
#[derive(Debug, Clone, PartialEq)]
pub struct SearchWord(pub Vec<Vec<String>>);

impl SearchWord {
    pub fn of_term(term: String) -> Self {
        Self(vec![vec![term]])
    }
}

#[derive(Default)]
pub struct Search {
    pub words: Vec<SearchWord>,
    /// Single letters, and words as common as "the".
    pub ignored: Vec<String>,
}

/// Calls `emit` with each term to keep.
pub fn each_term(text: &str, mut emit: impl FnMut(&str)) {
    terms::each_token(text, |token| {
        terms::of_token(token, |term, kind| {
            if kind != TermKind::Identifier {
                emit(term);
            }
        });
        if !token.bytes().all(|byte| byte.is_ascii_lowercase()) {
            whole_forms(token).iter().for_each(|form| emit(form));
        }
    });
    if memchr::memchr2(b'+', b'#', text.as_bytes()).is_some() {
        NAME_WITH_SIGN.captures_iter(text).for_each(|name| emit(&spelt_out(&name)));
    }
}

impl Search {
    pub fn of(query: &str) -> Self {
        let mut search = Self::default();
        for name in NAME_WITH_SIGN.captures_iter(query) {
            search.words.push(SearchWord::of_term(spelt_out(&name)));
        }
        terms::each_token(&NAME_WITH_SIGN.replace_all(query, " "), |token| {
            let mut spellings: Vec<_> = whole_forms(token).into_iter().map(|it| vec![it]).collect();
            let mut in_parts = terms::distinct(token);
            in_parts.truncate(MAX_TERMS_OF_WORD);
            // Without its first letter, `OAuth` would find every `auth`.
            let loses_a_letter = parts(token)
                .any(|it| it.len() == 1 && it != token && it.starts_with(char::is_alphabetic));
            if !in_parts.is_empty() && (spellings.is_empty() || !loses_a_letter) {
                spellings.push(in_parts);
            }
            if spellings.is_empty() {
                search.ignored.push(token.to_owned());
            } else if !search.words.contains(&SearchWord(spellings.clone())) {
                search.words.push(SearchWord(spellings));
            }
        });
        search.words.truncate(MAX_WORDS);
        search.ignored.truncate(MAX_WORDS);
        search
    }
}

/// The stem of a token of several parts, and for `GPUs` that of `GPU` too.
fn whole_forms(token: &str) -> Vec<String> {
    if parts(token).nth(1).is_none() {
        return Vec::new();
    }
    let mut forms = Vec::from_iter(terms::stem(&parts(token).collect::<String>().to_lowercase()));
    if let Some(acronym) = token.strip_suffix('s').filter(|it| it.chars().all(char::is_uppercase)) {
        forms.extend(terms::stem(&acronym.to_lowercase()));
    }
    forms
}

fn spelt_out(name: &regex::Captures) -> String {
    name[1].to_ascii_lowercase() + if &name[2] == "#" { "sharp" } else { "plusplus" }
}
