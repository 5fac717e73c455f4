//! Which record goes in which table.
//!
//! A row's seal covers its columns in this order, so a column that is added later must leave old seals valid.

use super::column::{Column, Kind, Value};
use super::row::Row;
use crate::analytics::Digest;
use crate::error::Result;
use crate::model::*;

/// How many rows of one kind a review has room for.
pub const SPAN: i64 = 1 << 24;

/// Names a hash chain, and whatever it guards. Both are 0 for tokens, and `review` is 0 for a project.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Owner {
    pub project: i64,
    pub review: i64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keyed {
    Token,
    Project,
    Review,
    InReview,
}

#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    pub keyed: Keyed,
    pub fields: &'static [(&'static str, Kind)],
}

impl Table {
    fn key_names(&self) -> &'static [&'static str] {
        let count = match self.keyed {
            Keyed::Token | Keyed::Project => 1,
            Keyed::Review => 2,
            Keyed::InReview => 3,
        };
        &["id", "project_id", "review_id"][..count]
    }

    /// The keys, then the fields.
    pub fn columns(&self) -> Vec<(&'static str, Kind)> {
        self.key_names()
            .iter()
            .map(|&name| (name, Kind::Int))
            .chain(self.fields.iter().copied())
            .collect()
    }

    /// The fields, in a query in which the table has this alias.
    pub fn fields_of(&self, alias: &str) -> Vec<(String, Kind)> {
        self.fields.iter().map(|&(name, kind)| (format!("{alias}.\"{name}\""), kind)).collect()
    }

    /// The same, as a list to select.
    pub fn select(&self, alias: &str) -> String {
        super::row::listed(&self.fields_of(alias))
    }

    /// The first and last id that an owner's rows can have.
    pub fn ids(&self, owner: Owner) -> (i64, i64) {
        match self.keyed {
            Keyed::Token => (0, i64::MAX),
            Keyed::Project => (owner.project, owner.project),
            Keyed::Review => (owner.review, owner.review),
            Keyed::InReview => (owner.review * SPAN, owner.review * SPAN + SPAN - 1),
        }
    }

    pub fn id(&self, owner: Owner, seq: Seq) -> i64 {
        self.ids(owner).0 + seq as i64
    }

    pub fn belongs_to(&self, owner: Owner) -> bool {
        match self.keyed {
            Keyed::Token => owner.project == 0,
            Keyed::Project => owner.project != 0 && owner.review == 0,
            Keyed::Review | Keyed::InReview => owner.review != 0,
        }
    }
}

pub trait Record: Sized + Send {
    const TABLE: &'static Table;

    fn push_fields(&self, values: &mut Vec<Value>);
    fn read(row: &mut Row) -> Result<Self>;

    fn to_row(&self, owner: Owner, seq: Seq) -> Vec<Value> {
        let keys = [Self::TABLE.id(owner, seq), owner.project, owner.review];
        let mut values = Vec::with_capacity(keys.len() + Self::TABLE.fields.len());
        values.extend(keys[..Self::TABLE.key_names().len()].iter().map(Column::to_value));
        self.push_fields(&mut values);
        values
    }
}

/// A raw body or a verbose text.
#[derive(Clone, PartialEq)]
pub struct Document {
    pub body: Vec<u8>,
}

const fn kind_of<R, T: Column>(_: fn(&R) -> &T) -> Kind {
    T::KIND
}

/// Each field is a column of the same name, and so is each field of an inner record.
macro_rules! records {
    ($($record:ident in $table:literal by $keyed:ident { $($field:ident)+ $(; $inner:ident: $part:ident { $($leaf:ident)+ })? })+) => {
        $(impl Record for $record {
            const TABLE: &'static Table = &Table {
                name: $table,
                keyed: Keyed::$keyed,
                fields: &[
                    $((stringify!($field), kind_of(|record: &$record| &record.$field)),)+
                    $($((stringify!($leaf), kind_of(|part: &$part| &part.$leaf)),)+)?
                ],
            };

            fn push_fields(&self, values: &mut Vec<Value>) {
                $(values.push(self.$field.to_value());)+
                $($(values.push(self.$inner.$leaf.to_value());)+)?
            }

            fn read(row: &mut Row) -> Result<Self> {
                Ok(Self { $($field: row.take()?,)+ $($inner: $part { $($leaf: row.take()?),+ })? })
            }
        })+

        /// Every table that the audit log seals, in the order in which rows are written and verified.
        pub const SEALED: &[&Table] = &[$($record::TABLE),+];
    };
}

records! {
    Token in "tokens" by Token { name hash role project agent created_at expires_at revoked_at }
    Project in "projects" by Project { name settings suppressions created_at }
    Review in "reviews" by Review {
        name title url author state dedup verdict open_findings total_findings documents version created_at started_at
        active_at
    }
    Round in "rounds" by InReview { number commit plan diff settings suppressions overridden outcome opened_at }
    AgentResult in "results" by InReview {
        uuid round agent format stated_verdict summary error commit model duration_ms cost_usd at received_at
        submitted_by sha256 raw verbose superseded_by warnings
    }
    Document in "documents" by InReview { body }
    Occurrence in "occurrences" by InReview {
        uuid result finding matched_by match_score;
        entry: Entry {
            pointer local_id severity category file line end_line title description suggestion confidence
            confidence_score scope verify see_verbose extra
        }
    }
    Declaration in "declarations" by InReview { result; statement: Statement { pointer reference of_round claim note } }
    Finding in "findings" by InReview {
        uuid merged_into listed status dismissal severity category file lead agents first_round last_round opened_at
        closed_at in_diff out_of_scope high_risk timeline
    }
    Action in "actions" by InReview { finding triage round results_seen comment actor at }
    Digest in "digests" by InReview { body }
}

pub type Columns = &'static [(&'static str, Kind)];

pub const EVENTS: Columns = &[
    ("id", Kind::Int),
    ("project_id", Kind::Int),
    ("review_id", Kind::Int),
    ("prev_hash", Kind::Text),
    ("hash", Kind::Text),
    ("note", Kind::Text),
    ("body", Kind::Text),
];
pub const CHAINS: Columns = &[
    ("review_id", Kind::Int),
    ("project_id", Kind::Int),
    ("salt", Kind::Text),
    ("length", Kind::Int),
    ("head", Kind::Text),
];
pub const FORMER_PLACES: Columns = &[
    ("event_id", Kind::Int),
    ("finding_id", Kind::Int),
    ("severity", Kind::Int),
    ("opened_at", Kind::Int),
];
