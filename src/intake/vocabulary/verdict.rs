//! What a text says of the change as a whole. It approves only where nothing in it takes that back.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::all_clear::remove_all_clear;
use super::claim::has_reservation;
use super::phrases::{
    NEGATIONS, any_in, first_clause_words, is_bare_no, is_in_any, pattern, phrase,
    split_first_clause,
};
use super::verdict_words::{
    APPROVES, APPROVES_OUTRIGHT, ASKS_CHANGES, BLOCKS, CONDITIONS, DONE, EARLIER_FINDINGS, FILLER,
    MIGHT_APPROVE, NO_STANCE, REMARKS, SOFTENERS,
};
use crate::model::Verdict;
use crate::text::prefix;

/// More words than this are a sentence.
const MAX_VERDICT_WORDS: usize = 7;
const MAX_BYTES_SEARCHED_FOR_OBJECTION: usize = 4_096;

/// An objection. The group holds any words before it that may make it harmless.
static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"(?:do not|don't|should not|must not|cannot|can't) (?:be )?(?:merge|ship|approve)",
        r"not (?:yet )?(?:approved|mergeable)",
        r"not (?:yet )?(?:ready|safe) (?:to|for) (?:be )?(?:merg|ship|deploy|production|release)",
        r"changes[ _](?:are )?(?:requested|required|needed)",
        r"request(?:s|ing)?[ _]changes",
        r"needs (?:changes|work|fixes|fixing)",
        r"must (?:fix|be (?:fixed|addressed))",
        r"(?:fix|address|resolve)\w*(?: \S+){0,4} before (?:merg|approv)",
        r"(?:fix|address|resolve)\w*(?: \S+){0,4} prior to merg",
        r"(?:approve|merge)d? only (?:if|when|after|once)",
    ];
    let lead_in = r"(?:no|nothing|none|all|the|any|without)(?: \w+(?:[./-]\w+)*){0,3} ";
    pattern(&format!(r"(?i)(?-u:\b)({lead_in})?(?:{})", phrases.join("|")))
});

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum VerdictMeaning {
    /// The tables do not know the words.
    Unknown,
    /// The words are known and take no side, as `COMMENT` does.
    NoStance,
    Stance(Verdict),
}

impl VerdictMeaning {
    pub fn stance(self) -> Option<Verdict> {
        match self {
            Self::Stance(verdict) => Some(verdict),
            Self::Unknown | Self::NoStance => None,
        }
    }

    pub fn rejects(self) -> bool {
        self.stance() > Some(Verdict::Approved)
    }
}

/// What the text of a field that is made for the verdict means.
pub fn verdict(text: &str) -> VerdictMeaning {
    let (clause, rest) = split_first_clause(text);
    let meaning = meaning_of_clause(phrase(clause));
    if meaning.rejects() {
        return meaning;
    }
    let is_known = meaning != VerdictMeaning::Unknown;
    if has_objection(text) || (is_known && is_taken_back(clause, rest)) {
        return VerdictMeaning::Stance(Verdict::ChangesNeeded);
    }
    meaning
}

/// `Approve: no`, `Approved, but only if …`, `Good, but …`.
fn is_taken_back(clause: &str, rest: &str) -> bool {
    let following = phrase(rest);
    let next_word = following.iter().find(|word| !matches!(word.as_str(), "but" | "only"));
    is_bare_no(&following)
        || next_word.is_some_and(|word| CONDITIONS.contains(&word.as_str()))
        || (has_reservation(&following) && !approves_outright(clause))
}

fn meaning_of_clause(mut words: Vec<String>) -> VerdictMeaning {
    if words.len() > MAX_VERDICT_WORDS {
        return meaning_of_sentence(&words);
    }
    if is_about_earlier_findings(&words) || words == ["not", "blocking"] {
        return VerdictMeaning::NoStance;
    }
    let had_all_clear = remove_all_clear(&mut words);
    let is_negated = any_in(&words, NEGATIONS);
    let forbids_merge = is_negated && any_in(&words, &["merge"]) && !any_in(&words, &["ready"]);
    if forbids_merge || any_in(&words, BLOCKS) {
        return VerdictMeaning::Stance(Verdict::Blocking);
    }
    if is_negated || any_in(&words, CONDITIONS) {
        return VerdictMeaning::Stance(Verdict::ChangesNeeded);
    }
    let asks_changes = any_in(&words, ASKS_CHANGES);
    let has_approving_word = any_in(&words, APPROVES) || any_in(&words, MIGHT_APPROVE);
    if asks_changes && !(has_approving_word && has_only_remarks(&words)) {
        return VerdictMeaning::Stance(Verdict::ChangesNeeded);
    }
    if has_approving_word || had_all_clear {
        if is_plain_approval(&words) {
            return VerdictMeaning::Stance(Verdict::Approved);
        }
        return VerdictMeaning::Unknown;
    }
    if any_in(&words, NO_STANCE) { VerdictMeaning::NoStance } else { VerdictMeaning::Unknown }
}

/// In a sentence, only an opening word is surely about the change.
fn meaning_of_sentence(words: &[String]) -> VerdictMeaning {
    if any_in(words, CONDITIONS) || any_in(&words[..3], NEGATIONS) || any_in(&words[..1], BLOCKS) {
        VerdictMeaning::Stance(Verdict::ChangesNeeded)
    } else if words[0] == "lgtm" || words[0].starts_with("approve") {
        VerdictMeaning::Stance(Verdict::Approved)
    } else {
        VerdictMeaning::Unknown
    }
}

/// `ALL_ISSUES_RESOLVED` speaks of the last round. What is open in this one decides.
fn is_about_earlier_findings(words: &[String]) -> bool {
    any_in(words, DONE) && words.iter().all(|word| is_in_any(word, &[DONE, EARLIER_FINDINGS]))
}

/// `approve with concerns` and `approve with minor changes` still approve.
fn has_only_remarks(words: &[String]) -> bool {
    if !any_in(words, &["with"]) {
        return false;
    }
    let mut requests = words.iter().filter(|word| ASKS_CHANGES.contains(&word.as_str()));
    any_in(words, SOFTENERS) || requests.all(|word| REMARKS.contains(&word.as_str()))
}

/// Whether no word stands beside the approving one that could change its meaning.
fn is_plain_approval(words: &[String]) -> bool {
    let is_short = words.len() <= 2 && !any_in(words, &["up"]);
    if is_short || any_in(words, APPROVES_OUTRIGHT) {
        return true;
    }
    let mut before_remarks = words.iter().take_while(|word| *word != "with");
    before_remarks.all(|word| is_in_any(word, &[APPROVES, MIGHT_APPROVE, FILLER]))
}

pub fn approves_outright(text: &str) -> bool {
    any_in(&first_clause_words(text), APPROVES_OUTRIGHT)
}

/// Whether a text says anywhere, in so many words, that the change may not merge as it is.
pub fn has_objection(text: &str) -> bool {
    let searched = prefix(text, MAX_BYTES_SEARCHED_FOR_OBJECTION);
    OBJECTION.captures_iter(searched).any(|found| !is_harmless(&found))
}

/// "No changes needed" denies the objection, and "the changes requested" recalls an earlier one.
fn is_harmless(objection: &Captures) -> bool {
    let Some(lead_in) = objection.get(1) else { return false };
    let lead_in = phrase(lead_in.as_str());
    let is_denied = any_in(&lead_in, &["no", "nothing", "none", "without"]);
    is_denied || (lead_in.len() == 1 && any_in(&phrase(&objection[0]), &["changes"]))
}

/// A verdict in a field that may be about something else, such as `status`.
pub fn likely_verdict(text: &str) -> Option<Verdict> {
    let stance = verdict(text).stance()?;
    let words = first_clause_words(text);
    let is_clear = if stance == Verdict::Approved {
        any_in(&words, APPROVES) || !any_in(&words, MIGHT_APPROVE)
    } else {
        let tables = [BLOCKS, ASKS_CHANGES, APPROVES, MIGHT_APPROVE];
        tables.iter().any(|table| any_in(&words, table)) || has_objection(text)
    };
    if is_clear { Some(stance) } else { None }
}

/// As [`likely_verdict`], for a text that may reject the change but never approve it.
pub fn likely_rejection(text: &str) -> Option<Verdict> {
    likely_verdict(text).filter(|&verdict| verdict > Verdict::Approved)
}
