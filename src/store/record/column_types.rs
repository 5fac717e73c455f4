//! How each type of the model is stored in a column.

use std::sync::Arc;

use arcstr::ArcStr;
use serde_json::Map;
use uuid::Uuid;

use crate::audit::Body;
use crate::error::{Error, Result};
use crate::model::{
    Claim, Confidence, Dedup, Diff, Dismissal, DocumentId, EventId, FindingId, Format, MatchedBy,
    Memory, MergeRecord, Note, Notice, OccurrenceId, Outcome, Override, Plan, Position, ProjectId,
    RequestReceipt, ResultId, Retraction, ReviewId, ReviewState, Role, Settings, Severity, Status,
    Subscription, Suppression, Time, Timeline, Triage, Verdict, Warning, Word,
};
use crate::store::db::{ColumnType, Storable, Value};

/// Implements [`Storable`] for some types. `write` makes the stored value, and `read` gives `None`
/// for a stored value that is not valid.
macro_rules! stored_as {
    (
        $column_type:ident for $($type:ty),+;
        write: |$ours:ident| $write:expr,
        read: |$stored:ident| $read:expr $(,)?
    ) => {$(
        impl Storable for $type {
            const TYPE: ColumnType = ColumnType::$column_type;

            fn to_value(&self) -> Value {
                let $ours = self;
                Value::$column_type(Some($write))
            }

            fn from_value(value: Value) -> Result<Self> {
                let read = match value {
                    Value::$column_type(Some($stored)) => $read,
                    _ => None,
                };
                let invalid = concat!("a stored value is no ", stringify!($type));
                read.ok_or_else(|| Error::internal(invalid))
            }
        }
    )+};
}

stored_as! {
    Integer for i64;
    write: |number| *number,
    read: |stored| Some(stored),
}

stored_as! {
    Integer for u32, u64, usize;
    write: |number| *number as i64,
    read: |stored| stored.try_into().ok(),
}

stored_as! {
    Integer for bool;
    write: |flag| i64::from(*flag),
    read: |stored| Some(stored != 0),
}

stored_as! {
    Integer for ProjectId, ReviewId, EventId;
    write: |id| id.0,
    read: |stored| Some(Self(stored)),
}

stored_as! {
    Integer for ResultId, DocumentId, OccurrenceId, FindingId;
    write: |id| id.index() as i64,
    read: |stored| u32::try_from(stored).ok().map(|index| Self::from(index as usize)),
}

stored_as! {
    Integer for Time;
    write: |time| time.timestamp_micros(),
    read: |stored| Time::from_timestamp_micros(stored),
}

// A severity is stored as its rank, so that SQL can sort by it.
stored_as! {
    Integer for Severity;
    write: |severity| *severity as i64,
    read: |stored| Severity::ALL.get(stored as usize).copied(),
}

// Adding zero drops the sign of a zero, as SQLite would. A row must read back as it was sealed.
stored_as! {
    Real for f64;
    write: |number| *number + 0.0,
    read: |stored| Some(stored),
}

stored_as! {
    Bytes for Vec<u8>;
    write: |bytes| bytes.clone(),
    read: |stored| Some(stored),
}

stored_as! {
    Text for String;
    write: |text| text.clone(),
    read: |stored| Some(stored),
}

stored_as! {
    Text for ArcStr;
    write: |text| text.to_string(),
    read: |stored| Some(stored.into()),
}

stored_as! {
    Text for Uuid;
    write: |uuid| uuid.to_string(),
    read: |stored| stored.parse().ok(),
}

stored_as! {
    Text for Verdict, Status, Dismissal, Claim, MatchedBy, Confidence, Format, Dedup, ReviewState,
        Role;
    write: |word| word.as_str().to_owned(),
    read: |stored| Word::parse(&stored).ok(),
}

stored_as! {
    Text for Settings, Vec<Suppression>, Plan, Diff, Override, Outcome, Vec<Warning>, Vec<String>,
        Timeline, Triage, Arc<Map<String, serde_json::Value>>, Note, Body, Retraction, Vec<FindingId>,
        Vec<RequestReceipt>, MergeRecord, Memory, Subscription, Notice;
    write: |record| serde_json::to_string(record).expect("records have text keys"),
    read: |stored| serde_json::from_str(&stored).ok(),
}
