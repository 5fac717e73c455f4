//! reviewdog's diagnostic format.

use serde_json::{Value, json};

use super::finding_text::plain_message;
use super::markdown;
use crate::model::Severity;
use crate::view::{FindingView, RoundView};

pub fn diagnostics(round: &RoundView) -> Value {
    let diagnostics: Value = round.open_findings().map(diagnostic).collect();
    json!({
        "source": {"name": "reviewdb"},
        "diagnostics": diagnostics,
    })
}

fn diagnostic(finding: &FindingView) -> Value {
    // reviewdog posts the message as Markdown.
    let message = markdown::block(&plain_message(finding));
    let level = match finding.severity {
        Severity::Critical | Severity::High => "ERROR",
        Severity::Medium => "WARNING",
        Severity::Low | Severity::Info => "INFO",
    };
    let original = json!({
        "reviewdb": finding.id,
        "severity": finding.severity,
        "category": finding.category,
        "title": finding.title,
        "description": finding.description,
        "suggestion": finding.suggestion,
    });
    json!({
        "message": message,
        "location": location(finding),
        "severity": level,
        "code": {"value": finding.category},
        "original_output": original.to_string(),
    })
}

fn location(finding: &FindingView) -> Value {
    let mut location = json!({"path": finding.file});
    if finding.line > 0 {
        location["range"] = json!({
            "start": {"line": finding.line},
            "end": {"line": finding.end_line},
        });
    }
    location
}
