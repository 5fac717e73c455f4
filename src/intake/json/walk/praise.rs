//! Praise and passed checks that stand among the findings, in a finding's form.
//!
//! Nothing here sets aside a severe entry, so a wrong guess never turns into an approval.

use serde_json::Value;

use crate::intake::draft::{EntryDraft, Rating};
use crate::intake::json::fields::Fields;
use crate::intake::json::value;
use crate::intake::vocabulary::{self, WordList, any_in, fold, phrase};
use crate::model::Severity;
use crate::text::parts;

const OUTCOME_KEYS: WordList = &["status", "result", "outcome", "verdict", "assessment"];
const GOOD_OUTCOMES: WordList =
    &["pass", "passed", "ok", "good", "clean", "safe", "secure", "compliant", "met", "satisfied"];
const PASSED_FLAGS: WordList = &["passed", "pass", "compliant", "satisfied"];
const LABEL_KEYS: WordList = &["type", "kind", "label", "sentiment", "classification"];

const COMPLIMENTS: WordList = &["good", "great", "excellent", "nice", "solid", "thorough"];
const FAULTS: WordList = &["issues", "problems", "findings", "concerns", "vulnerabilities", "bugs"];
/// What turns a compliment into a request, as in "Good idea to cache this".
const RESERVATIONS: WordList = &[
    "but",
    "however",
    "though",
    "although",
    "except",
    "yet",
    "should",
    "could",
    "would",
    "must",
    "might",
    "consider",
    "need",
    "needs",
    "missing",
    "lacks",
    "not",
    "never",
    "only",
    "if",
    "idea",
    "candidate",
    "chance",
    "opportunity",
    "requires",
];
/// What stands in a suggestion where there is nothing to do.
const NOTHING_TO_DO: WordList = &[
    "",
    "na",
    "none",
    "noneneeded",
    "nonerequired",
    "noactionneeded",
    "noactionrequired",
    "nochangeneeded",
    "nochangesneeded",
    "nochangerequired",
    "nochangesrequired",
    "nofixneeded",
    "keepasis",
];

pub fn is_mild_and_passed(draft: &EntryDraft, fields: &Fields) -> bool {
    !draft.is_severe()
        && !draft.is_blocking
        && (fields.any(OUTCOME_KEYS, is_good_outcome)
            || fields.find(PASSED_FLAGS, value::boolean) == Some(true))
}

fn is_good_outcome(outcome: &Value) -> bool {
    GOOD_OUTCOMES.contains(&fold(outcome.as_str().unwrap_or_default()).as_str())
}

pub fn is_labelled_as_praise(draft: &EntryDraft, fields: &Fields) -> bool {
    !draft.is_severe()
        && !draft.is_blocking
        && fields.any(LABEL_KEYS, |label| label.as_str().is_some_and(vocabulary::is_praise_label))
}

/// Whether an entry of no weight only pays a compliment or gives the all-clear.
pub fn reads_as_praise(draft: &EntryDraft) -> bool {
    let has_no_weight = match draft.rating {
        Rating::Known { severity, .. } => severity <= Severity::Low,
        Rating::Missing => true,
        Rating::Unknown { .. } => false,
    };
    let entry = &draft.entry;
    let opening = if entry.title.is_empty() { &entry.description } else { &entry.title };
    has_no_weight
        && !draft.is_blocking
        && opens_with_praise(opening)
        && NOTHING_TO_DO.contains(&fold(&entry.suggestion).as_str())
        && !has_reservation(&entry.title)
        && !has_reservation(&entry.description)
}

fn opens_with_praise(text: &str) -> bool {
    if text.starts_with(['✅', '✓', '✔', '👍']) || text.starts_with("[PASS]") {
        return true;
    }
    let words = phrase(text);
    let Some((first, rest)) = words.split_first() else { return false };
    match first.as_str() {
        // "No comments in the parser" is a finding.
        "no" => any_in(rest, FAULTS) && vocabulary::says_nothing_found(text),
        // "Properly close the file" is an order, and "Properly closes the file" is praise.
        "correctly" | "properly" | "well" => {
            rest.first().is_some_and(|verb| verb.ends_with("ed") || verb.ends_with("es"))
        }
        _ => any_in(&words[..1], COMPLIMENTS) && rest.first().is_some_and(|next| next != "to"),
    }
}

fn has_reservation(text: &str) -> bool {
    parts(text).any(|word| RESERVATIONS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}
