//! What is said in a finding's thread on a pull request.
//!
//! Escaping at most doubles a text, so the limits here keep a comment under 65,536 characters.

use super::finding_text::{CUT_MARK, has_own_description};
use super::markdown;
use crate::model::{Status, names};
use crate::text::cut;
use crate::view::{HistoryEntry, RoundFinding};

const MAX_LINE_CHARS: usize = 300;
const MAX_DESCRIPTION_CHARS: usize = 6_000;
const MAX_SUGGESTION_CHARS: usize = 3_000;
/// A finding shows up to 20 other reports.
const MAX_OTHER_REPORT_CHARS: usize = 900;

const HOW_TO_DISMISS: &str = "To dismiss it, reply `/dismiss false-positive`, `/dismiss wont-fix` \
    or `/dismiss deferred`, and say why.";

pub fn opening(listed: &RoundFinding) -> String {
    let finding = &listed.finding;
    let mut label = finding.severity.to_string();
    if !finding.category.is_empty() {
        label += " | ";
        label += &markdown::in_emphasis(&cut(&finding.category, MAX_LINE_CHARS, "…"));
    }
    let mut paragraphs = vec![format!("**[{label}]** {}", line(&finding.title))];
    if has_own_description(finding) {
        paragraphs.push(block(&finding.description, MAX_DESCRIPTION_CHARS));
    }
    if !finding.suggestion.is_empty() {
        paragraphs
            .push(format!("**Suggestion:** {}", block(&finding.suggestion, MAX_SUGGESTION_CHARS)));
    }
    for report in &listed.other_reports {
        let text = format!("Also, by {} ({}): {}", report.agent, report.severity, report.text());
        paragraphs.push(block(&text, MAX_OTHER_REPORT_CHARS));
    }
    let agents = line(&finding.agents.join(", "));
    paragraphs.push(format!(
        "Reported by {agents}, as `{}`. {HOW_TO_DISMISS}",
        names::short_id(finding.id)
    ));
    paragraphs.join("\n\n")
}

/// The words of each report in a comment that holds an [`opening`].
pub fn reports_in(comment: &str) -> Vec<String> {
    let mut reports: Vec<String> = Vec::new();
    let mut is_in_report = false;
    for paragraph in comment.split("\n\n") {
        let labelled = paragraph.strip_prefix("**[").and_then(|rest| rest.split_once("]** "));
        let another = paragraph.strip_prefix("Also, by ").and_then(|rest| rest.split_once("): "));
        if let Some((_, words)) = labelled.or(another) {
            reports.push(words.to_owned());
            is_in_report = true;
        } else if paragraph.starts_with("**Suggestion:**") || paragraph.contains(HOW_TO_DISMISS) {
            is_in_report = false;
        } else if is_in_report && let Some(report) = reports.last_mut() {
            *report += &format!("\n{paragraph}");
        }
    }
    reports
}

/// `was_open` is for a finding that has become graver, or has gained a report.
pub fn open_again(listed: &RoundFinding, round: u32, was_open: bool) -> String {
    let news = if was_open { "There is more to it" } else { "Open again" };
    format!("**{news}** in round {round}.\n\n{}", opening(listed))
}

/// Says why a finding has the status that it has at the end of a round.
pub fn closing(status: Status, history: &[HistoryEntry], round: u32) -> String {
    let news = match status {
        Status::Dismissed => "Dismissed",
        Status::Absent => "No longer reported",
        Status::Fixed | Status::Open => "Fixed",
    };
    let Some(cause) = history.iter().rfind(|entry| entry.status == Some(status)) else {
        return format!("**{news}** in round {round}.");
    };
    let why = match (&cause.actor, cause.reason) {
        // A rule or a memory is named in the message, and a person's own dismissal needs no more.
        (Some(actor), Some(reason)) if cause.related.is_none() => {
            format!("{actor} says {}", reason.to_string().replace('_', "-"))
        }
        _ => cause.message.trim_start_matches(&format!("{}: ", cause.kind)).to_owned(),
    };
    let mut text = format!("**{news}** in round {}: {}.", cause.round, line(&why));
    if let Some(comment) = &cause.comment {
        text += &format!("\n\n> {}", markdown::leading(&cut(comment, MAX_DESCRIPTION_CHARS, "…")));
    }
    text
}

pub fn duplicate(short_id: &str) -> String {
    format!("**Merged:** this is the same problem as `{short_id}`, which has its own thread.")
}

pub fn withdrawn(round: u32) -> String {
    format!("**Withdrawn:** no result that counts in round {round} reports it.")
}

fn line(text: &str) -> String {
    markdown::inline(&cut(text, MAX_LINE_CHARS, "…"))
}

/// GitHub would offer to commit a `suggestion` block, in place of lines that may be others than
/// the agent meant.
fn block(text: &str, max_chars: usize) -> String {
    markdown::block(&cut(text, max_chars, CUT_MARK)).replace("```suggestion", "```")
}
