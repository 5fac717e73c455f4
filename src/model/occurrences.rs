//! A review's occurrences, by id and by finding.
//!
//! A long-lived review says the same things round after round. So each finding lists its own
//! occurrences, which spares a request the others, and words that are repeated are held once.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use arcstr::ArcStr;
use serde_json::{Map, Value};

use super::{Entry, FindingId, Occurrence, OccurrenceId, Position, Records, ResultId};

/// How many of a finding's latest occurrences a new one may share its words with.
const MAX_SHARED_WITH: usize = 8;

#[derive(Debug, Clone, Default)]
pub struct Occurrences {
    records: Records<OccurrenceId, Occurrence>,
    by_finding: Records<FindingId, Vec<Member>>,
    text_bytes: usize,
}

/// One of a finding's occurrences. Its result tells its round and its agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub id: OccurrenceId,
    pub result: ResultId,
}

impl Deref for Occurrences {
    type Target = Records<OccurrenceId, Occurrence>;

    fn deref(&self) -> &Self::Target {
        &self.records
    }
}

impl PartialEq for Occurrences {
    fn eq(&self, other: &Self) -> bool {
        self.records == other.records
    }
}

impl Occurrences {
    /// In order of arrival.
    pub fn of_finding(&self, finding: FindingId) -> &[Member] {
        self.by_finding.get(finding).map_or(&[], Vec::as_slice)
    }

    /// The last so many of a finding's occurrences, in order of arrival.
    pub fn latest_of_finding(&self, finding: FindingId, count: usize) -> &[Member] {
        let members = self.of_finding(finding);
        &members[members.len().saturating_sub(count)..]
    }

    /// The size of the text that has been added, in which what is shared counts once.
    pub fn text_bytes(&self) -> usize {
        self.text_bytes
    }

    pub fn push(&mut self, mut occurrence: Occurrence) {
        let of_finding = self.latest_of_finding(occurrence.finding, MAX_SHARED_WITH);
        let mut earlier: Vec<_> = of_finding.iter().rev().map(|it| &self[it.id].entry).collect();
        // A linter gives one rule's text to many results in a row.
        earlier.extend(self.iter().next_back().map(|last| &last.entry));
        self.text_bytes += share_words(&mut occurrence.entry, &earlier);

        let member = Member { id: self.next_id(), result: occurrence.result };
        self.members_to_edit(occurrence.finding).push(member);
        self.records.push(occurrence);
    }

    /// Gives some occurrences to another finding.
    pub fn regroup(&mut self, moved: &[OccurrenceId], into: FindingId) {
        let sources: BTreeSet<_> = moved.iter().map(|&id| self[id].finding).collect();
        for &id in moved {
            self.records.edit(id).finding = into;
        }
        for source in sources {
            let members = self.by_finding.edit(source);
            let leaving = members.extract_if(.., |it| self.records[it.id].finding != source);
            let leaving: Vec<_> = leaving.collect();
            self.members_to_edit(into).extend(leaving);
        }
        self.members_to_edit(into).sort_unstable();
    }

    pub fn truncate(&mut self, length: usize) {
        self.records.truncate(length);
        self.by_finding.rewrite(|members| members.retain(|member| member.id.index() < length));
    }

    pub fn rewrite_entries(&mut self, edit: impl Fn(&mut Entry)) {
        self.records.rewrite(|occurrence| edit(&mut occurrence.entry));
    }

    fn members_to_edit(&mut self, finding: FindingId) -> &mut Vec<Member> {
        while self.by_finding.len() <= finding.index() {
            self.by_finding.push(Vec::new());
        }
        self.by_finding.edit(finding)
    }
}

/// Has an entry share what it repeats of earlier ones. Gives the size of the rest of its text.
fn share_words(entry: &mut Entry, earlier: &[&Entry]) -> usize {
    let mut own_bytes = entry.category.len() + entry.file.len();
    for text in [&entry.local_id, &entry.scope, &entry.verify] {
        own_bytes += text.as_ref().map_or(0, String::len);
    }
    own_bytes += share_text(&mut entry.title, earlier.iter().map(|it| &it.title));
    own_bytes += share_text(&mut entry.description, earlier.iter().map(|it| &it.description));
    own_bytes += share_text(&mut entry.suggestion, earlier.iter().map(|it| &it.suggestion));
    // Maps are equal in any order, and the order in which fields were sent is kept.
    match earlier.iter().find(|it| is_same_object(&it.extra, &entry.extra)) {
        Some(same) => entry.extra = Arc::clone(&same.extra),
        None => own_bytes += object_bytes(&entry.extra),
    }
    own_bytes
}

fn share_text<'a>(text: &mut ArcStr, mut earlier: impl Iterator<Item = &'a ArcStr>) -> usize {
    let Some(same) = earlier.find(|&other| other == text) else { return text.len() };
    *text = same.clone();
    0
}

fn is_same_object(one: &Map<String, Value>, other: &Map<String, Value>) -> bool {
    one.keys().eq(other.keys()) && one.values().zip(other.values()).all(|(a, b)| is_same(a, b))
}

fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Object(one), Value::Object(other)) => is_same_object(one, other),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_same(a, b))
        }
        _ => one == other,
    }
}

fn object_bytes(object: &Map<String, Value>) -> usize {
    object.iter().map(|(key, value)| size_of::<String>() + key.len() + value_bytes(value)).sum()
}

fn value_bytes(value: &Value) -> usize {
    let inside = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(value_bytes).sum(),
        Value::Object(object) => object_bytes(object),
        _ => 0,
    };
    size_of::<Value>() + inside
}
