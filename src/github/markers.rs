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
use crate::view::{ReviewView, RoundFinding};

const TAG_DIGITS: usize = 12;

words! {
    ThreadState { Open = "open", Closed = "closed", Dismissed = "dismissed" }
}

/// What a thread has told its readers of its finding.
#[derive(Clone, Copy, PartialEq)]
pub struct Shown {
    pub state: ThreadState,
    pub severity: Severity,
    /// How many reports that say something else it showed.
    pub other_reports: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Summary,
    Finding(Uuid, Shown),
    /// It says why the command in the reply with this id was not carried out.
    Answer(u64),
}

/// Writes and reads the markers of one review. Several reviews may share a pull request.
pub struct Markers {
    account: User,
    tag: String,
}

impl Shown {
    pub fn of(listed: &RoundFinding) -> Self {
        let state = match listed.finding.status {
            Status::Open => ThreadState::Open,
            Status::Fixed | Status::Absent => ThreadState::Closed,
            Status::Dismissed => ThreadState::Dismissed,
        };
        Self { state, severity: listed.finding.severity, other_reports: listed.other_reports.len() }
    }

    /// Whether somebody who has read `earlier` does not know all that the finding is now.
    pub fn says_more_than(self, earlier: Self) -> bool {
        self.severity > earlier.severity || self.other_reports > earlier.other_reports
    }
}

impl Markers {
    pub fn new(account: User, review: &ReviewView) -> Self {
        let hash = sha256(format!("{}\0{}", review.project, review.name).as_bytes());
        Self { account, tag: hash[..TAG_DIGITS].to_owned() }
    }

    pub fn account(&self) -> &User {
        &self.account
    }

    /// The body of a comment.
    pub fn mark(&self, marker: Marker, text: &str) -> String {
        let words = match marker {
            Marker::Summary => "summary".to_owned(),
            Marker::Finding(id, Shown { state, severity, other_reports }) => {
                format!("finding {id} {state} {severity} {other_reports}")
            }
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
            ["finding", id, state, severity, other_reports] => {
                let shown = Shown {
                    state: ThreadState::parse(state).ok()?,
                    severity: Severity::parse(severity).ok()?,
                    other_reports: other_reports.parse().ok()?,
                };
                Some(Marker::Finding(id.parse().ok()?, shown))
            }
            ["answer", reply] => Some(Marker::Answer(reply.parse().ok()?)),
            _ => None,
        }
    }
}
