//! What agents' words mean. A negation always wins, as `not_fixed` and `incorrect` contain their opposites.

mod claim;
mod verdict;

pub use self::claim::{claim, denies_fix, has_reservation, is_doubted, is_hedged};
pub use self::verdict::{approves_outright, likely_verdict, objects, verdict};
use super::fields::words;
use super::names::{self, Names, any_in};
use crate::model::{Confidence, Severity};

/// Words that name a level. In `minor_blocking` they beat the words below.
const LEVELS: &[(Severity, Names)] = &[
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
const ROLES: &[(Severity, Names)] = &[
    (Severity::Low, &["nonblocking", "nonblocker", "noncritical", "nicetohave", "optional"]),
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

const PRAISE: Names =
    &["positive", "praise", "good", "strength", "commendation", "kudos", "mitigated", "pass", "ok"];

const NEGATIONS: Names = &[
    "not", "no", "non", "never", "cannot", "dont", "cant", "isnt", "wasnt", "wont", "doesnt",
    "without",
];
/// Pairs of words that mean something as one.
const JOINED: Names = &[
    "nonblocking",
    "nonblocker",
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

/// The words of a phrase, with `non-blocking` and `P1` kept whole.
pub fn phrase(text: &str) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for word in words(text) {
        match joined.last_mut() {
            Some(last)
                if JOINED.iter().any(|pair| pair.strip_prefix(last.as_str()) == Some(&word)) =>
            {
                last.push_str(&word)
            }
            _ => joined.push(word),
        }
    }
    joined
}

/// Splits `FIXED - the check is back` into the word and what explains it.
fn first_clause(text: &str) -> (&str, &str) {
    let text = crate::text::prefix(text, 512).trim_start_matches(|c: char| !c.is_alphanumeric());
    let mark = text.find(['.', ',', ';', ':', '(', '!', '\n', '—', '–', '。']);
    text.split_at(mark.into_iter().chain(text.find(" - ")).min().unwrap_or(text.len()))
}

/// What follows the colon in `Approve: no` and `Resolved: false`.
fn is_bare_no(words: &[String]) -> bool {
    words == ["no"] || words == ["false"]
}

pub fn severity(text: &str) -> Option<Severity> {
    let words = phrase(first_clause(text).0);
    if words.len() > 4 || any_in(&words, NEGATIONS) {
        return None;
    }
    LEVELS
        .iter()
        .chain(ROLES)
        .find(|(_, table)| any_in(&words, table))
        .map(|&(severity, _)| severity)
}

/// A severity that is all of the text, as in a tag or the name of a bucket.
pub fn bare_severity(word: &str) -> Option<Severity> {
    let words = phrase(word);
    let is_known = |word: &String| {
        word == "fix" || LEVELS.iter().chain(ROLES).any(|(_, table)| table.contains(&&**word))
    };
    words.iter().all(is_known).then(|| severity(word)).flatten()
}

pub fn is_praise(text: &str) -> bool {
    let words = phrase(text);
    words.len() <= 2 && words.first().is_some_and(|word| PRAISE.contains(&word.as_str()))
}

pub fn confidence(text: &str) -> Option<Confidence> {
    let words = phrase(first_clause(text).0);
    let levels: [(Confidence, Names); 3] = [
        (Confidence::Low, &["low", "possible", "speculative"]),
        (Confidence::Medium, &["medium", "moderate", "likely", "probable"]),
        (Confidence::High, &["high", "certain", "confirmed"]),
    ];
    levels.into_iter().find(|(_, table)| any_in(&words, table)).map(|(level, _)| level)
}

/// A level that is all of the text. In a category, `bug` and `style` are no levels.
pub fn bare_level(word: &str) -> Option<Severity> {
    let words = phrase(word);
    LEVELS
        .iter()
        .find(|(_, table)| words.len() == 1 && any_in(&words, table))
        .map(|&(severity, _)| severity)
}

/// Removes `no blocking issues` and its like, whose words would otherwise object.
fn drop_all_clear(words: &mut Vec<String>) -> bool {
    const NOUNS: Names = &[
        "objections",
        "changes",
        "concerns",
        "reservations",
        "regressions",
        "regression",
        "action",
    ];
    const AFTER: Names = &["needed", "required", "requested", "found", "blocking"];
    const MOST_BETWEEN: usize = 3;
    let Some(start) = words.iter().position(|word| word == "no" || word == "without") else {
        return false;
    };
    let is_noun = |word: &String| {
        NOUNS.contains(&word.as_str()) || names::FINDINGS_WORDS.contains(&word.as_str())
    };
    let mut following =
        words[start + 1..].iter().take(MOST_BETWEEN + 1).take_while(|word| !is_linking(word));
    let Some(noun) = following.position(is_noun).map(|at| start + 1 + at) else { return false };
    let after = words[noun + 1..]
        .iter()
        .take_while(|word| AFTER.contains(&word.as_str()) || is_noun(word))
        .count();
    words.drain(start..=noun + after);
    true
}

/// In `no handling of warnings`, such a word shows that the noun is not what is denied.
fn is_linking(word: &str) -> bool {
    ["of", "for", "on", "in", "to", "with", "until", "before", "causes", "causing", "but"]
        .contains(&word)
}

/// `None`, `N/A`, `No critical issues were found in the diff.`
pub fn says_nothing_found(text: &str) -> bool {
    const SEARCHED: Names =
        &["found", "identified", "detected", "noted", "observed", "remain", "remaining"];
    let words = phrase(first_clause(text).0);
    let is_noun = |word: &String| {
        [names::FINDINGS_WORDS, names::ADVICE_WORDS].iter().any(|table| table.contains(&&**word))
    };
    let denies = match words.first().map(String::as_str) {
        Some("none" | "na" | "nothing") => words.len() <= 2 || any_in(&words[..2], SEARCHED),
        Some("no") => {
            words.iter().take(5).take_while(|word| !is_linking(word)).any(is_noun)
                && (words.len() <= 5 || any_in(&words, SEARCHED))
        }
        _ => false,
    };
    denies && !has_reservation(&phrase(text))
}
