//! The domain's types. They hold data and answer lookups, and know no rule.

mod action;
pub mod address;
mod code;
mod diff;
mod diff_lines;
mod event;
mod finding;
mod ids;
mod limits;
mod memory;
mod merge;
pub mod names;
mod occurrences;
pub mod path;
mod path_index;
mod project;
mod records;
mod renames;
mod result;
mod review;
mod round;
pub mod time;
mod token;
mod tombstone;
mod warning;
mod webhook;
pub mod words;
pub mod zone;

pub use self::action::{Action, Recall, Triage};
pub use self::code::{CodeComparison, CodeVersions};
pub use self::diff::{Diff, DiffFile};
pub use self::diff_lines::{DiffLines, FileLines, HunkLines};
pub use self::event::{EventType, NewEvent, Note};
pub use self::finding::{Cause, Finding, Step, Timeline, Transition};
pub use self::ids::{
    ActionId, DeclarationId, DocumentId, EventId, FindingId, OccurrenceId, Position, ProjectId,
    ResultId, ReviewId, RoundId,
};
pub use self::limits::Limits;
pub use self::memory::{FileHistory, Memory, PastFinding, RememberedReport};
pub use self::merge::{MergeOverride, MergeRecord};
pub use self::occurrences::{Member, Occurrences};
pub use self::path_index::PathIndex;
pub use self::project::{Project, Settings, Suppression};
pub use self::records::{RecordChange, Records};
pub use self::renames::Renames;
pub use self::result::{
    AgentResult, Declaration, Entry, Occurrence, Retraction, Reviewer, Statement, Warning,
    finding_key,
};
pub use self::review::{RequestReceipt, Review, ReviewHeader, ReviewKey};
pub use self::round::{Outcome, Override, Plan, Reason, Round};
pub use self::time::Time;
pub use self::token::Token;
pub use self::tombstone::Tombstone;
pub use self::warning::WarningCode;
pub use self::webhook::{
    Delivery, Notice, NoticedFinding, Subscription, Webhook, WebhookFormat, WebhookType,
};
pub use self::words::{
    Change, Claim, Confidence, Dedup, Dismissal, Format, GateOn, MatchedBy, Mode, ReasonCode,
    ReviewState, Role, Severity, Status, Validation, Verdict, Word,
};
