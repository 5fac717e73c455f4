//! The specified formats, to the letter.

use serde_json::Value;

use super::format;
use super::value::{child_pointer, items};
use crate::intake::Options;
use crate::intake::location::line_number;
use crate::intake::notes::Notes;
use crate::model::{Format, names, path, time};
use crate::text::{cut, quote};

const MAX_SHOWN_CHARACTERS: usize = 80;

enum Rule {
    Text,
    /// Text that is not blank.
    Filled,
    OneOf(&'static [&'static str]),
    /// A whole number, from this one up.
    Number(u32),
    Boolean,
    Timestamp,
    Path,
    Lines,
    List(&'static [FieldRule]),
    Optional(&'static Rule),
}

/// A key, and the rule for its value.
type FieldRule = (&'static str, Rule);

const RAVEN: &[FieldRule] = &[
    ("findings", Rule::List(RAVEN_FINDING)),
    ("verdict", Rule::OneOf(&["APPROVED", "CHANGES_NEEDED", "BLOCKING"])),
];

const RAVEN_FINDING: &[FieldRule] = &[
    ("severity", Rule::OneOf(&["info", "low", "medium", "high", "critical"])),
    ("category", Rule::Text),
    ("file", Rule::Path),
    ("line", Rule::Number(0)),
    ("description", Rule::Filled),
    ("suggestion", Rule::Optional(&Rule::Text)),
    ("agent", Rule::Optional(&Rule::Text)),
];

const PANEL: &[FieldRule] = &[
    ("reviewer", Rule::Filled),
    ("pr_number", Rule::Number(0)),
    ("review_round", Rule::Number(1)),
    ("timestamp", Rule::Timestamp),
    ("verdict", Rule::OneOf(&["APPROVE", "BLOCK", "COMMENT"])),
    ("summary", Rule::Text),
    ("issues", Rule::List(PANEL_ISSUE)),
];

const PANEL_ISSUE: &[FieldRule] = &[
    ("id", Rule::Filled),
    ("severity", Rule::OneOf(&["CRITICAL", "HIGH", "MEDIUM", "LOW"])),
    ("confidence", Rule::OneOf(&["high", "medium", "low"])),
    ("category", Rule::Text),
    ("file", Rule::Path),
    ("lines", Rule::Lines),
    ("title", Rule::Filled),
    ("why", Rule::Text),
    ("fix", Rule::Text),
    ("verify", Rule::Optional(&Rule::Text)),
    ("scope", Rule::OneOf(&["isolated", "systemic"])),
    ("see_verbose", Rule::Boolean),
];

const CODE_QUALITY: &[FieldRule] = &[
    ("file", Rule::Path),
    ("line", Rule::Number(0)),
    ("severity", Rule::OneOf(&["critical", "suggestion", "nit"])),
    ("category", Rule::OneOf(&["general", "types", "simplify", "security", "async-perf"])),
    ("message", Rule::Filled),
    ("why", Rule::Text),
];

/// The agents of the code-quality format, each with the one category that it may report.
const OWN_CATEGORIES: &[(&str, &str)] = &[
    ("general-reviewer", "general"),
    ("type-design-analyzer", "types"),
    ("code-simplifier", "simplify"),
    ("security-analyzer", "security"),
    ("async-perf-analyzer", "async-perf"),
];

/// Refuses each thing in the document that breaks the rules of its format.
pub fn check(document: &Value, options: &Options, notes: &mut Notes) {
    match options.format.unwrap_or_else(|| nearest_format(document)) {
        Format::Raven => check_object(document, "", RAVEN, notes),
        Format::Panel => check_object(document, "", PANEL, notes),
        Format::CodeQuality => {
            check_value(document, "", &Rule::List(CODE_QUALITY), notes);
            check_own_category(document, options, notes);
        }
        Format::Sarif | Format::Rdjson | Format::Checkstyle => {}
        Format::Generic | Format::Markdown => {
            let message = "this format has no rules to be strict about; use validation=standard";
            notes.refuse("", message);
        }
    }
}

/// A document in none of the formats is held to the one that it most resembles.
fn nearest_format(document: &Value) -> Format {
    let detected = format::detect(document);
    if detected != Format::Generic {
        detected
    } else if document.is_array() {
        Format::CodeQuality
    } else if document.get("issues").is_some() || document.get("reviewer").is_some() {
        Format::Panel
    } else {
        Format::Raven
    }
}

fn check_object(object: &Value, pointer: &str, rules: &[FieldRule], notes: &mut Notes) {
    if !object.is_object() {
        notes.refuse(pointer, "this must be an object");
        return;
    }
    for (key, rule) in rules {
        match object.get(key) {
            Some(value) => check_value(value, &child_pointer(pointer, key), rule, notes),
            None if matches!(rule, Rule::Optional(_)) => {}
            None => {
                let message = format!("the field `{key}` is required");
                notes.refuse(&child_pointer(pointer, key), message);
            }
        }
    }
}

fn check_value(value: &Value, pointer: &str, rule: &Rule, notes: &mut Notes) {
    if !rule.allows(value) {
        notes.refuse(pointer, format!("this must be {}, not {}", rule.description(), shown(value)));
    }
    if let Rule::List(item_rules) = rule {
        for (index, item) in items(value).iter().enumerate() {
            check_object(item, &format!("{pointer}/{index}"), item_rules, notes);
        }
    }
}

impl Rule {
    /// The items of a list are checked apart, so that each has its own faults.
    fn allows(&self, value: &Value) -> bool {
        let text = value.as_str();
        match self {
            Self::Text => text.is_some(),
            Self::Filled => text.is_some_and(|text| !text.trim().is_empty()),
            Self::OneOf(words) => text.is_some_and(|text| is_one_of(text, words)),
            Self::Number(least) => whole_number(value).is_some_and(|number| number >= *least),
            Self::Boolean => value.is_boolean(),
            Self::Timestamp => text.is_some_and(is_timestamp),
            Self::Path => text.is_some_and(is_relative_path),
            Self::Lines => is_line_range(value),
            Self::List(_) => value.is_array(),
            Self::Optional(rule) => value.is_null() || rule.allows(value),
        }
    }

    fn description(&self) -> String {
        match self {
            Self::Text => "text".into(),
            Self::Filled => "text that is not empty".into(),
            Self::OneOf(words) => format!("one of {}", words.join(", ")),
            Self::Number(least) => format!("a whole number, at least {least}"),
            Self::Boolean => "true or false".into(),
            Self::Timestamp => "an ISO 8601 timestamp, such as 2026-03-01T09:30:00Z".into(),
            Self::Path => "a path inside the repository, relative to its root".into(),
            Self::Lines => "[line] or [start_line, end_line]".into(),
            Self::List(_) => "a list".into(),
            Self::Optional(rule) => rule.description(),
        }
    }
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn whole_number(value: &Value) -> Option<u32> {
    line_number(value.as_u64()? as f64)
}

/// ISO 8601 lets the zone be left out, where RFC 3339 does not.
fn is_timestamp(text: &str) -> bool {
    time::parse_rfc3339(text).is_some() || time::parse_rfc3339(&format!("{text}Z")).is_some()
}

fn is_relative_path(text: &str) -> bool {
    path::normalise(text, None).is_ok_and(|path| !path.unrooted)
}

fn is_line_range(value: &Value) -> bool {
    let lines: Vec<Option<u32>> = items(value).iter().map(whole_number).collect();
    match lines.as_slice() {
        [Some(_)] => true,
        [Some(first), Some(last)] => first <= last,
        _ => false,
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        _ => cut(&value.to_string(), MAX_SHOWN_CHARACTERS, "…").into_owned(),
    }
}

fn check_own_category(findings: &Value, options: &Options, notes: &mut Notes) {
    let Some(agent) = options.agent else { return };
    let Ok(agent) = names::agent(agent, options.limits) else { return };
    let Some((_, own)) = OWN_CATEGORIES.iter().find(|(name, _)| *name == agent) else { return };
    for (index, finding) in items(findings).iter().enumerate() {
        if let Some(category) = finding["category"].as_str()
            && !category.eq_ignore_ascii_case(own)
        {
            let message =
                format!("{agent} reports only the category {own}, not {}", quote(category));
            notes.refuse(&format!("/{index}/category"), message);
        }
    }
}
