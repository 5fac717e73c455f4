//! What prose says of the change as a whole. The worst that it says anywhere is its stance.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Block;
use super::outline::is_heading_or_label;
use super::{alarms, all_clear, topics, verdicts};
use crate::intake::vocabulary::{self, fold, pattern};
use crate::model::Verdict;

static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\bthe verdict is (?:blocking|changes_needed)|\bpatch is incorrect",
        r"|\bfix all (?:the )?(?:findings|issues)",
        r"|\bhold off (?:on )?merging|\bchanges recommended\b|\bnot ready to merge",
        r"|\bnack\b|\bapproved?\s*[:?]\s*no\b|\b(?:withdraw|retract)\w* my approval",
        r"|\bplease (?:address|fix|resolve) (?:these|the (?:above|following|issues))",
        r"|\baddress before merg|修正して.{0,8}(?:プッシュ|ください)|需要?返工",
        r"|\b(?:needs|requires) another (?:round|pass)|수정 후|재검토 필요",
        r"|不(?:建议|能|可以?|应)合[并入]|需要?修[复改]后|修[复改]后.?合[并入]|不通过|未通过审|差し戻し|マージ(?:不可|できません)",
        r"|要修正|머지 불가|반려|수정 필요",
    ))
});
/// How many findings a review says that it has.
static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"^\W*(?:i )?found ([0-9]{1,4}) (?:\w+ )?(?:issues?|problems?|findings?|bugs?)\b",
        r"\bgenerated ([0-9]{1,4}) comments?\b",
        r"^\W*actionable comments posted: ([0-9]{1,4})",
    ];
    pattern(&format!("(?im){}", forms.join("|")))
});

#[derive(Default)]
pub struct ProseSigns {
    pub verdict: Option<Verdict>,
    /// A sentence objects, though it is no verdict.
    pub has_objection: bool,
    /// A finding's own text does, which counts where there is no verdict.
    pub a_finding_objects: bool,
    pub clears_whole_change: bool,
    pub says_all_are_fixed: bool,
    pub is_instruction: bool,
    pub failure: Option<String>,
    pub announced_findings: usize,
}

impl ProseSigns {
    /// `heading` is the one whose text the block opens.
    pub fn read(&mut self, block: &Block, heading: Option<&Block>) {
        let text = block.text.as_str();
        for line in text.lines().flat_map(|line| line.split(" · ")) {
            self.add(verdicts::of_line(line, block), block);
        }
        if let Some(heading) = heading {
            self.add(verdicts::below_heading(heading, block), block);
        }
        self.add(verdicts::in_sentences(block), block);
        // A section's title, such as "Must fix", says nothing of whether anything is in it.
        let is_title = is_heading_or_label(block) && !verdicts::is_in_title(text);
        if !is_title && !all_clear::opens_with_none(text) {
            // "Blocking issues: 0 (must fix)" objects to nothing.
            let said: Vec<_> = text
                .lines()
                .filter(|line| !all_clear::opens_with_none(line) && !verdicts::offers_choices(line))
                .collect();
            let said = said.join(" ");
            self.has_objection |= vocabulary::has_objection(&said) || OBJECTION.is_match(&said);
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
            self.clears_whole_change |= all_clear::clears_whole_change(text);
            self.says_all_are_fixed |= all_clear::says_all_are_fixed(text);
        }
        if let Some(count) = announced_count(text) {
            self.announced_findings = self.announced_findings.max(count);
        }
    }

    /// A verdict that follows the last finding stands inside it, where it may only reject.
    pub fn read_within_finding(&mut self, text: &str) {
        self.has_objection |= alarms::has_buried_rejection(text);
        self.a_finding_objects |= vocabulary::has_objection(text);
        for line in text.lines() {
            self.verdict = self.verdict.max(verdicts::rejection_within_finding(line));
        }
    }

    /// What is quoted is somebody else's approval.
    fn add(&mut self, verdict: Option<Verdict>, block: &Block) {
        if !block.is_quoted || verdict > Some(Verdict::Approved) {
            self.verdict = self.verdict.max(verdict);
        }
    }
}

fn announced_count(text: &str) -> Option<usize> {
    ANNOUNCEMENT.captures(text)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}
