//! Turns a draft into an entry of the result, and warns of everything that it assumes on the way.

use super::draft::{EntryDraft, Inherited, Rating};
use super::json::entry_keys;
use super::json::value::{self, child_pointer};
use super::reader::Reader;
use super::vocabulary::fold;
use crate::error::Result;
use crate::model::{Entry, Severity, WarningCode, Word, path};
use crate::text::quote;

impl Reader<'_> {
    pub fn accept(&mut self, draft: EntryDraft, inherited: &Inherited) -> Result<()> {
        let EntryDraft { mut entry, rating, location, renamed_fields, .. } = draft;
        for field in renamed_fields {
            let pointer = child_pointer(&entry.pointer, &field.key);
            let message = format!("{} is read as {}", quote(&field.key), field.read_as);
            self.notes.warn_once(WarningCode::FieldRenamed, &pointer, &message);
        }
        entry.severity = self.settle_severity(rating, inherited, &entry.pointer);
        if let Some(file) = location.file.as_deref().or(inherited.file.as_deref()) {
            entry.file = self.settle_path(file, &child_pointer(&entry.pointer, "file"));
        }
        match location.lines {
            Some(lines) if lines.first > 0 => {
                entry.line = lines.first;
                entry.end_line = lines.last;
            }
            // Line 0 means the whole file.
            Some(_) => {}
            None => self.note_unreadable_line(&entry),
        }
        self.fit_name(&mut entry.category, "category", &entry.pointer);
        if let Some(local_id) = &mut entry.local_id {
            self.fit_name(local_id, "id", &entry.pointer);
        }
        if entry.title.is_empty() && entry.description.is_empty() {
            entry.description = stand_in_description(&entry).into();
            let message = "the entry has no title or description; its other text stands in";
            self.notes.warn(WarningCode::MissingDescription, &entry.pointer, message);
        }
        self.add_entry(entry)
    }

    fn settle_severity(
        &mut self,
        rating: Rating,
        inherited: &Inherited,
        entry_pointer: &str,
    ) -> Severity {
        match rating {
            Rating::Known { severity, key, word } => {
                self.note_mapped_severity(severity, &key, &word, entry_pointer);
                severity
            }
            Rating::Unknown { key, word } => {
                let pointer = child_pointer(entry_pointer, &key);
                let message = format!(
                    "unknown severity {}; use info, low, medium, high or critical",
                    quote(&word)
                );
                let instead = "read as medium";
                self.notes.fault(WarningCode::UnknownSeverity, &pointer, &message, instead);
                Severity::Medium
            }
            Rating::Missing => {
                if let Some(severity) = inherited.severity {
                    return severity;
                }
                let pointer = child_pointer(entry_pointer, "severity");
                let message = "no severity is given; read as medium";
                self.notes.warn(WarningCode::MissingSeverity, &pointer, message);
                Severity::Medium
            }
        }
    }

    /// The words of the specified formats need no warning.
    fn note_mapped_severity(&mut self, severity: Severity, key: &str, word: &str, pointer: &str) {
        let specified_words = ["suggestion", "nit", severity.as_str()];
        if specified_words.iter().any(|specified| specified.eq_ignore_ascii_case(word)) {
            return;
        }
        let pointer = if key.is_empty() { pointer.to_owned() } else { child_pointer(pointer, key) };
        let message = format!("severity {} is read as {severity}", quote(word));
        self.notes.warn_once(WarningCode::SeverityMapped, &pointer, &message);
    }

    fn settle_path(&mut self, file: &str, pointer: &str) -> String {
        let root = self.options.root.or(self.reading.metadata.root.as_deref());
        let normalised = match path::normalise(file, root) {
            Ok(normalised) => normalised,
            Err(reason) => {
                self.notes.fault(WarningCode::UnsafePath, pointer, &reason, "read as no file");
                return String::new();
            }
        };
        if normalised.unrooted {
            let message =
                "an absolute path keeps the checkout's folders; pass `root` to strip them";
            self.notes.warn_once(WarningCode::AbsolutePath, pointer, message);
        } else if normalised.path != file {
            let message = "paths are rewritten relative to the repository, with `/` and in NFC";
            self.notes.warn_once(WarningCode::PathNormalised, pointer, message);
        }
        normalised.path
    }

    /// A line field that could not be read is left among the extra ones.
    fn note_unreadable_line(&mut self, entry: &Entry) {
        for (key, line) in entry.extra.iter() {
            if !entry_keys::LINE.contains(&fold(key).as_str()) || value::is_empty_list(line) {
                continue;
            }
            let shown = value::scalar(line).unwrap_or_else(|| line.to_string());
            let message =
                format!("{} is no line number; the finding is about the whole file", quote(&shown));
            let pointer = child_pointer(&entry.pointer, key);
            self.notes.warn(WarningCode::UnreadableLine, &pointer, message);
            return;
        }
    }

    fn fit_name(&mut self, name: &mut String, field: &str, entry_pointer: &str) {
        let limit = self.options.limits.name_bytes;
        if name.len() <= limit {
            return;
        }
        let pointer = child_pointer(entry_pointer, field);
        let message = format!("the {field} is over the limit of {limit} bytes a name");
        self.notes.fault(WarningCode::NameCut, &pointer, &message, "cut to fit");
        name.truncate(name.floor_char_boundary(limit));
    }
}

/// The suggestion, or else the longest text among the extra fields.
fn stand_in_description(entry: &Entry) -> String {
    if !entry.suggestion.is_empty() {
        return entry.suggestion.to_string();
    }
    let texts = entry.extra.values().filter_map(value::prose);
    texts.max_by_key(String::len).unwrap_or_default()
}
