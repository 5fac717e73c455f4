//! The ways in which a document says that its own run broke.

use serde_json::Value;

use super::fields::Fields;
use super::{review_keys, value};
use crate::intake::vocabulary::{self, WordList, any_in, fold};
use crate::text::{cut, quote};

const MAX_STATUS_WORDS: usize = 4;
const MAX_EXPLANATION_CHARACTERS: usize = 2_000;

const RUN_FAILED: WordList = &[
    "error",
    "errored",
    "crashed",
    "crash",
    "timeout",
    "timedout",
    "aborted",
    "cancelled",
    "canceled",
    "killed",
    "interrupted",
    "exceeded",
    "malformed",
    "skipped",
    "unavailable",
    "running",
    "queued",
    "limited",
];
/// Beside findings, these are a verdict on the change.
const MAYBE_FAILED: WordList = &["failed", "failure", "incomplete", "partial", "progress"];
/// Why a model's answer ended early, as its makers' APIs put it.
const CUT_SHORT: WordList =
    &["maxtokens", "maxoutputtokens", "length", "contentfilter", "refusal", "safety", "recitation"];
/// What an `error` field holds where there was none.
const NO_ERROR: WordList = &["none", "null", "false", "no", "na"];

/// Why the run failed, where a document says that it did.
pub fn reason(fields: &Fields, has_findings: bool) -> Option<String> {
    own_reason(fields, has_findings)
        .or_else(|| fields.find(&["metadata", "meta", "run", "execution"], reason_in_run))
        .or_else(|| fields.find(&["summary", "analysissummary"], reason_in_summary))
        .or_else(|| fields.find(&["report"], reason_in_report))
        .or_else(|| {
            fields.find(&["choices", "candidates", "message", "response"], reason_in_answer)
        })
}

/// One of several checks or reviewers may be left out on purpose.
pub fn is_skipped(fields: &Fields) -> bool {
    fields.any(&["status"], is_skipped_status)
        || fields.find(&["skipped"], value::boolean) == Some(true)
}

fn is_skipped_status(status: &Value) -> bool {
    matches!(fold(status.as_str().unwrap_or_default()).as_str(), "skipped" | "notrun")
}

/// The text of an `error` field, unless it says that there was none.
pub fn error_message(error: &Value) -> Option<String> {
    if let Value::Object(object) = error
        && !object.is_empty()
    {
        let message = value::scalar(value::dig(error, &["message"]));
        return Some(message.unwrap_or_else(|| error.to_string()));
    }
    value::prose(error).filter(|text| !NO_ERROR.contains(&fold(text).as_str()))
}

fn reason_in_run(run: &Value) -> Option<String> {
    own_reason(&Fields::of(run.as_object()?), false)
}

fn reason_in_summary(summary: &Value) -> Option<String> {
    match value::dig(summary, &["reviewcompleted"]) {
        Value::Bool(false) => Some("the document says that the review is not completed".into()),
        _ => None,
    }
}

fn reason_in_report(report: &Value) -> Option<String> {
    error_message(value::get(report, "error")?)
}

fn reason_in_answer(answer: &Value) -> Option<String> {
    if let Value::Array(answers) = answer {
        return answers.iter().find_map(reason_in_answer);
    }
    cut_short(value::dig(answer, &["finishreason"]))
        .or_else(|| cut_short(value::dig(answer, &["stopreason"])))
}

/// What an object's own fields say, leaving out the objects inside it.
fn own_reason(fields: &Fields, has_findings: bool) -> Option<String> {
    if let Some(message) = fields.find(review_keys::ERROR, error_message) {
        return Some(message);
    }
    let sign = sign_of_failure(fields, has_findings)?;
    match fields.find(&["reason", "message", "errors", "result"], value::prose) {
        Some(text) => Some(format!("{sign}: {}", cut(&text, MAX_EXPLANATION_CHARACTERS, "…"))),
        None => Some(sign),
    }
}

fn sign_of_failure(fields: &Fields, has_findings: bool) -> Option<String> {
    let status_keys = &["status", "runstatus", "reviewstatus", "type"];
    let sign = failed_subtype(fields)
        .or_else(|| flag_set_to(fields, review_keys::SUCCEEDED, false))
        .or_else(|| flag_set_to(fields, review_keys::CRASHED, true))
        .or_else(|| fields.find(status_keys, |status| failed_status(status, has_findings)))
        .or_else(|| fields.find(&["stopreason", "finishreason"], cut_short));
    // An analyser exits with 1 to say that it found something, and may call its findings errors.
    if sign.is_some() || has_findings {
        return sign;
    }
    if let Some(code) = fields.find(&["exitcode", "returncode"], nonzero_number) {
        return Some(format!("the run exited with {code}"));
    }
    if fields.any(&["errors"], names_an_error) {
        return Some("the run reports errors".to_owned());
    }
    None
}

/// Claude Code ends with a `result` message, whose subtype tells how the run went.
fn failed_subtype(fields: &Fields) -> Option<String> {
    if !fields.any(&["type"], |message_type| message_type == "result") {
        return None;
    }
    let subtype = fields.find(&["subtype"], value::scalar)?;
    if subtype.eq_ignore_ascii_case("success") {
        return None;
    }
    Some(format!("the run ended with {}", quote(&subtype)))
}

fn flag_set_to(fields: &Fields, names: WordList, setting: bool) -> Option<String> {
    for field in fields.iter() {
        if field.is_named(names) && value::boolean(field.value) == Some(setting) {
            return Some(format!("the document says {}: {setting}", field.key.trim()));
        }
    }
    None
}

fn failed_status(status: &Value, has_findings: bool) -> Option<String> {
    let status = status.as_str()?;
    let words = vocabulary::phrase(status);
    if words.len() > MAX_STATUS_WORDS || any_in(&words, &["no"]) {
        return None;
    }
    let never_ran =
        any_in(&words, &["not"]) && any_in(&words, &["run", "started", "reviewed", "completed"]);
    if never_ran || any_in(&words, RUN_FAILED) || (!has_findings && any_in(&words, MAYBE_FAILED)) {
        return Some(format!("the run's status is {}", quote(status)));
    }
    None
}

fn cut_short(stop_reason: &Value) -> Option<String> {
    let stop_reason = stop_reason.as_str()?;
    if !CUT_SHORT.contains(&fold(stop_reason).as_str()) {
        return None;
    }
    Some(format!("the model's answer was cut short ({stop_reason})"))
}

fn nonzero_number(code: &Value) -> Option<f64> {
    value::number(code).filter(|&code| code != 0.0)
}

fn names_an_error(errors: &Value) -> bool {
    value::prose(errors).is_some_and(|text| !vocabulary::says_nothing_found(&text))
}
