//! Whether a sentence finds fault or approves, where its place in the review does not tell.

use std::sync::LazyLock;

use regex::Regex;

use crate::intake::vocabulary::pattern;
use crate::text::{prefix, trim_leading_symbols};

const MAX_SEARCHED_BYTES: usize = 1_024;

/// Words that name a fault, or ask for a change.
static FAULT: LazyLock<Regex> = LazyLock::new(|| {
    let english = "missing|inaccurate|lack(?:s|ing)?|broken|incorrect(?:ly)?|wrong|unused|unsafe|\
        insecure|duplicat\\w+|hard.?coded|inconsisten\\w+|redundant|unnecessar\\w+|violat\\w+|\
        mismatch\\w*|leak\\w*|vulnerab\\w+|crash\\w*|bugs?|should|must|needs? to|consider|could|\
        recommend\\w*|suggest\\w*|however|but|though|except|does not|doesn't|is not|isn't|are not|\
        never|fails?";
    let others = "缺少|缺失|未|没有|不一致|不符|建议|应|需要|但|風險|风险|ない|ません|不足|べき|必要|推奨|\
        누락|불일치|위반|않|필요|권장|하지만";
    pattern(&format!(r"(?i)\b(?:{english})\b|{others}"))
});

/// A clause that says that something is as it should be.
static PRAISE: LazyLock<Regex> = LazyLock::new(|| {
    let good = "correct|sound|safe|fine|good|clean|solid|consistent|covered|verified|appropriate";
    let forms = [
        format!(r"\b(?:is|are|looks?|remains?) (?:\w+(?:ly |-))?(?:{good})\b"),
        format!(r"\w (?:{good}|handled)$"),
        r"\b(?:correctly|properly) \w|\b(?:uses?|reads?) correct\b".to_owned(),
        r"^(?:good|excellent|great|nice|well[ -](?:done|written|\w+ed))\b".to_owned(),
    ];
    pattern(&format!("(?i){}", forms.join("|")))
});

/// In a clause of praise, these turn it around: "Nothing ensures that the path is safe".
static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:not|no|nothing|nobody|without|assum\w+|whether|unless|only)\b|n['’]t\b")
});

pub fn finds_fault(text: &str) -> bool {
    FAULT.is_match(prefix(text, MAX_SEARCHED_BYTES))
}

/// Whether a text opens with praise, and takes nothing of it back.
pub fn is_praise(text: &str) -> bool {
    let text = trim_leading_symbols(prefix(text, MAX_SEARCHED_BYTES));
    let opening = text.split([':', '—', ';', '\n']).next().unwrap_or_default();
    let opening = opening.split(". ").next().unwrap_or_default();
    PRAISE.is_match(opening.trim()) && !DENIAL.is_match(opening) && !finds_fault(text)
}
