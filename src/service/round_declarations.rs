//! Declares what is expected of a round, and stores its diff.
//!
//! Wherever an operation takes a round's number, `None` means the highest round.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::input::{Faults, nullable};
use super::rounds::VersionedRound;
use super::{Caller, HEAVY_TEXT_BYTES, Operation, Service, access, run_blocking};
use crate::commands::rounds::{self, RoundPatch};
use crate::commands::{Context, Draft};
use crate::error::{Error, Result};
use crate::intake;
use crate::model::{Limits, Mode, ReviewKey, names, path};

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

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DiffParameters {
    /// The diff holds only what changed since an earlier round, and only its files were reviewed.
    pub incremental: Option<bool>,
}

/// The round that a commit is the head in.
pub struct HeadRound {
    pub round: VersionedRound,
    /// The round was opened for it.
    pub is_new: bool,
}

impl Service {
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
            let number = rounds::round_number(draft.review(), number);
            declare(&declarer, draft, number, &patch, context)
        };
        let written = self.write_unless(is_dry_run, &key, caller, command).await?;
        VersionedRound::first_page(&written.review, written.output)
    }

    /// Says which commit is the head of the change, and declares its round. That is the latest
    /// round if it has this commit, and else the next, even for a commit that was seen before.
    pub async fn declare_head(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        declaration: RoundDeclaration,
    ) -> Result<HeadRound> {
        let key = self.authorise_in_review(caller, Operation::DeclareRound, key)?;
        let is_dry_run = declaration.dry_run == Some(true);
        let patch = declaration.validate(self.limits())?;
        let Some(commit) = patch.commit.clone() else {
            return Err(Error::invalid("/commit", "name the commit that is the head"));
        };
        let declarer = caller.clone();
        let command = move |draft: &mut Draft, context: &Context| {
            let number = rounds::head_round_number(draft.review(), &commit);
            let is_new = draft.review().find_round(number).is_none();
            declare(&declarer, draft, number, &patch, context)?;
            Ok((number, is_new))
        };
        let written = self.write_unless(is_dry_run, &key, caller, command).await?;
        let (number, is_new) = written.output;
        let round = VersionedRound::first_page(&written.review, number)?;
        Ok(HeadRound { round, is_new: is_new && !is_dry_run })
    }

    /// Reads a unified diff, and stores it as that of a round.
    pub async fn store_diff(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        parameters: &DiffParameters,
        bytes: &[u8],
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::StoreDiff, key)?;
        let mut diff = run_blocking(bytes.len() > HEAVY_TEXT_BYTES, || intake::diff::read(bytes))?;
        diff.incremental = parameters.incremental == Some(true);
        diff.stored_by_agent = caller.agent.clone();
        let text: Arc<[u8]> = bytes.into();
        let author = caller.clone();
        let write = self.store.write(&key, &caller.name, move |draft, context| {
            let number = rounds::round_number(draft.review(), number);
            change_round(&author, draft, number, context, |draft| {
                access::check_may_replace_diff(&author, draft.review(), number, &diff)?;
                rounds::store_diff(draft, number, &diff, &text, context)
            })
        });
        let written = write.await?;
        VersionedRound::first_page(&written.review, written.output)
    }
}

fn declare(
    caller: &Caller,
    draft: &mut Draft,
    number: u32,
    patch: &RoundPatch,
    context: &Context,
) -> Result<u32> {
    change_round(caller, draft, number, context, |draft| {
        if let Some(agents) = &patch.agents {
            let review = draft.review();
            let agents = agents.as_deref();
            access::check_excuses_no_agent(caller, context.project, review, number, agents)?;
            access::check_retires_no_agent(caller, review, number, agents.unwrap_or_default())?;
        }
        rounds::declare_round(draft, number, patch, context)
    })
}

/// Runs a command that says what a round reviews, and checks what an agent achieves by it.
fn change_round(
    caller: &Caller,
    draft: &mut Draft,
    number: u32,
    context: &Context,
    command: impl FnOnce(&mut Draft) -> Result<u32>,
) -> Result<u32> {
    if caller.agent.is_none() {
        return command(draft);
    }
    // The round is opened first, as what its suppression rules close is not the agent's doing.
    rounds::declare_round(draft, number, &RoundPatch::default(), context)?;
    let before = draft.review().clone();
    command(draft)?;
    access::check_closes_no_finding_of_others(caller, &before, draft.review(), number)?;
    Ok(number)
}
