//! The severity badges with which review bots open their comments on a pull request.

use std::sync::LazyLock;

use regex::Regex;

use super::draft::Rating;
use super::vocabulary::{self, pattern};
use crate::model::{Entry, Severity};
use crate::text::prefix;

/// A badge stands at the top of a comment, or under its title. Further down, it is a quotation.
const MAX_LINES_TO_BADGE: usize = 3;
const MAX_OPENING_BYTES: usize = 2_048;
const MAX_LABEL_BYTES: usize = 60;

/// `![P1 Badge](…)` or `<img alt="P1" …>`
static IMAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"!\[([^\]]*)\]\([^)]*\)|<img\s[^>]*?alt=["']([^"']*)["'][^>]*>"#));

/// `_Potential issue_ | _Major_`
static ROW_OF_LABELS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^_[^_]+_(?: *\| *_[^_]+_)*$"));

/// `**High Severity**` or `<sub>Severity: HIGH | Confidence: 0.9</sub>`
static SEVERITY_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\W*(?:(\w+) (?:severity|priority)\W*$|severity\W+(\w+)\W*(?:\||$))")
});

/// The tags that bots put around a badge, and their hidden markers.
static WRAPPER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</?(?:sub|sup|a|b|picture|source)(?:\s[^>]*)?>|<!--.*?-->"));

/// A heading, or a line that is all bold.
static TITLE_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:#{1,6} +(.+)|\*\*([^*]+)\*\*)$"));

struct Badge {
    severity: Severity,
    label: String,
    /// What else its line says.
    rest_of_line: String,
}

/// Takes the badge out of an entry's text, where it would make unrelated findings look alike.
pub fn take_rating(entry: &mut Entry) -> Option<Rating> {
    let (badge, text) = without_badge(&entry.description)?;
    entry.description = text.into();
    if entry.title.is_empty() {
        lift_title(entry);
    }
    Some(Rating::without_key(badge.severity, &badge.label))
}

fn without_badge(text: &str) -> Option<(Badge, String)> {
    let mut lines_left = MAX_LINES_TO_BADGE;
    let mut start = 0;
    for line in prefix(text, MAX_OPENING_BYTES).split_inclusive('\n') {
        let before = &text[..start];
        let after = &text[start + line.len()..];
        start += line.len();
        let bare_line = WRAPPER.replace_all(line, "");
        let bare_line = bare_line.trim();
        if bare_line.is_empty() {
            continue;
        }
        if lines_left == 0 || bare_line.starts_with("```") || bare_line.starts_with('>') {
            return None;
        }
        lines_left -= 1;
        if let Some(badge) = badge_in(bare_line) {
            let line_break = if line.ends_with('\n') { "\n" } else { "" };
            let rest = format!("{before}{}{line_break}{after}", badge.rest_of_line);
            let rest = if rest.trim().is_empty() { text } else { rest.trim() };
            return Some((badge, rest.to_owned()));
        }
    }
    None
}

fn badge_in(line: &str) -> Option<Badge> {
    if ROW_OF_LABELS.is_match(line) {
        return gravest(line.split('|'), String::new());
    }
    if let Some(found) = SEVERITY_LINE.captures(line) {
        let label = found.get(1).or(found.get(2))?.as_str();
        let rest_of_line = line.split_once('|').map_or("", |(_, rest)| rest.trim());
        return gravest([label].into_iter(), rest_of_line.to_owned());
    }
    let opens_with_image = IMAGE.find(line).is_some_and(|image| {
        !line[..image.start()].contains(|character: char| character.is_alphanumeric())
    });
    if !opens_with_image {
        return None;
    }
    let labels = IMAGE.captures_iter(line).filter_map(|image| image.get(1).or(image.get(2)));
    gravest(labels.map(|label| label.as_str()), IMAGE.replace_all(line, "").trim().to_owned())
}

/// A level beats a kind of remark, so `_Refactor suggestion_ | _Trivial_` is low.
fn gravest<'t>(labels: impl Iterator<Item = &'t str>, rest_of_line: String) -> Option<Badge> {
    let rated = labels.filter(|label| label.len() <= MAX_LABEL_BYTES).filter_map(|label| {
        let label = label.trim_matches(|character: char| !character.is_alphanumeric());
        let words = vocabulary::phrase(label);
        if words.iter().any(|word| word == "confidence" || word == "effort" || word == "value") {
            return None;
        }
        let is_level = words.iter().any(|word| vocabulary::bare_level(word).is_some());
        Some((is_level, vocabulary::severity(label)?, label))
    });
    let (_, severity, label) = rated.max()?;
    Some(Badge { severity, label: label.to_owned(), rest_of_line })
}

fn lift_title(entry: &mut Entry) {
    let (first_line, rest) = entry.description.split_once('\n').unwrap_or((&entry.description, ""));
    let Some(found) = TITLE_LINE.captures(first_line.trim()) else { return };
    let Some(title) = found.get(1).or(found.get(2)) else { return };
    entry.title = title.as_str().trim().into();
    entry.description = rest.trim().into();
}
