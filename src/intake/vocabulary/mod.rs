//! What agents' words mean, as tables and the rules for reading them.
//!
//! A negation always wins, because `not_fixed` and `incorrect` contain their opposites.

mod all_clear;
mod claim;
pub mod doubt;
pub mod list_words;
mod phrases;
mod severity;
mod verdict;
mod verdict_words;

pub use self::all_clear::says_nothing_found;
pub use self::claim::{
    Tense, claim, denies_fix, has_reservation, hedges_closing, is_doubted, is_hedged,
    is_unsettled_by,
};
pub use self::phrases::{WordList, any_in, fold, pattern, phrase, words};
pub use self::severity::{
    bare_level, bare_severity, confidence, is_praise_label, is_praise_rating, severity,
};
pub use self::verdict::{
    VerdictMeaning, approves_outright, has_objection, likely_rejection, likely_verdict, verdict,
};
