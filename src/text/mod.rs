//! Small tools for text that someone else wrote.

pub mod search;
mod stop_words;
pub mod terms;

use std::borrow::Cow;

const MAX_QUOTE_CHARACTERS: usize = 80;
const MAX_HEADLINE_CHARACTERS: usize = 160;
/// A full stop this early more likely ends an abbreviation or a label than a sentence.
const MAX_LABEL_BYTES: usize = 20;

/// The longest start of `text` that fits in `max_bytes`, ending between characters.
pub fn prefix(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// Shortens to at most `max_characters`, of which the last are `mark`.
pub fn cut<'a>(text: &'a str, max_characters: usize, mark: &str) -> Cow<'a, str> {
    if !is_longer_than(text, max_characters) {
        return Cow::Borrowed(text);
    }
    let kept_characters = max_characters.saturating_sub(mark.chars().count());
    let mut dropped = text.chars();
    if kept_characters > 0 {
        dropped.nth(kept_characters - 1);
    }
    let kept = &text[..text.len() - dropped.as_str().len()];
    Cow::Owned([kept, mark].concat())
}

fn is_longer_than(text: &str, characters: usize) -> bool {
    text.len() > characters && text.chars().nth(characters).is_some()
}

/// A value as a message shows it: in quotes, short, and with control characters spelled out.
pub fn quote(text: &str) -> String {
    format!("{:?}", cut(text, MAX_QUOTE_CHARACTERS, "…"))
}

/// The first line, or its first sentence where the line is long.
pub fn headline(text: &str) -> Cow<'_, str> {
    let line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    if !is_longer_than(line, MAX_HEADLINE_CHARACTERS) {
        return Cow::Borrowed(line);
    }
    let mut end = line.len();
    for full_stop in [". ", "。"] {
        let Some(offset) = memchr::memmem::find(line.as_bytes(), full_stop.as_bytes()) else {
            continue;
        };
        let sentence_end = offset + full_stop.trim_end().len();
        if sentence_end > MAX_LABEL_BYTES {
            end = end.min(sentence_end);
        }
    }
    cut(&line[..end], MAX_HEADLINE_CHARACTERS, "…")
}

/// Whether a description begins with its title, which may have been cut from it.
pub fn repeats_title(description: &str, title: &str) -> bool {
    description.starts_with(title.trim_end_matches('…'))
}

/// Whether a character could command a terminal or reorder the text around it.
pub fn is_unprintable(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

/// Keeps line breaks and tabs, and replaces every other control character.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let with_plain_breaks = text.replace("\r\n", "\n").replace('\r', "\n");
    Cow::Owned(with_plain_breaks.replace(is_unprintable, "\u{fffd}"))
}

/// Printable, with each line break turned into a space.
pub fn one_line(text: &str) -> String {
    let text = printable(text);
    let mut joined = String::with_capacity(text.len());
    for line in text.split(['\n', '\u{2028}', '\u{2029}']) {
        let line = line.trim();
        if line.is_empty() {
            continue;
        }
        if !joined.is_empty() {
            joined.push(' ');
        }
        joined.push_str(line);
    }
    joined
}

/// `1 finding`, `2 findings`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// Splits `parseHTTPHeader_v2` into `parse`, `HTTP`, `Header`, `v` and `2`.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    Parts { rest: text }
}

struct Parts<'a> {
    rest: &'a str,
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = trim_leading_symbols(self.rest);
        let (part, rest) = text.split_at(first_part_length(text)?);
        self.rest = rest;
        Some(part)
    }
}

/// In bytes. An empty text has no first part.
fn first_part_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().peekable();
    let (_, mut previous) = characters.next()?;
    while let Some((offset, current)) = characters.next() {
        if !current.is_alphanumeric() || current.is_numeric() != previous.is_numeric() {
            return Some(offset);
        }
        if current.is_uppercase() {
            let next_is_lowercase = characters.peek().is_some_and(|(_, next)| next.is_lowercase());
            if previous.is_lowercase() || next_is_lowercase {
                return Some(offset);
            }
        }
        previous = current;
    }
    Some(text.len())
}

/// The text from its first letter or digit on, without the bullets, emoji and spaces before it.
pub fn trim_leading_symbols(text: &str) -> &str {
    text.trim_start_matches(|character: char| !character.is_alphanumeric())
}
