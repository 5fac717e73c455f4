//! What may be an answer about an earlier finding, in words that no table knows or in none.
//!
//! An agent that seems silent lets its finding close, so such an answer is kept as unclear. It is
//! only presumed to be one, and so yields to whatever else the document says of the same id.

use serde_json::Value;

use super::Walk;
use super::context::Context;
use super::key_meaning::ListKind;
use crate::error::Result;
use crate::intake::declarations::{LeadingIds, leading_ids};
use crate::intake::json::fields::{Field, Fields};
use crate::intake::json::{entry_keys, status, value};
use crate::intake::vocabulary::{self, Tense, doubt, words};
use crate::model::names::{is_number, uuids_in};
use crate::model::{Claim, Statement};

/// Outside a list of earlier findings, more words than this beside an id are a title or a remark.
const MAX_ANSWER_WORDS: usize = 5;

impl Walk<'_, '_> {
    /// Reads an object that is no finding and makes no claim.
    pub(super) fn presume_answer_in_object(
        &mut self,
        fields: &Fields,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let wording = fields.find(entry_keys::STATUS, value::scalar).unwrap_or_default();
        let is_listed = context.is_item() || context.id_in_key.is_some();
        let is_among_answers = is_listed && context.expects_answers();
        let says_it_passed = vocabulary::claim(&wording, Tense::Past) == Some(Claim::Fixed)
            && super::shapes::is_passed_check(fields);
        if !is_among_answers && (wording.is_empty() || says_it_passed) {
            return Ok(());
        }
        let id_in_key = context.id_in_key.as_deref().map(str::to_owned);
        let Some(id) = id_in_key.or_else(|| status::reference(fields)) else { return Ok(()) };
        let is_id = if is_among_answers {
            context.list == ListKind::Findings || is_number(&id) || leading_ids(&id).is_some()
        } else {
            leading_ids(&id).is_some()
        };
        if !is_id {
            return Ok(());
        }
        self.presume_answer(pointer, &id, status::note(fields, &wording), context)
    }

    /// Reads `"S1": "no se sabe"` or `"S1": null`.
    pub(super) fn presume_answer_under_id(
        &mut self,
        id: &str,
        field: &Field,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let is_answer = match field.value {
            Value::String(_) | Value::Null if context.is_past => true,
            Value::String(text) => is_only_id(field.key) && is_short_answer(text),
            _ => false,
        };
        if !is_answer {
            return Ok(());
        }
        self.presume_answer(pointer, id, value::scalar(field.value).unwrap_or_default(), context)
    }

    /// Reads `"S1: no se sabe"`, or any text that opens with an id in a list of earlier findings.
    pub(super) fn presume_answer_in_text(
        &mut self,
        text: &str,
        leading: &LeadingIds,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let is_listed_as_earlier = context.is_past && context.is_item();
        let is_labelled = leading.rest.trim_start().starts_with([':', '-', '—', '='])
            && (is_short_answer(leading.rest) || doubt::opens_with_cannot_verify(leading.rest))
            && !context.lists_sentences_as_findings();
        if !is_listed_as_earlier && !is_labelled {
            return Ok(());
        }
        self.presume_answer(pointer, leading.ids, text.trim().to_owned(), context)
    }

    pub(super) fn presume_answer(
        &mut self,
        pointer: &str,
        ids: &str,
        note: String,
        context: &Context,
    ) -> Result<()> {
        // One past the limit is enough to refuse the result.
        let is_full = self.presumed_statements.len() > self.reader.options.limits.findings;
        if is_full || context.list.holds_no_problems() {
            return Ok(());
        }
        self.note_unclear_answer(ids, context);
        self.reader.count_text(note.len() + pointer.len())?;
        self.presumed_statements.push(Statement {
            pointer: pointer.to_owned(),
            reference: ids.to_owned(),
            of_round: context.of_round,
            claim: Claim::Unclear,
            note,
        });
        Ok(())
    }

    /// A job or a chat has ids too, and must not pass for a review that found nothing. So such an
    /// answer makes a review only in a list of earlier findings.
    pub(super) fn note_unclear_answer(&mut self, ids: &str, context: &Context) {
        let could_name_anything = is_number(ids) || uuids_in(ids).next().is_some();
        self.has_met_list |=
            context.is_past && (context.list == ListKind::Findings || !could_name_anything);
    }
}

/// `S1` and `sec-1_status` are. `python3` and `S1_file` are not.
fn is_only_id(key: &str) -> bool {
    let Some(leading) = leading_ids(key) else { return false };
    let rest = words(leading.rest);
    let is_plain_word = leading.ids.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    rest == ["status"] || (rest.is_empty() && !is_plain_word)
}

fn is_short_answer(text: &str) -> bool {
    words(text).len() <= MAX_ANSWER_WORDS && text.contains(|c: char| c.is_alphabetic() || c == '?')
}
