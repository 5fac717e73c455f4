//! A round's summary in Markdown, laid out as the code-quality format has it.
//!
//! The body of a GitHub review shares its header, remark and footer.

use std::collections::BTreeSet;

use super::code_quality::QualityLevel;
use super::finding_text::{other_report_items, place_prefix};
use super::markdown;
use crate::model::names::is_number;
use crate::model::{Outcome, ReviewHeader, Status, Verdict};
use crate::text::cut;
use crate::view::{RoundFinding, RoundView};

/// The review's title and the footer are cut, so that neither can crowd out the rest of a comment.
const MAX_LINE_CHARS: usize = 500;
const MAX_REASONS: usize = 10;
const MAX_REASON_CHARS: usize = 300;

const SECTIONS: [(QualityLevel, &str); 3] = [
    (QualityLevel::Critical, "Critical Issues"),
    (QualityLevel::Suggestion, "Key Suggestions"),
    (QualityLevel::Nit, "Nits"),
];

pub fn summary(review: &ReviewHeader, round: &RoundView) -> String {
    let mut paragraphs = vec![header(review, round)];
    if let Some(remark) = remark(round) {
        paragraphs.push(remark);
    }
    for (level, heading) in SECTIONS {
        let items: Vec<_> = open_findings_of_level(round, level).map(list_item).collect();
        if !items.is_empty() {
            paragraphs.push(format!("### {heading}\n{}", items.join("\n")));
        }
    }
    if let Some(footer) = footer(round) {
        paragraphs.push(footer);
    }
    paragraphs.join("\n\n") + "\n"
}

fn open_findings_of_level(
    round: &RoundView,
    level: QualityLevel,
) -> impl Iterator<Item = &RoundFinding> {
    round.findings.iter().filter(move |RoundFinding { finding, .. }| {
        finding.status == Status::Open && QualityLevel::of(finding) == level
    })
}

fn list_item(listed: &RoundFinding) -> String {
    let finding = &listed.finding;
    let mut item = String::from("- ");
    // The format lists suggestions without their places.
    if finding.file.is_empty() || QualityLevel::of(finding) == QualityLevel::Suggestion {
        item += &markdown::leading(&finding.title);
    } else {
        item += &place_prefix(finding);
        item += &markdown::inline(&finding.title);
    }
    if !finding.category.is_empty() {
        item += &format!(" ({})", markdown::inline(&finding.category));
    }
    item + &other_report_items(listed)
}

/// The heading and the two lines below it.
pub fn header(review: &ReviewHeader, round: &RoundView) -> String {
    let mut subject = if is_number(&review.name) {
        format!("#{}", review.name)
    } else {
        markdown::inline(&review.name)
    };
    if let Some(title) = &review.title {
        subject += " — ";
        subject += &markdown::inline(&cut(title, MAX_LINE_CHARS, "…"));
    }
    let files = count_files(round);
    let findings = describe_counts(round);
    format!(
        "## Code Review Summary\n\n\
         **PR:** {subject}\n\
         **Files reviewed:** {files} | **Findings:** {findings}"
    )
}

/// Where the round does not say which files were reviewed, those with open findings stand in.
fn count_files(round: &RoundView) -> usize {
    if let Some(files) = &round.files {
        return files.len();
    }
    let mut files = BTreeSet::new();
    for finding in round.open_findings() {
        if !finding.file.is_empty() {
            files.insert(&finding.file);
        }
    }
    files.len()
}

fn describe_counts(round: &RoundView) -> String {
    if round.open_findings().next().is_none() {
        return "0".into();
    }
    let critical = open_findings_of_level(round, QualityLevel::Critical).count();
    let suggestions = open_findings_of_level(round, QualityLevel::Suggestion).count();
    let nits = open_findings_of_level(round, QualityLevel::Nit).count();
    format!("{critical} critical, {suggestions} suggestions, {nits} nits")
}

/// What to say where a list of findings would not tell the truth by itself.
pub fn remark(round: &RoundView) -> Option<String> {
    let outcome = &round.summary.outcome;
    if !outcome.complete {
        return Some(format!("This review is incomplete: {}.", list_reasons(outcome)));
    }
    if round.open_findings().next().is_some() {
        return None;
    }
    if outcome.verdict == Verdict::Approved {
        return Some("No issues found. Looks good!".into());
    }
    let reasons = list_reasons(outcome);
    Some(format!("No finding is open, but the verdict is {}: {reasons}.", outcome.verdict))
}

fn list_reasons(outcome: &Outcome) -> String {
    let mut messages = Vec::new();
    for reason in outcome.reasons.iter().take(MAX_REASONS) {
        messages.push(markdown::inline(&cut(&reason.message, MAX_REASON_CHARS, "…")));
    }
    messages.join("; ")
}

/// `None` where the project's settings have an empty footer.
pub fn footer(round: &RoundView) -> Option<String> {
    let text = markdown::inline(&cut(&round.settings.footer, MAX_LINE_CHARS, "…"));
    if text.is_empty() { None } else { Some(format!("---\n*{text}*")) }
}
