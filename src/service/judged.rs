//! Finds the round that a request is judged by, given its commit and the agents that it requires.

use std::sync::Arc;

use super::{Service, run_blocking};
use crate::error::{Error, Result};
use crate::lifecycle::{require_agents, with_hindsight};
use crate::model::{Review, Round, names};

impl Service {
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

    pub(super) fn clean_commit(&self, commit: Option<&str>) -> Result<Option<String>> {
        self.clean_optional_name(commit, |commit, limits| names::plain("commit", commit, limits))
    }
}

/// The number of the round that a request means, and the review to read it from. With a commit,
/// that review also counts what has been learnt of the commit's code since.
pub(super) fn judged_round(
    review: Arc<Review>,
    number: Option<u32>,
    commit: Option<&str>,
) -> Result<(Arc<Review>, u32)> {
    let Some(commit) = commit else {
        let number = review.round(number)?.number;
        return Ok((review, number));
    };
    let number = number_of_commit(&review, number, commit)?;
    match run_blocking(review.is_large(), || with_hindsight(&review, number)) {
        Some(revised) => Ok((Arc::new(revised), number)),
        None => Ok((review, number)),
    }
}

/// A verdict on other code must never pass for one on this commit.
fn number_of_commit(review: &Review, number: Option<u32>, commit: &str) -> Result<u32> {
    let Some(number) = number else {
        let Some(round) = review.round_of_commit(commit) else {
            return Err(Error::NotFound(format!("commit {commit} has not been reviewed")));
        };
        return Ok(round.number);
    };
    if !review.round(Some(number))?.has_commit(commit) {
        return Err(Error::Conflict(format!("round {number} is not of commit {commit}")));
    }
    Ok(number)
}

/// A round as it would be if it expected these agents too.
pub(super) fn with_required_agents(review: &Review, round: &Round, agents: &[String]) -> Round {
    let mut expected = round.expected_agents().to_vec();
    expected
        .extend(agents.iter().filter(|&agent| !round.expected_agents().contains(agent)).cloned());
    let mut round = Round { outcome: require_agents(review, round, agents), ..round.clone() };
    round.plan.agents = Some(expected);
    round
}
