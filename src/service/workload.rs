//! Bounds the memory of the results that are being read, and the reviews being shown, at one time.
//!
//! The size of a body is not enough to go by. A SARIF log of 150 KB whose results share a long rule
//! text expands to many megabytes.

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::error::{Error, Result};
use crate::model::Review;

const MAX_HEAVY_READERS: usize = 2;
const MAX_HEAVY_VIEWERS: usize = 2;
const MAX_EXPANSION_KB: usize = 48 << 10;
/// An ordinary result is never turned away for the sake of others.
const FREE_EXPANSION_KB: usize = 128;

/// Light work needs none.
type Turn<'a> = Option<SemaphorePermit<'a>>;

pub struct Workload {
    readers: Semaphore,
    viewers: Semaphore,
    /// Has a permit for each kilobyte by which the results in hand are larger than their bodies.
    expansion: Semaphore,
}

impl Default for Workload {
    fn default() -> Self {
        Self {
            readers: Semaphore::new(MAX_HEAVY_READERS),
            viewers: Semaphore::new(MAX_HEAVY_VIEWERS),
            expansion: Semaphore::new(MAX_EXPANSION_KB),
        }
    }
}

impl Workload {
    /// What a body expands to is known only once it has been read, so heavy ones take turns.
    pub async fn turn_to_read(&self, is_heavy: bool) -> Result<Turn<'_>> {
        turn_if(is_heavy, &self.readers).await
    }

    /// For work that grows with the whole of a review, such as an export.
    pub async fn turn_to_show(&self, review: &Review) -> Result<Turn<'_>> {
        turn_if(review.is_large(), &self.viewers).await
    }

    /// This does not wait, as a result that waited would keep its memory meanwhile.
    pub fn make_room(&self, expansion_bytes: usize) -> Result<SemaphorePermit<'_>> {
        let needed =
            (expansion_bytes >> 10).saturating_sub(FREE_EXPANSION_KB).min(MAX_EXPANSION_KB);
        self.expansion
            .try_acquire_many(needed as u32)
            .map_err(|_| Error::Unavailable("the server is busy with other large results".into()))
    }
}

async fn turn_if(is_heavy: bool, turns: &Semaphore) -> Result<Turn<'_>> {
    if !is_heavy {
        return Ok(None);
    }
    Ok(Some(turns.acquire().await.map_err(Error::internal)?))
}
