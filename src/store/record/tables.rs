//! Which record goes in which sealed table, and under which id.
//!
//! To add a column: write a migration that leaves it null in the rows that exist, give the record
//! an `Option` field of the same name, and name that field below. Old seals stay valid.

use std::ops::RangeInclusive;

use super::documents::Document;
use crate::audit::{self, Cell, ChainId, SEAL_VERSION};
use crate::error::Result;
use crate::model::{
    Action, AgentResult, Declaration, Entry, Finding, Occurrence, Project, ReviewHeader, ReviewId,
    Round, Statement, Token, Tombstone,
};
use crate::store::db::{Column, ColumnType, Connection, RowReader, Storable, Value};

/// A row inside a review has the id `review_id * IDS_PER_REVIEW + position`. So one range of ids
/// holds a review's rows, or any run of them, and a write needs no id back from the database.
pub const IDS_PER_REVIEW: i64 = 1 << 24;

/// The review that a row is inside.
pub fn review_of(row_id: i64) -> ReviewId {
    ReviewId(row_id / IDS_PER_REVIEW)
}

/// Whose rows a table holds. This decides their ids, and the chain that seals them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Level {
    /// It belongs to no project.
    Root,
    Project,
    Review,
    InsideReview,
}

#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    pub level: Level,
    /// The columns that hold the record's fields.
    pub fields: &'static [Column<'static>],
}

impl Table {
    fn key_columns(&self) -> &'static [Column<'static>] {
        const ID: Column = ("id", ColumnType::Integer);
        const PROJECT_ID: Column = ("project_id", ColumnType::Integer);
        const REVIEW_ID: Column = ("review_id", ColumnType::Integer);
        match self.level {
            Level::Root | Level::Project => &[ID],
            Level::Review => &[ID, PROJECT_ID],
            Level::InsideReview => &[ID, PROJECT_ID, REVIEW_ID],
        }
    }

    /// Every column: the keys, of which `id` is the first, then the fields, then `seal_version`.
    pub fn columns(&self) -> Vec<Column<'static>> {
        [self.key_columns(), self.fields, &[("seal_version", ColumnType::Integer)]].concat()
    }

    /// The fields as a list to select, in a query in which the table has this alias.
    pub fn select_list(&self, alias: &str) -> String {
        let names: Vec<_> = qualify(alias, self.fields).into_iter().map(|(name, _)| name).collect();
        names.join(", ")
    }

    /// The ids that a chain's rows can have.
    pub fn ids(&self, chain: ChainId) -> RangeInclusive<i64> {
        match self.level {
            Level::Root => 0..=i64::MAX,
            Level::Project => chain.project.0..=chain.project.0,
            Level::Review => chain.review.0..=chain.review.0,
            Level::InsideReview => {
                let first = chain.review.0 * IDS_PER_REVIEW;
                first..=first + IDS_PER_REVIEW - 1
            }
        }
    }

    pub fn id(&self, chain: ChainId, position: usize) -> i64 {
        self.ids(chain).start() + position as i64
    }

    pub fn is_sealed_by(&self, chain: ChainId) -> bool {
        match self.level {
            Level::Root => chain == ChainId::ROOT,
            Level::Project => chain != ChainId::ROOT && !chain.is_of_review(),
            Level::Review | Level::InsideReview => chain.is_of_review(),
        }
    }
}

/// Columns as `alias."name"`.
pub fn qualify(alias: &str, columns: &[Column]) -> Vec<(String, ColumnType)> {
    let qualify = |&(name, column_type): &Column| (format!("{alias}.\"{name}\""), column_type);
    columns.iter().map(qualify).collect()
}

/// [`Connection::packed`] for names that have been put together.
pub fn packed(connection: &Connection, columns: &[(String, ColumnType)]) -> String {
    let borrowed: Vec<Column> =
        columns.iter().map(|column| (column.0.as_str(), column.1)).collect();
    connection.packed(&borrowed)
}

/// A row's values with their columns' names, as `audit` takes them.
pub fn cells<'a>(columns: &[Column<'a>], values: &'a [Value]) -> Vec<(&'a str, Cell<'a>)> {
    let mut cells = Vec::with_capacity(columns.len());
    for (&(name, _), value) in columns.iter().zip(values) {
        let cell = match value {
            Value::Integer(Some(number)) => Cell::Integer(*number),
            Value::Real(Some(number)) => Cell::Real(*number),
            Value::Text(Some(text)) => Cell::Text(text),
            Value::Bytes(Some(bytes)) => Cell::Bytes(bytes),
            _ => Cell::Null,
        };
        cells.push((name, cell));
    }
    cells
}

/// Seals the values of [`Table::columns`].
pub fn seal(salt: &str, table: &Table, values: &[Value]) -> String {
    audit::seal_row(salt, table.name, &cells(&table.columns(), values))
}

/// A type of the model that is stored as one row.
pub trait Record: Sized + Send {
    const TABLE: &'static Table;

    fn push_fields(&self, values: &mut Vec<Value>);

    /// Reads the columns of [`Table::fields`].
    fn read(row: &mut RowReader) -> Result<Self>;

    /// The values of [`Table::columns`].
    fn to_row(&self, chain: ChainId, position: usize) -> Vec<Value> {
        let table = Self::TABLE;
        let keys = [table.id(chain, position), chain.project.0, chain.review.0];
        let mut values = Vec::with_capacity(keys.len() + table.fields.len() + 1);
        values.extend(keys[..table.key_columns().len()].iter().map(Storable::to_value));
        self.push_fields(&mut values);
        values.push(SEAL_VERSION.to_value());
        values
    }
}

/// The type of a column, from a function that borrows its field.
const fn type_of<R, T: Storable>(_: fn(&R) -> &T) -> ColumnType {
    T::TYPE
}

/// Implements [`Record`], and lists the tables. Each field is a column of the same name. So is
/// each field of the inner struct that follows a semicolon.
macro_rules! records {
    ($(
        $record:ident in $table:literal at $level:ident {
            $($field:ident),+
            $(; $inner:ident: $inner_type:ident { $($inner_field:ident),+ })?
        }
    )+) => {
        $(impl Record for $record {
            const TABLE: &'static Table = &Table {
                name: $table,
                level: Level::$level,
                fields: &[
                    $((stringify!($field), type_of(|record: &$record| &record.$field)),)+
                    $($((
                        stringify!($inner_field),
                        type_of(|inner: &$inner_type| &inner.$inner_field),
                    ),)+)?
                ],
            };

            fn push_fields(&self, values: &mut Vec<Value>) {
                $(values.push(self.$field.to_value());)+
                $($(values.push(self.$inner.$inner_field.to_value());)+)?
            }

            fn read(row: &mut RowReader) -> Result<Self> {
                Ok(Self {
                    $($field: row.take()?,)+
                    $($inner: $inner_type { $($inner_field: row.take()?),+ })?
                })
            }
        })+

        /// Every sealed table, in the order in which rows are written and verified.
        pub const SEALED: &[&Table] = &[$($record::TABLE),+];
    };
}

records! {
    Token in "tokens" at Root {
        name, hash, role, project, agent, created_at, expires_at, revoked_at
    }
    Tombstone in "tombstones" at Root {
        project_id, review_id, project, review, hashes, actor, reason, at
    }
    Project in "projects" at Project { name, settings, suppressions, created_at, former_names }
    ReviewHeader in "reviews" at Review {
        name, title, url, author, state, dedup, verdict, open_findings, total_findings, documents,
        version, created_at, started_at, active_at, receipts, merge
    }
    Round in "rounds" at InsideReview {
        number, commit, plan, diff, settings, suppressions, overridden, outcome, held_back_by,
        opened_at
    }
    AgentResult in "results" at InsideReview {
        uuid, round, agent, part, format, stated_verdict, summary, error, commit, model,
        duration_ms, cost_usd, at, received_at, submitted_by, sha256, raw, verbose, superseded_by,
        retraction, warnings
    }
    Document in "documents" at InsideReview { body, inflated_size }
    Occurrence in "occurrences" at InsideReview {
        uuid, result, finding, matched_by, match_score;
        entry: Entry {
            pointer, local_id, severity, category, file, line, end_line, title, description,
            suggestion, confidence, confidence_score, scope, verify, see_verbose, extra
        }
    }
    Declaration in "declarations" at InsideReview {
        result;
        statement: Statement { pointer, reference, of_round, claim, note }
    }
    Finding in "findings" at InsideReview {
        uuid, merged_into, resembles, listed, status, dismissal, severity, category, file, lead,
        agents, first_round, last_round, opened_at, closed_at, in_diff, out_of_scope, high_risk,
        timeline
    }
    Action in "actions" at InsideReview {
        finding, triage, round, results_seen, comment, actor, at, source
    }
}
