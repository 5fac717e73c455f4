//! What can be decided only when the whole document has been walked.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::{FindingsCount, Walk, praise};
use crate::error::{Error, Result};
use crate::model::names::{fold_local_id, ids_in};
use crate::model::{Claim, Severity, Statement, WarningCode};
use crate::text::quote;

impl Walk<'_, '_> {
    /// Says whether the document was a review.
    pub(super) fn finish(mut self) -> Result<bool> {
        self.add_sentences()?;
        self.remove_repeated_entries();
        // A sentence that mentions an id does not make a review of any JSON that holds it.
        let has_declarations = self.reader.reading.statements.len() > self.earlier_statements;
        let prose_statements = std::mem::take(&mut self.prose_statements);
        self.add_statements_about_other_ids(prose_statements)?;
        self.check_findings_count();
        let is_review = self.has_met_list
            || self.findings_count.is_some()
            || has_declarations
            || self.entries_read() > 0
            || self.stance.is_given();
        if !is_review {
            return Ok(false);
        }
        let presumed_statements = std::mem::take(&mut self.presumed_statements);
        self.add_statements_about_other_ids(presumed_statements)?;
        self.warn_of_unclear_statements();
        self.warn_of_unknown_lists();
        self.fail_if_nothing_was_reviewed();
        let entries = &self.reader.reading.entries;
        if !entries.is_empty() {
            // A document with no findings of its own sums up the earlier ones.
            let gravest = entries[self.earlier_entries..].iter().map(|entry| entry.severity).max();
            self.stance.forget_unlisted_findings(gravest.unwrap_or(Severity::Critical));
        }
        self.reader.settle_stance(self.stance);
        Ok(true)
    }

    fn add_sentences(&mut self) -> Result<()> {
        let has_objects = self.entries_read() > 0;
        for (draft, context) in std::mem::take(&mut self.sentences) {
            if self.is_aside(&context, has_objects) {
                let message = "this sentence stands beside the findings, and is not read as one";
                self.warn_unread(&draft.entry.pointer, message);
                if draft.is_severe() {
                    self.stance.note_unlisted_severe_findings(&draft.entry.pointer);
                }
            } else if context.inherited.severity < Some(Severity::High)
                && praise::reads_as_praise(&draft)
            {
                let message = "this sentence is praise, and is not read as a finding";
                self.reader.notes.warn(WarningCode::NotAFinding, &draft.entry.pointer, message);
            } else if !draft.is_praise {
                self.add_finding(draft, &context)?;
            }
        }
        Ok(())
    }

    /// Whether a list of sentences only sums up or adds to the findings that are objects.
    fn is_aside(&self, context: &Context, has_objects: bool) -> bool {
        if !context.list.holds_problems() {
            // Such a sentence was kept for the severity in its heading.
            has_objects
        } else if context.inherited.severity.is_some() {
            has_objects && (context.is_blocking || context.is_beside_main_list)
        } else {
            !context.is_plainly_named && (has_objects || self.has_met_plainly_named_list)
        }
    }

    /// Adds weaker statements, which yield to what has been read of the same id.
    fn add_statements_about_other_ids(&mut self, statements: Vec<Statement>) -> Result<()> {
        let known_ids = if statements.is_empty() { FxHashSet::default() } else { self.ids_read() };
        let is_known = |id: &str| known_ids.contains(&fold_local_id(id));
        let reading = &mut self.reader.reading;
        for mut statement in statements {
            if !ids_in(&statement.reference).any(is_known) {
                reading.statements.push(statement);
            } else if statement.claim == Claim::Unclear {
                // "Could not verify S1 and S2" still holds of S2 where a field speaks of S1.
                let others: Vec<&str> =
                    ids_in(&statement.reference).filter(|id| !is_known(id)).collect();
                if !others.is_empty() {
                    statement.reference = others.join(", ");
                    reading.statements.push(statement);
                }
            }
        }
        let limit = self.reader.options.limits.findings;
        if reading.statements.len() > limit {
            let message = format!("the result is over the limit of {limit} declarations");
            return Err(Error::invalid("", message));
        }
        Ok(())
    }

    /// The folded ids of this document's findings and statements so far.
    fn ids_read(&self) -> FxHashSet<String> {
        let reading = &self.reader.reading;
        let mut ids = FxHashSet::default();
        for entry in &reading.entries[self.earlier_entries..] {
            if let Some(id) = &entry.local_id {
                ids.insert(fold_local_id(id));
            }
        }
        for statement in &reading.statements[self.earlier_statements..] {
            ids.insert(fold_local_id(&statement.reference));
            ids.extend(ids_in(&statement.reference).map(fold_local_id));
        }
        ids
    }

    fn warn_of_unclear_statements(&mut self) {
        for statement in &self.reader.reading.statements[self.earlier_statements..] {
            if statement.claim != Claim::Unclear {
                continue;
            }
            let message = format!(
                "the answer about {} is unclear, so an open finding stays open; \
                 say fixed, invalid or open",
                quote(&statement.reference)
            );
            self.reader.notes.warn(WarningCode::UnclearDeclaration, &statement.pointer, message);
        }
    }

    /// Without a verdict, findings that are counted and not listed would read as none.
    fn check_findings_count(&mut self) {
        let Some(FindingsCount { pointer, count }) = &self.findings_count else { return };
        if *count <= 0.0 || !self.reader.reading.entries.is_empty() {
            return;
        }
        let message =
            format!("the document counts {count} findings but lists none; send them as a list");
        if self.stance.is_given() {
            self.reader.notes.warn(WarningCode::Unread, pointer, message);
        } else {
            self.reader.refuse_as_partly_read(pointer, &message, &message);
        }
    }
}
