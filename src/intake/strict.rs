//! The specified formats, to the letter.

use serde_json::Value;

use super::fields::child;
use super::notes::Notes;
use super::{Options, detect, location};
use crate::model::{Format, names, path, time};
use crate::text::quote;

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
    List(&'static [Field]),
    Optional(&'static Rule),
}

type Field = (&'static str, Rule);

const RAVEN: &[Field] = &[
    ("findings", Rule::List(RAVEN_FINDING)),
    ("verdict", Rule::OneOf(&["APPROVED", "CHANGES_NEEDED", "BLOCKING"])),
];

const RAVEN_FINDING: &[Field] = &[
    ("severity", Rule::OneOf(&["info", "low", "medium", "high", "critical"])),
    ("category", Rule::Text),
    ("file", Rule::Path),
    ("line", Rule::Number(0)),
    ("description", Rule::Filled),
    ("suggestion", Rule::Optional(&Rule::Text)),
    ("agent", Rule::Optional(&Rule::Text)),
];

const PANEL: &[Field] = &[
    ("reviewer", Rule::Filled),
    ("pr_number", Rule::Number(0)),
    ("review_round", Rule::Number(1)),
    ("timestamp", Rule::Timestamp),
    ("verdict", Rule::OneOf(&["APPROVE", "BLOCK", "COMMENT"])),
    ("summary", Rule::Text),
    ("issues", Rule::List(PANEL_ISSUE)),
];

const PANEL_ISSUE: &[Field] = &[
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

const CODE_QUALITY: &[Field] = &[
    ("file", Rule::Path),
    ("line", Rule::Number(0)),
    ("severity", Rule::OneOf(&["critical", "suggestion", "nit"])),
    ("category", Rule::OneOf(&["general", "types", "simplify", "security", "async-perf"])),
    ("message", Rule::Filled),
    ("why", Rule::Text),
];

const OWN_CATEGORIES: &[(&str, &str)] = &[
    ("general-reviewer", "general"),
    ("type-design-analyzer", "types"),
    ("code-simplifier", "simplify"),
    ("security-analyzer", "security"),
    ("async-perf-analyzer", "async-perf"),
];

pub fn check(document: &Value, options: &Options, notes: &mut Notes) {
    let nearest = || match document {
        Value::Array(_) => Format::CodeQuality,
        _ if document.get("issues").is_some() || document.get("reviewer").is_some() => {
            Format::Panel
        }
        _ => Format::Raven,
    };
    let detected = Some(detect(document)).filter(|&format| format != Format::Generic);
    match options.format.or(detected).unwrap_or_else(nearest) {
        Format::Raven => check_object(document, "", RAVEN, notes),
        Format::Panel => check_object(document, "", PANEL, notes),
        Format::CodeQuality => {
            check_value(document, "", &Rule::List(CODE_QUALITY), notes);
            check_own_category(document, options, notes);
        }
        Format::Sarif | Format::Rdjson => {}
        Format::Generic => notes.refuse(
            "",
            "the generic format has no rules to be strict about; use validation=standard",
        ),
    }
}

fn check_object(object: &Value, pointer: &str, fields: &[Field], notes: &mut Notes) {
    if !object.is_object() {
        return notes.refuse(pointer, "this must be an object");
    }
    for (name, rule) in fields {
        match object.get(name) {
            Some(value) => check_value(value, &child(pointer, name), rule, notes),
            None if matches!(rule, Rule::Optional(_)) => {}
            None => notes.refuse(&child(pointer, name), format!("the field `{name}` is required")),
        }
    }
}

fn check_value(value: &Value, pointer: &str, rule: &Rule, notes: &mut Notes) {
    let text = value.as_str();
    let number =
        |value: &Value| value.as_u64().and_then(|number| location::line_number(number as f64));
    let (holds, wanted) = match rule {
        Rule::Optional(_) if value.is_null() => return,
        Rule::Optional(rule) => return check_value(value, pointer, rule, notes),
        Rule::Text => (text.is_some(), "text".into()),
        Rule::Filled => {
            (text.is_some_and(|text| !text.trim().is_empty()), "text that is not empty".into())
        }
        Rule::OneOf(words) => (
            text.is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text))),
            format!("one of {}", words.join(", ")),
        ),
        Rule::Number(least) => (
            number(value).is_some_and(|number| number >= *least),
            format!("a whole number, at least {least}"),
        ),
        Rule::Boolean => (value.is_boolean(), "true or false".into()),
        Rule::Timestamp => {
            let is_iso = |text: &str| {
                time::parse_rfc3339(text)
                    .or_else(|| time::parse_rfc3339(&format!("{text}Z")))
                    .is_some()
            };
            (text.is_some_and(is_iso), "an ISO 8601 timestamp, such as 2026-03-01T09:30:00Z".into())
        }
        Rule::Path => {
            let is_relative = |text| path::normalise(text, None).is_ok_and(|path| !path.unrooted);
            (
                text.is_some_and(is_relative),
                "a path inside the repository, relative to its root".into(),
            )
        }
        Rule::Lines => {
            let lines: Option<Vec<u32>> =
                value.as_array().and_then(|lines| lines.iter().map(number).collect());
            (
                lines.is_some_and(|lines| (1..=2).contains(&lines.len()) && lines.is_sorted()),
                "[line] or [start_line, end_line]".into(),
            )
        }
        Rule::List(fields) => {
            for (at, item) in value.as_array().into_iter().flatten().enumerate() {
                check_object(item, &format!("{pointer}/{at}"), fields, notes);
            }
            (value.is_array(), String::from("a list"))
        }
    };
    if !holds {
        notes.refuse(
            pointer,
            format!("this must be {wanted}, not {}", text.map_or_else(|| shown(value), quote)),
        );
    }
}

fn shown(value: &Value) -> String {
    crate::text::cut(&value.to_string(), 80, "…").into_owned()
}

fn check_own_category(findings: &Value, options: &Options, notes: &mut Notes) {
    let agent = options.agent.and_then(|agent| names::agent(agent, options.limits).ok());
    let Some((agent, own)) =
        OWN_CATEGORIES.iter().find(|(name, _)| Some(*name) == agent.as_deref())
    else {
        return;
    };
    for (at, finding) in findings.as_array().into_iter().flatten().enumerate() {
        if let Some(other) =
            finding["category"].as_str().filter(|category| !category.eq_ignore_ascii_case(own))
        {
            notes.refuse(
                &format!("/{at}/category"),
                format!("{agent} reports only the category {own}, not {}", quote(other)),
            );
        }
    }
}
