//! What one key says of the value under it, such as `minor_issues` or `round_1_fixes`.

use crate::intake::declarations::round_named;
use crate::intake::vocabulary::{self, Tense, WordList, any_in, list_words};
use crate::model::{Claim, Severity};

/// What a list's name says that it holds.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum ListKind {
    Findings,
    /// Suggestions or concerns, in a review with no list of findings.
    Advice,
    /// Objects that are findings only where they look like it.
    Remarks,
    Praise,
    SetAside,
    #[default]
    Unnamed,
}

impl ListKind {
    pub fn holds_problems(self) -> bool {
        matches!(self, Self::Findings | Self::Advice)
    }

    pub fn holds_no_problems(self) -> bool {
        matches!(self, Self::Praise | Self::SetAside)
    }
}

pub struct KeyMeaning {
    pub list: ListKind,
    /// The value is about findings of an earlier round.
    pub is_past: bool,
    /// What has become of those findings.
    pub claim: Option<Claim>,
    pub words: Vec<String>,
}

impl KeyMeaning {
    pub fn of(key: &str) -> Self {
        let words = vocabulary::phrase(key);
        if any_in(&words, &["new", "introduced", "regressions", "additional"]) {
            return Self { list: list_kind(&words, false), is_past: false, claim: None, words };
        }
        let looks_back = any_in(&words, list_words::PAST) || checks_on_findings(&words);
        let names_round = round_named(&words).is_some();
        let mut claim = vocabulary::claim(key, Tense::past_if(looks_back || names_round));
        // `open_issues` and `remaining_findings` are findings still.
        let is_closed = claim.is_some_and(Claim::closes);
        // In `round2_issues` the number is the present round's, so it takes more to point back.
        let names_earlier_round = names_round && (claim.is_some() || any_in(&words, &["from"]));
        let is_past = looks_back || is_closed || names_earlier_round;
        if !is_past && claim != Some(Claim::Unclear) && negates_no_fix(&words) {
            claim = None;
        }
        Self { list: list_kind(&words, is_past), is_past, claim, words }
    }

    pub fn has_any(&self, table: WordList) -> bool {
        any_in(&self.words, table)
    }
}

/// `fix_verification` does. `suggested_fixes` and a bare `status` do not.
fn checks_on_findings(words: &[String]) -> bool {
    any_in(words, list_words::CHECKING)
        && !any_in(words, &["required", "suggested", "recommended", "proposed", "needed"])
        && words != ["status"]
}

/// The negation in `non_security` is not that of `not_fixed`, and claims nothing.
fn negates_no_fix(words: &[String]) -> bool {
    any_in(words, &["non", "no", "not", "without"])
        && !any_in(words, &["fixed", "resolved", "addressed"])
}

fn list_kind(words: &[String], is_past: bool) -> ListKind {
    let names_findings = any_in(words, list_words::FINDINGS)
        || (any_in(words, &["issue", "finding", "bug", "problem"]) && any_in(words, &["list"]));
    let is_set_aside = any_in(words, list_words::SET_ASIDE)
        || (names_findings && any_in(words, &["rejected"]))
        || words == ["non", "issues"];
    let names_requests = (any_in(words, &["required", "requested", "needed"])
        && any_in(words, &["changes", "fixes", "actions"]))
        || (any_in(words, &["to"]) && any_in(words, &["fix", "improve", "address"]));
    if is_set_aside {
        ListKind::SetAside
    } else if any_in(words, list_words::PRAISE) && !is_past {
        ListKind::Praise
    } else if any_in(words, list_words::INDEX) && !any_in(words, &["by", "per"]) {
        ListKind::Unnamed
    } else if names_findings {
        ListKind::Findings
    } else if names_requests || any_in(words, list_words::ADVICE) || any_in(words, &["feedback"]) {
        ListKind::Advice
    } else if any_in(words, list_words::REMARK) {
        ListKind::Remarks
    } else {
        ListKind::Unnamed
    }
}

/// The severity in the name of a bucket, such as `critical`, `minor_issues` or `must_fix`.
pub fn bucket_severity(words: &[String]) -> Option<Severity> {
    let telling: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| !is_filler(word)).collect();
    vocabulary::bare_severity(&telling.join(" "))
}

/// `blockers` names both a list and its severity, so it is no filler.
fn is_filler(word: &str) -> bool {
    (list_words::FINDINGS.contains(&word) && word != "blockers")
        || matches!(word, "new" | "severity" | "priority" | "observations")
}
