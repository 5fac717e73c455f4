//! What an open finding counts as in a verdict, under the settings `gate_on` and `max_severity`.
//!
//! Where it is not sure that a finding lies outside the change, the finding counts.

use super::round_context::RoundContext;
use super::track::Track;
use crate::model::{Diff, DiffFile, GateOn, OccurrenceId, Severity};

/// A path that could mean this many files of a diff tells too little to leave a finding out.
const MAX_SPELLINGS: usize = 64;

pub struct Gating<'c, 'a> {
    context: &'c RoundContext<'a>,
    /// The round's diff. It is `None` where every finding counts, wherever it lies.
    diff: Option<&'a Diff>,
    /// The diffs that an incremental one builds on.
    earlier_diffs: Vec<&'a Diff>,
}

impl<'c, 'a> Gating<'c, 'a> {
    pub fn of(context: &'c RoundContext<'a>) -> Self {
        let mut gating = Self { context, diff: None, earlier_diffs: Vec::new() };
        let round = context.round;
        // An empty diff more often comes from a shallow clone than from a change of nothing.
        let Some(diff) = round.diff.as_ref().filter(|diff| !diff.files.is_empty()) else {
            return gating;
        };
        if round.settings.gate_on == GateOn::All {
            return gating;
        }
        if diff.incremental {
            for earlier in context.review.rounds.iter().filter(|other| other.number < round.number)
            {
                // Without every diff, the whole change is not known.
                let Some(earlier_diff) = &earlier.diff else { return gating };
                gating.earlier_diffs.push(earlier_diff);
            }
        }
        gating.diff = Some(diff);
        gating
    }

    /// The severity that a finding counts as, or `None` where it is left out of the verdict.
    pub fn severity(&self, track: &Track) -> Option<Severity> {
        let caps = &self.context.round.settings.max_severity;
        if self.diff.is_none() && caps.is_empty() {
            return Some(track.severity());
        }
        let review = self.context.review;
        let mut highest = None;
        for report in track.supporting_reports() {
            if !self.is_in_the_change(report) {
                continue;
            }
            let reported = review.occurrences[report].entry.severity;
            let cap = caps.get(&review.result_of(report).agent);
            let capped = cap.map_or(reported, |&cap| reported.min(cap));
            highest = highest.max(Some(track.severity_from_person().unwrap_or(capped)));
        }
        highest
    }

    fn is_in_the_change(&self, report: OccurrenceId) -> bool {
        let Some(diff) = self.diff else { return true };
        let context = self.context;
        let entry = &context.review.occurrences[report].entry;
        let result = context.review.result_of(report);
        let file = context.file_of(report);
        let is_from_another_agent =
            diff.stored_by_agent.as_ref().is_some_and(|agent| *agent != result.agent);
        if file.is_empty() || is_from_another_agent {
            return true;
        }
        // The lines of the earlier diffs have moved since, so only their files can be compared.
        if self.earlier_diffs.iter().any(|diff| !spellings_in(diff, &entry.file).is_empty()) {
            return true;
        }
        let changed_files = spellings_in(diff, file);
        if context.round.settings.gate_on == GateOn::ChangedFiles || changed_files.is_empty() {
            return !changed_files.is_empty();
        }
        // A report's lines are those of its own round, so that round's diff has a say too.
        let touches = |files: &[&DiffFile]| {
            files.len() == MAX_SPELLINGS
                || files.iter().any(|file| file.touches(entry.line, entry.end_line))
        };
        let own_round = context.review.round(Some(result.round)).ok();
        let Some(own_diff) = own_round.and_then(|round| round.diff.as_ref()) else { return true };
        touches(&changed_files) || touches(&spellings_in(own_diff, &entry.file))
    }
}

/// The files of a diff that a path could mean.
fn spellings_in<'d>(diff: &'d Diff, path: &str) -> Vec<&'d DiffFile> {
    if let Some(file) = diff.file(path) {
        return vec![file];
    }
    diff.spellings(path).take(MAX_SPELLINGS).collect()
}
