//! The files, folders and categories that keep coming back.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::{slot, unpack};
use crate::error::Result;
use crate::ledger::Ledger;
use crate::model::{Dismissal, Finding, Severity, Status, path};

/// For files, folders and categories: each name with its findings, the open ones and the severe ones.
type Counts<'a> = [Vec<(&'a str, [u32; 3])>; 3];

pub fn digest(ledger: &Ledger) -> Counts<'_> {
    let real = ledger
        .findings
        .iter()
        .filter(|finding| finding.listed && finding.dismissal != Some(Dismissal::FalsePositive));
    let names: [fn(&Finding) -> &str; 3] = [
        |finding| &finding.file,
        |finding| path::folder(&finding.file),
        |finding| &finding.category,
    ];
    names.map(|name_of| {
        let mut counts: BTreeMap<&str, [u32; 3]> = BTreeMap::new();
        for finding in real.clone().filter(|finding| !name_of(finding).is_empty()) {
            let [all, open, severe] = counts.entry(name_of(finding)).or_default();
            *all += 1;
            *open += u32::from(finding.status == Status::Open);
            *severe += u32::from(finding.severity >= Severity::High);
        }
        counts.into_iter().collect()
    })
}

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

#[derive(Default)]
pub struct Fold([FxHashMap<String, Hotspot>; 3]);

impl Fold {
    pub fn add(&mut self, body: &[u8]) -> Result<()> {
        for (counts, by_name) in unpack::<Counts>(body)?.into_iter().zip(&mut self.0) {
            for (name, [findings, open, severe]) in counts {
                let spot = slot(by_name, name);
                spot.reviews += 1;
                spot.findings += findings;
                spot.open += open;
                spot.severe += severe;
            }
        }
        Ok(())
    }

    pub fn finish(self, limit: usize) -> Hotspots {
        let [files, folders, categories] = self.0.map(|by_name| {
            let mut spots: Vec<_> =
                by_name.into_iter().map(|(name, spot)| Hotspot { name, ..spot }).collect();
            spots.sort_unstable_by(|a, b| {
                (b.reviews, b.findings, &a.name).cmp(&(a.reviews, a.findings, &b.name))
            });
            spots.truncate(limit);
            spots
        });
        Hotspots { files, folders, categories }
    }
}
