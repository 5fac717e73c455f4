//! What one object is: a finding, a declaration, praise, or none of these.

use serde_json::{Map, Value};

use super::Walk;
use super::context::{self, Context, List};
use crate::error::Result;
use crate::intake::entry::{Draft, Rating};
use crate::intake::fields::{self, Fields};
use crate::intake::statements::{self, Standing};
use crate::model::Claim;
use crate::text::quote;

impl Walk<'_, '_> {
    /// Reads an object as a finding, a declaration or praise. Says whether it was any.
    pub(super) fn read_entry(
        &mut self,
        object: &Map<String, Value>,
        fields: &Fields,
        pointer: &str,
        context: &Context,
    ) -> Result<bool> {
        let mut draft = Draft::of_object(object, pointer, self.format);
        if context.is_root && !context::stands_alone(&draft, fields) {
            return Ok(false);
        }
        if context.is_root && context::is_log_line(&draft, fields) {
            self.reader.notes.warn(
                "unread",
                pointer,
                "this looks like a line of a log, and is not read",
            );
            return Ok(true);
        }
        draft.is_set_aside |=
            !context.past && context.list != List::Findings && context::is_passed_check(fields);
        let has_place = draft.place.file.is_some();
        let is_whole = draft.is_rated() && draft.has_text && has_place;
        let of_the_past = context.past || (context.keyed_id.is_some() && !draft.is_rated());
        let reference = || {
            context.keyed_id.as_deref().map(str::to_owned).or_else(|| statements::reference(fields))
        };
        let is_described = draft.has_text || draft.rating != Rating::Missing;
        let (claim, status) = match statements::standing(fields, of_the_past, is_described) {
            Standing::Stated(claim, status) => (Some(claim), status),
            Standing::Unclear(status) => (context.past.then_some(Claim::Open), status),
            Standing::Unstated => (context.claim, String::new()),
        };
        let is_closed = claim.is_some_and(|claim| claim != Claim::Open);
        let is_finding = match context.list {
            _ if context.past => is_whole && claim.is_some(),
            List::Findings if context.is_element => {
                draft.has_text || draft.rating != Rating::Missing || has_place
            }
            List::Findings | List::Advice => {
                let has_text = draft.has_text || !draft.entry.suggestion.is_empty();
                has_text && (context.is_element || draft.rating != Rating::Missing || has_place)
            }
            List::Praise => is_whole && draft.is_severe(),
            List::SetAside => false,
            List::Remarks | List::Unnamed => {
                context::looks_like_finding(&draft, context, self.has_main_list)
            }
        };
        // A new finding may call itself "open", and reuse the id of an old one.
        let is_new = is_finding
            && !context.past
            && !is_closed
            && matches!(fields::fold(&status).as_str(), "" | "open");
        let declared = reference().filter(|_| claim.is_some() && !is_new);
        if let Some(reference) = &declared {
            self.declare(pointer, reference, claim, statements::note(fields, &status), context)?;
        }
        if !is_finding || is_closed || draft.is_praise || draft.is_set_aside {
            let is_aside = is_finding
                || (draft.is_rated() && draft.has_sentence() && context.list != List::Praise);
            if declared.is_none() && is_aside {
                if draft.is_severe()
                    && !is_closed
                    && !draft.is_set_aside
                    && context.list != List::SetAside
                {
                    self.stance.imply_rejection(pointer);
                }
                self.note_not_a_finding(
                    &draft,
                    pointer,
                    is_closed || context.list == List::SetAside,
                );
            } else if declared.is_none()
                && !context.past
                && context.list != List::Praise
                && context::might_be_finding(&draft)
                && !is_closed
            {
                self.reader.notes.warn(
                    "unread",
                    pointer,
                    "this looks like a finding but has no severity, and is not read",
                );
            }
            self.found_list |= is_finding;
            return Ok(declared.is_some() || is_aside);
        }
        if draft.entry.local_id.is_none() {
            draft.entry.local_id =
                declared.or_else(|| context.keyed_id.as_deref().map(str::to_owned));
        }
        if draft.blocks {
            self.stance.imply_rejection(pointer);
        }
        self.add(draft, context).map(|()| true)
    }

    fn note_not_a_finding(&mut self, draft: &Draft, pointer: &str, is_closed: bool) {
        let (code, why) = match () {
            () if draft.is_praise => ("not_a_finding", "is praise"),
            () if is_closed || draft.is_set_aside => {
                ("not_a_finding", "is already fixed or set aside")
            }
            () => ("unread", "stands outside this round's findings"),
        };
        let message =
            format!("{} {why}, and is not read as a finding", quote(&draft.entry.headline()));
        self.reader.notes.warn(code, pointer, message);
    }

    /// Adds a finding, unless another list has given it already.
    pub(super) fn add(&mut self, draft: Draft, context: &Context) -> Result<()> {
        let list = draft.entry.pointer.rsplit_once('/').map_or("", |(list, _)| list).to_owned();
        let file = draft.place.file.as_deref().or(context.inherited.file.as_deref());
        let place = format!(
            "{file:?}{:?}{:?}{:?}",
            draft.place.lines, draft.rating, context.inherited.severity
        );
        let identity = (draft.entry.title.clone(), draft.entry.description.clone(), place);
        if *self.seen.entry(identity).or_insert_with(|| list.clone()) != list {
            self.reader.notes.warn(
                "repeated",
                &draft.entry.pointer,
                "this repeats an entry of another list, and is read once",
            );
            return Ok(());
        }
        self.reader.accept(draft, &context.inherited)
    }
}
