//! A reviewer's verbose Markdown, and the sections of it that are about single findings.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use rustc_hash::FxHashMap;

use super::{decode, nul};
use crate::error::{Error, Result};
use crate::model::names::fold_local_id;
use crate::text::trim_leading_symbols;

struct Heading {
    level: HeadingLevel,
    /// The offset of its first `#`.
    start: usize,
    title: String,
}

/// The Markdown as it is stored. A stray NUL becomes U+FFFD, because PostgreSQL refuses it.
pub fn read(body: &[u8]) -> Result<String> {
    let markdown = decode::text(body).text;
    if nul::is_in_first_line(&markdown) {
        return Err(Error::invalid("", nul::ADVICE));
    }
    Ok(markdown.replace('\0', "\u{fffd}"))
}

/// Each `## S1: …` section by its folded id, up to the next heading of its level.
///
/// The first section of an id wins.
pub fn sections(markdown: &str) -> FxHashMap<String, &str> {
    let headings = headings(markdown);
    let mut sections = FxHashMap::default();
    for (index, heading) in headings.iter().enumerate() {
        let Some(id) = leading_id(&heading.title) else { continue };
        let next = headings[index + 1..].iter().find(|next| next.level <= heading.level);
        let end = next.map_or(markdown.len(), |next| next.start);
        let section = markdown[heading.start..end].trim_end();
        let without_rule = section.trim_end_matches("\n---").trim_end();
        sections.entry(fold_local_id(id)).or_insert(without_rule);
    }
    sections
}

fn headings(markdown: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut open_heading = None;
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match event {
            // An underlined heading is nearly always a paragraph above a `---` rule.
            Event::Start(Tag::Heading { level, .. }) if markdown[span.start..].starts_with('#') => {
                open_heading = Some(Heading { level, start: span.start, title: String::new() });
            }
            Event::Text(text) | Event::Code(text) => {
                if let Some(heading) = &mut open_heading {
                    heading.title.push_str(&text);
                }
            }
            Event::End(TagEnd::Heading(_)) => {
                if let Some(heading) = open_heading.take() {
                    headings.push(heading);
                }
            }
            _ => {}
        }
    }
    headings
}

/// The `S1` of `S1: …`, `Issue S1` or `Finding S1.`
fn leading_id(title: &str) -> Option<&str> {
    let title = trim_leading_symbols(title);
    let after_label = title.strip_prefix("Issue ").or_else(|| title.strip_prefix("Finding "));
    let first_word = after_label.unwrap_or(title).split([' ', ':']).next()?;
    if !first_word.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    Some(first_word.trim_end_matches('.'))
}
