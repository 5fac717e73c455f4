//! However reviews come, move and go, a rollup counts each once, and sums up only what changed.

use std::collections::BTreeMap;

use fastrand::Rng;
use reviewdb::analytics::rollup::{ReviewRange, ReviewStart, Rollup, Summary};
use reviewdb::model::{ReviewId, Time};

/// Each review that was added, with the version that it had then.
#[derive(Default)]
struct Versions(Vec<(ReviewId, u32)>);

impl Summary for Versions {
    fn absorb(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }
}

type Reviews = BTreeMap<ReviewId, (Time, u32)>;

fn any_time(random: &mut Rng) -> Time {
    Time::from_timestamp_micros(random.i64(0..500)).unwrap()
}

fn members<'a>(reviews: &Reviews, ids: impl Iterator<Item = &'a ReviewId>) -> Vec<ReviewStart> {
    ids.filter_map(|&id| Some(ReviewStart { started_at: reviews.get(&id)?.0, id })).collect()
}

/// Gives the number of reviews that had to be read.
fn sum_up(rollup: &mut Rollup<Versions>, reviews: &Reviews) -> usize {
    let mut read = 0;
    for leaf in rollup.unsummed_leaves() {
        read += leaf.members().len();
        let versions = leaf.members().iter().map(|member| (member.id, reviews[&member.id].1));
        leaf.set_summary(Versions(versions.collect()));
    }
    rollup.sum_branches();
    read
}

#[test]
fn a_rollup_counts_each_review_of_a_range_once() {
    let mut random = Rng::with_seed(1);
    let mut reviews: Reviews =
        (1..2_000).map(|id| (ReviewId(id), (any_time(&mut random), 0))).collect();
    let mut rollup = Rollup::of(members(&reviews, reviews.keys()));
    assert_eq!(sum_up(&mut rollup, &reviews), reviews.len());

    for version in 1..200 {
        let is_purge = version % 70 == 0;
        let mut changed = Vec::new();
        if is_purge {
            changed.extend(reviews.keys());
            reviews.retain(|_, (time, _)| version == 70 && time.timestamp_micros() > 400);
        }
        for _ in 0..random.usize(..4) {
            let id = ReviewId(random.i64(1..3_000));
            changed.push(id);
            if random.u8(..4) == 0 {
                reviews.remove(&id);
            } else {
                reviews.insert(id, (any_time(&mut random), version));
            }
        }
        let changed = changed.into_iter().collect();
        rollup.update(&changed, members(&reviews, changed.iter()));
        let read = sum_up(&mut rollup, &reviews);
        assert!(is_purge || read <= 130 * changed.len(), "{read}");
        assert_eq!(rollup.earliest_start(), reviews.values().map(|&(time, _)| time).min());

        let (since, until) = (any_time(&mut random), any_time(&mut random));
        let cover = rollup.cover(ReviewRange {
            started_since: Some(since),
            started_until: Some(until),
            calendar: None,
        });
        assert!(cover.single_reviews.len() <= 128);
        let mut counted = Versions::sum_of(cover.summaries).0;
        counted.extend(cover.single_reviews.iter().map(|id| (*id, reviews[id].1)));
        counted.sort_unstable();
        let in_range = reviews.iter().filter(|(_, (time, _))| (since..until).contains(time));
        let expected: Vec<_> = in_range.map(|(&id, &(_, version))| (id, version)).collect();
        assert_eq!(counted, expected);
    }
}
