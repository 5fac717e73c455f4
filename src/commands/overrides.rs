//! A person sets a round's verdict, or takes that back.

use super::{Context, Draft};
use crate::error::{Error, Result};
use crate::lifecycle;
use crate::model::{CodeVersions, EventType, Note, Override, Review, Round, Verdict};

/// Sets the verdict of a round, or of the highest for `None`, and gives the round's number.
pub fn override_verdict(
    draft: &mut Draft,
    number: Option<u32>,
    verdict: Verdict,
    reason: &str,
    context: &Context,
) -> Result<u32> {
    let Round { number, ref outcome, .. } = *draft.review.round(number)?;
    // Under another override the rules' own verdict is not known, so this one is taken to object.
    let softens = verdict < outcome.verdict && !outcome.is_overridden();
    let decision = Override {
        verdict,
        reason: reason.to_owned(),
        actor: context.actor.to_owned(),
        at: context.now,
        results_seen: draft.review.results.len(),
        softens,
        lifted_by: None,
    };
    *override_of(&mut draft.review, number) = Some(decision);
    let note = Note { round: Some(number), reason: Some(reason.to_owned()), ..Note::default() };
    draft.finish(EventType::RoundOverridden, note, context);
    Ok(number)
}

/// Ends the override that is in force in a round, so that the rules decide again.
pub fn lift_override(draft: &mut Draft, number: Option<u32>, context: &Context) -> Result<u32> {
    let review = &draft.review;
    let round = review.round(number)?;
    let number = round.number;
    let in_force = lifecycle::override_for(review, &CodeVersions::of(review), round);
    let Some((source, decision)) = in_force.filter(|_| round.outcome.is_overridden()) else {
        return Err(Error::NotFound(format!("no override is in force in round {number}")));
    };
    let lifted = Override { lifted_by: Some(context.actor.to_owned()), ..decision.clone() };
    let source = source.number;
    *override_of(&mut draft.review, source) = Some(lifted);
    draft.finish(
        EventType::OverrideLifted,
        Note { round: Some(source), ..Note::default() },
        context,
    );
    Ok(number)
}

fn override_of(review: &mut Review, number: u32) -> &mut Option<Override> {
    let round = review.find_round(number).expect("the round has been looked up");
    &mut review.rounds.edit(round).overridden
}
