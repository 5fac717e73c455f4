//! Chooses a review's findings, so that each is read once.
//!
//! Reviews say things twice: in a closing table, in an action plan, or among their recommendations.

use rustc_hash::FxHashSet;

use super::contents::{Contents, Found};
use super::finding::Candidate;
use crate::intake::vocabulary::fold;
use crate::model::Severity;
use crate::text::{prefix, terms};

/// Past this many findings, nothing is compared by its words, and so nothing is taken for a repeat.
const MAX_COMPARED: usize = 200;
const MAX_COMPARED_BYTES: usize = 1_024;
/// The share of a later mention's terms that the finding must have.
const MIN_SHARED: f32 = 0.5;

pub fn choose_findings(contents: &mut Contents) -> Vec<Found> {
    let mut findings = std::mem::take(&mut contents.findings);
    let rows = std::mem::take(&mut contents.summary_rows);
    let advice = std::mem::take(&mut contents.advice);
    let rows_only_sum_up = rows.len() <= findings.len();
    add_unless_repeated(&mut findings, rows, |_| !rows_only_sum_up);
    let lists_none = findings.is_empty() && contents.empty_sections.is_empty();
    add_unless_repeated(&mut findings, advice, |advice| lists_none || stands_alone(advice));

    // A closing list may give the findings once more, word for word.
    let mut seen = FxHashSet::default();
    findings.retain(|Found { candidate, .. }| {
        let line = candidate.location.lines.map(|lines| lines.first);
        let words =
            if candidate.title.is_empty() { &candidate.description } else { &candidate.title };
        seen.insert((fold(words), candidate.severity, candidate.location.file.clone(), line))
    });
    findings.sort_by_key(|found| found.bytes.start);
    findings
}

/// Advice counts beside other findings only where it has the marks of one.
fn stands_alone(advice: &Candidate) -> bool {
    advice.severity.is_some()
        || advice.location.lines.is_some()
        || advice.has_problem_field
        || !advice.suggestion.is_empty()
}

/// A mention that repeats a finding lends it what it lacks. Another is added where it `counts`, and
/// in any case where it is graver than all before it, or grave and in a file of its own.
fn add_unless_repeated(
    findings: &mut Vec<Found>,
    mentions: Vec<Found>,
    counts: impl Fn(&Candidate) -> bool,
) {
    if mentions.is_empty() {
        return;
    }
    let compared = findings.iter().take(MAX_COMPARED);
    let known: Vec<_> = compared.map(|found| terms_of_whole(&found.candidate)).collect();
    let mut gravest = findings.iter().filter_map(|found| found.candidate.severity).max();
    for mention in mentions {
        let repeated = best_match(&mention.candidate, &findings[..known.len()], &known);
        if let Some(index) = repeated {
            lend(&mention.candidate, &mut findings[index].candidate);
            gravest = gravest.max(findings[index].candidate.severity);
        }
        let severity = mention.candidate.severity;
        let is_graver =
            severity > gravest && (gravest.is_some() || severity >= Some(Severity::High));
        let is_grave_and_elsewhere = severity >= Some(Severity::High)
            && findings[..known.len()]
                .iter()
                .all(|it| is_in_another_file(&mention.candidate, &it.candidate));
        if is_graver
            || (repeated.is_none() && (is_grave_and_elsewhere || counts(&mention.candidate)))
        {
            findings.push(mention);
        }
    }
}

/// One of the two may give a path, and the other only the file's name.
fn is_in_another_file(mention: &Candidate, finding: &Candidate) -> bool {
    match (&mention.location.file, &finding.location.file) {
        (Some(one), Some(other)) => one.rsplit('/').next() != other.rsplit('/').next(),
        _ => false,
    }
}

fn lend(mention: &Candidate, finding: &mut Candidate) {
    finding.severity = finding.severity.or(mention.severity);
    let place = &mut finding.location;
    if place.file.is_none() {
        place.file.clone_from(&mention.location.file);
    }
    if place.file == mention.location.file {
        place.lines = place.lines.or(mention.location.lines);
    }
}

fn best_match(mention: &Candidate, findings: &[Found], known: &[Vec<String>]) -> Option<usize> {
    let own = terms::distinct(mention.headline());
    let mut best = None;
    let mut best_share = 0.0;
    for (index, (found, terms)) in findings.iter().zip(known).enumerate() {
        let finding = &found.candidate;
        if is_in_another_file(mention, finding) {
            continue;
        }
        if mention.id.is_some() && mention.id == finding.id {
            return Some(index);
        }
        let shared = own.iter().filter(|term| terms.binary_search(term).is_ok()).count();
        let mut share = shared as f32 / own.len().max(1) as f32;
        if mention.number.is_some() && mention.number == finding.number {
            share += MIN_SHARED / 2.0;
        }
        if share >= MIN_SHARED && share > best_share {
            best = Some(index);
            best_share = share;
        }
    }
    best
}

fn terms_of_whole(finding: &Candidate) -> Vec<String> {
    let description = prefix(&finding.description, MAX_COMPARED_BYTES);
    let suggestion = prefix(&finding.suggestion, MAX_COMPARED_BYTES);
    let file = finding.location.file.as_deref().unwrap_or_default();
    terms::distinct(&format!("{} {description} {suggestion} {file}", finding.title))
}
