//! Words by which an agent says that it does not know what became of an earlier finding.
//!
//! The same words describe code: "the token is not verified". So most rules here also ask what
//! stands before and after them.

use super::phrases::{WordList, any_in, first_clause_words, first_words, is_in_any, phrase};

/// `couldn't` and `didn't` end in the word `t`.
const INABILITY: WordList = &[
    "not",
    "no",
    "never",
    "cannot",
    "cant",
    "dont",
    "isnt",
    "wasnt",
    "t",
    "unable",
    "impossible",
    "failed",
    "hard",
];
/// What may stand between `not` and `verified`.
const BEFORE_CHECK: WordList = &[
    "be",
    "been",
    "to",
    "able",
    "possible",
    "way",
    "time",
    "yet",
    "re",
    "fully",
    "really",
    "actually",
    "directly",
    "independently",
];
const CHECKS: WordList = &[
    "verify",
    "verified",
    "verifiable",
    "reverify",
    "reverified",
    "confirm",
    "confirmed",
    "check",
    "checked",
    "recheck",
    "rechecked",
    "test",
    "tested",
    "retested",
    "review",
    "reviewed",
    "validate",
    "validated",
    "assess",
    "assessed",
    "evaluate",
    "evaluated",
    "examine",
    "examined",
    "inspect",
    "inspected",
    "determine",
    "determined",
    "reproduce",
    "reproduced",
    "tell",
    "say",
    "know",
    "think",
    "look",
    "looked",
    "sure",
    "certain",
    "clear",
    "idea",
];
const UNVERIFIED: WordList = &[
    "unverified",
    "unverifiable",
    "unconfirmed",
    "unchecked",
    "untested",
    "unreviewed",
    "unsure",
    "uncertain",
    "unclear",
    "inconclusive",
    "undetermined",
    "indeterminate",
];
/// These answer nothing where they are the whole status, and admit no failed check.
const NON_ANSWERS: WordList = &[
    "unknown",
    "na",
    "tbd",
    "maybe",
    "needs info",
    "needs more info",
    "need more info",
    "needs more information",
    "need more information",
    "needs more context",
    "need more context",
    "needs verification",
    "needs investigation",
    "insufficient information",
    "insufficient context",
    "not enough information",
    "not enough context",
];
/// What may open an answer, before the words that matter.
const BEFORE_ANSWER: WordList = &[
    "i", "we", "it", "this", "the", "fix", "status", "is", "are", "was", "were", "am", "has",
    "have", "had", "can", "could", "couldn", "do", "did", "didn", "haven", "hasn", "weren", "but",
    "though", "although", "however", "also", "still", "remains", "findings", "issues",
];
/// What may follow an answer. Any other word is likely what some code fails to check.
const AFTER_ANSWER: WordList = &[
    "because", "as", "since", "due", "without", "from", "in", "here", "yet", "by", "whether", "if",
    "it", "this", "them", "fix", "fixed", "resolved", "either", "locally", "and", "but", "so",
    "findings", "issues", "ids",
];
/// What may stand between "could not verify" and an id.
const BEFORE_ID: WordList = &[
    "that", "whether", "if", "the", "fix", "fixes", "for", "of", "to", "at", "about", "finding",
    "findings", "issue", "issues", "status", "either", "my", "earlier", "previous",
];
const UNCERTAINTY: WordList = &[
    "probably",
    "likely",
    "possibly",
    "maybe",
    "perhaps",
    "presumably",
    "apparently",
    "supposedly",
    "reportedly",
    "allegedly",
    "hopefully",
    "assumed",
    "presumed",
    "claimed",
    "seems",
    "seem",
    "seemingly",
    "appears",
    "appear",
    "may",
    "might",
    "could",
    "should",
    "think",
    "believe",
];
const BEFORE_STATUS: WordList = &["be", "been", "to", "now", "most", "a", "already"];
const SCOPES: WordList =
    &["scope", "remit", "purview", "area", "domain", "expertise", "focus", "responsibility"];

/// How many words an admission such as "not be verified" takes, where the words begin with one.
fn admission_length(words: &[String]) -> Option<usize> {
    let (first, rest) = words.split_first()?;
    if UNVERIFIED.contains(&first.as_str()) {
        return Some(1);
    }
    if !INABILITY.contains(&first.as_str()) {
        return None;
    }
    let from_check = skip(rest, &[BEFORE_CHECK]);
    if !any_in(first_words(from_check, 1), CHECKS) {
        return None;
    }
    Some(words.len() - from_check.len() + 1)
}

fn skip<'w>(words: &'w [String], tables: &[WordList]) -> &'w [String] {
    let count = words.iter().take_while(|word| is_in_any(word, tables)).count();
    &words[count..]
}

fn starts_with_whole_admission(words: &[String]) -> bool {
    let Some(length) = admission_length(words) else { return false };
    match &words[length..] {
        [] => true,
        [article, noun, ..] if article == "the" => noun == "fix",
        [next, ..] => AFTER_ANSWER.contains(&next.as_str()),
    }
}

/// Whether the words say anywhere that something was not checked, be it a fix or an input.
pub fn mentions_no_check(words: &[String]) -> bool {
    (0..words.len()).any(|start| admission_length(&words[start..]).is_some())
}

/// Whether the words say anywhere that a check was not made, and name nothing else as unchecked.
pub fn admits_no_check(words: &[String]) -> bool {
    (0..words.len()).any(|start| starts_with_whole_admission(&words[start..]))
}

/// Whether a text opens with "could not verify" or its like.
pub fn opens_with_admission(text: &str) -> bool {
    starts_with_whole_admission(skip(&first_clause_words(text), &[BEFORE_ANSWER]))
}

/// Whether a text opens with any answer that settles nothing, such as "unknown" or "not my area".
pub fn opens_with_doubt(text: &str) -> bool {
    let clause = first_clause_words(text);
    let answer = skip(&clause, &[BEFORE_ANSWER]);
    starts_with_whole_admission(answer) || is_non_answer(answer) || starts_with_disclaimer(answer)
}

/// Whether a text opens with "cannot verify" or "unable to confirm", whatever follows. Where a new
/// finding may stand, this could as well be said of code.
pub fn opens_with_cannot_verify(text: &str) -> bool {
    let clause = first_clause_words(text);
    let answer = skip(&clause, &[BEFORE_ANSWER]);
    let Some(length) = admission_length(answer) else { return false };
    let is_inability = any_in(&clause, &["cannot", "cant", "could", "couldn", "unable", "able"]);
    is_inability && any_in(&answer[..length], &["verify", "confirm", "tell", "check"])
}

pub fn is_non_answer(words: &[String]) -> bool {
    NON_ANSWERS.iter().any(|answer| answer.split(' ').eq(words.iter().map(String::as_str)))
}

/// Whether a text ends in "could not verify that" or its like, so that an id may follow.
pub fn ends_with_admission(text: &str) -> bool {
    const MAX_ENDING_BYTES: usize = 80;
    let start = text.floor_char_boundary(text.len().saturating_sub(MAX_ENDING_BYTES));
    let words = phrase(&text[start..]);
    for start in 0..words.len() {
        if let Some(length) = admission_length(&words[start..])
            && skip(&words[start + length..], &[BEFORE_ID]).is_empty()
        {
            return true;
        }
    }
    false
}

pub fn has_uncertainty(words: &[String]) -> bool {
    any_in(words, UNCERTAINTY)
}

/// The words from `fixed` on, in "is probably fixed" or "may have been fixed".
pub fn after_uncertainty(words: &[String]) -> Option<&[String]> {
    let rest = skip(words, &[BEFORE_ANSWER, BEFORE_STATUS, UNCERTAINTY]);
    if has_uncertainty(&words[..words.len() - rest.len()]) { Some(rest) } else { None }
}

/// Whether the words say anywhere that the finding is not this agent's to judge.
pub fn disclaims(words: &[String]) -> bool {
    (0..words.len()).any(|start| starts_with_disclaimer(&words[start..]))
}

/// `out of my scope`, `not my area`, `not applicable to my review`.
fn starts_with_disclaimer(words: &[String]) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    if !matches!(first.as_str(), "out" | "outside" | "beyond" | "not" | "nolonger" | "na") {
        return false;
    }
    let subject = skip(rest, &[&["applicable", "relevant", "valid", "apply", "applies"]]);
    if any_in(first_words(subject, 1), &["to", "for"]) {
        return any_in(first_words(subject, 4), &["my", "me", "our", "review", "reviewer"]);
    }
    let noun = skip(rest, &[&["of", "in", "within", "my", "our", "the", "this", "review"]]);
    any_in(first_words(noun, 1), SCOPES)
}
