//! A row of either database, read from left to right.
//!
//! sqlx copies each SQLite value by itself, which costs more than the query does. So a wide row has its integers and
//! texts packed into one value, between bytes that UTF-8 never uses.

use sqlx::Row as _;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;

use super::column::{Column, Kind, Value};
use crate::error::{Error, Result};

const SEPARATOR: u8 = 0xff;
const NULL: u8 = 0xfe;

pub enum Native {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

pub struct Row {
    native: Native,
    at: usize,
    /// The packed values, and where the next one starts.
    packed: Option<(Vec<u8>, usize)>,
}

fn is_packed(kind: Kind) -> bool {
    matches!(kind, Kind::Int | Kind::Text)
}

pub fn listed(columns: &[(String, Kind)]) -> String {
    columns.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
}

/// For SQLite. Text would round reals and cannot hold bytes, so those follow as they are.
pub fn packed(columns: &[(String, Kind)]) -> String {
    let (mut inside, mut apart) = (String::new(), String::new());
    for (name, kind) in columns {
        match is_packed(*kind) {
            true => inside.extend([", ifnull(", name, &format!(", x'{NULL:x}')")]),
            false => apart.extend([", ", name]),
        }
    }
    // The empty first value is for tables that have nothing to pack.
    format!("CAST(concat_ws(x'{SEPARATOR:x}', ''{inside}) AS BLOB){apart}")
}

impl Row {
    pub fn new(native: Native) -> Self {
        Self { native, at: 0, packed: None }
    }

    /// Call this first on a row that was selected with `Connection::packed`.
    pub fn unpack(&mut self) -> Result<&mut Self> {
        if let Native::Sqlite(_) = self.native {
            self.packed = Some((self.take()?, 1));
        }
        Ok(self)
    }

    pub fn value(&mut self, kind: Kind) -> Result<Value> {
        if let Some((packed, start)) = self.packed.as_mut().filter(|_| is_packed(kind)) {
            let rest =
                packed.get(*start..).ok_or_else(|| Error::internal("a row has too few values"))?;
            let piece = &rest[..memchr::memchr(SEPARATOR, rest).unwrap_or(rest.len())];
            *start += piece.len() + 1;
            let text = (piece != [NULL])
                .then(|| str::from_utf8(piece))
                .transpose()
                .map_err(Error::internal)?;
            return Ok(match kind {
                Kind::Int => Value::Int(text.map(str::parse).transpose().map_err(Error::internal)?),
                _ => Value::Text(text.map(str::to_owned)),
            });
        }
        let at = self.at;
        self.at += 1;
        macro_rules! read {
            ($row:expr) => {
                match kind {
                    Kind::Int => Value::Int($row.try_get(at)?),
                    Kind::Real => Value::Real($row.try_get(at)?),
                    Kind::Text => Value::Text($row.try_get(at)?),
                    Kind::Bytes => Value::Bytes($row.try_get(at)?),
                }
            };
        }
        Ok(match &self.native {
            Native::Sqlite(row) => read!(row),
            Native::Postgres(row) => read!(row),
        })
    }

    pub fn take<T: Column>(&mut self) -> Result<T> {
        T::from_value(self.value(T::KIND)?)
    }
}
