//! Reads a round, declares what is expected of it, and stores its diff.
//!
//! Wherever an operation takes a round's number, `None` means the highest round.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::input::{Faults, nullable};
use super::paging::check_limit;
use super::{
    AsOf, Caller, HEAVY_TEXT_BYTES, Operation, Page, Paging, Service, access, run_blocking,
};
use crate::commands::rounds::{self, RoundPatch};
use crate::commands::{Context, Draft};
use crate::error::Result;
use crate::intake;
use crate::model::{Limits, Mode, Review, ReviewKey, Severity, names, path};
use crate::view::{RoundFinding, RoundView};

const FINDINGS_PER_PAGE: usize = 1_000;

/// Fields that are left out stay as they are, and `null` clears one.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"agents": ["security", "correctness"], "base_branch": "main"}))]
pub struct RoundDeclaration {
    /// The round is incomplete until each of them has a successful result.
    #[serde(default, deserialize_with = "nullable")]
    pub agents: Option<Option<Vec<String>>>,
    pub commit: Option<String>,
    #[serde(default, deserialize_with = "nullable")]
    pub base_branch: Option<Option<String>>,
    #[serde(default, deserialize_with = "nullable")]
    pub mode: Option<Option<Mode>>,
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<u32>, minimum = 1)]
    pub concurrency: Option<Option<NonZeroU32>>,
    /// The files reviewed.
    #[serde(default, deserialize_with = "nullable")]
    pub files: Option<Option<Vec<String>>>,
    /// Each agent's own files.
    #[serde(default, deserialize_with = "nullable")]
    pub assignments: Option<Option<BTreeMap<String, Vec<String>>>>,
    /// As the parameter.
    pub dry_run: Option<bool>,
}

impl RoundDeclaration {
    fn validate(self, limits: &Limits) -> Result<RoundPatch> {
        let mut faults = Faults::default();
        let mut patch = RoundPatch {
            commit: None,
            agents: self.agents,
            base_branch: self.base_branch,
            mode: self.mode,
            concurrency: self.concurrency.map(|number| number.map(u32::from)),
            files: self.files,
            assignments: None,
        };
        if let Some(Some(agents)) = &mut patch.agents {
            *agents = faults.clean_list("/agents", agents, |name| names::agent(name, limits));
        }
        if let Some(Some(files)) = &mut patch.files {
            *files = faults.clean_list("/files", files, clean_path);
        }
        if let Some(assignments) = self.assignments {
            let assignments = assignments.unwrap_or_default();
            patch.assignments = Some(clean_assignments(assignments, limits, &mut faults));
        }
        patch.commit = faults.clean_field("/commit", self.commit.as_deref(), |commit| {
            names::plain("commit", commit, limits)
        });
        faults.finish()?;
        Ok(patch)
    }
}

fn clean_path(text: &str) -> Result<String, String> {
    Ok(path::normalise(text, None)?.path)
}

fn clean_assignments(
    assignments: BTreeMap<String, Vec<String>>,
    limits: &Limits,
    faults: &mut Faults,
) -> BTreeMap<String, Vec<String>> {
    let mut cleaned = BTreeMap::new();
    for (agent, files) in assignments {
        let files = faults.clean_list(&format!("/assignments/{agent}"), &files, clean_path);
        if let Some(agent) = faults.check("/assignments", names::agent(&agent, limits)) {
            cleaned.insert(agent, files);
        }
    }
    cleaned
}

/// Names one state of a round. It changes with every write to the review, as any of them can
/// change the round.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RoundVersion {
    pub number: u32,
    pub review_version: usize,
}

impl RoundVersion {
    pub(super) fn of(review: &Review, number: u32) -> Self {
        Self { number, review_version: review.header.version }
    }
}

/// The state in which a caller saw a round, so that a decision about it cannot land on another.
#[derive(Debug, Clone)]
pub enum ExpectedVersion {
    Any,
    OneOf(Vec<RoundVersion>),
}

impl ExpectedVersion {
    pub(super) fn allows(&self, current: RoundVersion) -> bool {
        match self {
            Self::Any => true,
            Self::OneOf(versions) => versions.contains(&current),
        }
    }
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

    fn precedes(&self, listed: &RoundFinding) -> bool {
        let Self(severity, file, line, id) = self;
        (Reverse(*severity), file.as_str(), *line, *id) < listed.order()
    }
}

impl VersionedRound {
    fn of(review: &Review, number: Option<u32>, paging: &Paging) -> Result<Self> {
        let round = review.round(number)?;
        let limit = check_limit(paging.limit, FINDINGS_PER_PAGE)?;
        let mut view = run_blocking(review.is_large(), || RoundView::of(review, round));
        if let Some(cursor) = paging.after::<RoundCursor>()? {
            view.findings.retain(|listed| cursor.precedes(listed));
        }
        let page = Page::of(view.findings, limit, RoundCursor::of);
        view.findings = page.items;
        view.next_cursor = page.next_cursor;
        Ok(Self { round: view, version: RoundVersion::of(review, round.number) })
    }

    pub(super) fn first_page(review: &Review, number: u32) -> Result<Self> {
        Self::of(review, Some(number), &Paging::default())
    }
}

impl Service {
    pub async fn round(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        when: &AsOf,
        paging: &Paging,
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::ReadRound, key)?;
        let stored = self.store.review(&key).await?;
        let review = self.rewind(&stored, when).await?;
        VersionedRound::of(&review, number, paging)
    }

    /// Opens a round, or changes what is expected of it.
    pub async fn declare_round(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        declaration: RoundDeclaration,
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::DeclareRound, key)?;
        let is_dry_run = declaration.dry_run == Some(true);
        let patch = declaration.validate(self.limits())?;
        let declarer = caller.clone();
        let command = move |draft: &mut Draft, context: &Context| {
            if let Some(agents) = &patch.agents {
                let review = draft.review();
                let number = rounds::round_number(review, number);
                let agents = agents.as_deref();
                access::check_excuses_no_agent(&declarer, context.project, review, number, agents)?;
            }
            rounds::declare_round(draft, number, &patch, context)
        };
        let written = if is_dry_run {
            self.store.dry_run(&key, &caller.name, command).await?
        } else {
            self.store.write(&key, &caller.name, command).await?
        };
        VersionedRound::first_page(&written.review, written.output)
    }

    /// Reads a unified diff, and stores it as that of a round.
    pub async fn store_diff(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        bytes: &[u8],
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::StoreDiff, key)?;
        let diff = run_blocking(bytes.len() > HEAVY_TEXT_BYTES, || intake::diff::read(bytes))?;
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            rounds::store_diff(draft, number, &diff, context)
        });
        let written = write.await?;
        VersionedRound::first_page(&written.review, written.output)
    }
}
