//! How alike two reports are in their words alone. No other report bears on it, so it is the same
//! in every review.

use std::collections::BTreeMap;

use crate::text::terms;

const HEADLINE_WEIGHT: f32 = 2.0;

/// The terms of a report, as a vector of length 1.
pub struct Wording(BTreeMap<String, f32>);

impl Wording {
    pub fn of(headline: &str, description: &str, suggestion: &str) -> Self {
        let mut weights: BTreeMap<String, f32> = BTreeMap::new();
        for (text, weight) in [(headline, HEADLINE_WEIGHT), (description, 1.0), (suggestion, 1.0)] {
            for term in terms::distinct(text) {
                *weights.entry(term).or_default() += weight;
            }
        }
        let total: f32 = weights.values().sum();
        for weight in weights.values_mut() {
            *weight = (*weight / total).sqrt();
        }
        Self(weights)
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let products = self.0.iter().filter_map(|(term, weight)| Some(weight * other.0.get(term)?));
        products.sum()
    }
}
