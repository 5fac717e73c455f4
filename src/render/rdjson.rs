//! reviewdog's diagnostic format.

use serde_json::{Value, json};

use super::{markdown, sarif};
use crate::model::Severity;
use crate::view::{FindingView, RoundView};

pub fn diagnostics(round: &RoundView) -> Value {
    json!({"source": {"name": "reviewdb"}, "diagnostics": round.open_findings().map(diagnostic).collect::<Value>()})
}

fn diagnostic(finding: &FindingView) -> Value {
    let FindingView { id, severity, category, title, description, suggestion, .. } = finding;
    let level = match severity {
        Severity::Critical | Severity::High => "ERROR",
        Severity::Medium => "WARNING",
        Severity::Low | Severity::Info => "INFO",
    };
    let mut location = json!({"path": finding.file});
    if finding.line > 0 {
        location["range"] =
            json!({"start": {"line": finding.line}, "end": {"line": finding.end_line}});
    }
    let original = json!({
        "reviewdb": id, "severity": severity, "category": category, "title": title, "description": description,
        "suggestion": suggestion,
    });
    json!({
        // reviewdog posts the message as Markdown.
        "message": markdown::block(&sarif::message(finding)),
        "location": location,
        "severity": level,
        "code": {"value": category},
        "original_output": original.to_string(),
    })
}
