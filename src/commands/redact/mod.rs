//! Erases a text, such as a leaked secret, from everything that people and agents wrote.
//!
//! A new field that holds somebody's words must be added here, or a secret will survive in it.

mod documents;
mod lines;
mod rewritten;
mod secret;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

pub use self::secret::Secret;
use super::{Context, Draft, Workings};
use crate::model::{
    AgentResult, Diff, DocumentId, Entry, EventType, NewEvent, Note, Plan, Project, Round,
    Settings, Statement, Suppression,
};

/// `new_hashes` are the SHA-256s of the documents that have been rewritten.
pub fn redact_review(
    draft: &mut Draft,
    secret: &Secret,
    new_hashes: &FxHashMap<DocumentId, String>,
    reason: Option<&str>,
    context: &Context,
) {
    let review = &mut draft.review;
    secret.erase_all(&mut review.header.title);
    secret.erase_all(&mut review.header.url);
    secret.erase_all(&mut review.header.author);
    if let Some(merge) = &mut review.header.merge {
        secret.erase_all(&mut merge.commit);
        secret.erase_all(merge.overridden.iter_mut().map(|decision| &mut decision.reason));
    }
    // Hashes of what people wrote could confirm a guess at the secret. Equal diffs stay equal.
    review.header.receipts = None;
    let salt = (context.new_uuid)();
    review.rounds.rewrite(|round| {
        erase_in_round(secret, round);
        if let Some(Diff { document: Some(document), content_hash: Some(hash), .. }) =
            &mut round.diff
            && new_hashes.contains_key(document)
        {
            *hash = hex::encode(Sha256::digest(format!("{salt}{hash}")));
        }
    });
    review.results.rewrite(|result| {
        erase_in_result(secret, result);
        if let Some(hash) = new_hashes.get(&result.raw) {
            result.sha256.clone_from(hash);
        }
    });
    review.occurrences.rewrite_entries(|entry| erase_in_entry(secret, entry));
    review.declarations.rewrite(|declaration| {
        erase_in_statement(secret, &mut declaration.statement);
    });
    review.findings.rewrite(|finding| {
        secret.erase_all([&mut finding.file, &mut finding.category]);
        secret.erase_in_lower_case(&mut finding.category);
    });
    review.actions.rewrite(|action| secret.erase_all(&mut action.comment));
    draft.workings = Workings::default();
    draft.finish(EventType::TextRedacted, note_with(reason), context);
}

pub fn redact_project(
    project: &mut Project,
    secret: &Secret,
    reason: Option<&str>,
    actor: &str,
) -> NewEvent {
    erase_in_settings(secret, &mut project.settings);
    erase_in_suppressions(secret, &mut project.suppressions);
    NewEvent::new(EventType::TextRedacted, actor, note_with(reason))
}

pub fn redact_note(note: &mut Note, secret: &Secret) {
    secret.erase_all(&mut note.reason);
    secret.erase_all(&mut note.comment);
    for reason in note.reasons.values_mut().flatten() {
        secret.erase(&mut reason.message);
    }
    for value in note.details.values_mut() {
        erase_in_json(secret, value);
    }
    if let Some(plan) = &mut note.previous_plan {
        erase_in_plan(secret, plan);
    }
    if let Some(decision) = &mut note.previous_override {
        secret.erase(&mut decision.reason);
    }
    if let Some(diff) = &mut note.previous_diff {
        erase_in_diff(secret, diff);
    }
}

fn note_with(reason: Option<&str>) -> Note {
    Note { reason: reason.map(str::to_owned), ..Note::default() }
}

fn erase_in_settings(secret: &Secret, settings: &mut Settings) {
    secret.erase_all([
        &mut settings.footer,
        &mut settings.extensions,
        &mut settings.risk_patterns,
        &mut settings.prompts_dir,
        &mut settings.rules_dir,
        &mut settings.project_brief_file,
    ]);
}

fn erase_in_suppressions(secret: &Secret, rules: &mut [Suppression]) {
    for rule in rules {
        secret.erase_all(&mut rule.comment);
        secret.erase_all(&mut rule.path);
        secret.erase_all(&mut rule.category);
    }
}

fn erase_in_round(secret: &Secret, round: &mut Round) {
    secret.erase_all(&mut round.commit);
    erase_in_plan(secret, &mut round.plan);
    erase_in_settings(secret, &mut round.settings);
    erase_in_suppressions(secret, &mut round.suppressions);
    if let Some(diff) = &mut round.diff {
        erase_in_diff(secret, diff);
    }
    if let Some(decision) = &mut round.overridden {
        secret.erase(&mut decision.reason);
    }
}

fn erase_in_plan(secret: &Secret, plan: &mut Plan) {
    secret.erase_all(&mut plan.base_branch);
    if let Some(files) = &mut plan.files {
        secret.erase_all(files);
    }
    for files in plan.assignments.values_mut() {
        secret.erase_all(files);
    }
}

fn erase_in_diff(secret: &Secret, diff: &mut Diff) {
    for file in &mut diff.files {
        secret.erase(&mut file.path);
        secret.erase_all(&mut file.renamed_from);
    }
    // A file is found by binary search, and a changed path may sort elsewhere.
    diff.files.sort_by(|a, b| a.path.cmp(&b.path));
}

fn erase_in_result(secret: &Secret, result: &mut AgentResult) {
    secret.erase_all(&mut result.summary);
    secret.erase_all(&mut result.error);
    secret.erase_all(&mut result.commit);
    secret.erase_all(&mut result.model);
    if let Some(retraction) = &mut result.retraction {
        secret.erase(&mut retraction.reason);
    }
    for warning in &mut result.warnings {
        secret.erase_all([&mut warning.pointer, &mut warning.message]);
    }
}

fn erase_in_entry(secret: &Secret, entry: &mut Entry) {
    secret.erase_all([&mut entry.pointer, &mut entry.category, &mut entry.file]);
    for shared in [&mut entry.title, &mut entry.description, &mut entry.suggestion] {
        let mut text = shared.to_string();
        secret.erase(&mut text);
        *shared = text.into();
    }
    secret.erase_all(&mut entry.local_id);
    secret.erase_all(&mut entry.scope);
    secret.erase_all(&mut entry.verify);
    erase_in_object(secret, Arc::make_mut(&mut entry.extra));
}

fn erase_in_statement(secret: &Secret, statement: &mut Statement) {
    secret.erase_all([&mut statement.pointer, &mut statement.reference, &mut statement.note]);
}

fn erase_in_json(secret: &Secret, value: &mut Value) {
    match value {
        Value::String(text) => secret.erase(text),
        Value::Number(number) if secret.occurs_in(&number.to_string()) => {
            *value = secret::MARK.into();
        }
        Value::Array(items) => {
            for item in items {
                erase_in_json(secret, item);
            }
        }
        Value::Object(object) => erase_in_object(secret, object),
        _ => {}
    }
}

fn erase_in_object(secret: &Secret, object: &mut Map<String, Value>) {
    for (mut key, mut value) in std::mem::take(object) {
        secret.erase(&mut key);
        erase_in_json(secret, &mut value);
        object.insert(key, value);
    }
}
