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

/// In "remember to fix it" and "as far as I remember", the word is part of the grounds.
const AFTER_THE_VERB: &[&str] = &["to", "that", "when", "how", "why", "what"];
const BEFORE_THE_VERB: &[&str] =
    &["i", "we", "you", "they", "to", "can", "not", "don't", "can't", "never", "please"];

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
    let is_verb = first.ends_with(char::is_alphabetic) && AFTER_THE_VERB.contains(&next);
    (is_remember(first.trim_end_matches([':', ','])) && !is_verb).then_some(rest)
}

fn without_trailing_remember(text: &str) -> Option<&str> {
    let (rest, last) = text.rsplit_once(char::is_whitespace)?;
    let previous = rest.split_whitespace().next_back()?.to_lowercase().replace('’', "'");
    (is_remember(last) && !BEFORE_THE_VERB.contains(&previous.as_str())).then_some(rest)
}

fn is_remember(word: &str) -> bool {
    word.trim_start_matches('-').eq_ignore_ascii_case("remember")
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}
