//! Markdown for an agent's prompt: the brief for a review's next round, and for some files.

use std::collections::BTreeSet;

use serde::Deserialize;
use utoipa::IntoParams;

use super::judged::judged_round;
use super::judged::with_required_agents;
use super::{Caller, Operation, Service, run_blocking};
use crate::error::{Error, Result};
use crate::matching::Lessons;
use crate::model::{FileHistory, Review, ReviewKey, names, path};
use crate::render::brief::{self, Brief};
use crate::render::lessons;
use crate::text::quote;

const DEFAULT_CHARS: usize = 8_000;
/// Below this, not even the introduction fits.
const MIN_CHARS: usize = 200;
const MAX_FILES: usize = 1_000;
/// Grouping more findings than this takes long enough to hold up other requests.
const HEAVY_FINDINGS: usize = 100;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct BriefParameters {
    /// Asks only about the open findings that this agent reported.
    pub agent: Option<String>,
    /// Starts from this commit's highest round. A commit that has none starts from the latest.
    pub commit: Option<String>,
    /// Agents, with commas, that are expected. The brief names those that have yet to report.
    pub agents: Option<String>,
    /// What other reviews found is added only up to this length, 8,000 by default. The review's own
    /// findings are never left out.
    #[param(minimum = 200)]
    pub max_chars: Option<usize>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FileBriefParameters {
    /// A path in the repository. Give it once for each file, up to 1,000 times.
    #[serde(default)]
    #[param(required = true)]
    pub file: Vec<String>,
    /// The greatest length, 8,000 by default.
    #[param(minimum = 200)]
    pub max_chars: Option<usize>,
}

impl Service {
    /// Says what to recheck, what was dismissed, what other reviews found, and how to answer.
    pub async fn brief(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        parameters: &BriefParameters,
    ) -> Result<String> {
        let key = self.authorise_in_review(caller, Operation::ReadBrief, key)?;
        let agent = self.clean_optional_name(parameters.agent.as_deref(), names::agent)?;
        let agents = self.clean_agents(parameters.agents.as_deref())?;
        let commit = self.clean_commit(parameters.commit.as_deref())?;
        let max_chars = check_max_chars(parameters.max_chars)?;
        let stored = self.store.review(&key).await?;
        let review = stored.review.clone();
        // A brief is read before a commit is reviewed, so the commit may have no round yet.
        let commit = commit.filter(|commit| review.round_of_commit(commit).is_some());
        if review.latest_round().is_none() {
            return Ok(brief::first_brief());
        }
        let (review, number) = judged_round(review, None, commit.as_deref())?;
        let files = files_under_review(&review, number);
        let histories = self.store.file_histories(&key.project, &files, Some(&stored)).await?;
        let round = &with_required_agents(&review, review.round(Some(number))?, &agents);
        let _turn = self.workload.turn_to_show(&review).await?;
        Ok(run_blocking(review.is_large() || are_heavy(&histories), || {
            let brief = Brief {
                review: &review,
                round,
                agent: agent.as_deref(),
                expected: &agents,
                lessons: &Lessons::of(&histories),
                max_chars,
            };
            brief.to_markdown()
        }))
    }

    /// Says what was merged while open, what keeps coming back, and what not to raise again.
    pub async fn brief_for_files(
        &self,
        caller: &Caller,
        project: &str,
        parameters: &FileBriefParameters,
    ) -> Result<String> {
        let project = self.authorise_in_project(caller, Operation::ReadBrief, project)?;
        let max_chars = check_max_chars(parameters.max_chars)?;
        let files = clean_files(&parameters.file)?;
        let histories = self.store.file_histories(&project, &files, None).await?;
        Ok(run_blocking(are_heavy(&histories), || {
            lessons::brief_for_files(&Lessons::of(&histories), max_chars)
        }))
    }
}

fn are_heavy(histories: &[FileHistory]) -> bool {
    histories.iter().map(|history| history.findings.len()).sum::<usize>() > HEAVY_FINDINGS
}

fn check_max_chars(given: Option<usize>) -> Result<usize> {
    let max_chars = given.unwrap_or(DEFAULT_CHARS);
    if max_chars < MIN_CHARS {
        return Err(Error::BadRequest(format!("max_chars must be at least {MIN_CHARS}")));
    }
    Ok(max_chars)
}

fn clean_files(files: &[String]) -> Result<Vec<String>> {
    if files.is_empty() || files.len() > MAX_FILES {
        let message = format!("file: give from 1 to {MAX_FILES} paths, as in file=a.rs&file=b.rs");
        return Err(Error::BadRequest(message));
    }
    let mut cleaned = Vec::new();
    for file in files {
        let refuse = |why| Error::BadRequest(format!("file {}: {why}", quote(file)));
        cleaned.push(path::normalise(file, None).map_err(refuse)?.path);
    }
    Ok(cleaned)
}

/// The files that were changed or declared, back to the last round whose diff is the whole change.
fn files_under_review(review: &Review, number: u32) -> Vec<String> {
    let mut rounds: Vec<_> = review.rounds.iter().filter(|it| it.number <= number).collect();
    rounds.sort_by_key(|round| round.number);
    let mut files = BTreeSet::new();
    for round in rounds.into_iter().rev() {
        files.extend(round.plan.files.iter().flatten());
        let Some(diff) = &round.diff else { continue };
        files.extend(diff.files.iter().map(|file| &file.path));
        if !diff.incremental {
            break;
        }
    }
    files.into_iter().take(MAX_FILES).cloned().collect()
}
