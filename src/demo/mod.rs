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
use crate::model::{Dismissal, ReviewKey, Severity};
use crate::service::{NewSuppression, Service, now};

/// Each with the number of its reviews.
const PROJECTS: [(&str, u64); 3] = [("demo-shop", 110), ("demo-billing", 24), ("demo-search", 12)];
const FIRST_REVIEW_NUMBER: u64 = 101;
const DAYS: i64 = 130;
const MINUTES_PER_DAY: i64 = 1_440;

pub async fn fill(service: &Service) -> Result<()> {
    let first_day = now() - TimeDelta::days(DAYS);
    let mut seed = 0;
    for (project, reviews) in PROJECTS {
        add_rule(&service.at_time(first_day), project).await?;
        for index in 0..reviews {
            let mut random = Rng::with_seed(seed);
            seed += 1;
            let review = (FIRST_REVIEW_NUMBER + index).to_string();
            let key = ReviewKey { project: project.into(), review };
            let started_at = first_day + start_offset(index, reviews, &mut random);
            Story::new(service, key, started_at, random).tell(ending_of(index, reviews)).await?;
        }
    }
    Ok(())
}

async fn add_rule(service: &Service, project: &str) -> Result<()> {
    let rule = NewSuppression {
        path: Some("web/**".into()),
        category: None,
        agent: None,
        max_severity: Some(Severity::Info),
        reason: Dismissal::WontFix.to_string(),
        comment: Some("The linter covers these.".into()),
        expires_at: None,
    };
    service.add_suppression(&story::narrator(), project, rule).await?;
    Ok(())
}

/// Spreads the reviews evenly up to yesterday, and then moves each a little earlier.
fn start_offset(index: u64, reviews: u64, random: &mut Rng) -> TimeDelta {
    let even_minutes = (DAYS - 1) * MINUTES_PER_DAY * index as i64 / (reviews as i64 - 1);
    TimeDelta::minutes(even_minutes - random.i64(0..2_000))
}

/// The latest reviews are still under way. Of the others, a few were given up, and fewer hurried.
fn ending_of(index: u64, reviews: u64) -> Ending {
    if index >= reviews - reviews.div_ceil(14) {
        Ending::UnderWay
    } else if index % 9 == 4 {
        Ending::GivenUp
    } else if index % 40 == 19 {
        Ending::Hurried
    } else {
        Ending::SeenThrough
    }
}
