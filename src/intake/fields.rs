//! Looks up an object's fields by name, whatever their letter case or separators.

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use crate::text::parts;

const MOST_KEYS_SEARCHED: usize = 128;

/// `lineNumber`, `Line Number` and `line_number` all fold to `linenumber`.
pub fn fold(key: &str) -> String {
    if key.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return key.to_owned();
    }
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The lower-case words of a key or a short phrase.
pub fn words(text: &str) -> Vec<String> {
    const MOST: usize = 24;
    // NFKC turns full-width letters into plain ones.
    let plain = |word: &str| {
        if word.is_ascii() {
            word.to_ascii_lowercase()
        } else {
            word.nfkc().collect::<String>().to_lowercase()
        }
    };
    parts(crate::text::prefix(text, 512)).take(MOST).map(plain).collect()
}

/// One field of an object, by a name in any spelling.
pub fn get<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let object = value.as_object()?;
    object.get(name).or_else(|| {
        fn letters(key: &str) -> impl Iterator<Item = u8> {
            key.bytes()
                .filter(|byte| !matches!(byte, b'_' | b'-' | b' '))
                .map(|byte| byte.to_ascii_lowercase())
        }
        // A SARIF rule is searched once for each of its results, so a miss must be cheap.
        let mut plausible = object
            .iter()
            .take(MOST_KEYS_SEARCHED)
            .filter(|(key, _)| key.len() <= 2 * name.len() + 4);
        plausible.find(|(key, _)| letters(key).eq(letters(name))).map(|(_, value)| value)
    })
}

/// A value several objects deep; null where the path ends early.
pub fn dig<'v>(value: &'v Value, path: &[&str]) -> &'v Value {
    path.iter().try_fold(value, |value, name| get(value, name)).unwrap_or(&Value::Null)
}

/// The pointer to an object's member.
pub fn child(pointer: &str, key: &str) -> String {
    // A longer key is no name of anything, and would be copied into every pointer below it.
    format!("{pointer}/{}", crate::text::prefix(key, 512).replace('~', "~0").replace('/', "~1"))
}

/// Text that is not blank, or a number as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => {
            Some(text.trim()).filter(|text| !text.is_empty()).map(|text| text.replace("\r\n", "\n"))
        }
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Text, a list of lines, or SARIF's `{"text": …}`.
pub fn prose(value: &Value) -> Option<String> {
    match value {
        Value::String(_) => scalar(value),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            Some(items.iter().filter_map(scalar).collect::<Vec<_>>().join("\n"))
                .filter(|text| !text.is_empty())
        }
        Value::Object(object) if object.len() <= 2 => get(value, "text").and_then(scalar),
        _ => None,
    }
}

/// Whether a text may have a document in it.
pub fn holds_json(text: &str) -> bool {
    text.contains("```") || text.contains("\":") || text.trim_start().starts_with(['{', '['])
}

pub fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
        .filter(|number: &f64| number.is_finite())
}

pub fn boolean(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| {
        match value.as_str().filter(|text| text.len() < 16)?.trim().to_lowercase().as_str() {
            "true" | "yes" => Some(true),
            "false" | "no" => Some(false),
            _ => None,
        }
    })
}

pub struct Field<'v> {
    /// Folded.
    pub name: String,
    pub key: &'v str,
    pub value: &'v Value,
    taken: bool,
}

/// An object's fields, which remembers those that have been read.
pub struct Fields<'v>(Vec<Field<'v>>);

impl<'v> Fields<'v> {
    pub fn of(object: &'v Map<String, Value>) -> Self {
        Self(
            object
                .iter()
                .map(|(key, value)| Field { name: fold(key), key, value, taken: false })
                .collect(),
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = &Field<'v>> {
        self.0.iter()
    }

    fn position<T>(
        &self,
        names: &[&str],
        read: impl Fn(&'v Value) -> Option<T>,
    ) -> Option<(usize, T)> {
        names.iter().find_map(|name| {
            let mut named =
                self.0.iter().enumerate().filter(|(_, field)| !field.taken && field.name == *name);
            named.find_map(|(at, field)| Some((at, read(field.value)?)))
        })
    }

    /// What `read` makes of the first of `names` that it can read.
    pub fn find<T>(&self, names: &[&str], read: impl Fn(&'v Value) -> Option<T>) -> Option<T> {
        self.position(names, read).map(|(_, found)| found)
    }

    /// As `find`, and the field counts as read. Also gives the key as written.
    pub fn take_named<T>(
        &mut self,
        names: &[&str],
        read: impl Fn(&'v Value) -> Option<T>,
    ) -> Option<(&'v str, T)> {
        let (at, found) = self.position(names, read)?;
        self.0[at].taken = true;
        Some((self.0[at].key, found))
    }

    pub fn take<T>(&mut self, names: &[&str], read: impl Fn(&'v Value) -> Option<T>) -> Option<T> {
        self.take_named(names, read).map(|(_, found)| found)
    }

    /// The fields that were not read and hold something.
    pub fn rest(&self) -> Map<String, Value> {
        let blank = |value: &Value| {
            value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
        };
        let left = self.0.iter().filter(|field| !field.taken && !blank(field.value));
        left.map(|field| (field.key.to_owned(), field.value.clone())).collect()
    }
}
