//! Parses Markdown into blocks of plain text, with the structure that tells findings apart.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{fields, html, places, rating};

/// Lists that are nested deeper than this are read as text of the item above.
const MAX_DEPTH: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BlockKind {
    Heading(u8),
    Paragraph,
    Item {
        is_numbered: bool,
    },
    /// Its children are rows, the header first, and theirs are cells.
    Table,
    Code,
    FrontMatter,
    /// The title of a `<details>`, which runs up to its `DetailsEnd`. The outline makes a heading
    /// of it.
    Summary,
    DetailsEnd,
    /// A cell of a table in HTML, whose rows are not kept.
    Cell,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: BlockKind,
    /// Its words without markup. Code spans keep their backticks, and lines stay apart.
    pub text: String,
    /// How many bytes at the start of `text` are bold.
    pub bold_bytes: usize,
    pub is_quoted: bool,
    /// It starts with words that are struck out. Those are left out of `text`.
    pub is_struck: bool,
    /// It is a heading that was the title of a `<details>`.
    pub is_folded: bool,
    pub bytes: Range<usize>,
    pub children: Vec<Block>,
}

impl Block {
    pub fn new(kind: BlockKind, bytes: Range<usize>) -> Self {
        let text = String::new();
        Self {
            kind,
            text,
            bold_bytes: 0,
            is_quoted: false,
            is_struck: false,
            is_folded: false,
            bytes,
            children: Vec::new(),
        }
    }

    pub fn first_line(&self) -> &str {
        self.text.trim_start().lines().next().unwrap_or_default()
    }

    pub fn bold_lead(&self) -> &str {
        self.text[..self.bold_bytes].trim()
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.kind, BlockKind::Heading(_))
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, BlockKind::Item { .. })
    }

    pub fn is_numbered_item(&self) -> bool {
        self.kind == BlockKind::Item { is_numbered: true }
    }

    /// Where it ends, with all that belongs to it.
    pub fn end(&self) -> usize {
        self.children.last().map_or(0, Self::end).max(self.bytes.end)
    }
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    finished: Vec<Block>,
    /// The blocks that have started and not ended, the outermost first.
    open: Vec<Block>,
    /// For each start of a block that has not ended, whether it added one to `open`.
    starts: Vec<bool>,
    lists_are_numbered: Vec<bool>,
    quote_depth: usize,
    strike_depth: usize,
    is_in_bold_lead: bool,
    html: String,
    /// The line that the open link points at.
    linked_line: Option<String>,
}

pub fn parse(text: &str) -> Vec<Block> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut builder = Builder { source: text, ..Builder::default() };
    let body_start = front_matter_length(text);
    if body_start > 0 {
        let text = text[..body_start].to_owned();
        builder.finished.push(Block { text, ..Block::new(BlockKind::FrontMatter, 0..body_start) });
    }
    for (event, bytes) in Parser::new_ext(&text[body_start..], options).into_offset_iter() {
        builder.read(event, bytes.start + body_start..bytes.end + body_start);
    }
    builder.finished
}

/// The parser's own option would also take text between two rules further down for front matter.
fn front_matter_length(text: &str) -> usize {
    let Some(rest) = text.strip_prefix("---\n") else { return 0 };
    let Some((fields, _)) = rest.split_once("\n---") else { return 0 };
    let starts_with_key =
        fields.split_once(':').is_some_and(|(key, _)| !key.contains([' ', '*', '\n']));
    if starts_with_key { "---\n".len() + fields.len() + "\n---".len() } else { 0 }
}

impl Builder<'_> {
    fn read(&mut self, event: Event, bytes: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(&tag, bytes),
            Event::End(tag) => self.end(tag, bytes),
            Event::Text(text) => self.write(&text),
            Event::Code(code) => self.write(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => {
                let is_bold_line = |it: &Block| it.bold_bytes > 0 && it.bold_bytes == it.text.len();
                let ends_paragraph = self.open.last().is_some_and(is_bold_line)
                    || rating::opens_line(&self.source[bytes.end..]);
                if !ends_paragraph || !self.split_paragraph(bytes.end) {
                    self.write("\n");
                }
            }
            Event::Html(html) => self.html.push_str(&html),
            Event::InlineHtml(html) => self.write(&html::inline_text(&html)),
            _ => {}
        }
    }

    fn start(&mut self, tag: &Tag, bytes: Range<usize>) {
        match tag {
            Tag::Paragraph => {
                // An item's first paragraph is its own text.
                let is_first =
                    self.open.last().is_some_and(|it| it.text.is_empty() && it.children.is_empty());
                if is_first {
                    self.starts.push(false);
                } else {
                    self.open_block(BlockKind::Paragraph, bytes);
                }
            }
            Tag::Heading { level, .. } => self.open_block(BlockKind::Heading(*level as u8), bytes),
            Tag::Item => {
                let is_numbered = self.lists_are_numbered.last() == Some(&true);
                self.open_block(BlockKind::Item { is_numbered }, bytes);
            }
            Tag::CodeBlock(_) => self.open_block(BlockKind::Code, bytes),
            Tag::Table(_) => self.open_block(BlockKind::Table, bytes),
            Tag::TableHead | Tag::TableRow | Tag::TableCell => {
                self.open_block(BlockKind::Paragraph, bytes)
            }
            Tag::List(first_number) => self.lists_are_numbered.push(first_number.is_some()),
            Tag::BlockQuote(_) => self.quote_depth += 1,
            Tag::Link { dest_url, .. } => {
                self.linked_line = places::line_of_link(dest_url).map(str::to_owned);
            }
            Tag::Strong => {
                if self.open.last().is_some_and(|it| it.text.ends_with('\n')) {
                    self.split_paragraph(bytes.start);
                }
                let is_first =
                    |it: &Block| it.text.len() < 16 && !it.text.contains(char::is_alphanumeric);
                self.is_in_bold_lead = self.open.last().is_some_and(is_first);
            }
            Tag::Strikethrough => {
                self.strike_depth += 1;
                if let Some(block) = self.open.last_mut() {
                    block.is_struck |=
                        block.text.len() < 16 && !block.text.contains(char::is_alphabetic);
                }
            }
            Tag::Image { .. } => self.write("["),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, bytes: Range<usize>) {
        match tag {
            TagEnd::Paragraph
            | TagEnd::Heading(_)
            | TagEnd::Item
            | TagEnd::CodeBlock
            | TagEnd::Table
            | TagEnd::TableHead
            | TagEnd::TableRow
            | TagEnd::TableCell => {
                if self.starts.pop() == Some(true)
                    && let Some(block) = self.open.pop()
                {
                    self.add(block);
                }
            }
            TagEnd::List(_) => {
                self.lists_are_numbered.pop();
            }
            TagEnd::BlockQuote(_) => self.quote_depth -= 1,
            TagEnd::Strong => {
                if self.is_in_bold_lead
                    && let Some(block) = self.open.last_mut()
                {
                    block.bold_bytes = block.text.len();
                }
                self.is_in_bold_lead = false;
            }
            TagEnd::Strikethrough => self.strike_depth -= 1,
            TagEnd::Link => {
                let shows_line = |it: &Block| {
                    it.text.trim_end_matches(['`', ']']).ends_with(|c: char| c.is_ascii_digit())
                };
                if let Some(line) = self.linked_line.take()
                    && !self.open.last().is_some_and(shows_line)
                {
                    self.write(&format!(":{line}"));
                }
            }
            TagEnd::Image => self.write("] "),
            TagEnd::HtmlBlock => {
                for block in html::blocks(&std::mem::take(&mut self.html), &bytes) {
                    self.add(Block { is_quoted: self.quote_depth > 0, ..block });
                }
            }
            _ => {}
        }
    }

    fn open_block(&mut self, kind: BlockKind, bytes: Range<usize>) {
        let has_room = self.open.len() < MAX_DEPTH;
        self.starts.push(has_room);
        if has_room {
            self.open.push(Block { is_quoted: self.quote_depth > 0, ..Block::new(kind, bytes) });
        } else {
            self.write("\n");
        }
    }

    /// Writers leave out the blank lines around a bold title, and between tagged lines.
    fn split_paragraph(&mut self, offset: usize) -> bool {
        let [paragraph] = self.open.as_mut_slice() else { return false };
        if paragraph.kind != BlockKind::Paragraph {
            return false;
        }
        let next = Block {
            is_quoted: paragraph.is_quoted,
            ..Block::new(BlockKind::Paragraph, offset..paragraph.bytes.end)
        };
        paragraph.bytes.end = offset;
        self.finished.push(std::mem::replace(paragraph, next));
        true
    }

    fn add(&mut self, mut block: Block) {
        // The outline nests only what stands at the top.
        if !self.open.is_empty() && matches!(block.kind, BlockKind::Summary | BlockKind::DetailsEnd)
        {
            block.kind = BlockKind::Paragraph;
        }
        // `**Location** a.rs:3` is a field, though it has no colon.
        let rest = &block.text[block.bold_bytes..];
        let lacks_colon = rest.starts_with(' ') && !rest.trim_start().starts_with([':', '：']);
        if lacks_colon
            && !block.bold_lead().ends_with([':', '：'])
            && fields::named(block.bold_lead()).is_some()
        {
            block.text.insert(block.bold_bytes, ':');
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(block),
            None => self.finished.push(block),
        }
    }

    fn write(&mut self, text: &str) {
        if self.strike_depth == 0
            && let Some(block) = self.open.last_mut()
        {
            block.text.push_str(text);
        }
    }
}
