//! The audit log: events, the seals that they hold, and how both are checked.
//!
//! Every write appends an event to a hash chain. The event holds a *seal*, which is a salted hash,
//! of each row that the write stored. `docs/audit.md` gives the formats.

mod changes;
mod checkpoint;
mod event;
mod notices;
mod past;
mod seal;
mod seal_v1;
pub mod signature;
mod verify;

use sha2::{Digest, Sha256};

pub use self::changes::{Changes, PreviousTimelines, describe};
pub use self::checkpoint::{CHECKPOINT_TYPE, CHECKPOINT_VERSION, Checkpoint, Head};
pub use self::event::{Body, Chain, ChainId, Event, VERSION, link};
pub use self::notices::notices_of;
pub use self::past::{merge_in_events, review_as_of};
pub use self::seal::{Cell, NOTES, SEAL_VERSION, Seals, hash_of_seals, seal_note, seal_row};
pub use self::verify::{ChainFault, ChainVerifier, EventRow, Verification};

/// In hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
