//! The code-quality format: its findings, its inline comments and its summary.

use serde_json::{Value, json};

use super::markdown::{block, in_emphasis, inline, leading};
use crate::model::names::is_number;
use crate::model::{Review, Severity, Verdict};
use crate::text::{cut, printable};
use crate::view::{FindingView, RoundView};

/// Room for a title, so that no heading can crowd out the rest of a comment.
const TITLE_CHARS: usize = 500;

pub fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "critical",
        Severity::Medium => "suggestion",
        Severity::Low | Severity::Info => "nit",
    }
}

pub fn findings(round: &RoundView) -> Value {
    let entry = |finding: &FindingView| {
        let FindingView { file, line, category, title, description, .. } = finding;
        json!({"file": file, "line": line, "severity": level(finding.severity), "category": category, "message": title, "why": description})
    };
    round.open_findings().map(entry).collect()
}

/// `**[critical | security]**`
pub fn label(level: &str, category: &str) -> String {
    if category.is_empty() {
        format!("**[{level}]**")
    } else {
        format!("**[{level} | {}]**", in_emphasis(category))
    }
}

/// `**src/a.rs:10** — `, or nothing without a file.
pub fn place(finding: &FindingView) -> String {
    if finding.file.is_empty() {
        String::new()
    } else {
        format!("**{}** — ", in_emphasis(&finding.place()))
    }
}

/// Title and description are each cut to `most` characters before they are escaped, so that no cut opens a code span.
pub fn comment(finding: &FindingView, most: usize) -> String {
    let fit = |text: &str| cut(&printable(text), most, "… (cut to fit)").into_owned();
    let heading = format!(
        "{} {}",
        label(level(finding.severity), &finding.category),
        inline(&fit(&finding.title))
    );
    if finding.description.is_empty() || finding.description == finding.title {
        return heading;
    }
    format!("{heading}\n\nWhy: {}", block(&fit(&finding.description)))
}

pub fn comments(round: &RoundView) -> String {
    round
        .open_findings()
        .map(|finding| comment(finding, usize::MAX) + "\n")
        .collect::<Vec<_>>()
        .join("\n")
}

/// The heading and the two lines below it.
pub fn header(review: &Review, round: &RoundView) -> String {
    let open = round.open_findings();
    let named = || {
        open.clone()
            .map(|finding| &finding.file)
            .filter(|file| !file.is_empty())
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    let files = round.files.as_ref().map_or_else(named, Vec::len);
    let count = |wanted| open.clone().filter(|finding| level(finding.severity) == wanted).count();
    let counts = match open.clone().next() {
        Some(_) => {
            format!(
                "{} critical, {} suggestions, {} nits",
                count("critical"),
                count("suggestion"),
                count("nit")
            )
        }
        None => "0".into(),
    };
    let name =
        if is_number(&review.name) { format!("#{}", review.name) } else { inline(&review.name) };
    let title = review
        .title
        .as_ref()
        .map(|title| format!(" — {}", inline(&cut(title, TITLE_CHARS, "…"))))
        .unwrap_or_default();
    format!(
        "## Code Review Summary\n\n**PR:** {name}{title}\n**Files reviewed:** {files} | **Findings:** {counts}"
    )
}

/// What to say where a list of findings would not tell the truth by itself.
pub fn remark(round: &RoundView) -> Option<String> {
    const MOST_REASONS: usize = 10;
    let (outcome, is_empty) = (&round.summary.outcome, round.open_findings().next().is_none());
    let reasons: Vec<_> = outcome
        .reasons
        .iter()
        .take(MOST_REASONS)
        .map(|reason| inline(&cut(&reason.message, 300, "…")))
        .collect();
    match (outcome.complete, is_empty, outcome.verdict) {
        (false, ..) => Some(format!("This review is incomplete: {}.", reasons.join("; "))),
        (true, true, Verdict::Approved) => Some("No issues found. Looks good!".into()),
        (true, true, verdict) => Some(format!(
            "No finding is open, but the verdict is {verdict}: {}.",
            reasons.join("; ")
        )),
        (true, false, _) => None,
    }
}

pub fn footer(round: &RoundView) -> Option<String> {
    let footer = inline(&cut(&round.settings.footer, TITLE_CHARS, "…"));
    (!footer.is_empty()).then(|| format!("---\n*{footer}*"))
}

pub fn summary(review: &Review, round: &RoundView) -> String {
    let mut parts = vec![header(review, round)];
    parts.extend(remark(round));
    for (heading, wanted) in
        [("Critical Issues", "critical"), ("Key Suggestions", "suggestion"), ("Nits", "nit")]
    {
        let item = |finding: &FindingView| {
            let place = if wanted == "suggestion" { String::new() } else { place(finding) };
            let message =
                if place.is_empty() { leading(&finding.title) } else { inline(&finding.title) };
            let category = if finding.category.is_empty() {
                String::new()
            } else {
                format!(" ({})", inline(&finding.category))
            };
            format!("\n- {place}{message}{category}")
        };
        let items: String = round
            .open_findings()
            .filter(|finding| level(finding.severity) == wanted)
            .map(item)
            .collect();
        parts.extend((!items.is_empty()).then(|| format!("### {heading}{items}")));
    }
    parts.extend(footer(round));
    parts.join("\n\n") + "\n"
}
