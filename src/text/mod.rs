//! Small tools for text that someone else wrote.

mod stop_words;
pub mod terms;

use std::borrow::Cow;

/// The longest start of `text` that fits in `bytes`, ending between characters.
pub fn prefix(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Shortens to at most `chars` characters, of which the last say so.
pub fn cut<'a>(text: &'a str, chars: usize, mark: &str) -> Cow<'a, str> {
    if text.len() <= chars || text.chars().nth(chars).is_none() {
        return Cow::Borrowed(text);
    }
    let mut dropped = text.chars();
    if let Some(last_kept) = chars.checked_sub(mark.chars().count() + 1) {
        dropped.nth(last_kept);
    }
    Cow::Owned([&text[..text.len() - dropped.as_str().len()], mark].concat())
}

/// A value as a message shows it: in quotes, short, and with control characters spelled out.
pub fn quote(text: &str) -> String {
    format!("{:?}", cut(text, 80, "…"))
}

/// The first line, or its first sentence where the line is long.
pub fn headline(text: &str) -> Cow<'_, str> {
    const CHARS: usize = 160;
    let line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    if line.chars().nth(CHARS).is_none() {
        return Cow::Borrowed(line);
    }
    let find = |stop: &str| memchr::memmem::find(line.as_bytes(), stop.as_bytes());
    let ends = [". ", "。"].iter().filter_map(|stop| Some(find(stop)? + stop.trim_end().len()));
    cut(&line[..ends.filter(|&end| end > 20).min().unwrap_or(line.len())], CHARS, "…")
}

/// Whether a character could command a terminal or reorder the text around it.
pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Keeps line breaks and tabs, and replaces every other control character.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n").replace(is_unprintable, "\u{fffd}"))
}

/// Printable, with each line break turned into a space.
pub fn one_line(text: &str) -> String {
    let text = printable(text);
    let lines =
        text.split(['\n', '\u{2028}', '\u{2029}']).map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ")
}

/// `1 finding`, `2 findings`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Splits `parseHTTPHeader_v2` into `parse`, `HTTP`, `Header`, `v` and `2`.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut chars = rest.char_indices().peekable();
        let (_, mut before) = chars.next()?;
        let mut end = rest.len();
        while let Some((at, c)) = chars.next() {
            let mut starts_word = || {
                before.is_lowercase() || chars.peek().is_some_and(|(_, next)| next.is_lowercase())
            };
            if !c.is_alphanumeric()
                || c.is_numeric() != before.is_numeric()
                || (c.is_uppercase() && starts_word())
            {
                end = at;
                break;
            }
            before = c;
        }
        let (part, after) = rest.split_at(end);
        rest = after;
        Some(part)
    })
}
