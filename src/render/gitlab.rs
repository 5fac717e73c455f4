//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::finding_text::{CUT_MARK, plain_message, required_path, rule_id};
use crate::model::Severity;
use crate::text::cut;
use crate::view::{FindingView, RoundView};

const MAX_DESCRIPTION_CHARS: usize = 8_000;

pub fn report(round: &RoundView) -> Value {
    round.open_findings().map(issue).collect()
}

fn issue(finding: &FindingView) -> Value {
    let severity = match finding.severity {
        Severity::Critical => "critical",
        Severity::High => "major",
        Severity::Medium | Severity::Low => "minor",
        Severity::Info => "info",
    };
    json!({
        "type": "issue",
        "check_name": rule_id(finding),
        "description": cut(&plain_message(finding), MAX_DESCRIPTION_CHARS, CUT_MARK),
        "severity": severity,
        "fingerprint": finding.id.simple().to_string(),
        // GitLab drops a report in which an issue has no path or no line.
        "location": {
            "path": required_path(finding),
            "lines": {"begin": finding.line.max(1), "end": finding.end_line.max(1)},
        },
    })
}
