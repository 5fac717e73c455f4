//! Puts someone else's text into Markdown, where it can be no heading, list, link, HTML, marker,
//! mention or slash command.
//!
//! Ordinary words, emphasis and code come out as they went in.

use rustc_hash::FxHashMap;

use crate::text::{one_line, printable};

/// It breaks up a mention or a marker, and a reader does not see it.
const ZERO_WIDTH_SPACE: char = '\u{200b}';
const FENCE: &str = "```";

/// Escapes text for a place after other text, and puts it on one line.
pub fn inline(text: &str) -> String {
    escape_line(&one_line(text))
}

/// Escapes text for a place inside `**…**` or `*…*`, and puts it on one line.
pub fn in_emphasis(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        if matches!(c, '*' | '`' | '\\' | '<' | '[' | ']' | '&') {
            escaped.push('\\');
        }
        escaped.push(c);
        if c == '@' {
            escaped.push(ZERO_WIDTH_SPACE);
        }
    }
    hide_marker(&escaped)
}

/// Escapes text for the start of a line or of a list item, and puts it on one line.
pub fn leading(text: &str) -> String {
    let mut line = inline(text);
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let needs_escape =
        if digits > 0 { ends_list_number(&line[digits..]) } else { opens_block(&line) };
    if needs_escape {
        line.insert(digits, '\\');
    }
    line
}

/// Whether this text, after a number, would make an item of a numbered list.
fn ends_list_number(after_digits: &str) -> bool {
    matches!(after_digits.as_bytes(), [b'.' | b')'] | [b'.' | b')', b' ' | b'\t', ..])
}

/// Whether a line would be something other than a paragraph.
fn opens_block(line: &str) -> bool {
    match line.as_bytes() {
        // These start a heading, a quote, a heading's underline, a fence or a row of a table.
        [b'#' | b'>' | b'=' | b'~' | b'|' | b':', ..] => true,
        // GitLab and many bots run a line such as `/merge`, with the rights of whoever posts it.
        [b'/', ..] => true,
        // A bracket can start the definition of a link, or a checkbox.
        [b'[', ..] => line.contains("]:") || line.starts_with("[ ]") || line.starts_with("[x]"),
        // A sign and a space start an item of a list.
        [b'-' | b'+' | b'*', b' ' | b'\t', ..] => true,
        // A line of nothing but signs is a rule, or the line below a table's header.
        [b'-' | b'+' | b'*' | b'_', ..] => line.chars().all(|c| "-+*_|: \t".contains(c)),
        _ => false,
    }
}

/// Escapes text of many lines, and keeps its paragraphs and whole fenced code blocks. The result
/// may follow other text on its first line.
pub fn block(text: &str) -> String {
    let text = printable(text);
    let lines: Vec<&str> = text.trim().lines().collect();
    let mut escaped = Vec::new();
    let mut index = 0;
    while index < lines.len() {
        let Some(code_block) = leading_code_block(&lines[index..]) else {
            escaped.push(leading(lines[index]));
            index += 1;
            continue;
        };
        // A fence works only at the start of a line.
        if index == 0 {
            escaped.push(String::new());
        }
        for line in code_block {
            escaped.push(hide_command(&hide_marker(line)));
        }
        index += code_block.len();
    }
    escaped.join("\n")
}

/// The fenced code block that these lines start with, both fences included. Only the plainest
/// fences count, as a block that a renderer ends elsewhere would let its text out unescaped.
fn leading_code_block<'a>(lines: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let language = lines.first()?.strip_prefix(FENCE)?;
    if !language.chars().all(|c| c.is_ascii_alphanumeric()) {
        return None;
    }
    let closing = 1 + lines[1..].iter().position(|line| line.trim_start().starts_with(FENCE))?;
    if lines[closing] == FENCE { Some(&lines[..=closing]) } else { None }
}

/// Tools look for reviewdb's marker, an HTML comment, in the raw text. So none may stand there,
/// even in code.
fn hide_marker(text: &str) -> String {
    text.replace("<!--", &format!("<!{ZERO_WIDTH_SPACE}--"))
}

/// Not every bot knows code from text, and in code a backslash would show.
fn hide_command(line: &str) -> String {
    let first_word = line.split_whitespace().next().unwrap_or_default();
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    if first_word.strip_prefix('/').is_some_and(is_name) {
        return line.replacen('/', &format!("{ZERO_WIDTH_SPACE}/"), 1);
    }
    line.to_owned()
}

/// Escapes what would be a link, HTML or a mention, and copies code spans as they are.
fn escape_line(line: &str) -> String {
    let code_spans = CodeSpans::of(line);
    let mut escaped = String::with_capacity(line.len());
    let mut offset = 0;
    let mut in_address = false;
    while let Some(c) = line[offset..].chars().next() {
        let previous = line[..offset].chars().next_back();
        let rest = &line[offset + c.len_utf8()..];

        // GitHub links a bare address up to the next space, backticks and all. So no code span can
        // start inside one.
        if rest.starts_with("://") || (c == 'w' && rest.starts_with("ww.")) {
            in_address = true;
        } else if c.is_whitespace() {
            in_address = false;
        }

        if c == '`' {
            let opening = BacktickRun::starting_from(line, offset);
            if !in_address && let Some(closing) = code_spans.closing_run(opening) {
                escaped.push_str(&line[opening.start..closing.end()]);
                offset = closing.end();
            } else {
                escaped.push_str(&"\\`".repeat(opening.length));
                offset = opening.end();
            }
            continue;
        }

        if needs_backslash(previous, c, rest) {
            escaped.push('\\');
        }
        escaped.push(c);
        if starts_mention(previous, c, rest) {
            escaped.push(ZERO_WIDTH_SPACE);
        }
        offset += c.len_utf8();
    }
    hide_marker(&escaped)
}

/// Whether a character would start an escape, an HTML tag, an entity or a link's target.
fn needs_backslash(previous: Option<char>, c: char, rest: &str) -> bool {
    match c {
        '\\' => rest.is_empty() || rest.starts_with(|next: char| next.is_ascii_punctuation()),
        '<' => rest.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next)),
        '&' => {
            let after_name =
                rest.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '#');
            after_name.starts_with(';')
        }
        '(' => previous == Some(']'),
        _ => false,
    }
}

/// The `@` of an email address follows a letter or a digit, and mentions nobody.
fn starts_mention(previous: Option<char>, c: char, rest: &str) -> bool {
    c == '@'
        && !previous.is_some_and(|previous| previous.is_ascii_alphanumeric())
        && rest.starts_with(|next: char| !next.is_whitespace())
}

/// Backticks in a row. Its positions are byte offsets in the line.
#[derive(Clone, Copy)]
struct BacktickRun {
    start: usize,
    length: usize,
}

impl BacktickRun {
    fn starting_from(line: &str, start: usize) -> Self {
        let length = line[start..].bytes().take_while(|&byte| byte == b'`').count();
        Self { start, length }
    }

    fn find(line: &str, from: usize) -> Option<Self> {
        let start = from + line[from..].find('`')?;
        Some(Self::starting_from(line, start))
    }

    fn end(self) -> usize {
        self.start + self.length
    }
}

/// Finds the ends of a line's code spans. A span ends at the next run of as many backticks.
struct CodeSpans<'a> {
    line: &'a str,
    /// Without this, each run that nothing closes would search the rest of the line.
    last_start_by_length: FxHashMap<usize, usize>,
}

impl<'a> CodeSpans<'a> {
    fn of(line: &'a str) -> Self {
        let mut last_start_by_length = FxHashMap::default();
        let mut offset = 0;
        while let Some(run) = BacktickRun::find(line, offset) {
            last_start_by_length.insert(run.length, run.start);
            offset = run.end();
        }
        Self { line, last_start_by_length }
    }

    fn closing_run(&self, opening: BacktickRun) -> Option<BacktickRun> {
        let last_start = *self.last_start_by_length.get(&opening.length)?;
        if last_start <= opening.start {
            return None;
        }
        let mut run = BacktickRun::find(self.line, opening.end())?;
        while run.length != opening.length {
            run = BacktickRun::find(self.line, run.end())?;
        }
        Some(run)
    }
}
