//! What a report is about, by its words: which kind of problem, in what, and under which rule.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::kinds::ProblemKinds;
use crate::matching::lexicon::is_common_term;
use crate::model::Entry;
use crate::text::{prefix, terms};

/// A long text says what it is about early on.
const MAX_TEXT_BYTES: usize = 2_048;
/// The share of one headline's terms that the other report must have, for each to agree.
const MIN_SHARED: f32 = 0.5;
/// An agent that reports the same key again needs this share in one direction only.
const MIN_SHARED_WHEN_RESTATED: f32 = 0.4;
/// The fields, in lower case and without separators, in which tools name their rule.
const RULE_FIELDS: &[&str] = &["rule", "ruleid", "checkid", "checkname", "testid"];

/// A name from the code: in backticks, called, or written as no word of prose is.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"`([\w.$:]+)(?:\(\))?`",
        r"\b([A-Za-z_][\w.]*)\(",
        r"\b(\w*[A-Za-z0-9]_\w+|_\w+)",
        r"\b([A-Za-z]*[a-z]{2}[A-Z][a-z]\w*)",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

static ADVISORY: LazyLock<Regex> = LazyLock::new(|| {
    let ids = r"(?i-u)\b(?:(?:CVE|RUSTSEC|PYSEC|GO|OSV)-\d{4}-\d+|GHSA(?:-[a-z0-9]{4}){3})\b";
    Regex::new(ids).expect("the pattern is valid")
});

/// A rule's id, such as `B608` or `py/sql-injection`, as opposed to a free category.
static RULE_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\S*[0-9/.:]\S*$").expect("the pattern is valid"));

pub struct Subject {
    /// The title and the description, with every run of white space as one space.
    text: String,
    headline_words: Vec<String>,
    headline: Features,
    whole: Features,
    advisories: BTreeSet<String>,
    rule: Option<String>,
}

struct Features {
    kinds: ProblemKinds,
    /// In lower case and without `_`, so that `coupon_code` is `couponCode`.
    identifiers: BTreeSet<String>,
    /// The terms of everything, identifiers included, and those of the prose alone.
    terms: BTreeSet<String>,
    prose_terms: BTreeSet<String>,
}

impl Features {
    fn of(text: &str) -> Self {
        let mut identifiers = BTreeSet::new();
        for found in IDENTIFIER.captures_iter(text) {
            let Some(name) = found.iter().skip(1).flatten().next() else { continue };
            let last_part = name.as_str().rsplit(['.', ':']).next().unwrap_or_default();
            identifiers.insert(last_part.replace('_', "").to_lowercase());
        }
        Self {
            kinds: ProblemKinds::named_in(text),
            identifiers,
            terms: telling_terms(text),
            prose_terms: telling_terms(&IDENTIFIER.replace_all(text, " ")),
        }
    }
}

fn telling_terms(text: &str) -> BTreeSet<String> {
    terms::of_query(text).into_iter().filter(|term| !is_common_term(term)).collect()
}

impl Subject {
    pub fn of(entry: &Entry) -> Self {
        let whole = format!("{}\n{}", entry.title, entry.description);
        let start = prefix(&whole, MAX_TEXT_BYTES);
        let headline = entry.headline();
        let headline = prefix(&headline, MAX_TEXT_BYTES);
        let mut advisories = BTreeSet::new();
        let extra_texts = entry.extra.values().filter_map(|value| value.as_str());
        let own_texts = [start, &entry.category, entry.local_id.as_deref().unwrap_or_default()];
        for text in own_texts.into_iter().chain(extra_texts) {
            advisories.extend(ADVISORY.find_iter(text).map(|id| id.as_str().to_uppercase()));
        }
        Self {
            text: whole.split_whitespace().collect::<Vec<_>>().join(" "),
            headline_words: headline.split_whitespace().map(str::to_lowercase).collect(),
            headline: Features::of(headline),
            whole: Features::of(start),
            advisories,
            rule: rule_of(entry),
        }
    }

    pub fn is_verbatim(&self, other: &Self) -> bool {
        self.text == other.text
    }

    /// Whether this names another rule, advisory, kind of problem, or thing in the code.
    pub fn contradicts(&self, other: &Self) -> bool {
        let is_other_rule = self.rule.is_some() && other.rule.is_some() && self.rule != other.rule;
        let is_other_kind =
            !other.whole.kinds.is_empty() && !self.headline.kinds.is_within(other.whole.kinds);
        let names_more = |one: &Self, another: &Self| {
            !one.main_identifiers().is_subset(&another.whole.identifiers)
        };
        is_other_rule
            || !self.advisories.is_subset(&other.advisories)
            || is_other_kind
            || (names_more(self, other) && names_more(other, self))
    }

    /// Whether both speak of one thing. `is_restated` says that one agent gave both the same key.
    pub fn agrees_with(&self, other: &Self, is_restated: bool) -> bool {
        let specific = self.headline.kinds.specific_ones();
        let names_same_kind =
            !specific.is_empty() && specific.is_within(other.headline.kinds.specific_ones());
        if names_same_kind && is_restated {
            return true;
        }
        if self.differs_in_one_word(other) {
            return false;
        }
        if names_same_kind {
            return true;
        }
        // Two problems with one variable share its name, so that alone is not enough.
        let shared = self.headline.terms.intersection(&other.whole.terms).count();
        if shared < 2 || self.headline.prose_terms.is_disjoint(&other.whole.prose_terms) {
            return false;
        }
        let shared_back = other.headline.terms.intersection(&self.whole.terms).count();
        let share = shared as f32 / self.headline.terms.len() as f32;
        let share_back = shared_back as f32 / other.headline.terms.len().max(1) as f32;
        if is_restated {
            share.max(share_back) >= MIN_SHARED_WHEN_RESTATED
        } else {
            share.min(share_back) >= MIN_SHARED
        }
    }

    /// Whether both name the same things in the code, and at least one.
    pub fn names_the_same(&self, other: &Self) -> bool {
        !self.main_identifiers().is_empty() && self.main_identifiers() == other.main_identifiers()
    }

    /// Those of the headline, or where that has none, those of the whole text.
    fn main_identifiers(&self) -> &BTreeSet<String> {
        if self.headline.identifiers.is_empty() {
            &self.whole.identifiers
        } else {
            &self.headline.identifiers
        }
    }

    /// "Unused import os" and "Unused import sys" fill in one form for two things.
    fn differs_in_one_word(&self, other: &Self) -> bool {
        let pairs = self.headline_words.iter().zip(&other.headline_words);
        self.headline_words.len() == other.headline_words.len()
            && pairs.filter(|(one, another)| one != another).count() == 1
            && self.headline.terms != other.headline.terms
    }
}

fn rule_of(entry: &Entry) -> Option<String> {
    for (key, value) in &entry.extra {
        let key = key.replace(['_', '-'], "").to_lowercase();
        if RULE_FIELDS.contains(&key.as_str())
            && let Some(rule) = value.as_str()
        {
            return Some(rule.to_lowercase());
        }
    }
    if RULE_ID.is_match(&entry.category) { Some(entry.category.to_lowercase()) } else { None }
}
