//! Phrases that say that nothing is wrong, such as "no blocking issues".

use super::claim::has_reservation;
use super::list_words;
use super::phrases::{WordList, any_in, first_clause_words, is_in_any, phrase};

/// How many words may stand between `no` and its noun.
const MAX_ADJECTIVES: usize = 3;

/// What an all-clear denies, besides findings.
const OBJECTIONS: WordList =
    &["objections", "changes", "concerns", "reservations", "regressions", "regression", "action"];
/// What may follow the noun, as in `no changes needed`.
const ENDINGS: WordList = &["needed", "required", "requested", "found", "blocking"];
const SEARCH_VERBS: WordList =
    &["found", "identified", "detected", "noted", "observed", "remain", "remaining"];
/// In `no handling of warnings`, such a word shows that the noun is not what is denied.
const LINKING_WORDS: WordList =
    &["of", "for", "on", "in", "to", "with", "until", "before", "causes", "causing", "but"];

/// Removes `no blocking issues` and its like, whose words would otherwise object.
///
/// Says whether there was such a phrase.
pub fn remove_all_clear(words: &mut Vec<String>) -> bool {
    let Some(start) = words.iter().position(|word| word == "no" || word == "without") else {
        return false;
    };
    let nouns = [OBJECTIONS, list_words::FINDINGS];
    let Some(adjectives) = denied_noun_index(&words[start + 1..], &nouns) else { return false };
    let noun = start + 1 + adjectives;
    let mut end = noun + 1;
    while end < words.len() && is_in_any(&words[end], &[ENDINGS, OBJECTIONS, list_words::FINDINGS])
    {
        end += 1;
    }
    words.drain(start..end);
    true
}

/// `None`, `N/A`, `No critical issues were found in the diff.`
pub fn says_nothing_found(text: &str) -> bool {
    let words = first_clause_words(text);
    let is_denial = match words.first().map(String::as_str) {
        Some("none" | "na" | "nothing") => words.len() <= 2 || any_in(&words[..2], SEARCH_VERBS),
        Some("no") => {
            let nouns = [list_words::FINDINGS, list_words::ADVICE];
            denied_noun_index(&words[1..], &nouns).is_some()
                && (words.len() <= 5 || any_in(&words, SEARCH_VERBS))
        }
        _ => false,
    };
    is_denial && !has_reservation(&phrase(text))
}

/// Where one of the nouns stands among the words that follow a `no`.
fn denied_noun_index(following: &[String], nouns: &[WordList]) -> Option<usize> {
    for (index, word) in following.iter().take(MAX_ADJECTIVES + 1).enumerate() {
        if LINKING_WORDS.contains(&word.as_str()) {
            return None;
        }
        if is_in_any(word, nouns) {
            return Some(index);
        }
    }
    None
}
