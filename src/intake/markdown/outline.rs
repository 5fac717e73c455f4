//! Nests blocks under their headings, and under the paragraphs that stand in for headings.

use super::blocks::{Block, BlockKind};
use super::fields::{self, Field};
use super::topics::{self, Topic};
use super::{places, rating};

/// The level of a paragraph that names a section, such as `**Issues found:**`.
const LABEL_LEVEL: u8 = 7;
/// The level of a paragraph that opens something of its own, such as `**1. Title**`.
const LEAD_LEVEL: u8 = 8;

pub fn nest(blocks: Vec<Block>) -> Vec<Block> {
    let mut top = Vec::new();
    let mut open: Vec<Block> = Vec::new();
    for mut block in blocks {
        if let Some(level) = level_of(&block, open.last()) {
            while open.last().is_some_and(|section| level_of_section(section) >= level) {
                close_section(&mut open, &mut top);
            }
            block.kind = BlockKind::Heading(level);
            open.push(block);
        } else {
            open.last_mut().map_or(&mut top, |section| &mut section.children).push(block);
        }
    }
    while !open.is_empty() {
        close_section(&mut open, &mut top);
    }
    top
}

fn close_section(open: &mut Vec<Block>, top: &mut Vec<Block>) {
    if let Some(section) = open.pop() {
        open.last_mut().map_or(top, |parent| &mut parent.children).push(section);
    }
}

pub fn level_of_section(block: &Block) -> u8 {
    match block.kind {
        BlockKind::Heading(level) => level,
        _ => u8::MAX,
    }
}

/// Whether it is written as a heading, and is no paragraph that stands in for one.
pub fn is_real_heading(block: &Block) -> bool {
    level_of_section(block) < LABEL_LEVEL
}

/// Whether it is a heading, or a paragraph that names a section.
pub fn is_heading_or_label(block: &Block) -> bool {
    level_of_section(block) < LEAD_LEVEL
}

/// `section` is the one that the block would otherwise belong to.
fn level_of(block: &Block, section: Option<&Block>) -> Option<u8> {
    let line = block.first_line().trim();
    let field = fields::opening(line);
    match block.kind {
        BlockKind::Heading(level) => Some(level),
        _ if block.is_quoted => None,
        // Some reviews number their sections as a list: `2. Findings:`.
        BlockKind::Item { is_numbered: true } if line.ends_with(':') && is_label(block) => {
            Some(LABEL_LEVEL)
        }
        BlockKind::Paragraph if is_label(block) => Some(LABEL_LEVEL),
        BlockKind::Paragraph => {
            let is_in_own_section = section.is_some_and(is_real_heading);
            let opens_record = matches!(field, Some((Field::File, _)))
                && !is_in_own_section
                && block.text.contains('\n');
            let has_lead = field.is_none() && (block.bold_bytes > 0 || is_tagged(line));
            if opens_record || has_lead || names_a_file(block.text.trim()) {
                Some(LEAD_LEVEL)
            } else {
                None
            }
        }
        _ => None,
    }
}

fn is_label(block: &Block) -> bool {
    let text = block.text.trim();
    let name = text.trim_end_matches([':', '：']);
    let is_marked = name.len() < text.len() || block.bold_lead().len() == text.len();
    let is_bare = !name.contains(['.', '。', '!']) && rating::is_only_a_rating(name);
    (is_marked || is_bare)
        && !name.contains(['\n', ':', '：'])
        && fields::named(name).is_none_or(|field| field == Field::Title)
        && topics::after_numbering(name).is_none()
        && topics::of_title(name) != Topic::Unknown
}

fn is_tagged(line: &str) -> bool {
    line.starts_with('[') && rating::of_line(line).is_some()
}

/// A line such as `In src/a.rs:`, below which that file's findings are listed.
pub fn names_a_file(line: &str) -> bool {
    let Some(name) = line.lines().last().and_then(|line| line.strip_suffix(':')) else {
        return false;
    };
    let name = name.strip_prefix("In ").unwrap_or(name);
    !name.contains(' ') && places::in_field(name).file.is_some()
}
