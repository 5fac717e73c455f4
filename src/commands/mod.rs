//! Commands: a review and a command give a change.
//!
//! A command is a function that edits a [`Draft`], which is a copy of the review, and ends by
//! calling [`Draft::finish`]. It stores nothing, so a dry run is a command whose change is dropped.
//! Commands know the name of whoever acts, for the record. What they may do is up to `service`.

pub mod describe;
pub mod overrides;
pub mod project;
pub mod receipts;
pub mod redact;
pub mod regroup;
pub mod retract;
pub mod rounds;
pub mod submit;
pub mod triage;

use std::sync::Arc;

use uuid::Uuid;

use crate::error::{Error, Result};
use crate::lifecycle::{self, Checkpoint};
use crate::matching::Lexicon;
use crate::model::{DocumentId, EventType, Limits, NewEvent, Note, Project, Review, Time};

/// What a command needs from outside the review.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub project: &'a Project,
    /// Who acts, as events name them.
    pub actor: &'a str,
    pub limits: &'a Limits,
    pub now: Time,
    pub new_uuid: fn() -> Uuid,
}

/// What one command has worked out about a review, and the next need not work out again.
#[derive(Default)]
pub struct Workings {
    lexicon: Lexicon,
    checkpoint: Option<Arc<Checkpoint>>,
}

impl Workings {
    /// A command edits the lexicon, so that comes back only with its change. The checkpoint is shared.
    pub fn lend(&mut self) -> Self {
        Self { lexicon: std::mem::take(&mut self.lexicon), checkpoint: self.checkpoint.clone() }
    }
}

/// A review while a command works on it.
pub struct Draft {
    review: Review,
    workings: Workings,
    new_documents: Vec<NewDocument>,
    event: Option<NewEvent>,
}

/// A raw body, a verbose text or a diff's text that a command adds.
pub struct NewDocument {
    pub id: DocumentId,
    pub body: Arc<[u8]>,
}

/// What a command did to a review, for the store to commit.
pub struct ReviewChange {
    /// The review afterwards. It shares every record that did not change with the review before.
    pub review: Review,
    pub new_documents: Vec<NewDocument>,
    pub event: NewEvent,
    /// For the next command to start from.
    pub workings: Workings,
}

/// Runs a command on a copy of a review. Gives the command's output, and its change if it made one.
///
/// `workings` are those of this review's last change, or else empty ones.
pub fn run<T>(
    review: &Review,
    workings: Workings,
    context: &Context,
    command: impl FnOnce(&mut Draft, &Context) -> Result<T>,
) -> Result<(T, Option<ReviewChange>)> {
    let mut draft =
        Draft { review: review.clone(), workings, new_documents: Vec::new(), event: None };
    let output = command(&mut draft, context)?;
    let Draft { review, workings, new_documents, event } = draft;
    // Edits that no event accounts for are dropped, so a reply cannot show what is not stored.
    let change = event.map(|event| ReviewChange { review, new_documents, event, workings });
    Ok((output, change))
}

impl Draft {
    pub fn review(&self) -> &Review {
        &self.review
    }

    /// Ends a command that changed something: runs the rules, and names the event.
    fn finish(&mut self, event_type: EventType, note: Note, context: &Context) {
        lifecycle::settle_from(&mut self.review, &mut self.workings.checkpoint);
        // One request may run two commands, which then make one write, named after the last.
        if self.event.is_none() {
            self.review.header.version += 1;
        }
        self.event = Some(NewEvent::new(event_type, context.actor, note));
    }

    fn add_document(&mut self, body: Arc<[u8]>) -> DocumentId {
        let id = DocumentId::from(self.review.header.documents);
        self.review.header.documents += 1;
        self.new_documents.push(NewDocument { id, body });
        id
    }

    fn check_documents(&self, limits: &Limits) -> Result<()> {
        check_size("results and verbose texts", self.review.header.documents, limits)
    }
}

/// What a result adds is known only once it has been matched. So the one that crosses the limit is
/// still taken, and the next is refused at once.
fn check_text(review: &Review, limits: &Limits) -> Result<()> {
    let limit = limits.review_bytes;
    if review.text_bytes() >= limit {
        return Err(Error::TooLarge(format!(
            "the review is at its limit of {limit} bytes of text; go on under another review's \
             name, or raise --max-review-bytes"
        )));
    }
    Ok(())
}

fn check_size(what: &str, size: usize, limits: &Limits) -> Result<()> {
    let limit = limits.occurrences;
    if size > limit {
        let message = format!(
            "the review would be over the limit of {limit} {what}; go on under another review's \
             name, or raise --max-occurrences"
        );
        return Err(Error::invalid("", message));
    }
    Ok(())
}

/// Applies one field of a patch, in which `None` means that the field was left out.
fn assign<T: Clone>(field: &mut T, patch: &Option<T>) {
    if let Some(value) = patch {
        field.clone_from(value);
    }
}
