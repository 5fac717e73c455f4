//! Trends and statistics.
//!
//! Each write sums its review up in a few small digests, so no row is shared between reviews, and to
//! merge two findings rewrites only their review's digests. A [`rollup::Rollup`] holds the sums of
//! those digests, so a query reads only the reviews that have changed since the last.

pub mod agents;
mod by_name;
pub mod calendar;
pub mod days;
mod digest;
mod figures;
pub mod hotspots;
pub mod recurring;
pub mod reviews;
pub mod rollup;
pub mod trends;

pub use self::digest::{DigestKind, DigestedReview, Statistic, digests};
pub use self::figures::{Rate, Spread};
