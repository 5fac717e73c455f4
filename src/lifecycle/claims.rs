//! Which finding a declaration names.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use uuid::Uuid;

use super::track::Track;
use crate::ledger::Ledger;
use crate::matching::quoted_uuids;
use crate::model::names::{fold_local_id, ids_in, is_number};
use crate::model::{Claim, Declaration, Seq, Status};

pub struct Claims<'a> {
    ledger: &'a Ledger,
    /// The declarations of standing results, by round.
    by_round: BTreeMap<u32, Vec<Seq>>,
    by_uuid: FxHashMap<Uuid, Seq>,
    /// The occurrences of earlier rounds, by folded local id.
    by_local_id: FxHashMap<String, Vec<Seq>>,
}

/// `D2-R2`, `R1-D2` and `D2_null_check` may all mean `D2`, but `R2-1` never means `R2`.
fn spellings(id: &str) -> impl Iterator<Item = &str> {
    let is_round = |part: &str| part.strip_prefix(['r', 'R']).is_some_and(is_number);
    let has_digit = |part: &&str| part.contains(|c: char| c.is_ascii_digit());
    let after_round =
        id.split_once(['-', '_']).filter(|(round, rest)| is_round(round) && !is_number(rest));
    let before_words = id
        .rmatch_indices(['-', '_'])
        .filter(|&(at, _)| id[at + 1..].starts_with(char::is_alphabetic));
    [id].into_iter().chain(
        after_round
            .map(|(_, rest)| rest)
            .into_iter()
            .chain(before_words.map(|(at, _)| &id[..at]))
            .filter(has_digit),
    )
}

impl<'a> Claims<'a> {
    pub fn new(ledger: &'a Ledger) -> Self {
        let mut by_round: BTreeMap<u32, Vec<Seq>> = BTreeMap::new();
        for (at, declaration) in ledger.declarations.iter().enumerate() {
            let result = &ledger.results[declaration.result];
            // A broken run may keep a finding open, and never close one.
            if result.stands()
                || (result.is_current() && declaration.statement.claim == Claim::Open)
            {
                by_round.entry(result.round).or_default().push(at);
            }
        }
        let by_uuid =
            if by_round.is_empty() { FxHashMap::default() } else { ledger.findings_by_uuid() };
        Self { ledger, by_round, by_uuid, by_local_id: FxHashMap::default() }
    }

    /// Lets later rounds name these occurrences.
    pub fn learn_ids(&mut self, reports: &[Seq]) {
        for &at in reports.iter().filter(|_| !self.by_round.is_empty()) {
            if let Some(id) = &self.ledger.occurrences[at].entry.local_id {
                self.by_local_id.entry(fold_local_id(id)).or_default().push(at);
            }
        }
    }

    /// Each finding that a round's declarations name, with the declaration.
    pub fn resolve(&mut self, round: u32, tracks: &[Track]) -> Vec<(Seq, Seq)> {
        let mut resolved = Vec::new();
        for at in self.by_round.remove(&round).unwrap_or_default() {
            let declaration = &self.ledger.declarations[at];
            let mut named: Vec<_> = ids_in(&declaration.statement.reference)
                .flat_map(|id| self.named(id, declaration, tracks))
                .collect();
            named.sort_unstable();
            named.dedup();
            resolved.extend(
                named
                    .into_iter()
                    .filter(|&finding| tracks[finding].status.is_some())
                    .map(|finding| (finding, at)),
            );
        }
        resolved
    }

    fn named(&self, id: &str, declaration: &Declaration, tracks: &[Track]) -> Vec<Seq> {
        if let Some(&finding) = quoted_uuids(id).next().and_then(|uuid| self.by_uuid.get(&uuid)) {
            return vec![finding];
        }
        let Some(mut uses) =
            spellings(id).find_map(|id| self.by_local_id.get(&fold_local_id(id))).cloned()
        else {
            return vec![];
        };
        let agent = &self.ledger.results[declaration.result].agent;
        let is_own = |&at: &Seq| &self.ledger.result_of(at).agent == agent;
        if is_number(id) {
            uses.retain(is_own);
        }
        narrow(&mut uses, is_own);
        narrow(&mut uses, |&at| {
            Some(self.ledger.result_of(at).round) == declaration.statement.of_round
        });
        let mut findings: Vec<_> =
            uses.into_iter().map(|at| self.ledger.occurrences[at].finding).collect();
        findings.sort_unstable();
        findings.dedup();
        // One that was declared fixed is done with; one that only fell silent could still be meant.
        narrow(&mut findings, |&finding| tracks[finding].status != Some(Status::Fixed));
        if findings.len() > 1 {
            findings.retain(|&finding| {
                declaration.statement.claim == Claim::Open
                    && tracks[finding].status == Some(Status::Open)
            });
        }
        findings
    }
}

/// Keeps those that pass, unless none does.
fn narrow(candidates: &mut Vec<Seq>, passes: impl Fn(&Seq) -> bool) {
    if candidates.iter().any(&passes) {
        candidates.retain(passes);
    }
}
