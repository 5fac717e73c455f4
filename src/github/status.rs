//! The commit status, which follows the gate.

use anyhow::Result;
use serde_json::{Value, json};

use super::api::ApiError;
use super::{Run, Verb};
use crate::model::{Outcome, ReasonCode, Verdict};
use crate::text::{cut, one_line};
use crate::view::RoundView;

const SET: Verb = Verb("set", "Set");
const MAX_DESCRIPTION_CHARS: usize = 140;
const MAX_CORRECTIONS: usize = 5;

impl Run<'_> {
    /// Another run may have set a newer verdict since this one read its own. So whoever sets the
    /// status looks at the verdict again afterwards, and the last word is never a stale one.
    pub(super) async fn keep_status(&self, round: &RoundView, head: &str) -> Result<()> {
        let mut status = self.status_of(&round.summary.outcome);
        if self.is_set(&status, head).await? {
            return Ok(());
        }
        for _ in 0..MAX_CORRECTIONS {
            let what = format!("the status to {}", status["state"].as_str().unwrap_or_default());
            self.act(SET, &what, self.pull_request.set_status(head, &status)).await?;
            let Some(round) = self.record.round_of(head).await? else { break };
            let current = self.status_of(&round.summary.outcome);
            if current == status {
                break;
            }
            status = current;
        }
        Ok(())
    }

    /// A commit takes only 1,000 statuses of one context. Where they cannot be read, one more does
    /// no harm.
    async fn is_set(&self, status: &Value, head: &str) -> Result<bool> {
        let statuses = match self.pull_request.statuses(head).await {
            Err(ApiError::Refused(..)) => return Ok(false),
            statuses => statuses?,
        };
        let fields = ["context", "state", "description"];
        Ok(statuses.iter().any(|set| fields.iter().all(|field| set[field] == status[field])))
    }

    fn status_of(&self, outcome: &Outcome) -> Value {
        let has_failed = outcome.reasons.iter().any(|it| it.code == ReasonCode::AgentFailed);
        let state = match outcome.verdict {
            _ if !outcome.complete && has_failed => "error",
            _ if !outcome.complete => "pending",
            Verdict::Approved => "success",
            Verdict::ChangesNeeded | Verdict::Blocking => "failure",
        };
        let heading =
            if outcome.complete { outcome.verdict.to_string() } else { "Incomplete".into() };
        let reasons: Vec<_> = outcome.reasons.iter().map(|it| it.message.as_str()).collect();
        let description = one_line(&format!("{heading}: {}", reasons.join("; ")));
        // GitHub refuses a description with a character of four bytes, such as most emoji.
        let description = description.replace(|c: char| c.len_utf8() == 4, "\u{fffd}");
        json!({
            "state": state,
            "context": self.context,
            "description": cut(&description, MAX_DESCRIPTION_CHARS, "…"),
        })
    }
}
