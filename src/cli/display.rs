//! Lays text out for a person: wrapped to the terminal, and in colour where that is wanted.
//!
//! Others' text is made printable before it is styled, so only our own escape codes get through.

use std::io;

use console::{Alignment, Style, Term, measure_text_width, pad_str};
use uuid::Uuid;

use super::terminal;
use crate::client::short_id;
use crate::model::{Severity, Status, Verdict};
use crate::text::{cut, one_line, printable};
use crate::view::{FindingView, RoundSummary};

/// From this width on, a finding's title stands beside its place, and not below it.
const WIDE_COLUMNS: usize = 100;
/// A longer place would leave the titles of all the others no room.
const MAX_PLACE_COLUMNS: usize = 44;

/// `None` where the output is no terminal, and so is not wrapped.
fn columns() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

pub fn styled(style: Style, text: &str) -> String {
    style.apply_to(one_line(text)).to_string()
}

pub fn bold(text: &str) -> String {
    styled(Style::new().bold(), text)
}

pub fn dim(text: &str) -> String {
    styled(Style::new().dim(), text)
}

pub fn id(id: Uuid) -> String {
    styled(Style::new().cyan(), &short_id::of(id))
}

pub fn severity(severity: Severity) -> String {
    let style = match severity {
        Severity::Critical => Style::new().red().bold(),
        Severity::High => Style::new().red(),
        Severity::Medium => Style::new().yellow(),
        Severity::Low | Severity::Info => Style::new(),
    };
    styled(style, &severity.to_string())
}

pub fn status(status: Status) -> String {
    let style = match status {
        Status::Open => Style::new().bold(),
        Status::Fixed => Style::new().green(),
        Status::Absent | Status::Dismissed => Style::new().dim(),
    };
    styled(style, &status.to_string())
}

pub fn verdict(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Approved => Style::new().green(),
        Verdict::ChangesNeeded => Style::new().yellow(),
        Verdict::Blocking => Style::new().red(),
    };
    styled(style.bold(), &verdict.to_string())
}

pub fn round(round: &RoundSummary) -> String {
    let incomplete = if round.outcome.complete { "" } else { " (incomplete)" };
    format!("Round {}: {}{incomplete}", round.number, verdict(round.outcome.verdict))
}

/// Prints a line that is already safe. Where it wraps, it goes on below the end of `lead`.
pub fn line(lead: &str, text: &str) -> io::Result<()> {
    let Some(columns) = columns() else { return terminal::print(&format!("{lead}{text}\n")) };
    let indent = " ".repeat(measure_text_width(lead));
    let options = textwrap::Options::new(columns)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    terminal::print(&(textwrap::fill(text, options) + "\n"))
}

/// Prints others' text of many lines behind a bar, so that none of them passes for one of ours.
pub fn quotation(text: &str) -> io::Result<()> {
    for own_line in printable(text.trim_end()).lines() {
        let own_line = own_line.replace('\t', "    ");
        let room = columns().map_or(usize::MAX, |columns| columns.saturating_sub(4).max(1));
        for piece in textwrap::wrap(&own_line, room) {
            terminal::print(&format!("  {} {piece}\n", dim("│")))?;
        }
    }
    Ok(())
}

pub fn heading(text: &str) -> io::Result<()> {
    terminal::print("\n")?;
    line("", &bold(text))
}

pub fn padded(text: &str, columns: usize) -> String {
    pad_str(text, columns, Alignment::Left, None).into_owned()
}

/// Prints findings in columns. In a pipe, each is one line of fields with tabs between.
pub fn findings(findings: &[&FindingView]) -> io::Result<()> {
    let Some(columns) = columns() else { return findings.iter().try_for_each(|it| fields(it)) };
    let shows_status = findings.iter().any(|finding| finding.status != Status::Open);
    let shows_review = findings.iter().any(|finding| finding.review != findings[0].review);
    let places = findings.iter().map(|finding| measure_text_width(&finding.place()));
    let place_columns = places.filter(|&it| it <= MAX_PLACE_COLUMNS).max().unwrap_or_default();
    for finding in findings {
        let id = id(finding.id);
        let mut lead = format!("{id}  {}  ", padded(&severity(finding.severity), "critical".len()));
        if shows_status {
            lead += &format!("{}  ", padded(&status(finding.status), "dismissed".len()));
        }
        let mut about = finding.agents.join(", ");
        if shows_review {
            about += &format!("; review {}", finding.review);
        }
        let title = one_line(&cut(&finding.title, terminal::MAX_TITLE_CHARS, "…"));
        let title = format!("{title} {}", dim(&format!("({about})")));
        let place = one_line(&finding.place());
        if columns >= WIDE_COLUMNS && measure_text_width(&place) <= place_columns {
            line(&format!("{lead}{}  ", padded(&place, place_columns)), &title)?;
        } else if measure_text_width(&lead) + measure_text_width(&place) <= columns {
            line(&lead, &place)?;
            line("  ", &title)?;
        } else {
            line("", lead.trim_end())?;
            line("  ", &place)?;
            line("  ", &title)?;
        }
    }
    Ok(())
}

fn fields(finding: &FindingView) -> io::Result<()> {
    let fields = [
        short_id::of(finding.id),
        finding.severity.to_string(),
        finding.status.to_string(),
        finding.place(),
        finding.title.clone(),
        finding.agents.join(","),
        finding.review.clone(),
    ];
    let fields = fields.map(|field| one_line(&field).replace('\t', " "));
    terminal::print(&(fields.join("\t") + "\n"))
}
