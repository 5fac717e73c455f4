//! What a project's patterns say of a finding: suppression rules, `extensions` and `risk_patterns`.

use globset::GlobSet;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::ledger::Ledger;
use crate::model::names::fold_category;
use crate::model::{Diff, Round, Settings, Severity, Suppression};

pub struct Rules<'a>(Vec<(&'a Suppression, Option<GlobSet>)>);

impl<'a> Rules<'a> {
    pub fn of(round: &'a Round) -> Self {
        let glob = |rule: &Suppression| {
            rule.path
                .as_deref()
                .map(|path| Suppression::glob(path).unwrap_or_else(|_| GlobSet::empty()))
        };
        Self(round.suppressions.iter().map(|rule| (rule, glob(rule))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first rule that covers one agent's report.
    pub fn matching(
        &self,
        file: &str,
        category: &str,
        agent: &str,
        severity: Severity,
    ) -> Option<&'a Suppression> {
        let matches = |(rule, glob): &&(&Suppression, Option<GlobSet>)| {
            glob.as_ref().is_none_or(|glob| glob.is_match(file))
                && rule
                    .category
                    .as_deref()
                    .is_none_or(|own| fold_category(own) == fold_category(category))
                && rule.agent.as_deref().is_none_or(|own| own == agent)
                && rule.max_severity.is_none_or(|highest| severity <= highest)
        };
        self.0.iter().find(matches).map(|(rule, _)| *rule)
    }
}

pub struct Marks<'a> {
    settings: FxHashMap<u32, &'a Settings>,
    patterns: FxHashMap<&'a str, Option<Regex>>,
    /// That of the highest round that has one.
    pub diff: Option<&'a Diff>,
}

impl<'a> Marks<'a> {
    pub fn of(ledger: &'a Ledger) -> Self {
        let mut marks =
            Self { settings: FxHashMap::default(), patterns: FxHashMap::default(), diff: None };
        for (_, round) in ledger.rounds_in_order() {
            marks.settings.insert(round.number, &round.settings);
            marks.diff = round.diff.as_ref().or(marks.diff);
            for text in [&round.settings.extensions, &round.settings.risk_patterns]
                .into_iter()
                .filter(|text| !text.is_empty())
            {
                marks.patterns.entry(text).or_insert_with(|| Settings::pattern(text).ok());
            }
        }
        marks
    }

    /// Whether a file is out of scope, and whether it is high risk, under a round's settings.
    pub fn of_file(&self, file: &str, round: u32) -> (bool, bool) {
        let Some(settings) = self.settings.get(&round).filter(|_| !file.is_empty()) else {
            return (false, false);
        };
        let matches = |text: &str| Some(self.patterns.get(text)?.as_ref()?.is_match(file));
        (
            matches(&settings.extensions) == Some(false),
            matches(&settings.risk_patterns) == Some(true),
        )
    }
}
