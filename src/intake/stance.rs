//! What a review says of the change as a whole, and of its own run.

use serde_json::Value;

use super::fields::{self, Fields, child};
use super::{Reader, names, vocabulary};
use crate::model::{Verdict, Word};
use crate::text::quote;

/// The signs of a verdict in one document, from the surest to the least sure.
#[derive(Default)]
pub struct Stance {
    /// From a field made for it. The worst wins.
    stated: Option<Verdict>,
    has_verdict_field: bool,
    /// From a field such as `status` or `recommendation`.
    likely: Option<Verdict>,
    /// Where something is marked as blocking.
    implied_at: Option<String>,
    /// Pointer and words of each verdict that the tables do not know.
    unknown: Vec<(String, String)>,
    mapped: Option<(String, String)>,
}

impl Stance {
    /// Whether the document gave a verdict, even one that takes no stance or is not understood.
    pub fn is_given(&self) -> bool {
        self.has_verdict_field || self.likely.is_some()
    }

    pub fn imply_rejection(&mut self, pointer: &str) {
        self.implied_at.get_or_insert_with(|| pointer.to_owned());
    }

    /// Hears an object that speaks for the review, and its conclusions.
    pub fn hear(&mut self, fields: &Fields, pointer: &str) {
        self.hear_fields(fields, pointer, false);
        for field in fields.iter().filter(|field| names::CONCLUSION.contains(&field.name.as_str())) {
            if let Value::Object(conclusion) = field.value {
                let is_verdict = names::VERDICT.contains(&field.name.as_str());
                self.hear_fields(&Fields::of(conclusion), &child(pointer, field.key), is_verdict);
            }
        }
    }

    /// A verdict elsewhere may be about something else: it can never approve, and rejects only by default.
    pub fn overhear(&mut self, fields: &Fields, pointer: &str) {
        let rejects =
            |value: &Value| vocabulary::likely_verdict(value.as_str()?).filter(|&said| said > Verdict::Approved);
        if fields.find(names::VERDICT, rejects).is_some() {
            self.imply_rejection(pointer);
        }
    }

    fn hear_fields(&mut self, fields: &Fields, pointer: &str, inside_verdict: bool) {
        let mut is_understood = false;
        for field in fields.iter() {
            let (name, at) = (field.name.as_str(), || child(pointer, field.key));
            let flag = fields::boolean(field.value);
            if let Some(approves) = flag.filter(|_| names::APPROVES.contains(&name)) {
                self.state(Some(if approves { Verdict::Approved } else { Verdict::ChangesNeeded }));
                is_understood = true;
            } else if flag == Some(true) && names::REJECTS.contains(&name) {
                self.imply_rejection(&at());
            } else if names::VERDICT.contains(&name) && !field.value.is_object() && !field.value.is_null() {
                self.hear_verdict(field.value, at());
                is_understood = true;
            } else if let Some(text) =
                field.value.as_str().filter(|_| inside_verdict || names::MAYBE_VERDICT.contains(&name))
            {
                let is_word = fields::words(text).len() <= 3;
                let Some(verdict) =
                    vocabulary::likely_verdict(text).filter(|_| is_word || names::MAYBE_VERDICT.contains(&name))
                else {
                    continue;
                };
                self.likely = self.likely.max(Some(verdict));
                is_understood = true;
                if is_word
                    && verdict > Verdict::Approved
                    && name.ends_with("status")
                    && !name.starts_with("convergence")
                {
                    self.state(Some(verdict));
                }
            }
        }
        if inside_verdict && !is_understood {
            self.has_verdict_field = true;
            self.unknown.push((pointer.to_owned(), "an object".into()));
        }
    }

    fn hear_verdict(&mut self, value: &Value, pointer: String) {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        if text.is_empty() {
            return;
        }
        self.has_verdict_field = true;
        let Some(verdict) = vocabulary::verdict(&text) else { return self.unknown.push((pointer, text)) };
        self.state(verdict);
        let is_specified = ["approve", "block", "comment"].iter().any(|word| word.eq_ignore_ascii_case(&text));
        if !is_specified && Verdict::parse(&text).is_err() {
            let meaning = verdict.map_or("no stance", Verdict::as_str);
            self.mapped = Some((pointer, format!("verdict {} is read as {meaning}", quote(&text))));
        }
    }

    fn state(&mut self, verdict: Option<Verdict>) {
        self.has_verdict_field = true;
        self.stated = self.stated.max(verdict);
    }
}

impl Reader<'_> {
    pub(super) fn settle_stance(&mut self, stance: Stance) {
        // `COMMENT` is an answer too, which a stray "recommendation" must not turn into an approval or a rejection.
        let abstains = stance.has_verdict_field && stance.unknown.is_empty();
        let mut verdict = stance.stated.or(stance.likely.filter(|_| !abstains));
        for (pointer, text) in &stance.unknown {
            let message = format!("unknown verdict {}; use APPROVED, CHANGES_NEEDED or BLOCKING", quote(text));
            // A sentence is a summary in the wrong field, where another field has the verdict.
            let is_summary = fields::words(text).len() > 3 && verdict.is_some();
            if is_summary {
                self.notes.warn("unknown_verdict", pointer, format!("{message}; another field gives it"));
            } else {
                self.notes.fault("unknown_verdict", pointer, &message, "read as CHANGES_NEEDED");
                verdict = verdict.max(Some(Verdict::ChangesNeeded));
            }
        }
        if let Some((pointer, message)) = stance.mapped {
            self.notes.warn("verdict_mapped", &pointer, message);
        }
        if let Some(pointer) = stance.implied_at.filter(|_| verdict.is_none() && !abstains) {
            self.notes.warn(
                "verdict_inferred",
                &pointer,
                "there is no verdict, but this objects; read as CHANGES_NEEDED",
            );
            verdict = Some(Verdict::ChangesNeeded);
        }
        self.reading.verdict = self.reading.verdict.max(verdict);
    }
}

/// Why the run failed, where a document says that it did. With findings, `status: "failed"` is only a verdict.
pub fn failure(fields: &Fields, has_findings: bool) -> Option<String> {
    let about_run = |value: &Value| own_failure(&Fields::of(value.as_object()?), false);
    own_failure(fields, has_findings).or_else(|| fields.find(&names::RUN[..4], about_run))
}

fn own_failure(fields: &Fields, may_be_verdict: bool) -> Option<String> {
    let flagged = |names: names::Names, when: bool| {
        let set = fields
            .iter()
            .find(|field| names.contains(&field.name.as_str()) && fields::boolean(field.value) == Some(when));
        set.map(|field| format!("the document says {}: {when}", field.key.trim()))
    };
    let status = |value: &Value| {
        let word = value.as_str().filter(|word| vocabulary::run_failed(word, may_be_verdict))?;
        Some(format!("the run's status is {}", quote(word)))
    };
    let is_result_message = fields.find(&["type"], |kind| (kind == "result").then_some(())).is_some();
    let subtype = || {
        fields
            .find(&["subtype"], fields::scalar)
            .filter(|subtype| is_result_message && !subtype.eq_ignore_ascii_case("success"))
    };
    let stopped = |value: &Value| {
        matches!(value.as_str()?, "max_tokens" | "length").then(|| "the output hit its token limit".to_owned())
    };
    let sign = subtype()
        .map(|subtype| format!("the run ended with {}", quote(&subtype)))
        .or_else(|| flagged(names::SUCCEEDED, false))
        .or_else(|| flagged(names::CRASHED, true))
        .or_else(|| fields.find(&["status", "runstatus", "reviewstatus", "type"], status))
        .or_else(|| fields.find(&["stopreason", "finishreason"], stopped));
    let explained = |sign: String| match fields.find(&["reason", "message", "errors", "result"], fields::prose) {
        Some(reason) => format!("{sign}: {}", crate::text::cut(&reason, 2_000, "…")),
        None => sign,
    };
    fields.find(names::ERROR, error_message).or(sign.map(explained))
}

pub fn error_message(error: &Value) -> Option<String> {
    match error {
        Value::Object(object) if !object.is_empty() => {
            Some(fields::get(error, "message").and_then(fields::scalar).unwrap_or_else(|| error.to_string()))
        }
        _ => {
            fields::prose(error).filter(|text| !matches!(fields::fold(text).as_str(), "none" | "null" | "false" | "no"))
        }
    }
}
