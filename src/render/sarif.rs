//! SARIF 2.1.0, inside the limits of GitHub's code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::finding_text::{CUT_MARK, plain_message};
use crate::model::{Outcome, ReasonCode, Severity};
use crate::text::{count, cut, one_line};
use crate::view::{FindingView, RoundView};

const MAX_RESULTS: usize = 25_000;
/// The limit is 10 MB gzipped, which text of this size cannot pass.
const MAX_BYTES: usize = 9_000_000;
const MAX_TEXT_CHARS: usize = 8_000;
const MAX_RULE_ID_CHARS: usize = 255;
/// Each result is charged this much for the rule that it may add.
const RULE_ALLOWANCE_BYTES: usize = 2 * MAX_RULE_ID_CHARS;

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The most severe findings come first, so the least severe are left out where not all fit.
pub fn log(round: &RoundView) -> Value {
    let mut results = Vec::new();
    let mut rule_ids = BTreeSet::new();
    let mut used_bytes = 0;
    for finding in round.open_findings().take(MAX_RESULTS) {
        let result = result(finding);
        used_bytes += result.to_string().len() + RULE_ALLOWANCE_BYTES;
        if used_bytes > MAX_BYTES {
            break;
        }
        results.push(result);
        rule_ids.insert(rule_id(finding));
    }
    let rules: Vec<_> = rule_ids.iter().map(|id| rule(id)).collect();
    let left_out = round.open_findings().count() - results.len();
    let outcome = &round.summary.outcome;
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": {
                    "name": "reviewdb",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": rules,
                },
            },
            "invocations": [{
                "executionSuccessful": outcome.complete,
                "toolExecutionNotifications": notifications(outcome, left_out),
            }],
            "results": results,
            "properties": {"reviewdb/verdict": outcome.verdict},
        }],
    })
}

/// Says why the results are not the whole picture, where they are not.
fn notifications(outcome: &Outcome, left_out: usize) -> Vec<Value> {
    let mut notifications = Vec::new();
    if !outcome.complete {
        for reason in outcome.reasons.iter().filter(|it| it.code != ReasonCode::Remembered) {
            notifications.push(warning(&reason.message));
        }
    }
    if left_out > 0 {
        let left_out = count(left_out, "more finding");
        notifications.push(warning(&format!("{left_out} left out to fit GitHub's limits")));
    }
    notifications
}

fn warning(text: &str) -> Value {
    json!({"level": "warning", "message": {"text": text}})
}

/// Agents have no rules, so each category stands as one.
fn rule_id(finding: &FindingView) -> String {
    let category = one_line(&finding.category.to_lowercase());
    if category.is_empty() {
        return "finding".into();
    }
    cut(&category, MAX_RULE_ID_CHARS, "…").into_owned()
}

fn rule(id: &str) -> Value {
    let description = format!("Review findings of the category {id}");
    json!({
        "id": id,
        "name": id,
        "shortDescription": {"text": id},
        "fullDescription": {"text": description},
        "help": {"text": description},
    })
}

fn result(finding: &FindingView) -> Value {
    let level = match finding.severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    };
    // In a SARIF message, `[text](target)` would be a link.
    let message = plain_message(finding).replace("](", "\\](");
    let mut result = json!({
        "ruleId": rule_id(finding),
        "level": level,
        "message": {"text": shorten(&message)},
        "partialFingerprints": {"primaryLocationLineHash": format!("{}:1", finding.id.simple())},
        "properties": {
            "reviewdb/finding": {
                "id": finding.id,
                "severity": finding.severity,
                "category": finding.category,
                "agents": finding.agents,
                "title": shorten(&finding.title),
                "description": shorten(&finding.description),
                "suggestion": shorten(&finding.suggestion),
            },
        },
    });
    if !finding.file.is_empty() {
        result["locations"] = json!([{"physicalLocation": physical_location(finding)}]);
    }
    result
}

fn physical_location(finding: &FindingView) -> Value {
    let uri = utf8_percent_encode(&finding.file, ESCAPED_IN_PATH).to_string();
    let mut location = json!({"artifactLocation": {"uri": uri}});
    if finding.line > 0 {
        location["region"] = json!({"startLine": finding.line, "endLine": finding.end_line});
    }
    location
}

fn shorten(text: &str) -> String {
    cut(text, MAX_TEXT_CHARS, CUT_MARK).into_owned()
}
