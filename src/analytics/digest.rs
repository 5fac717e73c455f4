//! The digests of one review, and how they are encoded.
//!
//! postcard writes fields by position and without names. So a release that changes the fields of a
//! digest needs a migration that has them all made again.

use serde::{Deserialize, Serialize};

use super::days::Grain;
use super::rollup::Summary;
use super::{agents, hotspots, reviews, trends};
use crate::error::{Error, Result};
use crate::model::{Review, Severity, Time};

/// A digest is stored under the number of its kind. 0.1.0 also had one under 1.
#[derive(Debug, Clone, Copy)]
pub enum DigestKind {
    /// Every time that a finding opened or closed.
    Trend = 0,
    /// How the review ended, and how long its fixes took.
    Outcome = 2,
    Scorecards = 3,
    Hotspots = 4,
    /// Only a review whose merge is recorded has this.
    Resolution = 5,
}

/// What is read of one review for a statistic.
pub struct DigestedReview {
    pub project: String,
    pub started_at: Time,
    /// The encoded digest of the kind [`Statistic::DIGEST`].
    pub digest: Vec<u8>,
    /// The digest of the kind `Resolution`.
    pub resolution: Option<Vec<u8>>,
    pub is_merged: bool,
    pub gravest_open_at_merge: Option<Severity>,
}

/// One way to sum reviews up. Equal statistics share their sums.
pub trait Statistic: Clone + PartialEq + Send + Sync + 'static {
    type Summary: Summary;
    const DIGEST: DigestKind;

    fn add(&self, sum: &mut Self::Summary, review: &DigestedReview, grain: Grain) -> Result<()>;
}

pub fn digests(review: &Review) -> Vec<(DigestKind, Vec<u8>)> {
    let mut digests = vec![
        (DigestKind::Trend, encode(&trends::TrendDigest::of(review))),
        (DigestKind::Outcome, encode(&reviews::OutcomeDigest::of(review))),
        (DigestKind::Scorecards, encode(&agents::ScorecardsDigest::of(review))),
        (DigestKind::Hotspots, encode(&hotspots::HotspotsDigest::of(review))),
    ];
    if let Some(merge) = &review.header.merge {
        digests
            .push((DigestKind::Resolution, encode(&agents::ResolutionDigest::of(review, merge))));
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
