//! Makes a person's split hold, both for the reports that are stored and for those to come.

use rustc_hash::FxHashSet;

use super::sameness::say_the_same;
use crate::model::names::fold_category;
use crate::model::{Entry, OccurrenceId, Review, Triage};

/// How many different wordings on each side of a split the other reports are compared with.
const MAX_WORDINGS: usize = 8;

/// The files and categories in which a person has split a finding. There, one key has been shown to
/// cover two problems, wherever its line moves, so it joins nothing by itself.
pub struct SplitKeys<'a>(FxHashSet<(&'a str, String)>);

impl<'a> SplitKeys<'a> {
    pub fn of(review: &'a Review) -> Self {
        let mut keys = FxHashSet::default();
        for action in review.actions.iter() {
            let Triage::Split { into, occurrences } = &action.triage else { continue };
            if review.follow_merges(*into) == review.follow_merges(action.finding) {
                continue;
            }
            for &id in occurrences {
                let entry = &review.occurrences[id].entry;
                keys.insert((entry.file.as_str(), fold_category(&entry.category)));
                keys.insert((review.findings[*into].file.as_str(), fold_category(&entry.category)));
            }
        }
        Self(keys)
    }

    pub fn contains(&self, entry: &'a Entry) -> bool {
        !self.0.is_empty()
            && self.0.contains(&(entry.file.as_str(), fold_category(&entry.category)))
    }
}

/// Those of a finding's `members` that go with the `named` ones, as they say the same.
///
/// A person splits what they see, which is one round. What they left behind in that round shows
/// what must stay, and the reports of other rounds and of earlier runs follow whichever they
/// repeat.
pub fn reports_that_follow(
    review: &Review,
    members: &[OccurrenceId],
    named: &[OccurrenceId],
) -> Vec<OccurrenceId> {
    let named_rounds: FxHashSet<u32> = named.iter().map(|&id| review.result_of(id).round).collect();
    let mut staying = Vec::new();
    let mut undecided = Vec::new();
    for &id in members.iter().filter(|id| !named.contains(id)) {
        let result = review.result_of(id);
        if named_rounds.contains(&result.round) && result.is_current() {
            staying.push(id);
        } else {
            undecided.push(id);
        }
    }
    let leaving = wordings(review, named);
    let staying = wordings(review, &staying);
    undecided.retain(|&id| {
        let entry = &review.occurrences[id].entry;
        if staying.iter().any(|other| entry.has_words_of(other)) {
            return false;
        }
        // With nothing left behind to compare with, only a word-for-word repeat is sure to belong.
        let is_alike = |others: &[&Entry]| others.iter().any(|other| say_the_same(entry, other));
        leaving.iter().any(|other| entry.has_words_of(other))
            || (!staying.is_empty() && is_alike(&leaving) && !is_alike(&staying))
    });
    undecided
}

fn wordings<'a>(review: &'a Review, occurrences: &[OccurrenceId]) -> Vec<&'a Entry> {
    let mut wordings: Vec<&Entry> = Vec::new();
    for &id in occurrences {
        let entry = &review.occurrences[id].entry;
        if wordings.len() < MAX_WORDINGS && !wordings.iter().any(|known| entry.has_words_of(known))
        {
            wordings.push(entry);
        }
    }
    wordings
}
