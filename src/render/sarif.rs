//! SARIF 2.1.0, inside the limits of GitHub's code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::model::Severity;
use crate::text::{count, cut, one_line, printable};
use crate::view::{FindingView, RoundView};

const MOST_RESULTS: usize = 25_000;
/// The limit is 10 MB gzipped, which text of this size cannot pass.
const MOST_BYTES: usize = 9_000_000;
const TEXT_CHARS: usize = 8_000;
const RULE_CHARS: usize = 255;
const IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(round: &RoundView) -> Value {
    let mut room = MOST_BYTES;
    let fits = |result: &Value| {
        room.checked_sub(result.to_string().len() + 2 * RULE_CHARS)
            .map(|left| room = left)
            .is_some()
    };
    let results: Vec<_> =
        round.open_findings().take(MOST_RESULTS).map(result).take_while(fits).collect();
    let ids: BTreeSet<_> = round.open_findings().take(results.len()).map(rule_id).collect();
    let rule = |id: String| {
        let about = json!({"text": format!("Review findings of the category {id}")});
        json!({"id": id, "name": id, "shortDescription": {"text": id}, "fullDescription": about, "help": about})
    };
    let (outcome, left_out) =
        (&round.summary.outcome, round.open_findings().count() - results.len());
    let gaps =
        outcome.reasons.iter().filter(|_| !outcome.complete).map(|reason| reason.message.clone());
    let notices =
        gaps.chain((left_out > 0).then(|| {
            format!("{} left out to fit GitHub's limits", count(left_out, "more finding"))
        }));
    let notices: Value =
        notices.map(|text| json!({"level": "warning", "message": {"text": text}})).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "reviewdb", "version": env!("CARGO_PKG_VERSION"), "rules": ids.into_iter().map(rule).collect::<Value>()}},
            "invocations": [{"executionSuccessful": outcome.complete, "toolExecutionNotifications": notices}],
            "results": results,
            "properties": {"reviewdb/verdict": outcome.verdict},
        }],
    })
}

fn rule_id(finding: &FindingView) -> String {
    let id = one_line(&finding.category.to_lowercase());
    if id.is_empty() { "finding".into() } else { cut(&id, RULE_CHARS, "…").into_owned() }
}

/// Title, description and suggestion, each said once.
pub fn message(finding: &FindingView) -> String {
    let title = Some(&finding.title)
        .filter(|title| !finding.description.starts_with(title.trim_end_matches('…')));
    let suggestion = Some(format!("Suggestion: {}", finding.suggestion))
        .filter(|_| !finding.suggestion.is_empty());
    let parts: Vec<&str> = title
        .into_iter()
        .chain([&finding.description])
        .chain(&suggestion)
        .map(String::as_str)
        .filter(|part| !part.is_empty())
        .collect();
    if parts.is_empty() {
        "No description was given.".into()
    } else {
        printable(&parts.join("\n\n")).into_owned()
    }
}

fn result(finding: &FindingView) -> Value {
    let fit = |text: &str| cut(text, TEXT_CHARS, "… (cut to fit)").into_owned();
    let level = match finding.severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    };
    let mut result = json!({
        "ruleId": rule_id(finding),
        "level": level,
        // In a message, `[text](target)` is a link.
        "message": {"text": fit(&message(finding).replace("](", "\\]("))},
        "partialFingerprints": {"primaryLocationLineHash": format!("{}:1", finding.id.simple())},
        "properties": {"reviewdb/finding": {
            "id": finding.id, "severity": finding.severity, "category": finding.category, "agents": finding.agents,
            "title": fit(&finding.title), "description": fit(&finding.description), "suggestion": fit(&finding.suggestion),
        }},
    });
    if !finding.file.is_empty() {
        let mut place = json!({"artifactLocation": {"uri": utf8_percent_encode(&finding.file, IN_PATH).to_string()}});
        if finding.line > 0 {
            place["region"] = json!({"startLine": finding.line, "endLine": finding.end_line});
        }
        result["locations"] = json!([{"physicalLocation": place}]);
    }
    result
}
