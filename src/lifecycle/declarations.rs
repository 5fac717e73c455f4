//! Which finding a declaration such as "S1 is fixed" names.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use typed_index_collections::TiSlice;
use uuid::Uuid;

use super::track::Track;
use crate::model::names::{fold_local_id, ids_in, is_number, uuids_in};
use crate::model::{Claim, Declaration, DeclarationId, FindingId, OccurrenceId, Review, Status};

pub struct DeclarationResolver<'a> {
    review: &'a Review,
    /// The declarations that count, for each round that has not been replayed yet.
    by_round: BTreeMap<u32, Vec<DeclarationId>>,
    by_uuid: FxHashMap<Uuid, FindingId>,
    /// The occurrences of the rounds that have been replayed, by folded local id.
    by_local_id: FxHashMap<String, Vec<OccurrenceId>>,
}

impl<'a> DeclarationResolver<'a> {
    pub fn new(review: &'a Review) -> Self {
        let mut by_round: BTreeMap<u32, Vec<DeclarationId>> = BTreeMap::new();
        for (id, declaration) in review.declarations.iter_enumerated() {
            let result = &review.results[declaration.result];
            // A failed run may keep a finding open, but it may never close one.
            let keeps_open = declaration.statement.claim == Claim::Open;
            if result.stands() || (result.is_current() && keeps_open) {
                by_round.entry(result.round).or_default().push(id);
            }
        }
        let by_uuid =
            if by_round.is_empty() { FxHashMap::default() } else { review.findings_by_uuid() };
        Self { review, by_round, by_uuid, by_local_id: FxHashMap::default() }
    }

    /// Lets the declarations of later rounds name these occurrences.
    pub fn learn_local_ids(&mut self, reports: &[OccurrenceId]) {
        if self.by_round.is_empty() {
            return;
        }
        for &report in reports {
            if let Some(local_id) = &self.review.occurrences[report].entry.local_id {
                self.by_local_id.entry(fold_local_id(local_id)).or_default().push(report);
            }
        }
    }

    /// Each finding of an earlier round that one of this round's declarations names.
    pub fn resolve(
        &mut self,
        round: u32,
        tracks: &TiSlice<FindingId, Track>,
    ) -> Vec<(FindingId, DeclarationId)> {
        let mut resolved = Vec::new();
        for id in self.by_round.remove(&round).unwrap_or_default() {
            let declaration = &self.review.declarations[id];
            let mut findings = Vec::new();
            for name in ids_in(&declaration.statement.reference) {
                findings.extend(self.findings_named(name, declaration, tracks));
            }
            findings.sort_unstable();
            findings.dedup();
            for finding in findings {
                if tracks[finding].status.is_some() {
                    resolved.push((finding, id));
                }
            }
        }
        resolved
    }

    fn findings_named(
        &self,
        name: &str,
        declaration: &Declaration,
        tracks: &TiSlice<FindingId, Track>,
    ) -> Vec<FindingId> {
        if let Some(uuid) = uuids_in(name).next()
            && let Some(&finding) = self.by_uuid.get(&uuid)
        {
            return vec![finding];
        }
        let mut findings: Vec<_> = self
            .occurrences_named(name, declaration)
            .into_iter()
            .map(|id| self.review.occurrences[id].finding)
            .collect();
        findings.sort_unstable();
        findings.dedup();
        // A finding that was declared fixed is done with. One that only went absent could be meant.
        prefer(&mut findings, |&finding| tracks[finding].status != Some(Status::Fixed));
        if findings.len() <= 1 {
            return findings;
        }
        // A name that could mean several findings may keep them open, and closes none.
        if declaration.statement.claim != Claim::Open {
            return Vec::new();
        }
        findings.retain(|&finding| tracks[finding].status == Some(Status::Open));
        findings
    }

    /// Agents reuse local ids, so the declaring agent's own come first, and then the named round's.
    fn occurrences_named(&self, local_id: &str, declaration: &Declaration) -> Vec<OccurrenceId> {
        let review = self.review;
        let found = spellings(local_id)
            .into_iter()
            .find_map(|spelling| self.by_local_id.get(&fold_local_id(spelling)));
        let mut occurrences = found.cloned().unwrap_or_default();
        let agent = &review.results[declaration.result].agent;
        let is_own = |&id: &OccurrenceId| &review.result_of(id).agent == agent;
        // Every agent counts from 1, so a bare number never names another agent's finding.
        if is_number(local_id) {
            occurrences.retain(is_own);
        }
        prefer(&mut occurrences, is_own);
        let named_round = declaration.statement.of_round;
        prefer(&mut occurrences, |&id| Some(review.result_of(id).round) == named_round);
        occurrences
    }
}

/// What a local id may mean, likeliest first. `D2-R2`, `R1-D2` and `D2_null_check` may all mean
/// `D2`, but `R2-1` never means `R2`.
fn spellings(local_id: &str) -> Vec<&str> {
    let mut shorter = Vec::new();
    if let Some((prefix, rest)) = local_id.split_once(['-', '_'])
        && prefix.strip_prefix(['r', 'R']).is_some_and(is_number)
        && !is_number(rest)
    {
        shorter.push(rest);
    }
    for (offset, _) in local_id.rmatch_indices(['-', '_']) {
        if local_id[offset + 1..].starts_with(char::is_alphabetic) {
            shorter.push(&local_id[..offset]);
        }
    }
    shorter.retain(|spelling| spelling.contains(|c: char| c.is_ascii_digit()));
    shorter.insert(0, local_id);
    shorter
}

/// Keeps only the candidates that pass a test, unless none does.
fn prefer<T>(candidates: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if candidates.iter().any(&passes) {
        candidates.retain(passes);
    }
}
