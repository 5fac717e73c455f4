//! What a review says of the change as a whole.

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
    /// `"status": "accepted"` alone could be any server's reply, and is no review.
    is_likely_meant: bool,
    /// Where something is marked as blocking.
    implied_at: Option<String>,
    /// Where a field made for it says so, which not even `COMMENT` outweighs.
    blocked_at: Option<String>,
    /// Where something severe is counted or named, and is not read as a finding.
    alarm_at: Option<String>,
    /// Pointer and words of each verdict that the tables do not know.
    unknown: Vec<(String, String)>,
    mapped: Option<(String, String)>,
}

impl Stance {
    /// Whether the document gave a verdict, even one that takes no stance or is not understood.
    pub fn is_given(&self) -> bool {
        self.has_verdict_field || self.is_likely_meant || self.blocked_at.is_some()
    }

    pub fn imply_rejection(&mut self, pointer: &str) {
        self.implied_at.get_or_insert_with(|| pointer.to_owned());
    }

    pub fn raise_alarm(&mut self, pointer: &str) {
        self.alarm_at.get_or_insert_with(|| pointer.to_owned());
    }

    /// Hears an object that speaks for the review, and its conclusions.
    pub fn hear(&mut self, fields: &Fields, pointer: &str) {
        self.hear_fields(fields, pointer, false);
        for field in fields.iter().filter(|field| names::CONCLUSION.contains(&field.name.as_str()))
        {
            if let Value::Object(conclusion) = field.value {
                let is_verdict = names::VERDICT.contains(&field.name.as_str());
                self.hear_fields(&Fields::of(conclusion), &child(pointer, field.key), is_verdict);
            }
        }
    }

    /// A verdict elsewhere may be about something else: it never approves, and rejects only by default.
    /// Another reviewer's rejects in any case.
    pub fn overhear(&mut self, fields: &Fields, pointer: &str, is_reviewer: bool) {
        let rejects = |value: &Value| {
            vocabulary::likely_verdict(value.as_str()?).filter(|&said| said > Verdict::Approved)
        };
        match fields.find(names::VERDICT, rejects) {
            Some(said) if is_reviewer => self.state(Some(said)),
            Some(_) => self.imply_rejection(pointer),
            None => {}
        }
    }

    fn hear_fields(&mut self, fields: &Fields, pointer: &str, inside_verdict: bool) {
        let mut is_understood = false;
        for field in fields.iter() {
            let (name, at) = (field.name.as_str(), || child(pointer, field.key));
            let flag = fields::boolean(field.value);
            let text = field.value.as_str().filter(|text| !fields::holds_json(text));
            if let Some(approves) = flag.filter(|_| names::APPROVES.contains(&name)) {
                self.state(Some(if approves { Verdict::Approved } else { Verdict::ChangesNeeded }));
                is_understood = true;
            } else if flag == Some(true) && names::REJECTS.contains(&name) {
                self.blocked_at.get_or_insert_with(at);
            } else if names::VERDICT.contains(&name)
                && !field.value.is_object()
                && !field.value.is_null()
            {
                self.hear_verdict(field.value, at());
                is_understood = true;
            } else if let Some(text) = text.filter(|text| {
                names::MAYBE_VERDICT.contains(&name)
                    || (inside_verdict && fields::words(text).len() <= 3)
            }) {
                is_understood |= self.hear_likely(name, text, fields);
            } else if objects_in_passing(field, flag, text) {
                self.imply_rejection(&at());
            }
        }
        if inside_verdict && !is_understood {
            self.has_verdict_field = true;
            self.unknown.push((pointer.to_owned(), "an object".into()));
        }
    }

    fn hear_likely(&mut self, name: &str, text: &str, fields: &Fields) -> bool {
        let Some(verdict) = vocabulary::likely_verdict(text) else { return false };
        let rejects = verdict > Verdict::Approved;
        self.likely = self.likely.max(Some(verdict));
        self.is_likely_meant |= rejects
            || vocabulary::approves_outright(text)
            || fields
                .find(names::SUMMARY, Some)
                .or_else(|| fields.find(&["reviewer"], Some))
                .is_some();
        if rejects
            && fields::words(text).len() <= 3
            && name.ends_with("status")
            && !name.starts_with("convergence")
        {
            self.state(Some(verdict));
        }
        true
    }

    fn hear_verdict(&mut self, value: &Value, pointer: String) {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        if text.is_empty() {
            return;
        }
        self.has_verdict_field = true;
        let Some(verdict) = vocabulary::verdict(&text) else {
            return self.unknown.push((pointer, text));
        };
        self.state(verdict);
        let is_specified =
            ["approve", "block", "comment"].iter().any(|word| word.eq_ignore_ascii_case(&text));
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

/// Whether a field that is not made for the verdict says no all the same.
fn objects_in_passing(field: &fields::Field, flag: Option<bool>, text: Option<&str>) -> bool {
    let words = fields::words(field.key);
    if names::any_in(&words, names::PAST_WORDS) {
        return false;
    }
    let rejects = |text: &str| vocabulary::likely_verdict(text) > Some(Verdict::Approved);
    match (flag, text) {
        (Some(flag), _) => !flag && names::any_in(&words, names::FITNESS_WORDS),
        (_, Some(text)) if names::APPROVES.contains(&field.name.as_str()) => {
            vocabulary::verdict(text).flatten() > Some(Verdict::Approved)
        }
        (_, Some(text)) if names::SUMMARY.contains(&field.name.as_str()) => {
            vocabulary::objects(text)
        }
        (_, Some(text)) => {
            names::any_in(&words[words.len().saturating_sub(1)..], names::STANCE_WORDS)
                && rejects(text)
        }
        _ => false,
    }
}

impl Reader<'_> {
    pub(super) fn settle_stance(&mut self, stance: Stance, has_findings: bool) {
        // `COMMENT` is an answer too, which a stray "recommendation" must not turn into an approval or a rejection.
        let abstains = stance.has_verdict_field && stance.unknown.is_empty();
        let mut verdict = stance.stated.or(stance.likely.filter(|_| !abstains));
        for (pointer, text) in &stance.unknown {
            let message = format!(
                "unknown verdict {}; use APPROVED, CHANGES_NEEDED or BLOCKING",
                quote(text)
            );
            // A sentence is a summary in the wrong field, where another field has the verdict.
            let is_summary = fields::words(text).len() > 3 && verdict.is_some();
            if is_summary {
                self.notes.warn(
                    "unknown_verdict",
                    pointer,
                    format!("{message}; another field gives it"),
                );
            } else {
                self.notes.fault("unknown_verdict", pointer, &message, "read as CHANGES_NEEDED");
                verdict = verdict.max(Some(Verdict::ChangesNeeded));
            }
        }
        if let Some((pointer, message)) = stance.mapped {
            self.notes.warn("verdict_mapped", &pointer, message);
        }
        let alarm_at = stance.alarm_at.filter(|_| !has_findings);
        if let Some(pointer) = &alarm_at {
            self.notes.warn(
                "unread",
                pointer,
                "this tells of findings, and none is listed; send them as a list",
            );
        }
        let implied_at = stance.blocked_at.or(stance.implied_at.or(alarm_at).filter(|_| !abstains));
        if let Some(pointer) = implied_at.filter(|_| verdict.is_none()) {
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
