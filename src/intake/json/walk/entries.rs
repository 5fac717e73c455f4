//! What one object is: a finding, a declaration, praise, or none of these.

use serde_json::{Map, Value};

use super::context::Context;
use super::key_meaning::ListKind;
use super::{Walk, praise, sentences, shapes};
use crate::error::Result;
use crate::intake::draft::EntryDraft;
use crate::intake::json::fields::Fields;
use crate::intake::json::status::{self, EntryStatus};
use crate::intake::json::{entry, entry_keys};
use crate::intake::vocabulary::{Tense, doubt, fold, phrase};
use crate::model::{Claim, Severity, WarningCode};
use crate::text::quote;

/// An object, with all that is known of it before it is decided what it is.
struct Candidate {
    draft: EntryDraft,
    /// What it, or the list around it, says has become of it.
    claim: Option<Claim>,
    /// Its own status, as written.
    wording: String,
    /// Its shape is that of a finding in such a list. It may yet be fixed, or praise.
    has_finding_shape: bool,
}

impl Candidate {
    fn new(draft: EntryDraft, fields: &Fields, context: &Context, has_main_list: bool) -> Self {
        let is_only_under_id = context.id_in_key.is_some() && !draft.has_known_severity();
        let tense = Tense::past_if(context.is_past || is_only_under_id);
        let is_described = draft.has_text || draft.has_rating();
        let (mut claim, wording) = match status::read(fields, tense, is_described) {
            EntryStatus::Stated(stated) => (Some(stated.claim), stated.wording),
            EntryStatus::Unclear(wording) => {
                (claim_of_unknown_status(&wording, fields, context), wording)
            }
            EntryStatus::Unstated => (context.claim, String::new()),
        };
        if claim.is_some_and(|claim| status::is_unsettled_by_note(fields, claim)) {
            claim = Some(Claim::Unclear);
        }
        let is_unclear = claim == Some(Claim::Unclear);
        let has_finding_shape = if is_unclear && is_only_answer(fields, context) {
            false
        } else if context.is_past {
            shapes::is_whole_finding(&draft) && claim.is_some()
        } else {
            shapes::is_finding(&draft, context, has_main_list)
        };
        Self { draft, claim, wording, has_finding_shape }
    }

    fn is_closed(&self) -> bool {
        self.claim.is_some_and(Claim::closes)
    }

    fn is_open_finding(&self) -> bool {
        self.has_finding_shape
            && !self.is_closed()
            && !self.draft.is_praise
            && !self.draft.is_set_aside
    }

    /// A new finding may call itself "open" or "unknown", and reuse the id of an old one.
    fn is_new_finding(&self, context: &Context) -> bool {
        if !self.has_finding_shape || context.is_past || self.is_closed() {
            return false;
        }
        if self.claim == Some(Claim::Unclear) {
            return !doubt::admits_no_check(&phrase(&self.wording));
        }
        matches!(fold(&self.wording).as_str(), "" | "open")
    }
}

/// What a status that no table knows comes to, where the object is surely an answer.
fn claim_of_unknown_status(wording: &str, fields: &Fields, context: &Context) -> Option<Claim> {
    if context.is_past {
        let is_listed_as_open = context.claim == Some(Claim::Open);
        return Some(if is_listed_as_open { Claim::Open } else { Claim::Unclear });
    }
    let is_answer_among_findings = context.is_item_of_findings()
        && fold(wording) != "new"
        && status::is_bare_answer(fields, entry_keys::REASON_ONLY);
    if is_answer_among_findings { Some(Claim::Unclear) } else { None }
}

/// Whether an object with an unclear status answers about an earlier finding, and reports none.
fn is_only_answer(fields: &Fields, context: &Context) -> bool {
    if context.is_past {
        return context.id_in_key.is_some() || status::reference(fields).is_some();
    }
    status::is_bare_answer(fields, entry_keys::REASON)
}

impl Walk<'_, '_> {
    /// Reads an object as a finding, a declaration or praise. Says whether it was any of them.
    pub(super) fn read_entry(
        &mut self,
        object: &Map<String, Value>,
        fields: &Fields,
        pointer: &str,
        context: &Context,
    ) -> Result<bool> {
        let mut draft = entry::draft(object, pointer, self.format);
        if context.is_root() {
            if !shapes::is_lone_finding(&draft, fields) {
                return Ok(false);
            }
            if shapes::is_log_line(&draft, fields) {
                self.warn_unread(pointer, "this looks like a line of a log, and is not read");
                return Ok(true);
            }
        }
        if !context.is_past && context.list != ListKind::Findings {
            draft.is_set_aside |= shapes::is_passed_check(fields);
        }
        if !context.is_past && context.inherited.severity < Some(Severity::High) {
            draft.is_set_aside |= praise::is_mild_and_passed(&draft, fields);
            draft.is_praise |=
                praise::is_labelled_as_praise(&draft, fields) || praise::reads_as_praise(&draft);
        }
        let candidate = Candidate::new(draft, fields, context, self.has_main_list);
        let declared_id = self.read_declaration(&candidate, fields, context)?;
        if !candidate.is_open_finding() {
            self.has_met_list |= candidate.has_finding_shape;
            if declared_id.is_some() {
                return Ok(true);
            }
            if candidate.claim.is_none() && !candidate.has_finding_shape {
                self.presume_answer_in_object(fields, pointer, context)?;
            }
            return Ok(self.leave_out(&candidate, context));
        }

        let mut draft = candidate.draft;
        if draft.entry.local_id.is_none() {
            let id_in_key = context.id_in_key.as_deref().map(str::to_owned);
            draft.entry.local_id = declared_id.or(id_in_key);
        }
        if draft.is_blocking {
            self.stance.note_objection(pointer);
        }
        self.add_finding(draft, context)?;
        Ok(true)
    }

    /// Declares what the object says of an earlier finding, if anything, and gives that one's id.
    fn read_declaration(
        &mut self,
        candidate: &Candidate,
        fields: &Fields,
        context: &Context,
    ) -> Result<Option<String>> {
        let Some(claim) = candidate.claim else { return Ok(None) };
        if candidate.is_new_finding(context) {
            return Ok(None);
        }
        let id_in_key = context.id_in_key.as_deref().map(str::to_owned);
        let Some(id) = id_in_key.or_else(|| status::reference(fields)) else { return Ok(None) };
        let note = status::note(fields, &candidate.wording);
        self.declare(&candidate.draft.entry.pointer, &id, claim, note, context)?;
        Ok(Some(id))
    }

    /// Warns of an object that is neither a finding nor a declaration, where it resembles one.
    ///
    /// Says whether it is an entry all the same, so that its members need not be visited.
    fn leave_out(&mut self, candidate: &Candidate, context: &Context) -> bool {
        let draft = &candidate.draft;
        let is_among_praise = context.list == ListKind::Praise;
        let is_rated_remark =
            draft.has_known_severity() && draft.has_sentence() && !is_among_praise;
        if candidate.has_finding_shape || is_rated_remark {
            self.leave_out_entry(candidate, context);
            self.has_left_out_entry = true;
            return true;
        }
        let is_located = draft.has_file() && draft.has_lines();
        let names_problem = context.is_item()
            && context.list != ListKind::SetAside
            && (!draft.entry.suggestion.is_empty() || sentences::names_its_problem(draft));
        let resembles_finding = draft.has_sentence() && (is_located || names_problem);
        if resembles_finding && !context.is_past && !is_among_praise && !candidate.is_closed() {
            self.has_left_out_entry = true;
            let message = "this looks like a finding but has no severity, and is not read";
            self.warn_unread(&draft.entry.pointer, message);
        }
        false
    }

    fn leave_out_entry(&mut self, candidate: &Candidate, context: &Context) {
        let draft = &candidate.draft;
        let pointer = &draft.entry.pointer;
        let is_settled =
            candidate.is_closed() || draft.is_set_aside || context.list == ListKind::SetAside;
        if draft.is_severe() && !is_settled {
            self.stance.note_unread_severe_finding(pointer);
        }
        let (code, reason) = if draft.is_praise {
            (WarningCode::NotAFinding, "is praise")
        } else if is_settled {
            (WarningCode::NotAFinding, "is already fixed or set aside")
        } else {
            (WarningCode::Unread, "stands outside this round's findings")
        };
        let headline = quote(&draft.entry.headline());
        let message = format!("{headline} {reason}, and is not read as a finding");
        self.reader.notes.warn(code, pointer, message);
    }
}
