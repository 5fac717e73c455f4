//! What people decide: a finding's status, its grouping, and a round's verdict.

use uuid::Uuid;

use super::{Context, Ledger};
use crate::audit::{EventType, Note};
use crate::error::{Error, Fault, Result};
use crate::model::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decision {
    Dismiss(Dismissal),
    Fix,
    Reopen,
    Comment,
}

impl Ledger {
    pub fn decide(
        &mut self,
        finding: Seq,
        decision: Decision,
        comment: Option<String>,
        context: &Context,
    ) -> Result<()> {
        let finding = self.resolve(finding);
        if decision != Decision::Comment {
            self.check_listed(finding)?;
        }
        if matches!(decision, Decision::Dismiss(_) | Decision::Fix) {
            self.check_not_own(finding, context.caller)?;
        }
        let (triage, kind, reason) = match decision {
            Decision::Dismiss(reason) => (
                Triage::Dismiss { reason, up_to: self.findings[finding].severity },
                EventType::FindingDismissed,
                Some(reason),
            ),
            Decision::Fix => (Triage::Fix, EventType::FindingFixed, None),
            Decision::Reopen => (Triage::Reopen, EventType::FindingReopened, None),
            Decision::Comment => (Triage::Comment, EventType::FindingCommented, None),
        };
        self.act(finding, triage, comment.clone(), context)?;
        let reason = reason.map(|reason| reason.to_string()).or_else(|| comment.clone());
        self.record(kind, Note { reason, comment, ..self.note_on(&[finding]) }, context);
        Ok(())
    }

    /// Moves every occurrence of one finding into another, and gives that one.
    pub fn merge(
        &mut self,
        finding: Seq,
        into: Uuid,
        reason: Option<String>,
        context: &Context,
    ) -> Result<Seq> {
        let unknown =
            || Error::invalid("/into", format!("{into} is not a finding of the same review"));
        let (from, into) =
            (self.resolve(finding), *self.findings_by_uuid().get(&into).ok_or_else(unknown)?);
        if from == into {
            return if finding == from {
                Err(Error::invalid("/into", "a finding cannot be merged into itself"))
            } else {
                Ok(into)
            };
        }
        for side in [from, into] {
            self.check_listed(side)?;
            self.check_not_own(side, context.caller)?;
        }
        let (source, target) = (self.findings[from].clone(), self.findings[into].clone());
        let occurrences = std::mem::take(&mut self.members()[from]);
        self.regroup(&occurrences, into);
        self.findings.edit(from).merged_into = Some(into);
        self.act(from, Triage::Merge { into, occurrences }, reason.clone(), context)?;
        self.settle();
        // Replaying the joint history can give a status that neither had, so the promised one is written down.
        let merged = &self.findings[into];
        let is_open = [source.status, target.status].contains(&Status::Open);
        let correction =
            match (is_open, merged.status == Status::Open, target.dismissal.or(source.dismissal)) {
                (true, false, _) => Some(Triage::Reopen),
                (false, true, Some(reason)) => {
                    Some(Triage::Dismiss { reason, up_to: merged.severity })
                }
                (false, true, None) if [source.status, target.status].contains(&Status::Fixed) => {
                    Some(Triage::Fix)
                }
                _ => None,
            };
        let gravest = [&source, &target]
            .into_iter()
            .filter(|side| side.status == Status::Open)
            .map(|side| side.severity)
            .max();
        let hold = gravest
            .filter(|&severity| severity > merged.severity)
            .map(|severity| Triage::Hold { severity });
        for triage in hold.into_iter().chain(correction) {
            self.act(into, triage, Some(format!("after the merge of {}", source.uuid)), context)?;
        }
        self.record(
            EventType::FindingMerged,
            Note { reason, ..self.note_on(&[from, into]) },
            context,
        );
        Ok(into)
    }

    /// Makes a new finding of some occurrences, and gives it.
    pub fn split(
        &mut self,
        finding: Seq,
        ids: &[Uuid],
        reason: Option<String>,
        context: &Context,
    ) -> Result<Seq> {
        let from = self.resolve(finding);
        self.check_listed(from)?;
        let members = std::mem::take(&mut self.members()[from]);
        let known: rustc_hash::FxHashMap<_, _> =
            members.iter().map(|&at| (self.occurrences[at].uuid, at)).collect();
        let strangers = ids.iter().enumerate().filter(|(_, id)| !known.contains_key(id));
        Error::unless_empty(
            strangers
                .map(|(at, id)| {
                    Fault::new(
                        format!("/occurrences/{at}"),
                        format!("{id} is not an occurrence of this finding"),
                    )
                })
                .collect(),
        )?;
        let mut occurrences: Vec<_> = ids.iter().map(|id| known[id]).collect();
        occurrences.sort_unstable();
        occurrences.dedup();
        let counted = self.counted();
        let counting = |some: &[Seq]| some.iter().filter(|&&at| counted[at]).count();
        if !(1..counting(&members)).contains(&counting(&occurrences)) {
            return Err(Error::invalid(
                "/occurrences",
                "name at least one current occurrence, and leave at least one",
            ));
        }
        let into = self.findings.push(Finding::unsettled((context.new_id)(), occurrences[0]));
        self.regroup(&occurrences, into);
        self.act(from, Triage::Split { into, occurrences }, reason.clone(), context)?;
        self.record(
            EventType::FindingSplit,
            Note { reason, ..self.note_on(&[from, into]) },
            context,
        );
        Ok(into)
    }

    pub fn override_verdict(
        &mut self,
        number: Option<u32>,
        verdict: Verdict,
        reason: String,
        context: &Context,
    ) -> Result<u32> {
        context.caller.require_person("override a verdict")?;
        let number = self.round(number)?.number;
        let round = self.open_round(number, context)?;
        let (actor, results_seen) = (context.caller.name.clone(), self.results.len());
        self.rounds.edit(round).overridden = Some(Override {
            verdict,
            reason: reason.clone(),
            actor,
            at: context.now,
            results_seen,
        });
        self.record(
            EventType::RoundOverridden,
            Note { round: Some(number), reason: Some(reason), ..Note::default() },
            context,
        );
        Ok(number)
    }

    fn act(
        &mut self,
        finding: Seq,
        triage: Triage,
        comment: Option<String>,
        context: &Context,
    ) -> Result<()> {
        let (round, results_seen) = (self.round(None)?.number, self.results.len());
        self.actions.push(Action {
            finding,
            triage,
            round,
            results_seen,
            comment,
            actor: context.caller.name.clone(),
            at: context.now,
        });
        self.check_room(context.limits)
    }

    fn regroup(&mut self, occurrences: &[Seq], into: Seq) {
        occurrences.iter().for_each(|&at| self.occurrences.edit(at).finding = into);
    }

    fn note_on(&self, findings: &[Seq]) -> Note {
        let round = self.latest_round().map(|round| round.number);
        Note {
            findings: findings.iter().map(|&at| self.findings[at].uuid).collect(),
            round,
            ..Note::default()
        }
    }

    fn check_listed(&self, finding: Seq) -> Result<()> {
        let Finding { listed, uuid, .. } = &self.findings[finding];
        if *listed {
            Ok(())
        } else {
            Err(Error::Conflict(format!("{uuid} rests only on superseded results")))
        }
    }

    fn check_not_own(&self, finding: Seq, caller: &Caller) -> Result<()> {
        match caller.agent.as_ref().filter(|agent| self.findings[finding].agents.contains(agent)) {
            Some(agent) => Err(Error::Forbidden(format!(
                "{agent} reported this finding, and cannot close or merge it"
            ))),
            None => Ok(()),
        }
    }
}
