//! Finds the JSON in a text: alone, one document a line, in fences, or amid prose.
//!
//! The scan never goes back, so its time is linear. Broken JSON that could be the review refuses the whole text:
//! reading on would find some inner or earlier object, which might approve.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Reader;
use super::envelope::Document;
use super::json::{Parser, Slip, Stop, position};
use crate::error::{Error, Result};

/// How many brackets and fences that lead to no JSON one text may hold.
const MOST_FALSE_STARTS: usize = 50_000;

pub struct Found<'t> {
    pub documents: Vec<Document>,
    /// The stretches of text around the documents.
    pub prose: Vec<&'t str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fence {
    Outside,
    Json,
    /// A block in another language, most likely quoted code.
    Code,
}

static LANDMARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[{\[]|```+|~~~+|(?m:^)<think(?:ing)?>").expect("a valid pattern")
});

/// A key that only a review or its envelope would have.
static REVIEW_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)["'{,]\s*\w*(findings|issues|verdict|severity|diagnostics|reviewer|subtype)\w*["']?\s*:"#)
        .expect("a valid pattern")
});

impl Reader<'_> {
    /// `None` where the text is broken, which has then been noted.
    pub(super) fn extract<'t>(&mut self, text: &'t str) -> Result<Option<Found<'t>>> {
        let mut found = Found { documents: Vec::new(), prose: Vec::new() };
        let mut slips: Vec<(Slip, usize)> = Vec::new();
        let (mut at, mut prose_from, mut false_starts) = (0, 0, 0);
        let (mut fence, mut fence_body) = (Fence::Outside, 0);
        let first = text.len() - text.trim_start().len();
        if let Some(whole) = quoted_whole(text) {
            found.documents.push(Document { value: whole, incidental: false });
            return Ok(Some(found));
        }
        while let Some(landmark) = LANDMARK.find_at(text, at) {
            let start = landmark.start();
            at = landmark.end();
            false_starts += 1;
            if false_starts > MOST_FALSE_STARTS {
                self.unreadable(&format!(
                    "the text is over the limit of {MOST_FALSE_STARTS} brackets outside JSON"
                ));
                return Ok(None);
            }
            if let Some(tag) = landmark.as_str().strip_prefix('<') {
                // A model's reasoning holds drafts and examples, and never its answer.
                let Some(end) = text[at..].find(&format!("</{tag}")) else {
                    return self.broken(&Stop::Truncated, text, text.len()).map(|()| None);
                };
                found.prose.push(&text[prose_from..start]);
                at += end + "</".len() + tag.len();
                prose_from = at;
                continue;
            }
            if landmark.len() > 1 {
                (fence, fence_body) = after_fence_mark(fence, text, at);
                continue;
            }
            let leads = start == first || (fence == Fence::Json && start == fence_body);
            let starts_line =
                leads || text[..start].trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
            if !opens_json(&text[start..], leads) {
                continue;
            }
            let mut parser =
                Parser::new(text, start, self.options.limits.nesting, self.values_left);
            let parsed = parser.value();
            (at, self.values_left) = (parser.at.max(at), parser.values_left);
            match parsed {
                Ok(value) => {
                    let after = text[at..].trim_start_matches([' ', '\t']);
                    let ends_line =
                        after.is_empty() || after.starts_with(['\n', '\r', '`', ',', '{']);
                    let follows_document = start == prose_from;
                    let alone =
                        fence != Fence::Code && (starts_line || follows_document) && ends_line;
                    let ends_text = after.trim_start().is_empty() && value.is_object();
                    let is_announced = fence == Fence::Outside
                        && value.is_object()
                        && text[prose_from..start].trim_end().ends_with(':');
                    found.prose.push(&text[prose_from..start]);
                    found.documents.push(Document {
                        value,
                        incidental: !(alone || ends_text || is_announced),
                    });
                    prose_from = at;
                    false_starts -= 1;
                    parser.slips.retain(|(slip, _)| slips.iter().all(|(known, _)| known != slip));
                    slips.append(&mut parser.slips);
                }
                Err(stop) => {
                    let own_line = starts_line && fence != Fence::Code;
                    let quoted_key = text[start..at].contains("\":");
                    let is_fatal = match stop {
                        Stop::Expected(_) => {
                            leads
                                || (own_line && quoted_key)
                                || REVIEW_KEY.is_match(&text[start..at])
                        }
                        _ => true,
                    };
                    if is_fatal {
                        return self.broken(&stop, text, parser.at).map(|()| None);
                    }
                }
            }
        }
        if fence == Fence::Json
            && fence_body == text.len()
            && text.trim_end().ends_with(char::is_alphabetic)
        {
            return self.broken(&Stop::Truncated, text, text.len()).map(|()| None);
        }
        found.prose.push(&text[prose_from..]);
        found.prose.retain(|stretch| !stretch.trim().is_empty());
        self.note_repairs(text, &found, &slips);
        Ok(Some(found))
    }

    fn broken(&mut self, stop: &Stop, text: &str, at: usize) -> Result<()> {
        let (place, limits) = (position(text, at), self.options.limits);
        let over = |limit: String| {
            Err(Error::invalid("", format!("the JSON is over the limit of {limit} at {place}")))
        };
        match stop {
            Stop::TooDeep => return over(format!("{} levels of nesting", limits.nesting)),
            Stop::TooManyValues => {
                return over(format!(
                    "{} values, enough for {} findings,",
                    limits.json_values(),
                    limits.findings
                ));
            }
            Stop::Truncated => self.unreadable(&format!(
                "the document is truncated: its JSON is unfinished at {place}"
            )),
            Stop::Expected(what) => {
                self.unreadable(&format!("invalid JSON at {place}: expected {what}"))
            }
        }
        Ok(())
    }

    fn note_repairs(&mut self, text: &str, found: &Found, slips: &[(Slip, usize)]) {
        for &(slip, at) in slips {
            let code = if slip == Slip::Nul { "nul_replaced" } else { "json_repaired" };
            self.notes.repair(
                code,
                "",
                format!("the JSON has {}, first at {}", slip.describe(), position(text, at)),
            );
        }
        if !found.documents.is_empty() && !found.prose.is_empty() {
            self.notes.repair(
                "json_extracted",
                "",
                "the JSON stands in a fence or amid other text".into(),
            );
        }
    }
}

/// A document that was encoded twice, and so is one JSON string.
fn quoted_whole(text: &str) -> Option<Value> {
    text.trim_start()
        .starts_with('"')
        .then(|| serde_json::from_str(text).ok().map(Value::String))
        .flatten()
}

/// The state after a run of backticks or tildes that ends at `at`, and where the fence's content begins.
fn after_fence_mark(fence: Fence, text: &str, at: usize) -> (Fence, usize) {
    if fence != Fence::Outside {
        return (Fence::Outside, 0);
    }
    let rest = &text[at..];
    let (language, body) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len()));
    let is_json = language.is_empty()
        || language.get(..4).is_some_and(|name| name.eq_ignore_ascii_case("json"));
    // An unnamed fence often holds code, so only a named one promises JSON.
    let content = if language.is_empty() { 0 } else { text.len() - body.trim_start().len() };
    (if is_json { Fence::Json } else { Fence::Code }, content)
}

/// Tells `{"a": …` and `[{…` from `{placeholder}`, `[link]` and `[1/3] building`.
fn opens_json(text: &str, leads: bool) -> bool {
    let inside = text[1..].trim_start();
    let Some(next) = inside.chars().next() else { return true };
    if text.starts_with('[') {
        return matches!(next, '{' | ']' | '"' | '/') || (leads && next == '[');
    }
    leads || matches!(next, '"' | '\'' | '“' | '}' | '/') || {
        let after_key = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        after_key.len() < inside.len() && after_key.starts_with(':')
    }
}
