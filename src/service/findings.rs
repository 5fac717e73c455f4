//! Reads one finding. The id of a merged finding gives the one that it was merged into.

use uuid::Uuid;

use super::{
    AsOf, Caller, FindingVersion, HEAVY_TEXT_BYTES, Operation, Page, Service, access, run_blocking,
};
use crate::error::{Error, Result};
use crate::intake;
use crate::matching;
use crate::model::{FindingId, Review, ReviewKey, Status, Verdict};
use crate::store::StoredReview;
use crate::view::{FindingDetail, FindingView, SimilarFinding};

const MAX_MERGE_CANDIDATES: usize = 2_000;
const HEAVY_REPORTS: usize = 100;
const CONTEXT_LINES: usize = 4;
const MAX_OWN_LINES: usize = 40;

/// A finding, and the version that it was read at.
pub struct VersionedFinding {
    pub detail: FindingDetail,
    pub version: FindingVersion,
}

/// A finding, with what a person who triages it needs to know of its review.
pub struct FindingInReview {
    pub detail: FindingDetail,
    pub version: FindingVersion,
    pub review_verdict: Verdict,
    pub code: Option<CodeExcerpt>,
    /// The likest first.
    pub near_misses: Vec<FindingView>,
    /// The review's other findings. Those in the same file come first, and then dismissed ones.
    pub merge_candidates: Vec<FindingView>,
}

/// The lines around a finding, from the diff of the round that last reported it.
pub struct CodeExcerpt {
    pub round: u32,
    pub first_line: u32,
    pub lines: Vec<String>,
}

impl Service {
    pub async fn finding(
        &self,
        caller: &Caller,
        id: Uuid,
        when: &AsOf,
    ) -> Result<VersionedFinding> {
        let (key, finding) = self.locate_finding(caller, Operation::ReadFinding, id).await?;
        let stored = self.store.review(&key).await?;
        let review = self.rewind(&stored, when).await?;
        if review.findings.get(finding).is_none() {
            return Err(Error::NotFound(format!("the finding {id} did not exist at that time")));
        }
        let finding = review.follow_merges(finding);
        let mut detail = self.finding_detail(&stored, &review, finding).await?;
        // Other reviews are not rewound, so the past has no precedents.
        if when.as_of.is_none() {
            detail = detail.with_precedents(self.precedents(&review, finding).await?);
        }
        Ok(VersionedFinding { detail, version: FindingVersion::of(&review, finding) })
    }

    pub async fn finding_in_review(
        &self,
        caller: &Caller,
        id: Uuid,
        when: &AsOf,
    ) -> Result<FindingInReview> {
        let VersionedFinding { detail, version } = self.finding(caller, id, when).await?;
        let (key, finding) = self.locate_finding(caller, Operation::ReadFinding, id).await?;
        let stored = self.store.review(&key).await?;
        let review = &self.rewind(&stored, when).await?;
        let finding = review.follow_merges(finding);
        let near_misses = self.near_misses(review, finding).await?;
        Ok(FindingInReview {
            detail,
            version,
            review_verdict: review.header.verdict,
            code: self.code_of(&stored, review, finding).await?,
            near_misses: near_misses
                .into_iter()
                .map(|(id, _)| FindingView::of(review, id))
                .collect(),
            merge_candidates: merge_candidates(review, finding),
        })
    }

    /// A later round's diff is no use, as the lines may have moved.
    async fn code_of(
        &self,
        stored: &StoredReview,
        review: &Review,
        finding: FindingId,
    ) -> Result<Option<CodeExcerpt>> {
        let entry = &review.lead(finding).entry;
        let round = review.result_of(review.findings[finding].lead).round;
        let diff = review.round(Some(round))?.diff.as_ref();
        let place = diff.and_then(|diff| diff.document.zip(diff.file(&entry.file)));
        let Some((document, file)) = place else { return Ok(None) };
        let text = self.store.document(stored, document).await?;
        let read = || intake::diff::read_lines(&text, |path| path == file.path);
        let lines = run_blocking(text.len() > HEAVY_TEXT_BYTES, read).files.remove(&file.path);
        let first_shown = file.overlap(entry.line, entry.end_line).map(|(first, _)| first);
        let found = lines.as_ref().zip(first_shown).and_then(|(lines, line)| lines.find(line));
        let Some((hunk, index)) = found else { return Ok(None) };
        let start = index.saturating_sub(CONTEXT_LINES);
        let length = (entry.end_line.saturating_sub(entry.line) as usize).min(MAX_OWN_LINES);
        let end = hunk.lines.len().min(index + length + 1 + CONTEXT_LINES);
        let first_line = hunk.first_line + start as u32;
        Ok(Some(CodeExcerpt { round, first_line, lines: hunk.lines[start..end].to_vec() }))
    }

    /// Lists the review's other findings that one is like, the likest first.
    pub async fn similar_findings(
        &self,
        caller: &Caller,
        id: Uuid,
    ) -> Result<Page<SimilarFinding>> {
        let (key, finding) = self.locate_finding(caller, Operation::ReadFinding, id).await?;
        let review = self.store.review(&key).await?.review;
        let finding = review.follow_merges(finding);
        let mut items = Vec::new();
        for (other, score) in self.near_misses(&review, finding).await? {
            items.push(SimilarFinding { finding: FindingView::of(&review, other), score });
        }
        Ok(Page { items, next_cursor: None })
    }

    /// It grows with the finding's reports, of which a long-lived review has a thousand.
    pub(super) async fn detail_of(&self, review: &Review, id: FindingId) -> Result<FindingDetail> {
        let is_heavy = review.occurrences.of_finding(id).len() > HEAVY_REPORTS;
        let _turn = if is_heavy { self.workload.turn_to_show(review).await? } else { None };
        Ok(run_blocking(is_heavy, || FindingDetail::of(review, id)))
    }

    async fn near_misses(&self, review: &Review, id: FindingId) -> Result<Vec<(FindingId, f64)>> {
        let _turn = self.workload.turn_to_show(review).await?;
        Ok(run_blocking(review.is_large(), || matching::near_misses(review, id)))
    }

    /// Authorises the caller and finds a finding. One in another project is said not to exist.
    pub(super) async fn locate_finding(
        &self,
        caller: &Caller,
        operation: Operation,
        id: Uuid,
    ) -> Result<(ReviewKey, FindingId)> {
        access::authorise(caller, operation)?;
        match self.store.locate_finding(id).await? {
            Some((key, found)) if access::sees_project(caller, &key.project) => Ok((key, found)),
            _ => Err(Error::NotFound(format!("there is no finding {id}"))),
        }
    }

    /// `review` is the stored review, or an earlier state of it.
    async fn finding_detail(
        &self,
        stored: &StoredReview,
        review: &Review,
        finding: FindingId,
    ) -> Result<FindingDetail> {
        let mut detail = self.detail_of(review, finding).await?;
        self.add_verbose_sections(stored, review, &mut detail.occurrences).await?;
        Ok(detail)
    }
}

fn merge_candidates(review: &Review, finding: FindingId) -> Vec<FindingView> {
    let file = &review.findings[finding].file;
    let mut others: Vec<FindingId> =
        review.findings.ids().filter(|&id| id != finding && review.findings[id].listed).collect();
    others.sort_by_key(|&id| {
        let other = &review.findings[id];
        (
            &other.file != file,
            other.status != Status::Dismissed,
            &other.file,
            review.lead(id).entry.line,
        )
    });
    others.into_iter().take(MAX_MERGE_CANDIDATES).map(|id| FindingView::of(review, id)).collect()
}
