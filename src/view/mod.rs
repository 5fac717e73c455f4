//! What the API serves, built from a ledger. Exports and the dashboard read the same values.

mod finding;
mod history;
mod result;
mod review;
mod round;

pub use self::finding::{FindingDetail, FindingView, place};
pub use self::history::HistoryEntry;
pub use self::result::{OccurrenceView, ResultSummary, ResultView, Submitted};
pub use self::review::{EventView, ProjectView, ReviewView, RoundSummary};
pub use self::round::{RoundFinding, RoundView, findings_in};
