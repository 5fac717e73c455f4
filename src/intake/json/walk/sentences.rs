//! Findings that are plain strings, and lists under names that no table knows.

use serde_json::Value;

use super::Walk;
use super::context::Context;
use super::key_meaning::KeyMeaning;
use crate::intake::draft::{EntryDraft, Rating};
use crate::intake::json::fields::Field;
use crate::intake::json::{entry_keys, value};
use crate::intake::location;
use crate::intake::vocabulary::{self, WordList, fold};
use crate::text::prefix;

/// How far into a sentence its heading may end.
const MAX_HEADING_BYTES: usize = 160;
/// Fewer words than this are a label, such as the name of a check.
const MIN_SENTENCE_WORDS: usize = 4;

/// Marks a list as telling what the reviewer did, and not what it found.
const ACCOUNT_OF_WORK: WordList = &[
    "reviewed",
    "analyzed",
    "analysed",
    "verified",
    "checks",
    "files",
    "focus",
    "scope",
    "evidence",
    "assumptions",
    "commands",
    "summary",
];

/// A finding that is one string, with the severity and the file of its heading.
pub fn draft(text: &str, pointer: &str) -> EntryDraft {
    let mut draft = EntryDraft::of_sentence(text, pointer);
    let Some((heading, _)) = prefix(text, MAX_HEADING_BYTES).split_once([':', '：']) else {
        return draft;
    };
    let heading = heading.trim_matches(['*', '`', ' ']);
    if !draft.has_rating()
        && let Some((_, tag)) = heading.rsplit_once(['(', '[', '（'])
        && let tag = tag.trim_end_matches([')', ']', '）'])
        && let Some(severity) = vocabulary::bare_level(tag)
    {
        draft.rating = Rating::without_key(severity, tag);
    }
    let is_relative_path = !heading.contains([' ', '\\'])
        && !heading.contains("..")
        && location::first_path_in(heading) == Some(heading);
    if !draft.has_file() && is_relative_path {
        draft.location.file = Some(heading.to_owned());
    }
    draft
}

/// Whether a string shows by itself that it is a finding, as `HIGH: the lock leaks` does.
pub fn has_level_in_heading(text: &str) -> bool {
    let Rating::Known { word, .. } = draft(prefix(text, MAX_HEADING_BYTES), "").rating else {
        return false;
    };
    let Some((_, rest)) = text.split_once(&word) else { return false };
    let rest = rest.trim_start_matches([':', ']', ')', '*', '-', ' ']);
    // `Critical: 0 issues were found` is a tally.
    vocabulary::bare_level(&word).is_some()
        && !rest.starts_with(|c: char| c.is_ascii_digit())
        && !vocabulary::says_nothing_found(rest)
        && rest.contains(' ')
}

/// Whether an object's text stands under a key such as `problem`, which a summary's would not.
pub fn names_its_problem(draft: &EntryDraft) -> bool {
    let problem_keys = ["issue", "problem", "concern", "finding"];
    draft.renamed_fields.iter().any(|field| problem_keys.contains(&fold(&field.key).as_str()))
}

/// Whether an object has a sentence under a key that no table knows.
pub fn has_stray_sentence(draft: &EntryDraft) -> bool {
    let is_about_status = |key: &str| entry_keys::STATUS.contains(&fold(key).as_str());
    draft.entry.extra.iter().any(|(key, member)| is_sentence(member) && !is_about_status(key))
}

fn is_sentence(json: &Value) -> bool {
    let Some(text) = json.as_str() else { return false };
    text.split(' ').nth(MIN_SENTENCE_WORDS - 1).is_some()
        || text.chars().filter(|c| !c.is_ascii()).nth(2 * MIN_SENTENCE_WORDS).is_some()
}

fn holds_sentence(item: &Value) -> bool {
    match item {
        Value::Object(object) => object.values().any(is_sentence),
        _ => is_sentence(item),
    }
}

impl Walk<'_, '_> {
    /// Keeps the place of one of the review's own lists, if it may hold findings that are not read.
    pub(super) fn note_unknown_list(&mut self, field: &Field, pointer: &str, context: &Context) {
        let is_known = context.list.holds_problems()
            || context.list.holds_no_problems()
            || context.expects_answers();
        if !is_known
            && value::items(field.value).iter().any(holds_sentence)
            && !KeyMeaning::of(field.key).has_any(ACCOUNT_OF_WORK)
        {
            self.unknown_lists.push(pointer.to_owned());
        }
    }

    /// Beside findings, other lists are taken for asides. Without any, one may be the findings.
    pub(super) fn warn_of_unknown_lists(&mut self) {
        if self.entries_read() > 0 || self.has_left_out_entry {
            return;
        }
        for pointer in std::mem::take(&mut self.unknown_lists) {
            let message = "this list is not read; if it holds findings, name it `findings`";
            self.warn_unread(&pointer, message);
        }
    }
}
