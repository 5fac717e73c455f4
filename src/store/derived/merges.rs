//! The table `merges`, by which reviews are filtered and counted for how they were merged.

use super::row_updates::Rows;
use crate::audit::ChainId;
use crate::model::Review;
use crate::store::db::{Column, ColumnType, Storable};

pub const COLUMNS: &[Column] = &[
    ("id", ColumnType::Integer),
    ("merged_at", ColumnType::Integer),
    ("verdict", ColumnType::Text),
    ("overridden", ColumnType::Integer),
    ("passed_the_gate", ColumnType::Integer),
    ("gravest_open", ColumnType::Integer),
    ("record", ColumnType::Text),
];

pub fn rows(chain: ChainId, review: &Review) -> Rows {
    let Some(merge) = &review.header.merge else { return Rows::new() };
    let row = vec![
        merge.at.to_value(),
        merge.verdict.to_value(),
        merge.overridden.is_some().to_value(),
        merge.passed_the_gate().to_value(),
        merge.gravest_open().to_value(),
        merge.to_value(),
    ];
    Rows::from([(chain.review.0, row)])
}
