//! Reads a reply such as `/dismiss false-positive The gateway checks it.`

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Dismissal;

/// Only the start of a reply is a command, so one that is quoted or shown in code is not.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)\A\s*/dismiss(?:[\s:]+|\z)(.*)"));

static KIND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?is)\A(?:(?<false_positive>false[-_ ]?positive)|(?<wont_fix>won['’]?t[-_ ]?fix)|deferred)",
        r"(?:[\s:,.;]+|\z)(?<rest>.*)",
    ))
});

/// In "remember to fix it" and "as far as I remember", the word is part of the grounds. To remember
/// hides findings, so in doubt it is not meant.
const AFTER_THE_VERB: &[&str] = &["to", "that", "this", "these", "when", "how", "why", "what"];
const BEFORE_THE_VERB: &[&str] = &[
    "i", "we", "you", "they", "to", "can", "could", "do", "will", "should", "must", "please", "no",
    "not", "never", "cannot", "dont", "cant", "wont", "without",
];

pub struct Dismiss {
    pub reason: Dismissal,
    pub grounds: String,
    pub remember: bool,
}

pub enum Reply {
    Dismiss(Dismiss),
    /// It begins as a command, and lacks the reason or the grounds.
    Incomplete,
    Remark,
}

impl Reply {
    pub fn read(body: &str) -> Self {
        let Some(command) = COMMAND.captures(body) else { return Self::Remark };
        let Some(kind) = KIND.captures(&command[1]) else { return Self::Incomplete };
        let reason = if kind.name("false_positive").is_some() {
            Dismissal::FalsePositive
        } else if kind.name("wont_fix").is_some() {
            Dismissal::WontFix
        } else {
            Dismissal::Deferred
        };
        let rest = kind["rest"].trim();
        let without_remember = without_leading_remember(rest).or(without_trailing_remember(rest));
        let grounds = without_remember.unwrap_or(rest).trim_start_matches(['-', '–', '—']).trim();
        if !grounds.contains(char::is_alphanumeric) {
            return Self::Incomplete;
        }
        let remember = without_remember.is_some();
        Self::Dismiss(Dismiss { reason, grounds: grounds.to_owned(), remember })
    }
}

fn without_leading_remember(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let next = rest.split_whitespace().next().unwrap_or_default();
    let is_verb = AFTER_THE_VERB.contains(&next);
    (matches!(first, "--remember" | "remember:") || (first == "remember" && !is_verb))
        .then_some(rest)
}

fn without_trailing_remember(text: &str) -> Option<&str> {
    let (rest, last) = text.rsplit_once(char::is_whitespace)?;
    // The word before may be an adverb, as in "I vaguely remember".
    let clause = rest.rsplit(['.', ',', ';', '!', '\n']).next()?.to_lowercase().replace('’', "'");
    let leads_to_verb = |word: &str| BEFORE_THE_VERB.contains(&word) || word.ends_with("n't");
    let is_verb = clause.split_whitespace().rev().take(2).any(leads_to_verb);
    (last == "--remember" || (last == "remember" && !is_verb)).then_some(rest)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}
