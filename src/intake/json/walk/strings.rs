//! What one string is: a finding in a sentence, declarations, or neither.

use super::context::Context;
use super::key_meaning::ListKind;
use super::{Walk, sentences};
use crate::error::{Error, Result};
use crate::intake::declarations;
use crate::intake::vocabulary::{self, phrase, words};
use crate::model::{Claim, Statement};

impl Walk<'_, '_> {
    pub(super) fn visit_string(
        &mut self,
        text: &str,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        if context.list == ListKind::SetAside || text.trim().is_empty() {
            return Ok(());
        }
        let has_declarations = self.read_prose_declarations(text, pointer, context)?;
        if let Some(leading) = declarations::leading_ids(text) {
            if has_declarations && context.claim != Some(Claim::Unclear) {
                return Ok(());
            }
            // In `"resolved": ["S1: the cache"]`, the claim is in the list's name.
            if let Some(claim_of_list) = context.claim {
                let claim = claim_of_listed_text(leading.rest, claim_of_list);
                return self.declare(pointer, leading.ids, claim, text.trim().to_owned(), context);
            }
            self.presume_answer_in_text(text, &leading, pointer, context)?;
            let is_only_ids = words(leading.rest).is_empty();
            if is_only_ids {
                return Ok(());
            }
        }
        let is_finding = context.lists_sentences_as_findings()
            || (context.may_list_rated_sentences() && sentences::has_level_in_heading(text));
        if is_finding && !vocabulary::says_nothing_found(text) {
            self.keep_sentence(text, pointer, context)?;
        }
        Ok(())
    }

    /// Says whether the text had a declaration that counts.
    fn read_prose_declarations(
        &mut self,
        text: &str,
        pointer: &str,
        context: &Context,
    ) -> Result<bool> {
        let kept_before = self.prose_statements.len();
        // One past the limit is enough to refuse the result.
        let room = (self.reader.options.limits.findings + 1).saturating_sub(kept_before);
        for mut declaration in declarations::in_prose(text).take(room) {
            // Under `could_not_verify`, the words after an id are a reason, and no status.
            if context.claim == Some(Claim::Unclear) {
                declaration.claim = Claim::Unclear;
            }
            self.reader.count_text(declaration.sentence.len() + pointer.len())?;
            // Hearsay may keep a finding open, and may never close one.
            if context.is_hearsay && declaration.claim.closes() {
                continue;
            }
            if declaration.claim == Claim::Unclear && context.is_item() {
                self.note_unclear_answer(declaration.ids, context);
            }
            self.prose_statements.push(Statement {
                pointer: pointer.to_owned(),
                reference: declaration.ids.to_owned(),
                of_round: context.of_round,
                claim: declaration.claim,
                note: declaration.sentence.to_owned(),
            });
        }
        Ok(self.prose_statements.len() > kept_before)
    }

    fn keep_sentence(&mut self, text: &str, pointer: &str, context: &Context) -> Result<()> {
        let limit = self.reader.options.limits.findings;
        if self.sentences.len() == limit {
            let message = format!("the list is over the limit of {limit} findings");
            return Err(Error::invalid(pointer, message));
        }
        self.sentences.push((sentences::draft(text, pointer), context.clone()));
        Ok(())
    }
}

/// The text after an id may take back what the name of its list claims.
fn claim_of_listed_text(text: &str, claim_of_list: Claim) -> Claim {
    let words = phrase(text);
    let last_clause = text.rsplit([',', '(']).next().unwrap_or_default();
    if vocabulary::denies_fix(text) {
        Claim::Open
    } else if claim_of_list == Claim::Unclear {
        Claim::Unclear
    } else if vocabulary::has_reservation(&words) {
        Claim::Open
    } else if vocabulary::is_unsettled_by(claim_of_list, text)
        || vocabulary::is_unsettled_by(claim_of_list, last_clause)
    {
        Claim::Unclear
    } else {
        claim_of_list
    }
}
