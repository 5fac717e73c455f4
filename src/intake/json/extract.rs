//! Finds the JSON in a text: alone, one document a line, in fences, or amid prose.
//!
//! The scan never goes back, so its time is linear. Broken JSON that could be the review refuses
//! the whole text, because reading on would find some inner or earlier object, which might approve.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::parser::{ParseError, Parser};
use super::slips::{Slips, line_and_column};
use super::{Document, template};
use crate::error::{Error, Result};
use crate::intake::nul;
use crate::intake::reader::Reader;
use crate::intake::vocabulary::pattern;
use crate::model::{Limits, WarningCode};

/// How many brackets and fences that lead to no JSON one text may hold.
const MAX_FALSE_STARTS: usize = 50_000;

/// An opening bracket, the mark of a fence, or the start of a model's reasoning.
static LANDMARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[{\[]|```+|~~~+|(?m:^)<think(?:ing)?>"));

/// A key that only a review or its envelope would have.
static REVIEW_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let words = "findings|issues|verdict|severity|diagnostics|reviewer|subtype";
    pattern(&format!(r#"(?i-u)["'{{,]\s*\w*({words})\w*["']?\s*:"#))
});

#[derive(Default)]
pub struct Extracted<'t> {
    pub documents: Vec<Document>,
    /// The stretches of text around the documents, without the blank ones.
    pub surrounding_text: Vec<&'t str>,
}

impl Reader<'_> {
    /// Gives `None` where the text is broken, which has then been noted.
    pub(super) fn extract_json<'t>(&mut self, text: &'t str) -> Result<Option<Extracted<'t>>> {
        if let Some(inner) = twice_encoded(text) {
            let documents = vec![Document::new(Value::String(inner))];
            return Ok(Some(Extracted { documents, ..Extracted::default() }));
        }
        let mut scanner = Scanner::new(text, self.options.limits.nesting, self.json_values_left);
        let scanned = scanner.scan();
        self.json_values_left = scanner.values_left;
        if let Err(error) = scanned {
            let reason = refusal(error, text, self.options.limits)?;
            self.refuse_as_unreadable(&reason);
            return Ok(None);
        }
        scanner.slips.report(text, &mut self.notes);
        let extracted = scanner.extracted;
        if !extracted.documents.is_empty() && !extracted.surrounding_text.is_empty() {
            let message = "the JSON stands in a fence or amid other text";
            self.notes.repair(WarningCode::JsonExtracted, "", message);
        }
        Ok(Some(extracted))
    }
}

/// A document that was encoded twice is one JSON string.
fn twice_encoded(text: &str) -> Option<String> {
    if !text.trim_start().starts_with('"') {
        return None;
    }
    serde_json::from_str(text).ok()
}

enum ScanError {
    BrokenJson {
        error: ParseError,
        offset: usize,
    },
    TooManyFalseStarts,
    /// What stands between the NULs cannot be read, and may be a rejection.
    NulOutsideString,
}

/// Why the text is unreadable. Passing a limit on JSON is an error, which not even salvage keeps.
fn refusal(error: ScanError, text: &str, limits: &Limits) -> Result<String> {
    let (error, offset) = match error {
        ScanError::BrokenJson { error, offset } => (error, offset),
        ScanError::NulOutsideString => return Ok(nul::ADVICE.to_owned()),
        ScanError::TooManyFalseStarts => {
            return Ok(format!(
                "the text is over the limit of {MAX_FALSE_STARTS} brackets outside JSON"
            ));
        }
    };
    let position = line_and_column(text, offset);
    let limit = match error {
        ParseError::Truncated => {
            return Ok(format!("the document is truncated: its JSON is unfinished at {position}"));
        }
        ParseError::Expected(expected) => {
            return Ok(format!("invalid JSON at {position}: expected {expected}"));
        }
        ParseError::TooDeep => format!("{} levels of nesting", limits.nesting),
        ParseError::TooManyValues => {
            format!("{} values, enough for {} findings,", limits.json_values(), limits.findings)
        }
    };
    Err(Error::invalid("", format!("the JSON is over the limit of {limit} at {position}")))
}

#[derive(Clone, Copy, PartialEq)]
enum Fence {
    Outside,
    /// A block that is named as JSON, and so promises JSON where its content starts.
    Json {
        content_start: usize,
    },
    /// A block with no name, which may hold JSON but often holds code.
    Unnamed,
    /// A block in another language, most likely quoted code.
    Code,
}

struct Scanner<'t> {
    text: &'t str,
    max_depth: usize,
    values_left: usize,
    /// How far the text has been scanned, in bytes.
    offset: usize,
    /// Where the text starts, after any space.
    text_start: usize,
    /// Where the text since the last document starts.
    stretch_start: usize,
    false_starts: usize,
    /// How many of the documents were announced as a form to fill in.
    forms: usize,
    fence: Fence,
    slips: Slips,
    extracted: Extracted<'t>,
}

impl<'t> Scanner<'t> {
    fn new(text: &'t str, max_depth: usize, values_left: usize) -> Self {
        Self {
            text,
            max_depth,
            values_left,
            offset: 0,
            text_start: text.len() - text.trim_start().len(),
            stretch_start: 0,
            false_starts: 0,
            forms: 0,
            fence: Fence::Outside,
            slips: Slips::default(),
            extracted: Extracted::default(),
        }
    }

    fn scan(&mut self) -> Result<(), ScanError> {
        while let Some(landmark) = LANDMARK.find_at(self.text, self.offset) {
            self.offset = landmark.end();
            self.false_starts += 1;
            if self.false_starts > MAX_FALSE_STARTS {
                return Err(ScanError::TooManyFalseStarts);
            }
            match landmark.as_str() {
                "{" | "[" => self.read_from_bracket(landmark.start())?,
                "<think>" => self.skip_reasoning(landmark.start(), "</think>")?,
                "<thinking>" => self.skip_reasoning(landmark.start(), "</thinking>")?,
                _ => self.fence = self.fence_after_mark(),
            }
        }
        let ends_with_opened_fence = self.fence == Fence::Json { content_start: self.text.len() }
            && self.text.trim_end().ends_with(char::is_alphabetic);
        if ends_with_opened_fence {
            return Err(self.truncated());
        }
        // A prompt's example may list findings, and is no review even so.
        if self.forms == self.extracted.documents.len() {
            self.extracted.documents.clear();
        }
        self.end_stretch(self.text.len())
    }

    /// A model's reasoning holds drafts and examples, and never its answer.
    fn skip_reasoning(&mut self, start: usize, closing_tag: &str) -> Result<(), ScanError> {
        let Some(length) = self.text[self.offset..].find(closing_tag) else {
            return Err(self.truncated());
        };
        self.offset += length + closing_tag.len();
        self.end_stretch(start)
    }

    /// The state after the run of backticks or tildes that was just scanned.
    fn fence_after_mark(&self) -> Fence {
        if self.fence != Fence::Outside {
            return Fence::Outside;
        }
        let rest = &self.text[self.offset..];
        let content = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        let language = &rest[..rest.len() - content.len()];
        if language.is_empty() {
            Fence::Unnamed
        } else if language.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("json")) {
            Fence::Json { content_start: self.text.len() - content.trim_start().len() }
        } else {
            Fence::Code
        }
    }

    /// Reads the document that the bracket at `start` opens, if it opens one.
    fn read_from_bracket(&mut self, start: usize) -> Result<(), ScanError> {
        if !opens_json(&self.text[start..], self.is_json_expected(start)) {
            return Ok(());
        }
        let mut parser = Parser::new(self.text, start, self.max_depth, self.values_left);
        let parsed = parser.value();
        self.offset = self.offset.max(parser.offset);
        self.values_left = parser.values_left;
        match parsed {
            Ok(value) => {
                let is_form = template::announces_form(&self.text[self.stretch_start..start]);
                let may_be_quotation = is_form || !self.stands_by_itself(&value, start);
                self.forms += usize::from(is_form);
                self.extracted.documents.push(Document { value, may_be_quotation });
                self.false_starts -= 1;
                self.slips.add_all(parser.slips);
                self.end_stretch(start)
            }
            Err(ParseError::Expected(_)) if !self.could_be_review(start) => Ok(()),
            Err(ParseError::Expected(_)) if self.text[parser.offset..].starts_with('\0') => {
                Err(ScanError::NulOutsideString)
            }
            Err(error) => Err(ScanError::BrokenJson { error, offset: parser.offset }),
        }
    }

    /// Whether `start` is where the text starts, or the content of a JSON fence.
    fn is_json_expected(&self, start: usize) -> bool {
        start == self.text_start || self.fence == Fence::Json { content_start: start }
    }

    fn starts_line(&self, start: usize) -> bool {
        let before = self.text[..start].trim_end_matches([' ', '\t']);
        self.is_json_expected(start) || before.ends_with(['\n', '\r'])
    }

    /// Whether the value that was just parsed from `start` is more than part of a sentence or of
    /// some code.
    fn stands_by_itself(&self, value: &Value, start: usize) -> bool {
        let after = self.text[self.offset..].trim_start_matches([' ', '\t']);
        let ends_line = after.is_empty() || after.starts_with(['\n', '\r', '`', ',', '{']);
        let follows_document = start == self.stretch_start;
        if self.fence != Fence::Code && ends_line && (follows_document || self.starts_line(start)) {
            return true;
        }
        let ends_text = after.trim_start().is_empty();
        let before = &self.text[self.stretch_start..start];
        let is_announced = self.fence == Fence::Outside && before.trim_end().ends_with(':');
        value.is_object() && (ends_text || is_announced)
    }

    /// Whether the broken JSON that was just scanned from `start` could be the review.
    fn could_be_review(&self, start: usize) -> bool {
        let scanned = &self.text[start..self.offset];
        let has_own_line = self.fence != Fence::Code && self.starts_line(start);
        self.is_json_expected(start)
            || (has_own_line && scanned.contains("\":"))
            || REVIEW_KEY.is_match(scanned)
    }

    /// Keeps the surrounding text up to `end`. The next stretch starts where the scan has got to.
    fn end_stretch(&mut self, end: usize) -> Result<(), ScanError> {
        let stretch = &self.text[self.stretch_start..end];
        if nul::is_scattered(stretch) {
            return Err(ScanError::NulOutsideString);
        }
        if !stretch.trim().is_empty() {
            self.extracted.surrounding_text.push(stretch);
        }
        self.stretch_start = self.offset;
        Ok(())
    }

    fn truncated(&self) -> ScanError {
        ScanError::BrokenJson { error: ParseError::Truncated, offset: self.text.len() }
    }
}

/// Tells `{"a": …` and `[{…` from `{placeholder}`, `[link]` and `[1/3] building`.
fn opens_json(text: &str, is_json_expected: bool) -> bool {
    let inside = text[1..].trim_start();
    let Some(next) = inside.chars().next() else { return true };
    if text.starts_with('[') {
        return matches!(next, '{' | ']' | '"' | '/') || (is_json_expected && next == '[');
    }
    is_json_expected || matches!(next, '"' | '\'' | '“' | '}' | '/') || starts_with_bare_key(inside)
}

fn starts_with_bare_key(text: &str) -> bool {
    let after_key = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    after_key.len() < text.len() && after_key.starts_with(':')
}
