//! Who wrote a review, when, and at what cost.

use std::collections::BTreeSet;

use super::dates;
use super::reader::Reader;
use crate::model::{Time, WarningCode};
use crate::text::quote;

/// Each field holds the first value that the body gave for it.
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    pub agent: Option<String>,
    /// The categories of a SARIF log's runs, each of which is a share of the agent's work.
    pub categories: BTreeSet<String>,
    pub review: Option<String>,
    pub round: Option<u32>,
    pub at: Option<Time>,
    pub commit: Option<String>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    pub cost_usd: Option<f64>,
    /// The checkout directory.
    pub root: Option<String>,
}

/// Looks for a value only where none is known yet, so that the first one wins.
pub fn fill<T>(field: &mut Option<T>, find: impl FnOnce() -> Option<T>) {
    if field.is_none() {
        *field = find();
    }
}

impl Reader<'_> {
    /// Reads `2`, `2.0`, `R2` or `Round 2`.
    pub fn read_round(&mut self, text: &str, pointer: &str) {
        if self.reading.metadata.round.is_some() {
            return;
        }
        let number = text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
        match number.trim_end_matches(".0").parse() {
            Ok(round) if round > 0 => self.reading.metadata.round = Some(round),
            _ => {
                let message = format!("{} is no round number, and is ignored", quote(text));
                self.notes.warn(WarningCode::UnreadableRound, pointer, message);
            }
        }
    }

    pub fn read_date(&mut self, text: &str, pointer: &str) {
        if self.reading.metadata.at.is_some() {
            return;
        }
        match dates::parse(text) {
            Ok(at) => self.reading.metadata.at = Some(at),
            Err(reason) => {
                let message = format!("{} {reason}", quote(text));
                self.notes.warn(WarningCode::UnreadableDate, pointer, message);
            }
        }
    }
}
