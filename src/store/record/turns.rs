//! Has the work on one review take turns, so that it holds up no other review.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashMap;
use tokio::sync::OwnedMutexGuard;

use crate::model::ReviewKey;

/// The next in line gets its turn when this is dropped.
pub type Turn = OwnedMutexGuard<()>;

#[derive(Default)]
pub struct Turns(Mutex<FxHashMap<ReviewKey, Weak<tokio::sync::Mutex<()>>>>);

impl Turns {
    pub async fn take(&self, key: &ReviewKey) -> Turn {
        self.line_for(key).lock_owned().await
    }

    /// How many have the review's turn, or wait for it.
    pub fn length_of_line(&self, key: &ReviewKey) -> usize {
        let lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        lines.get(key).map_or(0, Weak::strong_count)
    }

    fn line_for(&self, key: &ReviewKey) -> Arc<tokio::sync::Mutex<()>> {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = lines.get(key).and_then(Weak::upgrade) {
            return line;
        }
        lines.retain(|_, line| line.strong_count() > 0);
        let line = Arc::default();
        lines.insert(key.clone(), Arc::downgrade(&line));
        line
    }
}
