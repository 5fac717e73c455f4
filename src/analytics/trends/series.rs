//! Turns the counts of each day into series of points.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::digest::TransitionKind;
use super::summary::{Transitions, TrendSummary};
use super::{GroupBy, Point, Series, TrendFilter, Trends};
use crate::analytics::calendar::{Calendar, RangePosition};
use crate::analytics::days::Days;
use crate::error::{Error, Result};
use crate::model::{Severity, Word};

const MAX_POINTS: usize = 500_000;

impl Trends {
    pub fn of(
        summaries: &[&TrendSummary],
        calendar: &Calendar,
        filter: &TrendFilter,
    ) -> Result<Self> {
        let mut parts_by_group: BTreeMap<&str, Vec<&Days<Transitions>>> = BTreeMap::new();
        for (group, days) in summaries.iter().flat_map(|summary| summary.iter()) {
            parts_by_group.entry(group).or_default().push(days);
        }
        let mut severities = Severity::ALL.to_vec();
        severities.retain(|it| filter.severities.is_empty() || filter.severities.contains(it));

        let mut trends = Self { series: Vec::new() };
        let ungrouped = parts_by_group.get("").cloned().unwrap_or_default();
        match filter.group_by {
            None => {
                trends.add(SeriesTotals::of(None, &ungrouped, &severities, calendar), calendar)?
            }
            Some(GroupBy::Severity) => {
                for &severity in severities.iter().rev() {
                    let group = Some(severity.as_str());
                    trends.add(
                        SeriesTotals::of(group, &ungrouped, &[severity], calendar),
                        calendar,
                    )?;
                }
            }
            Some(_) => {
                for (group, parts) in parts_by_group {
                    let totals = SeriesTotals::of(Some(group), &parts, &severities, calendar);
                    trends.add(totals, calendar)?;
                }
            }
        }
        Ok(trends)
    }

    /// A group in which nothing is open or happens has no series.
    fn add(&mut self, totals: SeriesTotals, calendar: &Calendar) -> Result<()> {
        if totals.group.is_some() && totals.is_all_zero() {
            return Ok(());
        }
        if (self.series.len() + 1) * calendar.starts.len() > MAX_POINTS {
            let message = format!(
                "the series are over the limit of {MAX_POINTS} points in all; \
                 filter, or use a longer interval"
            );
            return Err(Error::invalid("", message));
        }
        self.series.push(totals.into_series(&calendar.starts));
        Ok(())
    }
}

struct SeriesTotals {
    group: Option<String>,
    /// The first period is all time before the range, and each of the others is a bucket.
    periods: Vec<TransitionCounts>,
}

impl SeriesTotals {
    fn of(
        group: Option<&str>,
        parts: &[&Days<Transitions>],
        severities: &[Severity],
        calendar: &Calendar,
    ) -> Self {
        let mut periods = vec![TransitionCounts::default(); 1 + calendar.starts.len()];
        for (position, transitions) in parts.iter().flat_map(|days| days.located(calendar)) {
            let period = match position {
                RangePosition::Before => 0,
                RangePosition::InBucket(bucket) => bucket + 1,
                RangePosition::After => continue,
            };
            for &severity in severities {
                periods[period].add(transitions.0[severity as usize]);
            }
        }
        Self { group: group.map(str::to_owned), periods }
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
    fn add(&mut self, by_kind: [u32; TransitionKind::COUNT]) {
        for (total, count) in self.0.iter_mut().zip(by_kind) {
            *total += i64::from(count);
        }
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
