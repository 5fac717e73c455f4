//! The files, folders and categories that keep coming back.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::by_name::ByName;
use super::digest::decode;
use crate::error::Result;
use crate::model::{Dismissal, Finding, Review, Severity, Status, path};

/// Each list is sorted by reviews, then findings. False positives are left out.
#[derive(Debug, Serialize, ToSchema)]
pub struct Hotspots {
    pub files: Vec<Hotspot>,
    /// A file counts in the folder that holds it, not in those above.
    pub folders: Vec<Hotspot>,
    pub categories: Vec<Hotspot>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Hotspot {
    pub name: String,
    pub reviews: u32,
    pub findings: u32,
    pub open: u32,
    /// High or critical.
    pub severe: u32,
}

/// One review's findings, counted under each name. It is stored, so its fields must not change.
#[derive(Serialize, Deserialize)]
pub(super) struct HotspotsDigest<'a> {
    #[serde(borrow)]
    files: Vec<(&'a str, FindingCounts)>,
    #[serde(borrow)]
    folders: Vec<(&'a str, FindingCounts)>,
    #[serde(borrow)]
    categories: Vec<(&'a str, FindingCounts)>,
}

#[derive(Default, Serialize, Deserialize)]
struct FindingCounts {
    findings: u32,
    open: u32,
    severe: u32,
}

impl<'a> HotspotsDigest<'a> {
    pub fn of(review: &'a Review) -> Self {
        Self {
            files: count_findings(review, |finding| &finding.file),
            folders: count_findings(review, |finding| path::folder(&finding.file)),
            categories: count_findings(review, |finding| &finding.category),
        }
    }
}

fn count_findings(review: &Review, name_of: fn(&Finding) -> &str) -> Vec<(&str, FindingCounts)> {
    let mut by_name: BTreeMap<&str, FindingCounts> = BTreeMap::new();
    for finding in review.findings.iter() {
        let name = name_of(finding);
        let is_false_positive = finding.dismissal == Some(Dismissal::FalsePositive);
        if !finding.listed || is_false_positive || name.is_empty() {
            continue;
        }
        let counts = by_name.entry(name).or_default();
        counts.findings += 1;
        if finding.status == Status::Open {
            counts.open += 1;
        }
        if finding.severity >= Severity::High {
            counts.severe += 1;
        }
    }
    by_name.into_iter().collect()
}

/// Adds up the digests of the kind `Hotspots`.
#[derive(Default)]
pub struct HotspotsBuilder {
    files: Ranking,
    folders: Ranking,
    categories: Ranking,
}

impl HotspotsBuilder {
    pub fn add(&mut self, body: &[u8]) -> Result<()> {
        let digest: HotspotsDigest = decode(body)?;
        self.files.add_review(&digest.files);
        self.folders.add_review(&digest.folders);
        self.categories.add_review(&digest.categories);
        Ok(())
    }

    /// Keeps the first `limit` of each list.
    pub fn finish(self, limit: usize) -> Hotspots {
        Hotspots {
            files: self.files.into_top(limit),
            folders: self.folders.into_top(limit),
            categories: self.categories.into_top(limit),
        }
    }
}

/// One of the three lists while it is added up. Its hotspots get their names at the end.
#[derive(Default)]
struct Ranking(ByName<Hotspot>);

impl Ranking {
    fn add_review(&mut self, counts_by_name: &[(&str, FindingCounts)]) {
        for (name, counts) in counts_by_name {
            let hotspot = self.0.get_or_default(name);
            hotspot.reviews += 1;
            hotspot.findings += counts.findings;
            hotspot.open += counts.open;
            hotspot.severe += counts.severe;
        }
    }

    fn into_top(self, limit: usize) -> Vec<Hotspot> {
        let mut hotspots = Vec::new();
        for (name, hotspot) in self.0.into_entries() {
            hotspots.push(Hotspot { name, ..hotspot });
        }
        let rank = |hotspot: &Hotspot| Reverse((hotspot.reviews, hotspot.findings));
        hotspots.sort_unstable_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| a.name.cmp(&b.name)));
        hotspots.truncate(limit);
        hotspots
    }
}
