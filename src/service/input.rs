//! The pieces from which requests are read and validated.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use utoipa::IntoParams;

use super::Service;
use crate::error::{Error, Fault, Result};
use crate::model::words::words;
use crate::model::{Limits, Word};
use crate::text::cut;

const MAX_FAULTS: usize = 20;

words! {
    ListFormat { Json = "json", Csv = "csv" }
}

#[derive(Debug, Default, Clone, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AsOf {
    /// A timestamp. Answers with the statuses, severities and verdicts recorded then, by the
    /// server's clock.
    pub as_of: Option<String>,
}

/// One of the functions in `model::names`, which give a name's one spelling or say what is wrong.
type NameCleaner = fn(&str, &Limits) -> Result<String, String>;

impl Service {
    pub(super) fn clean_name(&self, name: &str, clean: NameCleaner) -> Result<String> {
        clean(name, self.limits()).map_err(|why| Error::invalid("", why))
    }

    pub(super) fn clean_optional_name(
        &self,
        name: Option<&str>,
        clean: NameCleaner,
    ) -> Result<Option<String>> {
        name.map(|name| self.clean_name(name, clean)).transpose()
    }
}

/// Reads a request from a JSON object, and names every field that is wrong.
pub fn from_json<T: DeserializeOwned>(value: Value) -> Result<T> {
    let Value::Object(mut object) = value else {
        return Err(Error::invalid("", "the body must be a JSON object"));
    };
    let mut faults = Vec::new();
    for (field, value) in &object {
        if faults.len() < MAX_FAULTS
            && let Some(why) = why_unstorable(value)
        {
            faults.push(Fault::new(format!("/{field}"), why));
        }
    }
    // Serde stops at the first wrong field, so that field is removed and the rest is read again.
    while faults.len() < MAX_FAULTS {
        let error = match serde_path_to_error::deserialize(&object) {
            Ok(request) if faults.is_empty() => return Ok(request),
            Ok(_) => break,
            Err(error) => error,
        };
        let steps = steps_of(error.path());
        let message = cut(&error.into_inner().to_string(), 400, "…").to_string();
        let fault = Fault::new(json_pointer(&steps), message);
        let removed = steps.first().and_then(|field| object.shift_remove(field));
        if removed.is_none() {
            // A field is missing. After other faults, it may be one that this loop removed.
            if faults.is_empty() {
                faults.push(fault);
            }
            break;
        }
        faults.push(fault);
    }
    Err(Error::Invalid(faults))
}

/// The field names and list indexes that lead to a value.
fn steps_of(path: &serde_path_to_error::Path) -> Vec<String> {
    path.iter().map(|step| step.to_string().trim_matches(['[', ']']).to_owned()).collect()
}

fn json_pointer(steps: &[String]) -> String {
    steps.iter().map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1"))).collect()
}

fn why_unstorable(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if text.contains('\0') => {
            Some("text may not hold a NUL character".into())
        }
        Value::String(text) if text.len() > Limits::NOTE_BYTES => {
            Some(format!("the text is over the limit of {} bytes", Limits::NOTE_BYTES))
        }
        Value::Array(items) => items.iter().find_map(why_unstorable),
        Value::Object(object) => object.values().find_map(why_unstorable),
        _ => None,
    }
}

/// Tells a field that is `null`, which gives `Some(None)`, from one that is left out.
pub(super) fn nullable<'de, T, D>(input: D) -> Result<Option<T>, D::Error>
where
    T: Deserialize<'de>,
    D: Deserializer<'de>,
{
    T::deserialize(input).map(Some)
}

/// Collects what is wrong with a request, so that one answer can name all of it.
#[derive(Default)]
pub(super) struct Faults(Vec<Fault>);

impl Faults {
    pub fn add(&mut self, pointer: &str, message: impl ToString) {
        self.0.push(Fault::new(pointer, message.to_string()));
    }

    /// Gives a valid value, or records why it is not valid.
    pub fn check<T>(&mut self, pointer: &str, checked: Result<T, impl ToString>) -> Option<T> {
        match checked {
            Ok(value) => Some(value),
            Err(why) => {
                self.add(pointer, why);
                None
            }
        }
    }

    /// Cleans a field that may be left out.
    pub fn clean_field(
        &mut self,
        pointer: &str,
        text: Option<&str>,
        clean: impl Fn(&str) -> Result<String, String>,
    ) -> Option<String> {
        self.check(pointer, clean(text?))
    }

    /// Cleans each item of a list, and drops repeats.
    pub fn clean_list(
        &mut self,
        pointer: &str,
        items: &[String],
        clean: impl Fn(&str) -> Result<String, String>,
    ) -> Vec<String> {
        let mut seen = FxHashSet::default();
        let mut cleaned = Vec::new();
        for (index, item) in items.iter().enumerate() {
            match clean(item) {
                Ok(item) => {
                    if seen.insert(item.clone()) {
                        cleaned.push(item);
                    }
                }
                Err(why) => self.add(&format!("{pointer}/{index}"), why),
            }
        }
        cleaned
    }

    /// Fails if anything was wrong.
    pub fn finish(self) -> Result<()> {
        Error::unless_empty(self.0)
    }
}

/// The words of a list such as `high,critical`, in order and each once.
pub(super) fn parse_words<W: Word + Ord>(parameter: &str, list: Option<&str>) -> Result<Vec<W>> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let mut words = BTreeSet::new();
    for text in list.split(',') {
        let word =
            W::parse(text).map_err(|why| Error::BadRequest(format!("{parameter}: {why}")))?;
        words.insert(word);
    }
    Ok(words.into_iter().collect())
}

/// Makes one comment of a reason in free words and a comment. Blank text counts as none.
pub(super) fn join_comment(reason: Option<String>, comment: Option<String>) -> Option<String> {
    let reason = reason.filter(|text| !text.trim().is_empty());
    let comment = comment.filter(|text| !text.trim().is_empty());
    match (reason, comment) {
        (Some(reason), Some(comment)) => Some(format!("{reason}: {comment}")),
        (reason, comment) => reason.or(comment),
    }
}
