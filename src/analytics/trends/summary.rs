//! Counts the transitions of many reviews, by group, day, severity and kind.

use chrono_tz::Tz;

use super::digest::{TransitionKind, TrendDigest, TrendTransition};
use super::{GroupBy, TrendFilter};
use crate::analytics::by_name::ByName;
use crate::analytics::days::{Days, Grain};
use crate::analytics::digest::{DigestKind, DigestedReview, Statistic, decode};
use crate::analytics::rollup::Summary;
use crate::error::Result;
use crate::model::{Severity, Word};

/// Severities are always counted apart, so trends that differ only in those share their sums.
#[derive(Clone, PartialEq)]
pub struct TrendStatistic {
    zone: Tz,
    category: Option<String>,
    agent: Option<String>,
    group_by: Option<GroupBy>,
}

/// Where there are no groups, the one name is empty.
pub type TrendSummary = ByName<Days<Transitions>>;

/// By severity, and then by kind.
#[derive(Default)]
pub struct Transitions(pub [[u32; TransitionKind::COUNT]; Severity::ALL.len()]);

impl Summary for Transitions {
    fn absorb(&mut self, other: &Self) {
        for (own, others) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own += others;
        }
    }
}

impl TrendStatistic {
    pub fn of(filter: &TrendFilter, zone: Tz) -> Self {
        Self {
            zone,
            category: filter.category.clone(),
            agent: filter.agent.clone(),
            group_by: filter.group_by.filter(|&group_by| group_by != GroupBy::Severity),
        }
    }

    /// The groups in which a transition counts. There are none where it is filtered out.
    fn groups_of<'a>(
        &self,
        transition: TrendTransition,
        digest: &TrendDigest<'a>,
        project: &'a str,
        groups: &mut Vec<&'a str>,
    ) {
        groups.clear();
        let category = digest.categories[transition.category];
        if self.category.as_ref().is_some_and(|wanted| wanted != category) {
            return;
        }
        let agents = digest.agent_sets[transition.agent_set].iter();
        let agents = agents.map(|&agent| digest.agents[agent as usize]);
        let mut agents = agents.filter(|agent| self.agent.as_ref().is_none_or(|it| it == agent));
        match self.group_by {
            // Grouped by agent, a finding counts in the series of each of its agents.
            Some(GroupBy::Agent) => groups.extend(agents),
            // Otherwise it counts once, however many agents reported it.
            _ if self.agent.is_some() && agents.next().is_none() => {}
            Some(GroupBy::Category) => groups.push(category),
            Some(GroupBy::Project) => groups.push(project),
            Some(GroupBy::Severity) | None => groups.push(""),
        }
    }
}

impl Statistic for TrendStatistic {
    type Summary = TrendSummary;
    const DIGEST: DigestKind = DigestKind::Trend;

    fn add(&self, sum: &mut TrendSummary, review: &DigestedReview, grain: Grain) -> Result<()> {
        let digest: TrendDigest = decode(&review.digest)?;
        let category_bits = digest.category_bits();
        let mut packed_transitions = digest.packed_transitions.iter();
        let mut groups = Vec::new();
        for moment in &digest.moments {
            let at = grain.moment(moment.at_micros, self.zone);
            for &packed in packed_transitions.by_ref().take(moment.transitions as usize) {
                let transition = TrendTransition::unpack(packed, category_bits);
                self.groups_of(transition, &digest, &review.project, &mut groups);
                for group in &groups {
                    sum.edit(group, |days| {
                        days.at(at).0[transition.severity][transition.kind] += 1
                    });
                }
            }
        }
        Ok(())
    }
}
