//! What people decide about a finding: its status, its severity and its grouping.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::input::join_comment;
use super::{Caller, Conditions, FindingVersion, Operation, Service, VersionedFinding, access};
use crate::commands::receipts::{KeyedRequest, run_once};
use crate::commands::regroup::Keep;
use crate::commands::triage::{self, Decision};
use crate::commands::{Context, Draft, regroup};
use crate::error::{Error, Result};
use crate::model::{Dismissal, FindingId, ReviewKey, Severity, Status, Word, names};

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({
    "status": "dismissed",
    "reason": "false_positive",
    "comment": "The gateway validates it."
}))]
pub struct FindingPatch {
    /// `dismissed`, `fixed` or `open`. Leave it out to keep the status.
    pub status: Option<Status>,
    /// It holds until an agent calls the finding worse than both this and what agents had said.
    pub severity: Option<Severity>,
    /// A dismissal needs `false_positive`, `wont_fix` or `deferred`. With another status or a
    /// severity, any words.
    pub reason: Option<String>,
    pub comment: Option<String>,
    /// With a dismissal: the same problem arrives dismissed in later reviews. By default, it does
    /// where the project's setting `remember` lists the reason.
    pub remember: Option<bool>,
    /// Whose words the caller passes on. The actor is then this name, `via`, and the token's name.
    #[schema(example = "github:octocat")]
    pub on_behalf_of: Option<String>,
    /// Names the message that is passed on. A review takes each source once, and ignores it after.
    #[schema(example = "github:comment/1296269")]
    pub source: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    /// A finding of the same review.
    pub into: Uuid,
    /// Where `into` is dismissed, it stays so. Otherwise the two are open if either was.
    #[serde(default)]
    pub keep_status: bool,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Split {
    /// The ids of the occurrences that make the new finding.
    pub occurrences: Vec<Uuid>,
    pub reason: Option<String>,
}

impl FindingPatch {
    fn operation(&self) -> Operation {
        if self.severity.is_some() {
            Operation::ChangeSeverity
        } else if self.status.is_some() {
            Operation::TriageFinding
        } else {
            Operation::CommentOnFinding
        }
    }

    /// Gives the decision, and the comment that goes with it.
    fn validate(self) -> Result<(Decision, Option<String>)> {
        let decision = self.decision()?;
        let comment = match decision {
            Decision::Dismiss { .. } => join_comment(None, self.comment),
            _ => join_comment(self.reason, self.comment),
        };
        if decision == Decision::Comment && comment.is_none() && self.severity.is_none() {
            return Err(Error::invalid("", "give a status, a severity or a comment"));
        }
        Ok((decision, comment))
    }

    fn decision(&self) -> Result<Decision> {
        match self.status {
            Some(Status::Dismissed) => {
                let reason = Dismissal::parse(self.reason.as_deref().unwrap_or_default());
                match reason {
                    Ok(reason) => Ok(Decision::Dismiss { reason, remember: self.remember }),
                    Err(why) => {
                        Err(Error::invalid("/reason", format!("a dismissal needs a reason: {why}")))
                    }
                }
            }
            None if self.remember == Some(false) => {
                let message = "give it with a dismissal; to forget one, DELETE it from the memory";
                Err(Error::invalid("/remember", message))
            }
            _ if self.remember == Some(true) => {
                Err(Error::invalid("/remember", "only a dismissal can be remembered"))
            }
            Some(Status::Fixed) => Ok(Decision::Fix),
            Some(Status::Open) => Ok(Decision::Reopen),
            Some(Status::Absent) => {
                let message = "only agents' silence makes a finding absent; use fixed or dismissed";
                Err(Error::invalid("/status", message))
            }
            None if self.reason.is_some() && self.severity.is_none() => {
                Err(Error::invalid("/status", "a reason goes with a status"))
            }
            None => Ok(Decision::Comment),
        }
    }
}

impl Service {
    /// Dismisses, fixes, reopens or comments on a finding, or changes its severity.
    pub async fn update_finding(
        &self,
        caller: &Caller,
        id: Uuid,
        conditions: Conditions,
        mut patch: FindingPatch,
    ) -> Result<VersionedFinding> {
        let operation = patch.operation();
        access::authorise(caller, operation)?;
        let keyed = conditions.keyed(&("update", id, &patch))?;
        let severity = patch.severity;
        if patch.status == Some(Status::Dismissed) {
            patch.remember = access::limit_remembering(caller, patch.remember)?;
        }
        let source = self.clean_optional_name(patch.source.as_deref(), |text, limits| {
            names::plain("source", text, limits)
        })?;
        let caller = &self.relaying(caller, patch.on_behalf_of.as_deref())?;
        let (decision, comment) = patch.validate()?;
        let (key, finding) = self.locate_finding(caller, operation, id).await?;
        let decider = caller.clone();
        let decide = move |draft: &mut Draft, context: &Context| {
            let comment = comment.as_deref();
            if matches!(decision, Decision::Dismiss { .. } | Decision::Fix) {
                let review = draft.review();
                let closing = &review.findings[review.follow_merges(finding)];
                access::check_not_reporter(&decider, closing)?;
            }
            if let Some(severity) = severity {
                if decision == Decision::Comment {
                    return triage::set_severity(draft, finding, severity, comment, context);
                }
                triage::set_severity(draft, finding, severity, None, context)?;
            }
            triage::decide(draft, finding, decision, comment, context)
        };
        let command = move |draft: &mut Draft, context: &Context| {
            triage::once_for_source(draft, finding, source.as_deref(), |draft| {
                decide(draft, context)
            })
        };
        self.decide_about_finding(caller, &key, finding, conditions, keyed, command).await
    }

    /// The caller keeps the token's rights, and the token stays in its name, as the author is only claimed.
    fn relaying(&self, caller: &Caller, author: Option<&str>) -> Result<Caller> {
        let Some(author) = author else { return Ok(caller.clone()) };
        let author =
            self.clean_name(author, |text, limits| names::plain("author", text, limits))?;
        Ok(Caller { name: format!("{author} via {}", caller.name), ..caller.clone() })
    }

    /// Merges a finding into another, and gives that one.
    pub async fn merge_finding(
        &self,
        caller: &Caller,
        id: Uuid,
        conditions: Conditions,
        merge: Merge,
    ) -> Result<VersionedFinding> {
        let (key, finding) = self.locate_finding(caller, Operation::MergeFinding, id).await?;
        let keyed = conditions.keyed(&("merge", id, &merge))?;
        let decider = caller.clone();
        let command = move |draft: &mut Draft, context: &Context| {
            let review = draft.review();
            let source = review.follow_merges(finding);
            let target = regroup::merge_target(review, merge.into)?;
            // Where the two are one already, the command changes nothing.
            if source != target {
                access::check_not_reporter(&decider, &review.findings[source])?;
                access::check_not_reporter(&decider, &review.findings[target])?;
            }
            let reason = merge.reason.as_deref();
            let keep = if !merge.keep_status {
                Keep::Nothing
            } else if access::may_remember(&decider) {
                Keep::Memory
            } else {
                Keep::Dismissal
            };
            regroup::merge(draft, finding, target, keep, reason, context)?;
            Ok(target)
        };
        self.decide_about_finding(caller, &key, finding, conditions, keyed, command).await
    }

    /// Makes a new finding of some of a finding's occurrences, and gives the new one.
    pub async fn split_finding(
        &self,
        caller: &Caller,
        id: Uuid,
        conditions: Conditions,
        split: Split,
    ) -> Result<VersionedFinding> {
        let (key, finding) = self.locate_finding(caller, Operation::SplitFinding, id).await?;
        let keyed = conditions.keyed(&("split", id, &split))?;
        let command = move |draft: &mut Draft, context: &Context| {
            regroup::split(draft, finding, &split.occurrences, split.reason.as_deref(), context)
        };
        self.decide_about_finding(caller, &key, finding, conditions, keyed, command).await
    }

    /// Runs a command once for its key, and only on the finding as the caller saw it. Answers with
    /// the finding that the command gives, as that stands now.
    async fn decide_about_finding(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        finding: FindingId,
        conditions: Conditions,
        keyed: Option<KeyedRequest>,
        command: impl Fn(&mut Draft, &Context) -> Result<FindingId> + Send + Sync + 'static,
    ) -> Result<VersionedFinding> {
        let write = self.store.write(key, &caller.name, move |draft, context| {
            // The key comes first, as a retry carries the version from before its first attempt.
            run_once(draft, keyed.as_ref(), context, |draft| {
                let review = draft.review();
                let version = FindingVersion::of(review, review.follow_merges(finding));
                conditions.expected.check("finding", version)?;
                command(draft, context).map(Some)
            })
        });
        let written = write.await?;
        let review = &written.review;
        let answer = review.follow_merges(written.output.unwrap_or(finding));
        let touched = [finding, review.follow_merges(finding)];
        self.lift_stale_recalls(caller, review, &touched).await?;
        let detail = self.detail_of(review, answer).await?;
        let detail = detail.with_precedents(self.precedents(review, answer).await?);
        Ok(VersionedFinding { detail, version: FindingVersion::of(review, answer) })
    }
}
