//! YAML's events to JSON values, within the limits on JSON. An alias is refused, never expanded.

use std::cell::Cell;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Number, Value};

use crate::text::quote;

/// The scanner holds every token of a bracket until it closes, so its reading ahead is limited.
pub const MAX_MARKS_AHEAD: usize = 200_000;
const MAX_NUMBER_BYTES: usize = 32;

pub enum ParseError {
    Invalid { reason: String, line: usize },
    TooDeep,
    TooManyValues,
    TooFarAhead,
}

#[derive(Default)]
pub struct Parsed {
    /// Without the empty ones.
    pub documents: Vec<Value>,
    pub values_left: usize,
    pub has_nul: bool,
    open: Vec<Container>,
}

enum Container {
    List(Vec<Value>),
    Mapping { members: Map<String, Value>, next_key: Option<String> },
}

pub fn parse(text: &str, max_depth: usize, values_left: usize) -> Result<Parsed, ParseError> {
    // The scanner takes NUL for the end of the text.
    if let Some(offset) = text.find('\0') {
        let line = text[..offset].matches('\n').count() + 1;
        return Err(ParseError::Invalid { reason: "the text holds NUL".to_owned(), line });
    }
    let marks_ahead = Cell::new(0);
    let characters = text.chars().take_while(|character| {
        marks_ahead.set(marks_ahead.get() + usize::from(character.is_ascii_punctuation()));
        marks_ahead.get() <= MAX_MARKS_AHEAD
    });
    let mut parsed = Parsed { values_left, ..Parsed::default() };
    for event in Parser::new_from_iter(characters) {
        if marks_ahead.replace(0) > MAX_MARKS_AHEAD {
            return Err(ParseError::TooFarAhead);
        }
        let (event, span) = event.map_err(|error| ParseError::Invalid {
            reason: error.info().to_owned(),
            line: error.marker().line(),
        })?;
        if !matches!(event, Event::SequenceEnd | Event::MappingEnd) {
            parsed.values_left =
                parsed.values_left.checked_sub(1).ok_or(ParseError::TooManyValues)?;
        }
        let line = span.start.line();
        parsed.take(event).map_err(|reason| ParseError::Invalid { reason, line })?;
        if parsed.open.len() > max_depth {
            return Err(ParseError::TooDeep);
        }
    }
    Ok(parsed)
}

impl Parsed {
    fn take(&mut self, event: Event) -> Result<(), String> {
        match event {
            Event::Alias(_) => return Err("an alias is not expanded; write its value out".into()),
            Event::Scalar(text, style, ..) => return self.take_scalar(&text, style),
            Event::SequenceStart(..) => self.open.push(Container::List(Vec::new())),
            Event::MappingStart(..) => {
                self.open.push(Container::Mapping { members: Map::new(), next_key: None });
            }
            Event::SequenceEnd | Event::MappingEnd => match self.open.pop() {
                Some(Container::List(items)) => return self.add(Value::Array(items)),
                Some(Container::Mapping { members, .. }) => return self.add(members.into()),
                None => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn take_scalar(&mut self, text: &str, style: ScalarStyle) -> Result<(), String> {
        self.has_nul |= text.contains('\0');
        let text = text.replace('\0', "\u{fffd}");
        if let Some(Container::Mapping { members, next_key: next_key @ None }) =
            self.open.last_mut()
        {
            if members.contains_key(&text) {
                return Err(format!("the key {} is repeated", quote(&text)));
            }
            *next_key = Some(text);
            return Ok(());
        }
        self.add(if style == ScalarStyle::Plain { plain_value(text) } else { Value::String(text) })
    }

    fn add(&mut self, value: Value) -> Result<(), String> {
        match self.open.last_mut() {
            Some(Container::List(items)) => items.push(value),
            Some(Container::Mapping { members, next_key }) => {
                members.insert(next_key.take().ok_or("a key must be text")?, value);
            }
            None if value.is_null() => {}
            None => self.documents.push(value),
        }
        Ok(())
    }
}

/// A number counts only where it prints as it was written, so that an id such as `1.10` and a
/// commit such as `1234e56` keep their text.
fn plain_value(text: String) -> Value {
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if text.len() > MAX_NUMBER_BYTES => Value::String(text),
        _ => match text.parse::<Number>() {
            Ok(number) if number.to_string() == text => Value::Number(number),
            _ => Value::String(text),
        },
    }
}
