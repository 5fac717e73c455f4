//! What agents call each field of a review as a whole.
//!
//! The names are folded (see `vocabulary::fold`), and the first in a table wins.

use crate::intake::vocabulary::WordList;

// The stance.

pub const VERDICT: WordList = &[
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
pub const MAYBE_VERDICT: WordList = &[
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
/// Flags that approve where they are true, and ask for changes where they are false.
pub const APPROVES: WordList = &[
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
/// Flags that object where they are true.
pub const REJECTS: WordList = &[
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
/// The last word of a key such as `security_verdict`, which may object but is too unsure to
/// approve.
pub const STANCE_WORDS: WordList = &[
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
pub const FITNESS_WORDS: WordList = &["approved", "ready", "mergeable", "correct", "acceptable"];
/// Objects that speak for the whole review.
pub const CONCLUSION: WordList = &[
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

/// Objects that hold the whole review.
pub const WRAPPER: WordList = &["review", "codereview", "reviewresult", "feedback"];

// How the run went.

/// Objects that describe the run.
pub const RUN: WordList =
    &["metadata", "meta", "run", "execution", "context", "pr", "pullrequest", "usage"];
pub const SUCCEEDED: WordList = &[
    "success",
    "succeeded",
    "ok",
    "executionsuccessful",
    "completed",
    "complete",
    "finished",
    "reviewcompleted",
];
pub const CRASHED: WordList = &[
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
pub const ERROR: WordList =
    &["error", "err", "errormessage", "parseerror", "exception", "failurereason", "fatalerror"];

// Who reviewed what, and when.

pub const AGENT: WordList =
    &["reviewer", "agent", "agentname", "reviewername", "engineer", "tool", "source"];
/// The names of [`AGENT`] that mean a reviewer below the top of a document too.
pub const REVIEWER: WordList = &["reviewer", "agent", "agentname", "reviewername"];
pub const ROUND: WordList = &["reviewround", "round", "roundnumber"];
pub const REVIEW: WordList = &["prnumber", "pr", "pullrequest", "pullnumber"];
pub const DATE: WordList =
    &["timestamp", "reviewedat", "reviewdate", "date", "createdat", "generatedat", "completedat"];
pub const COMMIT: WordList = &[
    "commit",
    "commitsha",
    "commitid",
    "commitreviewed",
    "reviewedcommitsha",
    "reviewedcommit",
    "headsha",
    "sha",
];
pub const SUMMARY: WordList = &["summary", "overallexplanation", "overallsummary", "overview"];
pub const ROOT: WordList = &["workingdirectory", "reporoot", "cwd"];

/// Says again what a review's own list of findings has said.
pub const RESTATEMENT: WordList =
    &["agentresults", "raw", "rawoutput", "rawresponse", "rawfindings", "permissiondenials"];
