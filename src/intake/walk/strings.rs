//! What one string is: a finding in a sentence, declarations, or neither.

use super::context::{Context, List};
use super::{Walk, statement};
use crate::error::{Error, Result};
use crate::intake::entry::Draft;
use crate::intake::vocabulary::{self, says_nothing_found};
use crate::intake::{fields, statements};
use crate::model::Claim;

impl Walk<'_, '_> {
    pub(super) fn visit_text(
        &mut self,
        text: &str,
        pointer: &str,
        context: &Context,
    ) -> Result<()> {
        let leading = statements::leading_ids(text);
        let is_only_ids = leading.is_some_and(|(_, rest)| fields::words(rest).is_empty());
        let is_listed = context.is_element
            && matches!(context.list, List::Findings | List::Advice)
            && context.takes_sentences;
        if context.list == List::SetAside || text.trim().is_empty() {
            return Ok(());
        }
        let before = self.in_prose.len();
        // One past the limit is enough to refuse the result.
        for said in statements::in_prose(text)
            .take((self.reader.options.limits.findings + 1).saturating_sub(before))
        {
            self.reader.spend(said.clause.len() + pointer.len())?;
            if said.claim == Claim::Open || !context.is_hearsay {
                self.in_prose.push(statement(
                    pointer,
                    said.ids,
                    said.claim,
                    said.clause.to_owned(),
                    context,
                ));
            }
        }
        if let Some((ids, _)) =
            leading.filter(|_| self.in_prose.len() == before && context.claim.is_some())
        {
            let words = vocabulary::phrase(text);
            let claim = if vocabulary::has_reservation(&words) || vocabulary::denies_fix(text) {
                Some(Claim::Open)
            } else {
                context.claim
            };
            return self.declare(pointer, ids, claim, text.trim().to_owned(), context);
        }
        let is_declaration = leading.is_some() && self.in_prose.len() > before;
        let is_closed = context.claim.is_some_and(|claim| claim != Claim::Open);
        if is_listed
            && !is_only_ids
            && !is_declaration
            && !is_closed
            && !context.past
            && !says_nothing_found(text)
        {
            if self.sentences.len() == self.reader.options.limits.findings {
                return Err(Error::invalid(
                    pointer,
                    format!("the list is over the limit of {} findings", self.sentences.len()),
                ));
            }
            self.sentences.push((Draft::of_text(text, pointer), context.clone()));
        }
        Ok(())
    }
}
