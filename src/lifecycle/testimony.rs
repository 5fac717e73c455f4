//! What one reviewer says of one finding in one round, over all of its runs.
//!
//! A reviewer that is run again on the same code finds other things. So a re-run's silence, or a
//! milder report, takes nothing back that held the change up. Only its word that it is fixed or
//! invalid does.

use std::collections::BTreeMap;

use typed_index_collections::TiSlice;

use super::declarations::{DeclarationResolver, LocalIds, Repeats};
use super::round_context::RoundContext;
use super::track::Track;
use crate::matching::are_two_problems;
use crate::model::{
    Claim, Declaration, DeclarationId, FindingId, OccurrenceId, Position, ResultId, Review,
    Severity,
};

#[derive(Clone)]
pub struct Testimony {
    /// One of the reviewer's results in the round, which names it.
    pub result: ResultId,
    /// The reports that count, in order of arrival.
    pub reports: Vec<OccurrenceId>,
    /// The declarations that have not been followed by a later word.
    pub declarations: Vec<DeclarationId>,
}

impl Testimony {
    /// The declaration by which the reviewer lets go of the finding, unless it also stands by it.
    pub fn closing(&self, review: &Review) -> Option<DeclarationId> {
        let claim = |&id: &DeclarationId| review.declarations[id].statement.claim;
        if !self.declarations.iter().map(claim).all(Claim::closes) {
            return None;
        }
        let fix = self.declarations.iter().find(|id| claim(id) == Claim::Fixed);
        let closing = *fix.or(self.declarations.first())?;
        let result = review.declarations[closing].result;
        let is_reported_since =
            self.reports.iter().any(|&id| review.occurrences[id].result >= result);
        if is_reported_since { None } else { Some(closing) }
    }

    /// Whether all that it holds is an answer that was not understood.
    pub fn is_only_unclear(&self, review: &Review) -> bool {
        let is_open = |&id: &DeclarationId| review.declarations[id].statement.claim == Claim::Open;
        self.reports.is_empty() && !self.declarations.iter().any(is_open)
    }
}

/// What one result says of one finding.
#[derive(Default)]
struct Mention {
    reports: Vec<OccurrenceId>,
    declarations: Vec<DeclarationId>,
}

/// Takes one reviewer's results of a round, in order of arrival.
pub fn testimonies(
    context: &RoundContext,
    results: &[ResultId],
    resolver: &DeclarationResolver,
    tracks: &TiSlice<FindingId, Track>,
) -> BTreeMap<FindingId, Testimony> {
    let review = context.review;
    let mut testimonies: BTreeMap<FindingId, Testimony> = BTreeMap::new();
    let mut earlier_runs = LocalIds::default();
    for &result in results {
        let mentions = mentions(review, result, resolver, &earlier_runs, tracks);
        for (finding, testimony) in &mut testimonies {
            drop_what_is_replaced(context, testimony, result, mentions.get(finding));
        }
        testimonies.retain(|_, kept| !kept.reports.is_empty() || !kept.declarations.is_empty());
        for (finding, mention) in mentions {
            let testimony = testimonies.entry(finding).or_insert_with(|| Testimony {
                result,
                reports: Vec::new(),
                declarations: Vec::new(),
            });
            testimony.reports.extend(mention.reports);
            testimony.declarations.extend(mention.declarations);
        }
        if Some(&result) != results.last() {
            earlier_runs.learn(review, review.occurrences_of(result));
        }
    }
    testimonies
}

fn mentions(
    review: &Review,
    result: ResultId,
    resolver: &DeclarationResolver,
    earlier_runs: &LocalIds,
    tracks: &TiSlice<FindingId, Track>,
) -> BTreeMap<FindingId, Mention> {
    let mut mentions: BTreeMap<FindingId, Mention> = BTreeMap::new();
    for id in review.occurrences_of(result) {
        mentions.entry(review.occurrences[id].finding).or_default().reports.push(id);
    }
    let mut repeats = Repeats::default();
    for id in review.declarations_of(result) {
        let declaration = &review.declarations[id];
        // A failed run may keep a finding open, but it may never close one.
        if review.results[result].failed() && declaration.statement.claim.closes() {
            continue;
        }
        for finding in resolver.resolve(declaration, earlier_runs, &mut repeats, tracks) {
            mentions.entry(finding).or_default().declarations.push(id);
        }
    }
    mentions
}

/// Takes out of a testimony what a newer result replaces. `mention` is what that result says.
fn drop_what_is_replaced(
    context: &RoundContext,
    testimony: &mut Testimony,
    newer: ResultId,
    mention: Option<&Mention>,
) {
    let review = context.review;
    let is_replaced = |id: ResultId| review.results[id].superseded_by.is_some_and(|by| by <= newer);
    testimony.declarations.retain(|&id| {
        let Declaration { result, statement } = &review.declarations[id];
        // "Still open" also outlasts a mere report, as that may be a milder one.
        let is_answered = mention
            .is_some_and(|mention| statement.claim.closes() || !mention.declarations.is_empty());
        !is_replaced(*result) || (!is_answered && is_on_the_rounds_code(context, *result))
    });

    let severity_of = |&id: &OccurrenceId| review.occurrences[id].entry.severity;
    let new_severity = mention.and_then(|mention| mention.reports.iter().map(severity_of).max());
    // A report of another problem under the same key does not replace this one.
    let is_repeated = |&old: &OccurrenceId| {
        let old = &review.occurrences[old].entry;
        let mut new_reports = mention.iter().flat_map(|mention| &mention.reports);
        new_reports.any(|&new| !are_two_problems(&review.occurrences[new].entry, old))
    };
    let is_spoken_of = mention.is_some() || !testimony.declarations.is_empty();
    testimony.reports.retain(|id| {
        let result = review.occurrences[*id].result;
        if !is_replaced(result) {
            return true;
        }
        let must_stay = outlasts_a_rerun(context, result, severity_of(id));
        match new_severity {
            Some(new_severity) => must_stay && (severity_of(id) > new_severity || !is_repeated(id)),
            // A declaration needs a report to be about.
            None => must_stay || is_spoken_of,
        }
    });
}

fn outlasts_a_rerun(context: &RoundContext, result: ResultId, severity: Severity) -> bool {
    let settings = &context.round.settings;
    settings.needs_confirming(severity)
        || (settings.holds_back(severity) && is_on_the_rounds_code(context, result))
}

/// A round with no commit may have been used again for other code. Only its diff can tell.
fn is_on_the_rounds_code(context: &RoundContext, result: ResultId) -> bool {
    let round = context.round;
    round.commit.is_some()
        || round.diff.as_ref().is_some_and(|diff| {
            diff.content_hash.is_some() && result.index() >= diff.results_on_other_code
        })
}
