//! Which rounds are on the same code.
//!
//! Two rounds are where their commits are equal, or their diffs have the same content, as after a
//! rebase. It follows that they also are where each is on the same code as a third.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::Review;
use super::names::same_commit;

/// No two spellings of one commit differ in this many characters at their start.
const COMMIT_PREFIX_CHARS: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CodeComparison {
    Same,
    Changed,
    /// The rounds have neither two commits nor two diffs to compare.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
struct Code {
    /// The lowest round that is on this code.
    first_round: u32,
    has_commit: bool,
    has_diff: bool,
}

/// The code of each round that has a commit or a diff, by the round's number.
pub struct CodeVersions(FxHashMap<u32, Code>);

impl CodeVersions {
    pub fn of(review: &Review) -> Self {
        let mut versions = Self(FxHashMap::default());
        let mut by_commit: FxHashMap<CompactString, Vec<(&str, u32)>> = FxHashMap::default();
        versions.0.reserve(review.rounds.len());
        by_commit.reserve(review.rounds.len());
        let mut by_diff: FxHashMap<&str, u32> = FxHashMap::default();
        for (_, round) in review.rounds_by_number() {
            let number = round.number;
            let commit = round.commit.as_deref();
            let hash = round.diff.as_ref().and_then(|diff| diff.content_hash.as_deref());
            if commit.is_none() && hash.is_none() {
                continue;
            }
            let code = Code {
                first_round: number,
                has_commit: commit.is_some(),
                has_diff: hash.is_some(),
            };
            versions.0.insert(number, code);
            if let Some(commit) = commit {
                let start = &commit[..commit.floor_char_boundary(COMMIT_PREFIX_CHARS)];
                let alike =
                    by_commit.entry(CompactString::new(start).to_ascii_lowercase()).or_default();
                match alike.iter().find(|(other, _)| same_commit(other, commit)) {
                    Some(&(_, earlier)) => versions.join(earlier, number),
                    None => alike.push((commit, number)),
                }
            }
            if let Some(hash) = hash {
                versions.join(*by_diff.entry(hash).or_insert(number), number);
            }
        }
        versions
    }

    /// Records that two rounds are on the same code, and so are all those that share either's.
    fn join(&mut self, one: u32, other: u32) {
        let one = self.0[&one];
        let other = self.0[&other];
        if one.first_round == other.first_round {
            return;
        }
        let joined = Code {
            first_round: one.first_round.min(other.first_round),
            has_commit: one.has_commit || other.has_commit,
            has_diff: one.has_diff || other.has_diff,
        };
        for code in self.0.values_mut() {
            if code.first_round == one.first_round || code.first_round == other.first_round {
                *code = joined;
            }
        }
    }

    /// The lowest round on the same code as this one. `None` where its code is not known.
    pub fn first_round_on_code_of(&self, round: u32) -> Option<u32> {
        Some(self.0.get(&round)?.first_round)
    }

    /// The lowest round on the same code, where that is an earlier one.
    pub fn earlier_round_on_code_of(&self, round: u32) -> Option<u32> {
        self.first_round_on_code_of(round).filter(|&first| first != round)
    }

    pub fn compare(&self, one: u32, other: u32) -> CodeComparison {
        let (Some(one), Some(other)) = (self.0.get(&one), self.0.get(&other)) else {
            return CodeComparison::Unknown;
        };
        if one.first_round == other.first_round {
            CodeComparison::Same
        } else if (one.has_commit && other.has_commit) || (one.has_diff && other.has_diff) {
            CodeComparison::Changed
        } else {
            CodeComparison::Unknown
        }
    }

    /// Whether both know the same of the rounds up to this one. A later round can change that, by
    /// linking a commit with a diff.
    pub fn agrees_until(&self, other: &Self, last: u32) -> bool {
        self.0.iter().all(|(&round, code)| round > last || other.0.get(&round) == Some(code))
    }

    pub fn are_same(&self, one: u32, other: u32) -> bool {
        self.compare(one, other) == CodeComparison::Same
    }
}
