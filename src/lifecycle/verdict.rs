//! A round's verdict, which is the worst of its reasons. Each reason that blocks names its way out.

use std::cmp::Reverse;

use typed_index_collections::TiSlice;

use super::gaps::{reason_for_missing_agent, reasons_for_gaps};
use super::gating::Gating;
use super::overrides::{self, Effect};
use super::round_context::RoundContext;
use super::stances::Stances;
use super::track::Track;
use crate::model::{
    AgentResult, Change, FindingId, Outcome, Override, Reason, ReasonCode, Recall, Review, Round,
    Severity, Status, Triage, Verdict,
};
use crate::text::count;

const MAX_RECALLS_NAMED: usize = 10;
const LIFT_THE_OVERRIDE: &str = "a person can lift the override, or override the verdict again";

type Tracks = TiSlice<FindingId, Track>;

pub struct Judgement {
    pub outcome: Outcome,
    /// The open findings that keep the round from being approved.
    pub held_back_by: Vec<FindingId>,
}

pub fn judge(
    context: &RoundContext,
    gating: &Gating,
    stances: &Stances,
    tracks: &Tracks,
    is_first_round: bool,
) -> Judgement {
    let mut reasons = Vec::new();
    let mut held_back_by = Vec::new();
    for stance in stances.iter() {
        let (reason, findings) = stance.reason(context, gating, tracks);
        reasons.push(reason);
        held_back_by.extend(findings);
    }

    let settings = &context.round.settings;
    let mut severities = Vec::new();
    for (finding, track) in tracks.iter_enumerated() {
        if track.status == Some(Status::Open)
            && let Some(severity) = gating.severity(track)
            && settings.holds_back(severity)
        {
            severities.push(severity);
            held_back_by.push(finding);
        }
    }
    reasons.extend(reasons_for_open_findings(context, &severities));
    held_back_by.sort_unstable();
    held_back_by.dedup();

    let gaps = reasons_for_gaps(context);
    let mut outcome = Outcome { complete: gaps.is_empty(), reasons, ..Outcome::UNDECIDED };
    outcome.reasons.extend(gaps);
    take_the_worst(&mut outcome);
    outcome.reasons.extend(reasons_for_recalls(context.review, tracks));
    match overrides::effect_on(context.review, context.code, context.round) {
        Some(Effect::Decides(decision)) => {
            outcome.reasons = vec![reason_for_fresh_override(decision, outcome.verdict)];
            outcome.verdict = decision.verdict;
            outcome.complete = true;
            if decision.verdict == Verdict::Approved {
                held_back_by.clear();
            }
        }
        Some(Effect::HoldsBack(decision, round)) => {
            outcome.reasons.insert(0, reason_for_standing_override(decision, round));
            take_the_worst(&mut outcome);
        }
        None => {}
    }

    let has_new_findings = tracks.iter().any(|track| {
        matches!(track.change_in(context.round.number), Some(Change::New | Change::Reopened))
    });
    outcome.converged = outcome.complete && !is_first_round && !has_new_findings;
    Judgement { outcome, held_back_by }
}

/// A round's outcome as it would be if these agents were expected too.
pub fn require_agents(review: &Review, round: &Round, agents: &[String]) -> Outcome {
    let mut outcome = round.outcome.clone();
    // A person's approval stands in for the results of all agents.
    if outcome.is_overridden() && outcome.verdict == Verdict::Approved {
        return outcome;
    }
    for agent in agents {
        let is_own = |result: &AgentResult| result.round == round.number && result.agent == *agent;
        let has_reported =
            review.results.iter().any(|result| is_own(result) && result.is_current());
        // The outcome accounts for an agent that failed, and for one that the round expects.
        if !has_reported && !round.expected_agents().contains(agent) {
            outcome.reasons.push(reason_for_missing_agent(agent, round.number));
            outcome.complete = false;
            outcome.converged = false;
            take_the_worst(&mut outcome);
        }
    }
    outcome
}

/// Sets the verdict from the reasons. Those that approve are dropped where any other does not,
/// except that what a memory has dismissed is always named.
fn take_the_worst(outcome: &mut Outcome) {
    let worst = outcome.reasons.iter().map(|reason| reason.verdict).max();
    outcome.verdict = worst.unwrap_or(Verdict::ChangesNeeded);
    if outcome.verdict != Verdict::Approved {
        outcome
            .reasons
            .retain(|it| it.verdict != Verdict::Approved || it.code == ReasonCode::Remembered);
    }
    outcome.reasons.sort_by_key(|reason| Reverse(reason.verdict));
}

fn reason_for_fresh_override(decision: &Override, replaced: Verdict) -> Reason {
    let Override { actor, verdict, reason, .. } = decision;
    let way_out = match verdict {
        Verdict::Approved => None,
        _ => Some(LIFT_THE_OVERRIDE.to_owned()),
    };
    let message = format!("{actor} overrode {replaced} with {verdict}: {reason}");
    Reason { code: ReasonCode::Override, verdict: *verdict, agent: None, message, way_out }
}

fn reason_for_standing_override(decision: &Override, round: u32) -> Reason {
    let Override { actor, verdict, reason, .. } = decision;
    Reason {
        code: ReasonCode::Override,
        verdict: *verdict,
        agent: None,
        message: format!("{actor} overrode round {round} with {verdict}: {reason}"),
        way_out: Some(LIFT_THE_OVERRIDE.to_owned()),
    }
}

/// Nobody has looked at these findings in this review, so the round says what they rest on.
fn reasons_for_recalls(review: &Review, tracks: &Tracks) -> Vec<Reason> {
    let mut recalls = Vec::new();
    for track in tracks {
        let Some(action) = track.dismissed_by().map(|id| &review.actions[id]) else { continue };
        if let Triage::Recall(recall) = &action.triage {
            recalls.push((track.severity(), action, recall));
        }
    }
    recalls.sort_by_key(|&(severity, ..)| Reverse(severity));
    let mut messages = Vec::new();
    for (severity, action, Recall { reason, memory, review: origin, .. }) in
        recalls.iter().take(MAX_RECALLS_NAMED)
    {
        let finding = review.findings[action.finding].uuid;
        messages.push(format!(
            "the {severity} finding {finding} is dismissed, as {} dismissed {memory} in review \
             {origin} as {reason}",
            action.actor
        ));
    }
    if recalls.len() > MAX_RECALLS_NAMED {
        let others = count(recalls.len() - MAX_RECALLS_NAMED, "more finding");
        messages.push(format!("remembered dismissals cover {others}"));
    }
    let as_reason = |message| Reason {
        code: ReasonCode::Remembered,
        verdict: Verdict::Approved,
        agent: None,
        message,
        way_out: None,
    };
    messages.into_iter().map(as_reason).collect()
}

/// `severities` are those of the open findings that hold the change back.
fn reasons_for_open_findings(context: &RoundContext, severities: &[Severity]) -> Vec<Reason> {
    let settings = &context.round.settings;
    let thresholds =
        [(Verdict::Blocking, settings.block_at), (Verdict::ChangesNeeded, settings.changes_at)];
    let mut reasons = Vec::new();
    for (verdict, floor) in thresholds {
        let Some(floor) = floor else { continue };
        // Findings that all block need no second reason that only asks for changes.
        if !severities.iter().any(|&severity| settings.verdict_for(severity) == verdict) {
            continue;
        }
        let number = severities.iter().filter(|&&severity| severity >= floor).count();
        reasons.push(Reason {
            code: ReasonCode::OpenFindings,
            verdict,
            agent: None,
            message: format!("{} at or above {floor}", count(number, "open finding")),
            way_out: Some(way_out_of_findings(context, severities, number)),
        });
    }
    reasons
}

fn way_out_of_findings(context: &RoundContext, severities: &[Severity], number: usize) -> String {
    let round = context.round;
    let them = if number == 1 { "it" } else { "them" };
    if let Some(first) = context.code.earlier_round_on_code_of(round.number) {
        format!(
            "the code is that of round {first}, so fix {them}, have the reporter call {them} fixed \
             or invalid, or dismiss {them}"
        )
    } else if severities.iter().any(|&severity| round.settings.needs_confirming(severity)) {
        format!("fix {them} and have the reporter or a person mark {them} fixed, or dismiss {them}")
    } else {
        format!("fix {them} and have the new commit reviewed, or dismiss {them}")
    }
}
