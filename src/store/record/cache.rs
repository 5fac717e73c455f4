//! Recent reviews, in memory.
//!
//! Any write moves the head of its review's chain. So comparing heads tells whether an entry is
//! current, even where another server has written.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::audit::Chain;
use crate::commands::Workings;
use crate::model::{Project, Review, ReviewKey};

/// Small reviews are quick to load again. Large ones have room of their own, so that no amount of
/// work on others drives them out.
const SMALL_REVIEWS_BYTES: usize = 8 << 20;
const LARGE_REVIEWS_BYTES: usize = 160 << 20;

/// A review and its project, as they were at one head of the review's chain.
pub struct CachedReview {
    pub project: Project,
    pub chain: Chain,
    pub review: Arc<Review>,
    pub workings: Workings,
}

impl CachedReview {
    pub fn new(project: Project, chain: Chain, review: Arc<Review>) -> Self {
        Self { project, chain, review, workings: Workings::default() }
    }
}

struct Slot {
    key: ReviewKey,
    cached: CachedReview,
    bytes: usize,
    is_large: bool,
}

/// The least recently used entry comes first.
#[derive(Default)]
pub struct Cache(Mutex<VecDeque<Slot>>);

impl Cache {
    fn slots(&self) -> MutexGuard<'_, VecDeque<Slot>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The review, if it is cached as it stands at this head of its chain.
    pub fn review_at(&self, key: &ReviewKey, chain: &Chain) -> Option<Arc<Review>> {
        let mut slots = self.slots();
        let is_current = |slot: &Slot| slot.key == *key && slot.cached.chain.head == chain.head;
        let index = slots.iter().position(is_current)?;
        let slot = slots.remove(index)?;
        let review = slot.cached.review.clone();
        slots.push_back(slot);
        Some(review)
    }

    /// Gives an entry, which may be out of date, to a write. Readers still find the review.
    pub fn lend(&self, key: &ReviewKey) -> Option<CachedReview> {
        let mut slots = self.slots();
        let cached = &mut slots.iter_mut().find(|slot| slot.key == *key)?.cached;
        Some(CachedReview {
            project: cached.project.clone(),
            chain: cached.chain.clone(),
            review: cached.review.clone(),
            workings: cached.workings.lend(),
        })
    }

    /// The newest entry stays whatever its size, as all who read it then share one copy.
    pub fn put(&self, key: &ReviewKey, cached: CachedReview) {
        let bytes = estimated_bytes(&cached.review);
        let is_large =
            cached.review.occurrences.len() > Review::LARGE || bytes > SMALL_REVIEWS_BYTES;
        let mut room = if is_large { LARGE_REVIEWS_BYTES } else { SMALL_REVIEWS_BYTES };
        room = room.saturating_sub(bytes);
        // These are dropped after the lock, as to free a large review takes a while.
        let mut evicted = Vec::new();
        let mut slots = self.slots();
        for index in (0..slots.len()).rev() {
            let slot = &slots[index];
            let competes = slot.is_large == is_large;
            if slot.key == *key || (competes && slot.bytes > room) {
                evicted.extend(slots.remove(index));
            } else if competes {
                room -= slot.bytes;
            }
        }
        slots.push_back(Slot { key: key.clone(), cached, bytes, is_large });
    }

    pub fn remove(&self, key: &ReviewKey) {
        self.slots().retain(|slot| slot.key != *key);
    }

    pub fn clear(&self) {
        self.slots().clear();
    }
}

/// Roughly the memory that a review takes. Its lexicon takes about as much as its text.
fn estimated_bytes(review: &Review) -> usize {
    let records = review.rounds.len()
        + review.results.len()
        + review.occurrences.len()
        + review.declarations.len()
        + 2 * review.findings.len()
        + review.actions.len();
    8_000 + 400 * records + 2 * review.text_bytes()
}
