//! What a pipeline says about a review and its rounds.

use super::{Context, Ledger};
use crate::audit::{EventType, Note};
use crate::error::{Error, Result};
use crate::model::names::same_commit;
use crate::model::{Diff, Outcome, Plan, Review, Round, Seq};

impl Ledger {
    /// Finds a round, or opens it with the project's present settings.
    pub(super) fn open_round(&mut self, number: u32, context: &Context) -> Result<Seq> {
        if number == 0 || number > context.limits.rounds {
            return Err(Error::invalid(
                "",
                format!(
                    "round {number} is outside the limit of 1 to {} rounds",
                    context.limits.rounds
                ),
            ));
        }
        Ok(self.rounds.iter().position(|round| round.number == number).unwrap_or_else(|| {
            let in_force = context
                .project
                .suppressions
                .iter()
                .filter(|rule| rule.expires_at.is_none_or(|end| context.now < end));
            let mut settings = context.project.settings.clone();
            settings.dedup = self.review().dedup;
            self.rounds.push(Round {
                number,
                commit: None,
                plan: Plan::default(),
                diff: None,
                settings,
                suppressions: in_force.cloned().collect(),
                overridden: None,
                outcome: Outcome::UNDECIDED,
                opened_at: context.now,
            })
        }))
    }

    pub(super) fn set_commit(&mut self, round: Seq, commit: Option<&str>) -> Result<()> {
        let (Some(commit), Round { number, commit: known, .. }) = (commit, &self.rounds[round])
        else {
            return Ok(());
        };
        match known {
            Some(known) if !same_commit(known, commit) => {
                return Err(Error::Conflict(format!(
                    "round {number} is of commit {known}; {commit} needs a round of its own"
                )));
            }
            Some(known) if known.len() >= commit.len() => {}
            _ => self.rounds.edit(round).commit = Some(commit.to_owned()),
        }
        Ok(())
    }

    /// Opens or updates a round; `None` is the highest. Gives its number.
    fn amend_round(
        &mut self,
        number: Option<u32>,
        kind: EventType,
        context: &Context,
        amend: impl FnOnce(&mut Self, Seq) -> Result<()>,
    ) -> Result<u32> {
        let number = number.or(self.latest_round().map(|round| round.number)).unwrap_or(1);
        let round = self.open_round(number, context)?;
        amend(self, round)?;
        if self.rounds.changes().next().is_some() {
            self.record(kind, Note { round: Some(number), ..Note::default() }, context);
        }
        Ok(number)
    }

    pub fn declare_round(
        &mut self,
        number: Option<u32>,
        commit: Option<&str>,
        declare: impl FnOnce(&mut Plan),
        context: &Context,
    ) -> Result<u32> {
        self.amend_round(number, EventType::RoundDeclared, context, |ledger, round| {
            let expected = ledger.rounds[round].expected_agents().to_vec();
            declare(&mut ledger.rounds.edit(round).plan);
            if expected.iter().any(|agent| !ledger.rounds[round].expected_agents().contains(agent))
            {
                context.caller.require_person("excuse an expected agent")?;
            }
            ledger.set_commit(round, commit)
        })
    }

    pub fn store_diff(
        &mut self,
        number: Option<u32>,
        diff: Diff,
        context: &Context,
    ) -> Result<u32> {
        self.amend_round(number, EventType::DiffStored, context, |ledger, round| {
            ledger.rounds.edit(round).diff = Some(diff);
            Ok(())
        })
    }

    pub fn update_review(&mut self, update: impl FnOnce(&mut Review), context: &Context) {
        update(self.header.edit(0));
        if self.header.changes().next().is_some() {
            self.record(EventType::ReviewUpdated, Note::default(), context);
        }
    }
}
