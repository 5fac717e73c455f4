//! A review's records of one kind, by id.
//!
//! A copy of the list shares every record with the original until that record is edited. So a
//! command can work on a copy while readers keep the original, and comparing the two is quick.
//! The storage is private, so that nothing outside depends on all records being in one slice.

use std::marker::PhantomData;
use std::ops::Index;
use std::sync::Arc;

use super::Position;

/// Records are shared in chunks too, so that a long list is copied and compared a chunk at a time.
const CHUNK: usize = 256;

#[derive(Debug, Clone, PartialEq)]
pub struct Records<Id, T> {
    /// Each but the last is full, and none is empty.
    chunks: Vec<Arc<Vec<Arc<T>>>>,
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
        Self { chunks: Vec::new(), id_type: PhantomData }
    }
}

impl<Id: Position, T> FromIterator<T> for Records<Id, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        let mut records = Self::default();
        for item in items {
            records.push(item);
        }
        records
    }
}

impl<Id: Position, T> Index<Id> for Records<Id, T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.chunks[id.index() / CHUNK][id.index() % CHUNK]
    }
}

impl<Id: Position, T> Records<Id, T> {
    pub fn len(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.len())
    }

    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.chunks.get(id.index() / CHUNK)?.get(id.index() % CHUNK).map(Arc::as_ref)
    }

    /// The id that the next record will get.
    pub fn next_id(&self) -> Id {
        Id::from(self.len())
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + Clone + use<Id, T> {
        (0..self.len()).map(Id::from)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| &self[Id::from(index)])
    }

    pub fn iter_enumerated(&self) -> impl DoubleEndedIterator<Item = (Id, &T)> + Clone {
        self.ids().map(|id| (id, &self[id]))
    }

    /// Counts the records that pass a test, where all that pass come before all that fail.
    pub fn partition_point(&self, passes: impl Fn(&T) -> bool) -> usize {
        let chunks = self.chunks.partition_point(|chunk| passes(&chunk[0]));
        let Some(last) = chunks.checked_sub(1) else { return 0 };
        last * CHUNK + self.chunks[last].partition_point(|item| passes(item))
    }

    pub fn push(&mut self, item: T) -> Id {
        let id = self.next_id();
        match self.chunks.last_mut() {
            Some(last) if last.len() < CHUNK => Arc::make_mut(last).push(Arc::new(item)),
            _ => self.chunks.push(Arc::new(vec![Arc::new(item)])),
        }
        id
    }

    pub fn truncate(&mut self, length: usize) {
        self.chunks.truncate(length.div_ceil(CHUNK));
        if let Some(partial) = self.chunks.get_mut(length / CHUNK) {
            Arc::make_mut(partial).truncate(length % CHUNK);
        }
    }

    fn slot(&mut self, id: Id) -> &mut Arc<T> {
        &mut Arc::make_mut(&mut self.chunks[id.index() / CHUNK])[id.index() % CHUNK]
    }
}

impl<Id: Position, T: Clone + PartialEq> Records<Id, T> {
    pub fn edit(&mut self, id: Id) -> &mut T {
        Arc::make_mut(self.slot(id))
    }

    /// Replaces a record. An equal one is left alone, so that it stays shared.
    pub fn replace(&mut self, id: Id, item: T) {
        if self[id] != item {
            *self.slot(id) = Arc::new(item);
        }
    }

    /// Edits a copy of each record, so that those which come out equal stay shared.
    pub fn rewrite(&mut self, edit: impl Fn(&mut T)) {
        for id in self.ids() {
            let mut record = self[id].clone();
            edit(&mut record);
            self.replace(id, record);
        }
    }

    /// The records that differ from those of an earlier copy of this list, by id.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> Vec<RecordChange<'a, Id, T>> {
        let mut changes = Vec::new();
        for (number, chunk) in self.chunks.iter().enumerate() {
            let earlier_chunk = earlier.chunks.get(number);
            if earlier_chunk.is_some_and(|earlier_chunk| Arc::ptr_eq(earlier_chunk, chunk)) {
                continue;
            }
            for (offset, after) in chunk.iter().enumerate() {
                let before = earlier_chunk.and_then(|earlier_chunk| earlier_chunk.get(offset));
                if before.is_some_and(|before| Arc::ptr_eq(before, after) || before == after) {
                    continue;
                }
                changes.push(RecordChange {
                    id: Id::from(number * CHUNK + offset),
                    before: before.map(Arc::as_ref),
                    after: after.as_ref(),
                });
            }
        }
        changes
    }
}
