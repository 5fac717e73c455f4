//! Deletes reviews and projects, one by one or by their age.

use serde::Deserialize;
use utoipa::IntoParams;

use super::{Caller, Operation, Service, access};
use crate::error::{Error, Result};
use crate::model::zone::parse_instant;
use crate::model::{Review, ReviewKey, ReviewState, names};
use crate::store::{Deletion, EndedReview, ProjectScope};
use crate::text::one_line;

const MAX_REASON_BYTES: usize = 2_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DeletionReason {
    /// Why, for the tombstone and the audit log.
    pub reason: String,
}

/// Which merged and closed reviews are to go.
pub struct Retention {
    /// A date or a timestamp.
    pub before: String,
    pub project: Option<String>,
    pub reason: Option<String>,
    pub is_dry_run: bool,
}

#[derive(Default)]
pub struct Pruned {
    pub reviews: Vec<EndedReview>,
    /// Why some that were due have stayed.
    pub refusals: Vec<String>,
}

impl Service {
    pub async fn delete_review(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        reason: &str,
    ) -> Result<()> {
        let key = self.authorise_in_review(caller, Operation::Delete, key)?;
        self.delete_if(caller, &key, &clean_reason(reason)?, |_| true).await?;
        Ok(())
    }

    pub async fn delete_project(&self, caller: &Caller, project: &str, reason: &str) -> Result<()> {
        let name = self.authorise_in_project(caller, Operation::Delete, project)?;
        let deletion = Deletion { actor: &caller.name, reason: &clean_reason(reason)? };
        self.store.delete_project(&name, deletion).await
    }

    /// `progress` gets the number of reviews that are done, and the number of all.
    pub async fn prune(
        &self,
        caller: &Caller,
        retention: &Retention,
        mut progress: impl FnMut(usize, usize) + Send,
    ) -> Result<Pruned> {
        access::authorise(caller, Operation::MaintainDatabase)?;
        let before = parse_instant("--before", Some(&retention.before), chrono_tz::UTC)?;
        let before = before.unwrap_or_default();
        let standard_reason = format!("it ended before {}", retention.before.trim());
        let reason = clean_reason(retention.reason.as_ref().unwrap_or(&standard_reason))?;
        let project = self.clean_optional_name(retention.project.as_deref(), names::project)?;
        let scope = access::project_scope(caller, project);
        if let ProjectScope::One(name) = &scope {
            self.store.project(name).await?;
        }
        let due = self.store.ended_reviews(&scope, before).await?;
        if retention.is_dry_run {
            return Ok(Pruned { reviews: due, ..Pruned::default() });
        }
        // It may have been taken up again since it was listed.
        let is_still_due = |Review { header, .. }: &Review| {
            header.state != ReviewState::Open
                && header.active_at < before
                && header.merge.as_ref().is_none_or(|merge| merge.at < before)
        };
        let mut pruned = Pruned::default();
        let mut pacer = self.store.pacer();
        let total = due.len();
        for (index, review) in due.into_iter().enumerate() {
            match self.delete_if(caller, &review.key, &reason, is_still_due).await {
                Ok(true) => pruned.reviews.push(review),
                Ok(false) | Err(Error::NotFound(_)) => {}
                Err(Error::Conflict(why)) => pruned.refusals.push(why),
                Err(error) => return Err(error),
            }
            progress(index + 1, total);
            pacer.rest().await;
        }
        Ok(pruned)
    }

    /// Clears what deleted rows have left in free pages and in the index of the search.
    pub async fn compact(&self, caller: &Caller) -> Result<()> {
        access::authorise(caller, Operation::MaintainDatabase)?;
        self.store.compact().await
    }

    async fn delete_if(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        reason: &str,
        is_due: impl FnOnce(&Review) -> bool + Send,
    ) -> Result<bool> {
        let deletion = Deletion { actor: &caller.name, reason };
        let Some(review) = self.store.delete_review(key, deletion, is_due).await? else {
            return Ok(false);
        };
        // Its remembered dismissals have gone with it, so nothing may rest on them any more.
        let findings: Vec<_> = review.findings.ids().collect();
        self.lift_stale_recalls(caller, &review, &findings).await?;
        Ok(true)
    }
}

fn clean_reason(text: &str) -> Result<String> {
    let reason = one_line(text);
    if reason.is_empty() || reason.len() > MAX_REASON_BYTES {
        let message = format!("reason: say why, in at most {MAX_REASON_BYTES} bytes");
        return Err(Error::BadRequest(message));
    }
    Ok(reason)
}
