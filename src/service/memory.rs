//! Dismissals that a project remembers from review to review.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::{Caller, Operation, Page, Paging, Service};
use crate::commands::{Context, Draft, triage};
use crate::error::Result;
use crate::model::{FindingId, Review, ReviewKey, Triage};
use crate::view::MemoryView;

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
                    triage::lift_recalls(draft, memory, context)
                };
                self.store.write(&key, &caller.name, lift).await?;
            }
        }
        Ok(())
    }
}
