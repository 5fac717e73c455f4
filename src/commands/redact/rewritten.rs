//! Learns how intake spelled a secret in a result's rows, which need not be as the body spells it.
//!
//! Intake decodes URIs, turns backslashes in paths, escapes keys in pointers, and more. So the body
//! is read twice, as it is and with a stand-in for the secret. Whatever the first reading has where
//! the second has the stand-in is a spelling of the secret.

use std::collections::BTreeSet;

use encoding_rs::Encoding;
use serde_json::{Map, Value};

use super::Secret;
use crate::intake::{self, Options, Reading, decode};
use crate::model::{AgentResult, Limits, Validation};

/// Intake rewrites neither. The first can stand for a JSON number, and the second for a sentence.
const STAND_INS: [&str; 2] = ["9081726354453627", "qzjx 9081726354453627 qzjx"];

impl Secret {
    /// The other spellings that a result's rows may hold. `None` where they cannot be told, because
    /// the body does not read as the same findings without the secret.
    pub fn spellings_in_rows(
        &self,
        result: &AgentResult,
        body: &[u8],
        limits: &Limits,
    ) -> Option<Vec<String>> {
        // Without the secret's bytes, the detector might guess another encoding.
        let encoding = decode::text(body).encoding;
        let Some(before) = read(body, encoding, limits) else {
            // Only a failed run is stored from a body that intake refuses, and with nothing of it.
            return if result.failed() { Some(Vec::new()) } else { None };
        };
        for stand_in in STAND_INS {
            let secret = self.with_mark(stand_in);
            if let Some(erased) = secret.erase_in_document(body)
                && let Some(after) = read(&erased, encoding, limits)
                && after.format == before.format
                && after.entries.len() == before.entries.len()
                && after.statements.len() == before.statements.len()
            {
                return Some(compare(secret, &before, &after));
            }
        }
        None
    }
}

fn read(body: &[u8], encoding: &'static Encoding, limits: &Limits) -> Option<Reading> {
    let options = Options { limits, ..Options::new(Validation::Salvage) };
    intake::read(encoding.decode(body).0.as_bytes(), &options).ok()
}

fn compare(mut secret: Secret, before: &Reading, after: &Reading) -> Vec<String> {
    let mut spellings = Vec::new();
    let later_fields = fields(after);
    for field in fields(before) {
        if !is_explained(&secret, &field, &later_fields) {
            // A field that changed in any other way came from the secret, and goes whole.
            let spelling = spelling_in(&field, &later_fields, secret.mark()).unwrap_or(&field);
            secret.add_spelling(spelling);
            spellings.push(spelling.to_owned());
        }
    }
    // A message may merely be gone, as the stand-in gives no cause for it.
    let later_messages = messages(after);
    for message in messages(before) {
        if !is_explained(&secret, &message, &later_messages)
            && let Some(spelling) = spelling_in(&message, &later_messages, secret.mark())
        {
            secret.add_spelling(spelling);
            spellings.push(spelling.to_owned());
        }
    }
    spellings
}

/// Whether the text is unchanged, or the known spellings account for its change.
fn is_explained(secret: &Secret, text: &str, later_texts: &BTreeSet<String>) -> bool {
    let mut erased = text.to_owned();
    secret.erase(&mut erased);
    later_texts.contains(text) || later_texts.contains(&erased)
}

/// The shortest part of `text` that, put for the stand-in, turns one of the later texts into it.
fn spelling_in<'t>(
    text: &'t str,
    later_texts: &BTreeSet<String>,
    stand_in: &str,
) -> Option<&'t str> {
    let spelling_against = |later: &String| {
        let start = later.find(stand_in)?;
        let count = later.matches(stand_in).count();
        let length = (text.len() + count * stand_in.len()).checked_sub(later.len())? / count;
        let spelling = text.get(start..start + length)?;
        if later.replace(stand_in, spelling) == text { Some(spelling) } else { None }
    };
    later_texts.iter().filter_map(spelling_against).min_by_key(|spelling| spelling.len())
}

/// Every text that is stored from the agent's own words.
fn fields(reading: &Reading) -> BTreeSet<String> {
    let mut texts = BTreeSet::new();
    for entry in &reading.entries {
        texts.extend([&entry.pointer, &entry.category, &entry.file].map(String::clone));
        texts
            .extend([&entry.title, &entry.description, &entry.suggestion].map(ToString::to_string));
        texts.extend([&entry.local_id, &entry.scope, &entry.verify].into_iter().flatten().cloned());
        collect_from_object(&entry.extra, &mut texts);
    }
    for statement in &reading.statements {
        let own = [&statement.pointer, &statement.reference, &statement.note];
        texts.extend(own.map(String::clone));
    }
    let metadata = &reading.metadata;
    let own = [&metadata.title, &metadata.summary, &metadata.commit, &metadata.model];
    texts.extend(own.into_iter().flatten().cloned());
    texts
}

/// Every text in which intake may quote the body.
fn messages(reading: &Reading) -> BTreeSet<String> {
    let mut texts = BTreeSet::from_iter(reading.failure.clone());
    for warning in &reading.warnings {
        texts.extend([warning.pointer.clone(), warning.message.clone()]);
    }
    texts
}

fn collect_from_object(object: &Map<String, Value>, texts: &mut BTreeSet<String>) {
    for (key, value) in object {
        texts.insert(key.clone());
        collect_from_json(value, texts);
    }
}

fn collect_from_json(value: &Value, texts: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => {
            texts.insert(text.clone());
        }
        Value::Array(items) => {
            for item in items {
                collect_from_json(item, texts);
            }
        }
        Value::Object(object) => collect_from_object(object, texts),
        _ => {}
    }
}
