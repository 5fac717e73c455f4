//! One change under review, with everything that is recorded about it, as plain data.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    Action, ActionId, AgentResult, Declaration, DeclarationId, Dedup, Finding, FindingId,
    MergeRecord, Occurrence, OccurrenceId, Occurrences, Outcome, Project, Records, Renames,
    ResultId, ReviewState, Reviewer, Round, RoundId, Time, Triage, Verdict,
};
use crate::error::{Error, Result};

/// Names a review. Both names are in their one spelling, as `names` gives it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReviewKey {
    pub project: String,
    pub review: String,
}

/// Documents, which are raw bodies, verbose texts and diffs, are large, and so no part of this.
#[derive(Debug, Clone, PartialEq)]
pub struct Review {
    /// The name of its project.
    pub project: String,
    pub header: ReviewHeader,
    pub rounds: Records<RoundId, Round>,
    pub results: Records<ResultId, AgentResult>,
    /// A result's occurrences lie together, in the order of its entries.
    pub occurrences: Occurrences,
    /// A result's declarations lie together too.
    pub declarations: Records<DeclarationId, Declaration>,
    pub findings: Records<FindingId, Finding>,
    pub actions: Records<ActionId, Action>,
}

/// The review's own row, which is all that a list of reviews needs.
#[derive(Debug, Clone, PartialEq)]
pub struct ReviewHeader {
    pub name: String,
    pub title: Option<String>,
    pub url: Option<String>,
    pub author: Option<String>,
    pub state: ReviewState,
    pub dedup: Dedup,
    /// The verdict of the highest round.
    pub verdict: Verdict,
    pub open_findings: usize,
    pub total_findings: usize,
    /// How many raw bodies, verbose texts and diffs are stored.
    pub documents: usize,
    /// Goes up by one with every write, so it is 0 for a review that has never been stored.
    pub version: usize,
    pub created_at: Time,
    /// When the earliest result says it happened.
    pub started_at: Time,
    /// When the latest result or change of status happened.
    pub active_at: Time,
    /// The latest requests that came with an idempotency key, oldest first.
    pub receipts: Option<Vec<RequestReceipt>>,
    /// It is set once. For a review that 0.1.0 marked as merged, it is read from the events.
    pub merge: Option<MergeRecord>,
}

/// Shows that a request has been carried out, so that repeating it does nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RequestReceipt {
    /// A hash of the caller's name and the key.
    pub key_hash: String,
    /// A hash of what was asked for.
    pub request_hash: String,
    /// The finding that the answer showed, if it showed one.
    pub finding: Option<FindingId>,
}

impl Review {
    /// A review of more occurrences than this is large.
    pub const LARGE: usize = 1_000;

    /// A review that holds nothing yet.
    pub fn new(project: &Project, name: &str, now: Time) -> Self {
        let header = ReviewHeader {
            name: name.to_owned(),
            title: None,
            url: None,
            author: None,
            state: ReviewState::Open,
            dedup: project.settings.dedup,
            verdict: Outcome::UNDECIDED.verdict,
            open_findings: 0,
            total_findings: 0,
            documents: 0,
            version: 0,
            created_at: now,
            started_at: now,
            active_at: now,
            receipts: None,
            merge: None,
        };
        Self {
            project: project.name.clone(),
            header,
            rounds: Records::default(),
            results: Records::default(),
            occurrences: Occurrences::default(),
            declarations: Records::default(),
            findings: Records::default(),
            actions: Records::default(),
        }
    }

    pub fn is_stored(&self) -> bool {
        self.header.version > 0
    }

    /// Whether work on all of it takes long enough to hold up other requests.
    pub fn is_large(&self) -> bool {
        self.occurrences.len() > Self::LARGE || self.occurrences.text_bytes() > 2 << 20
    }

    /// Roughly the size of the text that it holds in memory, where repeated words are held once.
    pub fn text_bytes(&self) -> usize {
        const BYTES_A_PATH: usize = 100;
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let mut bytes = self.occurrences.text_bytes();
        for result in self.results.iter() {
            bytes += length(&result.summary) + length(&result.error);
            bytes += result.warnings.iter().map(|warning| warning.message.len()).sum::<usize>();
        }
        for Declaration { statement, .. } in self.declarations.iter() {
            bytes += statement.reference.len() + statement.note.len();
        }
        for round in self.rounds.iter() {
            let paths = round.diff.as_ref().map_or(0, |diff| diff.files.len())
                + round.plan.files.as_ref().map_or(0, Vec::len)
                + round.suppressions.len();
            bytes += paths * BYTES_A_PATH;
        }
        bytes + self.actions.iter().map(|action| length(&action.comment)).sum::<usize>()
    }

    pub fn rounds_by_number(&self) -> Vec<(RoundId, &Round)> {
        let mut rounds: Vec<_> = self.rounds.iter_enumerated().collect();
        rounds.sort_by_key(|(_, round)| round.number);
        rounds
    }

    pub fn latest_round(&self) -> Option<&Round> {
        self.rounds.iter().max_by_key(|round| round.number)
    }

    pub fn find_round(&self, number: u32) -> Option<RoundId> {
        let has_number = |&id: &RoundId| self.rounds.get(id).is_some_and(|it| it.number == number);
        // Rounds are nearly always opened in order.
        let likely = RoundId::from(number.saturating_sub(1) as usize);
        [likely].into_iter().chain(self.rounds.ids()).find(has_number)
    }

    /// The round with this number, or the highest for `None`.
    pub fn round(&self, number: Option<u32>) -> Result<&Round> {
        let name = &self.header.name;
        let Some(number) = number else {
            let missing = || Error::NotFound(format!("the review {name} has no rounds"));
            return self.latest_round().ok_or_else(missing);
        };
        match self.find_round(number) {
            Some(id) => Ok(&self.rounds[id]),
            None => Err(Error::NotFound(format!("the review {name} has no round {number}"))),
        }
    }

    /// The highest round of a commit.
    pub fn round_of_commit(&self, commit: &str) -> Option<&Round> {
        let rounds = self.rounds.iter().filter(|round| round.has_commit(commit));
        rounds.max_by_key(|round| round.number)
    }

    /// One reviewer's results in a round, in order of arrival, without the retracted ones.
    pub fn results_of_reviewer(&self, reviewer: Reviewer, round: u32) -> Vec<ResultId> {
        let mut results = Vec::new();
        for (id, result) in self.results.iter_enumerated() {
            if result.round == round && result.reviewer() == reviewer && result.retraction.is_none()
            {
                results.push(id);
            }
        }
        results
    }

    pub fn renames(&self) -> Renames<'_> {
        Renames::of(self.rounds_by_number().into_iter().map(|(_, round)| round))
    }

    pub fn result_of(&self, occurrence: OccurrenceId) -> &AgentResult {
        &self.results[self.occurrences[occurrence].result]
    }

    pub fn result_of_declaration(&self, declaration: DeclarationId) -> &AgentResult {
        &self.results[self.declarations[declaration].result]
    }

    pub fn occurrences_of(
        &self,
        result: ResultId,
    ) -> impl ExactSizeIterator<Item = OccurrenceId> + Clone + use<> {
        let start = self.occurrences.partition_point(|occurrence| occurrence.result < result);
        let end = self.occurrences.partition_point(|occurrence| occurrence.result <= result);
        (start..end).map(OccurrenceId::from)
    }

    pub fn declarations_of(&self, result: ResultId) -> impl Iterator<Item = DeclarationId> + use<> {
        let start = self.declarations.partition_point(|declaration| declaration.result < result);
        let end = self.declarations.partition_point(|declaration| declaration.result <= result);
        (start..end).map(DeclarationId::from)
    }

    /// The occurrences of all of a round's results, in order of arrival.
    pub fn occurrences_in_round(&self, round: u32) -> impl Iterator<Item = OccurrenceId> {
        let results = self.results.ids().filter(move |&id| self.results[id].round == round);
        results.flat_map(|result| self.occurrences_of(result))
    }

    /// One finding's occurrences, in order of arrival.
    pub fn occurrences_of_finding(&self, finding: FindingId) -> Vec<OccurrenceId> {
        self.occurrences.of_finding(finding).iter().map(|member| member.id).collect()
    }

    /// For each finding whose last change of status by an action was a dismissal, that action.
    pub fn last_dismissals(&self) -> FxHashMap<FindingId, ActionId> {
        let mut dismissals = FxHashMap::default();
        for (id, action) in self.actions.iter_enumerated() {
            match action.triage {
                Triage::Dismiss { .. } | Triage::Recall(_) => {
                    dismissals.insert(action.finding, id);
                }
                Triage::Reopen | Triage::Fix | Triage::Lapse => {
                    dismissals.remove(&action.finding);
                }
                _ => {}
            }
        }
        dismissals
    }

    /// The occurrence whose words stand for the finding.
    pub fn lead(&self, finding: FindingId) -> &Occurrence {
        &self.occurrences[self.findings[finding].lead]
    }

    /// The finding that this one has been merged into, or itself.
    pub fn follow_merges(&self, mut finding: FindingId) -> FindingId {
        // The bound keeps a circle of merges in a damaged database from hanging the server.
        for _ in 0..self.findings.len() {
            match self.findings[finding].merged_into {
                Some(target) => finding = target,
                None => break,
            }
        }
        finding
    }

    /// The UUID of a merged finding gives the finding that it was merged into.
    pub fn findings_by_uuid(&self) -> FxHashMap<Uuid, FindingId> {
        let findings = self.findings.iter_enumerated();
        findings.map(|(id, finding)| (finding.uuid, self.follow_merges(id))).collect()
    }
}
