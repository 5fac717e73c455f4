//! Findings written as the inline comments and summary lists of the code-quality format.

use std::sync::LazyLock;

use regex::Regex;

use super::draft::{EntryDraft, Rating};
use super::location::{LineRange, Location};
use super::vocabulary::{self, pattern};
use crate::model::{Entry, Severity, Word};

/// Opens the hidden comment that marks a GitHub review as ours.
pub const REVIEW_MARKER: &str = "<!-- reviewdb";

/// `- **[nit | types]** **src/a.rs:10** — Title`, where category, file and line may be missing.
static LIST_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^- \*\*\[(?<severity>\w+)(?: \| (?<category>.*?))?\]\*\* ",
        r"(?:\*\*(?<file>.+?)(?::(?<line>[0-9]+))?\*\* — )?",
        r"(?<title>.*)$",
    ))
});

/// A code span, or punctuation after a backslash.
static CODE_OR_ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(`[^`]*`)|\\([[:punct:]])"));

/// Splits a description such as `**[nit | types]** Message.\n\nWhy: reason` into the entry's
/// fields, and gives its rating. Any other entry is left as it is.
pub fn split_inline_comment(entry: &mut Entry) -> Option<Rating> {
    if !entry.title.is_empty() {
        return None;
    }
    let (label, text) = entry.description.strip_prefix("**[")?.split_once("]** ")?;
    let (severity_word, category) = label.split_once(" | ").unwrap_or((label, ""));
    let (title, why) = text.split_once("\n\nWhy: ").unwrap_or((text, ""));
    let rating = Rating::without_key(vocabulary::bare_severity(severity_word)?, severity_word);
    entry.category = unescape(category);
    entry.title = unescape(title).into();
    entry.description = unescape(why).into();
    Some(rating)
}

/// Reads a line of our GitHub review's body, which lists the findings that could not go inline.
pub fn read_list_item(line: &str, pointer: &str) -> Option<EntryDraft> {
    let item = LIST_ITEM.captures(line)?;
    let severity_word = match &item["severity"] {
        "suggestion" => "medium",
        "nit" => "low",
        word => word,
    };
    let rating = Rating::without_key(Severity::parse(severity_word).ok()?, severity_word);

    let mut entry = Entry::blank(pointer.to_owned());
    entry.title = unescape(&item["title"]).into();
    if let Some(category) = item.name("category") {
        entry.category = unescape(category.as_str());
    }
    let file = item.name("file").map(|file| unescape(file.as_str()));
    let line = item.name("line").and_then(|line| line.as_str().parse().ok());
    Some(EntryDraft::new(entry, rating, Location { file, lines: line.map(LineRange::single) }))
}

/// Undoes what `render::markdown` does outside code spans.
fn unescape(text: &str) -> String {
    CODE_OR_ESCAPE.replace_all(text, "$1$2").replace("@\u{200b}", "@")
}
