//! The ways of wording a finding that several formats share.

use super::markdown;
use crate::text::printable;
use crate::view::FindingView;

/// Ends a text that was shortened to stay inside another tool's limit.
pub const CUT_MARK: &str = "… (cut to fit)";

/// The Markdown that goes before a title: `**src/a.rs:10** — `, or nothing without a file.
pub fn place_prefix(finding: &FindingView) -> String {
    if finding.file.is_empty() {
        return String::new();
    }
    format!("**{}** — ", markdown::in_emphasis(&finding.place()))
}

/// Whether the description is worth showing below the title.
pub fn has_own_description(finding: &FindingView) -> bool {
    !finding.description.is_empty() && finding.description != finding.title
}

/// The title, the description and the suggestion as plain paragraphs, each said once.
pub fn plain_message(finding: &FindingView) -> String {
    let mut paragraphs = Vec::new();
    // Where the agent gave no title, the start of the description stands in for it.
    if !finding.description.starts_with(finding.title.trim_end_matches('…')) {
        paragraphs.push(finding.title.as_str());
    }
    if !finding.description.is_empty() {
        paragraphs.push(&finding.description);
    }
    let suggestion = format!("Suggestion: {}", finding.suggestion);
    if !finding.suggestion.is_empty() {
        paragraphs.push(&suggestion);
    }
    if paragraphs.is_empty() {
        return "No description was given.".into();
    }
    printable(&paragraphs.join("\n\n")).into_owned()
}
