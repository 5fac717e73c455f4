//! One problem in a review, and its history.

use serde::{Deserialize, Serialize, Serializer};
use uuid::Uuid;

use super::{
    ActionId, Change, DeclarationId, Dismissal, FindingId, OccurrenceId, Severity, Status, Time,
};

/// Apart from the first three, every field is what `lifecycle` decided, as of the highest round.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub uuid: Uuid,
    pub merged_into: Option<FindingId>,
    /// The dismissed finding that this one was like when it was opened, but not surely the same as.
    pub resembles: Option<FindingId>,
    /// False once it is merged away, or rests only on superseded or retracted results.
    pub listed: bool,
    pub status: Status,
    pub dismissal: Option<Dismissal>,
    pub severity: Severity,
    /// In lower case, for filters.
    pub category: String,
    /// The file's latest name, after any renames.
    pub file: String,
    /// The occurrence whose words stand for the finding.
    pub lead: OccurrenceId,
    pub agents: Vec<String>,
    pub first_round: u32,
    /// The last round in which it was reported.
    pub last_round: u32,
    pub opened_at: Time,
    pub closed_at: Option<Time>,
    /// `None` where the review has no diff.
    pub in_diff: Option<bool>,
    pub out_of_scope: bool,
    pub high_risk: bool,
    pub timeline: Timeline,
}

impl Finding {
    /// A new finding, whose other fields `lifecycle` has yet to fill in.
    pub fn unsettled(uuid: Uuid, lead: OccurrenceId) -> Self {
        Self {
            uuid,
            merged_into: None,
            resembles: None,
            listed: false,
            status: Status::Absent,
            dismissal: None,
            severity: Severity::Info,
            category: String::new(),
            file: String::new(),
            lead,
            agents: Vec::new(),
            first_round: 0,
            last_round: 0,
            opened_at: Time::default(),
            closed_at: None,
            in_diff: None,
            out_of_scope: false,
            high_risk: false,
            timeline: Timeline::default(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// One for each round in which something happened to the finding. A round that only reported it
    /// again needs none, as its occurrences tell that. 0.1.0 kept those too.
    pub steps: Vec<Step>,
    /// Every change of status, oldest first.
    #[serde(rename = "moves")]
    pub transitions: Vec<Transition>,
    /// The declarations that name the finding.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declarations: Vec<DeclarationId>,
    /// Its occurrences that still count, though their results have been superseded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept_reports: Vec<OccurrenceId>,
}

impl Timeline {
    /// The last step up to the end of a round, which tells the finding's status and severity then.
    /// `None` before it was first reported.
    pub fn last_step_until(&self, round: u32) -> Option<Step> {
        let count = self.steps.partition_point(|step| step.round <= round);
        self.steps[..count].last().copied()
    }

    /// The changes of status up to the end of a round.
    pub fn transitions_until(&self, round: u32) -> &[Transition] {
        let count = self.transitions.partition_point(|transition| transition.round <= round);
        &self.transitions[..count]
    }

    /// When the finding last stopped being open, if it was closed at the end of a round.
    pub fn closed_at(&self, round: u32) -> Option<Time> {
        let mut closed_at = None;
        for transition in self.transitions_until(round).iter().rev() {
            if transition.to == Status::Open {
                break;
            }
            closed_at = Some(transition.at);
        }
        closed_at
    }
}

/// How a finding stood at the end of one round.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Step {
    pub round: u32,
    pub change: Change,
    pub severity: Severity,
    pub lead: OccurrenceId,
}

/// It is written as a list, which takes a third of the room. serde also reads the objects of 0.1.0.
impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.round, self.change, self.severity, self.lead).serialize(serializer)
    }
}

/// One change of a finding's status.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Transition {
    #[serde(with = "chrono::serde::ts_microseconds")]
    pub at: Time,
    pub round: u32,
    pub to: Status,
    pub cause: Cause,
    #[serde(default)]
    pub dismissal: Option<Dismissal>,
}

/// It is written as a list, as a [`Step`] is.
impl Serialize for Transition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { at, round, to, cause, dismissal } = self;
        let at = at.timestamp_micros();
        match dismissal {
            Some(dismissal) => (at, round, to, cause, dismissal).serialize(serializer),
            None => (at, round, to, cause).serialize(serializer),
        }
    }
}

/// Why a finding's status changed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Report,
    Declaration(DeclarationId),
    /// Its agents reviewed again, and did not repeat it.
    Silence,
    Action(ActionId),
    /// The suppression rule with this id covers it.
    Rule(Uuid),
    RuleEnded,
    /// The code is again that of the round with this number, in which the finding was open.
    SameCodeAs(u32),
}
