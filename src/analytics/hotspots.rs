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
    /// Null for a category, which is counted across projects.
    pub project: Option<String>,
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
    /// By project, as equal paths of two projects are two files.
    files: ByName<Ranking>,
    folders: ByName<Ranking>,
    categories: Ranking,
}

impl HotspotsBuilder {
    pub fn add(&mut self, project: &str, body: &[u8]) -> Result<()> {
        let digest: HotspotsDigest = decode(body)?;
        self.files.get_or_default(project).add_review(&digest.files);
        self.folders.get_or_default(project).add_review(&digest.folders);
        self.categories.add_review(&digest.categories);
        Ok(())
    }

    /// Keeps the first `limit` of each list.
    pub fn finish(self, limit: usize) -> Hotspots {
        let of_all_projects = |rankings: ByName<Ranking>| {
            rankings
                .into_entries()
                .flat_map(|(project, ranking)| ranking.into_hotspots(Some(project)))
        };
        Hotspots {
            files: top(of_all_projects(self.files), limit),
            folders: top(of_all_projects(self.folders), limit),
            categories: top(self.categories.into_hotspots(None), limit),
        }
    }
}

/// One list while it is added up. Its hotspots get their names at the end.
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

    fn into_hotspots(self, project: Option<String>) -> impl Iterator<Item = Hotspot> {
        let entries = self.0.into_entries();
        entries.map(move |(name, hotspot)| Hotspot { name, project: project.clone(), ..hotspot })
    }
}

fn top(hotspots: impl Iterator<Item = Hotspot>, limit: usize) -> Vec<Hotspot> {
    let mut hotspots: Vec<_> = hotspots.collect();
    let rank = |hotspot: &Hotspot| Reverse((hotspot.reviews, hotspot.findings));
    hotspots.sort_unstable_by(|a, b| {
        (rank(a), &a.name, &a.project).cmp(&(rank(b), &b.name, &b.project))
    });
    hotspots.truncate(limit);
    hotspots
}
