//! Single words that tell what a list holds, from its name.

use super::WordList;

/// A list of findings, whatever its entries look like.
pub const FINDINGS: WordList = &[
    "findings",
    "issues",
    "problems",
    "diagnostics",
    "violations",
    "bugs",
    "defects",
    "vulnerabilities",
    "blockers",
    "offenses",
    "comments",
    "flaws",
    "smells",
    "problemas",
    "hallazgos",
    "achados",
    "problèmes",
    "probleme",
    "befunde",
    "问题",
    "问题列表",
    "問題",
    "問題点",
    "指摘",
    "指摘事項",
    "문제점",
];
/// A list of findings in a review that has no list of the kind above.
pub const ADVICE: WordList = &[
    "recommendations",
    "suggestions",
    "concerns",
    "improvements",
    "nits",
    "nitpicks",
    "warnings",
    "risks",
    "weaknesses",
    "objections",
    "critiques",
    "criticisms",
    "shortcomings",
    "deficiencies",
];
/// A list whose objects are findings where they look like it.
pub const REMARK: WordList = &[
    "observations",
    "results",
    "items",
    "messages",
    "errors",
    "annotations",
    "alerts",
    "advisory",
    "notes",
];
pub const PRAISE: WordList = &[
    "positive",
    "positives",
    "commendations",
    "strengths",
    "praise",
    "kudos",
    "good",
    "highlights",
    "safe",
    "passed",
    "well",
    "compliments",
    "pros",
    "passing",
    "优点",
    "良い点",
];
/// Marks a list as being about an earlier round.
pub const PAST: WordList = &[
    "previous",
    "previously",
    "prior",
    "earlier",
    "original",
    "old",
    "carried",
    "carryover",
    "history",
];
/// Marks a list as checking up on findings, not raising them.
pub const CHECKING: WordList = &[
    "status",
    "statuses",
    "verification",
    "verifications",
    "fixes",
    "resolution",
    "resolutions",
    "checked",
    "rechecked",
];
/// Marks a field as saying what ought to be, or what the change's author says.
pub const HEARSAY: WordList =
    &["conditions", "required", "before", "criteria", "author", "claimed", "next", "todo"];
/// Marks a list as holding what the reviewer itself set aside.
pub const SET_ASIDE: WordList = &[
    "suppressed",
    "filtered",
    "dropped",
    "ignored",
    "discarded",
    "excluded",
    "triages",
    "mitigated",
    "considered",
];
/// Marks a list as holding names or numbers of findings.
pub const INDEX: WordList =
    &["ids", "count", "counts", "total", "by", "per", "related", "linked", "num"];
