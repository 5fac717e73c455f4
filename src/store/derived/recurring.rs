//! Reads the latest findings to see what recurs, and keeps their phrases for the next request.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::statistics::Window;
use super::statistics_cache::CacheEntry;
use super::watermark::{Changed, Watermark};
use crate::analytics::recurring::{Recurring, TitledFinding};
use crate::error::Result;
use crate::store::db::is_among;
use crate::store::record::finding_list::{self, FindingFilter};
use crate::store::record::past_findings;
use crate::store::record::tables::review_of;
use crate::store::{Store, run_blocking};

/// How many findings are grouped. These are the latest.
const MAX_GROUPED: usize = 5_000;
/// Windows that end at other times have other findings.
const MAX_KEPT: usize = 2 * MAX_GROUPED;
/// To group more findings than this takes long enough to hold up other requests.
const HEAVY_FINDINGS: usize = 500;

#[derive(Default)]
struct KeptFindings {
    /// By the id of their row.
    findings: FxHashMap<i64, TitledFinding>,
    watermark: Option<Watermark>,
}

impl Store {
    pub async fn recurring(&self, window: &Window, limit: usize) -> Result<Recurring> {
        let entry: Arc<CacheEntry<_, KeptFindings>> =
            self.statistics_cache.entry(window.project.clone());
        let mut kept = entry.value.lock().await;
        let mut snapshot = self.database.snapshot().await?;
        let watermark = Watermark::read(&mut snapshot, &window.project).await?;
        match watermark.changes_since(&mut snapshot, kept.watermark).await? {
            Changed::Anything => kept.findings.clear(),
            Changed::Reviews(changed) => {
                kept.findings.retain(|&id, _| !changed.contains(&review_of(id)))
            }
        }
        kept.watermark = Some(watermark);

        let filter = FindingFilter {
            project: window.project.clone(),
            review_state: window.review_state,
            since: window.since,
            until: window.until,
            ..FindingFilter::default()
        };
        let ids = finding_list::latest_ids(&mut snapshot, &filter, MAX_GROUPED).await?;
        let mut lacking = ids.clone();
        lacking.retain(|id| !kept.findings.contains_key(id));
        let mut loaded = Vec::new();
        if !lacking.is_empty() {
            let condition = is_among(&snapshot, "f.id", &lacking);
            loaded = past_findings::select_with_ids(&mut snapshot, condition).await?;
        }
        drop(snapshot);

        Ok(run_blocking(ids.len() > HEAVY_FINDINGS, || {
            for (id, past) in loaded {
                kept.findings.insert(id, TitledFinding::of(review_of(id), &past));
            }
            if kept.findings.len() > MAX_KEPT {
                let wanted: FxHashSet<_> = ids.iter().collect();
                kept.findings.retain(|id, _| wanted.contains(id));
            }
            entry.set_bytes(kept.findings.values().map(TitledFinding::bytes).sum());
            let findings: Vec<_> = ids.iter().filter_map(|id| kept.findings.get(id)).collect();
            Recurring::of(&findings, limit)
        }))
    }
}
