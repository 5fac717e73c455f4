//! The first pass: an entry that quotes a finding's UUID joins that finding.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{Arrival, Match};
use crate::model::names::uuids_in;
use crate::model::{Entry, FindingId, MatchedBy, Review};

/// A text of up to this length that holds a UUID holds nothing else.
const MAX_BARE_ID_BYTES: usize = 40;

pub fn match_quoted_uuids(
    review: &Review,
    arrival: &Arrival,
    dismissed: &FxHashSet<FindingId>,
    matches: &mut [Match],
) {
    // Few results quote a UUID, so the map is built only when one does.
    let by_uuid = LazyCell::new(|| review.findings_by_uuid());
    for (entry, found) in arrival.entries.iter().zip(matches) {
        for text in texts_of(entry) {
            let Some(&finding) = uuids_in(text).find_map(|uuid| by_uuid.get(&uuid)) else {
                continue;
            };
            // "Unlike the dismissed 0198…, this one is real" quotes an id too.
            let is_bare_id = text.trim().len() <= MAX_BARE_ID_BYTES;
            if is_bare_id || !dismissed.contains(&finding) {
                *found = Match::certain(finding, MatchedBy::Id);
                break;
            }
        }
    }
}

fn texts_of(entry: &Entry) -> Vec<&str> {
    let mut texts = vec![entry.local_id.as_deref().unwrap_or_default()];
    texts.push(&entry.title);
    texts.push(&entry.description);
    texts.extend(entry.extra.values().filter_map(|value| value.as_str()));
    texts
}
