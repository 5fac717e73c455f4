//! Entries as vectors of terms, weighted by how rare each term is in the review (TF-IDF).

use rustc_hash::FxHashMap;
use typed_index_collections::{TiVec, ti_vec};

use super::Lexicon;
use super::lexicon::{Bag, TermId};
use crate::model::{OccurrenceId, Review};

/// These are counted as occurrences that share no term, so that a word which both findings of a
/// tiny review use is still rare.
const UNSEEN_OCCURRENCES: f32 = 10.0;

pub struct Vectors<'a> {
    bags: &'a FxHashMap<OccurrenceId, Bag>,
    rarity: TiVec<TermId, f32>,
    /// The length of each vector. It is worked out on first use.
    lengths: FxHashMap<OccurrenceId, f32>,
    /// A dense vector to add sparse ones into. Every method leaves it all 0.
    scratch: TiVec<TermId, f32>,
}

impl<'a> Vectors<'a> {
    pub fn new(review: &Review, lexicon: &'a Lexicon) -> Self {
        let mut uses: TiVec<TermId, u32> = ti_vec![0; lexicon.term_count()];
        let mut total = UNSEEN_OCCURRENCES;
        for (&id, bag) in &lexicon.bags {
            let is_arriving = id >= review.occurrences.next_id();
            if is_arriving || review.result_of(id).is_current() {
                total += 1.0;
                for &(term, _) in bag {
                    uses[term] += 1;
                }
            }
        }
        Self {
            bags: &lexicon.bags,
            rarity: uses.iter().map(|&uses| (total / uses.max(1) as f32).ln()).collect(),
            lengths: FxHashMap::default(),
            scratch: ti_vec![0.0; uses.len()],
        }
    }

    pub fn rarity(&self, term: TermId) -> f32 {
        self.rarity[term]
    }

    /// The cosine between one vector and each of some others, in their order.
    pub fn cosines(&mut self, own: OccurrenceId, others: &[OccurrenceId]) -> Vec<f32> {
        self.add_unit_vector(own);
        let mut cosines = Vec::with_capacity(others.len());
        for &other in others {
            let mut dot_product = 0.0;
            for &(term, weight) in &self.bags[&other] {
                dot_product += self.scratch[term] * weight * self.rarity[term];
            }
            cosines.push(dot_product / self.length(other));
        }
        for &(term, _) in &self.bags[&own] {
            self.scratch[term] = 0.0;
        }
        cosines
    }

    /// The length of the sum of some unit vectors.
    pub fn length_of_sum(&mut self, members: &[OccurrenceId]) -> f32 {
        for &member in members {
            self.add_unit_vector(member);
        }
        let mut squares = 0.0;
        for &member in members {
            for &(term, _) in &self.bags[&member] {
                squares += std::mem::take(&mut self.scratch[term]).powi(2);
            }
        }
        root_above_zero(squares)
    }

    fn add_unit_vector(&mut self, id: OccurrenceId) {
        let length = self.length(id);
        for &(term, weight) in &self.bags[&id] {
            self.scratch[term] += weight * self.rarity[term] / length;
        }
    }

    fn length(&mut self, id: OccurrenceId) -> f32 {
        *self.lengths.entry(id).or_insert_with(|| {
            let mut squares = 0.0;
            for &(term, weight) in &self.bags[&id] {
                squares += (weight * self.rarity[term]).powi(2);
            }
            root_above_zero(squares)
        })
    }
}

/// An entry may have no terms at all, and lengths are divided by.
fn root_above_zero(squares: f32) -> f32 {
    squares.sqrt().max(f32::MIN_POSITIVE)
}
