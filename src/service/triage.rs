//! What people decide: a finding's status, its grouping, and a round's verdict.

use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;
use uuid::Uuid;

use super::input::join_comment;
use super::{
    Caller, ExpectedVersion, Operation, RoundVersion, Service, VersionedRound, access, run_blocking,
};
use crate::commands::regroup;
use crate::commands::triage::{self, Decision};
use crate::error::{Error, Result};
use crate::model::{Dismissal, FindingId, ReviewKey, Status, Verdict, Word};
use crate::store::Written;
use crate::view::FindingDetail;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({
    "status": "dismissed",
    "reason": "false_positive",
    "comment": "The gateway validates it."
}))]
pub struct FindingPatch {
    /// `dismissed`, `fixed` or `open`. Leave it out to comment only.
    pub status: Option<Status>,
    /// A dismissal needs `false_positive`, `wont_fix` or `deferred`. With another status, any
    /// words.
    pub reason: Option<String>,
    pub comment: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    /// A finding of the same review.
    pub into: Uuid,
    pub reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Split {
    /// The ids of the occurrences that make the new finding.
    pub occurrences: Vec<Uuid>,
    pub reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({
    "verdict": "APPROVED",
    "reason": "Hotfix; the open finding is tracked for the next release."
}))]
pub struct NewOverride {
    #[serde(deserialize_with = "verdict_in_any_spelling")]
    pub verdict: Verdict,
    pub reason: String,
}

fn verdict_in_any_spelling<'de, D: Deserializer<'de>>(input: D) -> Result<Verdict, D::Error> {
    match String::deserialize(input)?.to_uppercase().as_str() {
        "APPROVE" => Ok(Verdict::Approved),
        "BLOCK" => Ok(Verdict::Blocking),
        word => Verdict::parse(word).map_err(serde::de::Error::custom),
    }
}

impl FindingPatch {
    /// Gives the decision, and the comment that goes with it.
    fn validate(self) -> Result<(Decision, Option<String>)> {
        let decision = self.decision()?;
        let comment = match decision {
            Decision::Dismiss(_) => join_comment(None, self.comment),
            _ => join_comment(self.reason, self.comment),
        };
        if decision == Decision::Comment && comment.is_none() {
            return Err(Error::invalid("", "give a status or a comment"));
        }
        Ok((decision, comment))
    }

    fn decision(&self) -> Result<Decision> {
        match self.status {
            Some(Status::Dismissed) => {
                let reason = Dismissal::parse(self.reason.as_deref().unwrap_or_default());
                reason.map(Decision::Dismiss).map_err(|why| {
                    Error::invalid("/reason", format!("a dismissal needs a reason: {why}"))
                })
            }
            Some(Status::Fixed) => Ok(Decision::Fix),
            Some(Status::Open) => Ok(Decision::Reopen),
            Some(Status::Absent) => {
                let message = "only agents' silence makes a finding absent; use fixed or dismissed";
                Err(Error::invalid("/status", message))
            }
            None if self.reason.is_some() => {
                Err(Error::invalid("/status", "a reason goes with a status"))
            }
            None => Ok(Decision::Comment),
        }
    }
}

impl Service {
    /// Dismisses, fixes, reopens or comments on a finding.
    pub async fn update_finding(
        &self,
        caller: &Caller,
        id: Uuid,
        patch: FindingPatch,
    ) -> Result<FindingDetail> {
        let (decision, comment) = patch.validate()?;
        let (key, finding) = self.locate_finding(caller, Operation::TriageFinding, id).await?;
        let decider = caller.clone();
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            if matches!(decision, Decision::Dismiss(_) | Decision::Fix) {
                let review = draft.review();
                let closing = &review.findings[review.follow_merges(finding)];
                access::check_not_reporter(&decider, closing)?;
            }
            triage::decide(draft, finding, decision, comment.as_deref(), context)
        });
        Ok(detail_after(&write.await?))
    }

    /// Merges a finding into another, and gives that one.
    pub async fn merge_finding(
        &self,
        caller: &Caller,
        id: Uuid,
        merge: Merge,
    ) -> Result<FindingDetail> {
        let (key, finding) = self.locate_finding(caller, Operation::MergeFinding, id).await?;
        let decider = caller.clone();
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            let review = draft.review();
            let source = review.follow_merges(finding);
            let target = regroup::merge_target(review, merge.into)?;
            // Where the two are one already, the command changes nothing.
            if source != target {
                access::check_not_reporter(&decider, &review.findings[source])?;
                access::check_not_reporter(&decider, &review.findings[target])?;
            }
            regroup::merge(draft, finding, target, merge.reason.as_deref(), context)?;
            Ok(target)
        });
        Ok(detail_after(&write.await?))
    }

    /// Makes a new finding of some of a finding's occurrences, and gives the new one.
    pub async fn split_finding(
        &self,
        caller: &Caller,
        id: Uuid,
        split: Split,
    ) -> Result<FindingDetail> {
        let (key, finding) = self.locate_finding(caller, Operation::SplitFinding, id).await?;
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            regroup::split(draft, finding, &split.occurrences, split.reason.as_deref(), context)
        });
        Ok(detail_after(&write.await?))
    }

    /// Sets the verdict of the round with this number, or of the highest for `None`.
    pub async fn override_verdict(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        expected: ExpectedVersion,
        new: NewOverride,
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::OverrideVerdict, key)?;
        if new.reason.trim().is_empty() {
            return Err(Error::invalid("/reason", "say why the verdict is overridden"));
        }
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            let review = draft.review();
            if !expected.allows(RoundVersion::of(review, review.round(number)?.number)) {
                let message = "the round has changed since it was read; look at it again";
                return Err(Error::Stale(message.into()));
            }
            triage::override_verdict(draft, number, new.verdict, &new.reason, context)
        });
        let written = write.await?;
        VersionedRound::first_page(&written.review, written.output)
    }
}

fn detail_after(written: &Written<FindingId>) -> FindingDetail {
    run_blocking(written.review.is_large(), || FindingDetail::of(&written.review, written.output))
}
