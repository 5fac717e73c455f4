//! A panel reviewer's two files: compact JSON, and Markdown.

use serde_json::{Value, json};

use super::markdown::{block, inline};
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::model::*;
use crate::text::{count, one_line};
use crate::view::RoundView;

/// One agent's review, or the whole round's as that of the reviewer `reviewdb`.
pub struct Sheet<'a> {
    round: &'a RoundView,
    reviewer: &'a str,
    at: Time,
    verdict: &'static str,
    summary: String,
    issues: Vec<Entry>,
}

impl<'a> Sheet<'a> {
    pub fn of(ledger: &Ledger, round: &'a RoundView, agent: Option<&'a str>) -> Result<Self> {
        let Some(agent) = agent else { return Ok(Self::consolidated(ledger, round)) };
        let is_own = |result: &AgentResult| {
            result.agent == agent && result.round == round.summary.number && result.is_current()
        };
        let own = ledger
            .results
            .iter()
            .enumerate()
            .filter(|(_, result)| is_own(result))
            .min_by_key(|(_, result)| result.failed());
        let (at, result) = own.ok_or_else(|| {
            Error::NotFound(format!("{agent} has no result in round {}", round.summary.number))
        })?;
        let issues: Vec<_> =
            ledger.occurrences_of(at).map(|at| ledger.occurrences[at].entry.clone()).collect();
        let failure = result.error.as_ref().map(|error| format!("The run failed: {error}"));
        let verdict = if result.failed() { "BLOCK" } else { verdict(result.stated_verdict) };
        let summary =
            failure.or(result.summary.clone()).unwrap_or_else(|| count(issues.len(), "issue"));
        Ok(Self { round, reviewer: agent, at: result.at, verdict, summary, issues })
    }

    fn consolidated(ledger: &Ledger, round: &'a RoundView) -> Self {
        let positions = ledger.findings_by_uuid();
        let issues = round.open_findings().filter_map(|finding| {
            let step =
                ledger.findings[positions[&finding.id]].timeline.in_round(round.summary.number)?;
            Some(Entry {
                local_id: None,
                severity: finding.severity,
                file: finding.file.clone(),
                ..ledger.occurrences[step.lead].entry.clone()
            })
        });
        let issues: Vec<_> = issues.collect();
        let at = round.results.iter().map(|result| result.at).max().unwrap_or(round.opened_at);
        Self {
            round,
            reviewer: "reviewdb",
            at,
            verdict: verdict(Some(round.summary.outcome.verdict)),
            summary: count(issues.len(), "open issue"),
            issues,
        }
    }

    /// Each issue with its own id, else the reviewer's initial and its number.
    fn numbered(&self) -> impl Iterator<Item = (String, &Entry)> {
        let initial = self
            .reviewer
            .chars()
            .find(char::is_ascii_alphabetic)
            .unwrap_or('F')
            .to_ascii_uppercase();
        self.issues.iter().zip(1..).map(move |(issue, number)| {
            (issue.local_id.clone().unwrap_or_else(|| format!("{initial}{number}")), issue)
        })
    }

    /// The format has a number where a review has a name.
    fn pr_number(&self) -> u32 {
        self.round
            .review
            .rsplit(|c: char| !c.is_ascii_digit())
            .next()
            .and_then(|digits| digits.parse::<i32>().ok())
            .unwrap_or(0) as u32
    }

    pub fn json(&self) -> Value {
        let issue = |(id, issue): (String, &Entry)| {
            let lines = if issue.end_line > issue.line {
                vec![issue.line, issue.end_line]
            } else {
                vec![issue.line]
            };
            json!({
                "id": id, "severity": severity(issue), "confidence": confidence(issue), "category": issue.category,
                "file": issue.file, "lines": lines, "title": issue.headline(), "why": issue.description,
                "fix": issue.suggestion, "verify": issue.verify, "scope": scope(issue),
                "see_verbose": issue.see_verbose.unwrap_or(false),
            })
        };
        json!({
            "reviewer": self.reviewer, "pr_number": self.pr_number(), "review_round": self.round.summary.number,
            "timestamp": time::rfc3339(self.at), "verdict": self.verdict, "summary": one_line(&self.summary),
            "issues": self.numbered().map(issue).collect::<Value>(),
        })
    }

    pub fn markdown(&self) -> String {
        let (reviewer, review, round) = (
            inline(&capitalised(self.reviewer)),
            inline(&self.round.review),
            self.round.summary.number,
        );
        let mut parts = vec![format!(
            "# {reviewer} Code Review - PR #{review} Round {round}\n\n**Verdict**: {}\n**Date**: {}\n\n## Summary\n\n{}",
            self.verdict,
            self.at.date_naive(),
            block(&self.summary)
        )];
        for (id, issue) in self.numbered() {
            let (confidence, scope) = (capitalised(confidence(issue)), capitalised(scope(issue)));
            let mut part = format!("## {}: {}\n\n", inline(&id), inline(&issue.headline()));
            part += &format!(
                "**Severity**: {} | **Confidence**: {confidence} | **Scope**: {scope}",
                severity(issue)
            );
            if !issue.file.is_empty() {
                let lines = match (issue.line, issue.end_line) {
                    (0, _) => String::new(),
                    (line, end) if end > line => format!(":{line}-{end}"),
                    (line, _) => format!(":{line}"),
                };
                part += &format!("\n\n**File**: {}", inline(&format!("`{}{lines}`", issue.file)));
            }
            let verify = issue.verify.clone().unwrap_or_default();
            for (heading, text) in [
                ("The Problem", &issue.description),
                ("Suggested Fix", &issue.suggestion),
                ("Verify", &verify),
            ] {
                part.extend(
                    (!text.is_empty())
                        .then(|| format!("\n\n### {heading}\n\n{}", block(text).trim_start())),
                );
            }
            parts.push(part);
        }
        parts.join("\n\n---\n\n") + "\n"
    }
}

fn verdict(stated: Option<Verdict>) -> &'static str {
    match stated {
        None => "COMMENT",
        Some(Verdict::Approved) => "APPROVE",
        Some(_) => "BLOCK",
    }
}

fn severity(issue: &Entry) -> String {
    issue.severity.max(Severity::Low).as_str().to_uppercase()
}

fn confidence(issue: &Entry) -> &'static str {
    issue.confidence.unwrap_or(Confidence::Medium).as_str()
}

fn scope(issue: &Entry) -> &'static str {
    if issue.scope.as_ref().is_some_and(|scope| scope.to_lowercase().starts_with("systemic")) {
        "systemic"
    } else {
        "isolated"
    }
}

fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
