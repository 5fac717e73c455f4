//! The one spelling of each kind of name.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;

use super::Limits;
use crate::text::quote;

pub const SHORT_ID_DIGITS: usize = 8;

/// Trims a name, and refuses what could not be shown or put in a URL.
pub fn plain(kind: &str, text: &str, limits: &Limits) -> Result<String, String> {
    let name: String = text.trim().nfc().collect();
    if name.len() > limits.name_bytes {
        Err(format!("the {kind} name is over the limit of {} bytes", limits.name_bytes))
    } else if name.chars().all(|c| c == '.') && name.len() < 3 {
        Err(format!("the {kind} name may not be empty, \".\" or \"..\""))
    } else if name.chars().any(char::is_control) {
        Err(format!("the {kind} name {} holds a control character", quote(&name)))
    } else {
        Ok(name)
    }
}

/// For a name that a client puts into an address. An empty one or `..` would make the address of
/// another route. How long a name may be is left to the server.
pub fn in_address(text: &str) -> Result<String, String> {
    plain("given", text, &Limits { name_bytes: usize::MAX, ..Limits::DEFAULT })
}

pub fn project(text: &str, limits: &Limits) -> Result<String, String> {
    plain("project", text, limits)
}

/// `PR-38`, `pr-38` and `#38` all mean `38`.
pub fn review(text: &str, limits: &Limits) -> Result<String, String> {
    let name = plain("review", text, limits)?;
    let lower = name.to_ascii_lowercase();
    match lower.strip_prefix("pr-").or_else(|| lower.strip_prefix('#')) {
        Some(digits) if is_number(digits) => Ok(digits.to_owned()),
        _ => Ok(name),
    }
}

/// `Ada (Security)` is `ada`.
pub fn agent(text: &str, limits: &Limits) -> Result<String, String> {
    let mut name = text.trim();
    while let Some(unclosed) = name.strip_suffix(')')
        && let Some((before, _)) = unclosed.rsplit_once('(')
    {
        if before.trim().is_empty() {
            break;
        }
        name = before.trim_end();
    }
    plain("agent", &name.to_lowercase(), limits)
}

/// Categories are served as written and compared in this form.
pub fn fold_category(category: &str) -> String {
    category.trim().to_lowercase()
}

/// Two spellings name one commit where the shorter, of at least 7 characters, begins the longer.
pub fn same_commit(a: &str, b: &str) -> bool {
    let shared = a.len().min(b.len());
    (shared >= 7 || a.len() == b.len())
        && a.as_bytes()[..shared].eq_ignore_ascii_case(&b.as_bytes()[..shared])
}

/// Whether a commit is named by all the digits of its SHA-1 or SHA-256.
pub fn is_whole_hash(commit: &str) -> bool {
    matches!(commit.len(), 40 | 64) && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `SEC-001`, `sec_001` and `#sec-001` are one local id.
pub fn fold_local_id(id: &str) -> String {
    if id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return id.to_ascii_lowercase();
    }
    let mut folded = String::new();
    let mut separated = false;
    for c in id.chars() {
        if c.is_alphanumeric() {
            // A separator between two digits is kept, as `R2-1` is not `R21`.
            if separated
                && c.is_ascii_digit()
                && folded.ends_with(|last: char| last.is_ascii_digit())
            {
                folded.push('-');
            }
            folded.extend(c.to_lowercase());
        }
        separated = !c.is_alphanumeric();
    }
    folded
}

/// The ids in `R1/Q1` or `S1, S2 and S3`.
pub fn ids_in(reference: &str) -> impl Iterator<Item = &str> {
    reference.split([' ', ',', '/', '+', '&']).filter(|id| !id.is_empty() && *id != "and")
}

/// Ids of one time begin alike, so the short form of an id is its end.
pub fn short_id(id: Uuid) -> String {
    let digits = id.simple().to_string();
    digits[digits.len() - SHORT_ID_DIGITS..].to_owned()
}

/// The UUIDs that a text mentions.
pub fn uuids_in(text: &str) -> impl Iterator<Item = Uuid> {
    const PATTERN: &str = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
    static UUID: LazyLock<Regex> = LazyLock::new(|| Regex::new(PATTERN).expect("a valid pattern"));
    UUID.find_iter(text).filter_map(|found| found.as_str().parse().ok())
}
