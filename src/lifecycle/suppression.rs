//! Which of a round's suppression rules covers a report.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use globset::GlobSet;
use rustc_hash::FxHashMap;

use crate::model::names::fold_category;
use crate::model::{Entry, Round, Suppression};

pub struct SuppressionRules<'a> {
    source: &'a [Suppression],
    compiled: Vec<CompiledRule<'a>>,
}

struct CompiledRule<'a> {
    rule: &'a Suppression,
    glob: Option<LazyGlob<'a>>,
}

/// To compile a glob costs far more than a write does, and most rules are near no finding.
struct LazyGlob<'a> {
    pattern: &'a str,
    literal: &'a str,
    compiled: OnceCell<Arc<GlobSet>>,
}

impl<'a> LazyGlob<'a> {
    fn new(pattern: &'a str) -> Self {
        Self { pattern, literal: Suppression::literal_of(pattern), compiled: OnceCell::new() }
    }

    fn is_match(&self, path: &str) -> bool {
        path.contains(self.literal)
            && self.compiled.get_or_init(|| compile(self.pattern)).is_match(path)
    }
}

/// Every write to a project needs the same globs, so they are kept from one to the next.
fn compile(pattern: &str) -> Arc<GlobSet> {
    const MAX_KEPT: usize = 1_024;
    static KEPT: LazyLock<Mutex<FxHashMap<String, Arc<GlobSet>>>> = LazyLock::new(Mutex::default);
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(glob) = kept().get(pattern) {
        return glob.clone();
    }
    // A redaction can break a glob that was valid. Such a rule covers nothing.
    let glob = Arc::new(Suppression::glob(pattern).unwrap_or_default());
    let mut kept = kept();
    if kept.len() == MAX_KEPT {
        kept.clear();
    }
    kept.insert(pattern.to_owned(), glob.clone());
    glob
}

impl<'a> SuppressionRules<'a> {
    pub fn of(round: &'a Round) -> Self {
        let source = &round.suppressions;
        let compiled = source
            .iter()
            .map(|rule| CompiledRule { rule, glob: rule.path.as_deref().map(LazyGlob::new) });
        Self { source, compiled: compiled.collect() }
    }

    pub fn are_those_of(&self, round: &Round) -> bool {
        self.source == round.suppressions
    }

    pub fn is_empty(&self) -> bool {
        self.compiled.is_empty()
    }

    /// The first rule that covers an agent's entry. `file` is the entry's file after any renames.
    ///
    /// A rule must cover both names, so that moving a file hides nothing that was found in it.
    pub fn covering(&self, entry: &Entry, file: &str, agent: &str) -> Option<&'a Suppression> {
        let found = self.compiled.iter().find(|compiled| compiled.covers(entry, file, agent))?;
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
