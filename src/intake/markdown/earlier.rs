//! What a second review says has become of a finding of the first.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Block;
use crate::intake::vocabulary::pattern;
use crate::model::Claim;
use crate::text::prefix;

const MAX_SEARCHED_BYTES: usize = 400;

static STILL_OPEN: LazyLock<Regex> = LazyLock::new(|| {
    let english = "not (?:[a-z]+ )?(?:fixed|resolved|addressed)|unresolved|unaddressed|\
        partially|partial fix|still|persists|remains? open";
    pattern(&format!(r"(?i)\b(?:{english})\b|❌|未修|未解|部分|未対応|미해결"))
});
/// The word must stand by itself, as in `The lock: fixed.`, and not inside a sentence.
static CLOSED: LazyLock<Regex> = LazyLock::new(|| {
    let words = "fixed|resolved|addressed|closed|已修复|已解决|解消|修正済み?|해결됨?";
    pattern(&format!(
        r"(?i)(?:^|[:：—–→]|\s-)\s*(?:✅\s*)?(?:{words})\s*(?:$|[.。(（—–:]|in\b|by\b)"
    ))
});

/// What follows "fixed" may take it back.
static TAKEN_BACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:but|however|except|reintroduced|reverted|regressed|missed)\b|但|하지만")
});

/// Reads an item, or a row with its cells.
pub fn what_became_of(block: &Block) -> Option<Claim> {
    let texts = || {
        std::iter::once(block).chain(&block.children).map(|it| prefix(&it.text, MAX_SEARCHED_BYTES))
    };
    if texts().any(|text| STILL_OPEN.is_match(text)) {
        Some(Claim::Open)
    } else if texts().any(says_closed) {
        Some(Claim::Fixed)
    } else {
        None
    }
}

fn says_closed(text: &str) -> bool {
    // After a label such as "Author's reply", the word is not the reviewer's own.
    static NOT_OWN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(?:reply|response|author|claim|expected)[^:]{0,12}$"));
    CLOSED.find(text).is_some_and(|found| {
        !NOT_OWN.is_match(&text[..found.start()]) && !TAKEN_BACK.is_match(&text[found.end()..])
    })
}
