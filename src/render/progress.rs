//! A pull request's summary: the verdict, its way out, and what has changed since the round before.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::finding_text::{CUT_MARK, has_own_description, other_report_items, place_prefix};
use super::markdown;
use crate::model::{Outcome, Status, Word, names};
use crate::text::{count, cut};
use crate::view::{Progress, RoundFinding, RoundView};

/// GitHub takes 65,536 characters. The rest is for the marker, the headings and the last line.
const MAX_BYTES: usize = 64_000;
const MAX_REASONS: usize = 10;
const MAX_LINE_CHARS: usize = 300;
const MAX_DETAIL_CHARS: usize = 1_000;
const SHORT_COMMIT_CHARS: usize = 7;

/// The findings that have a thread, each with its address if that is known.
pub type Threads<'a> = BTreeMap<Uuid, Option<&'a str>>;

pub fn summary(round: &RoundView, before: Option<&RoundView>, threads: &Threads) -> String {
    let before = before.iter().flat_map(|round| &round.findings);
    let before: BTreeMap<_, _> = before.map(|it| (it.finding.id, it.finding.status)).collect();
    let mut listed = Vec::new();
    for in_round in &round.findings {
        let finding = &in_round.finding;
        let section = Progress::of(finding.status, before.get(&finding.id).copied());
        listed.extend(section.map(|section| (section, in_round)));
    }
    // Where not all fit, those that hold the change back are kept first, and then the open ones.
    listed.sort_by_key(|(_, it)| (!it.holds_back, it.finding.status != Status::Open));

    let mut text = verdict(round);
    let mut used_bytes = text.len();
    let mut sections = BTreeMap::<Progress, (usize, String)>::new();
    let mut left_out = 0;
    for (section, in_round) in listed {
        let (total, items) = sections.entry(section).or_default();
        *total += 1;
        let item = item(in_round, threads);
        used_bytes += item.len();
        if used_bytes <= MAX_BYTES {
            items.push_str(&item);
        } else {
            left_out += 1;
        }
    }
    for (section, (total, items)) in sections {
        text += &format!("\n\n### {} ({total})\n{items}", section.heading());
    }
    if left_out > 0 {
        let left_out = count(left_out, "more finding");
        text += &format!("\n\n{left_out} left out to fit GitHub's limit. See `reviewdb findings`.");
    }
    if round.open_findings().next().is_some() {
        text += "\n\nTo dismiss a finding, reply as its thread says, or run `reviewdb dismiss`.";
    }
    text
}

fn verdict(round: &RoundView) -> String {
    let Outcome { verdict, complete, reasons, .. } = &round.summary.outcome;
    let incomplete = if *complete { "" } else { ", incomplete" };
    let commit = round.summary.commit.as_deref().unwrap_or_default();
    let mut text = format!(
        "## reviewdb: {verdict}{incomplete}\n\nRound {}, of commit {}.\n",
        round.summary.number,
        markdown::inline(&cut(commit, SHORT_COMMIT_CHARS, "")),
    );
    for reason in reasons.iter().take(MAX_REASONS) {
        text += &format!("\n- {}", markdown::leading(&cut(&reason.message, MAX_LINE_CHARS, "…")));
        if let Some(way_out) = &reason.way_out {
            text += &format!("\n  - Way out: {}", line(way_out, MAX_LINE_CHARS));
        }
    }
    if reasons.len() > MAX_REASONS {
        text += &format!("\n- {}", count(reasons.len() - MAX_REASONS, "more reason"));
    }
    text
}

/// One item of a list, with the line break before it.
fn item(listed: &RoundFinding, threads: &Threads) -> String {
    let finding = &listed.finding;
    let thread = threads.get(&finding.id);
    let id = format!("`{}`", names::short_id(finding.id));
    let mut notes = vec![match thread.copied().flatten() {
        Some(address) => format!("[{id}]({address})"),
        None => id,
    }];
    if listed.holds_back {
        notes.push("holds the change back".into());
    }
    if finding.status == Status::Absent {
        notes.push("no longer reported".into());
    }
    notes.extend(finding.reason.map(|reason| reason.as_str().replace('_', "-")));
    let title = line(&finding.title, MAX_LINE_CHARS);
    let place = place_prefix(finding);
    let mut item = format!("\n- **[{}]** {place}{title} ({})", finding.severity, notes.join(", "));
    if finding.status != Status::Open {
        return item;
    }
    // With no thread, this is the only place that gives its words.
    if thread.is_none() && has_own_description(finding) {
        item += &format!("\n  - Why: {}", line(&finding.description, MAX_DETAIL_CHARS));
    }
    if thread.is_none() && !finding.suggestion.is_empty() {
        item += &format!("\n  - Suggestion: {}", line(&finding.suggestion, MAX_DETAIL_CHARS));
    }
    item + &other_report_items(listed)
}

fn line(text: &str, max_chars: usize) -> String {
    markdown::inline(&cut(text, max_chars, CUT_MARK))
}
