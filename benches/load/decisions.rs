//! What people decide, so that memory and the pages of merges have something to work on.

use anyhow::{Context, Result};
use serde_json::json;

use crate::subject::Subject;
use crate::workload::PROJECT;

const REVIEWS_PER_DECISION: u64 = 10;

/// In every tenth review that has been posted since the last call, one finding is dismissed and
/// remembered, and the review is merged.
pub async fn make(subject: &Subject) -> Result<()> {
    let posted = subject.review_count.get();
    let undecided = subject.decided_count.replace(posted)..posted;
    let server = &subject.server;
    for review in undecided.filter(|review| review % REVIEWS_PER_DECISION == 0) {
        let list =
            format!("/api/v1/findings?project={PROJECT}&review={review}&status=open&limit=1");
        let page = server.get_json(&list).await?;
        let id = page["items"][0]["id"].as_str().context("every review has open findings")?;
        let dismissal =
            json!({"status": "dismissed", "reason": "false_positive", "remember": true});
        server.patch(&format!("/api/v1/findings/{id}"), &dismissal).await?;
        let path = format!("/api/v1/projects/{PROJECT}/reviews/{review}");
        server.patch(&path, &json!({"state": "merged"})).await?;
    }
    Ok(())
}
