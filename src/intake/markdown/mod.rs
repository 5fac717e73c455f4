//! Reviews that are written in Markdown or plain text.
//!
//! `source`, `blocks` and `html` parse the text, and `outline` nests it. `contents` walks that
//! outline by the words of `topics`, asks `recognise` what is a finding, and has `finding` and
//! `tables` read each. `repeats` drops those that are said twice. `stance` and `verdicts` read the
//! rest. `evidence` decides what all that amounts to, as prose passes only on evidence.

mod alarms;
mod all_clear;
mod blocks;
mod contents;
mod earlier;
mod evidence;
mod fields;
mod finding;
mod html;
mod outline;
mod places;
mod rating;
mod recognise;
mod repeats;
mod section;
mod source;
mod stance;
mod tables;
mod tone;
mod topics;
mod verdicts;

use std::sync::LazyLock;

use regex::Regex;

use self::evidence::Prose;
use super::reader::Reader;
use super::vocabulary::pattern;
use crate::error::Result;
use crate::model::{Severity, Validation, Verdict};

/// Parsing takes many times a text's size in memory, and no review comes near this.
const MAX_PROSE_BYTES: usize = 1 << 20;

/// The start of JSON, as opposed to `[P1] …` or a link.
static OPENS_AS_JSON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*(?:[{"]|\[\s*(?:[\[\]{"/]|$))"#));
/// A key that only a review in JSON would have.
static REVIEW_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)["']\w*(?:verdict|findings|issues|diagnostics)["']\s*:"#));

impl Reader<'_> {
    /// Reads a text that may be prose, or JSON, or JSON amid prose.
    pub fn read_prose_or_json(&mut self, text: &str, depth: usize) -> Result<()> {
        if self.options.validation == Validation::Strict || OPENS_AS_JSON.is_match(text) {
            return self.read_json_text(text, depth);
        }
        if text.len() > MAX_PROSE_BYTES {
            self.read_json_text(text, depth)?;
            if self.reading.format.is_none()
                && self.reading.failure.is_none()
                && !self.notes.has_faults()
            {
                let message = format!(
                    "no review in JSON was found, and prose is read only up to \
                     {MAX_PROSE_BYTES} bytes"
                );
                self.refuse_as_unreadable(&message);
            }
            return Ok(());
        }
        let prose = Prose::of(text);
        if !prose.says_anything() {
            return self.read_json_text(text, depth);
        }
        if !self.is_json_the_review(text, depth, &prose) {
            return self.accept_prose(prose);
        }
        let entries_before = self.reading.entries.len();
        self.read_json_text(text, depth)?;
        let gravest =
            self.reading.entries[entries_before..].iter().map(|entry| entry.severity).max();
        self.accept_what_is_graver(prose, gravest)
    }

    /// Whether a text that is read as prose has a grave finding and rejects the change, so that
    /// nothing that such a reading misses could let it pass.
    pub fn objects_as_prose(&self, text: &str) -> bool {
        if self.options.validation == Validation::Strict || text.len() > MAX_PROSE_BYTES {
            return false;
        }
        let prose = Prose::of(text);
        prose.rejects() && prose.gravest() >= Some(Severity::High)
    }

    /// Reads the text's JSON on trial. Where that is no more than a quotation, the prose decides.
    fn is_json_the_review(&self, text: &str, depth: usize, prose: &Prose) -> bool {
        let mut trial = Reader::new(self.options);
        trial.json_values_left = self.json_values_left;
        let is_broken = trial.read_json_text(text, depth).is_err() || trial.notes.has_faults();
        let json = &trial.reading;
        let has_review_key = REVIEW_KEY.is_match(text);
        let prose_objects = prose.gravest() >= Some(Severity::High) || prose.rejects();
        if is_broken || json.failure.is_some() {
            // A review in JSON that is cut off or has failed may have held anything.
            return (has_review_key || !(prose.has_findings() || prose.rejects()))
                && !(prose_objects && json.entries.is_empty() && prose.has_findings());
        }
        if json.format.is_none() {
            return false;
        }
        let has_placed_entry = json.entries.iter().any(|entry| !entry.file.is_empty());
        let says_something = json.verdict.is_some() || !json.entries.is_empty();
        !prose.has_findings()
            || json.verdict > Some(Verdict::Approved)
            || has_placed_entry
            || (has_review_key && says_something)
    }
}
