//! Finds the same problem in a project's earlier reviews.

use uuid::Uuid;

use super::Service;
use crate::error::Result;
use crate::matching::rank_precedents;
use crate::model::{Entry, FindingId, PastFinding, Review, ReviewKey, Status, Triage};
use crate::view::Precedent;

const MAX_PRECEDENTS: usize = 10;
/// How many of the finding's reports are compared. These are its latest.
const MAX_REPORTS: usize = 4;
/// How many of the review's other findings tell which words are common in this project.
const MAX_BACKGROUND: usize = 30;

struct Ranked<'a> {
    score: f64,
    is_recalled: bool,
    past: &'a PastFinding,
}

impl Service {
    /// The best comes first. If a remembered dismissal closed the finding, the finding that was
    /// first dismissed ranks highest.
    pub(super) async fn precedents(
        &self,
        review: &Review,
        finding: FindingId,
    ) -> Result<Vec<Precedent>> {
        let members = review.occurrences_of_finding(finding);
        let latest = members.iter().rev().take(MAX_REPORTS);
        let reports: Vec<&Entry> = latest.map(|&id| &review.occurrences[id].entry).collect();
        let key = ReviewKey { project: review.project.clone(), review: review.header.name.clone() };
        let file = &review.findings[finding].file;
        let mut candidates = Vec::new();
        if !file.is_empty() {
            candidates = self.store.earlier_findings(&key, file, &reports).await?;
        }
        let recalled = recalled_memory(review, finding);
        if let Some(memory) = recalled
            && !candidates.iter().any(|past| past.finding.uuid == memory)
        {
            candidates.extend(self.store.past_finding(memory).await?);
        }
        if candidates.is_empty() {
            return Ok(Vec::new());
        }

        let others = review.findings.ids().filter(|&id| id != finding).take(MAX_BACKGROUND);
        let background: Vec<_> = others.map(|id| &review.lead(id).entry).collect();
        let leads: Vec<_> = candidates.iter().map(|past| &past.lead).collect();
        let mut ranked = Vec::new();
        for (past, score) in candidates.iter().zip(rank_precedents(&reports, &leads, &background)) {
            let is_recalled = recalled == Some(past.finding.uuid);
            // Sameness is more than any likeness.
            let score = if is_recalled { Some(1.0) } else { score };
            ranked.extend(score.map(|score| Ranked { score, is_recalled, past }));
        }
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.is_recalled.cmp(&a.is_recalled)));
        // The best fix that was merged is never crowded out, as it marks a regression.
        if let Some(index) = ranked.iter().position(|it| it.past.is_merged_as(Status::Fixed))
            && index >= MAX_PRECEDENTS
        {
            ranked.swap(MAX_PRECEDENTS - 1, index);
        }
        ranked.truncate(MAX_PRECEDENTS);

        let mut precedents = Vec::new();
        for Ranked { score, past, .. } in ranked {
            let comment = self.store.dismissal_comment(&review.project, &past.finding).await?;
            precedents.push(Precedent::new(past, score, comment));
        }
        Ok(precedents)
    }
}

fn recalled_memory(review: &Review, finding: FindingId) -> Option<Uuid> {
    review.actions.iter().rev().find_map(|action| match &action.triage {
        Triage::Recall(recall) if action.finding == finding => Some(recall.memory),
        _ => None,
    })
}
