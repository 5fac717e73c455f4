//! The stored occurrences that an entry is compared with, which do not grow with a review's age.

use crate::model::{FindingId, OccurrenceId, Review};

/// How many of a finding's occurrences are compared. These are its latest.
const MAX_MEMBERS: usize = 16;

/// In order of arrival.
pub fn of_finding(review: &Review, finding: FindingId) -> impl Iterator<Item = OccurrenceId> {
    review.occurrences.latest_of_finding(finding, MAX_MEMBERS).iter().map(|member| member.id)
}

/// Those of every finding, and some others, each once and in order of arrival.
pub fn of_review(
    review: &Review,
    others: impl IntoIterator<Item = OccurrenceId>,
) -> Vec<OccurrenceId> {
    let mut recent: Vec<_> = review.findings.ids().flat_map(|id| of_finding(review, id)).collect();
    recent.extend(others);
    recent.sort_unstable();
    recent.dedup();
    recent
}
