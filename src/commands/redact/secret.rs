//! Finds a text, however JSON spells it.
//!
//! JSON may write any character as `\uXXXX`, and an envelope escapes the JSON inside it once more.
//! The spellings are too many to list, so the escapes are undone, and each match is traced back.

use std::ops::Range;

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

pub struct Secret {
    text: String,
}

impl Secret {
    pub fn new(text: &str) -> Result<Self> {
        if text.trim().len() < MIN_BYTES || text.len() > MAX_BYTES || MARK.contains(text) {
            let message = format!("give the secret itself, of {MIN_BYTES} to {MAX_BYTES} bytes");
            return Err(Error::invalid("/text", message));
        }
        Ok(Self { text: text.to_owned() })
    }

    pub fn occurs_in(&self, text: &str) -> bool {
        !self.find(text, MAX_ESCAPE_DEPTH).is_empty()
    }

    pub fn erase(&self, text: &mut String) {
        let mut ranges = self.find(text, MAX_ESCAPE_DEPTH);
        ranges.extend(self.find_cut_short(text));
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
                erased.push_str(MARK);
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

    fn find(&self, text: &str, depth: usize) -> Vec<Range<usize>> {
        let starts = memchr::memmem::find_iter(text.as_bytes(), &self.text);
        let mut ranges: Vec<_> = starts.map(|start| start..start + self.text.len()).collect();
        if depth > 0
            && let Some(unescaped) = Unescaped::of(text)
        {
            for range in self.find(&unescaped.text, depth - 1) {
                ranges.push(unescaped.source_of(range.start)..unescaped.source_of(range.end));
            }
        }
        ranges
    }

    /// A quotation that was cut short may end in the start of the secret.
    fn find_cut_short(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for (end, _) in text.match_indices('…') {
            let longest = self.text.len().min(MAX_QUOTED_BYTES);
            let ends_there = |&length: &usize| {
                self.text.get(..length).is_some_and(|start| text[..end].ends_with(start))
            };
            if let Some(length) = (MIN_BYTES..longest).rev().find(ends_there) {
                ranges.push(end - length..end);
            }
        }
        ranges
    }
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
