//! An object that declares what became of an earlier finding. Its shape is an id beside a status.

use serde_json::Value;

use super::fields::{Field, Fields};
use super::{entry_keys, value};
use crate::intake::declarations::{claim_in_capitals, leading_ids};
use crate::intake::vocabulary::{self, Tense, WordList, doubt, words};
use crate::model::Claim;

/// A text with no spaces is taken whole as an id, up to this length.
const MAX_SLUG_BYTES: usize = 80;

const IDS_OF_OTHER_THINGS: WordList = &["ruleid", "checkid", "sessionid", "commitid"];

/// What an object's own fields say of the finding.
pub enum EntryStatus {
    Unstated,
    /// A status in words that the tables do not know.
    Unclear(String),
    Stated(StatedClaim),
}

pub struct StatedClaim {
    pub claim: Claim,
    /// The status as written. It is empty where a flag or a title made the claim.
    pub wording: String,
}

impl StatedClaim {
    fn without_wording(claim: Claim) -> Self {
        Self { claim, wording: String::new() }
    }
}

/// The earlier finding that an object is about.
pub fn reference(fields: &Fields) -> Option<String> {
    if let Some(ids) = fields.find(entry_keys::REFERENCE, ids_in) {
        return Some(ids);
    }
    for field in fields.iter() {
        let ends_in_id = words(field.key).last().is_some_and(|word| word == "id");
        if ends_in_id
            && !field.is_named(IDS_OF_OTHER_THINGS)
            && let Some(ids) = ids_in(field.value)
        {
            return Some(ids);
        }
    }
    None
}

fn ids_in(field: &Value) -> Option<String> {
    let text = value::scalar(field).or_else(|| value::prose(field))?.replace('\n', ", ");
    if text.len() <= MAX_SLUG_BYTES && !text.contains(' ') {
        return Some(text);
    }
    Some(leading_ids(&text)?.ids.to_owned())
}

/// The agent's words about the finding, led by its status.
pub fn note(fields: &Fields, status: &str) -> String {
    match fields.find(entry_keys::NOTE, value::prose) {
        Some(note) if status.is_empty() || note == status => note,
        Some(note) => format!("{status}: {note}"),
        None => status.to_owned(),
    }
}

/// `is_described` tells that the object has a finding's own words or severity, and not only an id.
pub fn read(fields: &Fields, tense: Tense, is_described: bool) -> EntryStatus {
    let status = as_written(fields, tense);
    let says_fixed = matches!(&status, EntryStatus::Stated(stated) if stated.claim == Claim::Fixed);
    if says_fixed && tense != Tense::Past && offers_upgrade(fields, is_described) {
        return EntryStatus::Unstated;
    }
    status
}

/// Whether a note takes the ground from a claim, as "could not verify" does from "fixed".
pub fn is_unsettled_by_note(fields: &Fields, claim: Claim) -> bool {
    fields.any(entry_keys::REASON, |note| {
        note.as_str().is_some_and(|note| vocabulary::is_unsettled_by(claim, note))
    })
}

/// Whether an object has only an id, a status, and reasons under these names.
pub fn is_bare_answer(fields: &Fields, reasons: WordList) -> bool {
    let tables = [entry_keys::REFERENCE, entry_keys::STATUS, reasons];
    let is_part_of_answer = |field: &Field| {
        value::is_blank(field.value) || tables.iter().any(|names| field.is_named(names))
    };
    fields.iter().all(is_part_of_answer) && reference(fields).is_some()
}

/// To a scanner of dependencies, "fixed" means that there is a version to upgrade to.
fn offers_upgrade(fields: &Fields, is_described: bool) -> bool {
    fields.has(&["fixedversion"]) || (is_described && fields.has(&["fixedin"]))
}

fn as_written(fields: &Fields, tense: Tense) -> EntryStatus {
    let stated = claim_in_status_fields(fields, tense);
    // Beside "cannot verify", `"verified": false` says the same again and denies nothing.
    let is_unclear = stated.as_ref().is_some_and(|stated| stated.claim == Claim::Unclear);
    if says_still_there(fields) || (!is_unclear && denies_fix(fields, tense, stated.is_some())) {
        let wording = stated.map(|stated| stated.wording).unwrap_or_default();
        return EntryStatus::Stated(StatedClaim { claim: Claim::Open, wording });
    }
    if let Some(stated) = stated.or_else(|| claim_in_flags(fields, tense)) {
        return EntryStatus::Stated(stated);
    }
    if let Some(wording) = fields.find(&["status"], value::scalar) {
        return EntryStatus::Unclear(wording);
    }
    match claim_in_other_fields(fields, tense) {
        Some(stated) => EntryStatus::Stated(stated),
        None => EntryStatus::Unstated,
    }
}

fn claim_in_status_fields(fields: &Fields, tense: Tense) -> Option<StatedClaim> {
    fields
        .find(&["status"], |status| read_claim(status, tense))
        .or_else(|| fields.find(entry_keys::STATUS, |status| read_bare_claim(status, tense)))
        .or_else(|| claim_in_latest_status(fields, tense))
        .or_else(|| fields.find(entry_keys::IS_FIXED, |flag| read_unclear_flag(flag, tense)))
}

/// `"fixed": "unknown"`.
fn read_unclear_flag(flag: &Value, tense: Tense) -> Option<StatedClaim> {
    read_claim(flag, tense).filter(|stated| stated.claim == Claim::Unclear)
}

fn read_claim(status: &Value, tense: Tense) -> Option<StatedClaim> {
    let wording = status.as_str()?;
    let claim = vocabulary::claim(wording, tense)?;
    Some(StatedClaim { claim, wording: wording.to_owned() })
}

/// Of a new finding, `resolution` and `result` are mostly prose: "Fixed-size buffers avoid this".
fn read_bare_claim(status: &Value, tense: Tense) -> Option<StatedClaim> {
    let stated = read_claim(status, tense)?;
    let is_bare = words(&stated.wording).len() <= 2 || doubt::opens_with_doubt(&stated.wording);
    if tense == Tense::Past || is_bare { Some(stated) } else { None }
}

/// Of `round_1_status`, `round_2_status` and their like, the last is the current one.
fn claim_in_latest_status(fields: &Fields, tense: Tense) -> Option<StatedClaim> {
    let mut latest = None;
    for field in fields.iter() {
        let name = &field.name;
        let is_earlier = name.starts_with("orig") || name.starts_with("prev");
        let is_current = name.starts_with("round") || (tense == Tense::Past && !is_earlier);
        if is_current
            && name.ends_with("status")
            && let Some(stated) = read_claim(field.value, tense)
        {
            latest = Some(stated);
        }
    }
    latest
}

/// Whether a flag says that the finding is not fixed, which outweighs any status.
fn says_still_there(fields: &Fields) -> bool {
    flag(fields, entry_keys::IS_FIXED) == Some(false)
        || flag(fields, &["stillpresent", "stillopen", "stillapplies"]) == Some(true)
}

/// Whether a flag or a note says that the fix did not pass a check.
fn denies_fix(fields: &Fields, tense: Tense, has_status: bool) -> bool {
    let is_past = tense == Tense::Past;
    if (is_past || has_status) && flag(fields, &["verified", "passed"]) == Some(false) {
        return true;
    }
    is_past && !has_status && fields.any(entry_keys::NOTE_ON_FIX, is_denial_of_fix)
}

fn is_denial_of_fix(note: &Value) -> bool {
    note.as_str().is_some_and(vocabulary::denies_fix)
}

fn flag(fields: &Fields, names: WordList) -> Option<bool> {
    fields.find(names, value::boolean)
}

fn claim_in_flags(fields: &Fields, tense: Tense) -> Option<StatedClaim> {
    let mut is_fixed = flag(fields, entry_keys::IS_FIXED);
    // Of a new finding, `verified` means that it is real.
    if is_fixed.is_none() && tense == Tense::Past {
        is_fixed = flag(fields, &["verified"]);
    }
    let claim = if is_fixed? { Claim::Fixed } else { Claim::Open };
    Some(StatedClaim::without_wording(claim))
}

/// `"severity": "resolved"`, or a status in capitals in the title or a note.
fn claim_in_other_fields(fields: &Fields, tense: Tense) -> Option<StatedClaim> {
    let in_severity = fields.find(&["severity"], |severity| {
        read_claim(severity, tense).filter(|stated| stated.claim.closes())
    });
    let stated = in_severity.or_else(|| fields.find(&["title"], read_claim_in_capitals));
    if stated.is_none() && tense == Tense::Past {
        return fields.find(entry_keys::NOTE, read_claim_in_capitals);
    }
    stated
}

fn read_claim_in_capitals(text: &Value) -> Option<StatedClaim> {
    claim_in_capitals(text.as_str()?).map(StatedClaim::without_wording)
}
