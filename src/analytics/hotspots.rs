//! The files, folders and categories that keep coming back.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::by_name::ByName;
use super::days::Grain;
use super::digest::{DigestKind, DigestedReview, Statistic, decode};
use super::rollup::Summary;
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

#[derive(Debug, Serialize, ToSchema)]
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

/// One review's findings, counted under each name. It is stored, so a change to its fields needs a
/// migration that rebuilds digests.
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

#[derive(Clone, PartialEq)]
pub struct HotspotsStatistic;

#[derive(Default)]
pub struct HotspotsSummary {
    /// By project, as equal paths of two projects are two files.
    files: ByName<ByName<Totals>>,
    folders: ByName<ByName<Totals>>,
    categories: ByName<Totals>,
}

#[derive(Default)]
struct Totals {
    reviews: u32,
    findings: u32,
    open: u32,
    severe: u32,
}

impl Statistic for HotspotsStatistic {
    type Summary = HotspotsSummary;
    const DIGEST: DigestKind = DigestKind::Hotspots;

    fn add(&self, sum: &mut HotspotsSummary, review: &DigestedReview, _: Grain) -> Result<()> {
        let digest: HotspotsDigest = decode(&review.digest)?;
        sum.files.edit(&review.project, |files| add_review(files, &digest.files));
        sum.folders.edit(&review.project, |folders| add_review(folders, &digest.folders));
        add_review(&mut sum.categories, &digest.categories);
        Ok(())
    }
}

fn add_review(totals: &mut ByName<Totals>, counts_by_name: &[(&str, FindingCounts)]) {
    for &(name, FindingCounts { findings, open, severe }) in counts_by_name {
        totals.edit(name, |totals| totals.absorb(&Totals { reviews: 1, findings, open, severe }));
    }
}

impl Summary for Totals {
    fn absorb(&mut self, other: &Self) {
        self.reviews += other.reviews;
        self.findings += other.findings;
        self.open += other.open;
        self.severe += other.severe;
    }
}

impl Summary for HotspotsSummary {
    // A few dozen reviews share few files, so their sum would be about as large as they are.
    const MAX_REVIEWS_IN_LEAF: usize = 320;

    fn absorb(&mut self, other: &Self) {
        self.files.absorb(&other.files);
        self.folders.absorb(&other.folders);
        self.categories.absorb(&other.categories);
    }

    fn bytes(&self) -> usize {
        self.files.bytes() + self.folders.bytes() + self.categories.bytes()
    }
}

impl Hotspots {
    /// Keeps the first `limit` of each list.
    pub fn of(summaries: &[&HotspotsSummary], limit: usize) -> Self {
        let sum = HotspotsSummary::sum_of(summaries.iter().copied());
        let categories = sum.categories.iter().map(|(name, totals)| (name, None, totals));
        Self {
            files: top(of_all_projects(&sum.files), limit),
            folders: top(of_all_projects(&sum.folders), limit),
            categories: top(categories.collect(), limit),
        }
    }
}

/// A name, its project and its totals.
type Candidate<'a> = (&'a str, Option<&'a str>, &'a Totals);

fn of_all_projects(by_project: &ByName<ByName<Totals>>) -> Vec<Candidate<'_>> {
    let mut candidates = Vec::new();
    for (project, by_name) in by_project.iter() {
        candidates.extend(by_name.iter().map(|(name, totals)| (name, Some(project), totals)));
    }
    candidates
}

fn top(mut candidates: Vec<Candidate>, limit: usize) -> Vec<Hotspot> {
    fn rank<'a>(&(name, project, totals): &Candidate<'a>) -> impl Ord + use<'a> {
        (Reverse((totals.reviews, totals.findings)), name, project)
    }
    if candidates.len() > limit {
        candidates.select_nth_unstable_by_key(limit, rank);
        candidates.truncate(limit);
    }
    candidates.sort_unstable_by_key(rank);
    let mut hotspots = Vec::new();
    for (name, project, &Totals { reviews, findings, open, severe }) in candidates {
        let project = project.map(str::to_owned);
        hotspots.push(Hotspot { name: name.to_owned(), project, reviews, findings, open, severe });
    }
    hotspots
}
