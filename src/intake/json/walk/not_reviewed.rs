//! A well-formed review whose own words or counts say that nothing was reviewed.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Walk;
use super::context::Context;
use crate::intake::json::fields::Field;
use crate::intake::json::{review_keys, value};
use crate::intake::vocabulary::{WordList, pattern};
use crate::model::{Entry, Severity};
use crate::text::{prefix, quote};

/// A reviewer that could not work says so at once.
const MAX_SEARCHED_BYTES: usize = 400;

/// Besides its summary, the fields in which a review speaks of itself.
const REMARK_ON_REVIEW: WordList = &[
    "message",
    "note",
    "notes",
    "reason",
    "reasoning",
    "rationale",
    "explanation",
    "comment",
    "overallcomment",
    "overallassessment",
    "assessment",
    "conclusion",
    "reviewsummary",
    "details",
    "body",
];
const REVIEWED_FILES: WordList = &[
    "filesreviewed",
    "reviewedfiles",
    "filesreviewedcount",
    "totalfilesreviewed",
    "filesanalyzed",
    "filesanalysed",
];

/// Each form starts a clause, because "the parser cannot read the diff" is about the code.
static ADMISSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u)(?:^|[.,;:!] +|\b(?:so|but|because) )(?:",
        r"(?:(?:i|we)(?: was| am| were| are|'m)? )?",
        r"(?:could not|couldn't|cannot|can't|unable to|not able to|wasn't able to|failed to",
        r"|did not|do not have|don't have) (?:",
        r"(?:complete|perform|do|run|finish|conduct|provide) (?:the|a|this) (?:code )?review",
        r"|review(?: anything| it| (?:the|this|these|any) (?:code|changes?|files|diff|patch|pr",
        r"|pull request))?",
        r"|(?:open|read|access|access to|fetch|load|retrieve|see|get|obtain) (?:the|a|any|this) ",
        r"(?:diff|patch|pr|pull request|changes|changed files|code|files)",
        r"|parse (?:the )?(?:review|model|llm|ai)(?: output| response| result)?",
        r")(?: *$|[.,;:!]| (?:because|so|due|as|since|and|without|-) )",
        r"|nothing (?:was|could be|has been) reviewed",
        r"|no (?:diff|patch|code|files) (?:was |were )?(?:provided|supplied|given|reviewed)\b",
        r"|no review (?:was|could be) (?:performed|done|run)",
        r"|(?:the )?(?:code )?review (?:could not be|was not) (?:completed|performed|run)",
        r"|(?:the )?(?:code )?review (?:was skipped|skipped|timed out|was aborted)",
        r"|please (?:provide|paste|share) the (?:diff|code|patch)\b",
        r")|^(?:api error\b|error: |rate limit (?:exceeded|reached)(?:$|[.,:]))",
    ))
});

const ADMISSIONS_IN_OTHER_SCRIPTS: WordList =
    &["无法审查", "无法完成审查", "无法进行审查", "レビューできません", "리뷰할 수 없"];

impl Walk<'_, '_> {
    pub(super) fn note_sign_of_no_review(
        &mut self,
        field: &Field,
        context: &Context,
        is_of_review: bool,
    ) {
        if context.is_past {
            return;
        }
        // One item, such as one reviewer of several, may have had no files of its kind.
        self.counts_no_reviewed_files |= !context.is_item()
            && field.is_named(REVIEWED_FILES)
            && (value::number(field.value) == Some(0.0) || value::is_empty_list(field.value));
        if let Value::String(text) = field.value
            && is_of_review
            && (field.is_named(review_keys::SUMMARY) || field.is_named(REMARK_ON_REVIEW))
            && admits_no_review(text)
        {
            self.admission = Some(quote(text.trim()));
        }
    }

    /// A severe finding decides the review, however little else was seen. A nit does not.
    pub(super) fn fail_if_nothing_was_reviewed(&mut self) {
        let entries = &self.reader.reading.entries[self.earlier_entries..];
        if entries.iter().any(|entry| entry.severity >= Severity::High) {
            return;
        }
        if let [only] = entries
            && is_admission(only)
        {
            self.admission = Some(quote(&only.headline()));
        }
        if let Some(admission) = &self.admission {
            self.reader.fail(&format!("the reviewer says that it did not review: {admission}"));
        } else if self.counts_no_reviewed_files && entries.is_empty() {
            self.reader.fail("the document says that no file was reviewed");
        }
    }
}

fn is_admission(entry: &Entry) -> bool {
    // A finding may quote an error that the code raises.
    let is_about_code = entry.line > 0 || entry.file.contains('.');
    !is_about_code && (admits_no_review(&entry.title) || admits_no_review(&entry.description))
}

fn admits_no_review(text: &str) -> bool {
    let opening = prefix(text.trim(), MAX_SEARCHED_BYTES).to_lowercase().replace('’', "'");
    ADMISSION.is_match(&opening)
        || ADMISSIONS_IN_OTHER_SCRIPTS.iter().any(|words| opening.contains(words))
}
