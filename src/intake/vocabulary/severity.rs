//! Words for how much a finding matters, and for how sure its reporter is.

use super::phrases::{NEGATIONS, WordList, any_in, first_clause_words, fold, phrase};
use crate::model::{Confidence, Severity};

/// More words than this are a sentence, which may name a severity only in passing.
const MAX_SEVERITY_WORDS: usize = 4;

/// Words that name a level. In `minor_blocking` they beat the words below.
const LEVELS: &[(Severity, WordList)] = &[
    (
        Severity::Critical,
        &["critical", "crit", "fatal", "catastrophic", "p0", "sev0", "严重", "致命"],
    ),
    (
        Severity::High,
        &["high", "major", "severe", "serious", "important", "significant", "p1", "sev1", "高"],
    ),
    (Severity::Medium, &["medium", "med", "moderate", "normal", "p2", "sev2", "中"]),
    (Severity::Low, &["low", "minor", "trivial", "negligible", "p3", "sev3", "低"]),
    (Severity::Info, &["info", "information", "informational", "informative", "p4", "p5", "sev4"]),
];

/// Words that name what a remark is for, from which a level follows.
const ROLES: &[(Severity, WordList)] = &[
    (
        Severity::Low,
        &["nonblocking", "nonblocker", "nonblockers", "noncritical", "nicetohave", "optional"],
    ),
    (Severity::Critical, &["blocker", "blockers", "blocking", "block", "showstopper", "urgent"]),
    (Severity::High, &["error", "errors", "must", "required", "bug"]),
    (
        Severity::Medium,
        &[
            "warning",
            "warnings",
            "warn",
            "suggestion",
            "suggestions",
            "should",
            "concern",
            "recommended",
        ],
    ),
    (
        Severity::Low,
        &[
            "nit", "nits", "nitpick", "nitpicks", "note", "notice", "style", "cosmetic",
            "advisory", "consider", "could",
        ],
    ),
    (Severity::Low, &["improvement", "enhancement", "recommendation", "convention", "refactor"]),
    (Severity::Info, &["observation", "question", "hint", "fyi", "none", "na"]),
];

const CONFIDENCES: &[(Confidence, WordList)] = &[
    (Confidence::Low, &["low", "possible", "speculative"]),
    (Confidence::Medium, &["medium", "moderate", "likely", "probable"]),
    (Confidence::High, &["high", "certain", "confirmed"]),
];

/// What stands in place of a severity where an entry is praise.
const PRAISE_RATINGS: WordList =
    &["positive", "praise", "good", "strength", "commendation", "kudos", "mitigated", "pass", "ok"];

/// A category, or a label before the title, that makes a mild entry praise.
const PRAISE_LABELS: WordList = &[
    "positive",
    "positivefinding",
    "positiveobservation",
    "positivenote",
    "positivefeedback",
    "praise",
    "strength",
    "commendation",
    "good",
    "goodpractice",
    "kudos",
];

/// The severity in the first clause of a text.
pub fn severity(text: &str) -> Option<Severity> {
    let words = first_clause_words(text);
    if words.len() > MAX_SEVERITY_WORDS || any_in(&words, NEGATIONS) {
        return None;
    }
    look_up(&words, LEVELS).or_else(|| look_up(&words, ROLES))
}

/// A severity that is all of the text, as in a tag or the name of a bucket.
pub fn bare_severity(text: &str) -> Option<Severity> {
    if !phrase(text).iter().all(|word| is_severity_word(word)) {
        return None;
    }
    severity(text)
}

/// `fix` counts for the sake of `must fix` and `should fix`.
fn is_severity_word(word: &str) -> bool {
    word == "fix" || LEVELS.iter().chain(ROLES).any(|(_, table)| table.contains(&word))
}

/// A level that is all of the text. In a category, `bug` and `style` are no levels.
pub fn bare_level(text: &str) -> Option<Severity> {
    let words = phrase(text);
    if words.len() != 1 {
        return None;
    }
    look_up(&words, LEVELS)
}

pub fn confidence(text: &str) -> Option<Confidence> {
    look_up(&first_clause_words(text), CONFIDENCES)
}

pub fn is_praise_rating(text: &str) -> bool {
    match phrase(text).as_slice() {
        [first] | [first, _] => PRAISE_RATINGS.contains(&first.as_str()),
        _ => false,
    }
}

pub fn is_praise_label(text: &str) -> bool {
    PRAISE_LABELS.contains(&fold(text).as_str())
}

/// The meaning of the first row that has one of the words.
fn look_up<T: Copy>(words: &[String], rows: &[(T, WordList)]) -> Option<T> {
    for &(meaning, table) in rows {
        if any_in(words, table) {
            return Some(meaning);
        }
    }
    None
}
