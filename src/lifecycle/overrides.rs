//! How long a person's verdict holds.
//!
//! One that waves a change through is about the results that the person saw, and ends with the
//! next. One that holds a change back is about something that the agents missed, so no result and
//! no push ends it. It holds until a person lifts it or overrides it.

use crate::model::{AgentResult, CodeVersions, Override, Review, Round, Verdict};

/// What an override does to a round.
pub enum Effect<'a> {
    /// Nothing has arrived since, so its verdict is the round's.
    Decides(&'a Override),
    /// The round's verdict is no better than its, which was given in the round of this number.
    HoldsBack(&'a Override, u32),
}

pub fn effect_on<'a>(
    review: &'a Review,
    code: &CodeVersions,
    round: &'a Round,
) -> Option<Effect<'a>> {
    let (source, decision) = override_for(review, code, round)?;
    let is_own = source.number == round.number;
    if is_own && decision.lifted_by.is_none() && first_unseen(review, source, decision).is_none() {
        Some(Effect::Decides(decision))
    } else if holds_back(decision) {
        Some(Effect::HoldsBack(decision, source.number))
    } else {
        None
    }
}

/// A round's own override, even one that has ended, or else an earlier one that holds it back.
/// Gives the round in which it was made too.
pub fn override_for<'a>(
    review: &'a Review,
    code: &CodeVersions,
    round: &'a Round,
) -> Option<(&'a Round, &'a Override)> {
    if let Some(own) = &round.overridden {
        return Some((round, own));
    }
    let mut earlier = Vec::new();
    for other in review.rounds.iter().filter(|other| other.number < round.number) {
        if let Some(decision) = &other.overridden {
            earlier.push((other, decision));
        }
    }
    earlier.sort_by_key(|(other, _)| other.number);
    // A later approval of other code does not answer an objection to this code.
    let on_same_code = earlier.iter().rfind(|(other, _)| code.are_same(other.number, round.number));
    let candidates = [earlier.last(), on_same_code];
    candidates.into_iter().flatten().find(|(_, decision)| holds_back(decision)).copied()
}

/// Why a round's own override, which is not in force, has ended.
pub fn why_override_ended(review: &Review, round: &Round, decision: &Override) -> String {
    if let Some(person) = &decision.lifted_by {
        return format!("{person} lifted it");
    }
    match first_unseen(review, round, decision) {
        Some(result) => {
            format!("a later result arrived from {} in round {}", result.reviewer(), result.round)
        }
        None => "a later result arrived".to_owned(),
    }
}

pub fn holds_back(decision: &Override) -> bool {
    decision.verdict != Verdict::Approved && !decision.softens && decision.lifted_by.is_none()
}

/// The first result for the round, or for an earlier one, that the person had not seen.
fn first_unseen<'a>(
    review: &'a Review,
    round: &Round,
    decision: &Override,
) -> Option<&'a AgentResult> {
    let mut unseen = review.results.iter().skip(decision.results_seen);
    unseen.find(|result| result.round <= round.number && result.retraction.is_none())
}
