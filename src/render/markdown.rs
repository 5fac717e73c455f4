//! Puts someone else's text into Markdown, where it can be no heading, list, link, HTML, marker or mention.
//!
//! Ordinary words, emphasis and code come out as they went in.

use rustc_hash::FxHashMap;

use crate::text::{one_line, printable};

const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// On one line, for a place after other text.
pub fn inline(text: &str) -> String {
    escape(&one_line(text))
}

/// On one line, for a place inside `**…**` or `*…*`.
pub fn in_emphasis(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        match c {
            '*' | '`' | '\\' | '<' | '[' | ']' | '&' => escaped.extend(['\\', c]),
            '@' => escaped.extend([c, ZERO_WIDTH_SPACE]),
            _ => escaped.push(c),
        }
    }
    hide_marker(&escaped)
}

/// On one line, for the start of a line or of a list item.
pub fn leading(text: &str) -> String {
    let mut line = inline(text);
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &line[digits..];
    let opens_block = match rest.as_bytes() {
        [b'.' | b')'] | [b'.' | b')', b' ' | b'\t', ..] => digits > 0,
        _ if digits > 0 => false,
        [b'#' | b'>' | b'=' | b'~' | b'|' | b':', ..] => true,
        [b'[', ..] => rest.contains("]:") || rest.starts_with("[ ]") || rest.starts_with("[x]"),
        [b'-' | b'+' | b'*', b' ' | b'\t', ..] => true,
        [b'-' | b'+' | b'*' | b'_', ..] => rest.chars().all(|c| "-+*_|: \t".contains(c)),
        _ => false,
    };
    if opens_block {
        line.insert(digits, '\\');
    }
    line
}

/// Keeps paragraphs and whole fenced code blocks. It may follow other text on its first line.
pub fn block(text: &str) -> String {
    let text = printable(text);
    let lines: Vec<_> = text.trim().lines().collect();
    let (mut out, mut at) = (Vec::new(), 0);
    while let Some(line) = lines.get(at) {
        let opens = line
            .strip_prefix("```")
            .is_some_and(|language| language.chars().all(|c| c.is_ascii_alphanumeric()));
        let next_fence =
            || lines[at + 1..].iter().position(|line| line.trim_start().starts_with("```"));
        match opens
            .then(next_fence)
            .flatten()
            .map(|length| at + 1 + length)
            .filter(|&end| lines[end] == "```")
        {
            Some(end) => {
                out.extend((at == 0).then(String::new));
                out.extend(lines[at..=end].iter().map(|line| hide_marker(line)));
                at = end + 1;
            }
            None => {
                out.push(leading(line));
                at += 1;
            }
        }
    }
    out.join("\n")
}

/// Tools look for the marker in the raw text, so it must not stand even in code.
fn hide_marker(text: &str) -> String {
    text.replace("<!--", &format!("<!{ZERO_WIDTH_SPACE}--"))
}

fn escape(line: &str) -> String {
    let mut last_run_of: FxHashMap<usize, usize> = FxHashMap::default();
    last_run_of.extend(backtick_runs(line).map(|(start, length)| (length, start)));
    let (mut out, mut at, mut in_address) = (String::with_capacity(line.len()), 0, false);
    while let Some(c) = line[at..].chars().next() {
        let (before, after) = (line[..at].chars().next_back(), &line[at + c.len_utf8()..]);
        // GitHub links a bare address up to the next space, backticks and all.
        in_address = (in_address && !c.is_whitespace())
            || after.starts_with("://")
            || (c == 'w' && after.starts_with("ww."));
        if c == '`' {
            let length = 1 + after.bytes().take_while(|&byte| byte == b'`').count();
            let is_closed = !in_address && last_run_of.get(&length).is_some_and(|&last| last > at);
            let close = is_closed
                .then(|| backtick_runs(&line[at + length..]).find(|&(_, other)| other == length))
                .flatten();
            let end = at + length + close.map_or(0, |(start, _)| start + length);
            out += &if close.is_some() { line[at..end].to_owned() } else { "\\`".repeat(length) };
            at = end;
            continue;
        }
        let is_entity = || {
            after
                .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
                .starts_with(';')
        };
        let needs_escape = match c {
            '\\' => after.is_empty() || after.starts_with(|next: char| next.is_ascii_punctuation()),
            '<' => {
                after.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
            }
            '&' => is_entity(),
            '(' => before == Some(']'),
            _ => false,
        };
        out.extend(needs_escape.then_some('\\').into_iter().chain([c]));
        let mentions = c == '@'
            && !before.is_some_and(|c| c.is_ascii_alphanumeric())
            && after.starts_with(|next: char| !next.is_whitespace());
        out.extend(mentions.then_some(ZERO_WIDTH_SPACE));
        at += c.len_utf8();
    }
    hide_marker(&out)
}

/// The start and length of each run of backticks.
fn backtick_runs(text: &str) -> impl Iterator<Item = (usize, usize)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find('`')?;
        at = start + text[start..].bytes().take_while(|&byte| byte == b'`').count();
        Some((start, at - start))
    })
}
