//! One object, read as a finding.

use serde_json::{Map, Value};

use super::fields::{self, Fields, child};
use super::location::{self, Place};
use super::{Reader, comment, names, vocabulary};
use crate::model::{Confidence, Entry, Format, Severity, Word, path};
use crate::text::{prefix, quote};

/// The names that the three specified formats use, which need no warning.
const SPECIFIED: &[&str] =
    &["severity", "title", "message", "description", "why", "suggestion", "fix"];

/// What an entry takes from the lists and objects around it.
#[derive(Debug, Clone, Default)]
pub struct Inherited {
    pub severity: Option<Severity>,
    pub file: Option<std::rc::Rc<str>>,
}

/// How an object states its severity.
#[derive(Debug, Clone, PartialEq)]
pub enum Rating {
    Missing,
    Known { severity: Severity, key: String, word: String },
    Unknown { key: String, word: String },
}

/// An object's fields, sorted into those of a finding. Nothing is noted until it is known to be one.
pub struct Draft {
    pub entry: Entry,
    pub rating: Rating,
    pub place: Place,
    /// It has a title or a description of its own.
    pub has_text: bool,
    pub is_praise: bool,
    pub is_set_aside: bool,
    pub blocks: bool,
    renamed: Vec<(String, &'static str)>,
}

impl Draft {
    pub fn of_object(object: &Map<String, Value>, pointer: &str, format: Format) -> Self {
        let flattened = original_output(object)
            .filter(|_| format == Format::Rdjson)
            .or_else(|| flatten(object));
        let mut fields = Fields::of(flattened.as_ref().unwrap_or(object));
        let mut entry = Entry::at(pointer.to_owned());
        let mut rating = rating(&mut fields, format);
        let place = location::take(&mut fields);
        let mut renamed = Vec::new();
        let mut text = |names, meaning| {
            let Some((key, text)) = fields.take_named(names, fields::prose) else {
                return String::new();
            };
            if !SPECIFIED.contains(&fields::fold(key).as_str()) {
                renamed.push((key.to_owned(), meaning));
            }
            text
        };
        entry.title = text(names::TITLE, "title");
        entry.description = text(names::DESCRIPTION, "description");
        entry.suggestion = text(names::SUGGESTION, "suggestion");
        entry.local_id = fields.take(names::ID, fields::scalar);
        let code = |code: &Value| fields::scalar(fields::get(code, "value")?);
        let category =
            fields.take(names::CATEGORY, fields::scalar).or_else(|| fields.find(&["code"], code));
        entry.category = category.unwrap_or_default();
        entry.scope = fields.take(&["scope"], fields::scalar);
        entry.verify = fields.take(&["verify"], fields::prose);
        entry.see_verbose = fields.take(&["seeverbose"], fields::boolean);
        (entry.confidence, entry.confidence_score) =
            fields.take(names::CONFIDENCE, confidence).unwrap_or_default();
        let flag =
            |names| fields.find(names, |value| fields::boolean(value).filter(|&set| set)).is_some();
        let (praises, is_set_aside, blocks) =
            (flag(names::PRAISES), flag(names::SET_ASIDE), flag(names::BLOCKS));
        entry.extra = fields.rest();
        if rating == Rating::Missing {
            rating = tagged_rating(&mut entry);
        }
        let mut draft = Self::new(entry, rating, place);
        draft.is_praise |= praises && !draft.is_severe();
        Self { is_set_aside, blocks, renamed, ..draft }
    }

    /// A finding that is only a sentence.
    pub fn of_text(text: &str, pointer: &str) -> Self {
        let mut entry =
            Entry { description: text.trim().to_owned(), ..Entry::at(pointer.to_owned()) };
        let rating = tagged_rating(&mut entry);
        Self::new(entry, rating, location::mentioned(text))
    }

    pub fn new(entry: Entry, rating: Rating, place: Place) -> Self {
        let has_text = !entry.title.is_empty() || !entry.description.is_empty();
        let mut draft = Self {
            entry,
            rating,
            place,
            has_text,
            is_praise: false,
            is_set_aside: false,
            blocks: false,
            renamed: vec![],
        };
        let is_label = |text: &str| names::PRAISE_LABELS.contains(&fields::fold(text).as_str());
        let opening = if draft.entry.title.is_empty() {
            &draft.entry.description
        } else {
            &draft.entry.title
        };
        let label = tag(opening).is_some_and(is_label) || is_label(&draft.entry.category);
        let rated =
            matches!(&draft.rating, Rating::Unknown { word, .. } if vocabulary::is_praise(word));
        draft.is_praise = rated || (label && !draft.is_severe());
        draft
    }

    pub fn is_severe(&self) -> bool {
        matches!(self.rating, Rating::Known { severity, .. } if severity >= Severity::High)
    }

    pub fn is_rated(&self) -> bool {
        matches!(self.rating, Rating::Known { .. })
    }

    /// Its text is more than an id or a label.
    pub fn has_sentence(&self) -> bool {
        [&self.entry.title, &self.entry.description]
            .iter()
            .any(|text| text.contains(' ') || !text.is_ascii())
    }
}

/// rdjson has three severities and one text, so our export keeps the finding's own in `original_output`.
fn original_output(diagnostic: &Map<String, Value>) -> Option<Map<String, Value>> {
    let text =
        diagnostic.get("original_output")?.as_str().filter(|text| !text.contains("\\u0000"))?;
    let original: std::collections::BTreeMap<String, String> = serde_json::from_str(text).ok()?;
    original.get("reviewdb")?;
    let location = ("location".to_owned(), diagnostic.get("location").cloned().unwrap_or_default());
    Some(original.into_iter().map(|(name, text)| (name, text.into())).chain([location]).collect())
}

/// Lifts the fields of `{"extra": {"message": …}}` and its like into the entry.
fn flatten(object: &Map<String, Value>) -> Option<Map<String, Value>> {
    let (key, inner) = object.iter().find_map(|(key, value)| {
        let inner =
            value.as_object().filter(|_| names::DETAILS.contains(&fields::fold(key).as_str()))?;
        let fields = Fields::of(inner);
        fields
            .find(names::TITLE, fields::prose)
            .or_else(|| fields.find(names::DESCRIPTION, fields::prose))?;
        Some((key, inner))
    })?;
    let mut flat = object.clone();
    if inner.keys().all(|name| name == key || !object.contains_key(name)) {
        flat.shift_remove(key);
    }
    for (name, value) in inner {
        flat.entry(name).or_insert_with(|| value.clone());
    }
    Some(flat)
}

fn rating(fields: &mut Fields, format: Format) -> Rating {
    let is_eslint = fields.find(&["ruleid"], Some).is_some();
    let Some((key, word)) = fields.take_named(names::SEVERITY, fields::scalar) else {
        let mut take_bare = |names, read: fn(&str) -> Option<Severity>| {
            let bare = |value: &Value| {
                value.as_str().and_then(|word| Some((read(word)?, word.to_owned())))
            };
            fields.take_named(names, bare)
        };
        let found = take_bare(names::MAYBE_SEVERITY, vocabulary::bare_severity)
            .or_else(|| take_bare(&["category"], vocabulary::bare_level));
        if let Some((key, (severity, word))) = found {
            return Rating::Known { severity, key: key.to_owned(), word };
        }
        let odd =
            |value: &Value| (!value.is_null() && !value.is_string()).then(|| value.to_string());
        return fields
            .take_named(&["severity"], odd)
            .map_or(Rating::Missing, |(key, word)| Rating::Unknown { key: key.into(), word });
    };
    let is_priority = fields::fold(key) == "priority";
    let severity = match word.as_str() {
        "0" | "UNKNOWN_SEVERITY" if format == Format::Rdjson => return Rating::Missing,
        "0" | "1" | "2" | "3" | "4" if is_priority => vocabulary::severity(&format!("p{word}")),
        "1" | "2" | "3" if format == Format::Rdjson => vocabulary::severity(rdjson_level(&word)),
        "1" | "2" if is_eslint => Some(if word == "2" { Severity::High } else { Severity::Medium }),
        _ => vocabulary::severity(&word),
    };
    match severity {
        Some(severity) => Rating::Known { severity, key: key.to_owned(), word },
        None => Rating::Unknown { key: key.to_owned(), word },
    }
}

/// rdjson may give a severity by its number.
pub fn rdjson_level(level: &str) -> &str {
    match level {
        "1" => "error",
        "2" => "warning",
        "3" => "info",
        word => word,
    }
}

/// The label in `[P1] …`, `**High**: …`, `CRITICAL: …`, `Severity: High` or `issue (blocking): …`.
fn tag(text: &str) -> Option<&str> {
    let start = prefix(text, 40).trim_start_matches(|c: char| !c.is_alphanumeric());
    let end = start.find([']', ':', ')', '*']).or_else(|| start.find(" - "))?;
    match start[..end].split_once(" (") {
        _ if start[..end].eq_ignore_ascii_case("severity") => {
            start[end..].split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())
        }
        Some((label, inside)) if vocabulary::bare_level(label).is_none() => Some(inside),
        Some((label, _)) => Some(label),
        None => Some(&start[..end]),
    }
}

fn tagged_rating(entry: &mut Entry) -> Rating {
    let known = |word: &str| {
        vocabulary::bare_severity(word).map(|severity| Rating::Known {
            severity,
            key: String::new(),
            word: word.to_owned(),
        })
    };
    let tagged = comment::read_inline(entry).or_else(|| {
        [&entry.title, &entry.description]
            .into_iter()
            .filter_map(|text| tag(text))
            .find(|word| known(word).is_some())
            .map(Into::into)
    });
    tagged.and_then(|word| known(&word)).unwrap_or(Rating::Missing)
}

/// A word, a fraction or a percentage.
fn confidence(value: &Value) -> Option<(Option<Confidence>, Option<f64>)> {
    let percent = || {
        value
            .as_str()?
            .trim()
            .strip_suffix('%')?
            .trim()
            .parse::<f64>()
            .ok()
            .map(|number| number / 100.0)
    };
    let scaled = |number: f64| match number {
        ..=1.0 => number,
        ..=10.0 => number / 10.0,
        _ => number / 100.0,
    };
    let Some(score) = fields::number(value).map(scaled).or_else(percent) else {
        return vocabulary::confidence(value.as_str()?).map(|level| (Some(level), None));
    };
    let level = match score {
        0.8..=1.0 => Confidence::High,
        0.5..0.8 => Confidence::Medium,
        0.0..0.5 => Confidence::Low,
        _ => return None,
    };
    Some((Some(level), Some(score)))
}

impl Reader<'_> {
    /// Settles a draft's severity and place, noting what was assumed, and adds it.
    pub(super) fn accept(
        &mut self,
        draft: Draft,
        inherited: &Inherited,
    ) -> crate::error::Result<()> {
        let Draft { mut entry, rating, place, renamed, .. } = draft;
        let pointer = entry.pointer.clone();
        for (key, meaning) in renamed {
            self.notes.warn_once(
                "field_renamed",
                &child(&pointer, &key),
                format!("{} is read as {meaning}", quote(&key)),
            );
        }
        entry.severity = self.settle_severity(rating, inherited, &pointer);
        if let Some(file) = place.file.as_deref().or(inherited.file.as_deref()) {
            entry.file = self.settle_path(file, &child(&pointer, "file"));
        }
        match place.lines {
            Some(lines) if lines.first > 0 => {
                (entry.line, entry.end_line) = (lines.first, lines.last)
            }
            Some(_) => {}
            None => self.note_unread_line(&entry),
        }
        for (name, text) in
            [("category", Some(&mut entry.category)), ("id", entry.local_id.as_mut())]
        {
            let limit = self.options.limits.name_bytes;
            if let Some(text) = text.filter(|text| text.len() > limit) {
                let message = format!("the {name} is over the limit of {limit} bytes a name");
                self.notes.fault("name_cut", &child(&pointer, name), &message, "cut to fit");
                text.truncate(text.floor_char_boundary(limit));
            }
        }
        if entry.title.is_empty() && entry.description.is_empty() {
            let longest = entry.extra.values().filter_map(fields::prose).max_by_key(String::len);
            entry.description = Some(entry.suggestion.clone())
                .filter(|text| !text.is_empty())
                .or(longest)
                .unwrap_or_default();
            self.notes.warn(
                "missing_description",
                &pointer,
                "the entry has no title or description; its other text stands in",
            );
        }
        self.add(entry)
    }

    fn settle_severity(
        &mut self,
        rating: Rating,
        inherited: &Inherited,
        pointer: &str,
    ) -> Severity {
        match rating {
            Rating::Known { severity, key, word } => {
                let is_specified = ["suggestion", "nit", severity.as_str()]
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(&word));
                if !is_specified {
                    let at = if key.is_empty() { pointer.to_owned() } else { child(pointer, &key) };
                    self.notes.warn_once(
                        "severity_mapped",
                        &at,
                        format!("severity {} is read as {severity}", quote(&word)),
                    );
                }
                severity
            }
            Rating::Unknown { key, word } => {
                let message = format!(
                    "unknown severity {}; use info, low, medium, high or critical",
                    quote(&word)
                );
                self.notes.fault(
                    "unknown_severity",
                    &child(pointer, &key),
                    &message,
                    "read as medium",
                );
                Severity::Medium
            }
            Rating::Missing => inherited.severity.unwrap_or_else(|| {
                self.notes.warn(
                    "missing_severity",
                    &child(pointer, "severity"),
                    "no severity is given; read as medium",
                );
                Severity::Medium
            }),
        }
    }

    fn settle_path(&mut self, file: &str, pointer: &str) -> String {
        match path::normalise(file, self.options.root.or(self.reading.metadata.root.as_deref())) {
            Ok(path::Normalised { path, unrooted: true }) => {
                let message =
                    "an absolute path keeps the checkout's folders; pass `root` to strip them";
                self.notes.warn_once("absolute_path", pointer, message.into());
                path
            }
            Ok(path::Normalised { path, .. }) => {
                if path != file {
                    let message =
                        "paths are rewritten relative to the repository, with `/` and in NFC";
                    self.notes.warn_once("path_normalised", pointer, message.into());
                }
                path
            }
            Err(why) => {
                self.notes.fault("unsafe_path", pointer, &why, "read as no file");
                String::new()
            }
        }
    }

    fn note_unread_line(&mut self, entry: &Entry) {
        let is_line = |key: &str| names::LINE.contains(&fields::fold(key).as_str());
        let is_empty = |value: &Value| value.as_array().is_some_and(Vec::is_empty);
        if let Some((key, value)) =
            entry.extra.iter().find(|(key, value)| is_line(key) && !is_empty(value))
        {
            let shown = fields::scalar(value).unwrap_or_else(|| value.to_string());
            let message =
                format!("{} is no line number; the finding is about the whole file", quote(&shown));
            self.notes.warn("unreadable_line", &child(&entry.pointer, key), message);
        }
    }
}
