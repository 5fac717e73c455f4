//! The tables of words about the change as a whole, which `verdict` reads.

use super::WordList;

pub const NO_STANCE: WordList = &[
    "comment",
    "commented",
    "comments",
    "commentonly",
    "abstain",
    "neutral",
    "none",
    "na",
    "nonblocking",
];
pub const BLOCKS: WordList = &[
    "block", "blocked", "blocking", "blocker", "blockers", "reject", "rejected", "veto", "deny",
    "denied", "critical", "nogo",
];
pub const APPROVES: WordList = &[
    "approve",
    "approved",
    "approval",
    "lgtm",
    "pass",
    "passed",
    "passing",
    "accept",
    "accepted",
    "acceptable",
    "correct",
    "clean",
    "ready",
    "ship",
    "merge",
    "mergeable",
    "converge",
    "converged",
    "good",
    "signoff",
    "signed",
    "通过",
    "承認",
    "승인",
    "통과",
    "合格",
    "批准",
    "审查通过",
    "评审通过",
    "可以合并",
    "可合并",
    "マージ可",
    "マージ可能",
];
/// These approve as a verdict, but as a status they may only mean that the run ended.
pub const MIGHT_APPROVE: WordList =
    &["ok", "okay", "yes", "go", "green", "safe", "secure", "success"];
/// These approve whatever stands beside them. `clean` and `ready` do not, because they may be part
/// of "clean up" or "far from ready".
pub const APPROVES_OUTRIGHT: WordList =
    &["approve", "approved", "lgtm", "pass", "passed", "converged", "通过", "승인", "통과"];
pub const ASKS_CHANGES: WordList = &[
    "changes",
    "change",
    "revise",
    "revision",
    "revisions",
    "rework",
    "needs",
    "need",
    "fail",
    "failed",
    "failure",
    "fails",
    "incorrect",
    "fix",
    "fixes",
    "required",
    "requires",
    "concerns",
    "attention",
    "warn",
    "warning",
    "caution",
    "unsafe",
    "unapproved",
    "disapprove",
    "disapproved",
    "unacceptable",
    "hold",
    "red",
    "issues",
    "findings",
    "incomplete",
    "inconclusive",
    "withheld",
    "revoked",
    "withdrawn",
    "不通过",
    "未通过",
];
/// These make an approval depend on something.
pub const CONDITIONS: WordList = &[
    "conditional",
    "conditionally",
    "conditions",
    "after",
    "once",
    "if",
    "before",
    "until",
    "when",
    "unless",
    "pending",
    "provided",
    "almost",
    "nearly",
    "partial",
    "partially",
    "mostly",
];
/// After "approve with", these do not take the approval back.
pub const REMARKS: WordList = &["concerns", "warning", "issues", "findings", "caution"];
/// After "approve with", these make any request a remark.
pub const SOFTENERS: WordList = &["minor", "optional", "suggested", "small", "nonblocking"];
/// These may stand beside an approving word without changing it.
pub const FILLER: WordList = &[
    "patch",
    "is",
    "it",
    "this",
    "the",
    "to",
    "for",
    "as",
    "looks",
    "all",
    "very",
    "overall",
    "off",
    "and",
    "pr",
    "me",
    "code",
    "change",
    "review",
    "production",
    "deploy",
    "deployment",
    "release",
    "proceed",
    "recommend",
    "recommended",
    "granted",
    "fully",
];
/// With the next table, these make up a verdict such as `ALL_ISSUES_RESOLVED`.
pub const DONE: WordList = &["fixed", "resolved", "addressed", "verified"];
pub const EARLIER_FINDINGS: WordList =
    &["all", "previous", "issues", "findings", "concerns", "fixes", "fix", "are"];
