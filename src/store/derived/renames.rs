//! What a project's files were called before, as the diffs of its reviews tell it.

use std::collections::{BTreeMap, BTreeSet};

use super::row_updates::Rows;
use crate::audit::ChainId;
use crate::error::Result;
use crate::model::path::{file_name, surely_same_file};
use crate::model::{ProjectId, Review, ReviewState};
use crate::store::db::{Column, ColumnType, Connection, RowReader, Storable, sql};
use crate::store::record::tables::IDS_PER_REVIEW;

pub const COLUMNS: &[Column] = &[
    ("id", ColumnType::Integer),
    ("project_id", ColumnType::Integer),
    ("new_name", ColumnType::Text),
    ("new_path", ColumnType::Text),
    ("old_path", ColumnType::Text),
];

/// How many renames of one file are followed, and so how many earlier names it may have.
const MAX_STEPS: usize = 4;
/// How many files are followed at once.
const MAX_FILES: usize = 500;
const MAX_ROWS_READ: usize = 1_000;

/// A review that was closed has renamed nothing.
pub fn rows(chain: ChainId, review: &Review) -> Rows {
    let mut renames = BTreeSet::new();
    if review.header.state != ReviewState::Closed {
        let diffs = review.rounds.iter().filter_map(|round| round.diff.as_ref());
        for file in diffs.flat_map(|diff| &diff.files) {
            renames.extend(file.renamed_from.as_ref().map(|old_path| (&file.path, old_path)));
        }
    }
    let ids = (0..IDS_PER_REVIEW).map(|position| chain.review.0 * IDS_PER_REVIEW + position);
    let mut rows = Rows::new();
    for (id, (new_path, old_path)) in ids.zip(renames) {
        let name = file_name(new_path).to_owned();
        rows.insert(
            id,
            vec![
                chain.project.to_value(),
                name.to_value(),
                new_path.to_value(),
                old_path.to_value(),
            ],
        );
    }
    rows
}

/// Each of the files with all its names: its own, and then the earlier ones.
pub async fn names_of<'a>(
    connection: &mut Connection,
    project: ProjectId,
    files: impl IntoIterator<Item = &'a str>,
) -> Result<BTreeMap<&'a str, Vec<String>>> {
    let mut names: BTreeMap<_, _> =
        files.into_iter().map(|file| (file, vec![file.to_owned()])).collect();
    let mut to_follow: Vec<_> =
        names.keys().take(MAX_FILES).map(|&file| (file, file.to_owned())).collect();
    for _ in 0..MAX_STEPS {
        if to_follow.is_empty() {
            break;
        }
        let wanted: Vec<_> = to_follow.iter().map(|(_, path)| file_name(path).to_owned()).collect();
        let select = sql("SELECT new_path, old_path FROM renames WHERE project_id = ?")
            .bind(&project)
            .and_in("new_name", &wanted)
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(&MAX_ROWS_READ);
        let read = |row: &mut RowReader| Ok((row.take::<String>()?, row.take::<String>()?));
        let renames = connection.all(select, read).await?;
        for (file, path) in std::mem::take(&mut to_follow) {
            let known = names.entry(file).or_default();
            for (new_path, old_path) in &renames {
                if surely_same_file(new_path, &path)
                    && known.len() <= MAX_STEPS
                    && !known.contains(old_path)
                {
                    known.push(old_path.clone());
                    to_follow.push((file, old_path.clone()));
                }
            }
        }
    }
    Ok(names)
}
