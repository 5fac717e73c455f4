//! One tolerant reader for every JSON review but SARIF.
//!
//! The walk visits each object and string once. It asks what the keys above it (`context`) and its
//! own shape (`shapes`) make of it: a finding, a declaration about an earlier one, praise, or none
//! of these. `entries` reads an object that is one of them, `members` goes on into any other, and
//! `strings` reads text. `unclear` keeps what may be an answer and is not understood. `finish`
//! decides what can be decided only at the end, such as what `repeats` another list and whether the
//! change was `not_reviewed`.

mod context;
mod entries;
mod finish;
mod key_meaning;
mod members;
mod not_reviewed;
mod praise;
mod repeats;
mod sentences;
mod shapes;
mod strings;
mod unclear;

use rustc_hash::FxHashMap;
use serde_json::Value;

use self::context::Context;
use self::key_meaning::ListKind;
use self::repeats::Listing;
pub use self::shapes::lists_findings;
use super::fields::Fields;
use super::stance::VerdictSigns;
use super::{review_keys, template, value};
use crate::error::Result;
use crate::intake::draft::{EntryDraft, Rating};
use crate::intake::location::LineRange;
use crate::intake::metadata::fill;
use crate::intake::reader::Reader;
use crate::model::names::is_number;
use crate::model::{Claim, Format, Severity, Statement, WarningCode};

/// The state of the walk through one document.
struct Walk<'r, 'a> {
    reader: &'r mut Reader<'a>,
    format: Format,
    /// The document has a list that is named as one of findings, so other lists are asides.
    has_main_list: bool,
    /// A list of findings has been met. Even an empty one makes the document a review.
    has_met_list: bool,
    /// One such list is named just `findings` or `issues`.
    has_met_plainly_named_list: bool,
    stance: VerdictSigns,
    /// How many entries and statements the reading had from earlier documents.
    earlier_entries: usize,
    earlier_statements: usize,
    /// The pointer to the list that first gave each finding.
    first_lists: FxHashMap<FindingIdentity, String>,
    /// Findings that are only a sentence. They count where the review has no others.
    sentences: Vec<(EntryDraft, Context)>,
    /// Declarations in sentences. They count where no field speaks of the same id.
    prose_statements: Vec<Statement>,
    /// What may be answers. They count where nothing else speaks of the same id.
    presumed_statements: Vec<Statement>,
    /// Where the document gives the number of its findings in place of them.
    findings_count: Option<FindingsCount>,
    /// How each entry of this document was listed, in the entries' order.
    listings: Vec<Listing>,
    /// The pointers to the review's lists that have text, under names that say nothing.
    unknown_lists: Vec<String>,
    /// An object that resembles a finding has been left out, with a warning of its own.
    has_left_out_entry: bool,
    /// The reviewer's words, where it says that it could not review.
    admission: Option<String>,
    counts_no_reviewed_files: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct FindingIdentity {
    title: String,
    description: String,
    file: Option<String>,
    lines: Option<LineRange>,
    rating: Rating,
    inherited_severity: Option<Severity>,
}

struct FindingsCount {
    pointer: String,
    count: f64,
}

impl Reader<'_> {
    /// Reads a document, and says whether it was a review.
    pub(super) fn walk_review(
        &mut self,
        document: &Value,
        pointer: &str,
        format: Format,
    ) -> Result<bool> {
        if is_json_schema(document) || template::is_template(document) {
            return Ok(false);
        }
        // The other metadata is read after the findings, but their paths need the root.
        if let Value::Object(object) = document {
            let root = &mut self.reading.metadata.root;
            fill(root, || Fields::of(object).find(review_keys::ROOT, value::scalar));
        }
        let mut walk = Walk {
            format,
            has_main_list: lists_findings(document),
            has_met_list: value::is_empty_list(document),
            has_met_plainly_named_list: false,
            stance: VerdictSigns::default(),
            earlier_entries: self.reading.entries.len(),
            earlier_statements: self.reading.statements.len(),
            first_lists: FxHashMap::default(),
            sentences: Vec::new(),
            prose_statements: Vec::new(),
            presumed_statements: Vec::new(),
            findings_count: None,
            listings: Vec::new(),
            unknown_lists: Vec::new(),
            has_left_out_entry: false,
            admission: None,
            counts_no_reviewed_files: false,
            reader: self,
        };
        walk.visit(document, pointer, &Context::root(document, format))?;
        walk.finish()
    }
}

/// The schema of a review has all of a review's keys, and is none.
fn is_json_schema(document: &Value) -> bool {
    let dialect = value::dig(document, &["$schema"]).as_str().unwrap_or_default();
    dialect.contains("json-schema.org") && document["properties"].is_object()
}

impl Walk<'_, '_> {
    fn visit(&mut self, json: &Value, pointer: &str, context: &Context) -> Result<()> {
        match json {
            Value::Array(items) => {
                let context = context.of_item();
                for (index, item) in items.iter().enumerate() {
                    self.visit(item, &format!("{pointer}/{index}"), &context)?;
                }
            }
            Value::Object(object) => self.visit_object(object, pointer, context)?,
            Value::String(text) => self.visit_string(text, pointer, context)?,
            // `"resolved": [1, 2]`
            Value::Number(id) if context.is_item() && context.expects_answers() => {
                let id = id.to_string();
                match context.claim {
                    Some(claim) if context.is_past => {
                        self.declare(pointer, &id, claim, String::new(), context)?;
                    }
                    None if context.list != ListKind::Findings => {}
                    _ => self.presume_answer(pointer, &id, String::new(), context)?,
                }
            }
            Value::Number(_) | Value::Bool(_) | Value::Null => {
                if context.is_item_of_findings() && context.is_plainly_named {
                    self.refuse_item(pointer);
                }
            }
        }
        Ok(())
    }

    /// An item of the findings that cannot be read may have been the one that matters.
    fn refuse_item(&mut self, pointer: &str) {
        self.reader.refuse_as_partly_read(
            pointer,
            "this is no finding; send an object with a severity, a file and a description",
            "an entry of the findings could not be read",
        );
    }

    fn warn_unread(&mut self, pointer: &str, message: impl Into<String>) {
        self.reader.notes.warn(WarningCode::Unread, pointer, message);
    }

    /// How many entries this document has given so far.
    fn entries_read(&self) -> usize {
        self.reader.reading.entries.len() - self.earlier_entries
    }

    /// Adds a finding, unless another list has given it already.
    fn add_finding(&mut self, draft: EntryDraft, context: &Context) -> Result<()> {
        let pointer = &draft.entry.pointer;
        let (list, _) = pointer.rsplit_once('/').unwrap_or_default();
        let file = draft.location.file.as_deref().or(context.inherited.file.as_deref());
        let identity = FindingIdentity {
            title: draft.entry.title.to_string(),
            description: draft.entry.description.to_string(),
            file: file.map(str::to_owned),
            lines: draft.location.lines,
            rating: draft.rating.clone(),
            inherited_severity: context.inherited.severity,
        };
        let first_list = self.first_lists.entry(identity).or_insert_with(|| list.to_owned());
        if first_list != list {
            let message = "this repeats an entry of another list, and is read once";
            self.reader.notes.warn(WarningCode::Repeated, pointer, message);
            return Ok(());
        }
        self.accept(draft, context)
    }

    fn accept(&mut self, draft: EntryDraft, context: &Context) -> Result<()> {
        self.listings.push(Listing::of(&draft, context));
        self.reader.accept(draft, &context.inherited)
    }

    /// Adds a declaration about the earlier findings that `ids` names.
    fn declare(
        &mut self,
        pointer: &str,
        ids: &str,
        claim: Claim,
        note: String,
        context: &Context,
    ) -> Result<()> {
        // A bare number could be anything, outside a list of findings or of earlier ones.
        if is_number(ids) && !context.is_past && context.list != ListKind::Findings {
            return Ok(());
        }
        self.reader.count_text(note.len() + pointer.len())?;
        self.reader.reading.statements.push(Statement {
            pointer: pointer.to_owned(),
            reference: ids.to_owned(),
            of_round: context.of_round,
            claim,
            note,
        });
        Ok(())
    }
}
