//! Reads a round, with a page of its findings. No number means the highest round.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;
use uuid::Uuid;

use super::judged::judged_round;
use super::judged::with_required_agents;
use super::paging::check_limit;
use super::{AsOf, Caller, Operation, Page, Paging, RoundVersion, Service, run_blocking};
use crate::error::Result;
use crate::model::{Review, ReviewKey, Round, Severity};
use crate::view::{RoundFinding, RoundView, findings_after};

const FINDINGS_PER_PAGE: usize = 1_000;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RoundParameters {
    /// Judges this commit as it stands today: with later results on the same code, and later
    /// triage. It picks the round as it does for an export.
    pub commit: Option<String>,
    /// Agents, with commas, that must have a successful result besides those that the round
    /// expects.
    pub agents: Option<String>,
}

/// A round with one page of its findings, and the version that it was read at.
pub struct VersionedRound {
    pub round: RoundView,
    pub version: RoundVersion,
}

/// The severity, file, line and id of the last finding on a page.
#[derive(Serialize, Deserialize)]
struct RoundCursor(Severity, String, u32, Uuid);

impl RoundCursor {
    fn of(listed: &RoundFinding) -> Self {
        let finding = &listed.finding;
        Self(finding.severity, finding.file.clone(), finding.line, finding.id)
    }

    fn order(&self) -> (Reverse<Severity>, &str, u32, Uuid) {
        let Self(severity, file, line, id) = self;
        (Reverse(*severity), file, *line, *id)
    }
}

impl VersionedRound {
    fn of(review: &Review, round: &Round, paging: &Paging) -> Result<Self> {
        let limit = check_limit(paging.limit, FINDINGS_PER_PAGE)?;
        let cursor = paging.after::<RoundCursor>()?;
        let after = cursor.as_ref().map(RoundCursor::order);
        let view = run_blocking(review.is_large(), || {
            let findings = findings_after(review, round, after, limit + 1);
            let Page { items, next_cursor } = Page::of(findings, limit, RoundCursor::of);
            RoundView { next_cursor, ..RoundView::with_findings(review, round, items) }
        });
        Ok(Self { round: view, version: RoundVersion::of(review, round.number) })
    }

    pub(super) fn first_page(review: &Review, number: u32) -> Result<Self> {
        Self::of(review, review.round(Some(number))?, &Paging::default())
    }
}

impl Service {
    pub async fn round(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        parameters: &RoundParameters,
        when: &AsOf,
        paging: &Paging,
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::ReadRound, key)?;
        let stored = self.store.review(&key).await?;
        let review = self.rewind(&stored, when).await?;
        let commit = self.clean_commit(parameters.commit.as_deref())?;
        let (review, number) = judged_round(review, number, commit.as_deref())?;
        let round = review.round(Some(number))?;
        let agents = self.clean_agents(parameters.agents.as_deref())?;
        if agents.is_empty() {
            return VersionedRound::of(&review, round, paging);
        }
        VersionedRound::of(&review, &with_required_agents(&review, round, &agents), paging)
    }
}
