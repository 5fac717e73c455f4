//! The kinds of problem that reviewers have settled names for.
//!
//! "XSS via unsanitised input" and "SQL injection via unsanitised input" share nearly every word,
//! and are two problems. Only a list of such names can tell.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// One place seldom has two problems of one of these kinds, so the name alone says which is meant.
const SPECIFIC: &[&str] = &[
    r"sql[ -]?injection|sqli|cwe-89|(?:interpolat|concatenat)\w+ (?:\w+ ){0,4}sql",
    r"(?:command|shell|os)[ -]injection",
    r"(?:code|eval)[ -]injection|remote code execution|rce",
    r"template[ -]injection|ssti",
    r"prompt[ -]injection",
    r"log[ -](?:injection|forging)",
    r"(?:header|crlf)[ -]injection|response splitting",
    r"(?:nosql|ldap|xpath)[ -]injection",
    r"xss|cross[ -]site scripting|html[ -]injection",
    r"csrf|xsrf|cross[ -]site request forgery",
    r"ssrf|server[ -]side request forgery",
    r"xxe|external entit(?:y|ies)",
    r"(?:path|directory)[ -]traversal|zip[ -]slip",
    r"open redirect",
    r"(?:unsafe|insecure|untrusted) deseriali[sz]ation",
    r"prototype pollution",
    r"redos|catastrophic backtracking",
    r"timing attack|constant[ -]time",
    r"deadlocks?",
    r"use[ -]after[ -]free|double[ -]free",
    r"(?:divi\w+|divide)[ -]by[ -]zero|zerodivisionerror",
    r"off[ -]by[ -]one",
    r"n ?\+ ?1 (?:query|queries|problem)",
    r"infinite (?:loop|recursion)",
    r"race(?: condition)?|toctou|thread[ -]safe(?:ty)?|not atomic|check-then-act",
    r"(?:memory|resource|handle|connection) leak|unclosed|never closed|not closed",
    r"(?:no|missing|without a|lacks a) timeout",
    r"md5|sha-?1|weak (?:hash|cipher|crypto\w*|random\w*)",
    r"swallow\w*|silently (?:ignore|discard)\w*|(?:bare|broad) except",
];

/// These tell problems apart, but one place can have several of one kind.
const BROAD: &[&str] = &[
    r"authenticat\w+|unauthenticated",
    r"authori[sz]\w+|unauthori[sz]ed|access control|idor|permission check|privilege escalation",
    r"hard[ -]?coded|(?:secret|credential|password|api key)s? (?:is |are )?(?:committed|exposed)",
    r"logged|logging|written to the log",
    r"null|nil|none(?:type)?|undefined",
    r"overflows?|underflows?|out[ -]of[ -]bounds",
    r"denial of service|dos|unbounded|rate limit\w*",
    r"timeouts?",
    r"unused|dead code|unreachable",
    r"typo|misspel\w+",
];

/// A set of kinds, with one bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ProblemKinds(u64);

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    SPECIFIC.iter().chain(BROAD).map(|names| format!(r"(?i-u)\b(?:{names})\b")).collect()
});

/// The text without the names of kinds, which say nothing about which case of a kind is meant.
pub fn without_kinds(text: &str) -> Cow<'_, str> {
    static ANY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&NAMES.join("|")).expect("the patterns are valid"));
    ANY.replace_all(text, " ")
}

impl ProblemKinds {
    pub fn named_in(text: &str) -> Self {
        static EACH: LazyLock<RegexSet> =
            LazyLock::new(|| RegexSet::new(&*NAMES).expect("the patterns are valid"));
        Self(EACH.matches(text).iter().map(|index| 1 << index).sum())
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn specific_ones(self) -> Self {
        Self(self.0 & ((1 << SPECIFIC.len()) - 1))
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}
