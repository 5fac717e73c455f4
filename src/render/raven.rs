//! Raven's consolidated review: the round's open findings, and what each agent sent.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::model::{Entry, ResultId, Review};
use crate::view::{FindingView, RoundView};

pub fn consolidated(review: &Review, round: &RoundView) -> Value {
    let mut results = Vec::new();
    // An agent that was expected counts even if it sent nothing.
    let mut agents: BTreeSet<&String> = round.agents.iter().collect();
    // Agents run side by side, so the slowest sets the round's time.
    let mut longest_ms = 0;
    for (id, result) in review.results.iter_enumerated() {
        if result.round == round.summary.number && result.is_current() {
            results.push(id);
            agents.insert(&result.agent);
            longest_ms = longest_ms.max(result.duration_ms.unwrap_or(0));
        }
    }
    results.sort_by_key(|&id| &review.results[id].agent);

    let findings: Value = round.open_findings().map(finding_json).collect();
    let agent_results: Value = results.iter().map(|&id| result_json(review, id)).collect();
    json!({
        "findings": findings,
        "verdict": round.summary.outcome.verdict,
        "agent_results": agent_results,
        "total_agents": agents.len(),
        "duration_ms": longest_ms,
    })
}

fn finding_json(finding: &FindingView) -> Value {
    json!({
        "severity": finding.severity,
        "category": finding.category,
        "file": finding.file,
        "line": finding.line,
        "description": description_or_title(&finding.description, &finding.title),
        "suggestion": finding.suggestion,
        "agent": finding.agents.join(", "),
        "id": finding.id,
        "title": finding.title,
        "end_line": finding.end_line,
    })
}

fn result_json(review: &Review, id: ResultId) -> Value {
    let result = &review.results[id];
    let answer = if result.failed() {
        Value::Null
    } else {
        let entries = review.occurrences_of(id).map(|id| &review.occurrences[id].entry);
        let findings: Value = entries.map(entry_json).collect();
        json!({"findings": findings, "verdict": result.stated_verdict})
    };
    let mut described = json!({
        "agent": result.agent,
        "result": answer,
        "duration_ms": result.duration_ms,
        "error": result.error,
        "raw_output_url": format!("/api/v1/results/{}/raw", result.uuid),
    });
    if let Some(part) = &result.part {
        described["part"] = json!(part);
    }
    described
}

fn entry_json(entry: &Entry) -> Value {
    json!({
        "severity": entry.severity,
        "category": entry.category,
        "file": entry.file,
        "line": entry.line,
        "description": description_or_title(&entry.description, &entry.title),
        "suggestion": entry.suggestion,
    })
}

/// Raven reads no title, so a finding that has only a title needs it as its description.
fn description_or_title<'a>(description: &'a str, title: &'a str) -> &'a str {
    if description.is_empty() { title } else { description }
}
