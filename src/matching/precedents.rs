//! Which findings of other reviews are the same problem. This only points to them, and hides
//! nothing.

use std::cell::OnceCell;
use std::hash::Hasher;

use fnv::FnvHasher;
use typed_index_collections::{TiVec, ti_vec};

use super::lexicon::{Bag, Lexicon, TermId, common_terms};
use super::sameness::{NEAR_LINES, Subject};
use super::similarity::rounded;
use crate::model::Entry;
use crate::text::terms::{self, TermKind};

/// The lowest score of a precedent.
const THRESHOLD: f32 = 0.31;
const NEAR_BONUS: f32 = 0.04;
/// These are counted as findings that share no term, so that a word which the only two findings of
/// a file share is still rare.
const UNSEEN_FINDINGS: f32 = 30.0;
const INDEX_TERMS: usize = 3;

/// A few hashes under which to index an entry. They are the lowest among those of its headline's
/// terms, so two headlines that share many terms most likely share one of these (MinHash).
pub fn index_terms(entry: &Entry) -> Vec<u16> {
    let mut hashes = Vec::new();
    let common_terms = common_terms();
    terms::each(&entry.headline(), |term, kind| {
        if kind != TermKind::Identifier && !common_terms.contains(term) {
            let mut hasher = FnvHasher::default();
            hasher.write(term.as_bytes());
            hashes.push((hasher.finish() >> 16) as u16);
        }
    });
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(INDEX_TERMS);
    hashes
}

/// Entries as unit vectors, with terms weighted by their rarity among these entries.
struct Texts<'a> {
    entries: Vec<&'a Entry>,
    vectors: Vec<Bag>,
    term_count: usize,
    subjects: Vec<OnceCell<Subject>>,
}

impl<'a> Texts<'a> {
    fn of(entries: Vec<&'a Entry>) -> Self {
        let mut lexicon = Lexicon::default();
        let mut vectors: Vec<Bag> = entries.iter().map(|entry| lexicon.bag_of(entry)).collect();
        let mut uses: TiVec<TermId, f32> = ti_vec![0.0; lexicon.term_count()];
        for &(term, _) in vectors.iter().flatten() {
            uses[term] += 1.0;
        }
        let total = entries.len() as f32 + UNSEEN_FINDINGS;
        for vector in &mut vectors {
            for (term, weight) in vector.iter_mut() {
                *weight *= (total / uses[*term]).ln();
            }
            let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            for (_, weight) in vector {
                *weight /= length;
            }
        }
        let subjects = entries.iter().map(|_| OnceCell::new()).collect();
        Self { entries, vectors, term_count: lexicon.term_count(), subjects }
    }

    fn subject(&self, index: usize) -> &Subject {
        self.subjects[index].get_or_init(|| Subject::of(self.entries[index]))
    }

    /// Gives a function that scores any entry against this one.
    fn scorer(&self, one: usize) -> impl Fn(usize) -> f32 {
        let mut weights: TiVec<TermId, f32> = ti_vec![0.0; self.term_count];
        for &(term, weight) in &self.vectors[one] {
            weights[term] = weight;
        }
        move |other| {
            let products = self.vectors[other].iter().map(|&(term, weight)| weights[term] * weight);
            self.score(one, other, products.sum())
        }
    }

    fn score(&self, one: usize, other: usize, cosine: f32) -> f32 {
        let lines = [self.entries[one].line, self.entries[other].line];
        if !lines.contains(&0) && lines[0].abs_diff(lines[1]) <= NEAR_LINES {
            return cosine + NEAR_BONUS;
        }
        // The same fault in another function is another problem.
        if cosine >= THRESHOLD && self.subject(one).names_other_code(self.subject(other)) {
            return 0.0;
        }
        cosine
    }
}

/// Scores each of the `candidates`, which are in a finding's file, against that finding's
/// `reports`. `None` is for one that is another problem. `background` only tells which words are
/// common.
pub fn rank_precedents(
    reports: &[&Entry],
    candidates: &[&Entry],
    background: &[&Entry],
) -> Vec<Option<f64>> {
    let texts = Texts::of([reports, candidates, background].concat());
    let mut scores = vec![0.0_f32; candidates.len()];
    for report in 0..reports.len() {
        let score = texts.scorer(report);
        for (candidate, best) in scores.iter_mut().enumerate() {
            *best = best.max(score(reports.len() + candidate));
        }
    }
    scores.into_iter().map(|score| (score >= THRESHOLD).then(|| rounded(score))).collect()
}

/// Sorts the findings of one file into groups that are one problem each. Gives their indexes.
pub fn group_by_problem(entries: Vec<&Entry>) -> Vec<Vec<usize>> {
    let texts = Texts::of(entries);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in 0..texts.entries.len() {
        let score = texts.scorer(index);
        let is_its_group =
            |group: &&mut Vec<usize>| group.iter().any(|&other| score(other) >= THRESHOLD);
        match groups.iter_mut().find(is_its_group) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}
