//! Rust values as column values. Four kinds serve both databases, and a NULL keeps its kind, as PostgreSQL needs.

use uuid::Uuid;

use crate::error::{Error, Result};
use crate::model::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Int,
    Real,
    Text,
    Bytes,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Int(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
    /// PostgreSQL only.
    Array(Kind, Vec<Value>),
}

impl Value {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(Some(text)) => text.len(),
            Self::Bytes(Some(bytes)) => bytes.len(),
            Self::Array(_, values) => values.iter().map(Self::bytes).sum(),
            _ => 8,
        }
    }
}

pub trait Column: Sized {
    const KIND: Kind;

    fn to_value(&self) -> Value;
    fn from_value(value: Value) -> Result<Self>;
}

impl<T: Column> Column for Option<T> {
    const KIND: Kind = T::KIND;

    fn to_value(&self) -> Value {
        match (self, T::KIND) {
            (Some(value), _) => value.to_value(),
            (None, Kind::Int) => Value::Int(None),
            (None, Kind::Real) => Value::Real(None),
            (None, Kind::Text) => Value::Text(None),
            (None, Kind::Bytes) => Value::Bytes(None),
        }
    }

    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Int(None) | Value::Real(None) | Value::Text(None) | Value::Bytes(None) => {
                Ok(None)
            }
            value => T::from_value(value).map(Some),
        }
    }
}

/// `$write` makes the stored value, and `$read` gives an `Option` of ours.
macro_rules! columns {
    ($($($type:ty),+ => $kind:ident, |$ours:ident| $write:expr, |$stored:ident| $read:expr;)+) => {$($(
        impl Column for $type {
            const KIND: Kind = Kind::$kind;

            fn to_value(&self) -> Value {
                let $ours = self;
                Value::$kind(Some($write))
            }

            fn from_value(value: Value) -> Result<Self> {
                let read = if let Value::$kind(Some($stored)) = value { $read } else { None };
                read.ok_or_else(|| Error::internal(concat!("a stored value is no ", stringify!($type))))
            }
        }
    )+)+};
}

columns! {
    i64 => Int, |ours| *ours, |stored| Some(stored);
    u32, u64, usize => Int, |ours| *ours as i64, |stored| stored.try_into().ok();
    bool => Int, |ours| i64::from(*ours), |stored| Some(stored != 0);
    Time => Int, |ours| ours.timestamp_micros(), |stored| Time::from_timestamp_micros(stored);
    Severity => Int, |ours| *ours as i64, |stored| Severity::ALL.get(stored as usize).copied();
    // SQLite keeps no sign on a zero, and a row must read back as it was sealed.
    f64 => Real, |ours| *ours + 0.0, |stored| Some(stored);
    String => Text, |ours| ours.clone(), |stored| Some(stored);
    Vec<u8> => Bytes, |ours| ours.clone(), |stored| Some(stored);
    Uuid => Text, |ours| ours.to_string(), |stored| stored.parse().ok();
    Verdict, Status, Dismissal, Claim, MatchedBy, Confidence, Format, Dedup, ReviewState, Role
        => Text, |ours| ours.as_str().to_owned(), |stored| Word::parse(&stored).ok();
    Settings, Vec<Suppression>, Plan, Diff, Override, Outcome, Vec<Warning>, Vec<String>, Timeline, Triage,
    serde_json::Map<String, serde_json::Value>, crate::audit::Note, crate::audit::Body
        => Text, |ours| serde_json::to_string(ours).expect("records have text keys"), |stored| serde_json::from_str(&stored).ok();
}
