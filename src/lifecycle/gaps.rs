//! Why a round is not complete: a reviewer has failed, or is missing.

use std::collections::BTreeMap;

use super::round_context::RoundContext;
use crate::model::{AgentResult, Reason, ReasonCode, Verdict};
use crate::text::{cut, one_line};

const MAX_ERROR_CHARS: usize = 200;

/// What keeps the round from being complete.
pub fn reasons_for_gaps(context: &RoundContext) -> Vec<Reason> {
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

pub fn reason_for_missing_agent(agent: &str, round: u32) -> Reason {
    let message = format!("{agent} has not reported in round {round}");
    gap(ReasonCode::AgentMissing, Some(agent), message, format!("run {agent} on this code"))
}

fn gap(code: ReasonCode, agent: Option<&str>, message: String, way_out: String) -> Reason {
    let agent = agent.map(str::to_owned);
    Reason { code, verdict: Verdict::ChangesNeeded, agent, message, way_out: Some(way_out) }
}
