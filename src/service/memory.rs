//! Dismissals that a project remembers from review to review.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

use super::{Caller, HEAVY_TEXT_BYTES, Operation, Page, Paging, Service, run_blocking};
use crate::commands::submit::Submission;
use crate::commands::{Context, Draft, triage};
use crate::error::Result;
use crate::intake;
use crate::matching::Recollections;
use crate::model::path::file_name;
use crate::model::{DiffLines, DocumentId, FindingId, Review, ReviewKey, Triage};
use crate::view::MemoryView;

/// How many diffs of other reviews are read for one result.
const MAX_DIFFS: usize = 64;
/// Comparing more memories than this takes long enough to hold up other requests.
const HEAVY_MEMORIES: usize = 50;

impl Service {
    /// Lists what a project remembers, that of the latest review first.
    pub async fn list_memories(
        &self,
        caller: &Caller,
        project: &str,
        paging: &Paging,
    ) -> Result<Page<MemoryView>> {
        let name = self.authorise_in_project(caller, Operation::ListMemories, project)?;
        let limit = paging.limit()?;
        let listed = self.store.memories(&name, paging.after()?, limit + 1).await?;
        Ok(Page::of(listed, limit, |it| it.position)
            .map(|it| MemoryView::new(it.memory, it.applied)))
    }

    pub async fn count_memories(&self, caller: &Caller, project: &str) -> Result<usize> {
        let name = self.authorise_in_project(caller, Operation::ListMemories, project)?;
        self.store.count_memories(&name).await
    }

    /// Forgets a dismissal, and reopens what it has dismissed in reviews that are still open.
    pub async fn forget(&self, caller: &Caller, project: &str, id: Uuid) -> Result<()> {
        let name = self.authorise_in_project(caller, Operation::ForgetMemory, project)?;
        let located = self.store.locate_finding(id).await?;
        let Some((key, finding)) = located.filter(|(key, _)| key.project == name) else {
            return Err(triage::not_remembered(id));
        };
        let written = self
            .store
            .write(&key, &caller.name, move |draft, context| {
                triage::forget(draft, finding, context)
            })
            .await?;
        self.lift_stale_recalls(caller, &written.review, &[finding]).await
    }

    /// After a decision about some findings: where one is remembered no longer, or only at a lower
    /// severity, this reopens what it has dismissed in open reviews. Any review that this misses
    /// catches up with its next result.
    pub(super) async fn lift_stale_recalls(
        &self,
        caller: &Caller,
        review: &Review,
        findings: &[FindingId],
    ) -> Result<()> {
        let mut memories = BTreeSet::new();
        for action in review.actions.iter().filter(|action| findings.contains(&action.finding)) {
            if matches!(action.triage, Triage::Dismiss { remember: true, .. }) {
                memories.insert(review.findings[action.finding].uuid);
            }
        }
        for memory in memories {
            for name in self.store.open_reviews_with_stale_recall(memory).await? {
                let key = ReviewKey { project: review.project.clone(), review: name };
                let lift = move |draft: &mut Draft, context: &Context| {
                    triage::lift_recalls(draft, &[memory], context)
                };
                self.store.write(&key, &caller.name, lift).await?;
            }
        }
        Ok(())
    }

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
