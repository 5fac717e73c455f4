//! Tables of findings. Tables of passed checks and of counts look alike, so the columns decide.

use super::blocks::Block;
use super::fields::{self, Field};
use super::finding::Candidate;
use super::{all_clear, rating};

/// Each row with what it says, or nothing where the table is not one of findings.
pub fn rows(table: &Block, is_among_findings: bool) -> Vec<(&Block, Candidate)> {
    let Some((header, rows)) = table.children.split_first() else { return Vec::new() };
    let columns: Vec<_> = header.children.iter().map(|cell| column(&cell.text)).collect();
    let has = |field| columns.contains(&Some(field));
    let has_text = has(Field::Title) || has(Field::Description);
    let is_of_findings = if is_among_findings {
        has_text || (has(Field::Id) && has(Field::Status))
    } else {
        has_text && has(Field::Severity)
    };
    if !is_of_findings {
        return Vec::new();
    }
    let title_column =
        columns.iter().position(|&it| matches!(it, Some(Field::Title | Field::Description)));
    let mut found = Vec::new();
    for row in rows {
        let mut candidate = Candidate::default();
        let mut title = "";
        for (index, (cell, &column)) in row.children.iter().zip(&columns).enumerate() {
            let text = cell.text.trim();
            if cell.is_struck {
                candidate.claim = Some(crate::model::Claim::Fixed);
            } else if Some(index) == title_column {
                title = text;
            } else if header.children.get(index).is_some_and(is_of_numbers) {
                candidate.number = text.parse().ok();
            } else if let Some(field) = column {
                candidate.read_field(field, text);
            } else if rating::is_only_a_rating(text) && !has(Field::Severity) {
                candidate.severity = candidate.severity.or(rating::of_section(text));
            }
        }
        if all_clear::opens_with_none(title) {
            continue;
        }
        candidate.read_title(title, title);
        let description = candidate.description.clone();
        candidate.find_place(title, &description);
        // A count, or a dash for "none", is no finding.
        if title.contains(char::is_alphabetic) || candidate.is_settled() {
            found.push((row, candidate));
        }
    }
    found
}

fn is_of_numbers(header: &Block) -> bool {
    ["#", "No", "No."].contains(&header.text.trim())
}

/// A header may hold two names, as `Issue / Impact` does.
fn column(header: &str) -> Option<Field> {
    if header.trim().eq_ignore_ascii_case("summary") {
        return Some(Field::Description);
    }
    fields::named(header).or_else(|| header.split(['/', '(', '&', ' ']).find_map(fields::named))
}

/// A table with no column for a problem, or with no row, is of checks or of facts.
pub fn may_hold_findings(table: &Block) -> bool {
    let Some((header, rows)) = table.children.split_first() else { return false };
    let is_empty = |row: &Block| {
        row.children.first().is_some_and(|cell| all_clear::opens_with_none(&cell.text))
    };
    let is_of_problems = |cell: &Block| {
        matches!(
            column(&cell.text),
            Some(Field::Title | Field::Severity | Field::File | Field::Line | Field::Suggestion)
        )
    };
    header.children.iter().any(is_of_problems) && !rows.iter().all(is_empty)
}
