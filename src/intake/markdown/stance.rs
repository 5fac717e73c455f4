//! What prose says of the change as a whole. The worst that it says anywhere is its stance.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, BlockKind};
use super::outline::is_heading_or_label;
use super::{alarms, all_clear, fields, topics};
use crate::intake::vocabulary::{self, VerdictMeaning, WordList, fold, pattern};
use crate::model::Verdict;
use crate::text::trim_leading_symbols;

/// What follows these is the verdict, in whatever words.
const VERDICT_LABELS: WordList = &[
    "verdict",
    "finalverdict",
    "overallverdict",
    "reviewverdict",
    "decision",
    "finaldecision",
    "reviewdecision",
    "mergedecision",
    "overallcorrectness",
    "判定",
    "最終判定",
    "裁决",
    "판정",
];
/// What follows these is the verdict where its words are a verdict's.
const POSSIBLE_LABELS: WordList = &[
    "status",
    "overallstatus",
    "reviewstatus",
    "approvalstatus",
    "result",
    "reviewresult",
    "outcome",
    "reviewoutcome",
    "recommendation",
    "finalrecommendation",
    "overallrecommendation",
    "mergerecommendation",
    "assessment",
    "overallassessment",
    "finalassessment",
    "overall",
    "conclusion",
    "summary",
    "bottomline",
    "approval",
    "结论",
    "审查结论",
    "总结",
    "结果",
    "結果",
    "結論",
    "総合評価",
    "결론",
    "결과",
];

/// `Ready to merge?`, with its answer.
static MERGE_QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:ready|safe|ok) (?:to|for) (?:merge|ship|proceed|production)\s*[?:？：]+\s*(.*)",
    )
});
/// A form that offers several verdicts states none.
static CHOICES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:approved?|pass|yes)\W*(?:\||/| or )\W*(?:\w+[ _])?(?:changes|request",
        r"|reject|block|fail|no|needs)",
    ))
});
static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\bthe verdict is (?:blocking|changes_needed)|\bpatch is incorrect",
        r"|\bfix all (?:the )?(?:findings|issues)",
        r"|\bhold off (?:on )?merging|\bchanges recommended\b|\bnot ready to merge",
        r"|\bnack\b|\bapproved?\s*[:?]\s*no\b|\b(?:withdraw|retract)\w* my approval",
        r"|\b(?:needs|requires) another (?:round|pass)|수정 후|재검토 필요",
        r"|不(?:建议|能|可以?|应)合[并入]|需要?修[复改]后|修[复改]后.?合[并入]|不通过|未通过审|差し戻し|マージ(?:不可|できません)",
        r"|要修正|머지 불가|반려|수정 필요",
    ))
});
/// How many findings a review says that it has.
static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?im)^\W*(?:i )?found ([0-9]{1,4}) (?:\w+ )?(?:issues?|problems?|findings?|bugs?)\b")
});

#[derive(Default)]
pub struct Stance {
    pub verdict: Option<Verdict>,
    /// A sentence objects, though it is no verdict.
    pub objects: bool,
    /// A finding's own text does, which counts where there is no verdict.
    pub a_finding_objects: bool,
    pub says_nothing_was_found: bool,
    pub is_instruction: bool,
    pub failure: Option<String>,
    pub announced_findings: usize,
}

pub fn is_verdict_label(label: &str) -> bool {
    let label = fold(label);
    VERDICT_LABELS.contains(&label.as_str())
        || POSSIBLE_LABELS.contains(&label.as_str())
        || label == "readytomerge"
}

impl Stance {
    /// `heading` is the one whose text the block opens.
    pub fn read(&mut self, block: &Block, heading: Option<&Block>) {
        let text = block.text.as_str();
        for line in text.lines().flat_map(|line| line.split(" · ")) {
            self.add(verdict_of_line(line, block), block);
        }
        if let Some(heading) = heading {
            let label = topics::after_numbering(&heading.text).unwrap_or(&heading.text);
            let first_line = block.first_line();
            let value =
                fields::split_label(first_line).filter(|(label, _)| is_verdict_label(label));
            if value.is_none() && !MERGE_QUESTION.is_match(first_line) {
                self.add(verdict_after(label, first_line), block);
            }
        }
        // A section's title, such as "Must fix", says nothing of whether anything is in it.
        if !is_heading_or_label(block) && !all_clear::denies_findings(text) {
            self.objects |= vocabulary::has_objection(text) || OBJECTION.is_match(text);
        }
        if let Some(admission) = all_clear::admission_of_failure(text) {
            self.failure.get_or_insert_with(|| admission.to_owned());
        }
        self.is_instruction |= all_clear::is_instruction(text);
        // Under a heading such as "Style", an all-clear is only about that.
        let is_about_a_part = heading.is_some_and(|it| {
            topics::of_title(&it.text) == topics::Topic::Unknown
                && !fold(&it.text).contains("review")
                && it.text.len() < 25
        });
        if !block.is_quoted && !is_about_a_part {
            self.says_nothing_was_found |= all_clear::says_nothing_was_found(text);
        }
        if let Some(count) = ANNOUNCEMENT.captures(text).and_then(|found| found[1].parse().ok()) {
            self.announced_findings = self.announced_findings.max(count);
        }
    }

    /// A verdict that follows the last finding stands inside it, where it may only reject.
    pub fn read_within_finding(&mut self, text: &str) {
        self.objects |= alarms::has_buried_rejection(text);
        self.a_finding_objects |= vocabulary::has_objection(text);
        for line in text.lines() {
            let line = line.replace('*', "");
            let is_verdict = fields::split_label(&line)
                .is_some_and(|(label, _)| VERDICT_LABELS.contains(&fold(label).as_str()));
            if is_verdict || MERGE_QUESTION.is_match(&line) {
                let verdict = verdict_of_labelled_line(&line).filter(|&it| it > Verdict::Approved);
                self.verdict = self.verdict.max(verdict);
            }
        }
    }

    /// What is quoted is somebody else's approval.
    fn add(&mut self, verdict: Option<Verdict>, block: &Block) {
        if !block.is_quoted || verdict > Some(Verdict::Approved) {
            self.verdict = self.verdict.max(verdict);
        }
    }
}

fn verdict_of_line(line: &str, block: &Block) -> Option<Verdict> {
    if let Some(verdict) = verdict_of_labelled_line(line) {
        return Some(verdict);
    }
    // A line that is nothing but a verdict, such as `**CHANGES REQUESTED**`.
    let words = trim_leading_symbols(line).trim_end_matches(|c: char| !c.is_alphanumeric());
    let is_alone =
        block.text.trim() == line.trim() && !matches!(block.kind, BlockKind::Item { .. });
    let is_shouted =
        words.len() <= 30 && !words.contains(char::is_lowercase) && !words.contains(':');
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

fn verdict_of_labelled_line(line: &str) -> Option<Verdict> {
    if let Some(question) = MERGE_QUESTION.captures(line) {
        let answer = question[1].trim();
        if answer.is_empty() || CHOICES.is_match(answer) {
            return None;
        }
        return vocabulary::verdict(answer).stance().or(Some(Verdict::ChangesNeeded));
    }
    let (label, value) = fields::split_label(line)?;
    verdict_after(topics::after_numbering(label).unwrap_or(label), value)
}

fn verdict_after(label: &str, value: &str) -> Option<Verdict> {
    let label = fold(label);
    let value = value.trim().trim_matches(['"', '`']);
    if value.is_empty() || CHOICES.is_match(value) {
        return None;
    }
    if VERDICT_LABELS.contains(&label.as_str()) || label == "readytomerge" {
        return match vocabulary::verdict(value) {
            VerdictMeaning::Unknown if all_clear::says_nothing_was_found(value) => {
                Some(Verdict::Approved)
            }
            // A verdict that is not understood is no approval.
            VerdictMeaning::Unknown => Some(Verdict::ChangesNeeded),
            meaning => meaning.stance(),
        };
    }
    let is_short =
        vocabulary::phrase(value.split(['.', ',', '(', '—', '。']).next().unwrap_or_default())
            .len()
            <= 5;
    // `issues_found` says that there are findings, whose severities then decide.
    if POSSIBLE_LABELS.contains(&label.as_str()) && is_short && fold(value) != "issuesfound" {
        return vocabulary::likely_verdict(value);
    }
    None
}
