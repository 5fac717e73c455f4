//! Renders a round for other tools, and the brief for the next round's agents.

use serde::Deserialize;
use utoipa::IntoParams;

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
        let round = review.round(number)?;
        let export =
            Export { format: parameters.format, agent: agent.as_deref(), event: parameters.event };
        let (media_type, text) =
            run_blocking(review.is_large(), || render::export(&review, round, export))?;
        Ok(ExportedRound { media_type, text })
    }

    /// Gives Markdown for a prompt: what to recheck, what was dismissed, and how to answer.
    pub async fn brief(&self, caller: &Caller, key: &ReviewKey) -> Result<String> {
        let key = self.authorise_in_review(caller, Operation::ReadBrief, key)?;
        let review = self.store.review(&key).await?.review;
        Ok(run_blocking(review.is_large(), || render::brief::brief(&review)))
    }
}
