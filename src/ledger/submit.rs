//! Adds an agent's result to a review.

use super::{Context, Ledger};
use crate::audit::{EventType, Note};
use crate::error::{Error, Fault, Result};
use crate::intake::Reading;
use crate::matching::{self, Arrival, Match};
use crate::model::names::{self, same_commit};
use crate::model::*;
use crate::text::quote;

/// A body that has been read, with the parameters that came with it.
#[derive(Debug, Clone, Default)]
pub struct Submission {
    pub reading: Reading,
    pub raw: Vec<u8>,
    pub sha256: String,
    pub agent: Option<String>,
    pub round: Option<u32>,
    pub commit: Option<String>,
    pub title: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    pub cost_usd: Option<f64>,
    pub at: Option<Time>,
    pub is_strict: bool,
    /// Refuse to replace another result.
    pub never_supersede: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Submitted {
    pub result: Seq,
    /// False for a retry, which changes nothing.
    pub is_new: bool,
}

fn warning(code: &str, pointer: &str, message: String) -> Warning {
    Warning { code: code.into(), pointer: pointer.into(), message }
}

/// The parameter's value, else the document's, with a warning where they differ.
fn prefer<T: PartialEq + ToString>(
    name: &str,
    given: Option<T>,
    read: Option<T>,
    warnings: &mut Vec<Warning>,
) -> Option<T> {
    if let Some((given, read)) =
        given.as_ref().zip(read.as_ref()).filter(|(given, read)| given != read)
    {
        let message = format!(
            "the document gives {name} {}, and {} is used",
            quote(&read.to_string()),
            quote(&given.to_string())
        );
        warnings.push(warning("parameter_wins", "", message));
    }
    given.or(read)
}

impl Ledger {
    pub fn submit(&mut self, mut sent: Submission, context: &Context) -> Result<Submitted> {
        let mut warnings = std::mem::take(&mut sent.reading.warnings);
        let agent = agent_of(&sent, context, &mut warnings)?;
        let is_same = |result: &AgentResult| {
            result.sha256 == sent.sha256 && result.failed() == sent.reading.failure.is_some()
        };
        let is_same = |result: &AgentResult| {
            is_same(result) && (!sent.raw.is_empty() || result.error == sent.reading.failure)
        };
        let number = self.round_for(&sent, &agent, is_same);
        let round = self.open_round(number, context)?;
        let own: Vec<_> = (0..self.results.len())
            .filter(|&at| self.results[at].round == number && self.results[at].agent == agent)
            .collect();
        self.set_commit(round, sent.commit.as_deref())?;
        if let Some(&result) = own.iter().find(|&&at| is_same(&self.results[at])) {
            return Ok(Submitted { result, is_new: false });
        }
        if sent.never_supersede && !own.is_empty() {
            return Err(Error::Conflict(format!(
                "{agent} already has another result in round {number}"
            )));
        }
        if let Some(diff) = self.rounds[round].diff.as_ref().filter(|_| sent.is_strict) {
            check_inside(diff, &sent.reading.entries)?;
        }
        let result = self.results.len();
        for at in own {
            // A failure replaces only a failure that found nothing.
            let is_bare_failure = self.results[at].failed() && self.occurrences_of(at).is_empty();
            if self.results[at].is_current() && (is_bare_failure || sent.reading.failure.is_none())
            {
                self.results.edit(at).superseded_by = Some(result);
            }
        }
        let listed_before: Vec<_> = self.findings.iter().map(|finding| finding.listed).collect();
        let (entries, statements) = (
            std::mem::take(&mut sent.reading.entries),
            std::mem::take(&mut sent.reading.statements),
        );
        self.add_result(sent, agent.clone(), number, warnings, context);
        if self.occurrences.len() + entries.len() > context.limits.occurrences {
            return Err(Error::invalid(
                "",
                format!(
                    "the review would be over the limit of {} occurrences",
                    context.limits.occurrences
                ),
            ));
        }
        self.add_occurrences(entries, result, context);
        for statement in statements {
            self.declarations.push(Declaration { result, statement });
        }
        self.check_room(context.limits)?;
        let note = Note {
            agent: Some(agent),
            round: Some(number),
            result: Some(self.results[result].uuid),
            ..Note::default()
        };
        self.record(EventType::ResultSubmitted, note, context);
        let consequences = self.consequences(result, &listed_before);
        self.results.edit(result).warnings.extend(consequences);
        Ok(Submitted { result, is_new: true })
    }

    fn round_for(
        &self,
        sent: &Submission,
        agent: &str,
        is_same: impl Fn(&AgentResult) -> bool,
    ) -> u32 {
        let in_document = sent.reading.metadata.round;
        let Some(latest) = self.latest_round().filter(|_| sent.round.is_none()) else {
            return sent.round.or(in_document.filter(|_| sent.commit.is_none())).unwrap_or(1);
        };
        let own = || {
            self.results
                .iter()
                .filter(|result| result.round == latest.number && result.agent == agent)
        };
        let is_retry = own().any(is_same);
        let Some(commit) = &sent.commit else {
            return in_document
                .unwrap_or(latest.number + u32::from(!is_retry && own().any(AgentResult::stands)));
        };
        let of_commit = self
            .rounds
            .iter()
            .filter(|round| round.commit.as_deref().is_some_and(|own| same_commit(own, commit)));
        let is_unclaimed = latest.commit.is_none() && own().next().is_none();
        of_commit
            .map(|round| round.number)
            .max()
            .unwrap_or(latest.number + u32::from(!is_unclaimed))
    }

    fn add_result(
        &mut self,
        sent: Submission,
        agent: String,
        round: u32,
        mut warnings: Vec<Warning>,
        context: &Context,
    ) {
        let (reading, notes) = (sent.reading, &mut warnings);
        let read = reading.metadata;
        let named = read.review.and_then(|name| names::review(&name, context.limits).ok());
        prefer(
            "review",
            Some(self.review().name.clone()),
            named.filter(|_| names::is_number(&self.review().name)),
            notes,
        );
        prefer("round", Some(round), read.round, notes);
        let other_commit = read
            .commit
            .filter(|read| sent.commit.as_deref().is_none_or(|given| !same_commit(given, read)));
        let mut at = prefer("the time", sent.at, read.at, notes).unwrap_or(context.now);
        if at > context.now {
            notes.push(warning(
                "future_date",
                "",
                format!("{} is in the future; the time of receipt is used", time::rfc3339(at)),
            ));
            at = context.now;
        }
        if let Some(title) = sent.title.or(read.title.filter(|_| self.review().title.is_none())) {
            self.header.edit(0).title = Some(title);
        }
        let result = AgentResult {
            uuid: (context.new_id)(),
            format: reading.format.unwrap_or(Format::Generic),
            stated_verdict: reading
                .verdict
                .filter(|&verdict| reading.failure.is_none() || verdict > Verdict::Approved),
            summary: read.summary,
            error: reading.failure,
            commit: prefer("commit", sent.commit, other_commit, notes),
            model: prefer("model", sent.model, read.model, notes),
            duration_ms: prefer("duration_ms", sent.duration_ms, read.duration_ms, notes),
            cost_usd: prefer("cost_usd", sent.cost_usd, read.cost_usd, notes),
            received_at: context.now,
            submitted_by: context.caller.name.clone(),
            sha256: sent.sha256,
            raw: self.add_document(sent.raw),
            verbose: None,
            superseded_by: None,
            round,
            agent,
            at,
            warnings,
        };
        self.results.push(result);
    }

    fn add_occurrences(&mut self, entries: Vec<Entry>, result: Seq, context: &Context) {
        let mut lexicon = std::mem::take(&mut self.lexicon);
        let arrival = Arrival {
            round: self.results[result].round,
            agent: &self.results[result].agent,
            entries: &entries,
        };
        let matches = matching::assign(self, &mut lexicon, &arrival);
        self.lexicon = lexicon;
        let first = self.occurrences.len();
        for (entry, found) in entries.into_iter().zip(matches) {
            let (finding, how) = match found {
                Match::Finding { finding, by, score } => (finding, Some((by, score))),
                Match::Twin(earlier) => {
                    (self.occurrences[first + earlier].finding, Some((MatchedBy::Key, 1.0)))
                }
                Match::New => (
                    self.findings
                        .push(Finding::unsettled((context.new_id)(), self.occurrences.len())),
                    None,
                ),
            };
            let (matched_by, match_score) = how.unzip();
            self.occurrences.push(Occurrence {
                uuid: (context.new_id)(),
                result,
                finding,
                matched_by,
                match_score,
                entry,
            });
        }
    }

    /// What the sender may not have meant: findings that left with the old result, and ids that name nothing.
    fn consequences(&self, result: Seq, listed_before: &[bool]) -> Vec<Warning> {
        const MOST_NAMED: usize = 100;
        let mut warnings = Vec::new();
        let gone =
            (0..listed_before.len()).filter(|&at| listed_before[at] && !self.findings[at].listed);
        if self.results.iter().any(|old| old.superseded_by == Some(result)) {
            let name = |at: Seq| {
                format!("{} {}", self.findings[at].uuid, quote(&self.lead(at).entry.headline()))
            };
            let mut message = String::from("this replaces the agent's earlier result in the round");
            if let number @ 1.. = gone.clone().count() {
                let named: Vec<_> = gone.take(MOST_NAMED).map(name).collect();
                message += &format!(
                    "; {} rested on it alone and left: {}",
                    crate::text::count(number, "finding"),
                    named.join(", ")
                );
            }
            warnings.push(warning("superseded", "", message));
        }
        let AgentResult { agent, round, .. } = &self.results[result];
        if self.results[result].failed()
            && self
                .results
                .iter()
                .any(|own| own.stands() && &own.agent == agent && own.round == *round)
        {
            let message = "this failure is recorded, and the agent's successful result in the round still stands";
            warnings.push(warning("not_superseded", "", message.into()));
        }
        if self.results[result].failed() {
            return warnings;
        }
        let resolved: rustc_hash::FxHashSet<_> =
            self.findings.iter().flat_map(|finding| &finding.timeline.declarations).collect();
        let own = self
            .declarations
            .iter()
            .enumerate()
            .filter(|(at, said)| said.result == result && !resolved.contains(at));
        warnings.extend(own.take(MOST_NAMED).map(|(_, Declaration { statement, .. })| {
            let message = format!(
                "{} does not name exactly one finding of an earlier round, so far",
                quote(&statement.reference)
            );
            warning("unresolved_declaration", &statement.pointer, message)
        }));
        warnings
    }

    /// Stores the Markdown that explains a result.
    pub fn attach_verbose(
        &mut self,
        result: Seq,
        markdown: String,
        context: &Context,
    ) -> Result<()> {
        check_own_agent(context.caller, &self.results[result].agent)?;
        let document = self.add_document(markdown.into_bytes());
        self.check_room(context.limits)?;
        let result = self.results.edit(result);
        result.verbose = Some(document);
        let note = Note {
            agent: Some(result.agent.clone()),
            round: Some(result.round),
            result: Some(result.uuid),
            ..Note::default()
        };
        self.record(EventType::VerboseStored, note, context);
        Ok(())
    }
}

fn agent_of(sent: &Submission, context: &Context, warnings: &mut Vec<Warning>) -> Result<String> {
    let clean =
        |name: &String| names::agent(name, context.limits).map_err(|why| Error::invalid("", why));
    let given =
        sent.agent.as_ref().map(clean).transpose()?.or_else(|| context.caller.agent.clone());
    let read = sent.reading.metadata.agent.as_ref().map(clean);
    let read = if given.is_some() { read.and_then(Result::ok) } else { read.transpose()? };
    let agent = prefer("agent", given, read, warnings);
    let agent = agent.ok_or_else(|| {
        Error::invalid("", "the document does not name its agent; add the `agent` parameter")
    })?;
    check_own_agent(context.caller, &agent).map(|()| agent)
}

fn check_own_agent(caller: &Caller, agent: &str) -> Result<()> {
    match caller.agent.as_deref().filter(|&own| own != agent) {
        Some(own) => Err(Error::Forbidden(format!(
            "the token belongs to the agent {own}, and cannot speak for {agent}"
        ))),
        None => Ok(()),
    }
}

fn check_inside(diff: &Diff, entries: &[Entry]) -> Result<()> {
    let outside = entries.iter().filter(|entry| {
        !entry.file.is_empty() && !diff.contains(&entry.file, entry.line, entry.end_line)
    });
    let fault = |entry: &Entry| {
        Fault::new(
            &entry.pointer,
            format!("{}:{} is not in the round's diff", entry.file, entry.line),
        )
    };
    Error::unless_empty(outside.map(fault).collect())
}
