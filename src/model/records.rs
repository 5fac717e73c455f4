//! A review's records of one kind, by id.
//!
//! A copy of the list shares every record with the original until that record is edited. So a
//! command can work on a copy while readers keep the original, and comparing the two is quick.
//! The storage is private, so that nothing outside depends on all records being in one slice.

use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

use super::Position;

#[derive(Debug, Clone, PartialEq)]
pub struct Records<Id, T> {
    items: Vec<Arc<T>>,
    id_type: PhantomData<Id>,
}

/// A record that was added or edited.
pub struct RecordChange<'a, Id, T> {
    pub id: Id,
    /// `None` for a record that was added.
    pub before: Option<&'a T>,
    pub after: &'a T,
}

impl<Id, T> Default for Records<Id, T> {
    fn default() -> Self {
        Self { items: Vec::new(), id_type: PhantomData }
    }
}

impl<Id, T> FromIterator<T> for Records<Id, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self { items: items.into_iter().map(Arc::new).collect(), id_type: PhantomData }
    }
}

impl<Id: Position, T> Index<Id> for Records<Id, T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.items[id.index()]
    }
}

impl<Id: Position, T> Records<Id, T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.items.get(id.index()).map(Arc::as_ref)
    }

    /// The id that the next record will get.
    pub fn next_id(&self) -> Id {
        Id::from(self.items.len())
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + Clone + use<Id, T> {
        (0..self.items.len()).map(Id::from)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.items.iter().map(Arc::as_ref)
    }

    pub fn iter_enumerated(&self) -> impl DoubleEndedIterator<Item = (Id, &T)> + Clone {
        self.iter().enumerate().map(|(index, item)| (Id::from(index), item))
    }

    /// Counts the records that pass a test, where all that pass come before all that fail.
    pub fn partition_point(&self, passes: impl Fn(&T) -> bool) -> usize {
        self.items.partition_point(|item| passes(item))
    }

    pub fn push(&mut self, item: T) -> Id {
        let id = self.next_id();
        self.items.push(Arc::new(item));
        id
    }

    pub fn truncate(&mut self, length: usize) {
        self.items.truncate(length);
    }
}

impl<Id: Position, T: Clone + PartialEq> Records<Id, T> {
    pub fn edit(&mut self, id: Id) -> &mut T {
        Arc::make_mut(&mut self.items[id.index()])
    }

    /// Replaces a record. An equal one is left alone, so that it stays shared.
    pub fn replace(&mut self, id: Id, item: T) {
        if self[id] != item {
            self.items[id.index()] = Arc::new(item);
        }
    }

    /// The records that differ from those of an earlier copy of this list, by id.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> Vec<RecordChange<'a, Id, T>> {
        let mut changes = Vec::new();
        for (index, after) in self.items.iter().enumerate() {
            let before = earlier.items.get(index);
            if before.is_some_and(|before| Arc::ptr_eq(before, after) || before == after) {
                continue;
            }
            changes.push(RecordChange {
                id: Id::from(index),
                before: before.map(Arc::as_ref),
                after: after.as_ref(),
            });
        }
        changes
    }
}
