//! What an object's own shape says that it is: a group, a finding, a passed check or a log line.

use serde_json::Value;

use super::context::Context;
use super::key_meaning::{KeyMeaning, ListKind, bucket_severity};
use super::sentences;
use crate::intake::draft::{EntryDraft, Rating};
use crate::intake::json::fields::{Field, Fields};
use crate::intake::json::{entry_keys, review_keys, value};
use crate::intake::vocabulary::{self, WordList, any_in, fold, list_words};
use crate::model::Severity;

/// How far below the top of a document its main list of findings may lie.
const MAX_MAIN_LIST_DEPTH: usize = 3;

/// The status of an item on a checklist, where it is no problem.
const CHECK_PASSED: WordList = &["pass", "passed", "ok", "na", "mitigated", "prevented", "safe"];

/// Whether a document has a list that is named as one of findings, at or near its top.
pub fn lists_findings(document: &Value) -> bool {
    lists_findings_within(document, MAX_MAIN_LIST_DEPTH)
}

fn lists_findings_within(json: &Value, levels_left: usize) -> bool {
    match json {
        Value::Object(object) => {
            for (key, member) in object {
                // Many a reply has an empty `comments` beside what it really says.
                let is_idle = key == "comments" && value::is_empty_list(member);
                if !is_idle && is_list_of_findings(key, member) {
                    return true;
                }
                if levels_left > 0 && lists_findings_within(member, levels_left - 1) {
                    return true;
                }
            }
            false
        }
        Value::Array(items) if levels_left > 0 => {
            items.iter().any(|item| lists_findings_within(item, levels_left - 1))
        }
        _ => false,
    }
}

/// Whether a member is named as a list of this round's findings.
fn is_list_of_findings(key: &str, member: &Value) -> bool {
    if !value::is_container(member) {
        return false;
    }
    let meaning = KeyMeaning::of(key);
    meaning.list == ListKind::Findings && !meaning.is_past
}

/// Below the top of a document, `messages` are a linter's findings. At the top they are a chat.
fn is_nested_list_of_findings(field: &Field) -> bool {
    let may_list_objects = field.value[0].is_object() || value::is_empty_list(field.value);
    is_list_of_findings(field.key, field.value)
        || (may_list_objects && vocabulary::phrase(field.key) == ["messages"])
}

/// Whether an object has a list of findings of its own, as a review does, or one file's part of it.
pub fn is_group(fields: &Fields, context: &Context) -> bool {
    if context.is_root() {
        fields.iter().any(|field| is_list_of_findings(field.key, field.value))
    } else {
        fields.iter().any(is_nested_list_of_findings)
    }
}

/// An entry may have a list of its own, such as `comments`, and is a finding all the same.
pub fn is_rated_entry(fields: &Fields, context: &Context) -> bool {
    let lists_rated_objects = fields
        .iter()
        .any(|field| value::has(&field.value[0], "severity") && is_nested_list_of_findings(field));
    !context.is_root()
        && !lists_rated_objects
        && fields.find(entry_keys::SEVERITY, value::scalar).is_some()
}

/// Whether a whole document is one finding, as each line of JSON Lines is.
pub fn is_lone_finding(draft: &EntryDraft, fields: &Fields) -> bool {
    if fields.any(&["type"], |word| word.as_str().is_some_and(|word| fold(word) == "finding")) {
        return true;
    }
    let has_line = draft.has_file() && (draft.has_lines() || fields.has(&["location"]));
    let has_severity =
        fields.has(&["severity", "priority"]) || (draft.has_known_severity() && draft.has_file());
    let is_review = fields.has(review_keys::VERDICT) || fields.iter().any(is_named_list_of_objects);
    draft.has_text && (has_line || has_severity) && !is_review
}

/// One finding may have `suggestions`, so they do not count.
fn is_named_list_of_objects(field: &Field) -> bool {
    field.value[0].is_object()
        && field.name != "suggestions"
        && KeyMeaning::of(field.key).list != ListKind::Unnamed
}

/// `{"severity": "INFO", "message": "Starting"}` must not pass for a review with nothing worse.
pub fn is_log_line(draft: &EntryDraft, fields: &Fields) -> bool {
    matches!(draft.rating, Rating::Known { severity: Severity::Info, .. })
        && !draft.has_file()
        && draft.entry.description.is_empty()
        && fields.has(&["message", "msg"])
}

/// A checklist gives the severity that an item would have had.
pub fn is_passed_check(fields: &Fields) -> bool {
    match fields.find(&["status", "result"], Value::as_str) {
        Some(status) => CHECK_PASSED.contains(&fold(status).as_str()),
        None => fields.find(&["passed"], value::boolean) == Some(true),
    }
}

pub fn is_whole_finding(draft: &EntryDraft) -> bool {
    draft.has_known_severity() && draft.has_text && draft.has_file()
}

/// Whether an object about this round is a finding. The less its list says, the more it must have.
pub fn is_finding(draft: &EntryDraft, context: &Context, has_main_list: bool) -> bool {
    let is_rated_or_located = draft.has_rating() || draft.has_file();
    match context.list {
        ListKind::Findings if context.is_item() => draft.has_text || is_rated_or_located,
        ListKind::Findings | ListKind::Advice => {
            let has_text = draft.has_text || !draft.entry.suggestion.is_empty();
            has_text && (context.is_item() || is_rated_or_located)
        }
        ListKind::Praise => is_whole_finding(draft) && draft.is_severe(),
        ListKind::SetAside => false,
        ListKind::Remarks | ListKind::Unnamed => {
            context.is_root() || is_finding_by_shape_alone(draft, context, has_main_list)
        }
    }
}

fn is_finding_by_shape_alone(draft: &EntryDraft, context: &Context, has_main_list: bool) -> bool {
    let has_file = draft.has_file() || context.inherited.file.is_some();
    let has_severity = match &draft.rating {
        // A priority on a follow-up task, or a type on a note, is not a severity.
        Rating::Known { key, .. } => fold(key).contains("severity") || has_file || !has_main_list,
        Rating::Unknown { key, .. } => fold(key) == "severity" && has_file,
        Rating::Missing => false,
    };
    if has_severity && (draft.has_sentence() || (draft.has_text && has_file)) {
        return true;
    }
    if !context.is_item() {
        return false;
    }
    let is_in_review = context.is_surely_review || has_file;
    if is_in_review && has_severity && !draft.has_text && sentences::has_stray_sentence(draft) {
        return true;
    }
    let is_located = has_file && (draft.has_lines() || context.list == ListKind::Remarks);
    let names_problem = is_in_review
        && draft.has_sentence()
        && (!draft.entry.suggestion.is_empty() || sentences::names_its_problem(draft));
    !has_main_list && draft.has_text && (is_located || names_problem)
}

/// Whether a member counts or describes findings, and does not list them: `"critical": 2`,
/// `"total_issues": 3`, `"blockers": "…"`.
pub fn tells_of_findings(field: &Field, siblings: &Fields, context: &Context) -> bool {
    if context.is_past || context.list.holds_no_problems() {
        return false;
    }
    if let Value::String(text) = field.value
        && text.trim().contains(' ')
    {
        return describes_findings(field.key, context) && !vocabulary::says_nothing_found(text);
    }
    if field.value == true {
        return is_flag_of_severe_findings(field.key);
    }
    value::number(field.value).is_some_and(|count| count > 0.0)
        && counts_findings(field.key, siblings)
}

/// Whether the findings that a member tells of are severe, so that a listed nit is not one of them.
pub fn tells_of_severe_findings(field: &Field) -> bool {
    // "No, nothing here reaches the network" is an all-clear in words that no table knows.
    let text = field.value.as_str().unwrap_or_default().trim_start();
    let opening = vocabulary::words(text.split(['.', ',', ':', '\n']).next().unwrap_or_default());
    let is_denial = opening.first().is_some_and(|word| word == "no" || word == "none")
        && (opening.len() == 1
            || any_in(&opening, list_words::FINDINGS)
            || any_in(&opening, list_words::ADVICE));
    let words = subject_words(field.key);
    // By itself, `bug` may count a category and `major` be part of a version.
    let is_sure = words.len() > 1 || any_in(&words, &["critical", "high", "blockers", "blocking"]);
    !is_denial && is_sure && (names_severe_findings(&words) || words == ["security", "concerns"])
}

/// `critical_issues_found` is one. `critical` alone may be said of anything.
fn is_flag_of_severe_findings(key: &str) -> bool {
    let words = subject_words(key);
    any_in(&words, list_words::FINDINGS) && names_severe_findings(&words)
}

fn describes_findings(key: &str, context: &Context) -> bool {
    let words = subject_words(key);
    let is_inside_findings = context.list == ListKind::Findings
        && context.takes_sentences
        && !context.key_names_findings;
    names_severe_findings(&words)
        || words == ["security", "concerns"]
        || (is_inside_findings && !any_in(&words, &["summary", "note", "notes", "status"]))
}

fn counts_findings(key: &str, siblings: &Fields) -> bool {
    let words = subject_words(key);
    if words == ["issues"] || words == ["findings"] {
        // Beside a count of fixes, a total is that of an earlier round.
        return !siblings.has(&["resolved", "fixed", "remaining"]);
    }
    names_severe_findings(&words)
}

/// The words of a key, without those that only say that it is a count.
fn subject_words(key: &str) -> Vec<String> {
    let mut words = vocabulary::phrase(key);
    words.retain(|word| !matches!(word.as_str(), "total" | "count" | "num" | "found" | "has"));
    words
}

fn names_severe_findings(words: &[String]) -> bool {
    bucket_severity(words) >= Some(Severity::High) && !any_in(words, &["required", "error"])
}
