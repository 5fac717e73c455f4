//! The HTML in which bots lay their comments out. Its headings, summaries and cells become blocks.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, BlockKind};
use super::places;
use crate::intake::vocabulary::pattern;

/// A comment, or a tag with its slash and its name.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let names = "a|b|i|p|em|br|hr|tr|td|th|ul|ol|li|h[1-6]|div|img|sub|sup|code|span|body|table|\
        thead|tbody|strong|details|summary|comments?|blockquote";
    pattern(&format!(r"(?is)<!--.*?-->|<(/?)({names})(\s[^<>]*)?/?>"))
});
static ALT_TEXT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"alt=["']([^"']*)"#));

/// What looks like a tag and is none of HTML's, as in `Vec<String>`, is text.
pub fn inline_text(html: &str) -> String {
    let Some(tag) = TAG.captures(html) else { return html.to_owned() };
    match tag.get(2).map(|name| name.as_str().to_ascii_lowercase()).as_deref() {
        Some("code") => "`".to_owned(),
        Some("br") => " ".to_owned(),
        Some("img") => {
            ALT_TEXT.captures(html).map(|alt| format!("[{}] ", &alt[1])).unwrap_or_default()
        }
        _ => String::new(),
    }
}

pub fn blocks(html: &str, bytes: &Range<usize>) -> Vec<Block> {
    let mut blocks = vec![Block::new(BlockKind::Paragraph, bytes.clone())];
    let mut offset = 0;
    let mut linked_line = None;
    for tag in TAG.captures_iter(html) {
        let (Some(whole), Some(block)) = (tag.get(0), blocks.last_mut()) else { continue };
        block.text.push_str(&html[offset..whole.start()]);
        offset = whole.end();
        let name = tag.get(2).map_or("", |name| name.as_str()).to_ascii_lowercase();
        let is_closing = tag.get(1).is_some_and(|slash| !slash.is_empty());
        match (name.as_str(), is_closing) {
            ("strong" | "b", true) if block.bold_bytes == 0 => block.bold_bytes = block.text.len(),
            ("a", false) => linked_line = places::line_of_link(whole.as_str()),
            ("a", true) => {
                if let Some(line) = linked_line.take() {
                    block.text.push_str(&format!(" (line {line})"));
                }
            }
            ("details", true) => {
                blocks.push(Block::new(BlockKind::DetailsEnd, bytes.clone()));
                blocks.push(Block::new(BlockKind::Paragraph, bytes.clone()));
            }
            _ => match kind_after(&name, is_closing) {
                Some(kind) => blocks.push(Block::new(kind, bytes.clone())),
                None => block.text.push_str(&inline_text(whole.as_str())),
            },
        }
    }
    if let Some(block) = blocks.last_mut() {
        block.text.push_str(&html[offset..]);
    }
    for block in &mut blocks {
        // As many spaces stand in for the entity, so that `bold_bytes` still holds.
        block.text = block.text.replace("&nbsp;", "      ");
    }
    blocks.retain(|it| it.kind == BlockKind::DetailsEnd || it.text.contains(char::is_alphanumeric));
    blocks
}

/// The kind of block that starts after a tag. `None` for a tag that stands within a line.
fn kind_after(name: &str, is_closing: bool) -> Option<BlockKind> {
    let opened = match name.as_bytes() {
        [b'h', level @ b'1'..=b'6'] => BlockKind::Heading(level - b'0'),
        b"li" => BlockKind::Item { is_numbered: false },
        b"summary" => BlockKind::Summary,
        b"td" | b"th" => BlockKind::Cell,
        b"hr" | b"p" | b"details" => BlockKind::Paragraph,
        _ => return None,
    };
    Some(if is_closing { BlockKind::Paragraph } else { opened })
}
