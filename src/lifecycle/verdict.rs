//! A round's verdict: the worst of its reasons.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Pass;
use super::track::Track;
use crate::model::{
    AgentResult, Change, Outcome, Reason, ReasonCode, Seq, Severity, Status, Verdict,
};
use crate::text::{count, cut, one_line};

/// Each agent's latest successful result, with the findings of that result's highest severity.
#[derive(Default)]
pub struct Stances<'a>(BTreeMap<&'a str, (&'a AgentResult, Vec<Seq>)>);

impl<'a> Stances<'a> {
    pub fn update(&mut self, pass: &Pass<'a>, reports: &[Seq]) {
        let mut gravest: FxHashMap<Seq, (Severity, Vec<Seq>)> = FxHashMap::default();
        for occurrence in reports.iter().map(|&at| &pass.ledger.occurrences[at]) {
            let (severity, findings) =
                gravest.entry(occurrence.result).or_insert((Severity::Info, Vec::new()));
            if occurrence.entry.severity > *severity {
                (*severity, *findings) = (occurrence.entry.severity, Vec::new());
            }
            if occurrence.entry.severity == *severity {
                findings.push(occurrence.finding);
            }
        }
        for &at in pass.results.iter().filter(|&&at| !pass.ledger.results[at].failed()) {
            let result = &pass.ledger.results[at];
            self.0.insert(
                &result.agent,
                (result, gravest.remove(&at).map(|(_, findings)| findings).unwrap_or_default()),
            );
        }
    }
}

fn reason(code: ReasonCode, verdict: Verdict, agent: Option<&str>, message: String) -> Reason {
    Reason { code, verdict, agent: agent.map(str::to_owned), message }
}

pub fn outcome(pass: &Pass, stances: &Stances, tracks: &[Track], is_first: bool) -> Outcome {
    let gaps = gaps(pass);
    let mut complete = gaps.is_empty();
    let mut reasons: Vec<_> =
        stances.0.values().map(|(result, gravest)| stance(result, gravest, tracks)).collect();
    reasons.extend(open_findings(pass, tracks));
    reasons.extend(gaps);
    let mut verdict =
        reasons.iter().map(|reason| reason.verdict).max().unwrap_or(Verdict::ChangesNeeded);
    reasons.retain(|reason| verdict == Verdict::Approved || reason.verdict > Verdict::Approved);
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.verdict));
    let is_outdated = |seen: usize| {
        pass.ledger.results.iter().skip(seen).any(|result| result.round <= pass.round.number)
    };
    if let Some(decision) =
        pass.round.overridden.as_ref().filter(|decision| !is_outdated(decision.results_seen))
    {
        let message = format!(
            "{} overrode {verdict} with {}: {}",
            decision.actor, decision.verdict, decision.reason
        );
        (verdict, complete) = (decision.verdict, true);
        reasons = vec![reason(ReasonCode::Override, verdict, None, message)];
    }
    let is_news = |track: &Track| {
        matches!(track.change_in(pass.round.number), Some(Change::New | Change::Reopened))
    };
    Outcome {
        verdict,
        complete,
        converged: complete && !is_first && !tracks.iter().any(is_news),
        reasons,
    }
}

fn stance(result: &AgentResult, gravest: &[Seq], tracks: &[Track]) -> Reason {
    let (agent, round) = (result.agent.as_str(), result.round);
    let is_settled =
        |&finding: &Seq| matches!(tracks[finding].status, Some(Status::Dismissed | Status::Fixed));
    let no_objection =
        |message| reason(ReasonCode::NoObjection, Verdict::Approved, Some(agent), message);
    match result.stated_verdict {
        None => no_objection(format!(
            "{agent} took no stance in round {round}, and no open finding holds the change back"
        )),
        Some(said)
            if said > Verdict::Approved
                && !gravest.is_empty()
                && gravest.iter().all(is_settled) =>
        {
            no_objection(format!(
                "{agent} said {said} in round {round}, over findings that are now fixed or dismissed"
            ))
        }
        Some(said) => reason(
            ReasonCode::AgentVerdict,
            said,
            Some(agent),
            format!("{agent} said {said} in round {round}"),
        ),
    }
}

fn open_findings(pass: &Pass, tracks: &[Track]) -> Vec<Reason> {
    let settings = &pass.round.settings;
    let open = tracks.iter().filter(|track| track.status == Some(Status::Open));
    let thresholds =
        [(Verdict::Blocking, settings.block_at), (Verdict::ChangesNeeded, settings.changes_at)];
    let reached = thresholds.into_iter().filter_map(|(verdict, floor)| {
        let floor = floor?;
        let number =
            open.clone().filter(|track| settings.verdict_for(track.severity()) == verdict).count();
        let message = format!("{} at or above {floor}", count(number, "open finding"));
        (number > 0).then(|| reason(ReasonCode::OpenFindings, verdict, None, message))
    });
    reached.collect()
}

/// What keeps the round from being complete.
fn gaps(pass: &Pass) -> Vec<Reason> {
    let gap = |code, agent, message| reason(code, Verdict::ChangesNeeded, agent, message);
    let results = || pass.results.iter().map(|&at| &pass.ledger.results[at]);
    let mut gaps = Vec::new();
    for failed in results().filter(|result| {
        result.failed() && !results().any(|own| own.agent == result.agent && !own.failed())
    }) {
        let error = one_line(&cut(failed.error.as_deref().unwrap_or_default(), 200, "…"));
        gaps.push(gap(
            ReasonCode::AgentFailed,
            Some(failed.agent.as_str()),
            format!("{} failed: {error}", failed.agent),
        ));
    }
    gaps.dedup_by(|a, b| a.agent == b.agent);
    for agent in pass
        .round
        .expected_agents()
        .iter()
        .filter(|&agent| !results().any(|result| &result.agent == agent))
    {
        gaps.push(gap(
            ReasonCode::AgentMissing,
            Some(agent.as_str()),
            format!("{agent} has not reported in round {}", pass.round.number),
        ));
    }
    if pass.results.is_empty() {
        gaps.push(gap(
            ReasonCode::NoResults,
            None,
            format!("nobody has reviewed round {}", pass.round.number),
        ));
    }
    gaps
}
