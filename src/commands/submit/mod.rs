//! Adds an agent's result to a review.

mod consequences;
mod metadata;

use std::sync::Arc;

pub use self::metadata::choose_agent;
use super::rounds::{RoundPatch, declare_round, open_round, set_commit};
use super::{Context, Draft, check_size};
use crate::error::{Error, Fault, Result};
use crate::intake::Reading;
use crate::matching::{self, Arrival, Match};
use crate::model::names::same_commit;
use crate::model::{
    AgentResult, Declaration, Diff, Entry, EventType, Finding, MatchedBy, Note, Occurrence,
    ResultId, Review, Time,
};

/// A body that has been read, with the parameters that came with it.
#[derive(Debug, Clone, Default)]
pub struct Submission {
    pub reading: Reading,
    pub raw: Arc<[u8]>,
    pub sha256: String,
    /// As [`choose_agent`] gives it.
    pub agent: String,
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
}

impl Submission {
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

pub fn submit(draft: &mut Draft, submission: &Submission, context: &Context) -> Result<Receipt> {
    let number = choose_round(&draft.review, submission);
    let earlier = results_of_agent(&draft.review, &submission.agent, number);
    if let Some(&result) = earlier.iter().find(|&&id| submission.repeats(&draft.review.results[id]))
    {
        // A retry adds no result, but it may be the first to tell the round's commit.
        let patch = RoundPatch { commit: submission.commit.clone(), ..RoundPatch::default() };
        declare_round(draft, Some(number), &patch, context)?;
        return Ok(Receipt { result, is_retry: true });
    }

    let round = open_round(draft, number, context)?;
    set_commit(draft.review.rounds.edit(round), submission.commit.as_deref())?;
    if submission.never_supersede && !earlier.is_empty() {
        let agent = &submission.agent;
        return Err(Error::Conflict(format!(
            "{agent} already has another result in round {number}"
        )));
    }
    let entries = &submission.reading.entries;
    if submission.is_strict
        && let Some(diff) = &draft.review.rounds[round].diff
    {
        check_inside_diff(entries, diff)?;
    }
    // This is checked before the entries are matched, which is the costly part.
    check_size("occurrences", draft.review.occurrences.len() + entries.len(), context.limits)?;

    let findings_before = draft.review.findings.clone();
    let result = metadata::add_result(draft, submission, number, context);
    supersede(&mut draft.review, &earlier, result);
    add_occurrences(draft, entries, result, context);
    for statement in &submission.reading.statements {
        draft.review.declarations.push(Declaration { result, statement: statement.clone() });
    }
    draft.check_limits(context.limits)?;
    draft.finish(EventType::ResultSubmitted, note_on(&draft.review.results[result]), context);

    let warnings = consequences::warnings(&draft.review, result, &findings_before);
    draft.review.results.edit(result).warnings.extend(warnings);
    Ok(Receipt { result, is_retry: false })
}

/// Stores the Markdown that explains a result.
pub fn attach_verbose(
    draft: &mut Draft,
    result: ResultId,
    markdown: &str,
    context: &Context,
) -> Result<()> {
    let document = draft.add_document(markdown.as_bytes().into());
    draft.check_limits(context.limits)?;
    draft.review.results.edit(result).verbose = Some(document);
    draft.finish(EventType::VerboseStored, note_on(&draft.review.results[result]), context);
    Ok(())
}

fn note_on(result: &AgentResult) -> Note {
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
        return round_of_commit(review, commit, &submission.agent);
    }
    if let Some(number) = submission.reading.metadata.round {
        return number;
    }
    let Some(latest) = review.latest_round() else { return 1 };
    let own = results_of_agent(review, &submission.agent, latest.number);
    let is_retry = own.iter().any(|&id| submission.repeats(&review.results[id]));
    let has_reviewed = own.iter().any(|&id| review.results[id].stands());
    if has_reviewed && !is_retry { latest.number + 1 } else { latest.number }
}

fn round_of_commit(review: &Review, commit: &str, agent: &str) -> u32 {
    for (_, round) in review.rounds_by_number().into_iter().rev() {
        if round.commit.as_deref().is_some_and(|own| same_commit(own, commit)) {
            return round.number;
        }
    }
    let Some(latest) = review.latest_round() else { return 1 };
    let is_free =
        latest.commit.is_none() && results_of_agent(review, agent, latest.number).is_empty();
    if is_free { latest.number } else { latest.number + 1 }
}

fn results_of_agent(review: &Review, agent: &str, round: u32) -> Vec<ResultId> {
    let is_own = |result: &AgentResult| result.round == round && result.agent == agent;
    review.results.ids().filter(|&id| is_own(&review.results[id])).collect()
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

/// A new result replaces the agent's earlier ones in the round. A failure must not erase what was
/// found, so it replaces only a failure that found nothing.
fn supersede(review: &mut Review, earlier: &[ResultId], new: ResultId) {
    let new_has_failed = review.results[new].failed();
    for &id in earlier {
        let old = &review.results[id];
        let is_empty_failure = old.failed() && review.occurrences_of(id).len() == 0;
        if old.is_current() && (is_empty_failure || !new_has_failed) {
            review.results.edit(id).superseded_by = Some(new);
        }
    }
}

/// Gives each entry to a finding: one that it matches, or else a new one.
fn add_occurrences(draft: &mut Draft, entries: &[Entry], result: ResultId, context: &Context) {
    let review = &mut draft.review;
    let AgentResult { round, agent, .. } = &review.results[result];
    let arrival = Arrival { round: *round, agent, entries };
    let matches = matching::assign(review, &mut draft.lexicon, &arrival);

    let mut finding_of_entry = Vec::with_capacity(entries.len());
    for (entry, found) in entries.iter().zip(matches) {
        let (finding, matched_by, match_score) = match found {
            Match::Finding { finding, by, score } => (finding, Some(by), Some(score)),
            Match::SameAsEntry(index) => (finding_of_entry[index], Some(MatchedBy::Key), Some(1.0)),
            Match::New => {
                let new = Finding::unsettled((context.new_uuid)(), review.occurrences.next_id());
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
