//! Looks up an object's fields by tables of names, and remembers which have been read.

use serde_json::{Map, Value};

use super::value::is_blank;
use crate::intake::vocabulary::{WordList, fold};

pub struct Field<'v> {
    /// The key, folded.
    pub name: String,
    /// As written.
    pub key: &'v str,
    pub value: &'v Value,
    is_taken: bool,
}

impl Field<'_> {
    pub fn is_named(&self, names: WordList) -> bool {
        names.contains(&self.name.as_str())
    }
}

pub struct Fields<'v>(Vec<Field<'v>>);

impl<'v> Fields<'v> {
    pub fn of(object: &'v Map<String, Value>) -> Self {
        let mut fields = Vec::with_capacity(object.len());
        for (key, value) in object {
            fields.push(Field { name: fold(key), key, value, is_taken: false });
        }
        Self(fields)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Field<'v>> {
        self.0.iter()
    }

    /// Whether a field has one of the names, whatever it holds.
    pub fn has(&self, names: WordList) -> bool {
        self.find(names, Some).is_some()
    }

    /// Whether a field of one of the names holds a value that passes the test.
    pub fn any(&self, names: WordList, test: impl Fn(&'v Value) -> bool) -> bool {
        self.iter().any(|field| !field.is_taken && field.is_named(names) && test(field.value))
    }

    /// What `read` makes of the first of `names` that it can read.
    pub fn find<T>(&self, names: WordList, read: impl Fn(&'v Value) -> Option<T>) -> Option<T> {
        let (_, found) = self.find_with_index(names, read)?;
        Some(found)
    }

    /// As [`Self::find`], and the field is not found again.
    pub fn take<T>(&mut self, names: WordList, read: impl Fn(&'v Value) -> Option<T>) -> Option<T> {
        let (_, found) = self.take_with_key(names, read)?;
        Some(found)
    }

    /// As [`Self::take`], and also gives the key as written.
    pub fn take_with_key<T>(
        &mut self,
        names: WordList,
        read: impl Fn(&'v Value) -> Option<T>,
    ) -> Option<(&'v str, T)> {
        let (index, found) = self.find_with_index(names, read)?;
        let field = &mut self.0[index];
        field.is_taken = true;
        Some((field.key, found))
    }

    /// The fields that were not taken and hold something.
    pub fn rest(&self) -> Map<String, Value> {
        let mut rest = Map::new();
        for field in self.iter() {
            if !field.is_taken && !is_blank(field.value) {
                rest.insert(field.key.to_owned(), field.value.clone());
            }
        }
        rest
    }

    fn find_with_index<T>(
        &self,
        names: WordList,
        read: impl Fn(&'v Value) -> Option<T>,
    ) -> Option<(usize, T)> {
        for name in names {
            for (index, field) in self.iter().enumerate() {
                if !field.is_taken
                    && field.name == *name
                    && let Some(found) = read(field.value)
                {
                    return Some((index, found));
                }
            }
        }
        None
    }
}
