//! Narrows a hunk to the lines that `git diff` and GitHub show by default.

use diffy::{Hunk, Line};

const CONTEXT_LINES: usize = 3;

/// The first and last line of each part that is shown, on the new side. The hunk must have lines
/// there.
pub fn shown_ranges(hunk: &Hunk<[u8]>) -> Vec<(usize, usize)> {
    let first_line = hunk.new_range().start();
    let last_line = first_line.saturating_add(hunk.new_range().len() - 1);
    let mut ranges: Vec<(usize, usize)> = Vec::new();
    let mut next_line = first_line;
    for line in hunk.lines() {
        let first = next_line.saturating_sub(CONTEXT_LINES).max(first_line);
        if !matches!(line, Line::Delete(_)) {
            next_line = next_line.saturating_add(1);
        }
        if matches!(line, Line::Context(_)) {
            continue;
        }
        let last = next_line.saturating_add(CONTEXT_LINES - 1).min(last_line);
        match ranges.last_mut() {
            // Git joins two changes whose context touches.
            Some((_, previous_last)) if first <= previous_last.saturating_add(1) => {
                *previous_last = last;
            }
            _ => ranges.push((first, last)),
        }
    }
    ranges
}
