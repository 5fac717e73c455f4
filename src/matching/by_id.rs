//! The first pass: an entry that gives a finding's UUID as its own id joins that finding.
//!
//! A UUID anywhere else is a mention, as in "unlike 0198…, this one is real", and joins nothing.

use std::cell::LazyCell;

use uuid::Uuid;

use super::dismissed::DismissedFindings;
use super::{Arrival, Match};
use crate::model::names::uuids_in;
use crate::model::{Entry, MatchedBy, Review};

/// A text of up to this length that holds a UUID holds nothing else.
const MAX_BARE_ID_BYTES: usize = 40;

/// The other fields that say which finding an entry is, in lower case and without separators.
const ID_FIELDS: &[&str] = &[
    "id",
    "uuid",
    "findingid",
    "previousid",
    "originalid",
    "existingid",
    "sameas",
    "duplicateof",
    "reviewdb",
];

pub fn match_uuids(
    review: &Review,
    arrival: &Arrival,
    dismissed: &DismissedFindings,
    matches: &mut [Match],
) {
    // Few results give a UUID, so the map is built only when one does.
    let by_uuid = LazyCell::new(|| review.findings_by_uuid());
    for (index, entry) in arrival.entries.iter().enumerate() {
        if let Some(&finding) = own_uuids(entry).iter().find_map(|uuid| by_uuid.get(uuid))
            && dismissed.allows_by_uuid(index, finding)
        {
            matches[index] = Match::certain(finding, MatchedBy::Id);
        }
    }
}

fn own_uuids(entry: &Entry) -> Vec<Uuid> {
    let mut uuids = Vec::new();
    uuids.extend(entry.local_id.as_deref().and_then(bare_uuid));
    for (key, value) in entry.extra.iter() {
        if let Some(uuid) = value.as_str().and_then(bare_uuid)
            && ID_FIELDS.contains(&key.replace(['_', '-'], "").to_lowercase().as_str())
        {
            uuids.push(uuid);
        }
    }
    uuids
}

fn bare_uuid(text: &str) -> Option<Uuid> {
    if text.trim().len() <= MAX_BARE_ID_BYTES { uuids_in(text).next() } else { None }
}
