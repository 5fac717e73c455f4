//! The ways of wording a finding that several formats share.

use super::markdown;
use crate::text::{cut, one_line, printable, repeats_title};
use crate::view::{FindingView, RoundFinding};

/// Ends a text that was shortened to stay inside another tool's limit.
pub const CUT_MARK: &str = "… (cut to fit)";

/// Where several reports share a description, none may crowd the others out of a format's limit.
const MAX_SHARED_REPORT_CHARS: usize = 2_000;
const MAX_OTHER_TITLE_CHARS: usize = 300;
pub const MAX_RULE_ID_CHARS: usize = 255;

/// Formats have one description for each finding, so it has to carry the other reports too.
pub fn add_other_reports_to_description(listed: &mut RoundFinding) {
    if listed.other_reports.is_empty() {
        return;
    }
    let shorten = |text: &str| cut(text, MAX_SHARED_REPORT_CHARS, CUT_MARK).into_owned();
    let finding = &mut listed.finding;
    let lead =
        if finding.description.is_empty() { finding.title.as_str() } else { &finding.description };
    let mut description = shorten(lead);
    for report in &listed.other_reports {
        let mut text = report.text();
        if !report.suggestion.is_empty() {
            text += &format!("\nSuggestion: {}", report.suggestion);
        }
        let text = shorten(&text);
        description += &format!("\n\nAlso, by {} ({}): {text}", report.agent, report.severity);
    }
    finding.description = description.into();
}

/// For lists that show only titles: a nested item for each other report, after a line break.
pub fn other_report_items(listed: &RoundFinding) -> String {
    let mut items = String::new();
    for report in &listed.other_reports {
        let title = markdown::inline(&cut(&report.title, MAX_OTHER_TITLE_CHARS, CUT_MARK));
        items += &format!("\n  - Also: {title}");
    }
    items
}

/// The Markdown that goes before a title: `**src/a.rs:10** — `, or nothing without a file.
pub fn place_prefix(finding: &FindingView) -> String {
    if finding.file.is_empty() {
        return String::new();
    }
    format!("**{}** — ", markdown::in_emphasis(&finding.place()))
}

/// For formats in which each finding must have a file. One with none gets the repository's top.
pub fn required_path(finding: &FindingView) -> &str {
    if finding.file.is_empty() { "." } else { &finding.file }
}

/// Agents have no rules, so each category stands as one.
pub fn rule_id(finding: &FindingView) -> String {
    let category = one_line(&finding.category.to_lowercase());
    if category.is_empty() {
        return "finding".into();
    }
    cut(&category, MAX_RULE_ID_CHARS, "…").into_owned()
}

/// Whether the description is worth showing below the title.
pub fn has_own_description(finding: &FindingView) -> bool {
    !finding.description.is_empty() && finding.description != finding.title
}

/// The title, the description and the suggestion as plain paragraphs, each said once.
pub fn plain_message(finding: &FindingView) -> String {
    let mut paragraphs = Vec::new();
    // Where the agent gave no title, the start of the description stands in for it.
    if !repeats_title(&finding.description, &finding.title) {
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
