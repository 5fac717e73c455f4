//! Words about an earlier finding. Where they are mixed, it stays open.

use std::sync::LazyLock;

use regex::Regex;

use super::all_clear::remove_all_clear;
use super::doubt;
use super::phrases::{
    MAX_PHRASE_BYTES, NEGATIONS, WordList, any_in, first_words, is_bare_no, pattern, phrase,
    split_first_clause,
};
use super::verdict_words::CONDITIONS;
use crate::model::Claim;
use crate::text::prefix;

/// More words than this are a sentence, which may name a status only in passing.
const MAX_STATUS_WORDS: usize = 6;

const STILL_OPEN: WordList = &[
    "open",
    "still",
    "remains",
    "remain",
    "remaining",
    "persists",
    "persisting",
    "present",
    "outstanding",
    "unresolved",
    "unfixed",
    "unaddressed",
    "unchanged",
    "partial",
    "partially",
    "partly",
    "mostly",
    "incomplete",
    "deferred",
    "postponed",
    "accepted",
    "acceptable",
    "acknowledged",
    "pending",
    "wontfix",
    "todo",
    "backlog",
    "skipped",
    "regressed",
    "reopened",
    "failed",
    "fail",
    "insufficient",
    "progress",
    "being",
    "carried",
    "carryover",
];
const WITHDRAWN: WordList = &[
    "invalid",
    "withdrawn",
    "retracted",
    "refuted",
    "obsolete",
    "falsepositive",
    "falsepositives",
    "dismissed",
    "moot",
];
const FIXED: WordList = &["fixed", "resolved", "addressed", "corrected", "remediated", "closed"];
/// These mean fixed when said of an earlier finding, and something else when said of a new one.
const CHECKED: WordList = &[
    "verified",
    "passed",
    "pass",
    "correct",
    "ok",
    "done",
    "complete",
    "completed",
    "implemented",
    "applied",
    "removed",
    "mitigated",
    "simplified",
];
/// These speak of what should or may happen, not of what did.
const HEDGES: WordList = &[
    "should",
    "must",
    "will",
    "would",
    "could",
    "may",
    "might",
    "be",
    "need",
    "needs",
    "if",
    "once",
    "when",
    "unless",
    "until",
    "whether",
    "claims",
    "claimed",
    "supposedly",
    "likely",
    "probably",
    "ensure",
    "verify",
];
/// These take back some of what was just said.
const RESERVATIONS: WordList = &[
    "but",
    "however",
    "except",
    "partial",
    "partially",
    "partly",
    "incomplete",
    "incompletely",
    "half",
    "somewhat",
    "incorrectly",
    "improperly",
    "inadequately",
    "insufficiently",
    "wrongly",
    "badly",
    "reverted",
];
/// These cast doubt on a declaration that follows them.
const DOUBTS: WordList = &[
    "neither", "none", "except", "part", "half", "doubt", "unsure", "unclear", "unable", "says",
    "said", "assuming",
];

static DENIAL_OF_FIX: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"(?:not|n't|never) (?:yet |been |fully |really |actually )*(?:fixed|resolved|addressed)",
        r"fix (?:\w+ )?(?:does not|doesn't|did not|didn't|is not|isn't|fails|is wrong)",
        r"still (?:is |has |does )?(?:present|open|missing|broken|vulnerable|unfixed)",
        r"still (?:is |has |does )?(?:fails|leaks|lacks|needs|not)",
        r"still (?:is )?un(?:resolved|addressed|handled|checked|escaped)",
        r"still (?:is )?un(?:validated|sanitized|bounded)",
    ];
    pattern(&format!(r"(?i-u)(?:{})\b", phrases.join("|")))
});

/// Which finding a status is about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tense {
    /// It is surely one of an earlier round.
    Past,
    /// It may be a new one.
    Unknown,
}

impl Tense {
    pub fn past_if(is_past: bool) -> Self {
        if is_past { Self::Past } else { Self::Unknown }
    }
}

/// What a status says of an earlier finding.
pub fn claim(text: &str, tense: Tense) -> Option<Claim> {
    let (clause, rest) = split_first_clause(text);
    let mut words = phrase(clause);
    if any_in(first_words(&words, 1), FIXED) {
        remove_all_clear(&mut words);
    }
    let is_doubtful = is_unclear(&words) || doubt::opens_with_cannot_verify(clause);
    if is_doubtful && !denies_fix(text) {
        return Some(Claim::Unclear);
    }
    let claim = claim_of_clause(&words, tense)?;
    let is_question = claim != Claim::Open && clause.ends_with('?');
    if (is_question || is_unsettled_by(claim, rest)) && !denies_fix(text) {
        return Some(Claim::Unclear);
    }
    let following = phrase(rest);
    let is_taken_back = has_reservation(&words)
        || has_reservation(first_words(&following, 2))
        || is_bare_no(&following)
        || (claim == Claim::Fixed && denies_fix(text));
    if is_taken_back { Some(Claim::Open) } else { Some(claim) }
}

/// `cannot verify`, `unknown`, `probably fixed`, `out of my scope`.
fn is_unclear(words: &[String]) -> bool {
    if doubt::admits_no_check(words) || doubt::is_non_answer(words) {
        return true;
    }
    if words.len() > MAX_STATUS_WORDS {
        return false;
    }
    let closes = any_in(words, FIXED) || any_in(words, WITHDRAWN);
    if closes && (doubt::has_uncertainty(words) || doubt::mentions_no_check(words)) {
        return true;
    }
    doubt::disclaims(words) && !any_in(words, STILL_OPEN)
}

/// Whether the remark after a closing status takes its ground away, as in `Fixed (not verified)`
/// and `Not applicable: outside my area`.
pub fn is_unsettled_by(claim: Claim, remark: &str) -> bool {
    if !claim.closes() {
        return false;
    }
    let words = phrase(remark);
    let is_bare_hedge = words.len() <= 2 && doubt::has_uncertainty(&words);
    is_bare_hedge
        || doubt::opens_with_admission(remark)
        || doubt::opens_with_cannot_verify(remark)
        || (claim == Claim::Withdrawn && doubt::disclaims(&words))
}

/// Whether the words after an id open with "is probably fixed" or its like.
pub fn hedges_closing(words: &[String]) -> bool {
    let Some(rest) = doubt::after_uncertainty(words) else { return false };
    let status = first_words(rest, 1);
    any_in(status, FIXED) || any_in(status, WITHDRAWN)
}

fn claim_of_clause(words: &[String], tense: Tense) -> Option<Claim> {
    if words.len() > MAX_STATUS_WORDS {
        return None;
    }
    if demands_fix(words) {
        return Some(Claim::Open);
    }
    if any_in(words, HEDGES) {
        return None;
    }
    if any_in(words, &["nolonger"]) && !any_in(words, FIXED) {
        let is_moot = any_in(words, &["applicable", "relevant", "applies", "valid"]);
        return Some(if is_moot { Claim::Withdrawn } else { Claim::Fixed });
    }
    if says_it_was_no_problem(words) {
        return Some(Claim::Withdrawn);
    }
    // Alone, `accepted` is said of a risk that stays.
    if words == ["fix", "accepted"] {
        return Some(Claim::Fixed);
    }
    if any_in(words, STILL_OPEN) || negates_status(words) {
        return Some(Claim::Open);
    }
    if any_in(words, WITHDRAWN) {
        return Some(Claim::Withdrawn);
    }
    if any_in(words, FIXED) || (tense == Tense::Past && any_in(words, CHECKED)) {
        return Some(Claim::Fixed);
    }
    None
}

/// `must be fixed`, `to be addressed`.
fn demands_fix(words: &[String]) -> bool {
    any_in(words, &["be"])
        && any_in(words, FIXED)
        && any_in(words, &["must", "need", "needs", "to"])
}

fn says_it_was_no_problem(words: &[String]) -> bool {
    has_pair(words, ["not", "applicable"])
        || has_pair(words, ["not", "valid"])
        || (has_pair(words, ["an", "issue"]) && any_in(words, &["not"]))
}

fn has_pair(words: &[String], pair: [&str; 2]) -> bool {
    words.windows(2).any(|window| window == pair)
}

/// `not yet`, `not really fixed`, `does not work`.
fn negates_status(words: &[String]) -> bool {
    if !any_in(words, NEGATIONS) {
        return false;
    }
    let statuses = [FIXED, CHECKED, WITHDRAWN, &["fix", "work", "working"]];
    words.len() <= 2 || statuses.iter().any(|table| any_in(words, table))
}

/// Whether a text says anywhere that a fix is missing or does not work.
pub fn denies_fix(text: &str) -> bool {
    DENIAL_OF_FIX.is_match(prefix(text, MAX_PHRASE_BYTES))
}

/// Whether a sentence, up to its first "and", speaks of what should or may happen.
pub fn is_hedged(words: &[String]) -> bool {
    let first_clause = words.split(|word| word == "and").next().unwrap_or_default();
    any_in(first_clause, HEDGES)
}

/// Whether the words before "S1 is fixed" make it a doubt, a condition or somebody else's claim.
pub fn is_doubted(opening: &[String]) -> bool {
    [HEDGES, NEGATIONS, CONDITIONS, DOUBTS].iter().any(|table| any_in(opening, table))
}

pub fn has_reservation(words: &[String]) -> bool {
    any_in(words, RESERVATIONS)
}
