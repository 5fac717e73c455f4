//! What agents call each field of a finding or a declaration.
//!
//! The names are folded (see `vocabulary::fold`), and the first in a table wins.

use crate::intake::vocabulary::WordList;

pub const ID: WordList = &["id", "localid", "issueid", "findingid", "identifier"];
pub const SEVERITY: WordList =
    &["severity", "issueseverity", "severitylevel", "sev", "priority", "level", "criticality"];
/// Read as a severity only where the value is a severity word.
pub const MAYBE_SEVERITY: WordList = &[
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
pub const CATEGORY: WordList = &[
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
pub const TITLE: WordList = &[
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
pub const DESCRIPTION: WordList = &[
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
pub const SUGGESTION: WordList = &[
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
pub const CONFIDENCE: WordList = &["confidence", "confidencescore", "issueconfidence"];
/// Objects inside an entry that hold more of its fields.
pub const DETAILS: WordList = &["extra", "finding", "issue", "data", "details"];
pub const IS_BLOCKING: WordList = &["blocking", "isblocking", "mustfix", "blocker", "blocksmerge"];
pub const IS_PRAISE: WordList = &["ispositive", "positive", "praise"];
pub const IS_SET_ASIDE: WordList = &["suppressed", "falsepositive", "isfalsepositive", "dismissed"];

// Where a finding is.

pub const FILE: WordList = &[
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
/// The names of [`FILE`] by which a group of findings may give the one file that they are all in.
pub const FILE_OF_GROUP: WordList =
    &["file", "path", "filepath", "filename", "absolutefilepath", "relativepath", "relevantfile"];
pub const LOCATION: WordList = &[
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
pub const LINE: WordList = &[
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
    "positions",
    "start",
    "begin",
];
pub const END_LINE: WordList = &["endline", "lineend", "toline", "endlinenumber", "end", "line"];

// What has become of an earlier finding.

pub const REFERENCE: WordList = &[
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
pub const STATUS: WordList = &[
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
pub const IS_FIXED: WordList =
    &["fixed", "isfixed", "resolved", "isresolved", "addressed", "fixverified", "fixcorrect"];
pub const NOTE: WordList = &[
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
/// The names of [`NOTE`] whose text is about the fix, and never about the finding itself.
pub const NOTE_ON_FIX: WordList = &["note", "notes", "comment", "verification"];
/// The names of [`NOTE`] that may give the reason for a status.
pub const REASON: WordList = &[
    "note",
    "notes",
    "reason",
    "verification",
    "evidence",
    "comment",
    "explanation",
    "rationale",
    "details",
];
/// The names of [`REASON`] under which a new finding is seldom described.
pub const REASON_ONLY: WordList = &["note", "notes", "reason", "verification"];
