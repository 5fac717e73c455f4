//! Where a finding sorted before a write moved it. A cursor from before that write still finds it
//! there. Only cursors in use need these rows, so they are neither copied nor rebuilt.

use crate::audit::ChainId;
use crate::model::{EventId, Finding, Position, Review, Severity, Time};
use crate::store::db::{self, Column, ColumnType, Connection, Sql, Storable, Value};
use crate::store::record::tables::Record;

const COLUMNS: &[Column] = &[
    ("event_id", ColumnType::Integer),
    ("finding_id", ColumnType::Integer),
    ("severity", ColumnType::Integer),
    ("opened_at", ColumnType::Integer),
];

pub struct FormerPlace {
    finding_row_id: i64,
    severity: Severity,
    opened_at: Time,
}

impl FormerPlace {
    pub fn to_row(&self, event: EventId) -> Vec<Value> {
        vec![
            event.to_value(),
            self.finding_row_id.to_value(),
            self.severity.to_value(),
            self.opened_at.to_value(),
        ]
    }
}

pub fn of_change(chain: ChainId, before: &Review, after: &Review) -> Vec<FormerPlace> {
    let mut places = Vec::new();
    for change in after.findings.changes_since(&before.findings) {
        let Some(&Finding { severity, opened_at, .. }) = change.before else { continue };
        if severity != change.after.severity || opened_at != change.after.opened_at {
            let finding_row_id = Finding::TABLE.id(chain, change.id.index());
            places.push(FormerPlace { finding_row_id, severity, opened_at });
        }
    }
    places
}

pub fn insert_statements(connection: &Connection, rows: Vec<Vec<Value>>) -> Vec<Sql> {
    db::insert_statements(connection, "former_places", COLUMNS, rows, "")
}

pub fn delete_review(chain: ChainId) -> Sql {
    let delete = "DELETE FROM former_places
        WHERE event_id IN (SELECT id FROM events WHERE review_id = ? AND project_id = ?)";
    db::sql(delete).bind(&chain.review).bind(&chain.project)
}
