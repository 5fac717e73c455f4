//! The words that say which problem a report is about, as opposed to how such problems work.
//!
//! "SQL injection via unsanitised user input" could be said of any injection, so it can be a known
//! one in other words. "SQL injection in the export handler" names one.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::matching::lexicon::is_common_term;
use crate::text::terms;

/// Words that reviewers use of any problem.
const GENERAL_WORDS: &str = "user input data value parameter argument variable string query sql \
    statement text content attacker malicious arbitrary untrusted unsanitized unsanitised sanitize \
    sanitization unescaped escape unvalidated validate validation unchecked unparameterized \
    parameterize parameterization interpolate interpolation concatenate concatenation format \
    build built construct embed insert place pass reach flow raw direct directly supply control \
    provide allow enable permit expose vulnerable vulnerability risk attack exploit unsafe \
    insecure danger dangerous security via through without lack proper properly correct \
    incorrect wrong error fail failure handle result call return set never always still likely \
    here source cwe f";

static GENERAL_TERMS: LazyLock<BTreeSet<String>> =
    LazyLock::new(|| terms::distinct(GENERAL_WORDS).into_iter().collect());

pub fn particular_terms(text: &str) -> BTreeSet<String> {
    let mut found = terms::distinct(text);
    found.retain(|term| !is_common_term(term) && !GENERAL_TERMS.contains(term));
    found.into_iter().collect()
}

/// Whether two sentences fill in one form for two things, as "Unused import os" and "Unused import
/// sys" do: most of their words frame a gap, and each puts something particular into it.
pub fn fill_one_form(one: &[String], other: &[String]) -> bool {
    let before = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let one_rest = &one[before..];
    let other_rest = &other[before..];
    let from_the_end = one_rest.iter().rev().zip(other_rest.iter().rev());
    let after = from_the_end.take_while(|(a, b)| a == b).count();
    let one_gap = &one_rest[..one_rest.len() - after];
    let other_gap = &other_rest[..other_rest.len() - after];
    if before + after < one_gap.len().max(other_gap.len()) {
        return false;
    }
    // A single word that is exchanged counts even where one of the two is general.
    let is_one_word = one_gap.len() == 1 && other_gap.len() == 1;
    let one_terms = particular_terms(&one_gap.join(" "));
    let other_terms = particular_terms(&other_gap.join(" "));
    if is_one_word {
        return one_terms != other_terms;
    }
    !one_terms.is_subset(&other_terms) && !other_terms.is_subset(&one_terms)
}
