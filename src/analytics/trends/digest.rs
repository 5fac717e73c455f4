//! The times at which one review's findings opened and closed, packed small.
//!
//! The digest is stored, so a change to its fields or to the layout of its bits needs a migration
//! that rebuilds digests.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::{Finding, Review, Status};

/// The transitions that a trend counts, which are those between open and closed.
#[derive(Clone, Copy)]
pub enum TransitionKind {
    Opened = 0,
    Reopened = 1,
    Fixed = 2,
    Absent = 3,
    Dismissed = 4,
}

impl TransitionKind {
    pub const COUNT: usize = 5;

    /// `from` is `None` for a finding's first transition, which opens it whatever its status.
    fn between(from: Option<Status>, to: Status) -> Option<Self> {
        match (from, to) {
            (None, _) => Some(Self::Opened),
            (Some(Status::Open), Status::Open) => None,
            (Some(Status::Open), Status::Fixed) => Some(Self::Fixed),
            (Some(Status::Open), Status::Absent) => Some(Self::Absent),
            (Some(Status::Open), Status::Dismissed) => Some(Self::Dismissed),
            (Some(_), Status::Open) => Some(Self::Reopened),
            (Some(_), _) => None,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct TrendDigest<'a> {
    #[serde(borrow)]
    pub categories: Vec<&'a str>,
    #[serde(borrow)]
    pub agents: Vec<&'a str>,
    /// Each set of agents that reported a finding together, as positions in `agents`.
    pub agent_sets: Vec<Vec<u32>>,
    /// Oldest first. Each moment stands for the next few of `packed_transitions`.
    pub moments: Vec<TransitionsAt>,
    /// One number for each [`TrendTransition`], as decoding is most of what a trend costs.
    pub packed_transitions: Vec<u64>,
}

/// A time, and how many transitions happened then.
#[derive(Serialize, Deserialize)]
pub struct TransitionsAt {
    pub at_micros: i64,
    pub transitions: u32,
}

/// One transition, with what a trend can filter or group it by.
#[derive(Clone, Copy)]
pub struct TrendTransition {
    /// The number of its [`TransitionKind`].
    pub kind: usize,
    /// A position in `Severity::ALL`.
    pub severity: usize,
    /// A position in the digest's `categories`.
    pub category: usize,
    /// A position in the digest's `agent_sets`.
    pub agent_set: usize,
}

const KIND_BITS: u32 = 3;
const SEVERITY_BITS: u32 = 3;

impl TrendTransition {
    /// From the lowest bit up, the number holds the kind, severity, category and set of agents.
    fn pack(self, category_bits: u32) -> u64 {
        let mut packed = self.agent_set as u64;
        packed = (packed << category_bits) | self.category as u64;
        packed = (packed << SEVERITY_BITS) | self.severity as u64;
        (packed << KIND_BITS) | self.kind as u64
    }

    pub fn unpack(mut packed: u64, category_bits: u32) -> Self {
        let kind = take_low_bits(&mut packed, KIND_BITS);
        let severity = take_low_bits(&mut packed, SEVERITY_BITS);
        let category = take_low_bits(&mut packed, category_bits);
        Self { kind, severity, category, agent_set: packed as usize }
    }
}

fn take_low_bits(packed: &mut u64, bits: u32) -> usize {
    let low_bits = *packed & ((1 << bits) - 1);
    *packed >>= bits;
    low_bits as usize
}

impl<'a> TrendDigest<'a> {
    pub fn of(review: &'a Review) -> Self {
        let mut writer = TrendDigestWriter::default();
        for finding in review.findings.iter().filter(|finding| finding.listed) {
            let opening = writer.opening_of(finding);
            let mut status = None;
            for transition in &finding.timeline.transitions {
                if let Some(kind) = TransitionKind::between(status, transition.to) {
                    let counted = TrendTransition { kind: kind as usize, ..opening };
                    writer.transitions.push((transition.at.timestamp_micros(), counted));
                }
                status = Some(transition.to);
            }
        }
        writer.finish()
    }

    /// A category takes as few bits as can tell this digest's categories apart.
    pub fn category_bits(&self) -> u32 {
        self.categories.len().next_power_of_two().ilog2()
    }
}

/// Holds the transitions back until every category is known, as their packing depends on that.
#[derive(Default)]
struct TrendDigestWriter<'a> {
    digest: TrendDigest<'a>,
    category_positions: FxHashMap<&'a str, usize>,
    /// Each with its time in microseconds.
    transitions: Vec<(i64, TrendTransition)>,
}

impl<'a> TrendDigestWriter<'a> {
    /// Enters a finding's category and agents in the digest, and gives the transition that opens
    /// the finding.
    fn opening_of(&mut self, finding: &'a Finding) -> TrendTransition {
        let categories = &mut self.digest.categories;
        let category =
            *self.category_positions.entry(&finding.category).or_insert(categories.len());
        if category == categories.len() {
            categories.push(&finding.category);
        }
        let mut agent_set = Vec::with_capacity(finding.agents.len());
        for agent in &finding.agents {
            agent_set.push(find_or_push(&mut self.digest.agents, agent.as_str()) as u32);
        }
        TrendTransition {
            kind: TransitionKind::Opened as usize,
            severity: finding.severity as usize,
            category,
            agent_set: find_or_push(&mut self.digest.agent_sets, agent_set),
        }
    }

    fn finish(mut self) -> TrendDigest<'a> {
        let mut digest = self.digest;
        let category_bits = digest.category_bits();
        self.transitions.sort_by_key(|&(at_micros, _)| at_micros);
        digest.packed_transitions.reserve(self.transitions.len());
        for (at_micros, transition) in self.transitions {
            match digest.moments.last_mut() {
                Some(moment) if moment.at_micros == at_micros => moment.transitions += 1,
                _ => digest.moments.push(TransitionsAt { at_micros, transitions: 1 }),
            }
            digest.packed_transitions.push(transition.pack(category_bits));
        }
        digest
    }
}

/// The position of a value in a list, to which it is added if it is new.
fn find_or_push<T: PartialEq>(list: &mut Vec<T>, value: T) -> usize {
    if let Some(position) = list.iter().position(|known| *known == value) {
        return position;
    }
    list.push(value);
    list.len() - 1
}
