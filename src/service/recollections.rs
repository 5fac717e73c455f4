//! Looks up what a project remembers of the problems in an arriving result.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{HEAVY_TEXT_BYTES, Service, run_blocking};
use crate::commands::submit::Submission;
use crate::error::Result;
use crate::intake;
use crate::matching::Recollections;
use crate::model::path::file_name;
use crate::model::{DiffLines, DocumentId, ReviewKey};

/// How many diffs of other reviews are read for one result.
const MAX_DIFFS: usize = 64;
/// Comparing more memories than this takes long enough to hold up other requests.
const HEAVY_MEMORIES: usize = 50;

impl Service {
    /// Looks up the memories that may cover a result's entries, with the code that they were about.
    pub(super) async fn recollect(
        &self,
        key: &ReviewKey,
        submission: &Submission,
    ) -> Result<Recollections> {
        let entries = &submission.reading.entries;
        let mut recollections = self.store.recollect(key, entries).await?;
        run_blocking(recollections.all.len() > HEAVY_MEMORIES, || {
            recollections.keep_alike(entries, &submission.agent, submission.is_from_tool());
        });
        self.load_remembered_code(&mut recollections).await?;
        Ok(recollections)
    }

    /// The code might have shown another problem, so a memory whose diff is not read is left out.
    async fn load_remembered_code(&self, recollections: &mut Recollections) -> Result<()> {
        let wanted: BTreeSet<usize> = recollections.by_entry.values().flatten().copied().collect();
        let mut file_names = FxHashSet::default();
        for report in wanted.iter().flat_map(|&index| &recollections.all[index].memory.reports) {
            file_names.extend(report.diff.as_ref().map(|(_, path)| file_name(path).to_owned()));
        }
        let mut diffs: FxHashMap<(String, DocumentId), DiffLines> = FxHashMap::default();
        let mut left_out = FxHashSet::default();
        for index in wanted {
            let recollection = &mut recollections.all[index];
            let memory = &recollection.memory;
            for report in &memory.reports {
                let Some((document, path)) = &report.diff else {
                    recollection.lines.push(None);
                    continue;
                };
                let diff_key = (memory.review.clone(), *document);
                if !diffs.contains_key(&diff_key)
                    && diffs.len() < MAX_DIFFS
                    && let Some(text) = self.store.document_of_memory(memory.id, *document).await?
                {
                    let read = || {
                        intake::diff::read_lines(&text, |path| file_names.contains(file_name(path)))
                    };
                    diffs.insert(
                        diff_key.clone(),
                        run_blocking(text.len() > HEAVY_TEXT_BYTES, read),
                    );
                }
                match diffs.get(&diff_key) {
                    Some(diff) => recollection.lines.push(diff.files.get(path).cloned()),
                    None => {
                        left_out.insert(index);
                    }
                }
            }
        }
        for candidates in recollections.by_entry.values_mut() {
            candidates.retain(|index| !left_out.contains(index));
        }
        Ok(())
    }
}
