//! Whether two reports in one file point at the same code.
//!
//! Line numbers say little once the code has changed. Where both rounds' diffs show the lines,
//! those decide.

use std::sync::LazyLock;

use regex::Regex;

use super::Report;
use crate::model::names::same_commit;
use crate::model::{FileLines, HunkLines};

/// An agent that points at one problem twice may be off by this many lines.
pub const NEAR_LINES: u32 = 5;
/// The same leeway, for finding a reported line again in a diff.
const NEAR_LINES_IN_DIFF: usize = 2;

/// The start of a function or a class, in the languages that have a keyword for it.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b(?:def|fn|func|fun|function|sub|class)\s+(?:\([^)]*\)\s*)?([\w$]+)";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PlaceComparison {
    /// They are on the same code, or on lines that are close.
    Close,
    /// The code may have moved, or it may be other code.
    Unknown,
    Different,
}

pub fn compare(new: &Report, old: &Report) -> PlaceComparison {
    // Line 0 means the whole file, which holds many places.
    if new.entry.line == 0 || old.entry.line == 0 {
        return PlaceComparison::Unknown;
    }
    let lines_apart = new.entry.line.abs_diff(old.entry.line);
    let is_same_commit = new.round == old.round
        || new.commit.zip(old.commit).is_some_and(|(new, old)| same_commit(new, old));
    let leeway =
        if is_same_commit && new.is_from_tool && old.is_from_tool { 0 } else { NEAR_LINES };
    let is_near = lines_apart <= leeway;
    if is_same_commit && !is_near {
        return PlaceComparison::Different;
    }
    if let (Some(new_lines), Some(old_lines)) = (new.lines, old.lines)
        && let Some(comparison) = compare_code(new, new_lines, old, old_lines, is_near)
    {
        return comparison;
    }
    if is_near { PlaceComparison::Close } else { PlaceComparison::Unknown }
}

/// `None` where the diffs do not tell.
fn compare_code(
    new: &Report,
    new_lines: &FileLines,
    old: &Report,
    old_lines: &FileLines,
    is_near: bool,
) -> Option<PlaceComparison> {
    let is_same = match (new_lines.find(new.entry.line), old_lines.find(old.entry.line)) {
        (Some((new_hunk, new_index)), Some((old_hunk, old_index))) => {
            let new = LineInHunk { hunk: new_hunk, index: new_index };
            new.is_same_code(&LineInHunk { hunk: old_hunk, index: old_index }, is_near)
        }
        // Neither change touches its line, so both are lines of the base.
        (None, None)
            if new_lines.old_line(new.entry.line) == old_lines.old_line(old.entry.line) =>
        {
            true
        }
        (None, None) => return None,
        // What another review's change touched is now part of the base.
        (None, Some(_)) if old.round.is_none() => return None,
        // What that review did not touch was there before it, and so is not this change's code.
        (Some(_), None) if old.round.is_none() => false,
        // One is in code that the change touches, and the other is not.
        _ if is_near => return None,
        _ => false,
    };
    Some(if is_same { PlaceComparison::Close } else { PlaceComparison::Different })
}

struct LineInHunk<'a> {
    hunk: &'a HunkLines,
    index: usize,
}

impl LineInHunk<'_> {
    fn is_same_code(&self, other: &Self, is_near: bool) -> bool {
        let functions = self.function().zip(other.function());
        if functions.is_some_and(|(one, another)| one != another) {
            return false;
        }
        let around_self = self.surroundings();
        let around_other = other.surroundings();
        if !around_other.contains(&self.text()) || !around_self.contains(&other.text()) {
            return false;
        }
        if is_near || functions.is_some() {
            return true;
        }
        // A line such as `cursor.execute(query)` can stand in many places, so its neighbours count.
        let shared = around_self.iter().filter(|line| around_other.contains(line)).count();
        shared == around_self.len().min(around_other.len())
    }

    fn text(&self) -> &str {
        self.hunk.lines[self.index].trim()
    }

    /// The line and its neighbours, as far as the hunk shows them.
    fn surroundings(&self) -> Vec<&str> {
        let start = self.index.saturating_sub(NEAR_LINES_IN_DIFF);
        let end = self.hunk.lines.len().min(self.index + NEAR_LINES_IN_DIFF + 1);
        self.hunk.lines[start..end].iter().map(|line| line.trim()).collect()
    }

    /// The name of the nearest definition above the line.
    fn function(&self) -> Option<&str> {
        let above = self.hunk.lines[..=self.index].iter().rev().chain([&self.hunk.heading]);
        let definition = above.filter_map(|line| DEFINITION.captures(line)).next()?;
        Some(definition.get(1)?.as_str())
    }
}
