//! A list that remembers what changed, so that a write stores only that, or is undone.

use std::collections::BTreeMap;
use std::ops::Deref;

use crate::model::Seq;

#[derive(Debug, Clone)]
pub struct Tracked<T> {
    items: Vec<T>,
    stored: usize,
    originals: BTreeMap<Seq, T>,
}

impl<T> From<Vec<T>> for Tracked<T> {
    fn from(items: Vec<T>) -> Self {
        Self { stored: items.len(), items, originals: BTreeMap::new() }
    }
}

impl<T> Default for Tracked<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> Deref for Tracked<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Clone + PartialEq> Tracked<T> {
    pub fn push(&mut self, item: T) -> Seq {
        self.items.push(item);
        self.items.len() - 1
    }

    pub fn edit(&mut self, at: Seq) -> &mut T {
        if at < self.stored {
            self.originals.entry(at).or_insert_with(|| self.items[at].clone());
        }
        &mut self.items[at]
    }

    /// Replaces an item, or adds the next one.
    pub fn put(&mut self, at: Seq, item: T) {
        if at == self.items.len() {
            self.items.push(item);
        } else if self.items[at] != item {
            let before = std::mem::replace(&mut self.items[at], item);
            if at < self.stored {
                self.originals.entry(at).or_insert(before);
            }
        }
    }

    /// Each changed or new item, in order, with what it was.
    pub fn changes(&self) -> impl Iterator<Item = (Seq, Option<&T>, &T)> {
        let edited = self.originals.iter().map(|(&at, before)| (at, Some(before), &self.items[at]));
        let added = (self.stored..self.items.len()).map(|at| (at, None, &self.items[at]));
        edited.filter(|(_, before, after)| *before != Some(after)).chain(added)
    }

    pub fn truncate(&mut self, length: usize) {
        self.items.truncate(length);
    }
}

/// The end of a write, for lists of any kind.
pub trait Conclude {
    fn keep(&mut self);
    fn undo(&mut self);
}

impl<T> Conclude for Tracked<T> {
    fn keep(&mut self) {
        self.stored = self.items.len();
        self.originals.clear();
    }

    fn undo(&mut self) {
        self.items.truncate(self.stored);
        for (at, original) in std::mem::take(&mut self.originals) {
            self.items[at] = original;
        }
    }
}
