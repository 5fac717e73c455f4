//! Findings opened and closed over time.

use chrono::NaiveDate;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::calendar::{Calendar, Place};
use super::{tally, unpack};
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::model::words::words;
use crate::model::{Finding, Severity, Status, Word};

/// Opened, reopened, fixed, absent, dismissed.
const MOVE_KINDS: usize = 5;
const MOST_POINTS: usize = 500_000;

words! {
    GroupBy { Severity = "severity", Category = "category", Agent = "agent" }
}

/// A review's moves, in the order of time.
#[derive(Default, Serialize, Deserialize)]
pub struct Moves<'a> {
    #[serde(borrow)]
    categories: Vec<&'a str>,
    #[serde(borrow)]
    agents: Vec<&'a str>,
    /// Sets of agents.
    teams: Vec<Vec<u32>>,
    /// Microseconds, and how many of `cells` happened then.
    moments: Vec<(i64, u32)>,
    /// One number for each move, as decoding is most of what a trend costs.
    cells: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Cell {
    kind: usize,
    severity: usize,
    category: usize,
    team: usize,
}

impl Cell {
    fn pack(self, category_bits: u32) -> u64 {
        ((self.team as u64) << category_bits | self.category as u64) << 6
            | (self.severity << 3 | self.kind) as u64
    }

    fn unpack(packed: u64, category_bits: u32) -> Self {
        let field = |from: u32, bits: u32| (packed >> from & ((1 << bits) - 1)) as usize;
        Self {
            kind: field(0, 3),
            severity: field(3, 3),
            category: field(6, category_bits),
            team: field(6 + category_bits, 32),
        }
    }
}

fn number<T: PartialEq>(known: &mut Vec<T>, value: T) -> u32 {
    known.iter().position(|other| *other == value).unwrap_or_else(|| {
        known.push(value);
        known.len() - 1
    }) as u32
}

impl<'a> Moves<'a> {
    fn of(
        findings: impl Iterator<Item = &'a Finding>,
        moves_of: impl Fn(&Finding) -> Vec<(i64, usize)>,
    ) -> Self {
        let (mut digest, mut cells, mut categories) =
            (Self::default(), Vec::new(), FxHashMap::default());
        for finding in findings {
            let category = *categories.entry(&finding.category).or_insert_with(|| {
                digest.categories.push(&finding.category);
                digest.categories.len() - 1
            });
            let team = finding
                .agents
                .iter()
                .map(|agent| number(&mut digest.agents, agent.as_str()))
                .collect();
            let (team, severity) =
                (number(&mut digest.teams, team) as usize, finding.severity as usize);
            cells.extend(
                moves_of(finding)
                    .into_iter()
                    .map(|(at, kind)| (at, Cell { kind, severity, category, team })),
            );
        }
        cells.sort_by_key(|&(at, _)| at);
        digest.moments = tally(cells.iter().map(|&(at, _)| at).collect());
        digest.cells = cells.iter().map(|(_, cell)| cell.pack(digest.category_bits())).collect();
        digest
    }

    fn category_bits(&self) -> u32 {
        self.categories.len().next_power_of_two().ilog2()
    }
}

/// Only moves between open and closed count.
fn counted_moves(finding: &Finding) -> Vec<(i64, usize)> {
    let mut was_open = None;
    let counted = finding.timeline.moves.iter().filter_map(|change| {
        let kind = match (was_open.replace(change.to == Status::Open), change.to) {
            (None, _) => 0,
            (Some(false), Status::Open) => 1,
            (Some(true), Status::Fixed) => 2,
            (Some(true), Status::Absent) => 3,
            (Some(true), Status::Dismissed) => 4,
            _ => return None,
        };
        Some((change.at.timestamp_micros(), kind))
    });
    counted.collect()
}

pub fn digests(ledger: &Ledger) -> (Moves<'_>, Moves<'_>) {
    let listed = ledger.findings.iter().filter(|finding| finding.listed);
    let open = listed.clone().filter(|finding| finding.status == Status::Open);
    (Moves::of(listed, counted_moves), Moves::of(open, |_| vec![(i64::MIN, 0)]))
}

#[derive(Debug, Default)]
pub struct Filter {
    /// Empty for all.
    pub severities: Vec<Severity>,
    pub category: Option<String>,
    pub agent: Option<String>,
    pub group_by: Option<GroupBy>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Trends {
    pub series: Vec<Series>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Series {
    /// Null without `group_by`.
    pub group: Option<String>,
    pub points: Vec<Point>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Point {
    pub start: NaiveDate,
    pub opened: i64,
    pub reopened: i64,
    pub fixed: i64,
    pub absent: i64,
    pub dismissed: i64,
    /// The backlog at the bucket's end.
    pub open: i64,
}

pub struct Fold {
    calendar: Calendar,
    filter: Filter,
    positions: FxHashMap<String, usize>,
    /// For each series, the counts before the range and then those of each bucket.
    counts: Vec<Vec<[i64; MOVE_KINDS]>>,
}

impl Fold {
    pub fn new(calendar: Calendar, filter: Filter) -> Self {
        Self { calendar, filter, positions: FxHashMap::default(), counts: Vec::new() }
    }

    fn series(&mut self, name: &str) -> Result<usize> {
        if let Some(&known) = self.positions.get(name) {
            return Ok(known);
        }
        if self.counts.len() * self.calendar.starts.len() > MOST_POINTS {
            return Err(Error::invalid(
                "",
                format!(
                    "the series are over the limit of {MOST_POINTS} points in all; filter, or use a longer interval"
                ),
            ));
        }
        self.counts.push(vec![[0; MOVE_KINDS]; self.calendar.starts.len() + 1]);
        Ok(*self.positions.entry(name.to_owned()).or_insert(self.counts.len() - 1))
    }

    /// For each name, `None` where the filter leaves it out, else its series or 0.
    fn route<'n>(
        &mut self,
        by: GroupBy,
        names: impl Iterator<Item = (&'n str, bool)>,
    ) -> Result<Vec<Option<usize>>> {
        let is_grouped = self.filter.group_by == Some(by);
        names
            .map(|(name, passes)| {
                passes.then(|| if is_grouped { self.series(name) } else { Ok(0) }).transpose()
            })
            .collect()
    }

    pub fn add(&mut self, body: &[u8]) -> Result<()> {
        let digest: Moves = unpack(body)?;
        let filter = &self.filter;
        let wanted =
            |only: &Option<String>, name: &str| only.as_deref().is_none_or(|only| only == name);
        let severities: Vec<_> = Severity::ALL
            .iter()
            .map(|level| {
                (level.as_str(), filter.severities.is_empty() || filter.severities.contains(level))
            })
            .collect();
        let categories: Vec<_> =
            digest.categories.iter().map(|&name| (name, wanted(&filter.category, name))).collect();
        let agents: Vec<_> =
            digest.agents.iter().map(|&name| (name, wanted(&filter.agent, name))).collect();
        let severities = self.route(GroupBy::Severity, severities.into_iter())?;
        let categories = self.route(GroupBy::Category, categories.into_iter())?;
        let agents = self.route(GroupBy::Agent, agents.into_iter())?;
        if self.filter.group_by.is_none() {
            self.series("")?;
        }
        // A finding counts once, but in the series of each of its agents.
        let most = if self.filter.group_by == Some(GroupBy::Agent) { usize::MAX } else { 1 };
        let minds_agents = most > 1 || self.filter.agent.is_some();
        let (mut cells, category_bits) = (digest.cells.iter(), digest.category_bits());
        for &(at, count) in &digest.moments {
            let bucket = match self.calendar.place(at) {
                Place::Before => 0,
                Place::In(bucket) => bucket + 1,
                Place::After => break,
            };
            for cell in cells
                .by_ref()
                .take(count as usize)
                .map(|&packed| Cell::unpack(packed, category_bits))
            {
                let (Some(severity), Some(category)) =
                    (severities[cell.severity], categories[cell.category])
                else {
                    continue;
                };
                if !minds_agents {
                    self.counts[severity + category][bucket][cell.kind] += 1;
                    continue;
                }
                for agent in digest.teams[cell.team]
                    .iter()
                    .filter_map(|&agent| agents[agent as usize])
                    .take(most)
                {
                    self.counts[severity + category + agent][bucket][cell.kind] += 1;
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Trends> {
        let is_grouped = self.filter.group_by.is_some();
        if !is_grouped {
            self.series("")?;
        }
        let net = |[opened, reopened, fixed, absent, dismissed]: [i64; MOVE_KINDS]| {
            opened + reopened - fixed - absent - dismissed
        };
        let mut series = Vec::new();
        for (name, at) in self.positions {
            let (mut open, buckets) = (net(self.counts[at][0]), &self.counts[at][1..]);
            if is_grouped && open == 0 && buckets.iter().all(|counts| *counts == [0; MOVE_KINDS]) {
                continue;
            }
            let points = self.calendar.starts.iter().zip(buckets).map(|(&start, &counts)| {
                open += net(counts);
                let [opened, reopened, fixed, absent, dismissed] = counts;
                Point { start, opened, reopened, fixed, absent, dismissed, open }
            });
            series.push(Series { group: is_grouped.then_some(name), points: points.collect() });
        }
        let rank = |series: &Series| {
            Severity::parse(series.group.as_deref()?)
                .ok()
                .filter(|_| self.filter.group_by == Some(GroupBy::Severity))
        };
        series.sort_by(|a, b| rank(b).cmp(&rank(a)).then(a.group.cmp(&b.group)));
        Ok(Trends { series })
    }
}
