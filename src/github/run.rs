//! One attempt at a publication, which updates the review and then the pull request.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::markers::Markers;
use super::pull_request::PullRequest;
use super::pull_request::{Comment, Overview};
use super::record::ReviewClient;
use super::replies::{Refusal, ReplyRecorder};
use super::thread::Thread;
use super::thread_updates::Subject;
use crate::client::short_id;
use crate::model::ReviewState;
use crate::text::one_line;
use crate::view::{FindingView, ReviewView, RoundView};

/// A verb as it follows "would", and in the past.
#[derive(Clone, Copy)]
pub struct Verb(pub &'static str, pub &'static str);

pub const POST: Verb = Verb("post", "Posted");
pub const DELETE: Verb = Verb("delete", "Deleted");
pub const RECORD: Verb = Verb("record", "Recorded");

/// One attempt at a publication.
pub struct Run<'a> {
    pub pull_request: &'a PullRequest,
    pub record: &'a ReviewClient<'a>,
    pub markers: Markers,
    pub context: &'a str,
    pub is_dry_run: bool,
    pub say: fn(&str),
    pub warn: fn(&str),
}

impl Run<'_> {
    pub async fn threads(&self) -> Result<Vec<Thread>> {
        Ok(Thread::find_all(self.pull_request.inline_comments().await?, &self.markers))
    }

    /// Brings the review up to date with the pull request.
    pub async fn update_review(
        &self,
        overview: &Overview,
        review: &ReviewView,
        threads: &[Thread],
    ) -> Result<Vec<Refusal>> {
        // The record of a merge must not count a dismissal that was written after it.
        let is_late = |reply: &Comment| {
            overview.merged_at.zip(reply.created_at).is_some_and(|(merge, reply)| reply > merge)
        };
        let mut recorder = ReplyRecorder::begin(self).await?;
        recorder.record_replies(threads, |reply| !is_late(reply)).await?;
        let patch = description(overview, review);
        if !patch.is_empty() {
            let what = match patch.get("state").and_then(Value::as_str) {
                Some(state) => format!("that the pull request is {state}"),
                None => "the pull request's title, address and author".to_owned(),
            };
            let call = async { self.record.update_review(&Value::Object(patch)).await.map(drop) };
            self.act(RECORD, &what, call).await?;
        }
        recorder.record_replies(threads, is_late).await?;
        Ok(recorder.refusals)
    }

    /// Brings the pull request up to date with the review. One part that fails stops no other.
    pub async fn update_pull_request(
        &self,
        overview: &Overview,
        review: &ReviewView,
        round: &RoundView,
        threads: &[Thread],
        refusals: &[Refusal],
    ) -> Result<()> {
        let head = &overview.head.sha;
        let subjects = self.subjects(threads, round).await?;
        let mut outcomes = Vec::new();
        // Once it has ended, the status and the summary keep what they said at the end.
        if overview.is_open() {
            outcomes.push(self.keep_status(round, head).await.context("cannot set the status"));
        }
        let updated = self.update_threads(&subjects, round.summary.number).await;
        outcomes.push(updated.context("cannot update the threads"));
        outcomes.push(self.answer(refusals).await.context("cannot answer a reply"));
        if overview.is_open() {
            let covered = subjects.iter().filter_map(|(_, subject)| match subject {
                Subject::Finding(listed) => Some(listed.finding.id),
                _ => None,
            });
            let posted = self.post_threads(round, head, &covered.collect()).await;
            outcomes.push(posted.context("cannot post the threads"));
            outcomes.push(self.keep_summary(review, head).await.context("cannot post the summary"));
        }
        outcomes.into_iter().collect()
    }

    /// Makes a change and says so. A dry run only says what it would be.
    pub async fn act<E>(
        &self,
        verb: Verb,
        what: &str,
        change: impl Future<Output = Result<(), E>>,
    ) -> Result<(), E> {
        if !self.is_dry_run {
            change.await?;
        }
        self.done(verb, what);
        Ok(())
    }

    pub fn done(&self, Verb(present, past): Verb, what: &str) {
        if self.is_dry_run {
            (self.say)(&format!("Would {present} {what}."));
        } else {
            (self.say)(&format!("{past} {what}."));
        }
    }
}

/// What the review has yet to learn of the pull request. What it has been told otherwise stands.
fn description(overview: &Overview, review: &ReviewView) -> Map<String, Value> {
    let mut patch = Map::new();
    let author = overview.user.as_ref().map(|user| &user.login);
    for (field, known, value) in [
        ("title", &review.title, overview.title.as_ref()),
        ("url", &review.url, overview.html_url.as_ref()),
        ("author", &review.author, author),
    ] {
        if let (None, Some(value)) = (known, value) {
            patch.insert(field.into(), json!(value));
        }
    }
    let state = if overview.merged {
        ReviewState::Merged
    } else if overview.is_open() {
        ReviewState::Open
    } else {
        ReviewState::Closed
    };
    if review.state != state && review.state != ReviewState::Merged {
        patch.insert("state".into(), json!(state));
        if overview.merged {
            // The merge commit is a new one, which nobody has reviewed under that name.
            patch.insert("commit".into(), json!(overview.head.sha));
            patch.insert(
                "at".into(),
                json!(overview.merged_at.map(|at| at.min(chrono::Utc::now()))),
            );
        }
    }
    patch
}

pub fn name_of(finding: &FindingView) -> String {
    let id = short_id::of(finding.id);
    if finding.file.is_empty() { id } else { format!("{id} ({})", one_line(&finding.place())) }
}
