//! What a pipeline says about a round: its commit, its plan and its diff.

use std::collections::BTreeMap;

use super::{Context, Draft, assign};
use crate::error::{Error, Result};
use crate::model::names::same_commit;
use crate::model::{Diff, EventType, Mode, Note, Outcome, Plan, Review, Round, RoundId};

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

/// The round that a request means. `None` stands for the highest, or the first of a new review.
pub fn round_number(review: &Review, number: Option<u32>) -> u32 {
    number.or(review.latest_round().map(|round| round.number)).unwrap_or(1)
}

/// Opens or updates a round, and gives its number.
pub fn declare_round(
    draft: &mut Draft,
    number: Option<u32>,
    patch: &RoundPatch,
    context: &Context,
) -> Result<u32> {
    amend_round(draft, number, EventType::RoundDeclared, context, |round| {
        assign(&mut round.plan.agents, &patch.agents);
        assign(&mut round.plan.base_branch, &patch.base_branch);
        assign(&mut round.plan.mode, &patch.mode);
        assign(&mut round.plan.concurrency, &patch.concurrency);
        assign(&mut round.plan.files, &patch.files);
        assign(&mut round.plan.assignments, &patch.assignments);
        set_commit(round, patch.commit.as_deref())
    })
}

/// Stores a round's diff, and gives the round's number.
pub fn store_diff(
    draft: &mut Draft,
    number: Option<u32>,
    diff: &Diff,
    context: &Context,
) -> Result<u32> {
    amend_round(draft, number, EventType::DiffStored, context, |round| {
        round.diff = Some(diff.clone());
        Ok(())
    })
}

/// Edits a round, and records an event only if that opened or changed it.
fn amend_round(
    draft: &mut Draft,
    number: Option<u32>,
    event_type: EventType,
    context: &Context,
    amend: impl FnOnce(&mut Round) -> Result<()>,
) -> Result<u32> {
    let number = round_number(&draft.review, number);
    let rounds_before = draft.review.rounds.clone();
    let round = open_round(draft, number, context)?;
    amend(draft.review.rounds.edit(round))?;
    if rounds_before.get(round) != Some(&draft.review.rounds[round]) {
        draft.finish(event_type, Note { round: Some(number), ..Note::default() }, context);
    }
    Ok(number)
}

/// Finds a round, or opens it with the project's present settings and rules.
pub(super) fn open_round(draft: &mut Draft, number: u32, context: &Context) -> Result<RoundId> {
    let limit = context.limits.rounds;
    if number == 0 || number > limit {
        let message = format!("round {number} is outside the limit of 1 to {limit} rounds");
        return Err(Error::invalid("", message));
    }
    if let Some(round) = draft.review.find_round(number) {
        return Ok(round);
    }
    let mut settings = context.project.settings.clone();
    // Grouping is decided once, at insert, so a review keeps the way of grouping that it began with.
    settings.dedup = draft.review.header.dedup;
    let mut suppressions = context.project.suppressions.clone();
    suppressions.retain(|rule| rule.expires_at.is_none_or(|end| context.now < end));
    Ok(draft.review.rounds.push(Round {
        number,
        commit: None,
        plan: Plan::default(),
        diff: None,
        settings,
        suppressions,
        overridden: None,
        outcome: Outcome::UNDECIDED,
        opened_at: context.now,
    }))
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
