//! One tolerant reader for every JSON review but SARIF.
//!
//! It visits each object and string once, and asks what the names above it and its own shape make of it: a finding,
//! a declaration about an earlier one, praise, or none of these.

mod context;
mod objects;
mod strings;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

pub use self::context::lists_findings;
use self::context::{Context, List};
use super::entry::Draft;
use super::fields::{self, Fields, child};
use super::stance::Stance;
use super::statements;
use super::vocabulary::{self, says_nothing_found};
use super::{Reader, comment, failure, names};
use crate::error::{Error, Result};
use crate::model::names::fold_local_id;
use crate::model::{Claim, Format, Statement};

struct Walk<'r, 'a> {
    reader: &'r mut Reader<'a>,
    format: Format,
    /// The document has a list that is named as one of findings, so other lists are asides.
    has_main_list: bool,
    found_list: bool,
    /// One of them is named just `findings` or `issues`.
    found_plain_list: bool,
    stance: Stance,
    first_entry: usize,
    /// Each entry's text and place, with the list that first gave it.
    seen: FxHashMap<(String, String, String), String>,
    /// Findings that are only a sentence. They count where the review has no others.
    sentences: Vec<(Draft, Context)>,
    in_prose: Vec<Statement>,
    /// Where the document gives the number of its findings in place of them.
    counted: Option<(String, f64)>,
}

impl Reader<'_> {
    /// Reads a document, and says whether it was a review.
    pub(super) fn walk_review(
        &mut self,
        value: &Value,
        pointer: &str,
        format: Format,
    ) -> Result<bool> {
        if fields::dig(value, &["$schema"])
            .as_str()
            .is_some_and(|uri| uri.contains("json-schema.org"))
            && value["properties"].is_object()
        {
            return Ok(false);
        }
        let (first_entry, first_statement) =
            (self.reading.entries.len(), self.reading.statements.len());
        if let Some(root) = value
            .as_object()
            .and_then(|object| Fields::of(object).find(names::ROOT, fields::scalar))
        {
            self.reading.metadata.root.get_or_insert(root);
        }
        let mut walk = Walk {
            reader: self,
            format,
            has_main_list: lists_findings(value),
            found_list: value.as_array().is_some_and(Vec::is_empty),
            found_plain_list: false,
            stance: Stance::default(),
            first_entry,
            seen: FxHashMap::default(),
            sentences: Vec::new(),
            in_prose: Vec::new(),
            counted: None,
        };
        walk.visit(value, pointer, &Context::root(value, format))?;
        walk.finish(first_statement)
    }
}

impl Walk<'_, '_> {
    fn entries_read(&self) -> usize {
        self.reader.reading.entries.len() - self.first_entry
    }

    fn visit(&mut self, value: &Value, pointer: &str, context: &Context) -> Result<()> {
        match value {
            Value::Array(items) => {
                let context = context.element();
                items.iter().enumerate().try_for_each(|(at, item)| {
                    self.visit(item, &format!("{pointer}/{at}"), &context)
                })
            }
            Value::Object(object) => self.visit_object(object, pointer, context),
            Value::String(text) => self.visit_text(text, pointer, context),
            Value::Number(number) if context.is_element && context.past => {
                self.declare(pointer, &number.to_string(), context.claim, String::new(), context)
            }
            _ if context.is_element
                && context.list == List::Findings
                && context.is_plainly_named =>
            {
                self.not_an_entry(pointer);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn not_an_entry(&mut self, pointer: &str) {
        let message =
            "this is no finding; send an object with a severity, a file and a description";
        self.reader.notes.fault("unread", pointer, message, "kept as a failed result");
        self.reader.fail("an entry of the findings could not be read");
    }

    fn visit_object(
        &mut self,
        object: &Map<String, Value>,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let fields = Fields::of(object);
        let is_group = fields
            .iter()
            .any(|field| context::holds_findings(field.key, field.value, context.is_root));
        let is_entry = (!is_group || context::is_rated_entry(&fields, context))
            && self.read_entry(object, &fields, pointer, context)?;
        if is_entry {
            return Ok(());
        }
        let speaks_for_review = context.is_root
            || (is_group
                && !context.past
                && context.of_round.is_none()
                && context.list != List::Praise);
        let is_reviewer = context.is_element
            && context.list != List::SetAside
            && fields.find(&names::AGENT[..4], Value::as_str).is_some();
        if speaks_for_review {
            self.stance.hear(&fields, pointer);
        } else if !context.past {
            self.stance.overhear(&fields, pointer, is_reviewer);
        }
        self.found_list |=
            is_group && speaks_for_review && fields.find(&["messages"], Value::as_array).is_some();
        if (is_group || is_reviewer) && !context.is_root && !context.past {
            self.reader.read_metadata(&fields, pointer);
            if let Some(why) = failure::of(&fields, true)
                .filter(|_| !(context.is_element && failure::is_skipped(&fields)))
            {
                self.reader.fail(&why);
            }
        }
        let inside = context.inside(&fields, is_group, self.format);
        let entries_before = self.entries_read();
        for field in fields.iter() {
            if is_group
                && names::RESTATEMENT.contains(&field.name.as_str())
                && fields.find(&["findings", "issues"], Some).is_some()
            {
                continue;
            }
            let at = child(pointer, field.key);
            let below = inside.member(field.key, field.value, self.has_main_list);
            if context::tells_of_findings(field, &fields, &below) {
                self.stance.raise_alarm(&at);
            }
            if !self.read_member(field, &at, &below, speaks_for_review)? {
                self.visit(field.value, &at, &below)?;
            }
        }
        let is_lost =
            context.is_element && context.list == List::Findings && !is_group && !context.past;
        match is_lost && self.entries_read() == entries_before {
            true if context.is_plainly_named => self.not_an_entry(pointer),
            true => self.reader.notes.warn(
                "unread",
                pointer,
                "this has no severity, place or text, and is not read",
            ),
            false => {}
        }
        Ok(())
    }

    /// Handles what a member means through its key alone. Says whether that was all of it.
    fn read_member(
        &mut self,
        field: &fields::Field,
        pointer: &str,
        context: &Context,
        of_review: bool,
    ) -> Result<bool> {
        let is_list = field.value.is_array() || field.value.is_object();
        if context.list == List::Findings && context.names_list && !context.past {
            self.found_list |= is_list || (field.value.is_null() && self.format == Format::Rdjson);
            self.found_plain_list |= context.is_plainly_named && field.value.is_array();
            if context.is_blocking && field.value.as_array().is_some_and(|items| !items.is_empty())
            {
                self.stance.imply_rejection(pointer);
            }
            if of_review && context.is_plainly_named && !is_list {
                return self.read_list_stand_in(field.value, pointer, context).map(|()| true);
            }
        }

        // Analysers that found nothing: `{"results": []}`, `{"critical": [], "high": []}`.
        self.found_list |= of_review
            && field.value.as_array().is_some_and(Vec::is_empty)
            && (field.name == "results" || vocabulary::bare_level(field.key).is_some());
        if let Some(body) = field
            .value
            .as_str()
            .filter(|body| field.name == "body" && body.contains(comment::REVIEW_MARKER))
        {
            comment::listed_in(body, pointer)
                .try_for_each(|draft| self.reader.accept(draft, &context.inherited))?;
            return Ok(true);
        }
        let (Some(id), false) = (&context.keyed_id, is_list) else { return Ok(false) };
        // `"R1_null_guard": "FIXED"` or `"r2_fixed": true`
        let key_claim = statements::leading_ids(field.key)
            .and_then(|(_, rest)| vocabulary::claim(rest, context.past));
        let claim = match (fields::boolean(field.value), field.value.as_str()) {
            (Some(true), _) => key_claim.or(context.claim),
            (Some(false), _) => match key_claim.or(context.claim) {
                Some(Claim::Fixed) => Some(Claim::Open),
                unstated => (unstated.is_none() && context.past).then_some(Claim::Open),
            },
            (None, Some(text)) => vocabulary::claim(text, context.past).or(context.claim),
            _ => None,
        };
        self.declare(pointer, id, claim, fields::scalar(field.value).unwrap_or_default(), context)?;
        Ok(claim.is_some())
    }

    /// `findings` that is a count, a word or a sentence.
    fn read_list_stand_in(
        &mut self,
        value: &Value,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let text = value.as_str().unwrap_or_default().trim();
        if let Some(count) = fields::number(value) {
            self.counted = Some((pointer.to_owned(), count));
        } else if text.starts_with('[') {
            let Some(found) = self.reader.extract(text)? else { return Ok(()) };
            self.found_list |= !found.documents.is_empty();
            found
                .documents
                .iter()
                .try_for_each(|list| self.visit(&list.value, pointer, context))?;
        } else if says_nothing_found(text) {
            self.found_list = true;
        } else if !text.is_empty() || value == true {
            let message =
                "this should be a list of findings, each with a severity, a file and a description";
            self.reader.notes.fault("unread", pointer, message, "kept as a failed result");
            self.reader.fail("the findings could not be read");
        }
        Ok(())
    }

    fn declare(
        &mut self,
        pointer: &str,
        ids: &str,
        claim: Option<Claim>,
        note: String,
        context: &Context,
    ) -> Result<()> {
        // A bare number could be anything, outside a list about earlier findings.
        let is_id =
            context.past || context.list == List::Findings || !crate::model::names::is_number(ids);
        let Some(claim) = claim.filter(|_| is_id) else { return Ok(()) };
        self.reader.spend(note.len() + pointer.len())?;
        self.reader.reading.statements.push(statement(pointer, ids, claim, note, context));
        Ok(())
    }

    fn finish(mut self, first_statement: usize) -> Result<bool> {
        let has_objects = self.entries_read() > 0;
        for (draft, context) in std::mem::take(&mut self.sentences) {
            let is_aside = match context.inherited.severity {
                Some(_) => has_objects && (context.is_blocking || context.is_beside_main_list),
                None => !context.is_plainly_named && (has_objects || self.found_plain_list),
            };
            if is_aside {
                self.reader.notes.warn(
                    "unread",
                    &draft.entry.pointer,
                    "this sentence stands beside the findings, and is not read as one",
                );
            } else if !draft.is_praise {
                self.add(draft, &context)?;
            }
        }
        // A sentence yields to what the document says of the same id in fields.
        let reading = &mut self.reader.reading;
        let raised = reading.entries[self.first_entry..]
            .iter()
            .filter_map(|entry| entry.local_id.as_deref());
        let declared =
            reading.statements[first_statement..].iter().map(|said| said.reference.as_str());
        let known: FxHashSet<String> = raised.chain(declared).map(fold_local_id).collect();
        let is_known = |ids: &str| {
            crate::model::names::ids_in(ids).any(|id| known.contains(&fold_local_id(id)))
        };
        self.in_prose.retain(|said| !is_known(&said.reference));
        let has_declarations = reading.statements.len() > first_statement;
        reading.statements.append(&mut self.in_prose);
        if reading.statements.len() > self.reader.options.limits.findings {
            let limit = self.reader.options.limits.findings;
            return Err(Error::invalid(
                "",
                format!("the result is over the limit of {limit} declarations"),
            ));
        }
        let is_counted = self.counted.is_some();
        if let Some((pointer, count)) =
            self.counted.take().filter(|(_, count)| *count > 0.0 && reading.entries.is_empty())
        {
            let message =
                format!("the document counts {count} findings but lists none; send them as a list");
            if self.stance.is_given() {
                self.reader.notes.warn("unread", &pointer, message);
            } else {
                self.reader.notes.fault("unread", &pointer, &message, "kept as a failed result");
                self.reader.fail(&message);
            }
        }
        let is_review = self.found_list
            || is_counted
            || has_declarations
            || self.entries_read() > 0
            || self.stance.is_given();
        if is_review {
            let has_findings = !self.reader.reading.entries.is_empty();
            self.reader.settle_stance(self.stance, has_findings);
        }
        Ok(is_review)
    }
}

fn statement(pointer: &str, ids: &str, claim: Claim, note: String, context: &Context) -> Statement {
    Statement {
        pointer: pointer.to_owned(),
        reference: ids.to_owned(),
        of_round: context.of_round,
        claim,
        note,
    }
}
