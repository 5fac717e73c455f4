//! Reads one finding. The id of a merged finding gives the one that it was merged into.

use uuid::Uuid;

use super::{AsOf, Caller, FindingVersion, Operation, Page, Service, access, run_blocking};
use crate::error::{Error, Result};
use crate::matching;
use crate::model::{FindingId, Review, ReviewKey, Verdict};
use crate::store::StoredReview;
use crate::view::{FindingDetail, FindingView, SimilarFinding};

const MAX_MERGE_CANDIDATES: usize = 100;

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
    /// Other findings of the review. Those in the same file come first.
    pub merge_candidates: Vec<MergeCandidate>,
}

pub struct MergeCandidate {
    pub id: Uuid,
    pub title: String,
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

    pub async fn finding_in_review(&self, caller: &Caller, id: Uuid) -> Result<FindingInReview> {
        let (key, finding) = self.locate_finding(caller, Operation::ReadFinding, id).await?;
        let stored = self.store.review(&key).await?;
        let review = &stored.review;
        let finding = review.follow_merges(finding);
        let detail = self.finding_detail(&stored, review, finding).await?;
        Ok(FindingInReview {
            detail: detail.with_precedents(self.precedents(review, finding).await?),
            version: FindingVersion::of(review, finding),
            review_verdict: review.header.verdict,
            merge_candidates: merge_candidates(review, finding),
        })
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
        for (other, score) in
            run_blocking(review.is_large(), || matching::near_misses(&review, finding))
        {
            items.push(SimilarFinding { finding: FindingView::of(&review, other), score });
        }
        Ok(Page { items, next_cursor: None })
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
        let mut detail = FindingDetail::of(review, finding);
        self.add_verbose_sections(stored, review, &mut detail.occurrences).await?;
        Ok(detail)
    }
}

fn merge_candidates(review: &Review, finding: FindingId) -> Vec<MergeCandidate> {
    let file = &review.findings[finding].file;
    let mut others: Vec<FindingId> =
        review.findings.ids().filter(|&id| id != finding && review.findings[id].listed).collect();
    others.sort_by_key(|&id| &review.findings[id].file != file);
    others.truncate(MAX_MERGE_CANDIDATES);

    let mut candidates = Vec::new();
    for other in others {
        let title = review.lead(other).entry.headline().into_owned();
        candidates.push(MergeCandidate { id: review.findings[other].uuid, title });
    }
    candidates
}
