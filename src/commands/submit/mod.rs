//! Adds an agent's result to a review.

mod consequences;
mod metadata;
mod recall;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::metadata::{choose_agent, choose_part};
use super::rounds::{
    RoundPatch, declare_round, open_round, round_for_failure_past_limit, set_commit,
};
use super::{Context, Draft, check_size, check_text};
use crate::error::{Error, Fault, Result};
use crate::intake::Reading;
use crate::lifecycle;
use crate::matching::{self, Arrival, DiffsNeeded, Match, Recollections};
use crate::model::{
    AgentResult, Declaration, Diff, DiffLines, DocumentId, Entry, EventType, Finding, Format,
    MatchedBy, Note, Occurrence, ResultId, Review, Reviewer, RoundId, Time, Verdict,
};

/// A body that has been read, with the parameters that came with it.
#[derive(Debug, Clone, Default)]
pub struct Submission {
    pub reading: Reading,
    pub raw: Arc<[u8]>,
    pub sha256: String,
    /// As [`choose_agent`] gives it.
    pub agent: String,
    /// As [`choose_part`] gives it.
    pub part: Option<String>,
    pub round: Option<u32>,
    pub commit: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    pub cost_usd: Option<f64>,
    pub at: Option<Time>,
    /// Refuse entries that lie outside the round's diff.
    pub is_strict: bool,
    /// Refuse to replace another result.
    pub never_supersede: bool,
    /// What the project remembers that may cover its entries.
    pub recollections: Recollections,
}

impl Submission {
    fn reviewer(&self) -> Reviewer<'_> {
        Reviewer { agent: &self.agent, part: self.part.as_deref() }
    }

    /// Whether it only says that the agent failed. That is recorded even past a review's limits,
    /// as otherwise a refused result would leave an older approval standing.
    fn is_bare_failure(&self) -> bool {
        let reading = &self.reading;
        reading.failure.is_some() && reading.entries.is_empty() && reading.statements.is_empty()
    }

    fn arrival<'a>(&'a self, round: u32, diffs: &'a LoadedDiffs) -> Arrival<'a> {
        Arrival {
            round,
            agent: &self.agent,
            is_from_tool: self.is_from_tool(),
            entries: &self.reading.entries,
            diffs,
            recollections: &self.recollections,
        }
    }

    pub fn is_from_tool(&self) -> bool {
        self.reading.format.is_some_and(Format::is_of_tool)
    }

    /// Whether this is a stored result, sent once more.
    fn repeats(&self, stored: &AgentResult) -> bool {
        let failure = &self.reading.failure;
        // A failure may have no body, and then only its message tells it from another.
        stored.sha256 == self.sha256
            && stored.failed() == failure.is_some()
            && (!self.raw.is_empty() || stored.error == *failure)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Receipt {
    pub result: ResultId,
    /// The result had been stored before.
    pub is_retry: bool,
}

/// The lines of stored diffs, by their documents.
pub type LoadedDiffs = FxHashMap<DocumentId, DiffLines>;

#[derive(Debug)]
pub enum Attempt {
    Done(Receipt),
    /// Nothing has changed. The caller loads these diffs, and runs the command again with them.
    Needs(DiffsNeeded),
}

pub fn submit(
    draft: &mut Draft,
    submission: &Submission,
    diffs: &LoadedDiffs,
    context: &Context,
) -> Result<Attempt> {
    let number = choose_round(&draft.review, submission);
    let mut round_past_limit = None;
    if submission.is_bare_failure() {
        round_past_limit = round_for_failure_past_limit(draft, number, context);
    }
    let number = round_past_limit.map_or(number, |round| draft.review.rounds[round].number);
    let earlier = draft.review.results_of_reviewer(submission.reviewer(), number);
    let repeated = earlier.iter().rfind(|&&id| submission.repeats(&draft.review.results[id]));
    if let Some(&result) = repeated
        && !renews_an_objection(&draft.review, result, &earlier)
    {
        // A retry adds no result, but it may be the first to tell the round's commit.
        if round_past_limit.is_none() {
            let patch = RoundPatch { commit: submission.commit.clone(), ..RoundPatch::default() };
            declare_round(draft, number, &patch, context)?;
        }
        return Ok(Attempt::Done(Receipt { result, is_retry: true }));
    }
    if round_past_limit.is_none() {
        let round = open_round(draft, number, context)?;
        set_commit(draft.review.rounds.edit(round), submission.commit.as_deref())?;
        check_fits(&draft.review, round, submission, &earlier, context)?;
    }
    let arrival = submission.arrival(number, diffs);
    let needed = matching::diffs_needed(&draft.review, &arrival);
    if !needed.documents.is_empty() {
        return Ok(Attempt::Needs(needed));
    }

    let findings_before = draft.review.findings.clone();
    let result = metadata::add_result(draft, submission, number, context);
    lifecycle::supersede(&mut draft.review, result);
    add_occurrences(draft, &arrival, result, context);
    recall::lift_forgotten(&mut draft.review, &arrival, result);
    recall::dismiss_remembered(&mut draft.review, &arrival, result);
    for statement in &submission.reading.statements {
        draft.review.declarations.push(Declaration { result, statement: statement.clone() });
    }
    draft.finish(EventType::ResultSubmitted, note_on(&draft.review.results[result]), context);

    let warnings = consequences::warnings(&draft.review, result, &findings_before);
    draft.review.results.edit(result).warnings.extend(warnings);
    Ok(Attempt::Done(Receipt { result, is_retry: false }))
}

/// A reviewer that objects to a commit, takes that back and then objects in the same words has had
/// the last word. Were that taken for a retry, the approval in between would stand.
fn renews_an_objection(review: &Review, repeated: ResultId, own_results: &[ResultId]) -> bool {
    let Ok(round) = review.round(Some(review.results[repeated].round)) else { return false };
    let objects = |result: ResultId| {
        let mut reports = review.occurrences_of(result);
        review.results[result].stated_verdict > Some(Verdict::Approved)
            || reports.any(|id| round.settings.holds_back(review.occurrences[id].entry.severity))
    };
    let current = own_results.iter().find(|&&id| review.results[id].stands());
    round.commit.is_some()
        && !review.results[repeated].is_current()
        && objects(repeated)
        && current.is_some_and(|&current| !objects(current))
}

/// Makes the checks that can refuse a result, before the costly work of matching its entries.
fn check_fits(
    review: &Review,
    round: RoundId,
    submission: &Submission,
    earlier: &[ResultId],
    context: &Context,
) -> Result<()> {
    let round = &review.rounds[round];
    if submission.never_supersede && !earlier.is_empty() {
        let reviewer = submission.reviewer();
        let message = format!("{reviewer} already has another result in round {}", round.number);
        return Err(Error::Conflict(message));
    }
    let Reading { entries, statements, .. } = &submission.reading;
    if submission.is_strict
        && let Some(diff) = &round.diff
    {
        check_inside_diff(entries, diff)?;
    }
    let limits = context.limits;
    let mut documents = review.header.documents + 1;
    if submission.is_bare_failure() {
        // Failures get as much room again, so that even they cannot grow a review without end.
        documents = documents.saturating_sub(limits.occurrences);
    } else {
        check_text(review, limits)?;
        check_size("occurrences", review.occurrences.len() + entries.len(), limits)?;
        check_size("declarations", review.declarations.len() + statements.len(), limits)?;
    }
    check_size("results and verbose texts", documents, limits)
}

/// Stores the Markdown that explains a result.
pub fn attach_verbose(
    draft: &mut Draft,
    result: ResultId,
    markdown: &str,
    context: &Context,
) -> Result<()> {
    let document = draft.add_document(markdown.as_bytes().into());
    draft.check_documents(context.limits)?;
    draft.review.results.edit(result).verbose = Some(document);
    draft.finish(EventType::VerboseStored, note_on(&draft.review.results[result]), context);
    Ok(())
}

pub(super) fn note_on(result: &AgentResult) -> Note {
    Note {
        agent: Some(result.agent.clone()),
        round: Some(result.round),
        result: Some(result.uuid),
        ..Note::default()
    }
}

/// The number of the round that a result joins. `docs/lifecycle.md` lists these cases in order.
fn choose_round(review: &Review, submission: &Submission) -> u32 {
    if let Some(number) = submission.round {
        return number;
    }
    if let Some(commit) = &submission.commit {
        return round_for_commit(review, commit, submission.reviewer());
    }
    if let Some(number) = submission.reading.metadata.round {
        return number;
    }
    let Some(latest) = review.latest_round() else { return 1 };
    let own = review.results_of_reviewer(submission.reviewer(), latest.number);
    let is_retry = own.iter().any(|&id| submission.repeats(&review.results[id]));
    let has_reviewed = own.iter().any(|&id| review.results[id].stands());
    if has_reviewed && !is_retry { latest.number + 1 } else { latest.number }
}

fn round_for_commit(review: &Review, commit: &str, reviewer: Reviewer) -> u32 {
    if let Some(round) = review.round_of_commit(commit) {
        return round.number;
    }
    let Some(latest) = review.latest_round() else { return 1 };
    let is_free =
        latest.commit.is_none() && review.results_of_reviewer(reviewer, latest.number).is_empty();
    if is_free { latest.number } else { latest.number + 1 }
}

fn check_inside_diff(entries: &[Entry], diff: &Diff) -> Result<()> {
    let mut faults = Vec::new();
    for entry in entries {
        if !entry.file.is_empty() && !diff.contains(&entry.file, entry.line, entry.end_line) {
            let message = format!("{}:{} is not in the round's diff", entry.file, entry.line);
            faults.push(Fault::new(&entry.pointer, message));
        }
    }
    Error::unless_empty(faults)
}

/// Gives each entry to a finding: one that it matches, or else a new one.
fn add_occurrences(draft: &mut Draft, arrival: &Arrival, result: ResultId, context: &Context) {
    let review = &mut draft.review;
    let entries = arrival.entries;
    let matches = matching::assign(review, &mut draft.workings.lexicon, arrival);

    let mut finding_of_entry = Vec::with_capacity(entries.len());
    for (entry, found) in entries.iter().zip(matches) {
        let (finding, matched_by, match_score) = match found {
            Match::Finding { finding, by, score } => (finding, Some(by), Some(score)),
            Match::SameAsEntry(index) => (finding_of_entry[index], Some(MatchedBy::Key), Some(1.0)),
            Match::New | Match::Resembles(_) => {
                let mut new =
                    Finding::unsettled((context.new_uuid)(), review.occurrences.next_id());
                if let Match::Resembles(dismissed) = found {
                    new.resembles = Some(dismissed);
                }
                (review.findings.push(new), None, None)
            }
        };
        finding_of_entry.push(finding);
        review.occurrences.push(Occurrence {
            uuid: (context.new_uuid)(),
            result,
            finding,
            matched_by,
            match_score,
            entry: entry.clone(),
        });
    }
}
