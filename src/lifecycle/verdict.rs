//! A round's verdict, which is the worst of its reasons.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use typed_index_collections::TiSlice;

use super::replay::RoundContext;
use super::track::Track;
use crate::model::{
    AgentResult, Change, FindingId, OccurrenceId, Outcome, Override, Reason, ReasonCode, ResultId,
    Severity, Status, Verdict,
};
use crate::text::{count, cut, one_line};

type Tracks<'a> = TiSlice<FindingId, Track<'a>>;

/// What each agent said in its latest successful result, by the agent's name.
#[derive(Default)]
pub struct Stances<'a>(BTreeMap<&'a str, Stance<'a>>);

struct Stance<'a> {
    result: &'a AgentResult,
    /// The findings of the result's highest severity. Its objection is taken to be about them.
    gravest_findings: Vec<FindingId>,
}

impl<'a> Stances<'a> {
    pub fn update(&mut self, context: &RoundContext<'a>, reports: &[OccurrenceId]) {
        let review = context.review;
        let mut gravest: FxHashMap<ResultId, (Severity, Vec<FindingId>)> = FxHashMap::default();
        for &report in reports {
            let occurrence = &review.occurrences[report];
            let (highest, findings) =
                gravest.entry(occurrence.result).or_insert((Severity::Info, Vec::new()));
            if occurrence.entry.severity > *highest {
                *highest = occurrence.entry.severity;
                findings.clear();
            }
            if occurrence.entry.severity == *highest {
                findings.push(occurrence.finding);
            }
        }
        for &id in &context.results {
            let result = &review.results[id];
            if result.failed() {
                continue;
            }
            let gravest_findings = match gravest.remove(&id) {
                Some((_, findings)) => findings,
                None => Vec::new(),
            };
            self.0.insert(&result.agent, Stance { result, gravest_findings });
        }
    }
}

pub fn outcome(
    context: &RoundContext,
    stances: &Stances,
    tracks: &Tracks,
    is_first_round: bool,
) -> Outcome {
    let gaps = reasons_for_gaps(context);
    let mut complete = gaps.is_empty();
    let mut reasons = Vec::new();
    for stance in stances.0.values() {
        reasons.push(reason_for_stance(stance, tracks));
    }
    reasons.extend(reasons_for_open_findings(context, tracks));
    reasons.extend(gaps);

    let worst = reasons.iter().map(|reason| reason.verdict).max();
    let mut verdict = worst.unwrap_or(Verdict::ChangesNeeded);
    if verdict != Verdict::Approved {
        reasons.retain(|reason| reason.verdict != Verdict::Approved);
    }
    reasons.sort_by_key(|reason| Reverse(reason.verdict));

    if let Some(decision) = override_in_force(context) {
        let Override { actor, verdict: new_verdict, reason, .. } = decision;
        let message = format!("{actor} overrode {verdict} with {new_verdict}: {reason}");
        verdict = *new_verdict;
        complete = true;
        reasons = vec![Reason { code: ReasonCode::Override, verdict, agent: None, message }];
    }
    let has_new_findings = tracks.iter().any(|track| {
        matches!(track.change_in(context.round.number), Some(Change::New | Change::Reopened))
    });
    let converged = complete && !is_first_round && !has_new_findings;
    Outcome { verdict, complete, converged, reasons }
}

/// An override ends when a result arrives that the person had not seen.
fn override_in_force<'a>(context: &RoundContext<'a>) -> Option<&'a Override> {
    let decision = context.round.overridden.as_ref()?;
    let mut unseen_results = context.review.results.iter().skip(decision.results_seen);
    let has_ended = unseen_results.any(|result| result.round <= context.round.number);
    if has_ended { None } else { Some(decision) }
}

fn reason_for_stance(stance: &Stance, tracks: &Tracks) -> Reason {
    let AgentResult { agent, round, stated_verdict, .. } = stance.result;
    let is_settled = !stance.gravest_findings.is_empty()
        && stance.gravest_findings.iter().all(|&finding| {
            matches!(tracks[finding].status, Some(Status::Dismissed | Status::Fixed))
        });
    let no_objection = |message| Reason {
        code: ReasonCode::NoObjection,
        verdict: Verdict::Approved,
        agent: Some(agent.clone()),
        message,
    };
    match *stated_verdict {
        None => no_objection(format!(
            "{agent} took no stance in round {round}, and no open finding holds the change back"
        )),
        Some(said) if said != Verdict::Approved && is_settled => no_objection(format!(
            "{agent} said {said} in round {round}, over findings that are now fixed or dismissed"
        )),
        Some(said) => Reason {
            code: ReasonCode::AgentVerdict,
            verdict: said,
            agent: Some(agent.clone()),
            message: format!("{agent} said {said} in round {round}"),
        },
    }
}

fn reasons_for_open_findings(context: &RoundContext, tracks: &Tracks) -> Vec<Reason> {
    let settings = &context.round.settings;
    let thresholds =
        [(Verdict::Blocking, settings.block_at), (Verdict::ChangesNeeded, settings.changes_at)];
    let mut reasons = Vec::new();
    for (verdict, floor) in thresholds {
        let Some(floor) = floor else { continue };
        let number = tracks
            .iter()
            .filter(|track| track.status == Some(Status::Open))
            .filter(|track| settings.verdict_for(track.severity()) == verdict)
            .count();
        if number > 0 {
            let message = format!("{} at or above {floor}", count(number, "open finding"));
            reasons.push(Reason { code: ReasonCode::OpenFindings, verdict, agent: None, message });
        }
    }
    reasons
}

/// What keeps the round from being complete: agents that failed, and agents that are missing.
fn reasons_for_gaps(context: &RoundContext) -> Vec<Reason> {
    let number = context.round.number;
    let gap = |code, agent: Option<&String>, message| Reason {
        code,
        verdict: Verdict::ChangesNeeded,
        agent: agent.cloned(),
        message,
    };
    let mut gaps = Vec::new();
    let results: Vec<_> = context.current_results().collect();
    for of_agent in results.chunk_by(|a, b| a.agent == b.agent) {
        if of_agent.iter().all(|result| result.failed()) {
            let AgentResult { agent, error, .. } = of_agent[0];
            let error = one_line(&cut(error.as_deref().unwrap_or_default(), 200, "…"));
            gaps.push(gap(
                ReasonCode::AgentFailed,
                Some(agent),
                format!("{agent} failed: {error}"),
            ));
        }
    }
    for agent in context.round.expected_agents() {
        if !results.iter().any(|result| &result.agent == agent) {
            let message = format!("{agent} has not reported in round {number}");
            gaps.push(gap(ReasonCode::AgentMissing, Some(agent), message));
        }
    }
    if results.is_empty() {
        gaps.push(gap(ReasonCode::NoResults, None, format!("nobody has reviewed round {number}")));
    }
    gaps
}
