//! The ways that agents say where a problem is. Of several places, the first counts.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::fields::{self, Fields};
use super::names;

const PLACEHOLDERS: &[&str] =
    &["na", "none", "null", "unknown", "general", "global", "various", "multiple", "multiplefiles"];

#[derive(Debug, Default)]
pub struct Place {
    /// As written.
    pub file: Option<String>,
    pub lines: Option<Lines>,
}

#[derive(Debug, Clone, Copy)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

/// A value that was read, and whether that is all that it said.
struct Partly<T> {
    read: T,
    is_whole: bool,
}

/// Reads the place. A field that says more than one range in one file is left unread, to be kept as extra.
pub fn take(fields: &mut Fields) -> Place {
    let mut place = take_whole(fields, names::FILE, named_file).unwrap_or_default();
    if let Some(mut lines) = take_whole(fields, names::LINE, lines) {
        if let Some(end) = take_whole(fields, names::END_LINE, self::lines) {
            lines.last = lines.last.max(end.last);
        }
        place.lines = Some(lines).filter(|lines| lines.first > 0).or(place.lines).or(Some(lines));
    }
    if place.file.is_none() || place.lines.is_none() {
        let nested = take_whole(fields, names::LOCATION, location).unwrap_or_default();
        place = Place { file: place.file.or(nested.file), lines: place.lines.or(nested.lines) };
    }
    place
}

fn take_whole<T>(
    fields: &mut Fields,
    names: &[&str],
    read: fn(&Value) -> Option<Partly<T>>,
) -> Option<T> {
    let found = fields.find(names, read)?;
    if found.is_whole {
        fields.take(names, read);
    }
    Some(found.read)
}

fn first_of<T>(items: &[Value], read: fn(&Value) -> Option<Partly<T>>) -> Option<Partly<T>> {
    items
        .iter()
        .find_map(read)
        .map(|first| Partly { is_whole: first.is_whole && items.len() == 1, ..first })
}

/// A field that is meant to hold a path, and may hold lines after it.
fn named_file(value: &Value) -> Option<Partly<Place>> {
    match value {
        Value::String(text)
            if PLACEHOLDERS.contains(&fields::fold(text).as_str()) || text.trim().is_empty() =>
        {
            None
        }
        Value::String(text) => Some(split(text)),
        Value::Array(items) => first_of(items, named_file),
        _ => location(value),
    }
}

/// A field that may hold a path, lines, both, or only words.
fn location(value: &Value) -> Option<Partly<Place>> {
    let found = match value {
        Value::String(text) => {
            let mut found = split(text);
            if !found.read.file.as_deref().is_some_and(looks_like_path) {
                let lines = found.read.lines.or_else(|| lines(value).map(|lines| lines.read));
                found = Partly {
                    read: Place { file: path_in(text).map(str::to_owned), lines },
                    is_whole: false,
                };
            }
            found
        }
        Value::Array(items) => first_of(items, location)?,
        Value::Object(object) => {
            let mut inner = Fields::of(object);
            let read = take(&mut inner);
            Partly { read, is_whole: inner.rest().is_empty() }
        }
        _ => return None,
    };
    (found.read.file.is_some() || found.read.lines.is_some()).then_some(found)
}

pub fn looks_like_path(text: &str) -> bool {
    let extension = text.rsplit_once('.').map(|(_, extension)| extension);
    let has_extension = extension.is_some_and(|extension| {
        extension.len() <= 10
            && extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    });
    let first_word_is_folder =
        text.split(' ').next().is_some_and(|word| word.contains(['/', '\\']));
    if text.contains(' ') {
        has_extension && first_word_is_folder
    } else {
        has_extension || first_word_is_folder
    }
}

fn path_in(text: &str) -> Option<&str> {
    let words = text.split([' ', '(', ')', ',', '`', ':']).take(64);
    words
        .map(|word| word.trim_end_matches('.'))
        .find(|word| word.contains('.') && looks_like_path(word) && word.len() > 3)
}

/// The place that a sentence mentions, such as `src/a.rs:10`.
pub fn mentioned(text: &str) -> Place {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)[\w./-]*\w\.[A-Za-z]\w{0,9}:\d+(?:-\d+)?").expect("a valid pattern")
    });
    let mention = MENTION
        .find(text)
        .map(|found| found.as_str())
        .filter(|found| !found.contains("..") && !found.starts_with("//"));
    mention.map(|found| split(found).read).unwrap_or_default()
}

/// Splits `a.rs:10-12`, `a.rs#L10`, `a.rs (lines 10-12)` or `a.rs:parse` into file and lines.
fn split(text: &str) -> Partly<Place> {
    static LINES_AFTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(?:: ?~?L?|#L|[ ,(:]+(?:at |around )?lines?[ :]+~?| \(?L)([0-9]+)(?-u:\b)")
            .expect("a valid pattern")
    });
    static SYMBOL_AFTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\.[A-Za-z][A-Za-z0-9]{0,9}(::?[^/\\]|, | \(| - | and )")
            .expect("a valid pattern")
    });
    let text = text.trim().trim_matches('`');
    let text = text.strip_prefix("file:").filter(|path| !path.starts_with('/')).unwrap_or(text);
    let numbered = LINES_AFTER
        .captures(text)
        .and_then(|found| Some((found.get(0)?.start(), found.get(1)?.start())));
    let numbered = numbered.filter(|&(_, digits)| {
        !text[digits..].split([' ', ',']).next().is_some_and(looks_like_path)
    });
    let lines = numbered.and_then(|(_, digits)| range(&text[digits..]));
    let file = &text[..numbered.map_or(text.len(), |(start, _)| start)];
    let symbol =
        SYMBOL_AFTER.captures(file).and_then(|found| found.get(1)).map(|after| after.start());
    let symbol = symbol.filter(|&start| !file[start..].starts_with(' ') || !looks_like_path(file));
    let file = Some(file[..symbol.unwrap_or(file.len())].trim().to_owned())
        .filter(|file| !file.is_empty());
    let is_whole = symbol.is_none() && lines.as_ref().is_none_or(|lines| lines.is_whole);
    Partly { read: Place { file, lines: lines.map(|lines| lines.read) }, is_whole }
}

/// The range at the start of the text.
fn range(text: &str) -> Option<Partly<Lines>> {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[\s~#\[(]*(?:(?:around|approx\.?|near|at) )?(?:lines?[ :]*|L)?~?([0-9]+)(?:\.0+)?(?: ?(?:-|–|—|\.\.|to) ?L?([0-9]+))?")
            .expect("a valid pattern")
    });
    let found = RANGE.captures(text)?;
    let first = line_number(found[1].parse().ok()?)?;
    let other =
        found.get(2).and_then(|last| line_number(last.as_str().parse().ok()?)).unwrap_or(first);
    let is_whole =
        other >= first && text[found.get(0)?.end()..].trim_matches([' ', ')', ']']).is_empty();
    Some(Partly { read: Lines { first, last: other.max(first) }, is_whole })
}

pub fn line_number(number: f64) -> Option<u32> {
    (number.fract() == 0.0 && (0.0..=f64::from(i32::MAX)).contains(&number))
        .then_some(number as u32)
}

fn lines(value: &Value) -> Option<Partly<Lines>> {
    match value {
        Value::Number(number) => line_number(number.as_f64()?)
            .map(|line| Partly { read: Lines { first: line, last: line }, is_whole: true }),
        Value::String(text) => range(text),
        Value::Array(items) => {
            let numbers: Vec<_> =
                items.iter().map_while(|item| line_number(fields::number(item)?)).collect();
            let is_run = numbers.windows(2).all(|pair| pair[1] == pair[0] + 1);
            match *numbers.as_slice() {
                [first, .., last]
                    if numbers.len() == items.len()
                        && first <= last
                        && (items.len() == 2 || is_run) =>
                {
                    Some(Partly { read: Lines { first, last }, is_whole: true })
                }
                _ => first_of(items, lines),
            }
        }
        Value::Object(object) => {
            let mut inner = Fields::of(object);
            let own = take(&mut inner)
                .lines
                .map(|read| Partly { read, is_whole: inner.rest().is_empty() });
            // `{"a.rs": "10-12", "b.rs": "3"}`
            let by_file = || {
                object
                    .iter()
                    .find(|(key, _)| looks_like_path(key))
                    .and_then(|(_, value)| lines(value))
            };
            own.or_else(|| by_file().map(|found| Partly { is_whole: false, ..found }))
        }
        _ => None,
    }
}
