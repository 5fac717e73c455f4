//! Statuses and verdicts, as a function of results, grouping, triage and settings.
//!
//! Rounds are replayed by number on every write, so the order in which results arrived leaves no trace.

mod claims;
mod coverage;
mod marks;
mod track;
mod verdict;

use std::collections::BTreeMap;

use self::claims::Claims;
use self::coverage::Coverage;
pub use self::coverage::Renames;
use self::marks::{Marks, Rules};
use self::track::{Happenings, Track};
use crate::ledger::Ledger;
use crate::model::{Finding, Outcome, Round, Seq};

pub struct Settled {
    pub findings: Vec<Finding>,
    pub outcomes: Vec<(Seq, Outcome)>,
}

/// One round, with what the rules need to know about it.
struct Pass<'a> {
    ledger: &'a Ledger,
    round: &'a Round,
    /// The current results, by agent.
    results: Vec<Seq>,
    coverage: Coverage<'a>,
    renames: &'a Renames<'a>,
    rules: Rules<'a>,
}

pub fn settle(ledger: &Ledger) -> Settled {
    let renames = ledger.renames();
    let counted = ledger.counted();
    let (mut reports, mut results, mut actions) =
        (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
    let file_under = |by_round: &mut BTreeMap<u32, Vec<Seq>>, round, at| {
        by_round.entry(round).or_default().push(at)
    };
    (0..counted.len())
        .filter(|&at| counted[at])
        .for_each(|at| file_under(&mut reports, ledger.result_of(at).round, at));
    let current = ledger.results.iter().enumerate().filter(|(_, result)| result.is_current());
    current.for_each(|(at, result)| file_under(&mut results, result.round, at));
    ledger
        .actions
        .iter()
        .enumerate()
        .for_each(|(at, action)| file_under(&mut actions, action.round, at));

    let mut tracks: Vec<Track> = ledger.findings.iter().map(|_| Track::default()).collect();
    let mut claims = Claims::new(ledger);
    let (mut stances, mut outcomes, mut in_diffs) =
        (verdict::Stances::default(), Vec::new(), Default::default());
    for (seq, round) in ledger.rounds_in_order() {
        let mut results = results.remove(&round.number).unwrap_or_default();
        results.sort_by_key(|&at| &ledger.results[at].agent);
        let coverage = Coverage::of(round, &mut in_diffs);
        let pass =
            Pass { ledger, round, results, coverage, renames: &renames, rules: Rules::of(round) };
        let reports = reports.remove(&round.number).unwrap_or_default();
        let mut happenings = vec![Happenings::default(); tracks.len()];
        reports.iter().for_each(|&at| happenings[ledger.occurrences[at].finding].reports.push(at));
        for (finding, declaration) in claims.resolve(round.number, &tracks) {
            happenings[finding].declarations.push(declaration);
        }
        for at in actions.remove(&round.number).unwrap_or_default() {
            happenings[ledger.actions[at].finding].actions.push(at);
        }
        tracks
            .iter_mut()
            .zip(&happenings)
            .for_each(|(track, happenings)| track.advance(&pass, happenings));
        claims.learn_ids(&reports);
        stances.update(&pass, &reports);
        outcomes.push((seq, verdict::outcome(&pass, &stances, &tracks, outcomes.is_empty())));
    }
    let marks = Marks::of(ledger);
    let findings = tracks.into_iter().zip(ledger.findings.iter());
    Settled {
        findings: findings
            .map(|(track, before)| track.finish(before, ledger, &renames, &marks))
            .collect(),
        outcomes,
    }
}
