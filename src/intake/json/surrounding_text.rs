//! The text around the JSON. It is not read as findings, but an objection in it is never ignored.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::stance::has_letter_beyond_ascii;
use crate::intake::reader::Reader;
use crate::intake::vocabulary::{self, Tense, pattern};
use crate::model::{Claim, Verdict, WarningCode};
use crate::text::quote;

/// `**Verdict:** BLOCK`, or a heading with the verdict on the next line.
static VERDICT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)^[ \t#*>_-]*(?:final |overall )?(?:verdict|decision)[ *_]*",
        r"(?::[ *_]*\s*|\r?\n\s*)(.+)$",
    ))
});

/// `- **Critical**: the lock leaks`
static SEVERE_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)^[ \t]*(?:[-*]|#+|[0-9]+\.)[ *\[]+",
        r"(?:critical|blocker|high|major|p0|p1)[*]*[\]:][*: ]*(.*)$",
    ))
});

/// The first item under a heading such as `### Critical issues`.
static ITEM_UNDER_SEVERE_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)^#+ (?:critical|blockers?|blocking|high|major)(?: issues| findings)?[ \r]*\n",
        r"\s*(?:[-*]|[0-9]+\.) (.+)$",
    ))
});

static ERROR_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?im)^(?:(?:api |fatal )?error:|fatal:|panic:|traceback \(most).*$")
});

impl Reader<'_> {
    pub(super) fn read_surrounding_text(&mut self, stretches: &[&str]) {
        if self.reading.format.is_none() {
            return;
        }
        for line in matches(&VERDICT_LINE, stretches) {
            self.read_verdict_line(&line[1]);
        }
        if !self.reading.entries.is_empty() {
            return;
        }
        if lists_severe_problem(stretches) {
            let message =
                "the text around the JSON lists what looks like findings, and the JSON has none";
            self.refuse_as_partly_read("", message, message);
        }
        if self.reading.verdict.is_some() {
            return;
        }
        if let Some(line) = matches(&ERROR_LINE, stretches).next() {
            self.fail(&format!("the output reports {}", quote(line[0].trim())));
        } else if stretches.iter().any(|stretch| vocabulary::has_objection(stretch)) {
            self.reading.verdict = Some(Verdict::ChangesNeeded);
            let message = "the text around the JSON objects; read as CHANGES_NEEDED";
            self.notes.warn(WarningCode::VerdictInferred, "", message);
        }
    }

    /// Such a line can only reject, and only where the JSON has not.
    fn read_verdict_line(&mut self, text: &str) {
        if self.reading.verdict > Some(Verdict::Approved) {
            return;
        }
        let meaning = vocabulary::verdict(text);
        if meaning.rejects() {
            self.reading.verdict = meaning.stance();
            let message =
                format!("the text around the JSON gives the verdict {}", quote(text.trim()));
            self.notes.warn(WarningCode::VerdictInferred, "", message);
        } else if has_letter_beyond_ascii(text) {
            self.distrust_if_encoding_guessed(text, "");
        }
    }
}

fn matches<'t>(regex: &Regex, stretches: &[&'t str]) -> impl Iterator<Item = Captures<'t>> {
    stretches.iter().flat_map(|stretch| regex.captures_iter(stretch))
}

fn lists_severe_problem(stretches: &[&str]) -> bool {
    let mut items =
        matches(&SEVERE_ITEM, stretches).chain(matches(&ITEM_UNDER_SEVERE_HEADING, stretches));
    items.any(|item| is_open_problem(&item[1]))
}

/// An item is no problem where it is a tally of none, or the recap of a fix.
fn is_open_problem(item: &str) -> bool {
    if item.starts_with('0') || vocabulary::says_nothing_found(item) {
        return false;
    }
    let Some((_, remark)) = item.rsplit_once(" - ").or_else(|| item.rsplit_once('(')) else {
        return true;
    };
    let status = remark.split(' ').next().unwrap_or_default();
    vocabulary::claim(status, Tense::Unknown) != Some(Claim::Fixed)
}
