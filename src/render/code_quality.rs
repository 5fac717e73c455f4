//! Findings in the code-quality format: as JSON, and as inline comments.

use serde_json::{Value, json};

use super::finding_text::{CUT_MARK, has_own_description};
use super::markdown;
use crate::model::Severity;
use crate::text::{cut, printable};
use crate::view::{FindingView, RoundView};

/// The format has three levels in place of five severities.
#[derive(Clone, Copy, PartialEq)]
pub enum QualityLevel {
    Critical,
    Suggestion,
    Nit,
}

impl QualityLevel {
    pub fn of(finding: &FindingView) -> Self {
        match finding.severity {
            Severity::Critical | Severity::High => Self::Critical,
            Severity::Medium => Self::Suggestion,
            Severity::Low | Severity::Info => Self::Nit,
        }
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::Suggestion => "suggestion",
            Self::Nit => "nit",
        }
    }
}

pub fn findings(round: &RoundView) -> Value {
    round.open_findings().map(finding_json).collect()
}

fn finding_json(finding: &FindingView) -> Value {
    json!({
        "file": finding.file,
        "line": finding.line,
        "severity": QualityLevel::of(finding).as_str(),
        "category": finding.category,
        "message": finding.title,
        "why": finding.description,
    })
}

/// The comment on each open finding, at full length.
pub fn comments(round: &RoundView) -> String {
    let mut comments = Vec::new();
    for finding in round.open_findings() {
        comments.push(comment(finding, usize::MAX) + "\n");
    }
    comments.join("\n")
}

/// The title and the description are each cut to `max_chars`. That comes before they are escaped,
/// so that no cut leaves a code span open.
pub fn comment(finding: &FindingView, max_chars: usize) -> String {
    let title = markdown::inline(&shorten(&finding.title, max_chars));
    let mut comment = format!("{} {title}", label(finding));
    if has_own_description(finding) {
        comment += "\n\nWhy: ";
        comment += &markdown::block(&shorten(&finding.description, max_chars));
    }
    comment
}

fn shorten(text: &str, max_chars: usize) -> String {
    cut(&printable(text), max_chars, CUT_MARK).into_owned()
}

/// The level and the category, such as `**[critical | security]**`.
pub fn label(finding: &FindingView) -> String {
    let level = QualityLevel::of(finding).as_str();
    if finding.category.is_empty() {
        format!("**[{level}]**")
    } else {
        format!("**[{level} | {}]**", markdown::in_emphasis(&finding.category))
    }
}
