//! What agents call each field. Names are folded (see `fields::fold`), and the first in a table wins.

pub type Names = &'static [&'static str];

// An entry's fields.

pub const ID: Names = &["id", "localid", "issueid", "findingid", "identifier"];
pub const SEVERITY: Names =
    &["severity", "issueseverity", "severitylevel", "sev", "priority", "level", "criticality"];
/// Read as a severity only where the value is a severity word.
pub const MAYBE_SEVERITY: Names = &[
    "importance",
    "risklevel",
    "riskrating",
    "rating",
    "risk",
    "impact",
    "type",
    "kind",
    "label",
    "classification",
];
pub const CATEGORY: Names = &[
    "category",
    "issuetype",
    "type",
    "kind",
    "ruleid",
    "rule",
    "checkid",
    "checkname",
    "testid",
    "fromlinter",
    "check",
    "dimension",
    "area",
    "topic",
    "tag",
    "label",
];
pub const TITLE: Names = &[
    "title",
    "message",
    "msg",
    "headline",
    "summary",
    "shortdescription",
    "issueheader",
    "issue",
    "finding",
    "problem",
    "subject",
    "claim",
    "what",
    "name",
];
pub const DESCRIPTION: Names = &[
    "description",
    "why",
    "body",
    "detail",
    "details",
    "explanation",
    "comment",
    "desc",
    "issuetext",
    "issuecontent",
    "text",
    "content",
    "message",
    "issue",
    "finding",
    "problem",
    "concern",
    "observation",
    "rationale",
    "reason",
    "reasoning",
    "failurescenario",
    "feedback",
    "reviewcomment",
    "summary",
    "note",
    "notes",
    "impact",
];
pub const SUGGESTION: Names = &[
    "suggestion",
    "fix",
    "suggestedfix",
    "recommendation",
    "recommendedfix",
    "requiredfix",
    "fixrequired",
    "remediation",
    "proposedfix",
    "fixsuggestion",
    "suggestedchange",
    "solution",
    "howtofix",
    "mitigation",
    "suggestions",
    "codegeninstructions",
    "action",
];
pub const CONFIDENCE: Names = &["confidence", "confidencescore", "issueconfidence"];
/// Objects inside an entry that hold more of its fields.
pub const DETAILS: Names = &["extra", "finding", "issue", "data", "details"];
pub const BLOCKS: Names = &["blocking", "isblocking", "mustfix", "blocker", "blocksmerge"];
pub const PRAISES: Names = &["ispositive", "positive", "praise"];
/// A category, or a label before the title, that makes a mild entry praise.
pub const PRAISE_LABELS: Names = &[
    "positive",
    "positivefinding",
    "positiveobservation",
    "positivenote",
    "positivefeedback",
    "praise",
    "strength",
    "commendation",
    "good",
    "goodpractice",
    "kudos",
];
pub const SET_ASIDE: Names = &["suppressed", "falsepositive", "isfalsepositive", "dismissed"];

/// The status of an item on a checklist, where it is no problem.
pub const CHECK_PASSED: Names = &["pass", "passed", "ok", "na", "mitigated", "prevented", "safe"];

// Places.

pub const FILE: Names = &[
    "file",
    "path",
    "filepath",
    "filename",
    "absolutefilepath",
    "relativepath",
    "relevantfile",
    "sourcefile",
    "newpath",
    "uri",
    "files",
    "affectedfiles",
    "filesaffected",
    "paths",
];
pub const LOCATION: Names = &[
    "location",
    "codelocation",
    "locations",
    "loc",
    "position",
    "pos",
    "anchor",
    "where",
    "fileline",
    "span",
    "spans",
];
pub const LINE: Names = &[
    "startline",
    "linestart",
    "line",
    "lines",
    "linenumber",
    "lineno",
    "linenum",
    "linenumbers",
    "linerange",
    "fromline",
    "beginline",
    "newline",
    "row",
    "range",
    "region",
    "start",
    "begin",
];
pub const END_LINE: Names = &["endline", "lineend", "toline", "endlinenumber", "end", "line"];

// Declarations.

pub const REFERENCE: Names = &[
    "id",
    "findingid",
    "issueid",
    "originalid",
    "previousid",
    "priorid",
    "localid",
    "uuid",
    "ids",
    "originalissue",
    "issue",
    "finding",
    "ref",
    "reference",
    "original",
    "item",
    "source",
];
pub const STATUS: Names = &[
    "status",
    "resolution",
    "fixstatus",
    "currentstatus",
    "state",
    "disposition",
    "outcome",
    "result",
    "verdict",
];
pub const IS_FIXED: Names =
    &["fixed", "isfixed", "resolved", "isresolved", "addressed", "fixverified", "fixcorrect"];
pub const NOTE: Names = &[
    "note",
    "notes",
    "comment",
    "verification",
    "verificationdetails",
    "explanation",
    "reason",
    "rationale",
    "assessment",
    "evidence",
    "resolution",
    "details",
    "description",
];

// A review's own fields.

pub const VERDICT: Names = &[
    "verdict",
    "finalverdict",
    "overallverdict",
    "reviewverdict",
    "mergeverdict",
    "decision",
    "finaldecision",
    "reviewdecision",
    "mergedecision",
    "approvalstatus",
    "overallcorrectness",
];
/// Read as a verdict only where the value is a verdict word.
pub const MAYBE_VERDICT: Names = &[
    "status",
    "overallstatus",
    "reviewstatus",
    "finalstatus",
    "event",
    "state",
    "recommendation",
    "overallrecommendation",
    "finalrecommendation",
    "mergerecommendation",
    "result",
    "reviewresult",
    "overallresult",
    "roundresult",
    "outcome",
    "conclusion",
    "assessment",
    "overallassessment",
    "overall",
    "approval",
    "signoff",
    "vote",
    "gate",
    "action",
    "convergencestatus",
    "convergence",
];
pub const APPROVES: Names = &[
    "approved",
    "approve",
    "isapproved",
    "approval",
    "signoff",
    "signedoff",
    "lgtm",
    "passed",
    "pass",
    "passes",
    "reviewpassed",
    "readytomerge",
    "readyformerge",
    "mergeready",
    "readyforpr",
    "canmerge",
    "safetomerge",
    "shouldmerge",
    "verdict",
];
pub const REJECTS: Names = &[
    "blocking",
    "blocked",
    "block",
    "blockmerge",
    "shouldblock",
    "hasblockers",
    "hasblockingissues",
    "blockingissues",
    "rejected",
    "changesrequested",
    "requestchanges",
    "requireschanges",
    "needschanges",
    "changesrequired",
];
/// The last word of a field that may object, such as `security_verdict`, but is too unsure to approve.
pub const STANCE_WORDS: Names = &[
    "verdict",
    "decision",
    "outcome",
    "assessment",
    "recommendation",
    "disposition",
    "state",
    "status",
    "conclusion",
];
/// A word of a flag that objects where it is false, such as `is_correct`.
pub const FITNESS_WORDS: Names = &["approved", "ready", "mergeable", "correct", "acceptable"];
/// Objects that speak for the whole review.
pub const CONCLUSION: Names = &[
    "summary",
    "exitcriteria",
    "conclusion",
    "verdict",
    "decision",
    "overall",
    "overallassessment",
    "assessment",
    "recommendation",
    "review",
    "reviewsummary",
    "result",
    "approval",
    "signoff",
    "gate",
];
pub const RUN: Names =
    &["metadata", "meta", "run", "execution", "context", "pr", "pullrequest", "usage"];
pub const SUCCEEDED: Names = &[
    "success",
    "succeeded",
    "ok",
    "executionsuccessful",
    "completed",
    "complete",
    "finished",
    "reviewcompleted",
];
pub const CRASHED: Names = &[
    "iserror",
    "failed",
    "crashed",
    "timedout",
    "timeout",
    "truncated",
    "skipped",
    "aborted",
    "cancelled",
    "error",
];
pub const ERROR: Names =
    &["error", "err", "errormessage", "parseerror", "exception", "failurereason", "fatalerror"];
pub const AGENT: Names =
    &["reviewer", "agent", "agentname", "reviewername", "engineer", "tool", "source"];
pub const ROUND: Names = &["reviewround", "round", "roundnumber"];
pub const REVIEW: Names = &["prnumber", "pr", "pullrequest", "pullnumber"];
pub const DATE: Names =
    &["timestamp", "reviewedat", "reviewdate", "date", "createdat", "generatedat", "completedat"];
pub const COMMIT: Names = &[
    "commit",
    "commitsha",
    "commitid",
    "commitreviewed",
    "reviewedcommitsha",
    "reviewedcommit",
    "headsha",
    "sha",
];
pub const SUMMARY: Names = &["summary", "overallexplanation", "overallsummary", "overview"];
pub const ROOT: Names = &["workingdirectory", "reporoot", "cwd"];
/// Text that may hold the review, best first.
pub const EMBEDDED: Names = &[
    "structuredoutput",
    "result",
    "response",
    "output",
    "review",
    "finalmessage",
    "answer",
    "text",
    "content",
    "stdout",
    "rawoutput",
    "rawresponse",
    "raw",
    "message",
    "body",
    "arguments",
];
/// Says again what a review's own list of findings has said.
pub const RESTATEMENT: Names =
    &["agentresults", "raw", "rawoutput", "rawresponse", "rawfindings", "permissiondenials"];

// Single words in the names of lists.

/// A list of findings, whatever its entries look like.
pub const FINDINGS_WORDS: Names = &[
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
];
/// A list of findings in a review that has no list of the kind above.
pub const ADVICE_WORDS: Names = &[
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
];
/// A list whose objects are findings where they look like it.
pub const REMARK_WORDS: Names = &[
    "observations",
    "results",
    "items",
    "messages",
    "errors",
    "annotations",
    "alerts",
    "feedback",
    "advisory",
    "notes",
];
pub const PRAISE_WORDS: Names = &[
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
];
/// Marks a list as being about an earlier round.
pub const PAST_WORDS: Names = &[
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
pub const CHECKING_WORDS: Names = &[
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
pub const HEARSAY_WORDS: Names =
    &["conditions", "required", "before", "criteria", "author", "claimed", "next", "todo"];
/// Marks a list as holding what the reviewer itself set aside.
pub const SET_ASIDE_WORDS: Names = &[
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
pub const INDEX_WORDS: Names =
    &["ids", "count", "counts", "total", "by", "per", "related", "linked", "num"];

pub fn any_in(words: &[String], table: Names) -> bool {
    words.iter().any(|word| table.contains(&word.as_str()))
}
