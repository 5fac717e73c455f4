//! A finding's thread, as its comments show it.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::markers::{Marker, Markers, ThreadState};
use super::pull_request::Comment;
use crate::matching::tell_of_different_things;
use crate::model::Severity;
use crate::render;
use crate::view::RoundFinding;

pub struct Thread {
    pub finding: Uuid,
    pub shown: Shown,
    /// Oldest first, each with its marker if it is ours. There is at least one.
    comments: Vec<(Comment, Option<Marker>)>,
}

/// What a thread has told its readers of its finding.
pub struct Shown {
    pub state: ThreadState,
    pub severity: Severity,
    reports: Vec<String>,
}

impl Shown {
    /// Whether a reader of the thread does not know all that the finding is now.
    pub fn falls_short_of(&self, listed: &RoundFinding) -> bool {
        let is_unseen =
            |new: &String| self.reports.iter().all(|seen| tell_of_different_things(new, seen));
        let reports = render::thread::reports_in(&render::thread::opening(listed));
        listed.finding.severity > self.severity || reports.iter().any(is_unseen)
    }
}

impl Thread {
    /// Picks our threads out of a pull request's inline comments, oldest first.
    pub fn find_all(mut comments: Vec<Comment>, markers: &Markers) -> Vec<Self> {
        comments.sort_by_key(|comment| comment.id);
        let mut by_first_comment = BTreeMap::<u64, Vec<_>>::new();
        for comment in comments {
            let first = comment.in_reply_to_id.unwrap_or(comment.id);
            let marker = markers.read(&comment);
            by_first_comment.entry(first).or_default().push((comment, marker));
        }
        let mut threads = Vec::new();
        for comments in by_first_comment.into_values() {
            if let Some((finding, shown)) = shown_by(&comments) {
                threads.push(Self { finding, shown, comments });
            }
        }
        threads
    }

    pub fn first_comment(&self) -> &Comment {
        &self.comments[0].0
    }

    /// What others have written in it, each with what the thread had shown by then.
    pub fn replies(&self) -> Vec<(&Comment, Shown)> {
        let mut replies = Vec::new();
        for (index, (comment, marker)) in self.comments.iter().enumerate() {
            if marker.is_none() {
                let shown = shown_by(&self.comments[..index]);
                replies.extend(shown.map(|(_, shown)| (comment, shown)));
            }
        }
        replies
    }

    pub fn has_answered(&self, reply: u64) -> bool {
        self.comments.iter().any(|(_, marker)| *marker == Some(Marker::Answer(reply)))
    }

    pub fn has_one_comment(&self) -> bool {
        self.comments.len() == 1
    }

    /// Whether its last comment is our reply that the finding has closed or returned.
    pub fn ends_with_news(&self) -> bool {
        matches!(self.comments[..], [_, .., (_, Some(Marker::Finding(..)))])
    }
}

fn shown_by(comments: &[(Comment, Option<Marker>)]) -> Option<(Uuid, Shown)> {
    let mut last = None;
    let mut reports = Vec::new();
    for (comment, marker) in comments {
        if let Some(Marker::Finding(id, state, severity)) = *marker {
            last = Some((id, state, severity));
            reports.extend(render::thread::reports_in(&comment.body));
        }
    }
    let (id, state, severity) = last?;
    Some((id, Shown { state, severity, reports }))
}
