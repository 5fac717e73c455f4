//! One review in memory, and the commands that change it.
//!
//! A command edits the ledger and ends in [`Ledger::record`]. The store then writes what changed, or undoes it.

mod past;
pub mod plan;
pub mod redact;
pub mod submit;
mod tracked;
pub mod triage;

use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

use self::tracked::Conclude;
pub use self::tracked::Tracked;
use crate::analytics::{self, Digest};
use crate::audit::{Draft, EventType, Note};
use crate::error::{Error, Result};
use crate::lifecycle::{self, Renames};
use crate::matching::Lexicon;
use crate::model::*;

/// What a command needs from outside the review.
pub struct Context<'a> {
    pub project: &'a Project,
    pub caller: &'a Caller,
    pub limits: &'a Limits,
    pub now: Time,
    pub new_id: fn() -> Uuid,
}

#[derive(Debug, Clone, Default)]
pub struct Ledger {
    pub project: String,
    /// Always one.
    pub header: Tracked<Review>,
    pub rounds: Tracked<Round>,
    pub results: Tracked<AgentResult>,
    pub occurrences: Tracked<Occurrence>,
    pub declarations: Tracked<Declaration>,
    pub findings: Tracked<Finding>,
    pub actions: Tracked<Action>,
    pub digests: Tracked<Digest>,
    /// Raw bodies and verbose texts that this write adds. Stored ones are never loaded.
    pub new_documents: Vec<(Seq, Vec<u8>)>,
    /// What this write did. Without it, nothing is stored.
    pub event: Option<Draft>,
    lexicon: Lexicon,
}

impl Ledger {
    pub fn new(project: &Project, name: &str, now: Time) -> Self {
        let mut ledger = Self::of(&project.name);
        ledger.header.push(Review {
            name: name.to_owned(),
            title: None,
            url: None,
            author: None,
            state: ReviewState::Open,
            dedup: project.settings.dedup,
            verdict: Outcome::UNDECIDED.verdict,
            open_findings: 0,
            total_findings: 0,
            documents: 0,
            version: 0,
            created_at: now,
            started_at: now,
            active_at: now,
        });
        ledger
    }

    /// An empty ledger, for the store to fill.
    pub fn of(project: &str) -> Self {
        Self { project: project.to_owned(), ..Self::default() }
    }

    pub fn review(&self) -> &Review {
        &self.header[0]
    }

    pub fn result_of(&self, occurrence: Seq) -> &AgentResult {
        &self.results[self.occurrences[occurrence].result]
    }

    /// A result's occurrences lie together, in the order of its entries.
    pub fn occurrences_of(&self, result: Seq) -> std::ops::Range<Seq> {
        let start_of =
            |result| self.occurrences.partition_point(|occurrence| occurrence.result < result);
        start_of(result)..start_of(result + 1)
    }

    pub fn lead(&self, finding: Seq) -> &Occurrence {
        &self.occurrences[self.findings[finding].lead]
    }

    pub fn rounds_in_order(&self) -> Vec<(Seq, &Round)> {
        let mut rounds: Vec<_> = self.rounds.iter().enumerate().collect();
        rounds.sort_by_key(|(_, round)| round.number);
        rounds
    }

    pub fn latest_round(&self) -> Option<&Round> {
        self.rounds.iter().max_by_key(|round| round.number)
    }

    /// A round by its number; the highest for `None`.
    pub fn round(&self, number: Option<u32>) -> Result<&Round> {
        let found = number.map_or_else(
            || self.latest_round(),
            |number| self.rounds.iter().find(|round| round.number == number),
        );
        let which = || number.map_or("rounds".into(), |number| format!("round {number}"));
        found.ok_or_else(|| {
            Error::NotFound(format!("the review {} has no {}", self.review().name, which()))
        })
    }

    pub fn renames(&self) -> Renames<'_> {
        Renames::of(self.rounds_in_order().into_iter().map(|(_, round)| round))
    }

    /// The finding that this one is part of now.
    pub fn resolve(&self, finding: Seq) -> Seq {
        let merges = std::iter::successors(Some(finding), |&at| self.findings[at].merged_into);
        merges.take(self.findings.len()).last().unwrap_or(finding)
    }

    pub fn findings_by_uuid(&self) -> FxHashMap<Uuid, Seq> {
        self.findings
            .iter()
            .enumerate()
            .map(|(at, finding)| (finding.uuid, self.resolve(at)))
            .collect()
    }

    /// The findings that a person has dismissed, and not reopened since.
    pub fn dismissed_by_hand(&self) -> FxHashSet<Seq> {
        let mut dismissed = FxHashSet::default();
        for action in self.actions.iter() {
            match action.triage {
                Triage::Dismiss { .. } => drop(dismissed.insert(action.finding)),
                Triage::Reopen | Triage::Fix => drop(dismissed.remove(&action.finding)),
                _ => {}
            }
        }
        dismissed
    }

    /// Each finding's occurrences, in order of arrival.
    pub fn members(&self) -> Vec<Vec<Seq>> {
        let mut members = vec![Vec::new(); self.findings.len()];
        self.occurrences
            .iter()
            .enumerate()
            .for_each(|(at, occurrence)| members[occurrence.finding].push(at));
        members
    }

    /// Which occurrences count: those of current results, and superseded ones that are too severe to vanish.
    pub fn counted(&self) -> Vec<bool> {
        let mut counted: Vec<_> = self
            .occurrences
            .iter()
            .map(|occurrence| self.results[occurrence.result].is_current())
            .collect();
        let confirming =
            self.rounds.iter().filter(|round| round.settings.confirm_fixes_at.is_some());
        let confirming: FxHashMap<_, _> =
            confirming.map(|round| (round.number, &round.settings)).collect();
        if confirming.is_empty() {
            return counted;
        }
        let place = |at: Seq| (self.occurrences[at].finding, self.result_of(at).round);
        let is_severe = |at: Seq| {
            confirming.get(&place(at).1).is_some_and(|settings| {
                settings.needs_confirming(self.occurrences[at].entry.severity)
            })
        };
        let upheld: FxHashSet<_> =
            (0..counted.len()).filter(|&at| counted[at] && is_severe(at)).map(place).collect();
        for (at, counts) in counted.iter_mut().enumerate() {
            *counts |= is_severe(at) && !upheld.contains(&place(at));
        }
        counted
    }

    /// Whether work on all of it takes long enough to hold up other requests.
    pub fn is_large(&self) -> bool {
        self.occurrences.len() > 1_000
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let occurrences: usize =
            self.occurrences.iter().map(|occurrence| 900 + 2 * occurrence.entry.text_bytes()).sum();
        let in_diffs: usize = self
            .rounds
            .iter()
            .filter_map(|round| round.diff.as_ref())
            .map(|diff| diff.files.len())
            .sum();
        let warnings: usize = self.results.iter().map(|result| 4 + result.warnings.len()).sum();
        occurrences
            + 500 * (self.findings.len() + self.declarations.len() + self.actions.len())
            + 200 * (in_diffs + warnings)
            + 8_000
    }

    /// Reruns the rules after a change to the facts.
    fn settle(&mut self) {
        let settled = lifecycle::settle(self);
        settled
            .findings
            .into_iter()
            .enumerate()
            .for_each(|(at, finding)| self.findings.put(at, finding));
        for (at, outcome) in settled.outcomes {
            if self.rounds[at].outcome != outcome {
                self.rounds.edit(at).outcome = outcome;
            }
        }
        let listed = || self.findings.iter().filter(|finding| finding.listed);
        let moved =
            listed().filter_map(|finding| finding.timeline.moves.last()).map(|last| last.at);
        let times =
            self.results.iter().filter(|result| result.is_current()).map(|result| result.at);
        let created_at = self.review().created_at;
        let review = Review {
            verdict: self
                .latest_round()
                .map_or(Outcome::UNDECIDED.verdict, |round| round.outcome.verdict),
            open_findings: listed().filter(|finding| finding.status == Status::Open).count(),
            total_findings: listed().count(),
            started_at: times
                .clone()
                .chain(listed().map(|finding| finding.opened_at))
                .min()
                .unwrap_or(created_at),
            active_at: times.chain(moved).max().unwrap_or(created_at),
            ..self.review().clone()
        };
        self.header.put(0, review);
    }

    /// Ends a command that changed something.
    fn record(&mut self, kind: EventType, note: Note, context: &Context) {
        self.settle();
        analytics::digests(self)
            .into_iter()
            .enumerate()
            .for_each(|(at, digest)| self.digests.put(at, digest));
        self.header.edit(0).version += 1;
        self.event =
            Some(Draft { kind, note: Note { actor: context.caller.name.clone(), ..note } });
    }

    fn add_document(&mut self, bytes: Vec<u8>) -> Seq {
        let at = self.review().documents;
        self.header.edit(0).documents += 1;
        self.new_documents.push((at, bytes));
        at
    }

    fn check_room(&self, limits: &Limits) -> Result<()> {
        let sizes = [
            ("occurrences", self.occurrences.len()),
            ("results and verbose texts", self.review().documents),
            ("declarations", self.declarations.len()),
            ("triage actions", self.actions.len()),
        ];
        match sizes.into_iter().find(|&(_, size)| size > limits.occurrences) {
            Some((what, _)) => Err(Error::invalid(
                "",
                format!("the review would be over the limit of {} {what}", limits.occurrences),
            )),
            None => Ok(()),
        }
    }

    fn lists(&mut self) -> [&mut dyn Conclude; 8] {
        let Self {
            header,
            rounds,
            results,
            occurrences,
            declarations,
            findings,
            actions,
            digests,
            ..
        } = self;
        [header, rounds, results, occurrences, declarations, findings, actions, digests]
    }

    /// The write is stored.
    pub fn keep(&mut self) {
        self.lists().into_iter().for_each(Conclude::keep);
        (self.new_documents, self.event) = (Vec::new(), None);
    }

    /// The write was refused, or was a dry run.
    pub fn undo(&mut self) {
        self.lists().into_iter().for_each(Conclude::undo);
        (self.new_documents, self.event, self.lexicon) = (Vec::new(), None, Lexicon::default());
    }
}
