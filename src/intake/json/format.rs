//! Tells a document's format from its shape.

use serde_json::Value;

use super::value::{dig, has, is_empty_list};
use crate::model::Format;

pub fn detect(document: &Value) -> Format {
    if is_sarif(document) {
        Format::Sarif
    } else if is_rdjson(document) {
        Format::Rdjson
    } else if has_panel_header(document) {
        Format::Panel
    } else if has(document, "verdict") && has(document, "findings") {
        Format::Raven
    } else if has(document, "verdict") && has(document, "issues") {
        Format::Panel
    } else if is_code_quality(document) {
        Format::CodeQuality
    } else {
        Format::Generic
    }
}

fn is_sarif(document: &Value) -> bool {
    let schema = dig(document, &["$schema"]).as_str().unwrap_or_default();
    let first_run = &dig(document, &["runs"])[0];
    schema.contains("sarif")
        || has(first_run, "tool")
        || (has(document, "runs") && has(document, "version") && !has(document, "findings"))
}

fn is_rdjson(document: &Value) -> bool {
    let is_diagnostic = has(document, "message") && document.pointer("/location/path").is_some();
    is_diagnostic || has(document, "diagnostics")
}

fn has_panel_header(document: &Value) -> bool {
    has(document, "reviewer")
        && ["issues", "new_issues", "pr_number", "round"].iter().any(|key| has(document, key))
}

fn is_code_quality(document: &Value) -> bool {
    let first = &document[0];
    is_empty_list(document) || (has(first, "file") && (has(first, "message") || has(first, "why")))
}
