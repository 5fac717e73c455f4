//! Guards the findings that a person has dismissed. An entry joins one only if it is the same
//! problem. Otherwise it stays open, and remembers what it resembles.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::sameness::{self, Report, Subject};
use super::{Arrival, Match, taken_findings};
use crate::model::path::file_name;
use crate::model::{
    Dedup, DocumentId, FileLines, FindingId, MatchedBy, OccurrenceId, Renames, Review, Round,
    Status,
};

/// How many of a dismissed finding's reports an entry is compared with. These are its latest.
const MAX_MEMBERS: usize = 4;
/// How many dismissed findings above an entry's line, and below it, the last pass tries.
const MAX_NEIGHBOURS: usize = 4;
/// How many diffs are read for one result. These are the latest.
const MAX_DIFFS: usize = 8;

/// The stored diffs whose lines would be evidence, and the names of the files that matter in them.
#[derive(Debug, Default)]
pub struct DiffsNeeded {
    pub documents: Vec<DocumentId>,
    pub file_names: FxHashSet<String>,
}

struct StoredReport {
    id: OccurrenceId,
    subject: OnceCell<Subject>,
}

pub struct DismissedFindings<'a> {
    review: &'a Review,
    arrival: &'a Arrival<'a>,
    renames: Renames<'a>,
    members: FxHashMap<FindingId, Vec<StoredReport>>,
    /// Those of the arriving entries, worked out on first use.
    subjects: Vec<OnceCell<Subject>>,
    /// For an entry's index, the first dismissed finding that it was kept from joining.
    resemblances: RefCell<FxHashMap<usize, FindingId>>,
}

impl<'a> DismissedFindings<'a> {
    pub fn new(review: &'a Review, arrival: &'a Arrival<'a>) -> Self {
        let mut members = FxHashMap::default();
        for finding in dismissed_by_people(review) {
            let latest = review.occurrences.latest_of_finding(finding, MAX_MEMBERS).iter().rev();
            let latest =
                latest.map(|member| StoredReport { id: member.id, subject: OnceCell::new() });
            members.insert(finding, latest.collect());
        }
        Self {
            review,
            arrival,
            renames: review.renames(),
            members,
            subjects: arrival.entries.iter().map(|_| OnceCell::new()).collect(),
            resemblances: RefCell::default(),
        }
    }

    pub fn contains(&self, finding: FindingId) -> bool {
        self.members.contains_key(&finding)
    }

    /// Whether an entry may join a finding. A dismissed one takes only the same problem, and a
    /// refusal is recorded for `note_resemblances`.
    pub fn allows(&self, entry_index: usize, finding: FindingId) -> bool {
        let is_allowed = !self.contains(finding) || self.is_same_problem(entry_index, finding);
        if !is_allowed {
            self.resemblances.borrow_mut().entry(entry_index).or_insert(finding);
        }
        is_allowed
    }

    /// As [`Self::allows`], for an entry that gives the finding's UUID as its id.
    pub fn allows_by_uuid(&self, entry_index: usize, finding: FindingId) -> bool {
        let Some(members) = self.members.get(&finding) else { return true };
        let new = self.arriving_report(entry_index);
        let could_be = |member| sameness::could_be_same_problem(&new, &self.stored_report(member));
        members.iter().any(could_be) || self.allows(entry_index, finding)
    }

    /// The last pass: a dismissed problem may come back in words that are not alike enough.
    pub fn match_restated(&self, matches: &mut [Match]) {
        let review = self.review;
        let mut places = Vec::new();
        for &finding in self.members.keys() {
            let line = review.lead(finding).entry.line;
            places.push((file_name(&review.findings[finding].file), line, finding));
        }
        places.sort_unstable();
        let mut taken = taken_findings(matches);
        for (index, entry) in self.arrival.entries.iter().enumerate() {
            if matches[index] != Match::New {
                continue;
            }
            let name = file_name(self.renames.latest(&entry.file, self.arrival.round));
            let middle =
                places.partition_point(|&(other, line, _)| (other, line) < (name, entry.line));
            let end = places.len().min(middle + MAX_NEIGHBOURS);
            let mut nearby = places[middle.saturating_sub(MAX_NEIGHBOURS)..end].to_vec();
            nearby.sort_by_key(|&(_, line, _)| line.abs_diff(entry.line));
            for (_, _, finding) in nearby {
                let has_same_key = review.lead(finding).entry.folded_key() == entry.folded_key();
                let by = if has_same_key { MatchedBy::Key } else { MatchedBy::Text };
                let is_joined = if has_same_key {
                    self.allows(index, finding)
                } else {
                    review.header.dedup == Dedup::Similar
                        && !taken.contains(&finding)
                        && self.is_same_problem(index, finding)
                };
                if is_joined {
                    matches[index] = Match::certain(finding, by);
                    taken.insert(finding);
                    break;
                }
            }
        }
    }

    /// An entry follows another with its key into a dismissed finding only if it may join it too.
    pub fn detach_followers(&self, matches: &mut [Match]) {
        // The first entry that is detached from a leader becomes the leader of the others.
        let mut new_leaders = FxHashMap::default();
        for index in 0..matches.len() {
            let Match::SameAsEntry(leader) = matches[index] else { continue };
            if matches[leader].finding().is_none_or(|finding| self.allows(index, finding)) {
                continue;
            }
            let new_leader = *new_leaders.entry(leader).or_insert(index);
            matches[index] =
                if new_leader == index { Match::New } else { Match::SameAsEntry(new_leader) };
        }
    }

    /// Has each entry that opens a finding say which dismissed one it was kept from.
    pub fn note_resemblances(self, matches: &mut [Match]) {
        for (index, finding) in self.resemblances.into_inner() {
            if matches[index] == Match::New {
                matches[index] = Match::Resembles(finding);
            }
        }
    }

    /// The diffs that the arrival does not hold yet.
    pub fn diffs_needed(&self) -> DiffsNeeded {
        let mut needed = DiffsNeeded::default();
        let Some(own_diff) = diff_document(self.round(self.arrival.round)) else { return needed };
        let arriving_names: FxHashSet<&str> =
            self.arrival.entries.iter().map(|entry| file_name(&entry.file)).collect();
        let mut documents = BTreeSet::new();
        for (&finding, members) in &self.members {
            let name = file_name(&self.review.findings[finding].file);
            if !arriving_names.contains(name) {
                continue;
            }
            needed.file_names.insert(name.to_owned());
            for member in members {
                let file = &self.review.occurrences[member.id].entry.file;
                needed.file_names.insert(file_name(file).to_owned());
                documents.extend(diff_document(self.round(self.review.result_of(member.id).round)));
            }
        }
        let recalling = self.arrival.recollections.entries_to_compare();
        needed.file_names.extend(
            recalling.clone().map(|index| file_name(&self.arrival.entries[index].file).to_owned()),
        );
        if !documents.is_empty() || recalling.count() > 0 {
            documents.remove(&own_diff);
            needed.documents = documents.into_iter().rev().take(MAX_DIFFS - 1).collect();
            needed.documents.push(own_diff);
            needed.documents.retain(|document| !self.arrival.diffs.contains_key(document));
        }
        needed
    }

    fn is_same_problem(&self, entry_index: usize, finding: FindingId) -> bool {
        let new = self.arriving_report(entry_index);
        let is_same = |member| sameness::is_same_problem(&new, &self.stored_report(member));
        self.members[&finding].iter().any(is_same)
    }

    pub fn arriving_report(&self, index: usize) -> Report<'_> {
        let entry = &self.arrival.entries[index];
        let round = self.round(self.arrival.round);
        Report {
            entry,
            subject: self.subjects[index].get_or_init(|| Subject::of(entry)),
            file: self.renames.latest(&entry.file, round.number),
            round: Some(round.number),
            commit: round.commit.as_deref(),
            lines: self.lines_of(round, &entry.file),
            agent: self.arrival.agent,
            is_from_tool: self.arrival.is_from_tool,
        }
    }

    fn stored_report<'m>(&'m self, member: &'m StoredReport) -> Report<'m> {
        let entry = &self.review.occurrences[member.id].entry;
        let result = self.review.result_of(member.id);
        let round = self.round(result.round);
        Report {
            entry,
            subject: member.subject.get_or_init(|| Subject::of(entry)),
            file: self.renames.latest(&entry.file, round.number),
            round: Some(round.number),
            commit: round.commit.as_deref(),
            lines: self.lines_of(round, &entry.file),
            agent: &result.agent,
            is_from_tool: result.format.is_of_tool(),
        }
    }

    fn round(&self, number: u32) -> &'a Round {
        self.review.round(Some(number)).expect("a result's round is opened before it is matched")
    }

    fn lines_of(&self, round: &Round, file: &str) -> Option<&FileLines> {
        let diff = round.diff.as_ref()?;
        self.arrival.diffs.get(&diff.document?)?.files.get(&diff.file(file)?.path)
    }
}

fn diff_document(round: &Round) -> Option<DocumentId> {
    round.diff.as_ref()?.document
}

/// A suppression rule judges each report by itself, so the findings that one dismisses need no
/// guard.
fn dismissed_by_people(review: &Review) -> FxHashSet<FindingId> {
    let mut dismissed: FxHashSet<_> = review.last_dismissals().into_keys().collect();
    // One that has outgrown its dismissal is open again, and one that was merged away is empty.
    dismissed.retain(|&id| {
        let finding = &review.findings[id];
        finding.status != Status::Open && finding.merged_into.is_none()
    });
    dismissed
}
