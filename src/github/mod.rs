//! Keeps a pull request on GitHub in step with its review, in both directions.
//!
//! A run reads both sides, and makes only the changes that are missing. It keeps no state of its
//! own, so it can be killed at any point and run again.

mod api;
mod command;
mod hearing;
mod markers;
mod new_threads;
mod pull_request;
mod record;
mod status;
mod summary;
mod thread;
mod thread_updates;

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

pub use self::api::Api;
use self::api::ApiError;
use self::hearing::{Hearing, Refusal};
use self::markers::Markers;
pub use self::pull_request::PullRequest;
use self::pull_request::{Comment, Overview};
pub use self::record::Record;
use self::thread::Thread;
use self::thread_updates::Subject;
use crate::client::short_id;
use crate::model::{ReviewState, names};
use crate::text::one_line;
use crate::view::{FindingView, ReviewView, RoundView};

const MAX_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

pub struct Publication<'a> {
    pub pull_request: PullRequest,
    pub record: Record<'a>,
    /// The commit that the caller's job is for, if it is for one.
    pub commit: Option<String>,
    /// The name of the commit status.
    pub context: &'a str,
    pub is_dry_run: bool,
    pub say: fn(&str),
    pub warn: fn(&str),
}

/// A verb as it follows "would", and in the past.
#[derive(Clone, Copy)]
struct Verb(&'static str, &'static str);

const POST: Verb = Verb("post", "Posted");
const DELETE: Verb = Verb("delete", "Deleted");
const RECORD: Verb = Verb("record", "Recorded");

/// One attempt at a publication.
struct Run<'a> {
    pull_request: &'a PullRequest,
    record: &'a Record<'a>,
    markers: Markers,
    context: &'a str,
    is_dry_run: bool,
    say: fn(&str),
    warn: fn(&str),
}

impl Publication<'_> {
    /// A call that got no answer may have been carried out. So a retry starts from reading.
    pub async fn publish(&self) -> Result<()> {
        let mut retries = 0;
        loop {
            let Err(error) = self.attempt().await else { return Ok(()) };
            let is_transient = matches!(error.downcast_ref(), Some(ApiError::Unanswered(_)));
            if !is_transient || retries == MAX_RETRIES {
                return Err(error);
            }
            (self.warn)(&format!("{error:#}; trying again ({} of {MAX_RETRIES})", retries + 1));
            tokio::time::sleep(FIRST_PAUSE * 2_u32.pow(retries)).await;
            retries += 1;
        }
    }

    async fn attempt(&self) -> Result<()> {
        let PullRequest { owner, name, number, .. } = &self.pull_request;
        let overview = self.pull_request.overview().await;
        let overview = overview.with_context(|| format!("cannot read {owner}/{name}#{number}"))?;
        let Some(review) = self.record.review().await? else {
            if overview.is_open() {
                bail!("reviewdb has no such review; run `reviewdb start` or `submit` first");
            }
            (self.say)("The pull request has ended, and was never reviewed.");
            return Ok(());
        };
        let account = self.pull_request.own_account().await;
        let account = account.context("cannot learn whose the token is")?;
        let project = self.record.project(&review.project).await?;
        let run = Run {
            pull_request: &self.pull_request,
            record: &self.record,
            markers: Markers::new(account, &project, &review.name),
            context: self.context,
            is_dry_run: self.is_dry_run,
            say: self.say,
            warn: self.warn,
        };
        let threads = run.threads().await?;
        // A reply that cannot be heard must not leave an older verdict standing on the commit.
        let heard = run.listen(&overview, &review, &threads).await;
        if let Some(round) = self.round_of_head(&overview.head.sha).await? {
            let refusals = heard.as_deref().unwrap_or_default();
            run.speak(&overview, &review, &round, &threads, refusals).await?;
        }
        heard.map(drop).context("cannot record the replies")
    }

    /// `None`, with a word on why, where there is nothing to publish.
    async fn round_of_head(&self, head: &str) -> Result<Option<RoundView>> {
        if let Some(commit) = self.commit.as_ref().filter(|it| !names::same_commit(it, head)) {
            (self.say)(&format!("Nothing is published, as the head is {head} and not {commit}."));
            return Ok(None);
        }
        let round = self.record.round_of(head).await?;
        if round.is_none() {
            (self.say)(&format!("Nothing is published, as no round is of the head, {head}."));
        }
        Ok(round)
    }
}

impl Run<'_> {
    async fn threads(&self) -> Result<Vec<Thread>> {
        Ok(Thread::find_all(self.pull_request.inline_comments().await?, &self.markers))
    }

    /// Brings the review up to date with the pull request.
    async fn listen(
        &self,
        overview: &Overview,
        review: &ReviewView,
        threads: &[Thread],
    ) -> Result<Vec<Refusal>> {
        // The record of a merge must not count a dismissal that was written after it.
        let is_late = |reply: &Comment| {
            overview.merged_at.zip(reply.created_at).is_some_and(|(merge, reply)| reply > merge)
        };
        let mut hearing = Hearing::begin(self).await?;
        hearing.hear(threads, |reply| !is_late(reply)).await?;
        let patch = description(overview, review);
        if !patch.is_empty() {
            let what = match patch.get("state").and_then(Value::as_str) {
                Some(state) => format!("that the pull request is {state}"),
                None => "the pull request's title, address and author".to_owned(),
            };
            let call = async { self.record.update_review(&Value::Object(patch)).await.map(drop) };
            self.act(RECORD, &what, call).await?;
        }
        hearing.hear(threads, is_late).await?;
        Ok(hearing.refusals)
    }

    /// Brings the pull request up to date with the review. One part that fails stops no other.
    async fn speak(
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
    async fn act<E>(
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

    fn done(&self, Verb(present, past): Verb, what: &str) {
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

fn name_of(finding: &FindingView) -> String {
    let id = short_id::of(finding.id);
    if finding.file.is_empty() { id } else { format!("{id} ({})", one_line(&finding.place())) }
}
