//! Checkstyle's XML report, which many other linters write too.
//!
//! Only XML's five entities and its character references are read. A document type, which could
//! define others, is refused.

use std::rc::Rc;
use std::sync::LazyLock;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use regex::Regex;
use serde_json::{Map, Value};

use super::draft::{EntryDraft, Inherited, Rating};
use super::json::value;
use super::location::{self, Location};
use super::reader::Reader;
use super::vocabulary::{self, pattern};
use crate::error::{Error, Result};
use crate::model::{Entry, Format, WarningCode};
use crate::text::{prefix, quote};

const MAX_PROLOGUE_BYTES: usize = 8_192;
const MAX_ATTRIBUTES: usize = 64;

/// The root element, after any declaration, comments and document type.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\s*(?:<\?[^>]*>\s*|<!--(?:[^-]|-[^-])*-->\s*)*<(?:!DOCTYPE\s+)?checkstyle[\s/>\[]")
});

/// What Checkstyle itself prints after its report.
static CLOSING_REMARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:Checkstyle ends with [0-9]+ errors?\.\s*)?$"));

enum Stop {
    Unreadable(String),
    OverLimit(Error),
}

/// Where in the report the reading is.
#[derive(Default)]
struct Cursor {
    open_elements: usize,
    /// The depth of the `<error>` or `<exception>` whose content is being passed over.
    leaf_depth: Option<usize>,
    file: Inherited,
    files_met: usize,
    errors_met_in_file: usize,
}

impl Reader<'_> {
    /// Reads a text that is a Checkstyle report, and says whether it was one.
    pub fn read_checkstyle(&mut self, text: &str) -> Result<bool> {
        if !OPENING.is_match(prefix(text, MAX_PROLOGUE_BYTES)) {
            return Ok(false);
        }
        match self.read_checkstyle_events(text) {
            Ok(()) if self.reading.format.is_some() => {}
            Ok(()) => self.reading.format = Some(self.settle_format(Format::Checkstyle)),
            Err(Stop::Unreadable(reason)) => self.refuse_as_unreadable(&reason),
            Err(Stop::OverLimit(error)) => return Err(error),
        }
        Ok(true)
    }

    fn read_checkstyle_events(&mut self, text: &str) -> Result<(), Stop> {
        if text.contains('\0') {
            return Err(invalid("it holds NUL"));
        }
        let mut events = quick_xml::Reader::from_str(text);
        events.config_mut().expand_empty_elements = true;
        let mut position = Cursor::default();
        loop {
            let event = events.read_event().map_err(|error| {
                invalid(format!("at byte {}, {error}", events.error_position()))
            })?;
            let is_in_leaf = position.leaf_depth.is_some();
            match event {
                Event::Start(element) => self.open_checkstyle_element(&element, &mut position)?,
                Event::End(_) => position.close_element(),
                Event::DocType(_) => return Err(invalid("a DOCTYPE is not read; leave it out")),
                Event::Text(text) if is_in_leaf || CLOSING_REMARK.is_match(&text) => {}
                Event::Text(_) | Event::CData(_) | Event::GeneralRef(_) if !is_in_leaf => {
                    return Err(invalid("text stands outside its errors; send the report alone"));
                }
                Event::Eof if position.open_elements == 0 => return Ok(()),
                Event::Eof => {
                    let reason = "the document is truncated: its XML is unfinished";
                    return Err(Stop::Unreadable(reason.to_owned()));
                }
                _ => {}
            }
        }
    }

    fn open_checkstyle_element(
        &mut self,
        element: &BytesStart,
        position: &mut Cursor,
    ) -> Result<(), Stop> {
        position.open_elements += 1;
        self.count_checkstyle_element(position.open_elements).map_err(Stop::OverLimit)?;
        let mut attributes = attributes_of(element)?;
        match (element.name().0, position.open_elements) {
            ("checkstyle", 1) => {}
            ("file", 2) => {
                position.file.file = take_text(&mut attributes, "name").map(Rc::from);
                position.files_met += 1;
                position.errors_met_in_file = 0;
            }
            ("error", 3) if position.leaf_depth.is_none() => {
                let file_index = position.files_met - 1;
                let pointer = format!("/file/{file_index}/error/{}", position.errors_met_in_file);
                position.errors_met_in_file += 1;
                position.leaf_depth = Some(position.open_elements);
                self.read_checkstyle_error(attributes, pointer, &position.file)
                    .map_err(Stop::OverLimit)?;
            }
            ("exception", 2 | 3) => {
                position.leaf_depth = position.leaf_depth.or(Some(position.open_elements));
                self.fail("the linter reports an exception, so not every file was checked");
            }
            (name, _) => return Err(invalid(format!("the element {} is misplaced", quote(name)))),
        }
        Ok(())
    }

    fn count_checkstyle_element(&mut self, depth: usize) -> Result<()> {
        let limits = self.options.limits;
        let limit = if depth > limits.nesting {
            format!("{} levels of nesting", limits.nesting)
        } else if self.json_values_left == 0 {
            format!("{} elements", limits.json_values())
        } else {
            self.json_values_left -= 1;
            return Ok(());
        };
        Err(Error::invalid("", format!("the XML is over the limit of {limit}")))
    }

    fn read_checkstyle_error(
        &mut self,
        mut attributes: Map<String, Value>,
        pointer: String,
        file: &Inherited,
    ) -> Result<()> {
        let key = "severity".to_owned();
        let rating = match take_text(&mut attributes, &key) {
            None => Rating::Missing,
            Some(word) if word == "ignore" => {
                let message = "its severity is `ignore`, so it is not read as a finding";
                self.notes.warn(WarningCode::NotAFinding, &pointer, message);
                return Ok(());
            }
            Some(word) => match vocabulary::severity(&word) {
                Some(severity) => Rating::Known { severity, key, word },
                None => Rating::Unknown { key, word },
            },
        };
        let line = attributes.get("line").and_then(Value::as_str);
        let lines = line.and_then(location::parse_line_range).map(|range| range.value);
        if lines.is_some() {
            attributes.shift_remove("line");
        }
        let mut entry = Entry::blank(pointer);
        entry.title = take_text(&mut attributes, "message").unwrap_or_default().into();
        entry.category = take_text(&mut attributes, "source").unwrap_or_default();
        entry.extra = attributes.into();
        self.accept(EntryDraft::new(entry, rating, Location { file: None, lines }), file)
    }
}

impl Cursor {
    fn close_element(&mut self) {
        if self.leaf_depth == Some(self.open_elements) {
            self.leaf_depth = None;
        }
        self.open_elements = self.open_elements.saturating_sub(1);
    }
}

fn attributes_of(element: &BytesStart) -> Result<Map<String, Value>, Stop> {
    let mut attributes = Map::new();
    for attribute in element.attributes() {
        if attributes.len() == MAX_ATTRIBUTES {
            return Err(invalid(format!("an element has over {MAX_ATTRIBUTES} attributes")));
        }
        let attribute = attribute.map_err(invalid)?;
        let text = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(invalid)?;
        attributes.insert(attribute.key.0.to_owned(), text.into());
    }
    Ok(attributes)
}

fn take_text(attributes: &mut Map<String, Value>, name: &str) -> Option<String> {
    value::scalar(&attributes.shift_remove(name)?)
}

/// The parser's messages quote names, which may be of any length.
fn invalid(reason: impl ToString) -> Stop {
    const MAX_REASON_BYTES: usize = 200;
    let reason = reason.to_string();
    Stop::Unreadable(format!("invalid Checkstyle XML: {}", prefix(&reason, MAX_REASON_BYTES)))
}
