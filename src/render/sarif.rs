//! SARIF 2.1.0, inside the limits of GitHub's code scanning.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde_json::{Value, json};

use super::finding_text::{CUT_MARK, MAX_RULE_ID_CHARS, plain_message, required_path, rule_id};
use crate::model::{Outcome, ReasonCode, Severity};
use crate::text::{count, cut};
use crate::view::{FindingView, RoundView};

const MAX_RESULTS: usize = 25_000;
/// The limit is 10 MB gzipped, which text of this size cannot pass.
const MAX_BYTES: usize = 9_000_000;
const MAX_TEXT_CHARS: usize = 8_000;
/// Each result is charged this much for the rule that it may add.
const RULE_ALLOWANCE_BYTES: usize = 2 * MAX_RULE_ID_CHARS;

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

static SECURITY_CATEGORY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"secur|vulnerab|secret|credential|crypto|traversal|owasp|authenticat|authori[sz]at|",
        r"(?:sql|command|shell|code|prompt).?injection|^injection|",
        r"(?:^|[^a-z])(?:auth[nz]?|xss|csrf|ssrf|xxe|cwe|cve)(?:$|[^a-z])",
    );
    Regex::new(pattern).expect("a valid pattern")
});

/// The most severe findings come first, so the least severe are left out where not all fit.
pub fn log(round: &RoundView) -> Value {
    let mut results = Vec::new();
    let mut gravest_by_rule = BTreeMap::new();
    let mut used_bytes = 0;
    for finding in round.open_findings().take(MAX_RESULTS) {
        let result = result(finding);
        used_bytes += result.to_string().len() + RULE_ALLOWANCE_BYTES;
        if used_bytes > MAX_BYTES {
            break;
        }
        results.push(result);
        gravest_by_rule.entry(rule_id(finding)).or_insert(finding.severity);
    }
    let rules: Vec<_> = gravest_by_rule.iter().map(|(id, &gravest)| rule(id, gravest)).collect();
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
    json!({"level": "warning", "message": {"text": escape_braces(text)}})
}

/// `gravest` is the highest severity among its results.
fn rule(id: &str, gravest: Severity) -> Value {
    let description = escape_braces(&format!("Review findings of the category {id}"));
    let mut rule = json!({
        "id": id,
        "name": id,
        "shortDescription": {"text": escape_braces(id)},
        "fullDescription": {"text": description},
        "help": {"text": description},
    });
    // GitHub takes this score from the rule alone, and a rule's id must not change with a severity.
    if SECURITY_CATEGORY.is_match(id) {
        let score = match gravest {
            Severity::Critical => "9.5",
            Severity::High => "8.0",
            Severity::Medium => "5.5",
            Severity::Low => "2.0",
            Severity::Info => "0.1",
        };
        rule["properties"] = json!({"tags": ["security"], "security-severity": score});
    }
    rule
}

/// A single brace would begin a placeholder.
fn escape_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn result(finding: &FindingView) -> Value {
    let level = match finding.severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    };
    // In a SARIF message, `[text](target)` would be a link.
    let message = plain_message(finding).replace("](", "\\](");
    json!({
        "ruleId": rule_id(finding),
        "level": level,
        "message": {"text": escape_braces(&shorten(&message))},
        "locations": [{"physicalLocation": physical_location(finding)}],
        "partialFingerprints": {"primaryLocationLineHash": format!("{}:1", finding.id.simple())},
        "properties": {
            "reviewdb/finding": {
                "id": finding.id,
                "severity": finding.severity,
                "category": finding.category,
                "line": finding.line,
                "agents": finding.agents,
                "title": shorten(&finding.title),
                "description": shorten(&finding.description),
                "suggestion": shorten(&finding.suggestion),
            },
        },
    })
}

/// GitHub refuses a whole upload if one result has no location.
fn physical_location(finding: &FindingView) -> Value {
    let uri = utf8_percent_encode(required_path(finding), ESCAPED_IN_PATH).to_string();
    json!({
        "artifactLocation": {"uri": uri},
        "region": {"startLine": finding.line.max(1), "endLine": finding.end_line.max(1)},
    })
}

fn shorten(text: &str) -> String {
    cut(text, MAX_TEXT_CHARS, CUT_MARK).into_owned()
}
