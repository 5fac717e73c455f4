//! English words that say nothing about a subject.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const STOP_WORDS: &str = "\
    about above after again all also an and any are as at be because been before being between \
    both but by can could did do does doing during each eg either etc for from further had has \
    have having here how however ie if in instead into is it its itself just may me might more \
    most must my no not now of on once one only or other our out over own rather same shall \
    should since so some still such than that the their them then there these they this those \
    through thus to too under until up upon us very via was we were what when where whether \
    which while who whose why will with within would you your";

pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    WORDS.contains(word)
}
