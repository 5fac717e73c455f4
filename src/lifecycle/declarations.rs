//! Which finding a declaration such as "S1 is fixed" names.

use rustc_hash::FxHashMap;
use typed_index_collections::TiSlice;
use uuid::Uuid;

use super::track::Track;
use crate::model::names::{fold_local_id, ids_in, is_number, uuids_in};
use crate::model::{Claim, Declaration, FindingId, OccurrenceId, Review, Status};

pub struct DeclarationResolver<'a> {
    review: &'a Review,
    by_uuid: FxHashMap<Uuid, FindingId>,
    /// The reports of the rounds that have been replayed.
    pub earlier_rounds: LocalIds,
}

/// Reports by their folded local id.
#[derive(Clone, Default)]
pub struct LocalIds(FxHashMap<String, Vec<OccurrenceId>>);

/// The questions that one result's declarations have asked, each with the start of its answer.
#[derive(Default)]
pub struct Repeats(FxHashMap<Question, Vec<FindingId>>);

/// An id may have been given to thousands of findings. To say the same of it again changes nothing,
/// so a repeat is put in the histories of only this many.
const MAX_NAMED_AGAIN: usize = 8;

/// All that decides which findings a local id names in one result.
#[derive(PartialEq, Eq, Hash)]
struct Question {
    /// The id as the earlier rounds know it, and as the earlier runs do.
    known_as: [Option<String>; 2],
    is_number: bool,
    of_round: Option<u32>,
    claim: Claim,
}

impl LocalIds {
    /// The likeliest of an id's spellings that a report has had.
    fn known_spelling(&self, local_id: &str) -> Option<String> {
        spellings(local_id).into_iter().map(fold_local_id).find(|id| self.0.contains_key(id))
    }

    pub fn learn(&mut self, review: &Review, reports: impl IntoIterator<Item = OccurrenceId>) {
        // Most reviews have no declaration, and so no use for this.
        if review.declarations.is_empty() {
            return;
        }
        for report in reports {
            if let Some(local_id) = &review.occurrences[report].entry.local_id {
                self.0.entry(fold_local_id(local_id)).or_default().push(report);
            }
        }
    }
}

impl<'a> DeclarationResolver<'a> {
    pub fn new(review: &'a Review, earlier_rounds: LocalIds) -> Self {
        let has_declarations = !review.declarations.is_empty();
        let by_uuid =
            if has_declarations { review.findings_by_uuid() } else { FxHashMap::default() };
        Self { review, by_uuid, earlier_rounds }
    }

    /// Lets the declarations of later rounds name these reports.
    pub fn end_round(&mut self, reports: impl IntoIterator<Item = OccurrenceId>) {
        self.earlier_rounds.learn(self.review, reports);
    }

    /// The findings that a declaration names. `earlier_runs` are the reports of its reviewer's
    /// earlier results in the same round.
    pub fn resolve(
        &self,
        declaration: &Declaration,
        earlier_runs: &LocalIds,
        repeats: &mut Repeats,
        tracks: &TiSlice<FindingId, Track>,
    ) -> Vec<FindingId> {
        let mut findings = Vec::new();
        for name in ids_in(&declaration.statement.reference) {
            if let Some(uuid) = uuids_in(name).next()
                && let Some(&finding) = self.by_uuid.get(&uuid)
            {
                findings.push(finding);
                continue;
            }
            let statement = &declaration.statement;
            let own_round = self.review.results[declaration.result].round;
            let has_been_replayed =
                |&round: &u32| round <= own_round && self.review.find_round(round).is_some();
            let question = Question {
                known_as: [&self.earlier_rounds, earlier_runs].map(|it| it.known_spelling(name)),
                is_number: is_number(name),
                of_round: statement.of_round.filter(has_been_replayed),
                claim: statement.claim,
            };
            if let Some(answer) = repeats.0.get(&question) {
                findings.extend(answer);
                continue;
            }
            let mut occurrences = self.occurrences_named(name, declaration, &self.earlier_rounds);
            let of_earlier_runs = self.occurrences_named(name, declaration, earlier_runs);
            // A re-run answers about the last round, as its first run did. So its "S1 is fixed"
            // must not close a new finding to which that first run happened to give the same id.
            if occurrences.is_empty() || !declaration.statement.claim.closes() {
                occurrences.extend(of_earlier_runs);
            }
            let meant = self.findings_meant(&occurrences, declaration, tracks);
            repeats.0.insert(question, meant.iter().copied().take(MAX_NAMED_AGAIN).collect());
            findings.extend(meant);
        }
        findings.sort_unstable();
        findings.dedup();
        findings
    }

    /// Which of the findings that have had one local id a declaration is about.
    fn findings_meant(
        &self,
        occurrences: &[OccurrenceId],
        declaration: &Declaration,
        tracks: &TiSlice<FindingId, Track>,
    ) -> Vec<FindingId> {
        let mut findings: Vec<_> =
            occurrences.iter().map(|&id| self.review.occurrences[id].finding).collect();
        findings.sort_unstable();
        findings.dedup();
        // A finding that was declared fixed is done with. One that only went absent could be meant.
        prefer(&mut findings, |&finding| tracks[finding].status != Some(Status::Fixed));
        if findings.len() <= 1 {
            return findings;
        }
        // A name that could mean several findings may keep them open, and closes none.
        if declaration.statement.claim.closes() {
            return Vec::new();
        }
        findings.retain(|&finding| matches!(tracks[finding].status, None | Some(Status::Open)));
        findings
    }

    /// Agents reuse local ids, so the declaring agent's own come first, and then the named round's.
    fn occurrences_named(
        &self,
        local_id: &str,
        declaration: &Declaration,
        known: &LocalIds,
    ) -> Vec<OccurrenceId> {
        let review = self.review;
        let Some(spelling) = known.known_spelling(local_id) else { return Vec::new() };
        let mut occurrences = known.0[&spelling].clone();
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
