//! Signs of a grave problem or of a rejection in text that was not read as either.
//!
//! No reader knows every layout. So before a text may pass, what is left of it is searched for
//! these.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, BlockKind};
use super::outline::is_heading_or_label;
use super::{all_clear, rating};
use crate::intake::vocabulary::{self, pattern};
use crate::model::Severity;

/// A sentence that asserts a grave problem, or a line of a tool that reports one.
static GRAVE_PROBLEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)\b(?:there is|there's|i found|has|have|contains|introduces) (?:an?|one|two|\d+) ",
        r"(?:critical|severe|serious|blocking|high-severity)\b",
        r"|^\s*(?:🔴|🚨)\s*\S+ \S+ \S+|^\S+:\d+(?::\d+)?: (?:critical|fatal|high):",
        r"|(?:^|[。，\s])存在(?:严重|致命)|必须修复|(?:重大|致命的)な.{0,20}があります|(?:치명적인|심각한) .{0,20}있습니다",
    ))
});

/// A rejection in a fence, a table or a ticked box.
static BURIED_REJECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)^\W*(?:verdict|decision)\W+(?:reject\w*|block\w*|fail\w*|request.changes",
        r"|changes.\w+|needs.\w+)\W*$",
        r"|^[-* ]*\[x\]\W*(?:request|reject|block|changes|needs)",
    ))
});

pub fn has_buried_rejection(text: &str) -> bool {
    BURIED_REJECTION.is_match(text)
}

/// Whether a block's own text holds such a sign.
pub fn is_alarming(block: &Block) -> bool {
    match block.kind {
        BlockKind::Table => is_alarming_table(block),
        _ if is_heading_or_label(block) => false,
        _ => {
            let is_tagged = |line| rating::opening_tag(line) >= Some(Severity::High);
            let is_grave = GRAVE_PROBLEM.is_match(&block.text) || block.text.lines().any(is_tagged);
            (is_grave && !all_clear::opens_with_none(&block.text))
                || has_buried_rejection(&block.text)
        }
    }
}

/// A count of grave findings above zero, or a rejection in a column of verdicts.
fn is_alarming_table(table: &Block) -> bool {
    let Some((header, rows)) = table.children.split_first() else { return false };
    let is_of_verdicts =
        |cell: &Block| ["verdict", "decision"].contains(&vocabulary::fold(&cell.text).as_str());
    let verdict_column = header.children.iter().position(is_of_verdicts);
    for row in rows {
        if let [level, count] = row.children.as_slice()
            && vocabulary::bare_level(&level.text) >= Some(Severity::High)
            && count.text.trim().parse::<u32>().is_ok_and(|count| count > 0)
        {
            return true;
        }
        let verdict = verdict_column.and_then(|column| row.children.get(column));
        if verdict.is_some_and(|cell| vocabulary::likely_rejection(&cell.text).is_some()) {
            return true;
        }
    }
    false
}
