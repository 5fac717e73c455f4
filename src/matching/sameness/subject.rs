//! What a report is about, by its words: which kind of problem, in what, and under which rule.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::kinds::{ProblemKinds, without_kinds};
use super::particulars::{fill_one_form, particular_terms};
use super::wording::Wording;
use crate::model::Entry;
use crate::text::prefix;

/// A long text says what it is about early on.
const MAX_TEXT_BYTES: usize = 2_048;
/// The share of one headline's particulars that the other report must have, for them to agree.
const MIN_SHARED: f32 = 0.5;
/// Two problems of one thing share its name, and little else: "Class-level cache is premature" and
/// "Class-level cache is not thread-safe". The likeness of such pairs is below this.
const MIN_LIKENESS: f32 = 0.45;
/// The likeness that it takes where the place has moved, and only one report's names are in both.
const MIN_LIKENESS_ELSEWHERE: f32 = 0.5;
/// The fields, in lower case and without separators, in which tools name their rule.
const RULE_FIELDS: &[&str] = &["rule", "ruleid", "checkid", "checkname", "testid"];

/// A name from the code: in backticks, called, or written as no word of prose is.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"`[\w.$:]+(?:\(\))?`",
        r"\b[A-Za-z_][\w.]*\(",
        r"\b(\w*[A-Za-z0-9]_\w+|_\w+)",
        r"\b[A-Za-z]*[a-z]{2}[A-Z][a-z]\w*",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is valid")
});

static COMPOUND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]").expect("the pattern is valid")
});

static ADVISORY: LazyLock<Regex> = LazyLock::new(|| {
    let ids = r"(?i-u)\b(?:(?:CVE|RUSTSEC|PYSEC|GO|OSV)-\d{4}-\d+|GHSA(?:-[a-z0-9]{4}){3})\b";
    Regex::new(ids).expect("the pattern is valid")
});

/// A rule's id, such as `B608` or `py/sql-injection`, as opposed to a free category.
static RULE_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\S*[0-9/.:]\S*$").expect("the pattern is valid"));

/// What a tool measures anew in each run: `(14 > 10)`, or a version such as `2.28.1`.
static MEASUREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\(\d+ ?[>/] ?\d+\)|(?i:version:? v?)\d+(?:\.\d+)+").expect("the pattern is valid")
});

pub struct Subject {
    /// The title and the description, with every run of white space as one space.
    text: String,
    headline_words: Vec<String>,
    headline: Features,
    /// `None` unless the entry has both a title and a description.
    description: Option<Features>,
    whole: Features,
    wording: Wording,
    advisories: BTreeSet<String>,
    rule: Option<String>,
}

struct Features {
    kinds: ProblemKinds,
    /// In lower case and without `_`, so that `coupon_code` is `couponCode`.
    identifiers: BTreeSet<String>,
    /// The identifiers, and what they are reached through, as `user` in `user.email`.
    all_names: BTreeSet<String>,
    /// One of the identifiers is of several words, as `eval` and `os.system` are not.
    has_compound_name: bool,
    /// The names, and the particular terms of the prose.
    particulars: BTreeSet<String>,
}

impl Features {
    fn of(text: &str) -> Self {
        let mut identifiers = BTreeSet::new();
        let mut all_names = BTreeSet::new();
        let mut has_compound_name = false;
        let mut prose = String::with_capacity(text.len());
        let mut end_of_last = 0;
        for found in IDENTIFIER.find_iter(text) {
            prose.extend([&text[end_of_last..found.start()], " "]);
            end_of_last = found.end();
            let name = found.as_str().trim_matches(['`', '(', ')']);
            has_compound_name |= COMPOUND.is_match(name);
            let name = name.replace('_', "").to_lowercase();
            identifiers.extend(name.rsplit(['.', ':']).next().map(str::to_owned));
            all_names.extend(name.split(['.', ':']).map(str::to_owned));
        }
        prose.push_str(&text[end_of_last..]);
        let mut particulars = particular_terms(&without_kinds(&prose));
        particulars.extend(all_names.iter().cloned());
        Self {
            kinds: ProblemKinds::named_in(text),
            identifiers,
            all_names,
            has_compound_name,
            particulars,
        }
    }

    /// The share of these particulars that are among the other's. It is 1 where there are none.
    fn share_within(&self, other: &Self) -> f32 {
        if self.particulars.is_empty() {
            return 1.0;
        }
        self.shared_with(other) as f32 / self.particulars.len() as f32
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.particulars.intersection(&other.particulars).count()
    }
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
        let mut description = None;
        if !entry.title.is_empty() && !entry.description.is_empty() {
            description = Some(Features::of(prefix(&entry.description, MAX_TEXT_BYTES)));
        }
        Self {
            description,
            text: whole.split_whitespace().collect::<Vec<_>>().join(" "),
            headline_words: headline.split_whitespace().map(str::to_lowercase).collect(),
            headline: Features::of(headline),
            whole: Features::of(start),
            wording: Wording::of(
                headline,
                prefix(&entry.description, MAX_TEXT_BYTES),
                prefix(&entry.suggestion, MAX_TEXT_BYTES),
            ),
            advisories,
            rule: rule_of(entry),
        }
    }

    pub fn is_verbatim(&self, other: &Self) -> bool {
        self.text == other.text
    }

    /// Whether both are one message of a tool, but for what that measures.
    pub fn is_same_message(&self, other: &Self) -> bool {
        MEASUREMENT.replace_all(&self.text, "") == MEASUREMENT.replace_all(&other.text, "")
    }

    pub fn names_anything(&self) -> bool {
        !self.whole.identifiers.is_empty() || !self.advisories.is_empty()
    }

    /// Whether it names what is likely to stand in one place of a file, and not all over it.
    pub fn names_own_code(&self) -> bool {
        self.whole.has_compound_name || !self.advisories.is_empty()
    }

    pub fn has_anything_in_common(&self, other: &Self) -> bool {
        self.whole.shared_with(&other.whole) > 0
            || (!self.whole.kinds.is_empty() && self.whole.kinds.is_within(other.whole.kinds))
    }

    /// Whether this names another rule, advisory, kind of problem, or thing in the code.
    pub fn contradicts(&self, other: &Self) -> bool {
        let is_other_rule = self.rule.is_some() && other.rule.is_some() && self.rule != other.rule;
        let is_other_kind =
            !other.whole.kinds.is_empty() && !self.headline.kinds.is_within(other.whole.kinds);
        is_other_rule
            || !self.advisories.is_subset(&other.advisories)
            || is_other_kind
            || self.names_other_code(other)
    }

    /// Whether each names something in the code that the other does not.
    pub fn names_other_code(&self, other: &Self) -> bool {
        let names_more = |one: &Self, another: &Self| {
            !one.main_identifiers().is_subset(&another.whole.all_names)
        };
        names_more(self, other) && names_more(other, self)
    }

    /// Whether both speak of one thing. `is_restated` says that one agent gave both the same key.
    pub fn agrees_with(&self, other: &Self, is_restated: bool) -> bool {
        if fill_one_form(&self.headline_words, &other.headline_words) {
            return false;
        }
        let share = self.headline.share_within(&other.whole);
        let share_back = other.headline.share_within(&self.whole);
        let specific = self.headline.kinds.specific_ones();
        if !specific.is_empty() && specific.is_within(other.headline.kinds.specific_ones()) {
            // One line seldom has two problems of such a kind, though a line nearby may.
            return is_restated || share >= MIN_SHARED || self.names_the_same(other);
        }
        if !is_restated && self.wording.cosine(&other.wording) < MIN_LIKENESS {
            return false;
        }
        if !is_restated && share < 1.0 && self.shares_only_a_topic(other) {
            return false;
        }
        // Agents reuse a title such as "Incorrect total", so what they say below it counts too.
        if let (Some(own), Some(others)) = (&self.description, &other.description)
            && own.share_within(&other.whole).max(others.share_within(&self.whole))
                < MIN_SHARED / 2.0
        {
            return false;
        }
        // Two problems with one variable share its name, so that alone is not enough.
        let kinds = self.headline.kinds;
        let names_same_kind = !kinds.is_empty() && kinds.is_within(other.whole.kinds);
        let shared = self.headline.shared_with(&other.whole) + usize::from(names_same_kind);
        // Nor is one more word, where each says as much that the other does not.
        let needed = if share.max(share_back) > MIN_SHARED || names_same_kind { 2 } else { 3 };
        if shared < needed {
            return false;
        }
        let share = if is_restated { share.max(share_back) } else { share.min(share_back) };
        share >= MIN_SHARED
    }

    /// Whether the two have next to nothing in common below their titles.
    fn shares_only_a_topic(&self, other: &Self) -> bool {
        let in_all = self.whole.shared_with(&other.whole);
        let in_titles = self.headline.shared_with(&other.headline);
        self.description.is_some() && other.description.is_some() && in_all < in_titles + 2
    }

    /// Whether their names show that both are about the same code, wherever that now stands.
    pub fn names_one_place(&self, other: &Self) -> bool {
        let is_named_by = |one: &Self, another: &Self| {
            let names = one.main_identifiers();
            !names.is_empty() && names.is_subset(&another.whole.all_names)
        };
        self.names_the_same(other)
            || ((is_named_by(self, other) || is_named_by(other, self))
                && self.wording.cosine(&other.wording) >= MIN_LIKENESS_ELSEWHERE)
    }

    /// Whether both name the same things in the code, and at least one.
    fn names_the_same(&self, other: &Self) -> bool {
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
}

fn rule_of(entry: &Entry) -> Option<String> {
    for (key, value) in entry.extra.iter() {
        let key = key.replace(['_', '-'], "").to_lowercase();
        if RULE_FIELDS.contains(&key.as_str())
            && let Some(rule) = value.as_str()
        {
            return Some(rule.to_lowercase());
        }
    }
    if RULE_ID.is_match(&entry.category) { Some(entry.category.to_lowercase()) } else { None }
}
