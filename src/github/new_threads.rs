//! Gives each open finding a thread, where GitHub takes one.

use std::collections::BTreeSet;

use anyhow::Result;
use reqwest::StatusCode;
use serde_json::{Value, json};
use uuid::Uuid;

use super::markers::{Marker, ThreadState};
use super::{POST, Run, name_of};
use crate::model::{Diff, Status};
use crate::render::{self, github::CommentAnchor};
use crate::text::count;
use crate::view::{FindingView, RoundFinding, RoundView};

/// More at once trips GitHub's abuse detection.
const COMMENTS_PER_REVIEW: usize = 30;
/// GitHub lets a token create 500 things an hour, and replies need some of that.
const MAX_THREADS_PER_RUN: usize = 300;

struct NewThread<'a> {
    finding: &'a FindingView,
    comment: Value,
}

impl Run<'_> {
    /// `covered` are the findings that have a thread. The most severe of the others come first.
    pub(super) async fn post_threads(
        &self,
        round: &RoundView,
        head: &str,
        covered: &BTreeSet<Uuid>,
    ) -> Result<()> {
        let mut wanted: Vec<_> = round.findings.iter().collect();
        wanted.retain(|it| it.finding.status == Status::Open && !covered.contains(&it.finding.id));
        if wanted.is_empty() {
            return Ok(());
        }
        let diff = self.pull_request.diff().await?;
        let threads = wanted.into_iter().filter_map(|listed| self.new_thread(listed, &diff));
        let (on_lines, on_files): (Vec<_>, Vec<_>) =
            threads.take(MAX_THREADS_PER_RUN).partition(|thread| thread.finding.line > 0);
        for batch in on_lines.chunks(COMMENTS_PER_REVIEW) {
            self.post_together(round.summary.number, head, batch).await?;
        }
        // A review cannot hold a comment on a whole file.
        for thread in &on_files {
            self.post_alone(head, thread).await?;
        }
        Ok(())
    }

    fn new_thread<'a>(&self, listed: &'a RoundFinding, diff: &Diff) -> Option<NewThread<'a>> {
        let finding = &listed.finding;
        let marker = Marker::Finding(finding.id, ThreadState::Open, finding.severity);
        let body = self.markers.mark(marker, &render::thread::opening(listed));
        let comment = if finding.line == 0 {
            json!({"path": diff.file(&finding.file)?.path, "body": body, "subject_type": "file"})
        } else {
            CommentAnchor::of(finding, Some(diff))?.comment(body)
        };
        Some(NewThread { finding, comment })
    }

    async fn post_together(&self, round: u32, head: &str, batch: &[NewThread<'_>]) -> Result<()> {
        if !self.is_dry_run {
            let body = format!("reviewdb, round {round}: {}.", count(batch.len(), "finding"));
            let comments = batch.iter().map(|thread| &thread.comment).collect();
            match self.pull_request.add_review(head, &body, comments).await {
                Err(error) if error.is(StatusCode::UNPROCESSABLE_ENTITY) => {
                    return self.post_each(head, batch).await;
                }
                posted => posted?,
            }
        }
        for thread in batch {
            self.done(POST, &thread.description());
        }
        Ok(())
    }

    /// GitHub does not say which comment it refused, and may have kept some of the others.
    async fn post_each(&self, head: &str, batch: &[NewThread<'_>]) -> Result<()> {
        let kept: BTreeSet<_> = self.threads().await?.iter().map(|it| it.finding).collect();
        for thread in batch.iter().filter(|thread| !kept.contains(&thread.finding.id)) {
            self.post_alone(head, thread).await?;
        }
        Ok(())
    }

    async fn post_alone(&self, head: &str, thread: &NewThread<'_>) -> Result<()> {
        let call = self.pull_request.add_inline_comment(head, &thread.comment);
        match self.act(POST, &thread.description(), call).await {
            Err(error) if error.is(StatusCode::UNPROCESSABLE_ENTITY) => {
                let name = name_of(thread.finding);
                (self.warn)(&format!("Only the summary shows {name}. {error}"));
                Ok(())
            }
            posted => Ok(posted?),
        }
    }
}

impl NewThread<'_> {
    fn description(&self) -> String {
        format!("a thread for {}", name_of(self.finding))
    }
}
