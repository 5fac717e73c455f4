//! Takes an agent's output from bytes to a committed result.

use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::SemaphorePermit;
use utoipa::IntoParams;

use super::{Caller, HEAVY_TEXT_BYTES, Operation, Service, access, run_blocking};
use crate::audit::sha256;
use crate::commands::submit::{
    Attempt, LoadedDiffs, Submission, choose_agent, choose_part, submit,
};
use crate::commands::{Context, Draft};
use crate::error::{Error, Result};
use crate::intake::{self, Options, Reading};
use crate::matching::{DiffsNeeded, Recollections};
use crate::model::path::file_name;
use crate::model::{Entry, Format, Limits, ReviewKey, Time, Validation, names, time};
use crate::text::quote;
use crate::view::Submitted;

/// Matching more entries than this takes long enough to hold up other requests.
const HEAVY_ENTRIES: usize = 500;
/// A second attempt has the diffs that the first lacked. It takes more only if diffs keep arriving.
const MAX_ATTEMPTS: usize = 5;
const MAX_COST_USD: f64 = 1e12;
const MAX_DURATION_MS: u64 = 1_000_000_000_000;

/// A parameter wins over the document, with a warning where they disagree.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SubmitParameters {
    /// Else the token's agent, else the document's.
    #[param(example = "security")]
    pub agent: Option<String>,
    /// A shard's name. One agent's results with different parts stand together. Else SARIF's
    /// category.
    pub part: Option<String>,
    /// Else that of `commit`, else the document's, else the latest that this agent has not
    /// reviewed.
    #[param(minimum = 1)]
    pub round: Option<u32>,
    /// A new commit opens the next round.
    pub commit: Option<String>,
    /// The review's title.
    pub title: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    #[param(minimum = 0)]
    pub cost_usd: Option<f64>,
    /// When the review happened, in RFC 3339. Never later than now.
    pub at: Option<String>,
    /// The checkout directory, to strip from absolute paths.
    pub root: Option<String>,
    /// The agent failed, with this message. The body, which may be empty, is kept as its raw
    /// output.
    pub error: Option<String>,
    /// Detected by default.
    pub format: Option<Format>,
    /// `standard` by default.
    pub validation: Option<Validation>,
    /// Answer 200 with what would happen, and store nothing.
    pub dry_run: Option<bool>,
    /// With `false`, answer 409 in place of superseding the agent's other result in the round.
    pub supersede: Option<bool>,
}

impl SubmitParameters {
    /// Validates the parameters, and reads the body as they say.
    fn into_submission(self, raw: Vec<u8>, limits: &Limits) -> Result<Submission> {
        self.check_numbers()?;
        let at = self.at.as_deref().map(parse_time).transpose()?;
        let commit = clean_label("commit", self.commit.as_deref(), limits)?;
        let model = clean_label("model", self.model.as_deref(), limits)?;
        let mut reading = self.read_body(&raw, limits)?;
        let agent = choose_agent(self.agent.as_deref(), &mut reading, limits)?;
        let part = choose_part(self.part.as_deref(), &mut reading, limits)?;
        Ok(Submission {
            reading,
            sha256: sha256(&raw),
            raw: raw.into(),
            agent,
            part,
            round: self.round,
            commit,
            title: self.title,
            model,
            duration_ms: self.duration_ms,
            cost_usd: self.cost_usd,
            at,
            is_strict: self.validation == Some(Validation::Strict),
            never_supersede: self.supersede == Some(false),
            recollections: Recollections::default(),
        })
    }

    fn check_numbers(&self) -> Result<()> {
        let is_cost_valid = self.cost_usd.is_none_or(|cost| (0.0..=MAX_COST_USD).contains(&cost));
        let is_duration_valid = self.duration_ms.is_none_or(|duration| duration <= MAX_DURATION_MS);
        if is_cost_valid && is_duration_valid {
            return Ok(());
        }
        Err(Error::BadRequest("cost_usd and duration_ms take a number from 0 to 1e12".into()))
    }

    fn read_body(&self, raw: &[u8], limits: &Limits) -> Result<Reading> {
        if let Some(error) = &self.error {
            let message = if error.trim().is_empty() { "the agent failed" } else { error };
            return Ok(Reading::of_failed_run(raw, message.to_owned(), limits));
        }
        let options = Options {
            validation: self.validation.unwrap_or(Validation::Standard),
            format: self.format,
            root: self.root.as_deref(),
            agent: self.agent.as_deref(),
            limits,
        };
        intake::read(raw, &options)
    }
}

fn parse_time(text: &str) -> Result<Time> {
    match time::parse_rfc3339(text) {
        Some(at) if at.timestamp() >= 0 => Ok(at),
        _ => Err(Error::BadRequest(format!(
            "at: {} is not an RFC 3339 timestamp from 1970 on, such as 2026-03-01T09:30:00Z",
            quote(text)
        ))),
    }
}

fn clean_label(what: &str, text: Option<&str>, limits: &Limits) -> Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    let label = names::plain(what, text, limits).map_err(|why| Error::invalid("", why))?;
    Ok(Some(label))
}

impl Service {
    /// Adds a result to a review. The project, the review and the round are created on first use.
    pub async fn submit_result(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        mut parameters: SubmitParameters,
        raw: Vec<u8>,
    ) -> Result<Submitted> {
        let key = self.authorise_in_review(caller, Operation::SubmitResult, key)?;
        let is_dry_run = parameters.dry_run == Some(true);
        if parameters.agent.is_none() {
            parameters.agent = caller.agent.clone();
        }
        let (mut submission, _room) = self.read_submission(parameters, raw).await?;
        access::check_speaks_for(caller, &submission.agent)?;
        submission.recollections = self.recollect(&key, &submission).await?;

        let is_heavy = submission.reading.entries.len() > HEAVY_ENTRIES
            || submission.raw.len() > HEAVY_TEXT_BYTES;
        let submission = Arc::new(submission);
        let mut diffs = Arc::new(LoadedDiffs::default());
        for _ in 0..MAX_ATTEMPTS {
            let command = {
                let submission = submission.clone();
                let diffs = diffs.clone();
                move |draft: &mut Draft, context: &Context| {
                    run_blocking(is_heavy, || submit(draft, &submission, &diffs, context))
                }
            };
            let written = self.write_unless(is_dry_run, &key, caller, command).await?;
            match written.output {
                Attempt::Done(receipt) => {
                    let answer =
                        || Submitted::of(&written.review, receipt.result, receipt.is_retry);
                    let mut answer = run_blocking(is_heavy, answer)?;
                    if written.review.results.len() == 1 {
                        answer.warnings.extend(self.warnings_on_name(caller, &key.project).await?);
                    }
                    return Ok(answer);
                }
                Attempt::Needs(needed) => {
                    self.load_diffs(&key, &needed, Arc::make_mut(&mut diffs)).await?;
                }
            }
        }
        Err(Error::Unavailable("the review's diffs keep changing".into()))
    }

    /// The permit must be held for as long as the submission is.
    async fn read_submission(
        &self,
        parameters: SubmitParameters,
        raw: Vec<u8>,
    ) -> Result<(Submission, SemaphorePermit<'_>)> {
        let is_heavy = raw.len() > HEAVY_TEXT_BYTES;
        let _turn = self.workload.turn_to_read(is_heavy).await?;
        let submission = run_blocking(is_heavy, || parameters.into_submission(raw, self.limits()))?;
        let text_bytes: usize = submission.reading.entries.iter().map(Entry::text_bytes).sum();
        let room = self.workload.make_room(text_bytes.saturating_sub(submission.raw.len()))?;
        Ok((submission, room))
    }

    /// Diffs can be large, so their lines are loaded only when a dismissed finding calls for them.
    async fn load_diffs(
        &self,
        key: &ReviewKey,
        needed: &DiffsNeeded,
        diffs: &mut LoadedDiffs,
    ) -> Result<()> {
        let stored = self.store.review(key).await?;
        let is_wanted = |path: &str| needed.file_names.contains(file_name(path));
        for &document in &needed.documents {
            let text = self.store.document(&stored, document).await?;
            let read = || intake::diff::read_lines(&text, is_wanted);
            diffs.insert(document, run_blocking(text.len() > HEAVY_TEXT_BYTES, read));
        }
        Ok(())
    }
}
