//! The values that columns hold. Four types serve both databases.

use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnType {
    Integer,
    Real,
    Text,
    Bytes,
}

/// A column's name and type.
pub type Column<'a> = (&'a str, ColumnType);

/// A null keeps its type, as PostgreSQL needs one statement to be bound with the same types always.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
    /// Only PostgreSQL has arrays.
    Array(ColumnType, Vec<Value>),
}

impl Value {
    pub fn null(column_type: ColumnType) -> Self {
        match column_type {
            ColumnType::Integer => Self::Integer(None),
            ColumnType::Real => Self::Real(None),
            ColumnType::Text => Self::Text(None),
            ColumnType::Bytes => Self::Bytes(None),
        }
    }

    pub fn array<T: Storable>(items: &[T]) -> Self {
        Self::Array(T::TYPE, items.iter().map(T::to_value).collect())
    }

    /// Roughly the room that it takes.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(Some(text)) => text.len(),
            Self::Bytes(Some(bytes)) => bytes.len(),
            Self::Array(_, values) => values.iter().map(Self::size).sum(),
            _ => 8,
        }
    }
}

/// A Rust type that one column can hold. `record::column_types` lists them.
pub trait Storable: Sized {
    const TYPE: ColumnType;

    fn to_value(&self) -> Value;
    fn from_value(value: Value) -> Result<Self>;
}

impl<T: Storable> Storable for Option<T> {
    const TYPE: ColumnType = T::TYPE;

    fn to_value(&self) -> Value {
        match self {
            Some(value) => value.to_value(),
            None => Value::null(T::TYPE),
        }
    }

    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Integer(None) | Value::Real(None) | Value::Text(None) | Value::Bytes(None) => {
                Ok(None)
            }
            value => T::from_value(value).map(Some),
        }
    }
}
