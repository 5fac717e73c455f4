//! The hidden first lines by which a run knows what earlier runs have posted.
//!
//! They are all the state that publishing has. Anybody can paste one, so a marker counts only at
//! the very start of a comment by the token's own account.

use uuid::Uuid;

use super::pull_request::{Comment, User};
use crate::audit::sha256;
use crate::intake::REVIEW_MARKER;
use crate::model::words::words;
use crate::model::{Severity, Status, Word};
use crate::view::ProjectView;

const TAG_DIGITS: usize = 12;

words! {
    ThreadState { Open = "open", Closed = "closed", Dismissed = "dismissed" }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Summary,
    Finding(Uuid, ThreadState, Severity),
    /// It says why the command in the reply with this id was not carried out.
    Answer(u64),
}

/// Writes and reads the markers of one review. Several reviews may share a pull request.
pub struct Markers {
    account: User,
    tag: String,
}

impl ThreadState {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Open => Self::Open,
            Status::Fixed | Status::Absent => Self::Closed,
            Status::Dismissed => Self::Dismissed,
        }
    }
}

impl Markers {
    /// The project goes by its first name, so that a rename doubles no thread.
    pub fn new(account: User, project: &ProjectView, review: &str) -> Self {
        let project = project.former_names.first().unwrap_or(&project.name);
        let hash = sha256(format!("{project}\0{review}").as_bytes());
        Self { account, tag: hash[..TAG_DIGITS].to_owned() }
    }

    pub fn account(&self) -> &User {
        &self.account
    }

    /// The body of a comment.
    pub fn mark(&self, marker: Marker, text: &str) -> String {
        let words = match marker {
            Marker::Summary => "summary".to_owned(),
            Marker::Finding(id, state, severity) => format!("finding {id} {state} {severity}"),
            Marker::Answer(reply) => format!("answer {reply}"),
        };
        format!("{REVIEW_MARKER} {} {words} -->\n\n{text}", self.tag)
    }

    pub fn read(&self, comment: &Comment) -> Option<Marker> {
        if !comment.is_by(&self.account) {
            return None;
        }
        let (inside, _) = comment.body.strip_prefix(REVIEW_MARKER)?.split_once("-->")?;
        let words: Vec<_> = inside.split_whitespace().collect();
        match *words.strip_prefix(&[self.tag.as_str()])? {
            ["summary"] => Some(Marker::Summary),
            ["finding", id, state, severity] => Some(Marker::Finding(
                id.parse().ok()?,
                ThreadState::parse(state).ok()?,
                Severity::parse(severity).ok()?,
            )),
            ["answer", reply] => Some(Marker::Answer(reply.parse().ok()?)),
            _ => None,
        }
    }
}
