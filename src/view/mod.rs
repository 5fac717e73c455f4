//! What the API serves, built from a review. Exports and the dashboard read the same values.

mod caller;
mod event;
mod finding;
mod history;
mod memory;
mod problem;
mod project;
mod result;
mod review;
mod round;
mod round_finding;
mod webhook;

pub use self::caller::CallerView;
pub use self::event::EventView;
pub use self::finding::{FindingDetail, FindingView, place};
pub use self::history::{HistoryEntry, HistoryType};
pub use self::memory::{MemoryView, Precedent, SimilarFinding};
pub use self::problem::Problem;
pub use self::project::ProjectView;
pub use self::result::{OccurrenceView, ResultSummary, ResultView, Submitted};
pub use self::review::{MergeView, ReviewView};
pub use self::round::{OverrideView, RoundSummary, RoundView};
pub use self::round_finding::{Progress, RoundFinding, findings_after, findings_in};
pub use self::webhook::{FailedDelivery, WebhookView};
