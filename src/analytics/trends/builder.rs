//! Adds up the digests of many reviews into series of points.

use std::cmp::Reverse;

use chrono::NaiveDate;
use rustc_hash::FxHashMap;

use super::digest::{TransitionKind, TrendDigest, TrendTransition};
use super::{GroupBy, Point, Series, TrendFilter, Trends};
use crate::analytics::calendar::{Calendar, RangePosition};
use crate::analytics::digest::decode;
use crate::error::{Error, Result};
use crate::model::{Severity, Word};

const MAX_POINTS: usize = 500_000;

/// Takes digests of the kinds `Moves` and `Backlog`, one of the two for each review.
pub struct TrendsBuilder {
    calendar: Calendar,
    filter: TrendFilter,
    series: Vec<SeriesTotals>,
    series_by_group: FxHashMap<String, usize>,
}

/// What the filter and the grouping do with one severity, category or agent.
#[derive(Clone, Copy, PartialEq)]
enum Selection {
    Excluded,
    Included,
    /// It is included, and has a series of its own at this position.
    Grouped(usize),
}

/// The selection for each name of one digest, by position. It is worked out once for the digest,
/// so that no transition needs a lookup by name.
struct Selections {
    project: Selection,
    severities: Vec<Selection>,
    categories: Vec<Selection>,
    agents: Vec<Selection>,
}

impl TrendsBuilder {
    pub fn new(calendar: Calendar, filter: TrendFilter) -> Self {
        let mut series = Vec::new();
        if filter.group_by.is_none() {
            series.push(SeriesTotals::new(None, &calendar));
        }
        Self { calendar, filter, series, series_by_group: FxHashMap::default() }
    }

    pub fn add(&mut self, project: &str, body: &[u8]) -> Result<()> {
        let digest: TrendDigest = decode(body)?;
        let severities = Severity::ALL.iter().map(|severity| severity.as_str());
        let selections = Selections {
            project: self.select(GroupBy::Project, [project].into_iter())?[0],
            severities: self.select(GroupBy::Severity, severities)?,
            categories: self.select(GroupBy::Category, digest.categories.iter().copied())?,
            agents: self.select(GroupBy::Agent, digest.agents.iter().copied())?,
        };
        let category_bits = digest.category_bits();
        let mut packed_transitions = digest.packed_transitions.iter();
        for moment in &digest.moments {
            let period = match self.calendar.locate(moment.at_micros) {
                RangePosition::Before => 0,
                RangePosition::InBucket(bucket) => bucket + 1,
                RangePosition::After => break,
            };
            for &packed in packed_transitions.by_ref().take(moment.transitions as usize) {
                let transition = TrendTransition::unpack(packed, category_bits);
                self.count(transition, period, &digest, &selections);
            }
        }
        Ok(())
    }

    fn select<'a>(
        &mut self,
        dimension: GroupBy,
        names: impl ExactSizeIterator<Item = &'a str>,
    ) -> Result<Vec<Selection>> {
        let mut selections = Vec::with_capacity(names.len());
        for name in names {
            let selection = if !self.filter.allows(dimension, name) {
                Selection::Excluded
            } else if self.filter.group_by == Some(dimension) {
                Selection::Grouped(self.find_or_add_series(name)?)
            } else {
                Selection::Included
            };
            selections.push(selection);
        }
        Ok(selections)
    }

    fn find_or_add_series(&mut self, group: &str) -> Result<usize> {
        if let Some(&position) = self.series_by_group.get(group) {
            return Ok(position);
        }
        if self.series.len() * self.calendar.starts.len() > MAX_POINTS {
            let message = format!(
                "the series are over the limit of {MAX_POINTS} points in all; \
                 filter, or use a longer interval"
            );
            return Err(Error::invalid("", message));
        }
        let position = self.series.len();
        self.series.push(SeriesTotals::new(Some(group.to_owned()), &self.calendar));
        self.series_by_group.insert(group.to_owned(), position);
        Ok(position)
    }

    fn count(
        &mut self,
        transition: TrendTransition,
        period: usize,
        digest: &TrendDigest,
        selections: &Selections,
    ) {
        let severity = selections.severities[transition.severity];
        let category = selections.categories[transition.category];
        if severity == Selection::Excluded || category == Selection::Excluded {
            return;
        }
        let agents = &digest.agent_sets[transition.agent_set];
        let mut agents = agents.iter().map(|&agent| selections.agents[agent as usize]);

        // Grouped by agent, a finding counts in the series of each of its agents.
        if self.filter.group_by == Some(GroupBy::Agent) {
            for agent in agents {
                if let Selection::Grouped(series) = agent {
                    self.series[series].periods[period].add(transition);
                }
            }
            return;
        }

        // Otherwise it counts once, however many agents reported it.
        if self.filter.agent.is_some() && agents.all(|agent| agent == Selection::Excluded) {
            return;
        }
        let series = match (severity, category, selections.project) {
            (Selection::Grouped(series), _, _)
            | (_, Selection::Grouped(series), _)
            | (_, _, Selection::Grouped(series)) => series,
            // A trend without groups has only one series.
            _ => 0,
        };
        self.series[series].periods[period].add(transition);
    }

    pub fn finish(self) -> Result<Trends> {
        let mut series = Vec::new();
        for totals in self.series {
            if totals.group.is_none() || !totals.is_all_zero() {
                series.push(totals.into_series(&self.calendar.starts));
            }
        }
        if self.filter.group_by == Some(GroupBy::Severity) {
            series.sort_by_key(|series| Reverse(severity_of(series)));
        } else {
            series.sort_by(|a, b| a.group.cmp(&b.group));
        }
        Ok(Trends { series })
    }
}

fn severity_of(series: &Series) -> Option<Severity> {
    Severity::parse(series.group.as_deref()?).ok()
}

struct SeriesTotals {
    group: Option<String>,
    /// The first period is all time before the range, and each of the others is a bucket.
    periods: Vec<TransitionCounts>,
}

impl SeriesTotals {
    fn new(group: Option<String>, calendar: &Calendar) -> Self {
        Self { group, periods: vec![TransitionCounts::default(); 1 + calendar.starts.len()] }
    }

    fn open_at_start(&self) -> i64 {
        self.periods[0].backlog_change()
    }

    fn buckets(&self) -> &[TransitionCounts] {
        &self.periods[1..]
    }

    fn is_all_zero(&self) -> bool {
        self.open_at_start() == 0
            && self.buckets().iter().all(|counts| *counts == TransitionCounts::default())
    }

    fn into_series(self, starts: &[NaiveDate]) -> Series {
        let mut open = self.open_at_start();
        let mut points = Vec::with_capacity(starts.len());
        for (&start, counts) in starts.iter().zip(self.buckets()) {
            open += counts.backlog_change();
            points.push(Point {
                start,
                opened: counts.get(TransitionKind::Opened),
                reopened: counts.get(TransitionKind::Reopened),
                fixed: counts.get(TransitionKind::Fixed),
                absent: counts.get(TransitionKind::Absent),
                dismissed: counts.get(TransitionKind::Dismissed),
                open,
            });
        }
        Series { group: self.group, points }
    }
}

/// The transitions of one period, by kind.
#[derive(Clone, Default, PartialEq)]
struct TransitionCounts([i64; TransitionKind::COUNT]);

impl TransitionCounts {
    fn add(&mut self, transition: TrendTransition) {
        self.0[transition.kind] += 1;
    }

    fn get(&self, kind: TransitionKind) -> i64 {
        self.0[kind as usize]
    }

    /// How many more findings are open at the end of the period than at its start.
    fn backlog_change(&self) -> i64 {
        self.get(TransitionKind::Opened) + self.get(TransitionKind::Reopened)
            - self.get(TransitionKind::Fixed)
            - self.get(TransitionKind::Absent)
            - self.get(TransitionKind::Dismissed)
    }
}
