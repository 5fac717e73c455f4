//! One round, as the rules see it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::coverage::Coverage;
use super::suppression::SuppressionRules;
use crate::model::{
    AgentResult, CodeVersions, OccurrenceId, Renames, ResultId, Review, Reviewer, Round,
};

/// One round, with what the rules need to know about it.
pub struct RoundContext<'a> {
    pub review: &'a Review,
    pub round: &'a Round,
    /// Each reviewer's results that have not been retracted, in order of arrival.
    pub results: BTreeMap<Reviewer<'a>, Vec<ResultId>>,
    pub coverage: Coverage<'a>,
    pub code: &'a CodeVersions,
    pub renames: &'a Renames<'a>,
    pub rules: Rc<SuppressionRules<'a>>,
    /// A later round comes back to this one's code, and will start from what is open here.
    pub is_returned_to: bool,
}

impl<'a> RoundContext<'a> {
    pub fn current_results(&self) -> impl Iterator<Item = &'a AgentResult> {
        let results = self.results.values().flatten().map(|&id| &self.review.results[id]);
        results.filter(|result| result.is_current())
    }

    /// A reviewer's answer in this round, if one of its runs succeeded.
    pub fn success_of(&self, reviewer: Reviewer<'_>) -> Option<&'a AgentResult> {
        let (_, results) = self.results.iter().find(|(known, _)| **known == reviewer)?;
        results.iter().map(|&id| &self.review.results[id]).find(|result| result.stands())
    }

    /// The answer that speaks for all that a reviewer once looked at. A SARIF log of several
    /// categories is answered by any results of its agent that have them all.
    pub fn answer_for(&self, reviewer: Reviewer<'_>) -> Option<&'a AgentResult> {
        if let Some(own) = self.success_of(reviewer) {
            return Some(own);
        }
        let mut answer = None;
        for category in reviewer.categories() {
            let covers = |result: &&AgentResult| {
                let other = result.reviewer();
                result.stands()
                    && other.agent == reviewer.agent
                    && other.categories().any(|it| it == category)
            };
            answer = Some(self.current_results().find(covers)?);
        }
        answer
    }

    pub fn is_same_code_as(&self, round: u32) -> bool {
        self.code.are_same(round, self.round.number)
    }

    /// What the file of an occurrence is called in this round.
    pub fn file_of(&self, occurrence: OccurrenceId) -> &'a str {
        let file = &self.review.occurrences[occurrence].entry.file;
        self.renames.follow(file, self.review.result_of(occurrence).round, self.round.number)
    }
}
