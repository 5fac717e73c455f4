//! Words about an earlier finding. Where they are mixed, it stays open.

use std::sync::LazyLock;

use regex::Regex;

use super::verdict::CONDITIONS;
use super::{NEGATIONS, drop_all_clear, first_clause, is_bare_no, phrase};
use crate::intake::names::{Names, any_in};
use crate::model::Claim;
use crate::text::prefix;

const STILL_OPEN: Names = &[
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
    "unverified",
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
const WITHDRAWN: Names = &[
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
const FIXED: Names = &["fixed", "resolved", "addressed", "corrected", "remediated", "closed"];
/// These mean fixed when said of an earlier finding, and something else when said of a new one.
const CHECKED: Names = &[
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
const HEDGES: Names = &[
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
const RESERVATIONS: Names = &[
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

/// What a status says of an earlier finding. `of_the_past` tells that it surely is about one.
pub fn claim(text: &str, of_the_past: bool) -> Option<Claim> {
    let (clause, rest) = first_clause(text);
    let mut words = phrase(clause);
    if any_in(&words[..words.len().min(1)], FIXED) {
        drop_all_clear(&mut words);
    }
    let has = |table| any_in(&words, table);
    let says = |pair: [&str; 2]| words.windows(2).any(|window| window == pair);
    let claim = if has(&["be"])
        && has(FIXED)
        && has(&["must", "need", "needs", "to"])
        && words.len() <= 6
    {
        Claim::Open
    } else if has(HEDGES) || words.len() > 6 {
        return None;
    } else if has(&["nolonger"]) && !has(FIXED) {
        if has(&["applicable", "relevant", "applies", "valid"]) {
            Claim::Withdrawn
        } else {
            Claim::Fixed
        }
    } else if says(["not", "applicable"])
        || says(["an", "issue"]) && has(&["not"])
        || says(["not", "valid"])
    {
        Claim::Withdrawn
    } else if words == ["fix", "accepted"] {
        Claim::Fixed
    } else if has(STILL_OPEN)
        || (has(NEGATIONS)
            && (words.len() <= 2
                || has(FIXED)
                || has(CHECKED)
                || has(WITHDRAWN)
                || has(&["fix", "work", "working"])))
    {
        Claim::Open
    } else if has(WITHDRAWN) {
        Claim::Withdrawn
    } else if has(FIXED) || (of_the_past && has(CHECKED)) {
        Claim::Fixed
    } else {
        return None;
    };
    let next = phrase(rest);
    let is_reserved = has_reservation(&words)
        || has_reservation(&next[..next.len().min(2)])
        || is_bare_no(&next)
        || (claim == Claim::Fixed && denies_fix(text));
    Some(if is_reserved { Claim::Open } else { claim })
}

/// Whether a text says anywhere that a fix is missing or does not work.
pub fn denies_fix(text: &str) -> bool {
    static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
        let phrases = [
            r"(?:not|n't|never) (?:yet |been |fully |really |actually )*(?:fixed|resolved|addressed)",
            r"fix (?:\w+ )?(?:does not|doesn't|did not|didn't|is not|isn't|fails|is wrong)",
            r"still (?:is |has |does )?(?:present|open|missing|broken|vulnerable|unfixed|fails|leaks|lacks|needs|not)",
            r"still (?:is )?un(?:resolved|addressed|handled|checked|escaped|validated|sanitized|bounded)",
        ];
        Regex::new(&format!(r"(?i-u)(?:{})\b", phrases.join("|"))).expect("a valid pattern")
    });
    DENIAL.is_match(prefix(text, 512))
}

/// Whether a sentence speaks of what should or may happen, not of what did.
pub fn is_hedged(words: &[String]) -> bool {
    words.split(|word| word == "and").next().is_some_and(|clause| any_in(clause, HEDGES))
}

/// Whether the words before "S1 is fixed" make it a doubt, a condition or somebody else's claim.
pub fn is_doubted(opening: &[String]) -> bool {
    const DOUBTS: Names = &[
        "neither", "none", "except", "part", "half", "doubt", "unsure", "unclear", "unable",
        "says", "said", "assuming",
    ];
    [HEDGES, NEGATIONS, CONDITIONS, DOUBTS].iter().any(|table| any_in(opening, table))
}

pub fn has_reservation(words: &[String]) -> bool {
    any_in(words, RESERVATIONS)
}
