//! What a review says of the change as a whole.

use serde_json::Value;

use super::fields::{Field, Fields};
use super::review_keys;
use super::value::{self, child_pointer};
use crate::intake::reader::Reader;
use crate::intake::vocabulary::{self, VerdictMeaning, any_in, list_words, words};
use crate::model::{Severity, Verdict, WarningCode, Word};
use crate::text::quote;

/// More words than this are a sentence, and no longer just a verdict.
const MAX_BARE_VERDICT_WORDS: usize = 3;

/// The signs of a verdict in one document, from the surest to the least sure.
#[derive(Default)]
pub struct VerdictSigns {
    /// From a field that is made for it. The worst wins.
    stated: Option<Verdict>,
    has_verdict_field: bool,
    /// From a field such as `status` or `recommendation`.
    likely: Option<Verdict>,
    /// `"status": "accepted"` alone could be any server's reply, and is no review.
    is_likely_meant: bool,
    /// Where a flag that is made for it objects, which not even `COMMENT` outweighs.
    blocking_flag_pointer: Option<String>,
    /// Where something else objects, such as a finding that is marked as blocking.
    objection_pointer: Option<String>,
    /// Where something severe is counted or named, and is not read as a finding.
    unlisted_findings_pointer: Option<String>,
    /// The same, where what it tells of is severe, so that only a severe finding accounts for it.
    unlisted_severe_findings_pointer: Option<String>,
    /// Where a severe finding stands that is neither read nor settled.
    unread_severe_finding_pointer: Option<String>,
    /// Each verdict that the tables do not know.
    unknown: Vec<VerdictText>,
    /// The last verdict that was given in other words than ours.
    mapped: Option<(VerdictText, VerdictMeaning)>,
    /// The first verdict or status whose meaning may depend on the body's encoding.
    beyond_ascii: Option<VerdictText>,
}

struct VerdictText {
    pointer: String,
    text: String,
}

/// What an object is, whose fields speak for the review.
#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    /// The review itself, or a conclusion such as its `summary`.
    Review,
    /// The value of a verdict field, where any short text may be the verdict.
    VerdictObject,
}

impl VerdictSigns {
    /// Whether the document gave a verdict, even one that takes no stance or is not understood.
    pub fn is_given(&self) -> bool {
        self.has_verdict_field || self.is_likely_meant || self.blocking_flag_pointer.is_some()
    }

    pub fn note_objection(&mut self, pointer: &str) {
        if self.objection_pointer.is_none() {
            self.objection_pointer = Some(pointer.to_owned());
        }
    }

    pub fn note_unlisted_findings(&mut self, pointer: &str) {
        if self.unlisted_findings_pointer.is_none() {
            self.unlisted_findings_pointer = Some(pointer.to_owned());
        }
    }

    pub fn note_unlisted_severe_findings(&mut self, pointer: &str) {
        if self.unlisted_severe_findings_pointer.is_none() {
            self.unlisted_severe_findings_pointer = Some(pointer.to_owned());
        }
    }

    pub fn note_unread_severe_finding(&mut self, pointer: &str) {
        if self.unread_severe_finding_pointer.is_none() {
            self.unread_severe_finding_pointer = Some(pointer.to_owned());
        }
    }

    /// A count or a mention of findings is no cause for doubt where some as grave are listed.
    pub fn forget_unlisted_findings(&mut self, gravest_listed: Severity) {
        self.unlisted_findings_pointer = None;
        if gravest_listed >= Severity::High {
            self.unlisted_severe_findings_pointer = None;
        }
    }

    /// Reads an object that speaks for the review, and its conclusions.
    pub fn read_review_fields(&mut self, fields: &Fields, pointer: &str) {
        self.read_fields(fields, pointer, Speaker::Review);
        for field in fields.iter() {
            if let Value::Object(conclusion) = field.value
                && field.is_named(review_keys::CONCLUSION)
            {
                let is_verdict = field.is_named(review_keys::VERDICT);
                let speaker = if is_verdict { Speaker::VerdictObject } else { Speaker::Review };
                let pointer = child_pointer(pointer, field.key);
                self.read_fields(&Fields::of(conclusion), &pointer, speaker);
            }
        }
    }

    /// The verdict of one of several reviewers never approves, and rejects in any case.
    pub fn read_reviewer_fields(&mut self, fields: &Fields) {
        if let Some(rejection) = rejection_in(fields) {
            self.state(Some(rejection));
        }
    }

    /// A verdict elsewhere may be about something else, so it rejects only where no other is given.
    pub fn read_other_fields(&mut self, fields: &Fields, pointer: &str) {
        if rejection_in(fields).is_some() {
            self.note_objection(pointer);
        }
    }

    fn read_fields(&mut self, fields: &Fields, pointer: &str, speaker: Speaker) {
        let mut has_verdict = false;
        for field in fields.iter() {
            self.note_letters_beyond_ascii(field, pointer);
            has_verdict |= self.read_field(field, fields, pointer, speaker);
        }
        if speaker == Speaker::VerdictObject && !has_verdict {
            self.has_verdict_field = true;
            self.unknown.push(VerdictText { pointer: pointer.into(), text: "an object".into() });
        }
    }

    /// Says whether the field gives a verdict.
    fn read_field(
        &mut self,
        field: &Field,
        siblings: &Fields,
        object_pointer: &str,
        speaker: Speaker,
    ) -> bool {
        let flag = value::boolean(field.value);
        if let Some(approves) = flag
            && field.is_named(review_keys::APPROVES)
        {
            self.state(Some(if approves { Verdict::Approved } else { Verdict::ChangesNeeded }));
            return true;
        }
        if flag == Some(true) && field.is_named(review_keys::REJECTS) {
            if self.blocking_flag_pointer.is_none() {
                self.blocking_flag_pointer = Some(child_pointer(object_pointer, field.key));
            }
            return false;
        }
        if field.is_named(review_keys::VERDICT)
            && !matches!(field.value, Value::Object(_) | Value::Null)
        {
            self.read_verdict(field.value, child_pointer(object_pointer, field.key));
            return true;
        }
        if let Some(text) = plain_text(field.value)
            && (field.is_named(review_keys::MAYBE_VERDICT)
                || (speaker == Speaker::VerdictObject && is_bare(text)))
        {
            return self.read_likely_verdict(&field.name, text, siblings);
        }
        if objects_in_passing(field) {
            self.note_objection(&child_pointer(object_pointer, field.key));
        }
        false
    }

    fn read_verdict(&mut self, verdict: &Value, pointer: String) {
        let text = match verdict {
            Value::String(text) => text.trim().to_owned(),
            other => other.to_string(),
        };
        if text.is_empty() {
            return;
        }
        let meaning = vocabulary::verdict(&text);
        self.state(meaning.stance());
        if meaning == VerdictMeaning::Unknown {
            self.unknown.push(VerdictText { pointer, text });
        } else if !is_specified_verdict(&text) {
            self.mapped = Some((VerdictText { pointer, text }, meaning));
        }
    }

    /// Says whether the text is a verdict.
    fn read_likely_verdict(&mut self, name: &str, text: &str, siblings: &Fields) -> bool {
        let Some(verdict) = vocabulary::likely_verdict(text) else { return false };
        let rejects = verdict > Verdict::Approved;
        self.likely = self.likely.max(Some(verdict));
        self.is_likely_meant |= rejects
            || vocabulary::approves_outright(text)
            || siblings.has(review_keys::SUMMARY)
            || siblings.has(&["reviewer"]);
        let is_review_status = name.ends_with("status") && !name.starts_with("convergence");
        if rejects && is_review_status && is_bare(text) {
            self.state(Some(verdict));
        }
        true
    }

    fn note_letters_beyond_ascii(&mut self, field: &Field, object_pointer: &str) {
        let Some(text) = field.value.as_str() else { return };
        let is_verdict = field.is_named(review_keys::VERDICT)
            || (field.is_named(review_keys::MAYBE_VERDICT)
                && text.split(' ').nth(MAX_BARE_VERDICT_WORDS).is_none());
        if is_verdict && self.beyond_ascii.is_none() && has_letter_beyond_ascii(text) {
            let pointer = child_pointer(object_pointer, field.key);
            self.beyond_ascii = Some(VerdictText { pointer, text: text.to_owned() });
        }
    }

    fn state(&mut self, verdict: Option<Verdict>) {
        self.has_verdict_field = true;
        self.stated = self.stated.max(verdict);
    }
}

fn rejection_in(fields: &Fields) -> Option<Verdict> {
    fields.find(review_keys::VERDICT, |verdict| vocabulary::likely_rejection(verdict.as_str()?))
}

fn plain_text(json: &Value) -> Option<&str> {
    json.as_str().filter(|text| !value::may_hold_json(text))
}

fn is_bare(text: &str) -> bool {
    words(text).len() <= MAX_BARE_VERDICT_WORDS
}

pub fn has_letter_beyond_ascii(text: &str) -> bool {
    text.contains(|c: char| !c.is_ascii() && c.is_alphabetic())
}

/// The words of the specified formats need no warning.
fn is_specified_verdict(text: &str) -> bool {
    ["approve", "block", "comment"].iter().any(|word| word.eq_ignore_ascii_case(text))
        || Verdict::parse(text).is_ok()
}

/// Whether a field that is not made for the verdict says no all the same.
fn objects_in_passing(field: &Field) -> bool {
    let key_words = words(field.key);
    if any_in(&key_words, list_words::PAST) {
        return false;
    }
    if let Some(flag) = value::boolean(field.value) {
        return !flag && any_in(&key_words, review_keys::FITNESS_WORDS);
    }
    let Some(text) = plain_text(field.value) else { return false };
    if field.is_named(review_keys::APPROVES) {
        return vocabulary::verdict(text).rejects();
    }
    if field.is_named(review_keys::SUMMARY) {
        return vocabulary::has_objection(text);
    }
    let Some(last_word) = key_words.last() else { return false };
    review_keys::STANCE_WORDS.contains(&last_word.as_str())
        && vocabulary::likely_rejection(text).is_some()
}

impl Reader<'_> {
    /// Weighs one document's signs, and adds its verdict to the reading.
    pub fn settle_stance(&mut self, stance: VerdictSigns) {
        // `COMMENT` is an answer too, which a stray "recommendation" must not turn into an approval
        // or a rejection.
        let has_answered = stance.has_verdict_field && stance.unknown.is_empty();
        let mut verdict =
            if has_answered { stance.stated } else { stance.stated.or(stance.likely) };
        for unknown in &stance.unknown {
            verdict = self.settle_unknown_verdict(unknown, verdict);
        }
        if let Some((written, meaning)) = &stance.mapped {
            let meaning = meaning.stance().map_or("no stance", Verdict::as_str);
            let message = format!("verdict {} is read as {meaning}", quote(&written.text));
            self.notes.warn(WarningCode::VerdictMapped, &written.pointer, message);
        }
        if let Some(pointer) = &stance.unlisted_findings_pointer {
            let message = "this tells of findings, and none is listed; send them as a list";
            self.notes.warn(WarningCode::Unread, pointer, message);
        } else if let Some(pointer) = &stance.unlisted_severe_findings_pointer {
            let message = "this tells of a severe finding, and none is listed; add it to the list";
            self.notes.warn(WarningCode::Unread, pointer, message);
        }

        // `COMMENT` leaves the decision to the findings, so it cannot outweigh a severe one.
        let mut objection = stance
            .blocking_flag_pointer
            .or(stance.unread_severe_finding_pointer)
            .or(stance.unlisted_severe_findings_pointer);
        if !has_answered {
            objection = objection.or(stance.objection_pointer).or(stance.unlisted_findings_pointer);
        }
        if let Some(pointer) = objection
            && verdict.is_none()
        {
            let message = "there is no verdict, but this objects; read as CHANGES_NEEDED";
            self.notes.warn(WarningCode::VerdictInferred, &pointer, message);
            verdict = Some(Verdict::ChangesNeeded);
        }
        self.reading.verdict = self.reading.verdict.max(verdict);
        if let Some(written) = stance.beyond_ascii {
            self.distrust_if_encoding_guessed(&written.text, &written.pointer);
        }
    }

    /// Gives the document's verdict, which so far is `verdict`.
    fn settle_unknown_verdict(
        &mut self,
        unknown: &VerdictText,
        verdict: Option<Verdict>,
    ) -> Option<Verdict> {
        let VerdictText { pointer, text } = unknown;
        let message =
            format!("unknown verdict {}; use APPROVED, CHANGES_NEEDED or BLOCKING", quote(text));
        // Where another field has the verdict, a sentence is a summary in the wrong field.
        if verdict.is_some() && !is_bare(text) {
            let message = format!("{message}; another field gives it");
            self.notes.warn(WarningCode::UnknownVerdict, pointer, message);
            return verdict;
        }
        self.notes.fault(WarningCode::UnknownVerdict, pointer, &message, "read as CHANGES_NEEDED");
        verdict.max(Some(Verdict::ChangesNeeded))
    }

    /// In the wrong encoding "can’t approve" loses its negation, so a verdict whose letters had to
    /// be guessed never lets a review pass.
    pub(super) fn distrust_if_encoding_guessed(&mut self, verdict: &str, pointer: &str) {
        if !self.is_encoding_guessed || self.reading.verdict > Some(Verdict::Approved) {
            return;
        }
        let message = format!(
            "the verdict {} may be garbled, as the body is not valid UTF-8; save it as UTF-8",
            quote(verdict)
        );
        self.notes.fault(WarningCode::UnknownVerdict, pointer, &message, "read as CHANGES_NEEDED");
        self.reading.verdict = Some(Verdict::ChangesNeeded);
    }
}
