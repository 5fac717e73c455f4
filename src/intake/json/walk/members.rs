//! Goes through the members of an object that is no entry: the review, a group, or anything else.
//!
//! A group is an object with a list of findings of its own, such as one file's or one reviewer's.

use serde_json::{Map, Value};

use super::context::Context;
use super::key_meaning::ListKind;
use super::{FindingsCount, Walk, shapes};
use crate::error::Result;
use crate::intake::comment::{self, REVIEW_MARKER};
use crate::intake::declarations::leading_ids;
use crate::intake::json::fields::{Field, Fields};
use crate::intake::json::value::{self, child_pointer};
use crate::intake::json::{failure, review_keys};
use crate::intake::vocabulary;
use crate::model::{Claim, Format};

impl Walk<'_, '_> {
    pub(super) fn visit_object(
        &mut self,
        object: &Map<String, Value>,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let fields = Fields::of(object);
        let is_group = shapes::is_group(&fields, context);
        let may_be_entry = !is_group || shapes::is_rated_entry(&fields, context);
        if may_be_entry && self.read_entry(object, &fields, pointer, context)? {
            return Ok(());
        }
        self.read_stance_and_run(&fields, pointer, context, is_group);

        let entries_before = self.entries_read();
        self.visit_members(&fields, pointer, context, is_group)?;
        let gave_nothing = self.entries_read() == entries_before;
        if gave_nothing && context.is_item_of_findings() && !is_group && !context.is_past {
            if context.is_plainly_named {
                self.refuse_item(pointer);
            } else {
                self.warn_unread(pointer, "this has no severity, place or text, and is not read");
            }
        }
        Ok(())
    }

    /// Reads what the object says of the change, of who reviewed it, and of how their run went.
    fn read_stance_and_run(
        &mut self,
        fields: &Fields,
        pointer: &str,
        context: &Context,
        is_group: bool,
    ) {
        if context.is_past {
            return;
        }
        let is_reviewer = context.is_item()
            && context.list != ListKind::SetAside
            && fields.any(review_keys::REVIEWER, Value::is_string);
        if context.speaks_for_review(is_group) {
            self.stance.read_review_fields(fields, pointer);
            // ESLint lists each file's findings as `messages`.
            self.has_met_list |= is_group && fields.any(&["messages"], Value::is_array);
        } else if is_reviewer {
            self.stance.read_reviewer_fields(fields);
        } else {
            self.stance.read_other_fields(fields, pointer);
        }

        // The root's metadata and failure are read with its envelope's.
        if context.is_root() || !(is_group || is_reviewer) {
            return;
        }
        self.reader.read_metadata(fields, pointer);
        if let Some(reason) = failure::reason(fields, true)
            && !(context.is_item() && failure::is_skipped(fields))
        {
            self.reader.fail(&reason);
        }
    }

    fn visit_members(
        &mut self,
        fields: &Fields,
        object_pointer: &str,
        object_context: &Context,
        is_group: bool,
    ) -> Result<()> {
        let is_of_review = object_context.speaks_for_review(is_group);
        let has_own_findings = is_group && fields.has(&["findings", "issues"]);
        let inside = object_context.inside_object(fields, is_group, self.format);
        for field in fields.iter() {
            if has_own_findings && field.is_named(review_keys::RESTATEMENT) {
                continue;
            }
            // The run's error has a type and a message too, and is read as its failure.
            if object_context.is_root() && field.name == "error" && field.value.is_object() {
                continue;
            }
            let pointer = child_pointer(object_pointer, field.key);
            let context = inside.of_member(field.key, field.value, self.has_main_list);
            if shapes::tells_of_findings(field, fields, &context) {
                self.stance.note_unlisted_findings(&pointer);
                if shapes::tells_of_severe_findings(field) {
                    self.stance.note_unlisted_severe_findings(&pointer);
                }
            }
            if is_of_review {
                self.note_unknown_list(field, &pointer, &context);
            }
            self.note_sign_of_no_review(field, object_context, is_of_review);
            self.visit_member(field, &pointer, &context, is_of_review)?;
        }
        Ok(())
    }

    fn visit_member(
        &mut self,
        field: &Field,
        pointer: &str,
        context: &Context,
        is_of_review: bool,
    ) -> Result<()> {
        let is_container = value::is_container(field.value);
        if context.list == ListKind::Findings && context.key_names_findings && !context.is_past {
            self.note_list_of_findings(field.value, pointer, context);
            if is_of_review && context.is_plainly_named && !is_container {
                return self.read_stand_in_for_list(field.value, pointer, context);
            }
        }
        if is_of_review && is_empty_list_of_analyser(field) {
            self.has_met_list = true;
        }
        if let Value::String(body) = field.value
            && field.name == "body"
            && body.contains(REVIEW_MARKER)
        {
            return self.read_own_github_review(body, pointer, context);
        }
        if let Some(id) = &context.id_in_key
            && !is_container
        {
            if let Some(claim) = claim_under_id(field, context) {
                let note = value::scalar(field.value).unwrap_or_default();
                return self.declare(pointer, id, claim, note, context);
            }
            self.presume_answer_under_id(id, field, pointer, context)?;
        }
        self.visit(field.value, pointer, context)
    }

    fn note_list_of_findings(&mut self, list: &Value, pointer: &str, context: &Context) {
        // rdjson may write an empty list as null.
        self.has_met_list |=
            value::is_container(list) || (list.is_null() && self.format == Format::Rdjson);
        self.has_met_plainly_named_list |= context.is_plainly_named && list.is_array();
        if context.is_blocking && !value::items(list).is_empty() {
            self.stance.note_objection(pointer);
        }
    }

    /// Reads a `findings` that is a count, a word, a sentence, or a list inside a string.
    fn read_stand_in_for_list(
        &mut self,
        stand_in: &Value,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let text = stand_in.as_str().unwrap_or_default().trim();
        if let Some(count) = value::number(stand_in) {
            self.findings_count = Some(FindingsCount { pointer: pointer.to_owned(), count });
        } else if text.starts_with('[') {
            let Some(extracted) = self.reader.extract_json(text)? else { return Ok(()) };
            for list in &extracted.documents {
                self.has_met_list = true;
                self.visit(&list.value, pointer, context)?;
            }
        } else if vocabulary::says_nothing_found(text) {
            self.has_met_list = true;
        } else if !text.is_empty() || stand_in == true {
            self.reader.refuse_as_partly_read(
                pointer,
                "this should be a list of findings, each with a severity, a file and a description",
                "the findings could not be read",
            );
        }
        Ok(())
    }

    fn read_own_github_review(
        &mut self,
        body: &str,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        for line in body.lines() {
            if let Some(draft) = comment::read_list_item(line, pointer) {
                self.accept(draft, context)?;
            }
        }
        Ok(())
    }
}

/// How an analyser says that it found nothing: `{"results": []}`, `{"critical": [], "high": []}`.
fn is_empty_list_of_analyser(field: &Field) -> bool {
    value::is_empty_list(field.value)
        && (field.name == "results" || vocabulary::bare_level(field.key).is_some())
}

/// The claim of `"R1_null_guard": "FIXED"` or `"r2_fixed": true`.
fn claim_under_id(field: &Field, context: &Context) -> Option<Claim> {
    let Some(flag) = value::boolean(field.value) else {
        return claim_of_text_under_id(field.value.as_str()?, context);
    };
    let in_key =
        leading_ids(field.key).and_then(|key| vocabulary::claim(key.rest, context.tense()));
    let claim = in_key.or(context.claim);
    if flag {
        return claim;
    }
    // A false flag can keep a finding open, and can never close one.
    match claim {
        Some(Claim::Fixed) => Some(Claim::Open),
        None if context.is_past => Some(Claim::Open),
        None if field.name.ends_with("verified") => Some(Claim::Unclear),
        _ => None,
    }
}

fn claim_of_text_under_id(text: &str, context: &Context) -> Option<Claim> {
    // Under `could_not_verify`, "no longer in the diff" is the reason, and no status.
    if context.claim == Some(Claim::Unclear) && vocabulary::words(text).len() > 2 {
        return context.claim;
    }
    vocabulary::claim(text, context.tense()).or(context.claim)
}
