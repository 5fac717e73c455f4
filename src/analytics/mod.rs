//! Trends and statistics.
//!
//! Each write sums its review up in a few small digests, and a query adds the digests of the
//! reviews in its scope to a builder. So no row is shared between reviews, a merge restates the
//! past by rewriting one review's digests, and every filter and time zone costs the same.

pub mod agents;
mod by_name;
pub mod calendar;
mod digest;
mod figures;
pub mod hotspots;
pub mod recurring;
pub mod reviews;
pub mod trends;

pub use self::digest::{DigestKind, digests};
pub use self::figures::{Rate, Spread};
