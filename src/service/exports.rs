//! Renders a round for other tools.

use serde::Deserialize;
use utoipa::IntoParams;

use super::judged::{judged_round, with_required_agents};
use super::{Caller, Operation, Service, run_blocking};
use crate::error::Result;
use crate::model::{ReviewKey, names};
use crate::render::{self, Export, ExportFormat, GithubEvent};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportParameters {
    pub format: ExportFormat,
    /// For `panel` and `panel-md`: one agent's review, in place of the whole round's.
    pub agent: Option<String>,
    /// For `github`: in place of the one that follows from the verdict.
    pub event: Option<GithubEvent>,
    /// With `latest`, exports this commit's highest round, and answers 404 if it has none. With a
    /// number, answers 409 if that round is not of this commit.
    pub commit: Option<String>,
    /// Agents, with commas, that must have a successful result besides those that the round
    /// expects.
    pub agents: Option<String>,
}

pub struct ExportedRound {
    pub media_type: &'static str,
    pub text: String,
}

impl Service {
    /// Exports the round with this number, or the highest for `None`.
    pub async fn export_round(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        parameters: &ExportParameters,
    ) -> Result<ExportedRound> {
        let key = self.authorise_in_review(caller, Operation::ExportRound, key)?;
        let review = self.store.review(&key).await?.review;
        let agent = self.clean_optional_name(parameters.agent.as_deref(), names::agent)?;
        let agents = self.clean_agents(parameters.agents.as_deref())?;
        let commit = self.clean_commit(parameters.commit.as_deref())?;
        let _turn = self.workload.turn_to_show(&review).await?;
        let (review, number) = judged_round(review, number, commit.as_deref())?;
        let round = &with_required_agents(&review, review.round(Some(number))?, &agents);
        let export =
            Export { format: parameters.format, agent: agent.as_deref(), event: parameters.event };
        let (media_type, text) =
            run_blocking(review.is_large(), || render::export(&review, round, export))?;
        Ok(ExportedRound { media_type, text })
    }
}
