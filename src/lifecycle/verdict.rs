//! A round's verdict, which is the worst of its reasons. Each reason that blocks names its way out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use typed_index_collections::TiSlice;

use super::gating::Gating;
use super::overrides::{self, Effect};
use super::replay::RoundContext;
use super::stances::Stances;
use super::track::Track;
use crate::model::{
    AgentResult, Change, FindingId, Outcome, Override, Reason, ReasonCode, Recall, Review, Round,
    Severity, Status, Triage, Verdict,
};
use crate::text::{count, cut, one_line};

const MAX_ERROR_CHARS: usize = 200;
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

/// What keeps the round from being complete.
fn reasons_for_gaps(context: &RoundContext) -> Vec<Reason> {
    let round = context.round;
    let number = round.number;
    let mut gaps = Vec::new();
    for (&reviewer, results) in &context.results {
        let agent = Some(reviewer.agent);
        let success = context.success_of(reviewer);
        // A run that failed after a success leaves that standing, unless it had begun to object.
        let counts = |result: &&AgentResult| {
            result.is_current()
                && result.failed()
                && (success.is_none() || result.stated_verdict > Some(Verdict::Approved))
        };
        if let Some(failure) = results.iter().map(|&id| &context.review.results[id]).find(counts) {
            let error = failure.error.as_deref().unwrap_or_default();
            let message =
                format!("{reviewer} failed: {}", one_line(&cut(error, MAX_ERROR_CHARS, "…")));
            let way_out = format!("run {reviewer} again, or retract its failed result");
            gaps.push(gap(ReasonCode::AgentFailed, agent, message, way_out));
            continue;
        }
        let Some(success) = success else { continue };
        let lacks_verdict = success.stated_verdict.is_none() && !success.format.is_of_tool();
        if round.settings.require_verdict && lacks_verdict {
            let message = format!("{reviewer} stated no verdict in round {number}");
            let way_out = format!("run {reviewer} again, and have it state a verdict");
            gaps.push(gap(ReasonCode::NoVerdict, agent, message, way_out));
        }
    }
    gaps.extend(reasons_for_parts_that_failed_before(context));
    for agent in round.expected_agents() {
        if !context.results.keys().any(|reviewer| reviewer.agent == agent) {
            gaps.push(reason_for_missing_agent(agent, number));
        }
    }
    if context.results.is_empty() {
        let message = format!("nobody has reviewed round {number}");
        let way_out = "run an agent on this code, or name another commit as the head".to_owned();
        gaps.push(gap(ReasonCode::NoResults, None, message, way_out));
    }
    gaps
}

/// Nobody expects a part. So one that has only ever failed on this code would be forgotten when a
/// rebase or a force-push opens another round on it.
fn reasons_for_parts_that_failed_before(context: &RoundContext) -> Vec<Reason> {
    let number = context.round.number;
    if context.code.earlier_round_on_code_of(number).is_none() {
        return Vec::new();
    }
    let mut has_succeeded = BTreeMap::new();
    for result in context.review.results.iter().filter(|result| result.is_current()) {
        if result.part.is_some() && result.round < number && context.is_same_code_as(result.round) {
            *has_succeeded.entry(result.reviewer()).or_insert(false) |= !result.failed();
        }
    }
    has_succeeded
        .retain(|reviewer, succeeded| !*succeeded && !context.results.contains_key(reviewer));
    let mut gaps = Vec::new();
    for reviewer in has_succeeded.keys() {
        let message = format!("{reviewer} failed on this code in an earlier round");
        let way_out = format!("run {reviewer} again, or retract its failed result");
        gaps.push(gap(ReasonCode::AgentFailed, Some(reviewer.agent), message, way_out));
    }
    gaps
}

fn reason_for_missing_agent(agent: &str, round: u32) -> Reason {
    let message = format!("{agent} has not reported in round {round}");
    gap(ReasonCode::AgentMissing, Some(agent), message, format!("run {agent} on this code"))
}

fn gap(code: ReasonCode, agent: Option<&str>, message: String, way_out: String) -> Reason {
    let agent = agent.map(str::to_owned);
    Reason { code, verdict: Verdict::ChangesNeeded, agent, message, way_out: Some(way_out) }
}
