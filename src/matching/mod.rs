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
use crate::model::{Dedup, Entry, MatchedBy, Occurrence, Seq};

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
    // Joining one of these hides an entry, so its words must agree, and not only its key.
    let dismissed = if is_exact { FxHashSet::default() } else { ledger.dismissed_by_hand() };
    if !is_exact {
        match_quoted_ids(ledger, arrival, &dismissed, &mut matches);
    }
    match_keys(ledger, arrival, &dismissed, &mut matches);
    if !is_exact && !ledger.occurrences.is_empty() {
        match_repeats(ledger, arrival, &mut matches);
        match_text(&mut Similarity::new(ledger, lexicon, arrival), &mut matches);
        free_twins(arrival, &dismissed, &mut matches);
    }
    matches
}

fn certain(finding: Seq, by: MatchedBy) -> Match {
    Match::Finding { finding, by, score: 1.0 }
}

fn taken(matches: &[Match]) -> FxHashSet<Seq> {
    matches
        .iter()
        .filter_map(
            |found| if let Match::Finding { finding, .. } = found { Some(*finding) } else { None },
        )
        .collect()
}

pub fn quoted_uuids(text: &str) -> impl Iterator<Item = Uuid> {
    static UUID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}").expect("a valid pattern")
    });
    UUID.find_iter(text).filter_map(|found| found.as_str().parse().ok())
}

fn match_quoted_ids(
    ledger: &Ledger,
    arrival: &Arrival,
    dismissed: &FxHashSet<Seq>,
    matches: &mut [Match],
) {
    let by_uuid = std::cell::LazyCell::new(|| ledger.findings_by_uuid());
    let named = |text: &str| quoted_uuids(text).find_map(|uuid| by_uuid.get(&uuid).copied());
    for (entry, found) in arrival.entries.iter().zip(matches) {
        let texts =
            entry.local_id.as_deref().into_iter().chain([&*entry.title, &entry.description]);
        let mut texts = texts.chain(entry.extra.values().filter_map(|value| value.as_str()));
        // "Unlike the dismissed 0198…, this one is real" quotes an id too.
        let is_only_id = |text: &str| text.trim().len() <= 40;
        let quoted = texts.find_map(|text| {
            named(text).filter(|finding| is_only_id(text) || !dismissed.contains(finding))
        });
        *found = quoted.map_or(Match::New, |finding| certain(finding, MatchedBy::Id));
    }
}

fn same_words(a: &Entry, b: &Entry) -> bool {
    a.title == b.title && a.description == b.description
}

fn match_keys(
    ledger: &Ledger,
    arrival: &Arrival,
    dismissed: &FxHashSet<Seq>,
    matches: &mut [Match],
) {
    let is_exact = ledger.review().dedup == Dedup::Exact;
    let lines: FxHashSet<u32> = arrival.entries.iter().map(|entry| entry.line).collect();
    let mut holders: Vec<Seq> = (0..ledger.occurrences.len())
        .filter(|&at| {
            let line = ledger.occurrences[at].entry.line;
            lines.contains(&line)
                && (is_exact || (line > 0 && ledger.result_of(at).round == arrival.round))
        })
        .collect();
    // After a split, several findings share a key. The last one here wins: the agent's own, then a current one.
    holders.sort_by_key(|&at| {
        (ledger.result_of(at).agent == arrival.agent, ledger.result_of(at).is_current())
    });
    let (mut by_key, mut by_words) = (FxHashMap::default(), FxHashMap::default());
    for Occurrence { entry, finding, .. } in holders.into_iter().map(|at| &ledger.occurrences[at]) {
        let found = certain(*finding, MatchedBy::Key);
        by_words.insert((entry.folded_key(), &entry.title, &entry.description), found);
        if !dismissed.contains(finding) {
            by_key.insert(entry.folded_key(), found);
        }
    }
    for (at, (entry, found)) in arrival.entries.iter().zip(matches).enumerate() {
        let words = (entry.folded_key(), &entry.title, &entry.description);
        let key_is_enough = is_exact || entry.line > 0;
        match by_words.get(&words).or_else(|| by_key.get(&words.0).filter(|_| key_is_enough)) {
            Some(&equal) if *found == Match::New => *found = equal,
            Some(_) => {}
            None if key_is_enough => drop(by_key.insert(words.0, Match::Twin(at))),
            None => drop(by_words.insert(words, Match::Twin(at))),
        }
    }
}

/// An entry does not follow its twin into a dismissed finding, unless it says the same.
fn free_twins(arrival: &Arrival, dismissed: &FxHashSet<Seq>, matches: &mut [Match]) {
    let mut freed = FxHashMap::default();
    for at in 0..matches.len() {
        if let Match::Twin(first) = matches[at]
            && matches!(matches[first], Match::Finding { finding, .. } if dismissed.contains(&finding))
            && !same_words(&arrival.entries[first], &arrival.entries[at])
        {
            let leader = *freed.entry(first).or_insert(at);
            matches[at] = if leader == at { Match::New } else { Match::Twin(leader) };
        }
    }
}

/// Pairs word-for-word repeats in one file by their order, so that each keeps its id however far they all move.
fn match_repeats(ledger: &Ledger, arrival: &Arrival, matches: &mut [Match]) {
    type Places = (Vec<(u32, usize)>, FxHashMap<Seq, u32>);
    let renames = ledger.renames();
    let mut repeats: FxHashMap<(&str, &str, &str), Places> = FxHashMap::default();
    for (at, entry) in
        arrival.entries.iter().enumerate().filter(|&(at, _)| matches[at] == Match::New)
    {
        let file = renames.latest(&entry.file, arrival.round);
        repeats
            .entry((file, &entry.title, &entry.description))
            .or_default()
            .0
            .push((entry.line, at));
    }
    let taken = taken(matches);
    let mut is_here = FxHashSet::default();
    for occurrence in
        ledger.occurrences.iter().filter(|occurrence| !taken.contains(&occurrence.finding))
    {
        let (result, entry) = (&ledger.results[occurrence.result], &occurrence.entry);
        let Some((_, earlier)) = repeats.get_mut(&(
            renames.latest(&entry.file, result.round),
            &entry.title,
            &entry.description,
        )) else {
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
        let mut earlier: Vec<_> =
            earlier.into_iter().map(|(finding, line)| (line, finding)).collect();
        earlier.retain(|(_, finding)| !is_here.contains(finding) && !paired.contains(finding));
        if earlier.len() > entries.len() {
            earlier
                .retain(|&(_, finding)| ledger.findings[finding].last_round + 1 >= arrival.round);
        }
        if earlier.len() != entries.len() {
            continue;
        }
        entries.sort_unstable();
        earlier.sort_unstable();
        for ((line, at), (was, finding)) in entries.into_iter().zip(earlier) {
            let same_key = line == was
                && ledger.lead(finding).entry.folded_key() == arrival.entries[at].folded_key();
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
        b.score
            .total_cmp(&a.score)
            .then((a.distance, a.entry, a.finding).cmp(&(b.distance, b.entry, b.finding)))
    });
    for pair in pairs {
        if matches[pair.entry] == Match::New && taken.insert(pair.finding) {
            let score = f64::from((pair.score.min(1.0) * 1e3).round()) / 1e3;
            matches[pair.entry] = Match::Finding { finding: pair.finding, by: pair.by, score };
        }
    }
}
