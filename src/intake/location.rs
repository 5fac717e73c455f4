//! Where a problem is, as text says it: `a.rs:10-12`, `a.rs#L10` or `around line 10`.

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::pattern;

const MAX_EXTENSION_BYTES: usize = 10;
const MAX_WORDS_SEARCHED_FOR_PATH: usize = 64;

/// `src/a.rs:10` or `a.rs:10-12`, inside a sentence.
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)[\w./-]*\w\.[A-Za-z]\w{0,9}:\d+(?:-\d+)?"));

/// What stands between a path and its first line number, and then that number.
static LINE_AFTER_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)(?:: ?~?L?|#L|[ ,(:]+(?:at |around )?lines?[ :]+~?| \(?L)([0-9]+)(?-u:\b)")
});

/// A file's extension, and then the start of a symbol, a remark or another path.
static WORDS_AFTER_PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.[A-Za-z][A-Za-z0-9]{0,9}(::?[^/\\]|, | \(| - | and )"));

/// `10`, `L10-L12` or `around lines 10 to 12`, at the start of a text.
static LINE_RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)^[\s~#\[(]*(?:(?:around|approx\.?|near|at) )?(?:lines?[ :]*|L)?~?",
        r"([0-9]+)(?:\.0+)?",
        r"(?: ?(?:-|–|—|\.\.|to) ?L?([0-9]+))?",
    ))
});

#[derive(Debug, Default)]
pub struct Location {
    /// As written.
    pub file: Option<String>,
    pub lines: Option<LineRange>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct LineRange {
    pub first: u32,
    pub last: u32,
}

impl LineRange {
    pub fn single(line: u32) -> Self {
        Self { first: line, last: line }
    }
}

/// A value that was read out of something that may say more, such as a second place.
pub struct Excerpt<T> {
    pub value: T,
    /// Nothing else was said.
    pub is_whole: bool,
}

impl<T> Excerpt<T> {
    pub fn whole(value: T) -> Self {
        Self { value, is_whole: true }
    }

    pub fn partial(value: T) -> Self {
        Self { value, is_whole: false }
    }
}

/// A whole number that the databases can hold as a line.
pub fn line_number(number: f64) -> Option<u32> {
    let is_in_range = (0.0..=f64::from(i32::MAX)).contains(&number);
    if is_in_range && number.fract() == 0.0 { Some(number as u32) } else { None }
}

pub fn looks_like_path(text: &str) -> bool {
    let starts_with_folder = text.split(' ').next().unwrap_or_default().contains(['/', '\\']);
    if text.contains(' ') {
        has_extension(text) && starts_with_folder
    } else {
        has_extension(text) || starts_with_folder
    }
}

fn has_extension(text: &str) -> bool {
    let Some((_, extension)) = text.rsplit_once('.') else { return false };
    extension.len() <= MAX_EXTENSION_BYTES
        && extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The first word of a text that names a file. `e.g` is too short to.
pub fn first_path_in(text: &str) -> Option<&str> {
    for word in text.split([' ', '(', ')', ',', '`', ':']).take(MAX_WORDS_SEARCHED_FOR_PATH) {
        let word = word.trim_end_matches('.');
        if word.len() > "e.g".len() && word.contains('.') && looks_like_path(word) {
            return Some(word);
        }
    }
    None
}

/// The location that a sentence mentions, such as `src/a.rs:10`.
pub fn mentioned_in(sentence: &str) -> Location {
    let Some(mention) = MENTION.find(sentence) else { return Location::default() };
    let mention = mention.as_str();
    let is_host_and_port = mention.starts_with("//");
    if is_host_and_port || mention.contains("..") {
        return Location::default();
    }
    parse(mention).value
}

/// Splits `a.rs:10-12`, `a.rs#L10`, `a.rs (lines 10-12)` or `a.rs:parse` into file and lines.
pub fn parse(text: &str) -> Excerpt<Location> {
    let text = without_file_label(text.trim().trim_matches('`'));
    let mut file = text;
    let mut lines = None;
    let mut is_whole = true;
    if let Some((before, from_number)) = split_before_line_number(text) {
        file = before;
        if let Some(range) = parse_line_range(from_number) {
            lines = Some(range.value);
            is_whole = range.is_whole;
        }
    }
    if let Some(end) = end_of_path_before_words(file) {
        file = &file[..end];
        is_whole = false;
    }
    let file = match file.trim() {
        "" => None,
        file => Some(file.to_owned()),
    };
    Excerpt { value: Location { file, lines }, is_whole }
}

/// `file:a.rs` has a label, where `file:///a.rs` is a URI.
fn without_file_label(text: &str) -> &str {
    match text.strip_prefix("file:") {
        Some(path) if !path.starts_with('/') => path,
        _ => text,
    }
}

/// Splits `a.rs#L10-12` into `a.rs` and `10-12`.
fn split_before_line_number(text: &str) -> Option<(&str, &str)> {
    let found = LINE_AFTER_PATH.captures(text)?;
    let before = &text[..found.get(0)?.start()];
    let from_number = &text[found.get(1)?.start()..];
    // The digits may open the name of a file instead.
    let first_word = from_number.split([' ', ',']).next().unwrap_or_default();
    if looks_like_path(first_word) {
        return None;
    }
    Some((before, from_number))
}

/// Where the path ends in `a.rs:parse` or `a.rs and b.rs`.
fn end_of_path_before_words(text: &str) -> Option<usize> {
    let end = WORDS_AFTER_PATH.captures(text)?.get(1)?.start();
    let is_path_with_spaces = text[end..].starts_with(' ') && looks_like_path(text);
    if is_path_with_spaces { None } else { Some(end) }
}

/// The range at the start of the text.
pub fn parse_line_range(text: &str) -> Option<Excerpt<LineRange>> {
    let found = LINE_RANGE.captures(text)?;
    let first = parse_line_number(&found[1])?;
    let second = found.get(2).and_then(|digits| parse_line_number(digits.as_str()));
    let last = second.unwrap_or(first);
    let rest = text[found.get(0)?.end()..].trim_matches([' ', ')', ']']);
    Some(Excerpt {
        value: LineRange { first, last: last.max(first) },
        is_whole: last >= first && rest.is_empty(),
    })
}

fn parse_line_number(digits: &str) -> Option<u32> {
    line_number(digits.parse().ok()?)
}
