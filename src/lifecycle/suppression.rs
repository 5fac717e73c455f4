//! Which of a round's suppression rules covers a report.

use globset::GlobSet;

use crate::model::names::fold_category;
use crate::model::{Entry, Round, Suppression};

pub struct SuppressionRules<'a>(Vec<CompiledRule<'a>>);

struct CompiledRule<'a> {
    rule: &'a Suppression,
    glob: Option<GlobSet>,
}

impl<'a> SuppressionRules<'a> {
    pub fn of(round: &'a Round) -> Self {
        let mut rules = Vec::new();
        for rule in &round.suppressions {
            // A redaction can break a glob that was valid. Such a rule covers nothing.
            let glob = rule.path.as_deref().map(|path| Suppression::glob(path).unwrap_or_default());
            rules.push(CompiledRule { rule, glob });
        }
        Self(rules)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first rule that covers an agent's entry. `file` is the entry's file after any renames.
    ///
    /// A rule must cover both names, so that moving a file hides nothing that was found in it.
    pub fn covering(&self, entry: &Entry, file: &str, agent: &str) -> Option<&'a Suppression> {
        let found = self.0.iter().find(|compiled| compiled.covers(entry, file, agent))?;
        Some(found.rule)
    }
}

impl CompiledRule<'_> {
    fn covers(&self, entry: &Entry, file: &str, agent: &str) -> bool {
        let rule = self.rule;
        let is_category = |own: &str| fold_category(own) == fold_category(&entry.category);
        self.glob.as_ref().is_none_or(|glob| glob.is_match(file) && glob.is_match(&entry.file))
            && rule.category.as_deref().is_none_or(is_category)
            && rule.agent.as_deref().is_none_or(|own| own == agent)
            && rule.max_severity.is_none_or(|highest| entry.severity <= highest)
    }
}
