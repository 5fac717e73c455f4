//! Occurrences to findings. Pure and deterministic; `docs/matching.md` gives the rules and their accuracy.

mod lexicon;
mod similarity;

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use uuid::Uuid;

pub use self::lexicon::Lexicon;
use self::similarity::Similarity;
use crate::ledger::Ledger;
use crate::model::{Dedup, Entry, MatchedBy, Seq};

/// A result that is about to join a review.
pub struct Arrival<'a> {
    pub round: u32,
    pub agent: &'a str,
    pub entries: &'a [Entry],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Match {
    New,
    Finding {
        finding: Seq,
        by: MatchedBy,
        score: f64,
    },
    /// Shares the key of this earlier entry of the same result, and goes where it goes.
    Twin(usize),
}

/// Where each entry belongs.
pub fn assign(ledger: &Ledger, lexicon: &mut Lexicon, arrival: &Arrival) -> Vec<Match> {
    let is_exact = ledger.review().dedup == Dedup::Exact;
    let mut matches = vec![Match::New; arrival.entries.len()];
    if arrival.entries.is_empty() {
        return matches;
    }
    if !is_exact {
        match_quoted_ids(ledger, arrival, &mut matches);
    }
    match_keys(ledger, arrival, is_exact, &mut matches);
    if !is_exact && !ledger.occurrences.is_empty() {
        match_repeats(ledger, arrival, &mut matches);
        match_text(&mut Similarity::new(ledger, lexicon, arrival), &mut matches);
    }
    matches
}

fn certain(finding: Seq, by: MatchedBy) -> Match {
    Match::Finding { finding, by, score: 1.0 }
}

fn taken(matches: &[Match]) -> FxHashSet<Seq> {
    matches
        .iter()
        .filter_map(|found| if let Match::Finding { finding, .. } = found { Some(*finding) } else { None })
        .collect()
}

pub fn quoted_uuids(text: &str) -> impl Iterator<Item = Uuid> {
    static UUID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}").expect("a valid pattern"));
    UUID.find_iter(text).filter_map(|found| found.as_str().parse().ok())
}

fn match_quoted_ids(ledger: &Ledger, arrival: &Arrival, matches: &mut [Match]) {
    let by_uuid = std::cell::LazyCell::new(|| ledger.findings_by_uuid());
    for (entry, found) in arrival.entries.iter().zip(matches) {
        let own_fields = entry.local_id.as_deref().into_iter().chain([&*entry.title, &entry.description]);
        let mut quoted =
            own_fields.chain(entry.extra.values().filter_map(|value| value.as_str())).flat_map(quoted_uuids);
        if let Some(&finding) = quoted.find_map(|uuid| by_uuid.get(&uuid)) {
            *found = certain(finding, MatchedBy::Id);
        }
    }
}

fn match_keys(ledger: &Ledger, arrival: &Arrival, is_exact: bool, matches: &mut [Match]) {
    let lines: FxHashSet<u32> = arrival.entries.iter().map(|entry| entry.line).collect();
    let mut known: FxHashMap<String, Match> = FxHashMap::default();
    // A current result's finding wins over a superseded one's.
    for current in [false, true] {
        for occurrence in ledger.occurrences.iter().filter(|occurrence| lines.contains(&occurrence.entry.line)) {
            let result = &ledger.results[occurrence.result];
            if result.is_current() == current
                && (is_exact || (result.round == arrival.round && occurrence.entry.line > 0))
            {
                known.insert(occurrence.entry.folded_key(), certain(occurrence.finding, MatchedBy::Key));
            }
        }
    }
    for (at, (entry, found)) in arrival.entries.iter().zip(matches).enumerate() {
        let mut key = entry.folded_key();
        if entry.line == 0 && !is_exact {
            key = format!("{key}\n{}\n{}", entry.title, entry.description);
        }
        match known.get(&key) {
            Some(&equal) if *found == Match::New => *found = equal,
            Some(_) => {}
            None => drop(known.insert(key, Match::Twin(at))),
        }
    }
}

/// Pairs word-for-word repeats in one file by their order, so that each keeps its id however far they all move.
fn match_repeats(ledger: &Ledger, arrival: &Arrival, matches: &mut [Match]) {
    type Places = (Vec<(u32, usize)>, FxHashMap<Seq, u32>);
    let renames = ledger.renames();
    let mut repeats: FxHashMap<(&str, &str, &str), Places> = FxHashMap::default();
    for (at, entry) in arrival.entries.iter().enumerate().filter(|&(at, _)| matches[at] == Match::New) {
        let file = renames.latest(&entry.file, arrival.round);
        repeats.entry((file, &entry.title, &entry.description)).or_default().0.push((entry.line, at));
    }
    let taken = taken(matches);
    let mut is_here = FxHashSet::default();
    for occurrence in ledger.occurrences.iter().filter(|occurrence| !taken.contains(&occurrence.finding)) {
        let (result, entry) = (&ledger.results[occurrence.result], &occurrence.entry);
        let Some((_, earlier)) =
            repeats.get_mut(&(renames.latest(&entry.file, result.round), &entry.title, &entry.description))
        else {
            continue;
        };
        earlier.insert(occurrence.finding, entry.line);
        if result.round == arrival.round && result.is_current() {
            is_here.insert(occurrence.finding);
        }
    }
    let mut repeats: Vec<Places> = repeats.into_values().collect();
    repeats.sort_by_key(|(entries, _)| entries[0].1);
    let mut paired = FxHashSet::default();
    for (mut entries, earlier) in repeats {
        let mut earlier: Vec<_> = earlier.into_iter().map(|(finding, line)| (line, finding)).collect();
        earlier.retain(|(_, finding)| !is_here.contains(finding) && !paired.contains(finding));
        if earlier.len() > entries.len() {
            earlier.retain(|&(_, finding)| ledger.findings[finding].last_round + 1 >= arrival.round);
        }
        if earlier.len() != entries.len() {
            continue;
        }
        entries.sort_unstable();
        earlier.sort_unstable();
        for ((line, at), (was, finding)) in entries.into_iter().zip(earlier) {
            let same_key = line == was && ledger.lead(finding).entry.folded_key() == arrival.entries[at].folded_key();
            matches[at] = certain(finding, if same_key { MatchedBy::Key } else { MatchedBy::Text });
            paired.insert(finding);
        }
    }
}

/// One to one, strongest first.
fn match_text(similarity: &mut Similarity, matches: &mut [Match]) {
    let mut taken = taken(matches);
    let unmatched = (0..matches.len()).filter(|&at| matches[at] == Match::New);
    let mut pairs: Vec<_> = unmatched.flat_map(|at| similarity.pairs(at, &taken)).collect();
    pairs.sort_by(|a, b| {
        b.score.total_cmp(&a.score).then((a.distance, a.entry, a.finding).cmp(&(b.distance, b.entry, b.finding)))
    });
    for pair in pairs {
        if matches[pair.entry] == Match::New && taken.insert(pair.finding) {
            let score = f64::from((pair.score.min(1.0) * 1e3).round()) / 1e3;
            matches[pair.entry] = Match::Finding { finding: pair.finding, by: pair.by, score };
        }
    }
}
