//! Keeps a pull request on GitHub in step with its review, in both directions.
//!
//! A run reads both sides, and makes only the changes that are missing. It keeps no state of its
//! own, so it can be killed at any point and run again.

mod api;
mod command;
mod markers;
mod new_threads;
mod pull_request;
mod record;
mod replies;
mod run;
mod status;
mod summary;
mod thread;
mod thread_updates;

use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use self::api::Api;
use self::api::ApiError;
use self::markers::Markers;
pub use self::pull_request::PullRequest;
pub use self::record::ReviewClient;
use self::run::{DELETE, POST, RECORD, Run, Verb, name_of};
use crate::model::names;
use crate::view::RoundView;

const MAX_RETRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

pub struct Publication<'a> {
    pub pull_request: PullRequest,
    pub record: ReviewClient<'a>,
    /// The commit that the caller's job is for, if it is for one.
    pub commit: Option<String>,
    /// The name of the commit status.
    pub context: &'a str,
    pub is_dry_run: bool,
    pub say: fn(&str),
    pub warn: fn(&str),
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
        // A reply that cannot be recorded must not leave an older verdict standing on the commit.
        let recorded = run.update_review(&overview, &review, &threads).await;
        if let Some(round) = self.round_of_head(&overview.head.sha).await? {
            let refusals = recorded.as_deref().unwrap_or_default();
            run.update_pull_request(&overview, &review, &round, &threads, refusals).await?;
        }
        recorded.map(drop).context("cannot record the replies")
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
