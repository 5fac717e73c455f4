//! Whether two reports are the same problem in the same code.
//!
//! Likeness is enough to group, as a wrong join to an open finding costs a click. To join a
//! dismissed finding is to be hidden, and that takes sameness. In doubt, the answer here is no.

mod kinds;
mod particulars;
mod place;
mod subject;
mod wording;

pub use self::place::NEAR_LINES;
use self::place::PlaceComparison;
pub use self::subject::Subject;
use crate::model::path::{same_file, surely_same_file};
use crate::model::{Entry, FileLines};

/// Words that name nothing of the project's, such as a linter's, fit many places. With no diff to
/// show the code, they are taken for a problem that has moved only within this many lines.
const MAX_DRIFT_LINES: u32 = 40;

/// An entry, with what is known of the code that it is about.
pub struct Report<'a> {
    pub entry: &'a Entry,
    pub subject: &'a Subject,
    /// The latest name of its file.
    pub file: &'a str,
    /// The number of its round. `None` for a report of another review.
    pub round: Option<u32>,
    pub commit: Option<&'a str>,
    /// What its round's diff shows of that file.
    pub lines: Option<&'a FileLines>,
    pub agent: &'a str,
    pub is_from_tool: bool,
}

pub fn is_same_problem(new: &Report, old: &Report) -> bool {
    is_same_problem_where(new, old, || place::compare(new, old))
}

/// Whether the two would be the same problem, were the code to show that they are in one place.
pub fn is_same_problem_in_words(new: &Report, old: &Report) -> bool {
    is_same_problem_where(new, old, || PlaceComparison::Close)
}

fn is_same_problem_where(
    new: &Report,
    old: &Report,
    compare_places: impl FnOnce() -> PlaceComparison,
) -> bool {
    if !surely_same_file(new.file, old.file) || new.subject.contradicts(old.subject) {
        return false;
    }
    let mut is_verbatim = new.subject.is_verbatim(old.subject);
    if new.is_from_tool && old.is_from_tool {
        // A tool words one problem alike each time, so other words or another rule are another one.
        if !new.subject.is_same_message(old.subject) || new.entry.category != old.entry.category {
            return false;
        }
        is_verbatim = true;
    }
    let has_same_key = new.entry.line > 0 && new.entry.folded_key() == old.entry.folded_key();
    // In another review, one agent's key may well stand for another problem.
    let is_restated = has_same_key && new.agent == old.agent && old.round.is_some();
    let has_drifted = new.entry.line.abs_diff(old.entry.line) <= MAX_DRIFT_LINES;
    match compare_places() {
        PlaceComparison::Different => false,
        PlaceComparison::Close => is_verbatim || new.subject.agrees_with(old.subject, is_restated),
        PlaceComparison::Unknown if is_verbatim => new.subject.names_own_code() || has_drifted,
        // Only a name can tell that it is the same code in another place.
        PlaceComparison::Unknown => {
            new.subject.agrees_with(old.subject, false)
                && new.subject.names_one_place(old.subject)
                && (has_drifted || (new.subject.names_own_code() && old.subject.names_own_code()))
        }
    }
}

/// An agent that names a finding by its UUID is believed, unless it speaks of something else.
pub fn could_be_same_problem(new: &Report, old: &Report) -> bool {
    let is_near = new.entry.line.abs_diff(old.entry.line) <= NEAR_LINES;
    (new.file.is_empty() || same_file(new.file, old.file))
        && !new.subject.contradicts(old.subject)
        && (is_near || new.subject.has_anything_in_common(old.subject))
}

/// Whether two reports that were grouped are about two things after all, so that neither may stand
/// in for the other.
pub fn are_two_problems(one: &Entry, other: &Entry) -> bool {
    if one.line == other.line && one.folded_key() == other.folded_key() {
        return !say_the_same(one, other);
    }
    // These were grouped by their words, so it takes another place and another subject.
    let is_near = same_file(&one.file, &other.file) && one.line.abs_diff(other.line) <= NEAR_LINES;
    if is_near || one.line == 0 || other.line == 0 || one.headline() == other.headline() {
        return false;
    }
    Subject::of(one).contradicts(&Subject::of(other))
}

/// Whether two entries with one key say the same thing, so that showing one is enough.
pub fn say_the_same(one: &Entry, other: &Entry) -> bool {
    if one.has_words_of(other) {
        return true;
    }
    let one = Subject::of(one);
    let other = Subject::of(other);
    !one.contradicts(&other) && one.agrees_with(&other, true)
}

/// Whether one text tells of a problem that a reader of the other would not know of.
pub fn tell_of_different_things(one: &str, other: &str) -> bool {
    if one == other {
        return false;
    }
    let subject_of = |text: &str| {
        Subject::of(&Entry { description: text.into(), ..Entry::blank(String::new()) })
    };
    let one = subject_of(one);
    let other = subject_of(other);
    one.contradicts(&other) || !one.has_anything_in_common(&other)
}
