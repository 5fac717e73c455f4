//! Raven's consolidated review.

use serde_json::{Value, json};

use crate::ledger::Ledger;
use crate::model::{AgentResult, Entry};
use crate::view::{FindingView, RoundView};

pub fn consolidated(ledger: &Ledger, round: &RoundView) -> Value {
    let is_own = |result: &AgentResult| result.round == round.summary.number && result.is_current();
    let mut results: Vec<_> =
        ledger.results.iter().enumerate().filter(|(_, result)| is_own(result)).collect();
    results.sort_by_key(|(_, result)| &result.agent);
    let agents: std::collections::BTreeSet<_> =
        results.iter().map(|(_, result)| &result.agent).chain(&round.agents).collect();
    let agent_result = |&(at, result): &(usize, &AgentResult)| {
        let findings: Value =
            ledger.occurrences_of(at).map(|at| as_sent(&ledger.occurrences[at].entry)).collect();
        json!({
            "agent": result.agent,
            "result": (!result.failed()).then(|| json!({"findings": findings, "verdict": result.stated_verdict})),
            "duration_ms": result.duration_ms,
            "error": result.error,
            "raw_output_url": format!("/api/v1/results/{}/raw", result.uuid),
        })
    };
    json!({
        "findings": round.open_findings().map(finding).collect::<Value>(),
        "verdict": round.summary.outcome.verdict,
        "agent_results": results.iter().map(agent_result).collect::<Value>(),
        "total_agents": agents.len(),
        // Agents run side by side, so the slowest sets the round's time.
        "duration_ms": results.iter().filter_map(|(_, result)| result.duration_ms).max().unwrap_or(0),
    })
}

fn finding(finding: &FindingView) -> Value {
    let FindingView {
        id,
        severity,
        category,
        file,
        line,
        end_line,
        title,
        description,
        suggestion,
        agents,
        ..
    } = finding;
    json!({
        "severity": severity, "category": category, "file": file, "line": line,
        "description": if description.is_empty() { title } else { description },
        "suggestion": suggestion, "agent": agents.join(", "), "id": id, "title": title, "end_line": end_line,
    })
}

fn as_sent(entry: &Entry) -> Value {
    let Entry { severity, category, file, line, title, description, suggestion, .. } = entry;
    let description = if description.is_empty() { title } else { description };
    json!({"severity": severity, "category": category, "file": file, "line": line, "description": description, "suggestion": suggestion})
}
