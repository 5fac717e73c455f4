//! A panel reviewer's two files: compact JSON, and Markdown.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::markdown;
use crate::error::{Error, Result};
use crate::lifecycle::CountedOccurrences;
use crate::model::time::rfc3339;
use crate::model::{
    AgentResult, Confidence, Entry, ResultId, Review, Severity, Time, Verdict, Word,
};
use crate::text::{count, one_line};
use crate::view::{FindingView, RoundView};

/// One agent's review, or the whole round's as that of the reviewer `reviewdb`.
pub struct PanelReview<'a> {
    round: &'a RoundView,
    reviewer: &'a str,
    at: Time,
    verdict: &'static str,
    summary: String,
    /// The format calls a finding an issue.
    issues: Vec<Entry>,
}

impl<'a> PanelReview<'a> {
    pub fn of(review: &Review, round: &'a RoundView, agent: Option<&'a str>) -> Result<Self> {
        match agent {
            Some(agent) => Self::of_agent(review, round, agent),
            None => Ok(Self::of_whole_round(review, round)),
        }
    }

    fn of_agent(review: &Review, round: &'a RoundView, agent: &'a str) -> Result<Self> {
        let number = round.summary.number;
        let result_ids = find_results(review, number, agent);
        let results: Vec<_> = result_ids.iter().map(|&id| &review.results[id]).collect();
        let Some(at) = results.iter().map(|result| result.at).max() else {
            return Err(Error::NotFound(format!("{agent} has no result in round {number}")));
        };
        let mut issues = Vec::new();
        for id in result_ids.iter().flat_map(|&result| review.occurrences_of(result)) {
            let mut issue = review.occurrences[id].entry.clone();
            // Two parts may have used the same id, so their issues are numbered afresh.
            if results.len() > 1 {
                issue.local_id = None;
            }
            issues.push(issue);
        }
        // What the agent found earlier and has not taken back is still part of its review.
        let unrepeated = unrepeated_blockers(review, round, agent, &result_ids);
        let is_held_back = !unrepeated.is_empty();
        issues.extend(unrepeated);
        let verdict = if is_held_back || results.iter().any(|result| result.failed()) {
            "BLOCK"
        } else {
            verdict_name(results.iter().filter_map(|result| result.stated_verdict).max())
        };
        let summaries: Vec<_> = results.iter().filter_map(|result| summary_of(result)).collect();
        let summary = if summaries.is_empty() {
            count(issues.len(), "issue")
        } else {
            summaries.join("\n\n")
        };
        Ok(Self { round, reviewer: agent, at, verdict, summary, issues })
    }

    fn of_whole_round(review: &Review, round: &'a RoundView) -> Self {
        let issues = issues_of(review, round, round.open_findings());
        let latest_result_at = round.results.iter().map(|result| result.at).max();
        Self {
            round,
            reviewer: "reviewdb",
            at: latest_result_at.unwrap_or(round.opened_at),
            verdict: verdict_name(Some(round.summary.outcome.verdict)),
            summary: count(issues.len(), "open issue"),
            issues,
        }
    }

    pub fn to_json(&self) -> Value {
        let mut issues = Vec::new();
        for (index, issue) in self.issues.iter().enumerate() {
            issues.push(issue_json(&self.issue_id(index), issue));
        }
        json!({
            "reviewer": self.reviewer,
            "pr_number": pr_number(&self.round.review),
            "review_round": self.round.summary.number,
            "timestamp": rfc3339(self.at),
            "verdict": self.verdict,
            "summary": one_line(&self.summary),
            "issues": issues,
        })
    }

    pub fn to_markdown(&self) -> String {
        let mut sections = vec![format!(
            "# {reviewer} Code Review - PR #{review} Round {round}\n\n\
             **Verdict**: {verdict}\n\
             **Date**: {date}\n\n\
             ## Summary\n\n\
             {summary}",
            reviewer = markdown::inline(&capitalise(self.reviewer)),
            review = markdown::inline(&self.round.review),
            round = self.round.summary.number,
            verdict = self.verdict,
            date = self.at.date_naive(),
            summary = markdown::block(&self.summary),
        )];
        for (index, issue) in self.issues.iter().enumerate() {
            sections.push(issue_markdown(&self.issue_id(index), issue));
        }
        sections.join("\n\n---\n\n") + "\n"
    }

    /// The issue's own id, or else the reviewer's initial and the issue's number.
    fn issue_id(&self, index: usize) -> String {
        if let Some(id) = &self.issues[index].local_id {
            return id.clone();
        }
        let initial = self.reviewer.chars().find(char::is_ascii_alphabetic).unwrap_or('F');
        format!("{}{}", initial.to_ascii_uppercase(), index + 1)
    }
}

/// Findings as the round shows them. Two agents may have used the same id, so they get new ones.
fn issues_of<'a>(
    review: &Review,
    round: &RoundView,
    findings: impl Iterator<Item = &'a FindingView>,
) -> Vec<Entry> {
    let findings_by_uuid = review.findings_by_uuid();
    let counted = CountedOccurrences::of(review);
    let mut issues = Vec::new();
    for finding in findings {
        let id = findings_by_uuid[&finding.id];
        let Some(step) = counted.step_in(id, round.summary.number) else { continue };
        issues.push(Entry {
            local_id: None,
            severity: finding.severity,
            file: finding.file.clone(),
            description: finding.description.clone(),
            ..review.occurrences[step.lead].entry.clone()
        });
    }
    issues
}

/// The agent's findings that hold the round back, and are in none of these results.
fn unrepeated_blockers(
    review: &Review,
    round: &RoundView,
    agent: &str,
    results: &[ResultId],
) -> Vec<Entry> {
    let reports = results.iter().flat_map(|&result| review.occurrences_of(result));
    let repeated: BTreeSet<_> =
        reports.map(|id| review.findings[review.occurrences[id].finding].uuid).collect();
    let blockers = round.findings.iter().filter(|listed| listed.holds_back);
    let unrepeated = blockers.map(|listed| &listed.finding).filter(|finding| {
        finding.agents.iter().any(|reporter| reporter == agent) && !repeated.contains(&finding.id)
    });
    issues_of(review, round, unrepeated)
}

/// An agent's current result for each of its parts in a round. One that succeeded is preferred to
/// one that failed.
fn find_results(review: &Review, round: u32, agent: &str) -> Vec<ResultId> {
    let mut by_part = BTreeMap::new();
    for (id, result) in review.results.iter_enumerated() {
        if result.agent != agent || result.round != round || !result.is_current() {
            continue;
        }
        if !result.failed() || !by_part.contains_key(&result.part) {
            by_part.insert(&result.part, id);
        }
    }
    by_part.into_values().collect()
}

fn summary_of(result: &AgentResult) -> Option<String> {
    match &result.error {
        Some(error) => Some(format!("The run failed: {error}")),
        None => result.summary.clone(),
    }
}

/// The format has a number where a review has a name. It gets the digits that the name ends in, or
/// 0 where there are none or too many.
fn pr_number(review_name: &str) -> i32 {
    let before_digits = review_name.trim_end_matches(|c: char| c.is_ascii_digit());
    review_name[before_digits.len()..].parse().unwrap_or(0)
}

fn issue_json(id: &str, issue: &Entry) -> Value {
    let mut lines = vec![issue.line];
    if issue.end_line > issue.line {
        lines.push(issue.end_line);
    }
    json!({
        "id": id,
        "severity": severity_name(issue),
        "confidence": confidence_name(issue),
        "category": issue.category,
        "file": issue.file,
        "lines": lines,
        "title": issue.headline(),
        "why": issue.description,
        "fix": issue.suggestion,
        "verify": issue.verify,
        "scope": scope_name(issue),
        "see_verbose": issue.see_verbose.unwrap_or(false),
    })
}

fn issue_markdown(id: &str, issue: &Entry) -> String {
    let mut paragraphs = vec![
        format!("## {}: {}", markdown::inline(id), markdown::inline(&issue.headline())),
        format!(
            "**Severity**: {} | **Confidence**: {} | **Scope**: {}",
            severity_name(issue),
            capitalise(confidence_name(issue)),
            capitalise(scope_name(issue)),
        ),
    ];
    if !issue.file.is_empty() {
        let as_code = format!("`{}`", file_and_lines(issue));
        paragraphs.push(format!("**File**: {}", markdown::inline(&as_code)));
    }
    let subsections = [
        ("The Problem", issue.description.as_str()),
        ("Suggested Fix", issue.suggestion.as_str()),
        ("Verify", issue.verify.as_deref().unwrap_or_default()),
    ];
    for (heading, text) in subsections {
        if !text.is_empty() {
            paragraphs.push(format!("### {heading}\n\n{}", markdown::block(text).trim_start()));
        }
    }
    paragraphs.join("\n\n")
}

fn file_and_lines(issue: &Entry) -> String {
    let Entry { file, line, end_line, .. } = issue;
    if *line == 0 {
        file.clone()
    } else if end_line > line {
        format!("{file}:{line}-{end_line}")
    } else {
        format!("{file}:{line}")
    }
}

fn verdict_name(verdict: Option<Verdict>) -> &'static str {
    match verdict {
        None => "COMMENT",
        Some(Verdict::Approved) => "APPROVE",
        Some(Verdict::ChangesNeeded | Verdict::Blocking) => "BLOCK",
    }
}

/// The format has no severity below `LOW`.
fn severity_name(issue: &Entry) -> String {
    issue.severity.max(Severity::Low).as_str().to_uppercase()
}

fn confidence_name(issue: &Entry) -> &'static str {
    issue.confidence.unwrap_or(Confidence::Medium).as_str()
}

fn scope_name(issue: &Entry) -> &'static str {
    match &issue.scope {
        Some(scope) if scope.to_lowercase().starts_with("systemic") => "systemic",
        _ => "isolated",
    }
}

fn capitalise(word: &str) -> String {
    let mut chars = word.chars();
    match chars.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), chars.as_str()),
        None => String::new(),
    }
}
