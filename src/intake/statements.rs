//! Declarations about earlier findings, known by their shape: an id beside a status.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::fields::{self, Fields};
use super::{names, vocabulary};
use crate::model::Claim;
use crate::text::prefix;

const UUID: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
const LOCAL_ID: &str =
    "[A-Za-z]{1,12}(?:-[A-Za-z]{1,12}){0,2}-?[0-9]{1,4}(?:-[A-Za-z]{0,3}[0-9]{1,4}){0,2}";

/// `SHA1` and `UTF-8` have the shape of an id.
const STANDARDS: &[&str] =
    &["sha", "md", "utf", "http", "tls", "ssl", "ipv", "aes", "rc", "base", "oauth", "rfc", "iso"];

/// One id, or several: `R1/Q1`, `S1, S2 and S3`.
static IDS: LazyLock<Regex> = LazyLock::new(|| {
    let id = format!(r"(?:{UUID}|{LOCAL_ID})");
    Regex::new(&format!(r"(?-u)\b{id}(?:(?: ?[/,+&] ?|,? and ){id})*")).expect("a valid pattern")
});

/// The ids that open a text or a key, and the rest of it. `round1` and `r1_fixes` name a round, not a finding.
pub fn leading_ids(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let ids = IDS.find(prefix(text, 512)).filter(|found| found.start() == 0)?;
    let (ids, rest) = text.split_at(ids.end());
    let next = fields::words(prefix(rest, 24));
    let is_plural =
        matches!(next.first().map(String::as_str), Some("fixes" | "issues" | "findings"));
    let names_round =
        ids.to_ascii_lowercase().starts_with("round") || (ids.starts_with(['r', 'R']) && is_plural);
    let letters = &ids[..ids.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(0)];
    let is_standard = STANDARDS.iter().any(|name| name.eq_ignore_ascii_case(letters));
    (!names_round && !is_standard && !rest.starts_with(char::is_alphanumeric))
        .then_some((ids, rest))
}

/// The earlier finding that an object is about.
pub fn reference(fields: &Fields) -> Option<String> {
    let ids_in = |value: &Value| {
        let text = fields::scalar(value).or_else(|| fields::prose(value))?.replace('\n', ", ");
        let is_slug = text.len() <= 80 && !text.contains(' ');
        if is_slug { Some(text) } else { leading_ids(&text).map(|(ids, _)| ids.to_owned()) }
    };
    let ending_in_id = || {
        let named = fields
            .iter()
            .filter(|field| fields::words(field.key).last().is_some_and(|word| word == "id"));
        named
            .filter(|field| !["ruleid", "checkid", "sessionid", "commitid"].contains(&&*field.name))
            .find_map(|field| ids_in(field.value))
    };
    fields.find(names::REFERENCE, ids_in).or_else(ending_in_id)
}

/// What an object's own fields say of the finding.
pub enum Standing {
    Unstated,
    /// A status in words that the tables do not know.
    Unclear(String),
    Stated(Claim, String),
}

/// `is_described` tells that the object has a finding's own words or severity, and not only an id.
pub fn standing(fields: &Fields, of_the_past: bool, is_described: bool) -> Standing {
    // To a scanner of dependencies, "fixed" means that there is a version to upgrade to.
    let names_upgrade = || {
        fields.find(&["fixedversion"], Some).is_some()
            || (is_described && fields.find(&["fixedin"], Some).is_some())
    };
    match as_written(fields, of_the_past) {
        Standing::Stated(Claim::Fixed, _) if !of_the_past && names_upgrade() => Standing::Unstated,
        standing => standing,
    }
}

fn as_written(fields: &Fields, of_the_past: bool) -> Standing {
    let stated = |value: &Value| {
        value
            .as_str()
            .and_then(|text| Some((vocabulary::claim(text, of_the_past)?, text.to_owned())))
    };
    // Of a new finding, `resolution` and `result` are mostly prose: "Fixed-size buffers avoid this".
    let bare = |value: &Value| {
        stated(value).filter(|(_, text)| of_the_past || fields::words(text).len() <= 2)
    };
    let suffixed = || {
        let is_current = |name: &str| {
            let is_earlier = name.starts_with("orig") || name.starts_with("prev");
            name.ends_with("status") && ((of_the_past && !is_earlier) || name.starts_with("round"))
        };
        fields
            .iter()
            .filter(|field| is_current(&field.name))
            .filter_map(|field| stated(field.value))
            .last()
    };
    let flagged = |names| {
        fields
            .find(names, fields::boolean)
            .map(|done| if done { Claim::Fixed } else { Claim::Open })
    };
    let said = fields
        .find(&names::STATUS[..1], stated)
        .or_else(|| fields.find(names::STATUS, bare))
        .or_else(suffixed);
    let is_denied = flagged(names::IS_FIXED) == Some(Claim::Open)
        || fields.find(&["stillpresent", "stillopen", "stillapplies"], fields::boolean)
            == Some(true)
        || ((of_the_past || said.is_some())
            && flagged(&["verified", "passed"]) == Some(Claim::Open))
        || (of_the_past
            && said.is_none()
            && fields
                .find(&names::NOTE[..4], |note| {
                    note.as_str().filter(|note| vocabulary::denies_fix(note))
                })
                .is_some());
    if is_denied {
        return Standing::Stated(Claim::Open, said.map(|(_, word)| word).unwrap_or_default());
    }
    if let Some((claim, word)) = said {
        return Standing::Stated(claim, word);
    }
    if let Some(claim) =
        flagged(names::IS_FIXED).or_else(|| flagged(&["verified"]).filter(|_| of_the_past))
    {
        return Standing::Stated(claim, String::new());
    }
    if let Some(word) = fields.find(&names::STATUS[..1], fields::scalar) {
        return Standing::Unclear(word);
    }
    let closed = |value: &Value| stated(value).filter(|(claim, _)| *claim != Claim::Open);
    let shouted =
        |value: &Value| shouted_claim(value.as_str()?).map(|claim| (claim, String::new()));
    let in_note = || fields.find(names::NOTE, shouted).filter(|_| of_the_past);
    let found = fields
        .find(&names::SEVERITY[..1], closed)
        .or_else(|| fields.find(&["title"], shouted))
        .or_else(in_note);
    found.map_or(Standing::Unstated, |(claim, word)| Standing::Stated(claim, word))
}

/// A status set apart in capitals: `[FIXED] …`, `… - NOT FIXED`, `DEFERRED: …`.
fn shouted_claim(text: &str) -> Option<Claim> {
    static SET_APART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^\W*([A-Z][A-Z _]{3,30})(?:[\]):.]| - )|(?:[\[(]| - |: )([A-Z][A-Z _]{3,30})\W*$",
        )
        .expect("a valid pattern")
    });
    let found = SET_APART.captures(prefix(text, 512))?;
    vocabulary::claim(found.get(1).or(found.get(2))?.as_str(), false)
}

/// The agent's words about it, led by its status.
pub fn note(fields: &Fields, status: &str) -> String {
    match fields.find(names::NOTE, fields::prose) {
        Some(note) if status.is_empty() || note == status => note,
        Some(note) => format!("{status}: {note}"),
        None => status.to_owned(),
    }
}

/// The round that a name such as `round_1_fixes` or `r2_id` points at.
pub fn round_named(words: &[String]) -> Option<u32> {
    words
        .windows(2)
        .find(|pair| pair[0] == "round" || pair[0] == "r")
        .and_then(|pair| pair[1].parse().ok())
}

/// A declaration in a sentence.
pub struct Said<'t> {
    pub ids: &'t str,
    pub claim: Claim,
    pub clause: &'t str,
}

/// Reads `S1 is fixed`, `R2 (the cache) deferred` and `Fixed: S1, S2`, and nothing that is hedged or wished for.
pub fn in_prose(text: &str) -> impl Iterator<Item = Said<'_>> {
    let sentences = text.split(['\n', ';']).flat_map(|line| line.split(". "));
    sentences
        .filter(|sentence| sentence.len() <= 512 && sentence.contains(|c: char| c.is_ascii_digit()))
        .flat_map(in_sentence)
}

fn in_sentence(sentence: &str) -> Vec<Said<'_>> {
    let mentions: Vec<_> = IDS
        .find_iter(sentence)
        .filter(|ids| leading_ids(&sentence[ids.start()..]).is_some())
        .collect();
    let Some(first) = mentions.first().filter(|_| !sentence.contains('?')) else {
        return Vec::new();
    };
    let opening = vocabulary::phrase(&sentence[..first.start()]);
    if vocabulary::is_doubted(&opening) {
        return Vec::new();
    }
    let labelled = (opening.len() <= 2 && mentions.len() == 1)
        .then(|| vocabulary::claim(&sentence[..first.start()], false))
        .flatten();
    let mut said = Vec::new();
    for (at, ids) in mentions.iter().enumerate() {
        let is_last = at + 1 == mentions.len();
        let predicate =
            &sentence[ids.end()..mentions.get(at + 1).map_or(sentence.len(), |next| next.start())];
        let words = vocabulary::phrase(predicate);
        // In "S1 is fixed but S2 is not", the "but" belongs to the next clause.
        let own = &words[..words.len().saturating_sub(usize::from(!is_last))];
        let claim = predicate_claim(predicate, is_last)
            .or(labelled)
            .filter(|_| !vocabulary::is_hedged(&words));
        let stays_open = vocabulary::denies_fix(predicate)
            || (claim.is_some() && vocabulary::has_reservation(own));
        let claim = if stays_open { Some(Claim::Open) } else { claim };
        said.extend(claim.map(|claim| Said { ids: ids.as_str(), claim, clause: sentence.trim() }));
    }
    said
}

/// The status in the few words that follow an id, or that a dash sets apart after its title.
fn predicate_claim(predicate: &str, is_last: bool) -> Option<Claim> {
    const LINKING: &[&str] = &[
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
    let bare =
        match predicate.trim_start().strip_prefix('(').and_then(|inside| inside.split_once(')')) {
            Some((inside, after)) if fields::words(after).is_empty() => inside,
            Some((_, after)) => after,
            None => predicate,
        };
    let words = vocabulary::phrase(bare);
    let linking = words.iter().take_while(|word| LINKING.contains(&word.as_str())).count();
    let direct = vocabulary::claim(&words[..words.len().min(linking + 1)].join(" "), false);
    // After a colon comes a title, as in "S1: Fixed buffer overflows", unless the status stands alone.
    let is_title = linking == 0
        && bare.trim_start().starts_with([':', '-'])
        && bare
            .split([',', '.', '(', '-'])
            .next()
            .is_some_and(|start| fields::words(start).len() > 2);
    let set_apart = || {
        let (_, last) = bare
            .rsplit_once(" - ")
            .or_else(|| bare.rsplit_once(['—', '→', ':']))
            .filter(|_| is_last)?;
        vocabulary::claim(last, false).filter(|_| fields::words(last).len() <= 3)
    };
    set_apart().or(direct.filter(|_| !is_title))
}
