//! Reads what a project's other reviews found in some files.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use uuid::Uuid;

use super::file_index::{self, Key, Partition};
use super::{memories, renames};
use crate::error::Result;
use crate::model::path::same_file;
use crate::model::{
    Cause, Entry, FileHistory, Finding, Occurrence, PastFinding, Position, ProjectId, ReviewKey,
    Status,
};
use crate::store::Store;
use crate::store::db::{ColumnType, Connection, RowReader, Sql, is_among, sql};
use crate::store::record::load::{self, StoredReview};
use crate::store::record::projects;
use crate::store::record::tables::{self, IDS_PER_REVIEW, Record};

/// How many findings and memories are read for one brief. These are the latest.
const MAX_READ_FOR_BRIEF: usize = 1_500;

impl Store {
    /// Findings of earlier reviews in a file, among which are those that are like the `reports`.
    pub async fn earlier_findings(
        &self,
        key: &ReviewKey,
        file: &str,
        reports: &[&Entry],
    ) -> Result<Vec<PastFinding>> {
        let connection = &mut self.database.read().await?;
        let Some(chain) =
            load::locate(connection, &[key]).await?.remove(key).and_then(|it| it.chain)
        else {
            return Ok(Vec::new());
        };
        let project = chain.id.project;
        let names =
            renames::names_of(connection, project, [file]).await?.remove(file).unwrap_or_default();
        let mut keys = BTreeSet::new();
        for name in &names {
            keys.extend(reports.iter().flat_map(|entry| Key::of_finding(name, entry)));
        }
        let first_own = *Finding::TABLE.ids(chain.id).start();
        let found = file_index::look_up(connection, project, &keys, first_own).await?;
        let ids: Vec<_> = found.into_values().flatten().collect();
        let mut findings = by_id(connection, project, &ids).await?;
        findings.retain(|past| is_named(&names, &past.finding.file));
        Ok(findings)
    }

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

    /// The history of each file that has any, apart from what one review holds.
    pub async fn file_histories(
        &self,
        project: &str,
        files: &[String],
        left_out: Option<&StoredReview>,
    ) -> Result<Vec<FileHistory>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let connection = &mut self.database.read().await?;
        let project = projects::id_of(connection, project).await?;
        let names =
            renames::names_of(connection, project, files.iter().map(String::as_str)).await?;
        let left_out = left_out.map(StoredReview::finding_ids);
        let mut latest_in = async |partition| {
            let keys = names.values().flatten().map(|name| Key::of_file(partition, name)).collect();
            latest_ids(connection, project, &keys, left_out.as_ref()).await
        };
        let finding_ids =
            [latest_in(Partition::All).await?, latest_in(Partition::MergedWhileOpen).await?]
                .concat();
        let memory_ids = latest_in(Partition::Remembered).await?;

        let file_of = |path: &str| {
            let found = names.iter().find(|(_, names)| is_named(names, path));
            found.map(|(&file, _)| file.to_owned())
        };
        let mut histories: BTreeMap<String, FileHistory> = BTreeMap::new();
        for past in by_id(connection, project, &finding_ids).await? {
            if let Some(file) = file_of(&past.finding.file) {
                histories.entry(file).or_default().findings.push(past);
            }
        }
        for (_, memory) in memories::by_id(connection, project, &memory_ids).await? {
            if let Some(file) = file_of(&memory.file) {
                histories.entry(file).or_default().memories.push(memory);
            }
        }
        Ok(histories.into_values().collect())
    }
}

async fn latest_ids(
    connection: &mut Connection,
    project: ProjectId,
    keys: &BTreeSet<Key>,
    left_out: Option<&RangeInclusive<i64>>,
) -> Result<Vec<i64>> {
    let latest = file_index::look_up(connection, project, keys, i64::MAX).await?;
    let mut ids: BTreeSet<_> = latest.into_values().flatten().collect();
    // Those that are left out may have taken every place under a key.
    if let Some(left_out) = left_out
        && ids.range(left_out.clone()).next().is_some()
    {
        ids.retain(|id| !left_out.contains(id));
        let earlier = file_index::look_up(connection, project, keys, *left_out.start()).await?;
        ids.extend(earlier.into_values().flatten());
    }
    Ok(ids.into_iter().rev().take(MAX_READ_FOR_BRIEF).collect())
}

fn is_named(names: &[String], path: &str) -> bool {
    names.iter().any(|name| same_file(name, path))
}

async fn by_id(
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
pub(super) async fn select_with_ids(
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
