//! A finding's marks: `in_diff`, `out_of_scope` and `high_risk`. They inform, and decide nothing.

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::model::{Diff, Entry, Finding, Review, Settings};

pub struct Marks<'a> {
    settings_by_round: FxHashMap<u32, &'a Settings>,
    /// Each pattern is compiled once, however many rounds have it. One that is invalid is `None`.
    patterns: FxHashMap<&'a str, Option<Regex>>,
    /// The diff of the highest round that has one.
    diff: Option<&'a Diff>,
}

impl<'a> Marks<'a> {
    pub fn of(review: &'a Review) -> Self {
        let mut settings_by_round = FxHashMap::default();
        let mut patterns = FxHashMap::default();
        let mut diff = None;
        for (_, round) in review.rounds_by_number() {
            settings_by_round.insert(round.number, &round.settings);
            diff = round.diff.as_ref().or(diff);
            for pattern in [&round.settings.extensions, &round.settings.risk_patterns] {
                if !pattern.is_empty() {
                    let compile = || Settings::pattern(pattern).ok();
                    patterns.entry(pattern.as_str()).or_insert_with(compile);
                }
            }
        }
        Self { settings_by_round, patterns, diff }
    }

    /// Marks a finding by its file, under the settings of the last round that reported it.
    pub fn apply(&self, finding: &mut Finding, lead: &Entry) {
        let file = &finding.file;
        finding.in_diff = self.diff.map(|diff| diff.contains(file, lead.line, lead.end_line));
        finding.out_of_scope = false;
        finding.high_risk = false;
        if !file.is_empty()
            && let Some(settings) = self.settings_by_round.get(&finding.last_round)
        {
            finding.out_of_scope = self.matches(&settings.extensions, file) == Some(false);
            finding.high_risk = self.matches(&settings.risk_patterns, file) == Some(true);
        }
    }

    /// `None` where the pattern is not set.
    fn matches(&self, pattern: &str, file: &str) -> Option<bool> {
        let regex = self.patterns.get(pattern)?.as_ref()?;
        Some(regex.is_match(file))
    }
}
