//! Recent reviews, in memory.
//!
//! Any write moves the head of its review's chain. So comparing heads tells whether an entry is
//! current, even where another server has written.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Map, Value};

use crate::audit::Chain;
use crate::matching::Lexicon;
use crate::model::{Project, Review, ReviewKey};

const BUDGET_BYTES: usize = 8 << 20;
/// One review up to this size may stay by itself, as it is the costliest to load.
const MAX_REVIEW_BYTES: usize = 64 << 20;

/// A review and its project, as they were at one head of the review's chain.
pub struct CachedReview {
    pub project: Project,
    pub chain: Chain,
    pub review: Arc<Review>,
    pub lexicon: Lexicon,
}

impl CachedReview {
    pub fn new(project: Project, chain: Chain, review: Arc<Review>) -> Self {
        Self { project, chain, review, lexicon: Lexicon::default() }
    }
}

struct Slot {
    key: ReviewKey,
    cached: CachedReview,
    bytes: usize,
    /// A write has taken the lexicon, and is about to replace this entry.
    is_checked_out: bool,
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

    /// Gives an entry, which may be out of date, to one write. Readers still find the review.
    pub fn check_out(&self, key: &ReviewKey) -> Option<CachedReview> {
        let mut slots = self.slots();
        let slot = slots.iter_mut().find(|slot| slot.key == *key && !slot.is_checked_out)?;
        slot.is_checked_out = true;
        Some(CachedReview {
            project: slot.cached.project.clone(),
            chain: slot.cached.chain.clone(),
            review: slot.cached.review.clone(),
            lexicon: std::mem::take(&mut slot.cached.lexicon),
        })
    }

    pub fn put(&self, key: &ReviewKey, cached: CachedReview) {
        let bytes = estimated_bytes(&cached.review);
        let mut slots = self.slots();
        slots.retain(|slot| slot.key != *key);
        if bytes > MAX_REVIEW_BYTES {
            return;
        }
        let mut total = bytes + slots.iter().map(|slot| slot.bytes).sum::<usize>();
        while total > BUDGET_BYTES
            && let Some(oldest) = slots.pop_front()
        {
            total -= oldest.bytes;
        }
        slots.push_back(Slot { key: key.clone(), cached, bytes, is_checked_out: false });
    }

    pub fn remove(&self, key: &ReviewKey) {
        self.slots().retain(|slot| slot.key != *key);
    }

    pub fn clear(&self) {
        self.slots().clear();
    }
}

/// Roughly the memory that a review takes, with its lexicon.
fn estimated_bytes(review: &Review) -> usize {
    let mut bytes = 8_000;
    for occurrence in review.occurrences.iter() {
        bytes += 900 + 2 * occurrence.entry.text_bytes() + object_bytes(&occurrence.entry.extra);
    }
    for result in review.results.iter() {
        bytes += 800
            + 200 * result.warnings.len()
            + text_bytes(&result.summary)
            + text_bytes(&result.error);
    }
    for declaration in review.declarations.iter() {
        bytes += 500 + declaration.statement.note.len();
    }
    for action in review.actions.iter() {
        bytes += 500 + text_bytes(&action.comment);
    }
    for round in review.rounds.iter() {
        bytes += 300 * round.suppressions.len()
            + round.diff.as_ref().map_or(0, |diff| 200 * diff.files.len());
    }
    bytes + 500 * review.findings.len()
}

fn text_bytes(text: &Option<String>) -> usize {
    text.as_ref().map_or(0, String::len)
}

fn object_bytes(object: &Map<String, Value>) -> usize {
    object.iter().map(|(key, value)| size_of::<String>() + key.len() + value_bytes(value)).sum()
}

fn value_bytes(value: &Value) -> usize {
    let inside = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(value_bytes).sum(),
        Value::Object(object) => object_bytes(object),
        _ => 0,
    };
    size_of::<Value>() + inside
}
