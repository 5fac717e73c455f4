//! Sorts one object's fields into those of a finding.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::fields::Fields;
use super::{code_hosts, entry_keys, location, value};
use crate::intake::draft::{EntryDraft, Rating, RenamedField, rating_in_text};
use crate::intake::vocabulary::{self, WordList, fold};
use crate::model::{Confidence, Entry, Format, Severity};

/// The names that the three specified formats use, which need no warning.
const SPECIFIED_KEYS: WordList =
    &["severity", "title", "message", "description", "why", "suggestion", "fix"];

pub fn draft(object: &Map<String, Value>, pointer: &str, format: Format) -> EntryDraft {
    let exported = if format == Format::Rdjson { exported_finding(object) } else { None };
    let exported = exported.or_else(|| code_hosts::rearranged(object));
    let rearranged = exported.or_else(|| with_details_lifted(object));
    let mut fields = Fields::of(rearranged.as_ref().unwrap_or(object));

    // One key may be in several tables, and goes to the first that takes it. So order matters.
    let mut rating = take_rating(&mut fields, format);
    let location = location::take(&mut fields);
    let mut entry = Entry::blank(pointer.to_owned());
    let mut renamed = Vec::new();
    entry.title = take_text(&mut fields, entry_keys::TITLE, "title", &mut renamed).into();
    entry.description =
        take_text(&mut fields, entry_keys::DESCRIPTION, "description", &mut renamed).into();
    entry.suggestion =
        take_text(&mut fields, entry_keys::SUGGESTION, "suggestion", &mut renamed).into();
    entry.local_id = fields.take(entry_keys::ID, value::scalar);
    entry.category = take_category(&mut fields).unwrap_or_default();
    entry.scope = fields.take(&["scope"], value::scalar);
    entry.verify = fields.take(&["verify"], value::prose);
    entry.see_verbose = fields.take(&["seeverbose"], value::boolean);
    if let Some(confidence) = fields.take(entry_keys::CONFIDENCE, read_confidence) {
        entry.confidence = Some(confidence.level);
        entry.confidence_score = confidence.score;
    }
    entry.extra = fields.rest().into();
    if rating == Rating::Missing {
        rating = rating_in_text(&mut entry);
    }

    let mut draft = EntryDraft::new(entry, rating, location);
    draft.is_praise |= !draft.is_severe() && fields.any(entry_keys::IS_PRAISE, is_true);
    draft.is_set_aside = fields.any(entry_keys::IS_SET_ASIDE, is_true);
    draft.is_set_aside |= code_hosts::is_reply(object) && !draft.has_rating();
    draft.is_blocking = fields.any(entry_keys::IS_BLOCKING, is_true);
    draft.renamed_fields = renamed;
    draft
}

fn is_true(flag: &Value) -> bool {
    value::boolean(flag) == Some(true)
}

/// rdjson has three severities and one text, so our export keeps the finding's own fields in
/// `original_output`.
fn exported_finding(diagnostic: &Map<String, Value>) -> Option<Map<String, Value>> {
    let text = diagnostic.get("original_output")?.as_str()?;
    // Unlike our parser, serde_json would let a NUL through.
    if text.contains("\\u0000") {
        return None;
    }
    let original: BTreeMap<String, String> = serde_json::from_str(text).ok()?;
    if !original.contains_key("reviewdb") {
        return None;
    }
    let mut finding = Map::new();
    for (key, text) in original {
        finding.insert(key, Value::String(text));
    }
    finding.insert("location".into(), diagnostic.get("location").cloned().unwrap_or_default());
    Some(finding)
}

/// Lifts the fields of `{"extra": {"message": …}}` and its like into the entry.
fn with_details_lifted(object: &Map<String, Value>) -> Option<Map<String, Value>> {
    let (details_key, details) = find_details(object)?;
    let mut lifted = object.clone();
    // Where the entry has a key of the same name, the details stay too, so that nothing is lost.
    if details.keys().all(|key| key == details_key || !object.contains_key(key)) {
        lifted.shift_remove(details_key);
    }
    for (key, detail) in details {
        if !lifted.contains_key(key) {
            lifted.insert(key.clone(), detail.clone());
        }
    }
    Some(lifted)
}

/// The inner object that has the finding's text, with its key.
fn find_details(object: &Map<String, Value>) -> Option<(&str, &Map<String, Value>)> {
    for (key, member) in object {
        let Value::Object(details) = member else { continue };
        if !entry_keys::DETAILS.contains(&fold(key).as_str()) {
            continue;
        }
        let fields = Fields::of(details);
        if fields.find(entry_keys::TITLE, value::prose).is_some()
            || fields.find(entry_keys::DESCRIPTION, value::prose).is_some()
        {
            return Some((key, details));
        }
    }
    None
}

fn take_text(
    fields: &mut Fields,
    names: WordList,
    read_as: &'static str,
    renamed: &mut Vec<RenamedField>,
) -> String {
    let Some((key, text)) = fields.take_with_key(names, value::prose) else { return String::new() };
    if !SPECIFIED_KEYS.contains(&fold(key).as_str()) {
        renamed.push(RenamedField { key: key.to_owned(), read_as });
    }
    text
}

fn take_category(fields: &mut Fields) -> Option<String> {
    if let Some(category) = fields.take(entry_keys::CATEGORY, value::scalar) {
        return Some(category);
    }
    // rdjson's `code` may also hold a link, so it stays among the extra fields.
    fields.find(&["code"], |code| value::scalar(value::get(code, "value")?))
}

fn take_rating(fields: &mut Fields, format: Format) -> Rating {
    let Some((key, word)) = fields.take_with_key(entry_keys::SEVERITY, value::scalar) else {
        return take_rating_from_other_fields(fields);
    };
    let is_rdjson = format == Format::Rdjson;
    let is_priority = fold(key) == "priority";
    let is_eslint = fields.has(&["ruleid"]);
    let severity = match word.as_str() {
        "0" | "UNKNOWN_SEVERITY" if is_rdjson => return Rating::Missing,
        "0" | "1" | "2" | "3" | "4" if is_priority => vocabulary::severity(&format!("p{word}")),
        _ if is_rdjson => rdjson_severity(&word),
        "1" if is_eslint => Some(Severity::Medium),
        "2" if is_eslint => Some(Severity::High),
        _ => vocabulary::severity(&word),
    };
    match severity {
        Some(severity) => Rating::Known { severity, key: key.to_owned(), word },
        None => Rating::Unknown { key: key.to_owned(), word },
    }
}

/// For an object that has no word or number in a field that is made for the severity.
fn take_rating_from_other_fields(fields: &mut Fields) -> Rating {
    take_bare_rating(fields, entry_keys::MAYBE_SEVERITY, vocabulary::bare_severity)
        .or_else(|| take_bare_rating(fields, &["category"], vocabulary::bare_level))
        .or_else(|| take_malformed_rating(fields))
        .unwrap_or(Rating::Missing)
}

fn take_bare_rating(
    fields: &mut Fields,
    names: WordList,
    look_up: fn(&str) -> Option<Severity>,
) -> Option<Rating> {
    let (key, (severity, word)) = fields.take_with_key(names, |field| {
        let word = field.as_str()?;
        Some((look_up(word)?, word))
    })?;
    Some(Rating::Known { severity, key: key.to_owned(), word: word.to_owned() })
}

/// A severity that is a flag, a list or an object.
fn take_malformed_rating(fields: &mut Fields) -> Option<Rating> {
    let (key, word) = fields.take_with_key(&["severity"], |severity| match severity {
        Value::Null | Value::String(_) => None,
        other => Some(other.to_string()),
    })?;
    Some(Rating::Unknown { key: key.to_owned(), word })
}

/// rdjson may give a severity by its number.
pub fn rdjson_severity(word: &str) -> Option<Severity> {
    match word {
        "1" => vocabulary::severity("error"),
        "2" => vocabulary::severity("warning"),
        "3" => vocabulary::severity("info"),
        _ => vocabulary::severity(word),
    }
}

struct StatedConfidence {
    level: Confidence,
    /// From 0 to 1, where a number was given.
    score: Option<f64>,
}

/// A word, a fraction or a percentage.
fn read_confidence(field: &Value) -> Option<StatedConfidence> {
    let Some(score) = confidence_score(field) else {
        let level = vocabulary::confidence(field.as_str()?)?;
        return Some(StatedConfidence { level, score: None });
    };
    let level = match score {
        0.8..=1.0 => Confidence::High,
        0.5..0.8 => Confidence::Medium,
        0.0..0.5 => Confidence::Low,
        _ => return None,
    };
    Some(StatedConfidence { level, score: Some(score) })
}

/// A bare number's size tells whether it is out of 1, 10 or 100.
fn confidence_score(field: &Value) -> Option<f64> {
    match value::number(field) {
        Some(number) if number <= 1.0 => Some(number),
        Some(number) if number <= 10.0 => Some(number / 10.0),
        Some(number) => Some(number / 100.0),
        None => {
            let digits = field.as_str()?.trim().strip_suffix('%')?;
            let percent: f64 = digits.trim().parse().ok()?;
            Some(percent / 100.0)
        }
    }
}
