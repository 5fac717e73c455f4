//! The form of a review, as a prompt shows it or an agent echoes it. It has a review's keys, and is
//! none.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::fields::Fields;
use super::{entry_keys, review_keys, value};
use crate::intake::vocabulary::{self, pattern};
use crate::model::Severity;

/// How much of the text before a document may announce it.
const MAX_ANNOUNCEMENT_BYTES: usize = 240;
const MAX_PLACEHOLDER_BYTES: usize = 120;

/// `Answer in this form:`, `For example:` or `If all is well, return:`.
static ANNOUNCEMENT_OF_FORM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)\b(?:this|following) (?:exact |json )*",
        r"(?:form|format|shape|schema|structure|template)(?: exactly)?[ *:]*$",
        r"|(?:^|\. )[ #*-]*(?:(?:for )?example(?: output| response)?|template|schema",
        r"|(?:output|response) format)[ *:,]*$",
        r"|(?:^|\. )[ *-]*(?:if [ -~]*, |please |you (?:must|should) )?",
        r"(?:answer|respond|reply|return) (?:only |exactly )?(?:with|as|in)\b[ -~]*$",
        r"|(?:^|\. )[ *-]*if [ -~]*, (?:answer|respond|reply|return|output)[ a-z]*:$",
    ))
});

/// Whether a text ends by saying that the JSON after it only shows a form.
pub fn announces_form(text_before: &str) -> bool {
    let start = text_before.len().saturating_sub(MAX_ANNOUNCEMENT_BYTES);
    let ending = &text_before[text_before.floor_char_boundary(start)..];
    for line in ending.lines().rev().map(str::trim) {
        if line.is_empty() || line.starts_with("```") || line.starts_with("~~~") {
            continue;
        }
        let presents_answer = vocabulary::words(line).first().is_some_and(|word| word == "here");
        // An order that ends in a full stop may be followed by its answer.
        return !presents_answer && !line.ends_with('.') && ANNOUNCEMENT_OF_FORM.is_match(line);
    }
    false
}

/// Whether a document has placeholders, and neither a finding nor a rejection of its own.
pub fn is_template(document: &Value) -> bool {
    let Value::Object(object) = document else {
        let items = value::items(document);
        return !items.is_empty() && items.iter().all(is_blank_entry);
    };
    let fields = Fields::of(object);
    let verdict = fields.find(review_keys::VERDICT, Value::as_str).unwrap_or_default();
    let is_verdict_blank = is_placeholder(verdict) || offers_verdicts(verdict);
    let rejects = vocabulary::verdict(verdict).rejects()
        || fields.any(review_keys::APPROVES, |flag| value::boolean(flag) == Some(false));
    if rejects && !is_verdict_blank {
        return false;
    }
    let mut has_placeholder =
        is_verdict_blank || fields.any(review_keys::SUMMARY, holds_placeholder);
    for field in fields.iter() {
        match field.value {
            Value::Array(items) if items.iter().all(is_blank_entry) => {
                has_placeholder |= field.is_named(&["findings", "issues"]) && !items.is_empty();
            }
            Value::Array(_) | Value::Object(_) => return false,
            _ => {}
        }
    }
    has_placeholder
}

fn is_blank_entry(entry: &Value) -> bool {
    let Value::Object(object) = entry else { return holds_placeholder(entry) };
    let fields = Fields::of(object);
    let severity = fields.find(entry_keys::SEVERITY, Value::as_str).unwrap_or_default();
    if is_placeholder(severity) || offers_severities(severity) {
        return true;
    }
    // A severe finding is kept, however little it says.
    if vocabulary::severity(severity) >= Some(Severity::High) {
        return false;
    }
    let mut has_text = false;
    for field in fields.iter() {
        if field.is_named(entry_keys::TITLE) || field.is_named(entry_keys::DESCRIPTION) {
            if !holds_placeholder(field.value) {
                return false;
            }
            has_text = true;
        }
    }
    has_text
}

fn holds_placeholder(json: &Value) -> bool {
    json.as_str().is_some_and(is_placeholder)
}

/// `<one sentence>`, `{{summary}}`, `...` or `string`.
fn is_placeholder(text: &str) -> bool {
    if text.len() > MAX_PLACEHOLDER_BYTES {
        return false;
    }
    let text = text.trim();
    let is_in_angles = text.starts_with('<') && text.ends_with('>') && !text.contains("</");
    let is_variable = (text.starts_with("{{") || text.starts_with("${")) && text.ends_with('}');
    is_in_angles || is_variable || matches!(text, "..." | "…" | "string")
}

/// `high|medium|low`. Two levels may be a real finding's hedge.
fn offers_severities(text: &str) -> bool {
    let choices = choices_in(text);
    choices.len() > 2 && choices.iter().all(|choice| vocabulary::bare_severity(choice).is_some())
}

/// `APPROVE | BLOCK`. A real verdict does not both approve and reject.
fn offers_verdicts(text: &str) -> bool {
    let choices = choices_in(text);
    choices.iter().all(|choice| vocabulary::words(choice).len() <= 3)
        && choices.iter().any(|choice| vocabulary::approves_outright(choice))
        && choices.iter().any(|choice| vocabulary::verdict(choice).rejects())
        && choices.len() > 1
}

fn choices_in(text: &str) -> Vec<&str> {
    if text.len() > MAX_PLACEHOLDER_BYTES {
        return Vec::new();
    }
    text.split(['|', '/']).flat_map(|part| part.split(" or ")).map(str::trim).collect()
}
