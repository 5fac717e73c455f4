//! Which files an agent looked at in a round. Its silence about any other file means nothing.
//!
//! A bare `index.ts` could be any of a dozen, which is too little to close a finding on. So a file
//! is covered only where it is surely one of those that were looked at.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::model::{Diff, FindingId, OccurrenceId, PathIndex, Review, Round, Status};

pub struct Coverage<'a> {
    round: &'a Round,
    /// The files of each agent that has its own.
    assigned: FxHashMap<&'a str, PathIndex>,
    shared: SharedFiles,
    /// An incremental diff. Nobody looked at any file outside it, whatever the plan says.
    increment: Option<&'a Diff>,
    /// By an earlier round's number: its files, if this round's declared files include them all.
    included_rounds: RefCell<FxHashMap<u32, Option<PathIndex>>>,
}

/// What an agent looks at that has no files of its own.
enum SharedFiles {
    Everything,
    /// The whole change, which is the files of every diff so far. A file that has left the diff is
    /// among them, as the change to it has been taken back.
    WholeChange,
    Declared(PathIndex),
}

impl<'a> Coverage<'a> {
    pub fn of(round: &'a Round) -> Self {
        let mut assigned = FxHashMap::default();
        for (agent, files) in &round.plan.assignments {
            assigned.insert(agent.as_str(), PathIndex::of(files));
        }
        let shared = match (&round.plan.files, &round.diff) {
            (Some(declared), _) => SharedFiles::Declared(PathIndex::of(declared)),
            (None, Some(_)) => SharedFiles::WholeChange,
            (None, None) => SharedFiles::Everything,
        };
        let increment = round.diff.as_ref().filter(|diff| diff.incremental);
        Self { round, assigned, shared, increment, included_rounds: RefCell::default() }
    }

    /// Whether an agent looked at the place of a report. `file` is what its file is called now.
    pub fn covers(&self, review: &Review, agent: &str, report: OccurrenceId, file: &str) -> bool {
        if self.increment.is_some_and(|diff| !diff.surely_has(file)) {
            return false;
        }
        if let Some(own) = self.assigned.get(agent) {
            return own.surely_has(file);
        }
        let result = review.result_of(report);
        let own_round = review.round(Some(result.round)).ok().filter(|_| result.agent == agent);
        match &self.shared {
            SharedFiles::Everything => true,
            SharedFiles::Declared(files) => {
                let reported_file = &review.occurrences[report].entry.file;
                files.surely_has(file)
                    || own_round.is_some_and(|then| self.looks_beyond(then, files, reported_file))
            }
            // A report from a round with a diff was either in the change, or shows that its agent
            // does not keep to the diff. Nor does a linter. And one with no file is about it all.
            SharedFiles::WholeChange => {
                file.is_empty()
                    || own_round
                        .is_some_and(|then| then.diff.is_some() || result.format.is_of_tool())
                    || self.is_in_a_diff_so_far(review, file)
            }
        }
    }

    fn is_in_a_diff_so_far(&self, review: &Review, file: &str) -> bool {
        let so_far = review.rounds.iter().filter(|other| other.number <= self.round.number);
        so_far.filter_map(|round| round.diff.as_ref()).any(|diff| diff.surely_has(file))
    }

    /// An agent that reported something outside the files that were declared `then` does not keep
    /// to them. Its silence counts where it is given no less to review `now`.
    fn looks_beyond(&self, then: &Round, now: &PathIndex, reported_file: &str) -> bool {
        let mut included_rounds = self.included_rounds.borrow_mut();
        let files_then = included_rounds.entry(then.number).or_insert_with(|| {
            let files = then.files_reviewed()?;
            files.iter().all(|file| now.surely_has(file)).then(|| PathIndex::of(&files))
        });
        files_then.as_ref().is_some_and(|files| !files.surely_has(reported_file))
    }
}

/// Each open finding with each of its agents whose silence in a round would count against it,
/// in order.
pub fn coverage_of_findings(review: &Review, number: u32) -> Vec<(FindingId, &str)> {
    let mut covered = Vec::new();
    let Ok(round) = review.round(Some(number)) else { return covered };
    let coverage = Coverage::of(round);
    for (id, finding) in review.findings.iter_enumerated() {
        for agent in &finding.agents {
            if finding.status == Status::Open
                && coverage.covers(review, agent, finding.lead, &finding.file)
            {
                covered.push((id, agent.as_str()));
            }
        }
    }
    covered.sort_unstable();
    covered
}
