//! Keeps each thread in step with its finding: a reply that says what happened, and its resolution.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use uuid::Uuid;

use super::markers::{Marker, ThreadState};
use super::pull_request::Resolution;
use super::replies::Refusal;
use super::thread::Thread;
use super::{DELETE, POST, Run, Verb};
use crate::client::short_id;
use crate::model::Status;
use crate::render;
use crate::view::{RoundFinding, RoundView};

const RESOLVE: Verb = Verb("resolve", "Resolved");
const REOPEN: Verb = Verb("reopen", "Reopened");

/// What a thread stands for in a round.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Its own finding, or the one that this was merged into if that has no other thread.
    Finding(&'a RoundFinding),
    /// Another thread has this finding.
    Duplicate(Uuid),
    /// No result that counts in the round reports it.
    Withdrawn,
}

pub type Subjects<'a> = Vec<(&'a Thread, Subject<'a>)>;

impl Run<'_> {
    /// Leaves out the threads of findings that reviewdb does not know.
    pub(super) async fn subjects<'a>(
        &self,
        threads: &'a [Thread],
        round: &'a RoundView,
    ) -> Result<Subjects<'a>> {
        let listed: BTreeMap<_, _> = round.findings.iter().map(|it| (it.finding.id, it)).collect();
        // A finding's own thread comes before those of findings that were merged into it.
        let (own, others): (Vec<_>, Vec<_>) =
            threads.iter().partition(|thread| listed.contains_key(&thread.finding));
        let mut taken = BTreeSet::new();
        let mut subjects = Vec::new();
        for thread in own.into_iter().chain(others) {
            let mut id = thread.finding;
            if !listed.contains_key(&id) {
                let Some(detail) = self.record.finding(id).await? else { continue };
                id = detail.finding.id;
            }
            let subject = match listed.get(&id) {
                Some(finding) if taken.insert(id) => Subject::Finding(finding),
                Some(_) => Subject::Duplicate(id),
                None => Subject::Withdrawn,
            };
            subjects.push((thread, subject));
        }
        Ok(subjects)
    }

    pub(super) async fn answer(&self, refusals: &[Refusal]) -> Result<()> {
        for refusal in refusals {
            let text = format!("Not dismissed: {}", refusal.why);
            let body = self.markers.mark(Marker::Answer(refusal.reply), &text);
            let what = format!("why reply {} dismisses nothing", refusal.reply);
            self.act(POST, &what, self.pull_request.reply(refusal.thread, &body)).await?;
        }
        Ok(())
    }

    pub(super) async fn update_threads(&self, subjects: &Subjects<'_>, round: u32) -> Result<()> {
        if subjects.is_empty() {
            return Ok(());
        }
        let resolutions = self.pull_request.resolutions().await.unwrap_or_else(|error| {
            (self.warn)(&format!("Threads get replies, but are not resolved. {error}"));
            BTreeMap::new()
        });
        for &(thread, subject) in subjects {
            let first = thread.first_comment().id;
            // Two runs at once can each post a finding's thread.
            let is_doubled = matches!(subject, Subject::Duplicate(id) if id == thread.finding);
            if is_doubled && thread.has_one_comment() {
                let what = format!("a second thread for {}", short_id::of(thread.finding));
                self.act(DELETE, &what, self.pull_request.delete_inline_comment(first)).await?;
            } else {
                self.update_thread(thread, subject, resolutions.get(&first), round).await?;
            }
        }
        Ok(())
    }

    async fn update_thread(
        &self,
        thread: &Thread,
        subject: Subject<'_>,
        resolution: Option<&Resolution>,
        round: u32,
    ) -> Result<()> {
        let state = match subject {
            Subject::Finding(listed) => ThreadState::of(listed.finding.status),
            _ => ThreadState::Closed,
        };
        let is_open = state == ThreadState::Open;
        let has_news = match (state, subject) {
            (ThreadState::Open, Subject::Finding(listed)) => {
                thread.shown.state != state || thread.shown.falls_short_of(listed)
            }
            (ThreadState::Dismissed, _) => thread.shown.state != state,
            _ => thread.shown.state == ThreadState::Open,
        };
        // The reply comes last, as its marker says that all this has been done.
        if let Some(resolution) = resolution.filter(|it| it.is_resolved == is_open) {
            // What a person has resolved, or has gone on to discuss, stays as it is until there is
            // news. What an earlier run could not do is made up for.
            let is_left_over = thread.ends_with_news()
                && (!is_open || resolution.was_resolved_by(self.markers.account()));
            if has_news || is_left_over {
                self.toggle(thread, resolution).await;
            }
        }
        if !has_news {
            return Ok(());
        }
        let text = self.news(thread, subject, round).await?;
        // Only an open finding is shown, so no other reply adds to what readers know of it.
        let severity = match subject {
            Subject::Finding(listed) if is_open => listed.finding.severity,
            _ => thread.shown.severity,
        };
        let body = self.markers.mark(Marker::Finding(thread.finding, state, severity), &text);
        let what = format!("a reply that {} is {state}", short_id::of(thread.finding));
        let call = self.pull_request.reply(thread.first_comment().id, &body);
        Ok(self.act(POST, &what, call).await?)
    }

    /// Where the token may not do this, the reply is enough.
    async fn toggle(&self, thread: &Thread, resolution: &Resolution) {
        if !resolution.may_be_changed() {
            return;
        }
        let verb = if resolution.is_resolved { REOPEN } else { RESOLVE };
        let what = format!("the thread of {}", short_id::of(thread.finding));
        if let Err(error) = self.act(verb, &what, self.pull_request.toggle(resolution)).await {
            (self.warn)(&format!("Could not {} {what}. {error}", verb.0));
        }
    }

    async fn news(&self, thread: &Thread, subject: Subject<'_>, round: u32) -> Result<String> {
        let listed = match subject {
            Subject::Finding(listed) => listed,
            Subject::Duplicate(id) => return Ok(render::thread::duplicate(&short_id::of(id))),
            Subject::Withdrawn => return Ok(render::thread::withdrawn(round)),
        };
        if listed.finding.status == Status::Open {
            let was_open = thread.shown.state == ThreadState::Open;
            return Ok(render::thread::open_again(listed, round, was_open));
        }
        let detail = self.record.finding(listed.finding.id).await?;
        let history = detail.map(|detail| detail.history).unwrap_or_default();
        Ok(render::thread::closing(listed.finding.status, &history, round))
    }
}
