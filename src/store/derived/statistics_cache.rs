//! What statistics keep in memory from one request to the next.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

const MAX_BYTES: usize = 96 << 20;
const MAX_ENTRIES: usize = 512;

/// The least recently used entry comes first.
#[derive(Default)]
pub struct StatisticsCache(Mutex<VecDeque<Slot>>);

struct Slot {
    entry: Arc<dyn Any + Send + Sync>,
    bytes: Arc<AtomicUsize>,
}

pub struct CacheEntry<Key, Value> {
    key: Key,
    /// Requests take turns, so that one brings it up to date for all.
    pub value: Arc<tokio::sync::Mutex<Value>>,
    bytes: Arc<AtomicUsize>,
}

impl<Key, Value> CacheEntry<Key, Value> {
    pub fn add_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn set_bytes(&self, bytes: usize) {
        self.bytes.store(bytes, Ordering::Relaxed);
    }
}

impl StatisticsCache {
    /// A new entry has the default value. The newest stays whatever its size.
    pub fn entry<Key, Value>(&self, key: Key) -> Arc<CacheEntry<Key, Value>>
    where
        Key: PartialEq + Send + Sync + 'static,
        Value: Default + Send + 'static,
    {
        // These are dropped after the lock, as to free a large one takes a while.
        let mut evicted = Vec::new();
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_wanted = |slot: &Slot| {
            slot.entry
                .downcast_ref::<CacheEntry<Key, Value>>()
                .is_some_and(|entry| entry.key == key)
        };
        let found = slots.iter().position(is_wanted).and_then(|index| slots.remove(index));
        let entry = match found.and_then(|slot| slot.entry.downcast().ok()) {
            Some(entry) => entry,
            None => Arc::new(CacheEntry { key, value: Arc::default(), bytes: Arc::default() }),
        };
        slots.push_back(Slot { entry: entry.clone(), bytes: entry.bytes.clone() });
        while slots.len() > MAX_ENTRIES || (slots.len() > 1 && total_bytes(&slots) > MAX_BYTES) {
            evicted.extend(slots.pop_front());
        }
        entry
    }
}

fn total_bytes(slots: &VecDeque<Slot>) -> usize {
    slots.iter().map(|slot| slot.bytes.load(Ordering::Relaxed)).sum()
}
