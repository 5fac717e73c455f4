//! Months of made-up reviews, written through the service as real ones are.
//!
//! Each review has a seeded generator, so the demo always tells the same stories. Drawing one more
//! random number, or drawing them in another order, changes the rest of that review.

mod agents;
mod change;
mod problems;
mod story;

use chrono::TimeDelta;
use fastrand::Rng;

use self::story::{Ending, Story};
use crate::error::Result;
use crate::model::ReviewKey;
use crate::service::{Service, now};

const PROJECT: &str = "demo-shop";
const FIRST_REVIEW_NUMBER: u64 = 101;
const REVIEWS: u64 = 110;
const REVIEWS_UNDER_WAY: u64 = 8;
const DAYS: i64 = 130;
const MINUTES_PER_DAY: i64 = 1_440;

pub async fn fill(service: &Service) -> Result<()> {
    let first_day = now() - TimeDelta::days(DAYS);
    for index in 0..REVIEWS {
        let mut random = Rng::with_seed(index);
        let review = (FIRST_REVIEW_NUMBER + index).to_string();
        let key = ReviewKey { project: PROJECT.into(), review };
        let started_at = first_day + start_offset(index, &mut random);
        Story::new(service, key, started_at, random).tell(ending_of(index)).await?;
    }
    Ok(())
}

/// Spreads the reviews evenly up to yesterday, and then moves each a little earlier.
fn start_offset(index: u64, random: &mut Rng) -> TimeDelta {
    let even_minutes = (DAYS - 1) * MINUTES_PER_DAY * index as i64 / (REVIEWS as i64 - 1);
    TimeDelta::minutes(even_minutes - random.i64(0..2_000))
}

/// The latest reviews are still under way, and one in nine of the others was given up.
fn ending_of(index: u64) -> Ending {
    if index >= REVIEWS - REVIEWS_UNDER_WAY {
        Ending::UnderWay
    } else if index % 9 == 4 {
        Ending::GivenUp
    } else {
        Ending::SeenThrough
    }
}
