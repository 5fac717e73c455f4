//! What a pipeline says about a round: its commit, its plan and its diff.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Context, Draft, assign, check_text};
use crate::error::{Error, Result};
use crate::model::names::same_commit;
use crate::model::{Diff, EventType, Mode, Note, Outcome, Plan, Position, Review, Round, RoundId};

/// A field that is `None` stays as it is, and `Some(None)` clears one.
#[derive(Debug, Clone, Default)]
pub struct RoundPatch {
    pub commit: Option<String>,
    pub agents: Option<Option<Vec<String>>>,
    pub base_branch: Option<Option<String>>,
    pub mode: Option<Option<Mode>>,
    pub concurrency: Option<Option<u32>>,
    pub files: Option<Option<Vec<String>>>,
    pub assignments: Option<BTreeMap<String, Vec<String>>>,
}

/// The highest number that a request may give a round, so that there are always numbers after it.
const MAX_GIVEN_NUMBER: u32 = 999_999_999;

/// The round that a request means. `None` stands for the highest, or the first of a new review.
pub fn round_number(review: &Review, number: Option<u32>) -> u32 {
    number.or(review.latest_round().map(|round| round.number)).unwrap_or(1)
}

/// The round in which a commit is the head: the latest if it has that commit, and else the next.
pub fn head_round_number(review: &Review, commit: &str) -> u32 {
    match review.latest_round() {
        Some(latest) if latest.has_commit(commit) => latest.number,
        Some(latest) => latest.number + 1,
        None => 1,
    }
}

/// Opens or updates a round, and gives its number.
pub fn declare_round(
    draft: &mut Draft,
    number: u32,
    patch: &RoundPatch,
    context: &Context,
) -> Result<u32> {
    let rounds_before = draft.review.rounds.clone();
    let id = open_round(draft, number, context)?;
    let round = draft.review.rounds.edit(id);
    assign(&mut round.plan.agents, &patch.agents);
    assign(&mut round.plan.base_branch, &patch.base_branch);
    assign(&mut round.plan.mode, &patch.mode);
    assign(&mut round.plan.concurrency, &patch.concurrency);
    assign(&mut round.plan.files, &patch.files);
    assign(&mut round.plan.assignments, &patch.assignments);
    set_commit(round, patch.commit.as_deref())?;
    if rounds_before.get(id) != Some(round) {
        let note = Note { round: Some(number), ..Note::default() };
        draft.finish(EventType::RoundDeclared, note, context);
    }
    Ok(number)
}

/// Stores a round's diff with its text, and gives the round's number.
pub fn store_diff(
    draft: &mut Draft,
    number: u32,
    diff: &Diff,
    text: &Arc<[u8]>,
    context: &Context,
) -> Result<u32> {
    let round = open_round(draft, number, context)?;
    let mut diff = diff.clone();
    if let Some(stored) = &draft.review.rounds[round].diff {
        let is_same_content = stored.content_hash == diff.content_hash;
        if is_same_content && stored.files == diff.files && stored.incremental == diff.incremental {
            return Ok(number);
        }
        let is_other_code = !is_same_content && stored.content_hash.is_some();
        diff.results_on_other_code =
            if is_other_code { draft.review.results.len() } else { stored.results_on_other_code };
    }
    check_text(&draft.review, context.limits)?;
    diff.document = Some(draft.add_document(text.clone()));
    draft.check_documents(context.limits)?;
    draft.review.rounds.edit(round).diff = Some(diff);
    draft.finish(EventType::DiffStored, Note { round: Some(number), ..Note::default() }, context);
    Ok(number)
}

/// Finds a round, or opens it within the limit on their count.
pub(super) fn open_round(draft: &mut Draft, number: u32, context: &Context) -> Result<RoundId> {
    let review = &draft.review;
    let limit = context.limits.rounds as usize;
    let known = review.find_round(number);
    // A round past the limit was opened to record failures, and takes nothing else.
    if known.unwrap_or(review.rounds.next_id()).index() >= limit {
        return Err(Error::invalid(
            "",
            format!(
                "the review is at its limit of {limit} rounds; go on under another review's name, \
                 or raise --max-rounds"
            ),
        ));
    }
    if let Some(round) = known {
        return Ok(round);
    }
    let is_next =
        review.latest_round().is_some_and(|latest| number.checked_sub(1) == Some(latest.number));
    if number == 0 || (number > MAX_GIVEN_NUMBER && !is_next) {
        let message = format!("round {number} is outside the limit of 1 to {MAX_GIVEN_NUMBER}");
        return Err(Error::invalid("", message));
    }
    Ok(add_round(draft, number, context))
}

/// Where a review has no room for a failure's own round, it goes to one last round with no commit.
/// That round is never complete, so an approval of older code does not stand for the review.
pub(super) fn round_for_failure_past_limit(
    draft: &mut Draft,
    number: u32,
    context: &Context,
) -> Option<RoundId> {
    let review = &draft.review;
    let limit = context.limits.rounds as usize;
    let has_room = review.find_round(number).unwrap_or(review.rounds.next_id()).index() < limit;
    if has_room {
        return None;
    }
    let latest = review.latest_round()?.number;
    match review.find_round(latest) {
        Some(id) if id.index() >= limit => Some(id),
        _ => Some(add_round(draft, latest + 1, context)),
    }
}

/// A round keeps the project's settings and rules as they are when it opens.
fn add_round(draft: &mut Draft, number: u32, context: &Context) -> RoundId {
    let mut settings = context.project.settings.clone();
    // Grouping is decided once, at insert, so a review keeps the way of grouping that it began
    // with.
    settings.dedup = draft.review.header.dedup;
    let mut suppressions = context.project.suppressions.clone();
    suppressions.retain(|rule| rule.expires_at.is_none_or(|end| context.now < end));
    draft.review.rounds.push(Round {
        number,
        commit: None,
        plan: Plan::default(),
        diff: None,
        settings,
        suppressions,
        overridden: None,
        outcome: Outcome::UNDECIDED,
        held_back_by: None,
        opened_at: context.now,
    })
}

/// A round has one commit for good, and keeps the longest spelling of it.
pub(super) fn set_commit(round: &mut Round, commit: Option<&str>) -> Result<()> {
    let Some(commit) = commit else { return Ok(()) };
    if let Some(known) = &round.commit {
        if !same_commit(known, commit) {
            let number = round.number;
            return Err(Error::Conflict(format!(
                "round {number} is of commit {known}; {commit} needs a round of its own"
            )));
        }
        if known.len() >= commit.len() {
            return Ok(());
        }
    }
    round.commit = Some(commit.to_owned());
    Ok(())
}
