//! Findings written as the inline comments and summary lists of the code-quality format.

use std::sync::LazyLock;

use regex::Regex;

use super::entry::{Draft, Rating};
use super::location::{Lines, Place};
use crate::model::{Entry, Severity, Word};

/// Opens the hidden comment that marks a GitHub review as ours.
pub const REVIEW_MARKER: &str = "<!-- reviewdb";

/// Splits `**[nit | types]** Message.\n\nWhy: reason` into the entry's fields, and gives the severity word.
pub fn read_inline(entry: &mut Entry) -> Option<String> {
    let (label, text) = entry
        .description
        .strip_prefix("**[")
        .filter(|_| entry.title.is_empty())?
        .split_once("]** ")?;
    let (severity, category) = label.split_once(" | ").unwrap_or((label, ""));
    let (title, why) = text.split_once("\n\nWhy: ").unwrap_or((text, ""));
    let severity = super::vocabulary::bare_severity(severity).map(|_| severity.to_owned())?;
    (entry.category, entry.title, entry.description) =
        (unescape(category), unescape(title), unescape(why));
    Some(severity)
}

/// The findings that the body of our GitHub review lists because they could not go inline.
pub fn listed_in<'a>(body: &'a str, pointer: &'a str) -> impl Iterator<Item = Draft> + 'a {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^- \*\*\[(\w+)(?: \| (.*?))?\]\*\* (?:\*\*(.+?)(?::([0-9]+))?\*\* — )?(.*)$")
            .expect("a valid pattern")
    });
    body.lines().filter_map(move |line| {
        let item = ITEM.captures(line)?;
        let part = |group| item.get(group).map(|found| unescape(found.as_str()));
        let word = match &item[1] {
            "suggestion" => "medium",
            "nit" => "low",
            word => word,
        };
        let severity = Severity::parse(word).ok()?;
        let entry = Entry {
            category: part(2).unwrap_or_default(),
            title: part(5)?,
            ..Entry::at(pointer.to_owned())
        };
        let lines = part(4)
            .and_then(|line| line.parse().ok())
            .map(|line| Lines { first: line, last: line });
        let rating = Rating::Known { severity, key: String::new(), word: word.to_owned() };
        Some(Draft::new(entry, rating, Place { file: part(3), lines }))
    })
}

/// Undoes what `render::markdown` does outside code spans.
fn unescape(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(`[^`]*`)|\\([[:punct:]])").expect("a valid pattern"));
    ESCAPE.replace_all(text, "$1$2").replace("@\u{200b}", "@")
}
