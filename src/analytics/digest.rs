//! The digests of one review, and how they are encoded.
//!
//! Digests are derived data, which `reviewdb rebuild` can make again from the record. But a
//! database of an earlier release is read without a rebuild, and postcard writes fields by position
//! and without names. So the order and types of a digest's fields must stay as they are, and new
//! figures get a new [`DigestKind`].

use serde::{Deserialize, Serialize};

use super::{agents, hotspots, reviews, trends};
use crate::error::{Error, Result};
use crate::model::Review;

/// A digest is stored under the position of its kind in this list.
#[derive(Debug, Clone, Copy)]
pub enum DigestKind {
    /// Every time that a finding opened or closed.
    Moves,
    /// The findings that are open. A trend that begins after the review's last change of status
    /// needs no more than this.
    Backlog,
    /// How the review ended, and how long its fixes took.
    Outcome,
    Scorecards,
    Hotspots,
    /// Only a review whose merge is recorded has this.
    Resolution,
}

/// Every digest of a review, in the order of [`DigestKind`].
pub fn digests(review: &Review) -> Vec<Vec<u8>> {
    let mut digests = vec![
        encode(&trends::TrendDigest::of_history(review)),
        encode(&trends::TrendDigest::of_backlog(review)),
        encode(&reviews::OutcomeDigest::of(review)),
        encode(&agents::ScorecardsDigest::of(review)),
        encode(&hotspots::HotspotsDigest::of(review)),
    ];
    if let Some(merge) = &review.header.merge {
        digests.push(encode(&agents::ResolutionDigest::of(review, merge)));
    }
    digests
}

fn encode(digest: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(digest).expect("digests hold only what postcard can write")
}

pub(super) fn decode<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    postcard::from_bytes(body)
        .map_err(|why| Error::internal(format!("a stored digest cannot be read: {why}")))
}
