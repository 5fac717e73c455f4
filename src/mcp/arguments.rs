//! What each tool takes. The doc comments here are what a model reads to pick a tool and call it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::model::names;

/// A project's or a review's name. Models give a pull request's number as a number.
#[derive(JsonSchema)]
#[schemars(description = "")]
pub struct Name(pub String);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let name = match Value::deserialize(input)? {
            Value::String(text) => names::in_address(&text),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err("give a name, as a string".to_owned()),
        };
        name.map(Self).map_err(serde::de::Error::custom)
    }
}

/// Says whether a change may merge: its verdict, who has reviewed it, the findings that hold it
/// back, and the way out. Call this first, and again after the reviewers have run.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReviewStatus {
    /// The repository, such as acme/shop.
    pub project: Name,
    /// The change: a pull request's number, or a branch.
    pub review: Name,
    /// The commit to judge. Without it the latest round is judged, which may be of older code.
    pub commit: Option<String>,
}

/// Lists or searches findings, one line each, the most severe first. By default these are the open
/// ones. For all that is known of one, use get_finding.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListFindings {
    /// The repository, such as acme/shop.
    pub project: Name,
    /// A pull request's number, or a branch. Leave it out to search all of the project's reviews.
    pub review: Option<Name>,
    /// Any of open, fixed, absent and dismissed, with commas between.
    pub status: Option<String>,
    /// Any of info, low, medium, high and critical, with commas between.
    pub severity: Option<String>,
    /// Only the findings that this agent reported.
    pub agent: Option<String>,
    /// Paths from the repository's top, or their starts.
    #[serde(default, alias = "file", deserialize_with = "one_or_several")]
    pub files: Vec<String>,
    /// Words that must all occur.
    pub q: Option<String>,
    /// 20 by default, and 50 at most.
    pub limit: Option<usize>,
    /// The next_cursor of the last answer, for the next page.
    pub cursor: Option<String>,
}

/// Reads one finding in full: what each reviewer said and suggests, its comments and history, and
/// the same problem in earlier reviews.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetFinding {
    /// The finding's id, as another tool gave it.
    pub id: String,
    /// Narrows the search for a short id.
    pub project: Option<Name>,
    /// Narrows it further.
    pub review: Option<Name>,
}

/// Gives Markdown to read before you work. With `review`, it is for a reviewer: what to recheck,
/// what was dismissed, and how to answer. With `files`, it is for an author: the known problems of
/// those files. Give one of the two.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetBrief {
    /// The repository, such as acme/shop.
    pub project: Name,
    /// A pull request's number, or a branch.
    pub review: Option<Name>,
    /// With `review`: your name as a reviewer, to be asked only about your own findings.
    pub agent: Option<String>,
    /// Paths from the repository's top.
    #[serde(default, alias = "file", deserialize_with = "one_or_several")]
    pub files: Vec<String>,
}

/// Records a review that you have made of a change, under your own name as a reviewer. It replaces
/// your earlier one of that round. To answer a finding as the change's author, use comment.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubmitReview {
    /// The repository, such as acme/shop.
    pub project: Name,
    /// The change: a pull request's number, or a branch.
    pub review: Name,
    /// Your name as a reviewer, such as security.
    pub agent: Option<String>,
    /// The whole review, in Markdown or best in JSON: {"verdict": "APPROVED or CHANGES_NEEDED or
    /// BLOCKING", "findings": [{"severity": "info or low or medium or high or critical", "file":
    /// "src/a.py", "line": 12, "title": "…", "description": "…", "suggestion": "…"}]}.
    #[schemars(with = "String")]
    pub output: Value,
    /// The commit that you reviewed. A new one opens the next round, and only that can show a fix.
    pub commit: Option<String>,
    /// The model behind you.
    pub model: Option<String>,
}

/// Adds a comment to a finding, to dispute it or to say how you fixed it. Its reviewers read that
/// in their next brief. It changes neither the finding's status nor the verdict.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Comment {
    /// The finding's id, as another tool gave it.
    pub id: String,
    /// Your evidence, in a few sentences.
    pub comment: String,
    /// Narrows the search for a short id.
    pub project: Option<Name>,
    /// Narrows it further.
    pub review: Option<Name>,
}

/// Decides about a finding on a person's behalf: dismisses it, marks it fixed or reopens it. That
/// can change the verdict, and is audited. If you only disagree with a finding, use comment.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Triage {
    /// The finding's id, as another tool gave it.
    pub id: String,
    pub status: NewStatus,
    /// For a dismissal, which needs one: false_positive, wont_fix or deferred.
    pub reason: Option<String>,
    /// Why you so decide.
    pub comment: Option<String>,
    /// For a dismissal: the same problem also arrives dismissed in later reviews.
    pub remember: Option<bool>,
    /// Narrows the search for a short id.
    pub project: Option<Name>,
    /// Narrows it further.
    pub review: Option<Name>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NewStatus {
    Dismissed,
    Fixed,
    Open,
}

fn one_or_several<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(Vec::new()),
        Value::String(one) => Ok(vec![one]),
        several => serde_json::from_value(several).map_err(serde::de::Error::custom),
    }
}
