//! Declarations about earlier findings in plain words, such as "S1 is fixed", and the ids in them.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::vocabulary::{self, Tense, WordList, doubt, pattern, phrase, words};
use crate::model::Claim;
use crate::text::{prefix, trim_leading_symbols};

const MAX_SENTENCE_BYTES: usize = 512;
/// Enough of what follows an id to hold its next word.
const NEXT_WORD_BYTES: usize = 24;

const UUID: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
const LOCAL_ID: &str =
    "[A-Za-z]{1,12}(?:-[A-Za-z]{1,12}){0,2}-?[0-9]{1,4}(?:-[A-Za-z]{0,3}[0-9]{1,4}){0,2}";

/// `SHA1` and `UTF-8` have the shape of an id.
const STANDARDS: WordList =
    &["sha", "md", "utf", "http", "tls", "ssl", "ipv", "aes", "rc", "base", "oauth", "rfc", "iso"];

/// What may stand between an id and its status.
const LINKING_WORDS: WordList = &[
    "is",
    "are",
    "was",
    "were",
    "has",
    "have",
    "been",
    "now",
    "both",
    "all",
    "fully",
    "properly",
    "correctly",
    "also",
    "not",
    "still",
    "yet",
    "only",
    "verified",
    "confirmed",
    "as",
    "issue",
    "fix",
    "a",
    "an",
];

/// One id, or several: `R1/Q1`, `S1, S2 and S3`.
static IDS: LazyLock<Regex> = LazyLock::new(|| {
    let id = format!(r"(?:{UUID}|{LOCAL_ID})");
    pattern(&format!(r"(?-u)\b{id}(?:(?: ?[/,+&] ?|,? and ){id})*"))
});

/// A status in capitals and set apart, at the start of a text or at its end.
static STATUS_IN_CAPITALS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\W*([A-Z][A-Z _]{3,30})(?:[\]):.]| - )|(?:[\[(]| - |: )([A-Z][A-Z _]{3,30})\W*$")
});

pub struct LeadingIds<'t> {
    pub ids: &'t str,
    pub rest: &'t str,
}

pub struct ProseDeclaration<'t> {
    pub ids: &'t str,
    pub claim: Claim,
    pub sentence: &'t str,
}

/// The ids that open a text or a key.
pub fn leading_ids(text: &str) -> Option<LeadingIds<'_>> {
    let text = trim_leading_symbols(text);
    let found = IDS.find(prefix(text, MAX_SENTENCE_BYTES))?;
    if found.start() > 0 {
        return None;
    }
    let (ids, rest) = text.split_at(found.end());
    if rest.starts_with(char::is_alphanumeric) || names_standard(ids) || names_round(ids, rest) {
        return None;
    }
    Some(LeadingIds { ids, rest })
}

fn names_standard(ids: &str) -> bool {
    let letters = &ids[..ids.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(0)];
    STANDARDS.iter().any(|standard| standard.eq_ignore_ascii_case(letters))
}

/// `round1` and `r1_fixes` name a round, not a finding.
fn names_round(ids: &str, rest: &str) -> bool {
    if ids.to_ascii_lowercase().starts_with("round") {
        return true;
    }
    if !ids.starts_with(['r', 'R']) {
        return false;
    }
    let following = words(prefix(rest, NEXT_WORD_BYTES));
    matches!(following.first().map(String::as_str), Some("fixes" | "issues" | "findings"))
}

/// The round that a name such as `round_1_fixes` or `r2_id` points at.
pub fn round_named(words: &[String]) -> Option<u32> {
    let pair = words.windows(2).find(|pair| pair[0] == "round" || pair[0] == "r")?;
    pair[1].parse().ok()
}

/// The claim of `[FIXED] …`, `… - NOT FIXED` or `DEFERRED: …`.
pub fn claim_in_capitals(text: &str) -> Option<Claim> {
    let found = STATUS_IN_CAPITALS.captures(prefix(text, MAX_SENTENCE_BYTES))?;
    let status = found.get(1).or(found.get(2))?;
    vocabulary::claim(status.as_str(), Tense::Unknown)
}

/// Reads `S1 is fixed`, `R2 (the cache) deferred` and `Fixed: S1, S2`, and nothing that is wished
/// for. "I could not verify S1" and "S1 is probably fixed" are unclear.
pub fn in_prose(text: &str) -> impl Iterator<Item = ProseDeclaration<'_>> {
    let sentences = text.split(['\n', ';']).flat_map(|line| line.split(". "));
    sentences.flat_map(in_sentence)
}

fn in_sentence(sentence: &str) -> Vec<ProseDeclaration<'_>> {
    let mut declarations = Vec::new();
    if sentence.len() > MAX_SENTENCE_BYTES
        || !sentence.contains(|c: char| c.is_ascii_digit())
        || sentence.contains('?')
    {
        return declarations;
    }
    let mentions: Vec<Match> = IDS
        .find_iter(sentence)
        .filter(|ids| leading_ids(&sentence[ids.start()..]).is_some())
        .collect();
    let Some(first_mention) = mentions.first() else { return declarations };
    let opening = &sentence[..first_mention.start()];
    let opening_words = phrase(opening);
    let is_doubted = vocabulary::is_doubted(&opening_words);
    let has_doubt_as_label = opening.trim_end().ends_with(':') && doubt::opens_with_doubt(opening);
    let mut follows_admission = has_doubt_as_label || doubt::ends_with_admission(opening);
    let has_label = opening_words.len() <= 2 && mentions.len() == 1;
    let labelled_claim = if has_label { vocabulary::claim(opening, Tense::Unknown) } else { None };
    for (index, ids) in mentions.iter().enumerate() {
        let next_mention = mentions.get(index + 1);
        let end = next_mention.map_or(sentence.len(), Match::start);
        let between = &sentence[ids.end()..end];
        let admits_next = next_mention.is_some() && is_admission_about_next(between);
        let text = if admits_next { without_last_clause(between) } else { between };
        let predicate = Predicate { text, ends_sentence: next_mention.is_none() || admits_next };
        let claim = match predicate.claim(labelled_claim) {
            _ if follows_admission => Some(Claim::Unclear),
            Some(Claim::Unclear) => Some(Claim::Unclear),
            _ if is_doubted => None,
            claim => claim,
        };
        if let Some(claim) = claim {
            let sentence = sentence.trim();
            declarations.push(ProseDeclaration { ids: ids.as_str(), claim, sentence });
        }
        follows_admission = admits_next || (follows_admission && continues_list(between));
    }
    declarations
}

/// In "S1 is fixed but I could not verify S2" it is. In "S1 not verified, S2 fixed" it is not.
fn is_admission_about_next(between: &str) -> bool {
    let last_clause = &between[without_last_clause(between).len()..];
    doubt::ends_with_admission(last_clause)
}

fn without_last_clause(text: &str) -> &str {
    let joints = [",", " but ", " and ", " though ", " although "];
    let end = joints.iter().filter_map(|joint| text.rfind(joint)).max();
    text[..end.unwrap_or(0)].trim_end_matches(',')
}

/// Whether only a remark and an "or" stand between two ids, as in `S1 (the cache) or S2`.
fn continues_list(between: &str) -> bool {
    let joint = between.rsplit(')').next().unwrap_or_default();
    words(joint).iter().all(|word| matches!(word.as_str(), "or" | "nor" | "and"))
}

/// What a sentence says after an id, up to the next id.
struct Predicate<'t> {
    text: &'t str,
    ends_sentence: bool,
}

impl Predicate<'_> {
    /// `labelled_claim` is that of a label before the id, as in `Fixed: S1`.
    fn claim(&self, labelled_claim: Option<Claim>) -> Option<Claim> {
        if vocabulary::denies_fix(self.text) {
            return Some(Claim::Open);
        }
        let mut words = phrase(self.text);
        if self.is_unclear(&words) {
            return Some(Claim::Unclear);
        }
        let claim = self.status().or(labelled_claim)?;
        let closes = claim.closes();
        if (closes && doubt::admits_no_check(&words))
            || vocabulary::is_unsettled_by(claim, self.text)
        {
            return Some(Claim::Unclear);
        }
        if vocabulary::is_hedged(&words) {
            return None;
        }
        // In "S1 is fixed but S2 is not", the "but" belongs to the next clause.
        if !self.ends_sentence {
            words.pop();
        }
        if vocabulary::has_reservation(&words) { Some(Claim::Open) } else { Some(claim) }
    }

    fn is_unclear(&self, words: &[String]) -> bool {
        let text = without_leading_remark(self.text);
        let ending = text.rsplit_once(" - ").or_else(|| text.rsplit_once(['—', '→', ':']));
        doubt::opens_with_doubt(text)
            || vocabulary::hedges_closing(words)
            || ending.is_some_and(|(_, ending)| doubt::opens_with_admission(ending))
    }

    fn status(&self) -> Option<Claim> {
        let text = without_leading_remark(self.text);
        if self.ends_sentence
            && let Some(claim) = status_set_apart(text)
        {
            return Some(claim);
        }
        status_in_first_words(text)
    }
}

/// Skips the brackets of `(the cache) deferred`, and opens those of `(fixed)`.
fn without_leading_remark(predicate: &str) -> &str {
    let Some(opened) = predicate.trim_start().strip_prefix('(') else { return predicate };
    match opened.split_once(')') {
        Some((inside, after)) if words(after).is_empty() => inside,
        Some((_, after)) => after,
        None => predicate,
    }
}

/// The status that a dash, an arrow or a colon sets apart after a title.
fn status_set_apart(predicate: &str) -> Option<Claim> {
    let (_, ending) =
        predicate.rsplit_once(" - ").or_else(|| predicate.rsplit_once(['—', '→', ':']))?;
    if words(ending).len() > 3 {
        return None;
    }
    vocabulary::claim(ending, Tense::Unknown)
}

fn status_in_first_words(predicate: &str) -> Option<Claim> {
    let mut opening = phrase(predicate);
    let linking = opening.iter().take_while(|word| LINKING_WORDS.contains(&word.as_str())).count();
    if linking == 0 && is_title(predicate) {
        return None;
    }
    opening.truncate(linking + 1);
    // Cut short, "unknown fields are dropped" would read as the answer "unknown".
    vocabulary::claim(&opening.join(" "), Tense::Unknown).filter(|&claim| claim != Claim::Unclear)
}

/// After a colon comes a title, as in "S1: Fixed buffer overflows", unless the status stands alone.
fn is_title(predicate: &str) -> bool {
    let first_clause = predicate.split([',', '.', '(', '-']).next().unwrap_or_default();
    predicate.trim_start().starts_with([':', '-']) && words(first_clause).len() > 2
}
