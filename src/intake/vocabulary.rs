//! What agents' words mean. A negation always wins, as `not_fixed` and `incorrect` contain their opposites.

use super::fields::words;
use super::names::{Names, any_in};
use crate::model::{Claim, Confidence, Severity, Verdict};

/// Words that name a level. In `minor_blocking` they beat the words below.
const LEVELS: &[(Severity, Names)] = &[
    (Severity::Critical, &["critical", "crit", "fatal", "catastrophic", "p0", "sev0", "严重", "致命"]),
    (Severity::High, &["high", "major", "severe", "serious", "important", "significant", "p1", "sev1", "高"]),
    (Severity::Medium, &["medium", "med", "moderate", "normal", "p2", "sev2", "中"]),
    (Severity::Low, &["low", "minor", "trivial", "negligible", "p3", "sev3", "低"]),
    (Severity::Info, &["info", "information", "informational", "informative", "p4", "p5", "sev4"]),
];

/// Words that name what a remark is for, from which a level follows.
const ROLES: &[(Severity, Names)] = &[
    (Severity::Low, &["nonblocking", "nonblocker", "noncritical", "nicetohave", "optional"]),
    (Severity::Critical, &["blocker", "blockers", "blocking", "block", "showstopper", "urgent"]),
    (Severity::High, &["error", "errors", "must", "required", "bug"]),
    (
        Severity::Medium,
        &["warning", "warnings", "warn", "suggestion", "suggestions", "should", "concern", "recommended"],
    ),
    (
        Severity::Low,
        &["nit", "nits", "nitpick", "nitpicks", "note", "notice", "style", "cosmetic", "advisory", "consider", "could"],
    ),
    (Severity::Low, &["improvement", "enhancement", "recommendation", "convention", "refactor"]),
    (Severity::Info, &["observation", "question", "hint", "fyi", "none", "na"]),
];

const PRAISE: Names = &["positive", "praise", "good", "strength", "commendation", "kudos", "mitigated", "pass", "ok"];

const NEGATIONS: Names = &["not", "no", "non", "never", "cannot", "dont", "cant", "isnt", "wasnt", "wont", "without"];
const NO_STANCE: Names = &["comment", "commented", "comments", "commentonly", "abstain", "neutral", "none", "na"];
const BLOCKS: Names = &[
    "block", "blocked", "blocking", "blocker", "blockers", "reject", "rejected", "veto", "deny", "denied", "critical",
    "nogo",
];
const APPROVES: Names = &[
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
    "converged",
    "good",
    "signoff",
    "signed",
    "通过",
    "승인",
];
/// These approve as a verdict, but as a status they may only mean that the run ended.
const MIGHT_APPROVE: Names = &["ok", "okay", "yes", "go", "green", "safe", "secure", "success"];
const ASKS_CHANGES: Names = &[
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
    "pending",
    "不通过",
    "未通过",
];
const CONDITIONS: Names =
    &["conditional", "conditionally", "conditions", "after", "once", "if", "before", "until", "almost"];
/// After "approve with", these do not take the approval back.
const REMARKS: Names = &["concerns", "warning", "issues", "findings", "caution"];
const SOFTENERS: Names = &["minor", "optional", "suggested", "small", "nonblocking"];

const STILL_OPEN: Names = &[
    "open",
    "still",
    "remains",
    "remain",
    "remaining",
    "persists",
    "persisting",
    "present",
    "outstanding",
    "unresolved",
    "unfixed",
    "unaddressed",
    "unchanged",
    "unverified",
    "partial",
    "partially",
    "partly",
    "mostly",
    "incomplete",
    "deferred",
    "postponed",
    "accepted",
    "acceptable",
    "acknowledged",
    "pending",
    "wontfix",
    "todo",
    "backlog",
    "skipped",
    "regressed",
    "reopened",
    "failed",
    "fail",
    "incorrectly",
    "insufficient",
    "progress",
];
const WITHDRAWN: Names = &[
    "invalid",
    "withdrawn",
    "retracted",
    "refuted",
    "obsolete",
    "falsepositive",
    "falsepositives",
    "dismissed",
    "moot",
];
const FIXED: Names = &["fixed", "resolved", "addressed", "corrected", "remediated", "closed"];
/// These mean fixed when said of an earlier finding, and something else when said of a new one.
const CHECKED: Names = &[
    "verified",
    "passed",
    "pass",
    "correct",
    "ok",
    "done",
    "complete",
    "completed",
    "implemented",
    "applied",
    "removed",
];
const HEDGES: Names = &[
    "should",
    "must",
    "will",
    "would",
    "could",
    "may",
    "might",
    "be",
    "need",
    "needs",
    "if",
    "once",
    "when",
    "unless",
    "until",
    "whether",
    "claims",
    "claimed",
    "supposedly",
    "likely",
    "probably",
    "ensure",
    "verify",
];
const RESERVATIONS: Names = &["but", "however", "except", "partial", "partially", "partly", "incomplete"];

const RUN_FAILED: Names = &[
    "error",
    "errored",
    "crashed",
    "crash",
    "timeout",
    "timedout",
    "aborted",
    "cancelled",
    "canceled",
    "killed",
    "interrupted",
    "exceeded",
    "malformed",
    "skipped",
    "unavailable",
    "running",
    "queued",
];

/// Pairs of words that mean something as one.
const JOINED: Names = &[
    "nonblocking",
    "nonblocker",
    "noncritical",
    "nicetohave",
    "niceto",
    "nogo",
    "na",
    "dont",
    "cant",
    "isnt",
    "wasnt",
    "wont",
    "wontfix",
    "falsepositive",
    "falsepositives",
    "commentonly",
    "timedout",
    "signoff",
    "nolonger",
    "p0",
    "p1",
    "p2",
    "p3",
    "p4",
    "p5",
    "sev0",
    "sev1",
    "sev2",
    "sev3",
    "sev4",
];

/// The words of a phrase, with `non-blocking` and `P1` kept whole.
pub fn phrase(text: &str) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for word in words(text) {
        match joined.last_mut() {
            Some(last) if JOINED.iter().any(|pair| pair.strip_prefix(last.as_str()) == Some(&word)) => {
                last.push_str(&word)
            }
            _ => joined.push(word),
        }
    }
    joined
}

/// Splits `FIXED - the check is back` into the word and what explains it.
fn first_clause(text: &str) -> (&str, &str) {
    let text = crate::text::prefix(text, 512).trim_start_matches(|c: char| !c.is_alphanumeric());
    let mark = text.find(['.', ',', ';', ':', '(', '!', '\n', '—', '–', '。']);
    text.split_at(mark.into_iter().chain(text.find(" - ")).min().unwrap_or(text.len()))
}

pub fn severity(text: &str) -> Option<Severity> {
    let words = phrase(first_clause(text).0);
    if words.len() > 4 || any_in(&words, NEGATIONS) {
        return None;
    }
    LEVELS.iter().chain(ROLES).find(|(_, table)| any_in(&words, table)).map(|&(severity, _)| severity)
}

/// A severity that is all of the text, as in a tag or the name of a bucket.
pub fn bare_severity(word: &str) -> Option<Severity> {
    let words = phrase(word);
    let is_known =
        |word: &String| word == "fix" || LEVELS.iter().chain(ROLES).any(|(_, table)| table.contains(&&**word));
    words.iter().all(is_known).then(|| severity(word)).flatten()
}

pub fn is_praise(text: &str) -> bool {
    let words = phrase(text);
    words.len() <= 2 && words.first().is_some_and(|word| PRAISE.contains(&word.as_str()))
}

pub fn confidence(text: &str) -> Option<Confidence> {
    let words = phrase(first_clause(text).0);
    let levels: [(Confidence, Names); 3] = [
        (Confidence::Low, &["low", "possible", "speculative"]),
        (Confidence::Medium, &["medium", "moderate", "likely", "probable"]),
        (Confidence::High, &["high", "certain", "confirmed"]),
    ];
    levels.into_iter().find(|(_, table)| any_in(&words, table)).map(|(level, _)| level)
}

/// `None` for unknown words, and `Some(None)` for those that take no stance.
pub fn verdict(text: &str) -> Option<Option<Verdict>> {
    const LONGEST: usize = 7;
    let (clause, rest) = first_clause(text);
    let mut words = phrase(clause);
    if words.len() > LONGEST {
        // In a sentence, only an opening word is surely about the change.
        let opens = words[0] == "lgtm" || words[0].starts_with("approve");
        let objects = any_in(&words, CONDITIONS) || any_in(&words[..3], NEGATIONS) || any_in(&words[..1], BLOCKS);
        return (objects || opens).then_some(Some(if objects { Verdict::ChangesNeeded } else { Verdict::Approved }));
    }
    let all_clear = drop_all_clear(&mut words);
    let has = |table| any_in(&words, table);
    let approves = has(APPROVES) || has(MIGHT_APPROVE) || (all_clear && !has(ASKS_CHANGES));
    let stance = if has(BLOCKS) || (has(NEGATIONS) && has(&["merge"]) && !has(&["ready"])) {
        Verdict::Blocking
    } else if has(NEGATIONS) || has(CONDITIONS) {
        Verdict::ChangesNeeded
    } else if approves {
        let objections = words.iter().filter(|word| ASKS_CHANGES.contains(&word.as_str()));
        let only_remarks =
            has(&["with"]) && (has(SOFTENERS) || objections.clone().all(|word| REMARKS.contains(&&**word)));
        let on_condition =
            phrase(rest).first().is_some_and(|word| CONDITIONS.contains(&word.as_str()) || word == "pending");
        if on_condition || (objections.count() > 0 && !only_remarks) {
            Verdict::ChangesNeeded
        } else {
            Verdict::Approved
        }
    } else if has(ASKS_CHANGES) {
        Verdict::ChangesNeeded
    } else {
        return has(NO_STANCE).then_some(None);
    };
    Some(Some(stance))
}

/// Removes `no blocking issues` and its like, whose words would otherwise reject.
fn drop_all_clear(words: &mut Vec<String>) -> bool {
    const NOUNS: Names = &["issues", "findings", "blockers", "concerns", "objections", "changes", "problems"];
    const AROUND: Names = &["blocking", "critical", "major", "new", "needed", "required", "found"];
    let Some(start) = words.iter().position(|word| word == "no" || word == "without") else { return false };
    let run =
        words[start + 1..].iter().take_while(|word| NOUNS.contains(&&***word) || AROUND.contains(&&***word)).count();
    let is_all_clear = any_in(&words[start..=start + run], NOUNS);
    if is_all_clear {
        words.drain(start..=start + run);
    }
    is_all_clear
}

/// A verdict in a field that may be about something else, such as `status`.
pub fn likely_verdict(text: &str) -> Option<Verdict> {
    let stance = verdict(text)??;
    let words = phrase(first_clause(text).0);
    let has = |table| any_in(&words, table);
    let is_clear = match stance {
        Verdict::Approved => has(APPROVES) || !has(MIGHT_APPROVE),
        _ => has(BLOCKS) || has(ASKS_CHANGES) || has(APPROVES),
    };
    is_clear.then_some(stance)
}

/// What a status says of an earlier finding. `of_the_past` tells that it surely is about one.
pub fn claim(text: &str, of_the_past: bool) -> Option<Claim> {
    let (clause, rest) = first_clause(text);
    let words = phrase(clause);
    let has = |table| any_in(&words, table);
    let says = |pair: [&str; 2]| words.windows(2).any(|window| window == pair);
    let claim = if has(HEDGES) || words.len() > 6 {
        return None;
    } else if has(&["nolonger"]) && !has(FIXED) {
        if has(&["applicable", "relevant", "applies", "valid"]) { Claim::Withdrawn } else { Claim::Fixed }
    } else if says(["not", "applicable"]) || says(["an", "issue"]) && has(&["not"]) || says(["not", "valid"]) {
        Claim::Withdrawn
    } else if has(STILL_OPEN) || has(NEGATIONS) {
        Claim::Open
    } else if has(WITHDRAWN) {
        Claim::Withdrawn
    } else if has(FIXED) || (of_the_past && has(CHECKED)) {
        Claim::Fixed
    } else {
        return None;
    };
    let next = phrase(rest);
    let reserved = any_in(&words, RESERVATIONS) || any_in(&next[..next.len().min(2)], RESERVATIONS);
    Some(if reserved { Claim::Open } else { claim })
}

/// Whether a sentence speaks of what should or may happen, not of what did.
pub fn is_hedged(words: &[String]) -> bool {
    any_in(words, HEDGES)
}

pub fn has_reservation(words: &[String]) -> bool {
    any_in(words, RESERVATIONS)
}

/// Whether a status says that the run itself broke. `failed` may also be a verdict, which the caller rules out.
pub fn run_failed(status: &str, may_be_verdict: bool) -> bool {
    let words = phrase(status);
    let failed = !may_be_verdict && any_in(&words, &["failed", "failure", "incomplete"]);
    words.len() <= 4 && !any_in(&words, &["no"]) && (any_in(&words, RUN_FAILED) || failed)
}
