//! Lists that say the findings again, such as an action plan or the top three.
//!
//! An entry is left out only for one in a weightier list that has the same id or the same text, is
//! at least as severe, and is at every place that the entry names.

use rustc_hash::FxHashMap;

use super::Walk;
use super::context::Context;
use super::key_meaning::ListKind;
use crate::intake::draft::EntryDraft;
use crate::model::names::is_number;
use crate::model::{Entry, Severity, WarningCode};

/// How surely a list is the review's own list of findings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ListWeight {
    Other,
    NamedAsFindings,
    PlainlyNamed,
}

/// What an entry no longer shows of how it was listed.
pub struct Listing {
    weight: ListWeight,
    /// Its severity was given, by itself or by its list, and not assumed.
    is_rated: bool,
}

impl Listing {
    pub fn of(draft: &EntryDraft, context: &Context) -> Self {
        let weight = match context.list {
            ListKind::Findings if context.is_plainly_named => ListWeight::PlainlyNamed,
            ListKind::Findings => ListWeight::NamedAsFindings,
            _ => ListWeight::Other,
        };
        Self { weight, is_rated: draft.has_rating() || context.inherited.severity.is_some() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name<'e> {
    Id(&'e str),
    Text(&'e str),
}

#[derive(PartialEq, Eq, Hash)]
struct Mention<'e> {
    name: Name<'e>,
    file: &'e str,
    line: u32,
}

impl Walk<'_, '_> {
    pub(super) fn remove_repeated_entries(&mut self) {
        let Some(lightest) = self.listings.iter().map(|listing| listing.weight).min() else {
            return;
        };
        if self.listings.iter().all(|listing| listing.weight == lightest) {
            return;
        }
        let entries = self.reader.reading.entries.split_off(self.earlier_entries);
        let repeats = find_repeats(&entries, &self.listings, lightest);
        for (entry, is_repeat) in entries.into_iter().zip(repeats) {
            if is_repeat {
                let message = "this repeats an entry of another list, and is read once";
                self.reader.notes.warn(WarningCode::Repeated, &entry.pointer, message);
            } else {
                self.reader.reading.entries.push(entry);
            }
        }
    }
}

/// Says of each entry whether it repeats another.
fn find_repeats(entries: &[Entry], listings: &[Listing], lightest: ListWeight) -> Vec<bool> {
    let mut originals: FxHashMap<Mention, (ListWeight, Severity)> = FxHashMap::default();
    for (entry, listing) in entries.iter().zip(listings) {
        if listing.weight == lightest {
            continue;
        }
        let standing = (listing.weight, entry.severity);
        for name in names_of(entry) {
            for (file, line) in [("", 0), (&entry.file, 0), (&entry.file, entry.line)] {
                let best = originals.entry(Mention { name, file, line }).or_insert(standing);
                *best = standing.max(*best);
            }
        }
    }

    let mut repeats = Vec::with_capacity(entries.len());
    for (entry, listing) in entries.iter().zip(listings) {
        let has_original = |name| {
            let mention = Mention { name, file: &entry.file, line: entry.line };
            originals.get(&mention).is_some_and(|&(weight, severity)| {
                weight > listing.weight && (severity >= entry.severity || !listing.is_rated)
            })
        };
        repeats.push(names_of(entry).into_iter().any(has_original));
    }
    repeats
}

/// Each list may count from 1, so a bare number names nothing.
fn names_of(entry: &Entry) -> Vec<Name<'_>> {
    let mut names = Vec::new();
    if let Some(id) = &entry.local_id
        && !is_number(id)
    {
        names.push(Name::Id(id));
    }
    for text in [&entry.title, &entry.description] {
        if !text.is_empty() {
            names.push(Name::Text(text.trim_end_matches('.')));
        }
    }
    names
}
