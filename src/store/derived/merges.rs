//! The table `merges`, by which reviews are filtered and counted for how they were merged.

use super::row_updates::Rows;
use crate::audit::ChainId;
use crate::error::Result;
use crate::model::{Review, ReviewKey};
use crate::store::db::{Column, ColumnType, Connection, RowReader, Storable, sql};
use crate::store::record::load;

pub const COLUMNS: &[Column] = &[
    ("id", ColumnType::Integer),
    ("project_id", ColumnType::Integer),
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
        chain.project.to_value(),
        merge.at.to_value(),
        merge.verdict.to_value(),
        merge.overridden.is_some().to_value(),
        merge.passed_the_gate().to_value(),
        merge.gravest_open().to_value(),
        merge.to_value(),
    ];
    Rows::from([(chain.review.0, row)])
}

/// Auditors get their answers from this table, so it is checked although it is not sealed.
pub async fn find_wrong_row(connection: &mut Connection) -> Result<Option<ReviewKey>> {
    let select = sql("
        SELECT p.id, r.id, p.name, r.name
        FROM reviews r JOIN projects p ON p.id = r.project_id LEFT JOIN merges m ON m.id = r.id
        WHERE (r.state = 'merged' OR r.\"merge\" IS NOT NULL OR m.id IS NOT NULL)
            AND r.id NOT IN (SELECT id FROM outdated_reviews)");
    let read = |row: &mut RowReader| {
        let chain = ChainId { project: row.take()?, review: row.take()? };
        Ok((chain, ReviewKey { project: row.take()?, review: row.take()? }))
    };
    let columns = &COLUMNS[1..];
    let names: Vec<_> = columns.iter().map(|&(name, _)| name).collect();
    for (chain, key) in connection.all(select, read).await? {
        let select = sql(format!("SELECT {} FROM merges WHERE id = ?", names.join(", ")));
        let read = |row: &mut RowReader| row.values(columns);
        let stored = connection.all(select.bind(&chain.review), read).await?;
        let review = load::review(connection, &key.project, chain).await?;
        if !rows(chain, &review).into_values().eq(stored) {
            return Ok(Some(key));
        }
    }
    Ok(None)
}
