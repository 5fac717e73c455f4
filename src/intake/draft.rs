//! What may be a finding, in whichever syntax it was written.
//!
//! Making a draft raises no warning, because it may turn out to be praise or a declaration.

use std::rc::Rc;

use super::location::{self, Location};
use super::{badge, comment, vocabulary};
use crate::model::{Entry, Severity};
use crate::text::{prefix, trim_leading_symbols};

/// How far into a text its tag may end.
const MAX_TAG_BYTES: usize = 40;

pub struct EntryDraft {
    pub entry: Entry,
    pub rating: Rating,
    pub location: Location,
    /// It has a title or a description of its own.
    pub has_text: bool,
    pub is_praise: bool,
    pub is_set_aside: bool,
    /// It says that it blocks the merge.
    pub is_blocking: bool,
    pub renamed_fields: Vec<RenamedField>,
}

/// How an entry states its severity: the `word` that it used, and the `key` that held the word.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Rating {
    Missing,
    Known { severity: Severity, key: String, word: String },
    Unknown { key: String, word: String },
}

/// A field that was read as one of another name.
pub struct RenamedField {
    pub key: String,
    pub read_as: &'static str,
}

/// What an entry takes from the lists and objects around it.
#[derive(Debug, Clone, Default)]
pub struct Inherited {
    pub severity: Option<Severity>,
    pub file: Option<Rc<str>>,
}

impl Rating {
    /// A severity that did not stand in a field of its own.
    pub fn without_key(severity: Severity, word: &str) -> Self {
        Self::Known { severity, key: String::new(), word: word.to_owned() }
    }

    pub fn severity(&self) -> Option<Severity> {
        match self {
            Self::Known { severity, .. } => Some(*severity),
            Self::Missing | Self::Unknown { .. } => None,
        }
    }

    fn is_severe(&self) -> bool {
        matches!(self, Self::Known { severity, .. } if *severity >= Severity::High)
    }
}

impl EntryDraft {
    pub fn new(entry: Entry, rating: Rating, location: Location) -> Self {
        Self {
            has_text: !entry.title.is_empty() || !entry.description.is_empty(),
            is_praise: is_praise(&entry, &rating),
            is_set_aside: false,
            is_blocking: false,
            renamed_fields: Vec::new(),
            entry,
            rating,
            location,
        }
    }

    /// A finding that is only a sentence.
    pub fn of_sentence(text: &str, pointer: &str) -> Self {
        let mut entry = Entry::blank(pointer.to_owned());
        entry.description = text.trim().into();
        let rating = rating_in_text(&mut entry);
        Self::new(entry, rating, location::mentioned_in(text))
    }

    pub fn is_severe(&self) -> bool {
        self.rating.is_severe()
    }

    pub fn has_known_severity(&self) -> bool {
        matches!(self.rating, Rating::Known { .. })
    }

    /// It gives a severity, though perhaps in an unknown word.
    pub fn has_rating(&self) -> bool {
        self.rating != Rating::Missing
    }

    pub fn has_file(&self) -> bool {
        self.location.file.is_some()
    }

    pub fn has_lines(&self) -> bool {
        self.location.lines.is_some()
    }

    /// Its text is more than an id or a label.
    pub fn has_sentence(&self) -> bool {
        is_sentence(&self.entry.title) || is_sentence(&self.entry.description)
    }
}

/// Some scripts have no spaces, so any text beyond ASCII counts.
fn is_sentence(text: &str) -> bool {
    text.contains(' ') || !text.is_ascii()
}

fn is_praise(entry: &Entry, rating: &Rating) -> bool {
    if let Rating::Unknown { word, .. } = rating
        && vocabulary::is_praise_rating(word)
    {
        return true;
    }
    if rating.is_severe() {
        return false;
    }
    let opening = if entry.title.is_empty() { &entry.description } else { &entry.title };
    leading_tag(opening).is_some_and(vocabulary::is_praise_label)
        || vocabulary::is_praise_label(&entry.category)
}

/// The severity that opens an entry's text. An inline comment is also split into its fields.
pub fn rating_in_text(entry: &mut Entry) -> Rating {
    if let Some(rating) = comment::split_inline_comment(entry) {
        return rating;
    }
    let in_tag = rating_in_tag(entry);
    match badge::take_rating(entry) {
        Some(in_badge) if in_badge.severity() >= in_tag.severity() => in_badge,
        _ => in_tag,
    }
}

fn rating_in_tag(entry: &Entry) -> Rating {
    for text in [&entry.title, &entry.description] {
        if let Some(word) = leading_tag(text)
            && let Some(severity) = vocabulary::bare_severity(word)
        {
            return Rating::without_key(severity, word);
        }
    }
    Rating::Missing
}

/// The tag in `[P1] …`, `**High**: …`, `CRITICAL: …`, `Severity: High` or `issue (blocking): …`.
fn leading_tag(text: &str) -> Option<&str> {
    let opening = trim_leading_symbols(prefix(text, MAX_TAG_BYTES));
    let end = opening.find([']', ':', ')', '*']).or_else(|| opening.find(" - "))?;
    let (label, rest) = opening.split_at(end);
    if label.eq_ignore_ascii_case("severity") {
        return rest.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    }
    match label.split_once(" (") {
        Some((before, _)) if vocabulary::bare_level(before).is_some() => Some(before),
        Some((_, in_brackets)) => Some(in_brackets),
        None => Some(label),
    }
}
