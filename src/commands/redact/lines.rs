//! Finds a text of several lines, with either line ending, and also where it stands in a diff.

use std::ops::Range;

/// How many lines of a diff's other side may stand between two lines of the text.
const MAX_SKIPPED_LINES: usize = 1_000;

/// Where `wanted` is in `text`. In a diff each line has its own range, so that the signs stay.
pub fn find(wanted: &str, text: &str) -> Vec<Range<usize>> {
    let Some((first_line, later_lines)) = wanted.split_once('\n') else {
        let starts = memchr::memmem::find_iter(text.as_bytes(), wanted);
        return starts.map(|start| start..start + wanted.len()).collect();
    };
    let first_line = without_ending(first_line);
    let mut ranges = Vec::new();
    for newline in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let Some(head) = without_ending(&text[..newline]).strip_suffix(first_line) else {
            continue;
        };
        let start = head.len();
        if let Some(found) = follow(later_lines, text, newline + 1, Layout::Plain)
            && let Some(last) = found.last()
        {
            ranges.push(start..last.end);
            continue;
        }
        for side in [Layout::OldSideOfDiff, Layout::NewSideOfDiff] {
            if let Some(found) = follow(later_lines, text, newline + 1, side) {
                ranges.push(start..start + first_line.len());
                ranges.extend(found.into_iter().filter(|range| !range.is_empty()));
            }
        }
    }
    ranges
}

#[derive(Clone, Copy)]
enum Layout {
    Plain,
    OldSideOfDiff,
    NewSideOfDiff,
}

impl Layout {
    /// A line without its sign, or `None` where it belongs to the other side or to neither.
    fn content(self, line: &str) -> Option<&str> {
        match self {
            Self::Plain => Some(line),
            // Some tools leave out the space before an empty line.
            _ if without_ending(line).is_empty() => Some(line),
            Self::OldSideOfDiff => line.strip_prefix([' ', '-']),
            Self::NewSideOfDiff => line.strip_prefix([' ', '+']),
        }
    }
}

/// The range of each wanted line, where they all follow from `offset` on.
fn follow(
    wanted: &str,
    text: &str,
    mut offset: usize,
    layout: Layout,
) -> Option<Vec<Range<usize>>> {
    let mut wanted_lines = wanted.split('\n').map(without_ending).peekable();
    let mut ranges = Vec::new();
    let mut skipped = 0;
    for line in text[offset..].split_inclusive('\n') {
        offset += line.len();
        let Some(content) = layout.content(line) else {
            skipped += 1;
            if skipped > MAX_SKIPPED_LINES {
                return None;
            }
            continue;
        };
        let wanted_line = wanted_lines.next()?;
        let rest = content.strip_prefix(wanted_line)?;
        ranges.push(offset - content.len()..offset - rest.len());
        if wanted_lines.peek().is_none() {
            return Some(ranges);
        }
        if !without_ending(rest).is_empty() {
            return None;
        }
    }
    None
}

fn without_ending(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.trim_end_matches('\r')
}
