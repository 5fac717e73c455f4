//! Nests blocks under their headings, and under the paragraphs that stand in for headings.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, BlockKind};
use super::fields::{self, Field};
use super::topics::{self, Topic};
use super::{places, rating, verdicts};
use crate::intake::vocabulary::pattern;

/// The level of a `<summary>`. Whatever its `<details>` holds belongs to it, headings too.
const FOLDED_LEVEL: u8 = 6;
/// The level of a paragraph that names a section, such as `**Issues found:**`.
const LABEL_LEVEL: u8 = 7;
/// The level of a paragraph that opens something of its own, such as `**1. Title**`.
const LEAD_LEVEL: u8 = 8;
const MAX_BARE_LABEL_WORDS: usize = 3;
const MAX_BARE_LABEL_BYTES: usize = 32;

/// Below the name of a file, a comment may open with nothing but its lines: `` `12-14`: Title ``.
static LEADING_LINES: LazyLock<Regex> = LazyLock::new(|| pattern(r"^`([0-9]+(?:-[0-9]+)?)`:"));

#[derive(Default)]
struct Outline {
    top: Vec<Block>,
    /// The sections that have started and not ended, the outermost first.
    open: Vec<Block>,
}

pub fn nest(blocks: Vec<Block>) -> Vec<Block> {
    // A review's one verdict is no part of the finding that it follows.
    let has_one_verdict = blocks.iter().filter(|it| verdicts::is_verdict_line(it)).count() == 1;
    let mut outline = Outline::default();
    let mut ends_left = blocks.iter().filter(|it| it.kind == BlockKind::DetailsEnd).count();
    let mut blocks = blocks.into_iter().peekable();
    while let Some(mut block) = blocks.next() {
        if block.kind == BlockKind::DetailsEnd {
            ends_left -= 1;
            outline.close_details();
        } else if block.kind == BlockKind::Summary {
            outline.open_details(block);
        } else if has_one_verdict && verdicts::is_verdict_line(&block) {
            outline.top.push(block);
        } else if let Some(level) = level_of(&block, outline.open.last(), blocks.peek()) {
            // A `<details>` that is never closed ends at the next heading.
            while ends_left == 0
                && level < FOLDED_LEVEL
                && outline.open.iter().any(|it| it.is_folded)
            {
                outline.close_details();
            }
            outline.close_up_to(level);
            block.kind = BlockKind::Heading(level);
            outline.open.push(block);
        } else {
            if block.kind == BlockKind::Cell {
                outline.close_up_to(LABEL_LEVEL);
            }
            outline.add(block);
        }
    }
    while !outline.open.is_empty() {
        outline.close_section();
    }
    outline.top
}

impl Outline {
    fn add(&mut self, block: Block) {
        self.open.last_mut().map_or(&mut self.top, |section| &mut section.children).push(block);
    }

    fn close_section(&mut self) {
        if let Some(section) = self.open.pop() {
            self.add(section);
        }
    }

    /// Ends the sections that a heading of this level ends.
    fn close_up_to(&mut self, level: u8) {
        while let Some(section) = self.open.last() {
            // A `<details>` that was left open ends with the heading above it.
            let heading = self.open.iter().rfind(|it| is_real_heading(it) && !it.is_folded);
            let ending = if section.is_folded { heading } else { Some(section) };
            if ending.is_none_or(|ending| level_of_section(ending) < level) {
                break;
            }
            self.close_section();
        }
    }

    fn open_details(&mut self, summary: Block) {
        const MAX_OPEN_SECTIONS: usize = 24;
        if self.open.len() < MAX_OPEN_SECTIONS {
            self.open.push(Block {
                kind: BlockKind::Heading(FOLDED_LEVEL),
                is_folded: true,
                ..summary
            });
        } else {
            self.add(Block { kind: BlockKind::Paragraph, ..summary });
        }
    }

    fn close_details(&mut self) {
        let Some(index) = self.open.iter().rposition(|it| it.is_folded) else { return };
        while self.open.len() > index {
            self.close_section();
        }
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
fn level_of(block: &Block, section: Option<&Block>, next: Option<&Block>) -> Option<u8> {
    let line = block.first_line().trim();
    let field = fields::opening(line);
    match block.kind {
        BlockKind::Heading(level) => Some(level),
        _ if block.is_quoted => None,
        // Some reviews number their sections as a list: `2. Findings:`.
        BlockKind::Item { is_numbered: true } if line.ends_with(':') && is_label(block, next) => {
            Some(LABEL_LEVEL)
        }
        BlockKind::Cell
            if block.bold_bytes > 0 && is_label(block, next) && !rating::is_only_a_rating(line) =>
        {
            Some(LABEL_LEVEL)
        }
        BlockKind::Paragraph => {
            if is_label(block, next) || section.is_some_and(|it| is_next_label(block, it, next)) {
                return Some(LABEL_LEVEL);
            }
            let is_in_own_section = section.is_some_and(is_real_heading);
            let opens_record = matches!(field, Some((Field::File, _)))
                && !is_in_own_section
                && block.text.contains('\n');
            let is_marked = block.bold_bytes > 0
                || rating::opens_line(line)
                || lines_in_front(line).is_some()
                || is_title_of_fields(block);
            // Right below a bold title, the name of a file is that finding's.
            let is_below_title = section.is_some_and(|it| {
                level_of_section(it) == LEAD_LEVEL && it.bold_bytes > 0 && it.children.is_empty()
            });
            let opens_file = names_a_file(block.text.trim()) && !is_below_title;
            if opens_record || (is_marked && field.is_none()) || opens_file {
                Some(LEAD_LEVEL)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// A line with two or more fields right below it.
fn is_title_of_fields(block: &Block) -> bool {
    let is_of_finding = |line: &&str| {
        fields::opening(line)
            .is_some_and(|(field, _)| !matches!(field, Field::Record | Field::Status))
    };
    block.text.lines().skip(1).filter(is_of_finding).count() >= 2
}

fn is_label(block: &Block, next: Option<&Block>) -> bool {
    let text = block.text.trim();
    let name = text.trim_end_matches([':', '：']);
    let is_marked = name.len() < text.len() || block.bold_lead().len() == text.len();
    let is_bare = !name.contains(['.', '。', '!']) && rating::is_only_a_rating(name);
    (is_marked || is_bare || is_title_of_list(block, next))
        && is_name_of_section(name)
        && topics::of_title(name) != Topic::Unknown
}

/// A review that names one section by a paragraph names the next in the same way.
fn is_next_label(block: &Block, section: &Block, next: Option<&Block>) -> bool {
    let text = block.text.trim();
    let is_bold = block.bold_lead().len() == text.len() && section.bold_bytes > 0;
    level_of_section(section) == LABEL_LEVEL
        && section.children.last().is_some_and(Block::is_item)
        && (is_bold || is_title_of_list(block, next))
        && is_name_of_section(text)
        && rating::of_line(text).is_none()
}

fn is_name_of_section(name: &str) -> bool {
    !name.contains(['\n', ':', '：'])
        && fields::named(name).is_none_or(|field| field == Field::Title)
        && topics::after_numbering(name).is_none()
}

/// A few plain words above a list.
fn is_title_of_list(block: &Block, next: Option<&Block>) -> bool {
    let text = block.text.trim();
    next.is_some_and(Block::is_item)
        && text.len() <= MAX_BARE_LABEL_BYTES
        && text.split_whitespace().count() <= MAX_BARE_LABEL_WORDS
        && !text.contains(['.', '。', '!', '`'])
}

pub fn lines_in_front(line: &str) -> Option<&str> {
    Some(LEADING_LINES.captures(line)?.get(1)?.as_str())
}

/// A line such as `In src/a.rs:`, below which that file's findings are listed.
pub fn names_a_file(line: &str) -> bool {
    let Some(name) = line.lines().last().and_then(|line| line.strip_suffix(':')) else {
        return false;
    };
    let name = name.strip_prefix("In ").unwrap_or(name);
    !name.contains(' ') && places::in_field(name).file.is_some()
}
