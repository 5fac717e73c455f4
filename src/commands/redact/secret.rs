//! Finds a text, however JSON spells it.
//!
//! JSON may write any character as `\uXXXX`, and an envelope escapes the JSON inside it once more.
//! The spellings are too many to list, so the escapes are undone, and each match is traced back.

use std::ops::Range;

use super::lines;
use crate::error::{Error, Result};

/// What takes the secret's place.
pub const MARK: &str = "[REDACTED]";

/// A shorter text would also be found where it is no secret.
const MIN_BYTES: usize = 6;
const MAX_BYTES: usize = 16_384;
/// How many layers of escapes are undone.
const MAX_ESCAPE_DEPTH: usize = 5;
/// No message quotes more of a text than this before it cuts it short.
const MAX_QUOTED_BYTES: usize = 256;

#[derive(Clone)]
pub struct Secret {
    /// The text as it was given, and then what intake is known to have made of it.
    spellings: Vec<String>,
    mark: &'static str,
}

impl Secret {
    pub fn new(text: &str) -> Result<Self> {
        let text = text.trim_matches(['\r', '\n']);
        if text.trim().len() < MIN_BYTES || text.len() > MAX_BYTES || MARK.contains(text) {
            let message = format!("give the secret itself, of {MIN_BYTES} to {MAX_BYTES} bytes");
            return Err(Error::invalid("/text", message));
        }
        Ok(Self { spellings: vec![text.to_owned()], mark: MARK })
    }

    /// A spelling that would be refused as a secret is left out.
    pub fn add_spelling(&mut self, spelling: &str) {
        let is_known = self.spellings.iter().any(|known| known == spelling);
        if !is_known && spelling.trim().len() >= MIN_BYTES && !MARK.contains(spelling) {
            self.spellings.push(spelling.to_owned());
        }
    }

    pub(super) fn with_mark(&self, mark: &'static str) -> Self {
        Self { mark, ..self.clone() }
    }

    pub(super) fn mark(&self) -> &'static str {
        self.mark
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        !self.find(text, MAX_ESCAPE_DEPTH).is_empty()
    }

    pub fn erase(&self, text: &mut String) {
        let mut ranges = self.find(text, MAX_ESCAPE_DEPTH);
        for spelling in &self.spellings {
            ranges.extend(find_cut_short(spelling, text));
        }
        if ranges.is_empty() {
            return;
        }
        ranges.sort_by_key(|range| range.start);
        let mut erased = String::with_capacity(text.len());
        let mut done = 0;
        for range in ranges {
            // One occurrence is found again at each depth, and gets one mark.
            if range.start >= done {
                erased.push_str(&text[done..range.start]);
                erased.push_str(self.mark);
            }
            done = done.max(range.end);
        }
        erased.push_str(&text[done..]);
        *text = erased;
    }

    pub(super) fn erase_all<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        for text in texts {
            self.erase(text);
        }
    }

    /// For a text that is stored in lower case, whatever case it was written in.
    pub(super) fn erase_in_lower_case(&self, text: &mut String) {
        let spellings = self.spellings.iter().map(|spelling| spelling.to_lowercase()).collect();
        Self { spellings, mark: self.mark }.erase(text);
    }

    fn find(&self, text: &str, depth: usize) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for spelling in &self.spellings {
            ranges.extend(lines::find(spelling, text));
        }
        if depth > 0
            && let Some(unescaped) = Unescaped::of(text)
        {
            for range in self.find(&unescaped.text, depth - 1) {
                ranges.push(unescaped.source_of(range.start)..unescaped.source_of(range.end));
            }
        }
        ranges
    }
}

/// A quotation that was cut short may end in the start of the secret.
fn find_cut_short(spelling: &str, text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for (end, _) in text.match_indices('…') {
        let longest = spelling.len().min(MAX_QUOTED_BYTES);
        let ends_there = |&length: &usize| {
            spelling.get(..length).is_some_and(|start| text[..end].ends_with(start))
        };
        if let Some(length) = (MIN_BYTES..longest).rev().find(ends_there) {
            ranges.push(end - length..end);
        }
    }
    ranges
}

/// A text with one layer of escapes undone, which knows where each part came from.
struct Unescaped {
    text: String,
    /// Where each escape ends. Between two of them, both texts are the same.
    escape_ends: Vec<Offsets>,
}

struct Offsets {
    unescaped: usize,
    source: usize,
}

impl Unescaped {
    /// `None` where the source has no escape.
    fn of(source: &str) -> Option<Self> {
        let mut text = String::new();
        let mut escape_ends = Vec::new();
        let mut done = 0;
        for backslash in memchr::memchr_iter(b'\\', source.as_bytes()) {
            if backslash < done {
                continue;
            }
            let Some((character, length)) = read_escape(&source[backslash..]) else { continue };
            text.push_str(&source[done..backslash]);
            text.push(character);
            done = backslash + length;
            escape_ends.push(Offsets { unescaped: text.len(), source: done });
        }
        if escape_ends.is_empty() {
            return None;
        }
        text.push_str(&source[done..]);
        Some(Self { text, escape_ends })
    }

    fn source_of(&self, offset: usize) -> usize {
        let passed = self.escape_ends.partition_point(|end| end.unescaped <= offset);
        match self.escape_ends[..passed].last() {
            Some(end) => end.source + (offset - end.unescaped),
            None => offset,
        }
    }
}

/// The character of the escape that begins the text, and the escape's length.
fn read_escape(text: &str) -> Option<(char, usize)> {
    let character = match *text.as_bytes().get(1)? {
        b'u' => return read_unicode_escape(text),
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        literal @ (b'"' | b'\'' | b'\\' | b'/') => char::from(literal),
        _ => return None,
    };
    Some((character, 2))
}

/// A character beyond U+FFFF takes two escapes, as it takes two units of UTF-16.
fn read_unicode_escape(text: &str) -> Option<(char, usize)> {
    const LENGTH: usize = r"\u0000".len();
    let unit_at = |start: usize| {
        let digits = text.get(start..start + LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let units = [unit_at(0)?].into_iter().chain(unit_at(LENGTH));
    let character = char::decode_utf16(units).next()?.ok()?;
    Some((character, character.len_utf16() * LENGTH))
}
