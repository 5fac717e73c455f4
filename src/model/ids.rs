//! A type for each kind of id, so that one kind cannot be used to look up another.
//!
//! These ids are internal. Clients name projects and reviews by name, rounds by number, and
//! everything else by UUID.

use serde::{Deserialize, Serialize};

/// The id of a record within one review: its position among those of its kind, counted from 0.
///
/// Records are only ever appended, so a position never changes, and a lower one is older.
pub trait Position: Copy + Ord + From<usize> + Into<usize> {
    fn index(self) -> usize {
        self.into()
    }
}

macro_rules! positions {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(u32);

        impl Position for $name {}

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index as u32)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> usize {
                id.0 as usize
            }
        }
    )+};
}

positions! {
    /// This is not the round's number, as rounds can be opened in any order.
    RoundId,
    ResultId,
    /// Names a result's raw body or verbose Markdown, or the text of a diff.
    DocumentId,
    OccurrenceId,
    DeclarationId,
    FindingId,
    ActionId,
}

macro_rules! row_ids {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl $name {
            /// No row has this id, as ids are counted from 1.
            pub const NONE: Self = Self(0);
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }
    )+};
}

row_ids! {
    ProjectId,
    ReviewId,
    /// An event's place among all events of the database.
    EventId,
}
