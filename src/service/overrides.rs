//! A person sets a round's verdict, or takes that back.
//!
//! Wherever an operation takes a round's number, `None` means the highest round.

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::{Caller, Conditions, Operation, RoundVersion, Service, VersionedRound};
use crate::commands::overrides::{lift_override, override_verdict};
use crate::commands::receipts::{KeyedRequest, run_once};
use crate::commands::{Context, Draft};
use crate::error::{Error, Result};
use crate::model::{ReviewKey, Verdict, Word};

#[derive(Serialize, Deserialize, ToSchema)]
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

impl Service {
    pub async fn override_verdict(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        conditions: Conditions,
        new: NewOverride,
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::OverrideVerdict, key)?;
        if new.reason.trim().is_empty() {
            return Err(Error::invalid("/reason", "say why the verdict is overridden"));
        }
        let keyed = conditions.keyed(&("override", number, &new))?;
        let command = move |draft: &mut Draft, context: &Context| {
            override_verdict(draft, number, new.verdict, &new.reason, context)
        };
        self.decide_about_round(caller, &key, number, conditions, keyed, command).await
    }

    /// Ends the override that is in force in a round, so that the rules decide again.
    pub async fn lift_override(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        conditions: Conditions,
    ) -> Result<VersionedRound> {
        let key = self.authorise_in_review(caller, Operation::OverrideVerdict, key)?;
        let keyed = conditions.keyed(&("lift", number))?;
        let command =
            move |draft: &mut Draft, context: &Context| lift_override(draft, number, context);
        self.decide_about_round(caller, &key, number, conditions, keyed, command).await
    }

    /// Runs a command once for its key, and only on the round as the caller saw it.
    async fn decide_about_round(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        number: Option<u32>,
        conditions: Conditions,
        keyed: Option<KeyedRequest>,
        command: impl Fn(&mut Draft, &Context) -> Result<u32> + Send + Sync + 'static,
    ) -> Result<VersionedRound> {
        let write = self.store.write(key, &caller.name, move |draft, context| {
            let number = draft.review().round(number)?.number;
            run_once(draft, keyed.as_ref(), context, |draft| {
                conditions.expected.check("round", RoundVersion::of(draft.review(), number))?;
                command(draft, context)?;
                Ok(None)
            })?;
            Ok(number)
        });
        let written = write.await?;
        VersionedRound::first_page(&written.review, written.output)
    }
}
