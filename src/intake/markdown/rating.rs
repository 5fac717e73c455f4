//! Where prose states a severity: in a field, a tag, a badge or a section's title.

use std::sync::LazyLock;

use regex::Regex;

use crate::intake::vocabulary::{self, fold, pattern, phrase};
use crate::model::Severity;
use crate::text::{prefix, trim_leading_symbols};

const MAX_TAGGED_BYTES: usize = 400;

/// These scripts have no spaces, so their words are looked for anywhere, in this order.
const UNSPACED_WORDS: &[(Severity, &[&str])] = &[
    (Severity::Low, &["非阻塞", "低", "轻微", "次要", "可选", "軽微", "낮음", "경미", "사소"]),
    (
        Severity::Critical,
        &["严重", "致命", "阻塞", "紧急", "重大", "緊急", "クリティカル", "치명", "심각"],
    ),
    (Severity::High, &["高", "重要", "必须", "必做", "必須", "높음", "중요", "필수"]),
    (Severity::Medium, &["中", "一般", "警告", "중간", "보통", "경고"]),
];
/// The names of the field, which hold a severity's word themselves.
const UNSPACED_LABELS: &[&str] =
    &["严重程度", "严重性", "严重度", "优先级", "重要度", "重大度", "優先度", "심각도", "중요도"];

const COLOURS: &[(char, Severity)] = &[
    ('🔴', Severity::High),
    ('🚨', Severity::High),
    ('🟠', Severity::High),
    ('🟡', Severity::Medium),
    ('🟢', Severity::Low),
    ('🔵', Severity::Low),
];

/// Words that may stand beside a severity's own in a tag or a title.
const FILLER: &[&str] = &[
    "priority",
    "severity",
    "risk",
    "impact",
    "level",
    "badge",
    "issue",
    "issues",
    "finding",
    "findings",
    "items",
    "fix",
    "to",
    "have",
    "before",
    "merge",
    "merging",
    "and",
    "fixed",
    "latent",
    "severities",
    "launch",
    "release",
    "security",
    "vulnerability",
];

static BRACKETED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[\[(（【]([^\[\]()（）【】]{1,32})[\])）】]"));
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"[:：|·]| [—–-] "));
/// An id that holds its priority, as `P1-2` does.
static PRIORITY_ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(P[0-3])[-.]\d"));

/// The severity in the value of a field or a cell that is made for it.
pub fn of_field(value: &str) -> Option<Severity> {
    vocabulary::severity(value).or_else(|| unspaced(value)).or_else(|| colour(value))
}

pub fn of_section(title: &str) -> Option<Severity> {
    let mut level = None;
    let mut role = None;
    let title =
        title.to_lowercase().replace("nice to have", "optional").replace("stoppers", "stopper");
    let title = title
        .replace("not blocking", "non-blocking")
        .replace("high-level", "")
        .replace("low-level", "");
    for word in phrase(&title) {
        level = level.or(vocabulary::bare_level(&word));
        // "Error handling" and "Bug report" name a subject, and no level.
        if !["error", "errors", "bug", "none", "na", "style", "note", "block", "could", "concern"]
            .contains(&word.as_str())
        {
            role = role.or(vocabulary::bare_severity(&word));
        }
    }
    // An improvement is low only for want of a better word.
    let is_improvement =
        ["recommend", "improvement", "observation"].iter().any(|word| title.contains(word));
    let role = if is_improvement { None } else { role };
    level.or(role).or_else(|| unspaced(&title)).or_else(|| colour(&title))
}

/// Whether a text is nothing but a severity, such as `🟠 Major` or `P1: none`.
pub fn is_only_a_rating(text: &str) -> bool {
    let text = text.to_lowercase().replace("nice to have", "optional");
    let is_known = |word: &String| {
        FILLER.contains(&word.as_str())
            || UNSPACED_LABELS.contains(&word.as_str())
            || word.bytes().all(|byte| byte.is_ascii_digit())
            || vocabulary::bare_severity(word).is_some()
            || (word.chars().count() <= 5 && unspaced(word).is_some())
    };
    let words = phrase(&text);
    // "Security" by itself is a subject.
    words != ["security"] && !words.is_empty() && words.len() <= 5 && words.iter().all(is_known)
}

/// The level in `MAJOR a.rs:3 …`, or after an id as in `R1 medium — …`.
fn shouted_level(line: &str) -> Option<Severity> {
    static LEVEL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:([A-Z]{3,8}) \S|[A-Z]{1,4}-?[0-9]{1,3}:? ([A-Za-z]+) ?[—–:-])")
    });
    let found = LEVEL.captures(trim_leading_symbols(line))?;
    vocabulary::bare_level(found.get(1).or(found.get(2))?.as_str())
}

/// The severity that a line is tagged with: `[P1] …`, `High: …`, `… (Low)` or `Bug | 🟠 Major`.
pub fn of_line(line: &str) -> Option<Severity> {
    let line = prefix(line, MAX_TAGGED_BYTES);
    if let Some(id) = PRIORITY_ID.captures(trim_leading_symbols(line)) {
        return vocabulary::bare_level(&id[1]);
    }
    if let Some(severity) = shouted_level(line) {
        return Some(severity);
    }
    let mut tags: Vec<&str> = Vec::new();
    let mut pieces = SEPARATOR.split(line);
    let first = pieces.next().unwrap_or_default();
    if first.len() < line.len() {
        tags.push(first);
    }
    tags.extend(BRACKETED.captures_iter(line).filter_map(|found| Some(found.get(1)?.as_str())));
    let opening_tags = tags.len();
    // After "Confidence:", a level is no severity.
    if !fold(first).contains("confidence") {
        tags.extend(pieces.take(3));
    }
    let mut role = None;
    for (index, tag) in tags.into_iter().enumerate() {
        let tag = tag.trim();
        // "See Important #2" names another finding.
        if tag.contains(['`', '#']) || !is_only_a_rating(tag) {
            continue;
        }
        let words = phrase(tag);
        if let Some(level) =
            words.iter().find_map(|word| vocabulary::bare_level(word)).or(unspaced(tag))
        {
            return Some(level);
        }
        if index < opening_tags {
            let is_observation = fold(tag) == "observation";
            role = role.or(if is_observation { Some(Severity::Info) } else { of_section(tag) });
        }
    }
    role
}

/// Whether a line opens with a severity, in Markdown or out of it: `[major] …`, `![high](…)`,
/// `MAJOR a.rs:3 …` or `严重：…`.
pub fn opens_line(text: &str) -> bool {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:!?\[([^\]\n]{1,24})\]|([A-Z0-9]{2,10}) \S|([^\s:：]{1,10})[:：] ?\S)")
    });
    let line = prefix(text, MAX_TAGGED_BYTES).lines().next().unwrap_or_default();
    let Some(found) = OPENING.captures(line) else { return false };
    if let Some(tag) = found.get(1) {
        return is_only_a_rating(tag.as_str()) && of_section(tag.as_str()).is_some();
    }
    let word = found.get(2).or(found.get(3)).map_or("", |word| word.as_str());
    vocabulary::bare_level(word).is_some() && !super::all_clear::opens_with_none(line)
}

/// The level that opens a sentence, as in `[P1] It leaks` or `Critical: it leaks`.
pub fn opening_tag(line: &str) -> Option<Severity> {
    let (tag, rest) =
        trim_leading_symbols(prefix(line, MAX_TAGGED_BYTES)).split_once([']', ':'])?;
    let is_sentence =
        rest.split_whitespace().count() > 1 && !super::all_clear::opens_with_none(rest);
    if is_sentence { vocabulary::bare_level(tag) } else { None }
}

/// A coloured mark at the start of a line, which is the weakest way to give a severity.
pub fn colour(line: &str) -> Option<Severity> {
    let marks = &line[..line.len() - trim_leading_symbols(line).len()];
    COLOURS.iter().find(|(mark, _)| marks.contains(*mark)).map(|&(_, severity)| severity)
}

fn unspaced(text: &str) -> Option<Severity> {
    if text.is_ascii() {
        return None;
    }
    let mut text = prefix(text, 60).to_owned();
    for label in UNSPACED_LABELS {
        text = text.replace(label, "");
    }
    let is_named = |words: &[&str]| words.iter().any(|word| text.contains(word));
    UNSPACED_WORDS.iter().find(|(_, words)| is_named(words)).map(|&(severity, _)| severity)
}
