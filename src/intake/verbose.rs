//! The sections of a reviewer's verbose Markdown.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use rustc_hash::FxHashMap;

use crate::model::names::fold_local_id;

/// Each `## S1: …` section by its folded id, up to the next heading of its level. The first of an id wins.
pub fn sections(markdown: &str) -> FxHashMap<String, &str> {
    let mut headings = Vec::new();
    let mut is_inside = false;
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match event {
            // An underlined heading is nearly always a paragraph above a `---` rule.
            Event::Start(Tag::Heading { level, .. }) if markdown[span.start..].starts_with('#') => {
                headings.push((level, span.start, String::new()));
                is_inside = true;
            }
            Event::End(TagEnd::Heading(_)) => is_inside = false,
            Event::Text(text) | Event::Code(text) if is_inside => {
                headings.last_mut().into_iter().for_each(|last| last.2.push_str(&text))
            }
            _ => {}
        }
    }
    let mut sections = FxHashMap::default();
    for (at, (level, start, title)) in headings.iter().enumerate() {
        let Some(id) = leading_id(title) else { continue };
        let end = headings[at + 1..]
            .iter()
            .find(|(next, ..)| next <= level)
            .map_or(markdown.len(), |next| next.1);
        sections
            .entry(fold_local_id(id))
            .or_insert(markdown[*start..end].trim_end().trim_end_matches("\n---").trim_end());
    }
    sections
}

fn leading_id(title: &str) -> Option<&str> {
    let title = title.trim_start_matches(|c: char| !c.is_alphanumeric());
    let title =
        ["Issue ", "Finding "].iter().find_map(|word| title.strip_prefix(word)).unwrap_or(title);
    title
        .split([' ', ':'])
        .next()
        .map(|id| id.trim_end_matches('.'))
        .filter(|id| id.contains(|c: char| c.is_ascii_digit()))
}
