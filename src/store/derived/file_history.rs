//! Reads what a project's other reviews found in some files.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::file_index::{self, Key, Partition};
use super::{memories, renames};
use crate::error::Result;
use crate::model::path::same_file;
use crate::model::{Entry, FileHistory, Finding, PastFinding, ProjectId, ReviewKey};
use crate::store::Store;
use crate::store::db::Connection;
use crate::store::record::load::{self, StoredReview};
use crate::store::record::tables::Record;
use crate::store::record::{past_findings, projects};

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
        let mut findings = past_findings::by_id(connection, project, &ids).await?;
        findings.retain(|past| is_named(&names, &past.finding.file));
        Ok(findings)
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
        for past in past_findings::by_id(connection, project, &finding_ids).await? {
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
