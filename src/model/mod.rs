//! The words of the domain, as types.

pub mod diff;
pub mod finding;
pub mod limits;
pub mod names;
pub mod path;
pub mod project;
pub mod result;
pub mod review;
pub mod time;
pub mod token;
pub mod warning;
pub mod words;

pub use diff::{Diff, DiffFile};
pub use finding::{Action, Cause, Finding, Move, Step, Timeline, Triage};
pub use limits::Limits;
pub use project::{Project, Settings, Suppression};
pub use result::{AgentResult, Declaration, Entry, Occurrence, Statement, Warning};
pub use review::{Outcome, Override, Plan, Reason, Review, ReviewKey, Round};
pub use time::Time;
pub use token::{Caller, Token};
pub use warning::WarningCode;
pub use words::*;

/// A record's position among those of its kind in one review. Records refer to each other by it.
pub type Seq = usize;
