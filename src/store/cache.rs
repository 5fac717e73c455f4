//! Recent reviews, in memory. Any write moves a chain's head, so comparing heads never misses another server's write.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::write::Chain;
use crate::ledger::Ledger;
use crate::model::{Project, ReviewKey};

const BUDGET_BYTES: usize = 8 << 20;
/// One review this large may stay by itself, as it is the costliest to load.
const LARGEST_BYTES: usize = 64 << 20;

/// A review and its project, as they were at one head of its chain.
pub struct Cached {
    pub key: ReviewKey,
    pub project: Project,
    pub chain: Chain,
    pub ledger: Arc<Ledger>,
}

/// Oldest first, each with its size.
#[derive(Default)]
pub struct Cache(Mutex<VecDeque<(Cached, usize)>>);

impl Cache {
    /// What it gives may be out of date.
    pub fn take(&self, key: &ReviewKey) -> Option<Cached> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at = entries.iter().position(|(cached, _)| cached.key == *key)?;
        entries.remove(at).map(|(cached, _)| cached)
    }

    pub fn take_at(&self, key: &ReviewKey, chain: &Chain) -> Option<Arc<Ledger>> {
        self.take(key).filter(|cached| cached.chain.head == chain.head).map(|cached| cached.ledger)
    }

    pub fn put(&self, cached: Cached) {
        let bytes = cached.ledger.bytes();
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|(other, _)| other.key != cached.key);
        if bytes > LARGEST_BYTES {
            return;
        }
        let mut total = bytes + entries.iter().map(|(_, bytes)| bytes).sum::<usize>();
        while let Some((_, freed)) = entries.pop_front_if(|_| total > BUDGET_BYTES) {
            total -= freed;
        }
        entries.push_back((cached, bytes));
    }

    pub fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}
