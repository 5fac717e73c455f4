//! Words about the change as a whole. A text approves only where nothing in it takes that back.

use std::sync::LazyLock;

use regex::Regex;

use super::{NEGATIONS, drop_all_clear, first_clause, has_reservation, is_bare_no, phrase};
use crate::intake::names::{Names, any_in};
use crate::model::Verdict;
use crate::text::prefix;

const NO_STANCE: Names = &[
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
const BLOCKS: Names = &[
    "block", "blocked", "blocking", "blocker", "blockers", "reject", "rejected", "veto", "deny",
    "denied", "critical", "nogo",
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
    "converge",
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
    "withheld",
    "revoked",
    "withdrawn",
    "不通过",
    "未通过",
];
pub const CONDITIONS: Names = &[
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
const REMARKS: Names = &["concerns", "warning", "issues", "findings", "caution"];
const SOFTENERS: Names = &["minor", "optional", "suggested", "small", "nonblocking"];

/// These approve whatever stands beside them. `clean` and `ready` may be part of "clean up" or "far from ready".
const OUTRIGHT: Names =
    &["approve", "approved", "lgtm", "pass", "passed", "converged", "通过", "승인"];
const FILLER: Names = &[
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

const DONE: Names = &["fixed", "resolved", "addressed", "verified"];
const EARLIER: Names =
    &["all", "previous", "issues", "findings", "concerns", "fixes", "fix", "are"];

/// `None` for unknown words, and `Some(None)` for those that take no stance.
pub fn verdict(text: &str) -> Option<Option<Verdict>> {
    let (clause, rest) = first_clause(text);
    let has_objection = objects(text);
    let stance = of_clause(phrase(clause)).or(has_objection.then_some(None))?;
    let next = phrase(rest);
    let is_taken_back = has_objection
        || is_bare_no(&next)
        || next
            .iter()
            .find(|word| !["but", "only"].contains(&word.as_str()))
            .is_some_and(|word| CONDITIONS.contains(&word.as_str()))
        || (has_reservation(&next) && !approves_outright(clause));
    Some(if stance <= Some(Verdict::Approved) && is_taken_back {
        Some(Verdict::ChangesNeeded)
    } else {
        stance
    })
}

fn of_clause(mut words: Vec<String>) -> Option<Option<Verdict>> {
    const LONGEST: usize = 7;
    if words.len() > LONGEST {
        // In a sentence, only an opening word is surely about the change.
        let opens = words[0] == "lgtm" || words[0].starts_with("approve");
        let objects = any_in(&words, CONDITIONS)
            || any_in(&words[..3], NEGATIONS)
            || any_in(&words[..1], BLOCKS);
        return (objects || opens).then_some(Some(if objects {
            Verdict::ChangesNeeded
        } else {
            Verdict::Approved
        }));
    }
    // `ALL_ISSUES_RESOLVED` speaks of the last round. What is open now decides.
    let is_about_fixes = any_in(&words, DONE)
        && words.iter().all(|word| DONE.iter().chain(EARLIER).any(|known| known == word));
    if is_about_fixes || words == ["not", "blocking"] {
        return Some(None);
    }
    let all_clear = drop_all_clear(&mut words);
    let has = |table| any_in(&words, table);
    let approves = has(APPROVES) || has(MIGHT_APPROVE) || (all_clear && !has(ASKS_CHANGES));
    let stance = if has(BLOCKS) || (has(NEGATIONS) && has(&["merge"]) && !has(&["ready"])) {
        Verdict::Blocking
    } else if has(NEGATIONS) || has(CONDITIONS) {
        Verdict::ChangesNeeded
    } else if approves {
        let mut objections = words.iter().filter(|word| ASKS_CHANGES.contains(&word.as_str()));
        let only_remarks = has(&["with"])
            && (has(SOFTENERS) || objections.clone().all(|word| REMARKS.contains(&&**word)));
        let is_known = |word: &String| {
            [APPROVES, MIGHT_APPROVE, FILLER].iter().any(|table| table.contains(&&**word))
        };
        if objections.next().is_some() && !only_remarks {
            Verdict::ChangesNeeded
        } else if has(OUTRIGHT)
            || (words.len() <= 2 && !has(&["up"]))
            || words.iter().take_while(|word| *word != "with").all(is_known)
        {
            Verdict::Approved
        } else {
            return None;
        }
    } else if has(ASKS_CHANGES) {
        Verdict::ChangesNeeded
    } else {
        return has(NO_STANCE).then_some(None);
    };
    Some(Some(stance))
}

pub fn approves_outright(text: &str) -> bool {
    any_in(&phrase(first_clause(text).0), OUTRIGHT)
}

/// Whether a text says anywhere, in so many words, that the change may not merge as it is.
pub fn objects(text: &str) -> bool {
    static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
        let phrases = [
            r"(?:do not|don't|should not|must not|cannot|can't) (?:be )?(?:merge|ship|approve)",
            r"not (?:yet )?(?:approved|mergeable|(?:ready|safe) (?:to|for) (?:be )?(?:merg|ship|deploy|production|release))",
            r"changes[ _](?:are )?(?:requested|required|needed)",
            r"request(?:s|ing)?[ _]changes",
            r"needs (?:changes|work|fixes|fixing)",
            r"must (?:fix|be (?:fixed|addressed))",
            r"(?:fix|address|resolve)\w*(?: \S+){0,4} before (?:merg|approv)",
            r"(?:approve|merge)d? only (?:if|when|after|once)",
        ];
        let harmless = r"(?:no|nothing|none|all|the|any|without)(?: \w+){0,3} ";
        Regex::new(&format!(r"(?i)(?-u:\b)({harmless})?(?:{})", phrases.join("|")))
            .expect("a valid pattern")
    });
    OBJECTION.captures_iter(prefix(text, 4_096)).any(|found| {
        let denies = |before: &str| any_in(&phrase(before), &["no", "nothing", "none", "without"]);
        let is_history = |before: &str| {
            phrase(before).len() == 1 && phrase(&found[0]).contains(&"changes".to_owned())
        };
        found.get(1).is_none_or(|before| !denies(before.as_str()) && !is_history(before.as_str()))
    })
}

/// A verdict in a field that may be about something else, such as `status`.
pub fn likely_verdict(text: &str) -> Option<Verdict> {
    let stance = verdict(text)??;
    let words = phrase(first_clause(text).0);
    let has = |table| any_in(&words, table);
    let is_clear = match stance {
        Verdict::Approved => has(APPROVES) || !has(MIGHT_APPROVE),
        _ => {
            has(BLOCKS) || has(ASKS_CHANGES) || has(APPROVES) || has(MIGHT_APPROVE) || objects(text)
        }
    };
    is_clear.then_some(stance)
}
