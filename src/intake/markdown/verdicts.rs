//! The ways in which prose states a verdict: after a label, in a title, or in a sentence.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, BlockKind};
use super::outline::is_real_heading;
use super::{all_clear, fields, rating, tone, topics};
use crate::intake::vocabulary::{self, VerdictMeaning, WordList, fold, pattern, phrase};
use crate::model::{Severity, Verdict};
use crate::text::{prefix, trim_leading_symbols};

/// More words than this are a sentence, which may hold a verdict's word by chance.
const MAX_VERDICT_WORDS: usize = 5;

/// What follows a label that ends in one of these is the verdict, in whatever words.
const SURE_ENDINGS: WordList = &["verdict", "veredito", "veredicto", "判定", "裁决", "판정"];
const SURE_LABELS: WordList = &[
    "decision",
    "finaldecision",
    "reviewdecision",
    "mergedecision",
    "overallcorrectness",
    "readytomerge",
];
/// What follows these is the verdict where its words are a verdict's.
const POSSIBLE_ENDINGS: WordList =
    &["recommendation", "assessment", "conclusion", "结论", "結論", "결론", "rereview", "复审"];
const POSSIBLE_LABELS: WordList = &[
    "status",
    "overallstatus",
    "reviewstatus",
    "approvalstatus",
    "result",
    "reviewresult",
    "outcome",
    "reviewoutcome",
    "overall",
    "summary",
    "bottomline",
    "approval",
    "taskquality",
    "codequality",
    "总结",
    "结果",
    "审查结果",
    "评审结果",
    "結果",
    "総合評価",
    "결과",
    "종합의견",
];

/// A label with one of these recalls what was said before.
static OF_EARLIER_ROUND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:previous|prior|original|initial|earlier)\b|前回|上一?轮|이전")
});
/// `Ready to merge?`, with its answer.
static MERGE_QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:ready|safe|ok) (?:to|for) (?:merge|ship|proceed|production)\s*[?:？：]+\s*(.*)",
    )
});
/// A form that offers several verdicts states none.
static CHOICES: LazyLock<Regex> = LazyLock::new(|| {
    let others = "changes|request|reject|block|fail|no|needs";
    pattern(&format!(r"(?i)(?:approved?|pass|yes)\W*(?:\||/| or )\W*(?:\w+[ _])?(?:{others})"))
});
/// A whole sentence that says that the change may merge. Any other ending may be a condition.
static APPROVING_SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
    let subject = r"(?:this|the) (?:pr|pull request|change|patch|code|implementation)|this|it";
    let state = "approved|(?:safe|ready|good|ok) (?:to|for) merge";
    let remarks =
        r"(?:\w+ ){0,2}(?:minor|optional|non-blocking)(?: [\w-]+){1,2}|nits|notes|comments";
    let forms = [
        format!("(?:{subject}) (?:is|looks|appears) (?:{state})"),
        "(?:safe|ready|good) to merge".to_owned(),
        format!("(?:i )?approved? (?:with (?:{remarks})|for merge)"),
    ];
    let ending = format!(r"(?: as.is| with (?:{remarks}))?[^\w?]*$");
    pattern(&format!("(?i)^(?:{}){ending}", forms.join("|")))
});
/// After an approval, these make it depend on something.
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    let words = "after|once|if|when|until|unless|pending|provided|assuming|but|except|only|\
        as soon as|as long as|then|before|required|fix|fixes|changes|conditions?|subject";
    pattern(&format!(r"(?i)\b(?:{words})\b|\?"))
});

#[derive(PartialEq)]
enum Label {
    Sure,
    Possible,
    Other,
}

fn kind_of(label: &str) -> Label {
    let folded = fold(topics::after_numbering(label).unwrap_or(label));
    let ends_in = |endings: WordList| endings.iter().any(|ending| folded.ends_with(ending));
    if OF_EARLIER_ROUND.is_match(label) || label.split_whitespace().count() > MAX_VERDICT_WORDS {
        Label::Other
    } else if ends_in(SURE_ENDINGS) || SURE_LABELS.contains(&folded.as_str()) {
        Label::Sure
    } else if ends_in(POSSIBLE_ENDINGS) || POSSIBLE_LABELS.contains(&folded.as_str()) {
        Label::Possible
    } else {
        Label::Other
    }
}

pub fn offers_choices(line: &str) -> bool {
    fields::split_label(line)
        .is_some_and(|(label, value)| is_label(label) && CHOICES.is_match(value))
}

pub fn is_label(label: &str) -> bool {
    kind_of(label) != Label::Other
}

/// Whether a paragraph opens with `Verdict: …` or `Ready to merge? …`. A verdict such as "OK"
/// may be about one finding, and does not count.
pub fn is_verdict_line(block: &Block) -> bool {
    let line = block.first_line();
    let is_labelled = fields::split_label(line).is_some_and(|(label, value)| {
        kind_of(label) == Label::Sure && !["", "ok", "fine"].contains(&fold(value).as_str())
    });
    block.kind == BlockKind::Paragraph && (is_labelled || MERGE_QUESTION.is_match(line))
}

/// Whether a heading holds its verdict, as `Verdict: ship with warnings` does.
pub fn is_in_title(title: &str) -> bool {
    split_title(title).is_some_and(|(label, _)| is_label(label) && fold(label) != "recommendation")
}

fn split_title(title: &str) -> Option<(&str, &str)> {
    fields::split_label(title).or_else(|| title.split_once(" — ")).filter(|it| !it.1.is_empty())
}

pub fn of_line(line: &str, block: &Block) -> Option<Verdict> {
    if let Some(verdict) = of_labelled_line(line) {
        return Some(verdict);
    }
    if is_real_heading(block)
        && let Some((title, ending)) = line.rsplit_once(" — ").or(line.rsplit_once(" - "))
    {
        // "Security — PASS" is about one part, and "Review of #15 — Approved" about the whole.
        if is_label(title) || (title.to_lowercase().contains("review") && is_outright(ending)) {
            return after_label("result", ending);
        }
    }
    // A line that is nothing but a verdict, such as `**CHANGES REQUESTED**`.
    let words = trim_leading_symbols(line).trim_end_matches(|c: char| !c.is_alphanumeric());
    let is_alone = block.text.trim() == line.trim() && !block.is_item();
    let is_shouted = words.len() <= 30
        && !words.contains(char::is_lowercase)
        && !words.contains([':', '：', '。', '.']);
    let is_section = block.is_heading()
        && !block.children.is_empty()
        && topics::of_title(line) != topics::Topic::Unknown;
    let is_plain = ["approved", "lgtm", "readytomerge"].contains(&fold(words).as_str());
    if is_alone && !is_section && (is_shouted || is_plain) {
        vocabulary::likely_verdict(words)
    } else {
        None
    }
}

fn is_outright(text: &str) -> bool {
    phrase(text).len() <= 3
        && (vocabulary::approves_outright(text) || vocabulary::has_objection(text))
}

/// The verdict in the first block below a heading such as "Verdict".
pub fn below_heading(heading: &Block, block: &Block) -> Option<Verdict> {
    let line = block.first_line();
    let has_own_label = fields::split_label(line).is_some_and(|(label, _)| is_label(label));
    if has_own_label || MERGE_QUESTION.is_match(line) {
        return None;
    }
    // A summary is in sentences, whose first words may be "The fix".
    let is_sentence = phrase(line.split(". ").next().unwrap_or_default()).len() > MAX_VERDICT_WORDS;
    if kind_of(&heading.text) == Label::Possible && is_sentence && block.bold_bytes == 0 {
        return None;
    }
    after_label(&heading.text, line)
}

/// An approval in so many words, such as "This change is safe to merge".
pub fn in_sentences(block: &Block) -> Option<Verdict> {
    const MAX_SEARCHED_BYTES: usize = 2_048;
    let text = prefix(&block.text, MAX_SEARCHED_BYTES).replace('\n', " ");
    let mut sentences = text.split_inclusive(". ").map(trim_leading_symbols);
    let is_form = text.starts_with("[ ]") || CHOICES.is_match(&text);
    let is_asked = MERGE_QUESTION.is_match(&text);
    if !is_form && !is_asked && sentences.any(is_approving) {
        Some(Verdict::Approved)
    } else {
        None
    }
}

/// A dash may lead to the approval's reason, which must not take it back.
fn is_approving(sentence: &str) -> bool {
    let (approval, reason) = sentence.split_once(" — ").unwrap_or((sentence, ""));
    let is_denied = phrase(reason).first().is_some_and(|word| word == "no" || word == "not");
    APPROVING_SENTENCE.is_match(approval)
        && !sentence.contains(['❌', '✗'])
        && !is_denied
        && !CONDITION.is_match(reason)
}

/// A verdict that follows the last finding stands inside it, where it may only reject.
pub fn rejection_within_finding(line: &str) -> Option<Verdict> {
    let line = line.replace('*', "");
    // Some reviews give each finding a verdict of its own, which says how much it matters.
    let is_verdict = fields::split_label(&line).is_some_and(|(label, value)| {
        kind_of(label) == Label::Sure
            && rating::of_field(value).is_none_or(|it| it >= Severity::High)
    });
    if !is_verdict && !MERGE_QUESTION.is_match(&line) {
        return None;
    }
    of_labelled_line(&line).filter(|&verdict| verdict > Verdict::Approved)
}

fn of_labelled_line(line: &str) -> Option<Verdict> {
    if let Some(question) = MERGE_QUESTION.captures(line) {
        let answer = question[1].trim();
        if answer.is_empty() || CHOICES.is_match(answer) {
            return None;
        }
        return vocabulary::verdict(answer).stance().or(Some(Verdict::ChangesNeeded));
    }
    let (label, value) = fields::split_label(line)?;
    after_label(label, value)
}

/// `SHIP as the first version`.
fn opens_with_shouted_approval(value: &str) -> bool {
    let sentence = value.split(". ").next().unwrap_or_default();
    let Some((word, rest)) = sentence.split_once(' ') else { return false };
    ["SHIP", "ACCEPT", "ACCEPTED"].contains(&word)
        && !CONDITION.is_match(rest)
        && !tone::finds_fault(rest)
}

fn after_label(label: &str, value: &str) -> Option<Verdict> {
    let value = value.trim().trim_matches(['"', '`']);
    if value.is_empty() || CHOICES.is_match(value) {
        return None;
    }
    match kind_of(label) {
        Label::Sure => match vocabulary::verdict(value) {
            VerdictMeaning::Unknown if all_clear::clears_whole_change(value) => {
                Some(Verdict::Approved)
            }
            VerdictMeaning::Unknown if opens_with_shouted_approval(value) => {
                Some(Verdict::Approved)
            }
            // A verdict that is not understood is no approval.
            VerdictMeaning::Unknown => Some(Verdict::ChangesNeeded),
            meaning => meaning.stance(),
        },
        Label::Possible => {
            let clause = value.split(['.', ',', '(', '—', '。']).next().unwrap_or_default();
            let clause = clause.split(" - ").next().unwrap_or_default();
            // `issues_found` says that there are findings, whose severities then decide.
            let is_verdict =
                phrase(clause).len() <= MAX_VERDICT_WORDS && fold(value) != "issuesfound";
            if is_verdict { vocabulary::likely_verdict(value) } else { None }
        }
        Label::Other => None,
    }
}
