//! Whether two reports are the same problem in the same code.
//!
//! Likeness is enough to group, as a wrong join to an open finding costs a click. To join a
//! dismissed finding is to be hidden, and that takes sameness. In doubt, the answer here is no.

mod kinds;
mod place;
mod subject;

use self::place::PlaceComparison;
pub use self::subject::Subject;
use crate::model::path::same_file;
use crate::model::{Entry, FileLines, Round};

/// An entry, with what is known of the code that it is about.
pub struct Report<'a> {
    pub entry: &'a Entry,
    pub subject: &'a Subject,
    /// The latest name of its file.
    pub file: &'a str,
    pub round: &'a Round,
    /// What its round's diff shows of that file.
    pub lines: Option<&'a FileLines>,
    pub agent: &'a str,
    pub is_from_tool: bool,
}

pub fn is_same_problem(new: &Report, old: &Report) -> bool {
    if !same_file(new.file, old.file) || new.subject.contradicts(old.subject) {
        return false;
    }
    let is_verbatim = new.subject.is_verbatim(old.subject);
    // A tool words one problem alike each time, so other words, or another rule, are another one.
    let is_same_message = is_verbatim && new.entry.category == old.entry.category;
    if new.is_from_tool && old.is_from_tool && !is_same_message {
        return false;
    }
    let has_same_key = new.entry.line > 0 && new.entry.folded_key() == old.entry.folded_key();
    let is_restated = has_same_key && new.agent == old.agent;
    match place::compare(new, old) {
        PlaceComparison::Different => false,
        _ if is_verbatim => true,
        PlaceComparison::Close => new.subject.agrees_with(old.subject, is_restated),
        // Only a name can tell that it is the same code in another place.
        PlaceComparison::Unknown => {
            new.subject.agrees_with(old.subject, false) && new.subject.names_the_same(old.subject)
        }
    }
}

/// Whether two entries with one key say the same thing, so that showing one is enough.
pub fn say_the_same(one: &Entry, other: &Entry) -> bool {
    if one.title == other.title && one.description == other.description {
        return true;
    }
    let one = Subject::of(one);
    let other = Subject::of(other);
    !one.contradicts(&other) && one.agrees_with(&other, true)
}
