//! The fields in which agents say where a problem is. Of several places, the first counts.

use serde_json::{Map, Value};

use super::fields::Fields;
use super::{entry_keys, value};
use crate::intake::location::{self, Excerpt, LineRange, Location, line_number, looks_like_path};
use crate::intake::vocabulary::{WordList, fold};

/// What a file field holds where there is no one file.
const PLACEHOLDERS: WordList =
    &["na", "none", "null", "unknown", "general", "global", "various", "multiple", "multiplefiles"];

type ReadExcerpt<T> = fn(&Value) -> Option<Excerpt<T>>;

/// Reads an object's location. A field that says more than one range in one file is not taken, so
/// that it is kept as extra.
pub fn take(fields: &mut Fields) -> Location {
    let mut location = take_if_whole(fields, entry_keys::FILE, read_file).unwrap_or_default();
    if let Some(mut lines) = take_if_whole(fields, entry_keys::LINE, read_lines) {
        if let Some(end) = take_if_whole(fields, entry_keys::END_LINE, read_lines) {
            lines.last = lines.last.max(end.last);
        }
        // Line 0 says less than the lines after a path do.
        if lines.first > 0 || location.lines.is_none() {
            location.lines = Some(lines);
        }
    }
    let is_complete = location.file.is_some() && location.lines.is_some();
    if !is_complete && let Some(nested) = take_if_whole(fields, entry_keys::LOCATION, read_location)
    {
        location.file = location.file.or(nested.file);
        location.lines = location.lines.or(nested.lines);
    }
    location
}

fn take_if_whole<T>(fields: &mut Fields, names: WordList, read: ReadExcerpt<T>) -> Option<T> {
    let excerpt = fields.find(names, read)?;
    if excerpt.is_whole {
        fields.take(names, read);
    }
    Some(excerpt.value)
}

fn read_first<T>(items: &[Value], read: ReadExcerpt<T>) -> Option<Excerpt<T>> {
    let mut first = items.iter().find_map(read)?;
    first.is_whole &= items.len() == 1;
    Some(first)
}

/// A field that is meant to hold a path, and may hold lines after it.
fn read_file(field: &Value) -> Option<Excerpt<Location>> {
    match field {
        Value::String(text) if is_placeholder(text) => None,
        Value::String(text) => Some(location::parse(text)),
        Value::Array(items) => read_first(items, read_file),
        _ => read_location(field),
    }
}

fn is_placeholder(text: &str) -> bool {
    text.trim().is_empty() || PLACEHOLDERS.contains(&fold(text).as_str())
}

/// A field that may hold a path, lines, both, or only words.
fn read_location(field: &Value) -> Option<Excerpt<Location>> {
    let excerpt = match field {
        Value::String(text) => location_in_text(text),
        Value::Array(items) => read_first(items, read_location)?,
        Value::Object(object) => location_in_object(object),
        _ => return None,
    };
    if excerpt.value.file.is_none() && excerpt.value.lines.is_none() {
        return None;
    }
    Some(excerpt)
}

fn location_in_text(text: &str) -> Excerpt<Location> {
    let parsed = location::parse(text);
    if parsed.value.file.as_deref().is_some_and(looks_like_path) {
        return parsed;
    }
    let file = location::first_path_in(text).map(str::to_owned);
    let lines = match parsed.value.lines {
        Some(lines) => Some(lines),
        None => location::parse_line_range(text).map(|range| range.value),
    };
    Excerpt::partial(Location { file, lines })
}

fn location_in_object(object: &Map<String, Value>) -> Excerpt<Location> {
    let mut fields = Fields::of(object);
    let location = take(&mut fields);
    Excerpt { value: location, is_whole: fields.rest().is_empty() }
}

fn read_lines(field: &Value) -> Option<Excerpt<LineRange>> {
    match field {
        Value::Number(number) => {
            let line = line_number(number.as_f64()?)?;
            Some(Excerpt::whole(LineRange::single(line)))
        }
        Value::String(text) => location::parse_line_range(text),
        Value::Array(items) => match range_in_list(items) {
            Some(range) => Some(Excerpt::whole(range)),
            None => read_first(items, read_lines),
        },
        Value::Object(object) => lines_in_object(object),
        _ => None,
    }
}

/// `[10, 12]`, or every line of a range, as in `[10, 11, 12]`.
fn range_in_list(items: &[Value]) -> Option<LineRange> {
    let mut lines = Vec::new();
    for item in items {
        lines.push(line_number(value::number(item)?)?);
    }
    let &[first, .., last] = lines.as_slice() else { return None };
    let is_pair = lines.len() == 2 && first <= last;
    let is_run = lines.windows(2).all(|pair| pair[1] == pair[0] + 1);
    if is_pair || is_run { Some(LineRange { first, last }) } else { None }
}

/// `{"start": 10, "end": 12}`, or the first of `{"a.rs": "10-12", "b.rs": "3"}`.
fn lines_in_object(object: &Map<String, Value>) -> Option<Excerpt<LineRange>> {
    let own = location_in_object(object);
    if let Some(lines) = own.value.lines {
        return Some(Excerpt { value: lines, is_whole: own.is_whole });
    }
    let (_, lines_of_file) = object.iter().find(|(key, _)| looks_like_path(key))?;
    Some(Excerpt::partial(read_lines(lines_of_file)?.value))
}
