//! Renders a round for other tools.

use serde::Deserialize;
use utoipa::IntoParams;

use super::judged::judged_round;
use super::{Caller, Operation, Service, run_blocking};
use crate::error::Result;
use crate::lifecycle::require_agents;
use crate::model::{Review, ReviewKey, Round, names};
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
        let round = &expecting(&review, review.round(Some(number))?, &agents);
        let export =
            Export { format: parameters.format, agent: agent.as_deref(), event: parameters.event };
        let (media_type, text) =
            run_blocking(review.is_large(), || render::export(&review, round, export))?;
        Ok(ExportedRound { media_type, text })
    }

    pub(super) fn clean_agents(&self, list: Option<&str>) -> Result<Vec<String>> {
        let Some(list) = list else { return Ok(Vec::new()) };
        let mut agents = Vec::new();
        for name in list.split(',') {
            agents.push(self.clean_name(name, names::agent)?);
        }
        agents.sort_unstable();
        agents.dedup();
        Ok(agents)
    }
}

/// A round as it would be if it expected these agents too.
pub(super) fn expecting(review: &Review, round: &Round, agents: &[String]) -> Round {
    let mut expected = round.expected_agents().to_vec();
    expected
        .extend(agents.iter().filter(|&agent| !round.expected_agents().contains(agent)).cloned());
    let mut round = Round { outcome: require_agents(review, round, agents), ..round.clone() };
    round.plan.agents = Some(expected);
    round
}
