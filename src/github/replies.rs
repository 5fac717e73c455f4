//! Records what people have replied in the threads: dismissals and comments.

use std::collections::BTreeMap;

use anyhow::Result;
use reqwest::StatusCode;
use serde_json::{Value, json};
use uuid::Uuid;

use super::command::{Dismiss, Reply};
use super::pull_request::Comment;
use super::thread::{Shown, Thread};
use super::{RECORD, Run};
use crate::model::{Limits, Status};
use crate::text::{one_line, prefix, printable};
use crate::view::{FindingDetail, HistoryType, RoundFinding};

const INCOMPLETE: &str = "give `false-positive`, `wont-fix` or `deferred`, and say why, as in \
    `/dismiss false-positive The gateway checks it.`";
const NOT_A_WRITER: &str = "only a person who may write to this repository can dismiss a finding.";
const HAS_GROWN: &str = "the finding has become graver, or gained a report, since this thread \
    last showed it. Reply again if you still mean it.";
const REOPENED: &str = "somebody has reopened the finding since. Reply again if you still mean it.";
const WITHDRAWN: &str = "the finding has been withdrawn.";
const READ_BEFORE: &str = "that reply has been recorded as a comment. Write a new one.";

/// A command that was not carried out, and whose author has not been told.
pub struct Refusal {
    /// The first comment of its thread.
    pub thread: u64,
    pub reply: u64,
    pub why: &'static str,
}

pub struct ReplyRecorder<'a> {
    run: &'a Run<'a>,
    /// The findings of the latest round, to which a dismissal would apply.
    findings: BTreeMap<Uuid, RoundFinding>,
    may_write: BTreeMap<String, bool>,
    pub refusals: Vec<Refusal>,
}

impl<'a> ReplyRecorder<'a> {
    pub async fn begin(run: &'a Run<'a>) -> Result<Self> {
        let latest = run.record.round(None).await?;
        let listed = latest.into_iter().flat_map(|round| round.findings);
        let findings = listed.map(|listed| (listed.finding.id, listed)).collect();
        Ok(Self { run, findings, may_write: BTreeMap::new(), refusals: Vec::new() })
    }

    pub async fn record_replies(
        &mut self,
        threads: &[Thread],
        is_due: impl Fn(&Comment) -> bool,
    ) -> Result<()> {
        for thread in threads {
            let mut replies = thread.replies();
            replies.retain(|(reply, _)| is_due(reply) && !reply.body.trim().is_empty());
            if replies.is_empty() {
                continue;
            }
            let Some(finding) = self.run.record.finding(thread.finding).await? else { continue };
            for (reply, shown) in replies {
                self.record_reply(thread, &finding, reply, &shown).await?;
            }
        }
        Ok(())
    }

    async fn record_reply(
        &mut self,
        thread: &Thread,
        finding: &FindingDetail,
        reply: &Comment,
        shown: &Shown,
    ) -> Result<()> {
        let source = source_of(reply);
        let recorded = finding.history.iter().find(|it| it.source.as_ref() == Some(&source));
        let is_answered = thread.has_answered(reply.id);
        if recorded.is_some_and(|entry| entry.kind == HistoryType::Dismissed || is_answered) {
            return Ok(());
        }
        let refusal = match Reply::read(&reply.body) {
            Reply::Remark => None,
            Reply::Incomplete => Some(INCOMPLETE),
            Reply::Dismiss(command) => match self.why_refused(finding, reply, shown).await? {
                None if recorded.is_none() => return self.dismiss(finding, reply, command).await,
                why => Some(why.unwrap_or(READ_BEFORE)),
            },
        };
        if recorded.is_none() {
            self.record(finding, reply, "comment", json!({"comment": storable(&reply.body)}))
                .await?;
        }
        if let Some(why) = refusal
            && !is_answered
        {
            self.refusals.push(Refusal { thread: thread.first_comment().id, reply: reply.id, why });
        }
        Ok(())
    }

    /// A reply may be read long after it was written, and covers only what its author could see.
    async fn why_refused(
        &mut self,
        finding: &FindingDetail,
        reply: &Comment,
        shown: &Shown,
    ) -> Result<Option<&'static str>> {
        if !self.is_by_writer(reply).await? {
            return Ok(Some(NOT_A_WRITER));
        }
        let Some(listed) = self.findings.get(&finding.finding.id) else {
            return Ok(Some(WITHDRAWN));
        };
        if shown.falls_short_of(listed) {
            return Ok(Some(HAS_GROWN));
        }
        let was_reopened_since = finding.history.iter().any(|entry| {
            let is_by_person = entry.kind == HistoryType::Reopened && entry.actor.is_some();
            // GitHub keeps whole seconds.
            is_by_person && reply.created_at.is_some_and(|at| at.timestamp() < entry.at.timestamp())
        });
        Ok(was_reopened_since.then_some(REOPENED))
    }

    /// A bot never counts, so that a coding agent cannot dismiss its way to a green gate.
    async fn is_by_writer(&mut self, reply: &Comment) -> Result<bool> {
        let Some(author) = reply.user.as_ref().filter(|user| !user.is_bot()) else {
            return Ok(false);
        };
        if !self.may_write.contains_key(&author.login) {
            let may_write = self.run.pull_request.may_write(author).await?;
            self.may_write.insert(author.login.clone(), may_write);
        }
        Ok(self.may_write[&author.login])
    }

    async fn dismiss(
        &self,
        finding: &FindingDetail,
        reply: &Comment,
        command: Dismiss,
    ) -> Result<()> {
        let patch = json!({
            "status": Status::Dismissed,
            "reason": command.reason,
            "comment": storable(&command.grounds),
            "remember": command.remember.then_some(true),
        });
        self.record(finding, reply, "dismissal", patch).await
    }

    async fn record(
        &self,
        finding: &FindingDetail,
        reply: &Comment,
        kind: &str,
        mut patch: Value,
    ) -> Result<()> {
        let login = reply.user.as_ref().map_or("ghost", |user| &user.login);
        patch["on_behalf_of"] = json!(format!("github:{login}"));
        patch["source"] = json!(source_of(reply));
        let what = format!("{login}'s {kind} on {}", super::name_of(&finding.finding));
        if !self.run.is_dry_run {
            let answer = self.run.record.update_finding(finding.finding.id, &patch).await?;
            // It stays unrecorded, so that a run with a token that may do it still finds it.
            if answer.status == StatusCode::FORBIDDEN {
                let why = one_line(&answer.error_message());
                (self.run.warn)(&format!("Left {what} for a token that may record it: {why}"));
                return Ok(());
            }
            answer.require_success()?;
        }
        self.run.done(RECORD, &what);
        Ok(())
    }
}

fn source_of(reply: &Comment) -> String {
    format!("github:comment/{}", reply.id)
}

/// GitHub's limit is in characters, and ours in bytes.
fn storable(text: &str) -> String {
    prefix(printable(text).trim(), Limits::NOTE_BYTES).to_owned()
}
