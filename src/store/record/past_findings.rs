//! Reads single findings with their lead, without loading their reviews.

use uuid::Uuid;

use super::tables::{self, IDS_PER_REVIEW, Record};
use crate::error::Result;
use crate::model::{Cause, Finding, Occurrence, PastFinding, Position, ProjectId, Status};
use crate::store::Store;
use crate::store::db::{ColumnType, Connection, RowReader, Sql, is_among, sql};

impl Store {
    pub async fn past_finding(&self, id: Uuid) -> Result<Option<PastFinding>> {
        let connection = &mut self.database.read().await?;
        Ok(select(connection, sql(" AND f.uuid = ?").bind(&id)).await?.pop())
    }

    /// What a person wrote when they dismissed a finding, or the comment of the rule that did.
    pub async fn dismissal_comment(
        &self,
        project: &str,
        finding: &Finding,
    ) -> Result<Option<String>> {
        let last = finding.timeline.transitions.last().filter(|last| last.to == Status::Dismissed);
        match last.map(|transition| transition.cause) {
            Some(Cause::Action(action)) => {
                let select = sql(format!(
                    "SELECT a.comment FROM findings f
                     JOIN actions a ON a.id = f.review_id * {IDS_PER_REVIEW} + ? WHERE f.uuid = ?"
                ));
                let select = select.bind(&action.index()).bind(&finding.uuid);
                Ok(self
                    .database
                    .read()
                    .await?
                    .optional(select, RowReader::take::<Option<String>>)
                    .await?
                    .flatten())
            }
            Some(Cause::Rule(id)) => {
                let rules = self.project(project).await?.suppressions;
                Ok(rules.into_iter().find(|rule| rule.id == id).and_then(|rule| rule.comment))
            }
            _ => Ok(None),
        }
    }
}

pub async fn by_id(
    connection: &mut Connection,
    project: ProjectId,
    ids: &[i64],
) -> Result<Vec<PastFinding>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    // Adding 0 keeps the planner from reading all of the project's.
    let condition = sql(" AND f.project_id + 0 = ? AND f.listed = 1").bind(&project);
    let condition = condition.append(is_among(connection, "f.id", ids));
    select(connection, condition).await
}

/// The latest come first.
async fn select(connection: &mut Connection, condition: Sql) -> Result<Vec<PastFinding>> {
    let with_ids = select_with_ids(connection, condition).await?;
    Ok(with_ids.into_iter().map(|(_, past)| past).collect())
}

/// Each comes with the id of its row.
pub async fn select_with_ids(
    connection: &mut Connection,
    condition: Sql,
) -> Result<Vec<(i64, PastFinding)>> {
    // These are subqueries, as for a join PostgreSQL would read every review.
    let mut columns = vec![
        ("f.id".to_owned(), ColumnType::Integer),
        ("(SELECT name FROM projects WHERE id = f.project_id)".to_owned(), ColumnType::Text),
        ("(SELECT name FROM reviews WHERE id = f.review_id)".to_owned(), ColumnType::Text),
        ("(SELECT state FROM reviews WHERE id = f.review_id)".to_owned(), ColumnType::Text),
    ];
    columns.extend(tables::qualify("f", Finding::TABLE.fields));
    columns.extend(tables::qualify("o", Occurrence::TABLE.fields));
    let list = tables::packed(connection, &columns);
    let select = sql(format!(
        "SELECT {list} FROM findings f
         JOIN occurrences o ON o.id = f.review_id * {IDS_PER_REVIEW} + f.lead WHERE TRUE"
    ));
    let read = |row: &mut RowReader| {
        let id = row.unpack()?.take()?;
        let past = PastFinding {
            project: row.take()?,
            review: row.take()?,
            review_state: row.take()?,
            finding: Finding::read(row)?,
            lead: Occurrence::read(row)?.entry,
        };
        Ok((id, past))
    };
    connection.all(select.append(condition).push(" ORDER BY f.id DESC"), read).await
}
