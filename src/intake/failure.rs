//! The ways in which a document says that its own run broke.

use serde_json::Value;

use super::fields::{self, Fields};
use super::names::{self, Names, any_in};
use super::vocabulary;
use crate::text::{cut, quote};

const RUN_FAILED: Names = &[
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
const MAYBE_FAILED: Names = &["failed", "failure", "incomplete", "partial", "progress"];
/// Why a model's answer ended early, as its makers' APIs put it.
const CUT_SHORT: Names =
    &["maxtokens", "maxoutputtokens", "length", "contentfilter", "refusal", "safety", "recitation"];

/// Why the run failed, where a document says that it did.
pub fn of(fields: &Fields, has_findings: bool) -> Option<String> {
    let about_run = |value: &Value| own(&Fields::of(value.as_object()?), false);
    let unfinished = |summary: &Value| {
        (fields::get(summary, "reviewcompleted")? == false)
            .then(|| "the document says that the review is not completed".into())
    };
    own(fields, has_findings)
        .or_else(|| fields.find(&["metadata", "meta", "run", "execution"], about_run))
        .or_else(|| fields.find(&["summary", "analysissummary"], unfinished))
        .or_else(|| fields.find(&["report"], |report| error_message(fields::get(report, "error")?)))
        .or_else(|| fields.find(&["choices", "candidates", "message", "response"], cut_short))
}

/// One of several checks or reviewers may be left out on purpose.
pub fn is_skipped(fields: &Fields) -> bool {
    let says_so = |status: &Value| {
        ["skipped", "notrun"].contains(&&*fields::fold(status.as_str()?)).then_some(())
    };
    fields.find(&["status"], says_so).is_some()
        || fields.find(&["skipped"], fields::boolean) == Some(true)
}

fn own(fields: &Fields, may_be_verdict: bool) -> Option<String> {
    let flagged = |names: Names, when: bool| {
        let set = fields.iter().find(|field| {
            names.contains(&field.name.as_str()) && fields::boolean(field.value) == Some(when)
        });
        set.map(|field| format!("the document says {}: {when}", field.key.trim()))
    };
    let status = |value: &Value| {
        let word = value.as_str().filter(|word| is_failed_status(word, may_be_verdict))?;
        Some(format!("the run's status is {}", quote(word)))
    };
    let is_result_message =
        fields.find(&["type"], |kind| (kind == "result").then_some(())).is_some();
    let subtype = fields
        .find(&["subtype"], fields::scalar)
        .filter(|subtype| is_result_message && !subtype.eq_ignore_ascii_case("success"));
    // Analysers exit with 1 to say that they found something.
    let exit_code = |code: &Value| {
        fields::number(code)
            .filter(|&code| code != 0.0 && !may_be_verdict)
            .map(|code| format!("the run exited with {code}"))
    };
    let errors = |errors: &Value| {
        fields::prose(errors)
            .filter(|text| !may_be_verdict && !vocabulary::says_nothing_found(text))
    };
    let sign = subtype
        .map(|subtype| format!("the run ended with {}", quote(&subtype)))
        .or_else(|| flagged(names::SUCCEEDED, false))
        .or_else(|| flagged(names::CRASHED, true))
        .or_else(|| fields.find(&["status", "runstatus", "reviewstatus", "type"], status))
        .or_else(|| fields.find(&["stopreason", "finishreason"], stopped))
        .or_else(|| fields.find(&["exitcode", "returncode"], exit_code))
        .or_else(|| fields.find(&["errors"], errors).map(|_| "the run reports errors".to_owned()));
    let explained = |sign: String| match fields
        .find(&["reason", "message", "errors", "result"], fields::prose)
    {
        Some(reason) => format!("{sign}: {}", cut(&reason, 2_000, "…")),
        None => sign,
    };
    fields.find(names::ERROR, error_message).or(sign.map(explained))
}

fn is_failed_status(status: &str, may_be_verdict: bool) -> bool {
    let words = vocabulary::phrase(status);
    let never_ran =
        any_in(&words, &["not"]) && any_in(&words, &["run", "started", "reviewed", "completed"]);
    let failed = any_in(&words, RUN_FAILED)
        || never_ran
        || (!may_be_verdict && any_in(&words, MAYBE_FAILED));
    failed && words.len() <= 4 && !any_in(&words, &["no"])
}

fn stopped(reason: &Value) -> Option<String> {
    let reason =
        reason.as_str().filter(|reason| CUT_SHORT.contains(&fields::fold(reason).as_str()))?;
    Some(format!("the model's answer was cut short ({reason})"))
}

fn cut_short(answer: &Value) -> Option<String> {
    match answer {
        Value::Array(answers) => answers.iter().find_map(cut_short),
        _ => ["finishreason", "stopreason"]
            .iter()
            .find_map(|name| stopped(fields::get(answer, name)?)),
    }
}

pub fn error_message(error: &Value) -> Option<String> {
    match error {
        Value::Object(object) if !object.is_empty() => Some(
            fields::get(error, "message")
                .and_then(fields::scalar)
                .unwrap_or_else(|| error.to_string()),
        ),
        _ => fields::prose(error)
            .filter(|text| !["none", "null", "false", "no", "na"].contains(&&*fields::fold(text))),
    }
}
