//! Compares what a result costs as Markdown with what the same findings cost as JSON.

use anyhow::{Result, ensure};
use chrono::Utc;
use serde_json::json;

use crate::figures::median;
use crate::subject::Subject;
use crate::table::Table;
use crate::workload::{self, FINDINGS_PER_RESULT, Finding};

const RESULTS: u64 = 100;
/// Each project of the comparison has one syntax.
const PROJECTS: [&str; 2] = ["json", "markdown"];

pub async fn measure(table: &mut Table, subjects: &[Subject]) -> Result<()> {
    table.measure("A Markdown result, over the same as JSON", subjects, compare).await
}

async fn compare(subject: &Subject) -> Result<String> {
    let mut times = [Vec::new(), Vec::new()];
    for number in 0..RESULTS {
        let findings = workload::review(number, Utc::now()).remove(0).document.findings;
        let as_json = json!({"verdict": "CHANGES_NEEDED", "findings": findings}).to_string();
        for (index, body) in [as_json, as_markdown(&findings)].into_iter().enumerate() {
            let review = format!("/api/v1/projects/{}/reviews/{number}", PROJECTS[index]);
            let path = format!("{review}/results?agent=a");
            times[index].push(subject.server.time_post(&path, body.into()).await?);
            let round = subject.server.get_json(&format!("{review}/rounds/1")).await?;
            ensure!(round["stats"]["reported"] == FINDINGS_PER_RESULT, "{review} was misread");
        }
    }
    Ok(format!("{:.2}", median(&times[1]) / median(&times[0])))
}

fn as_markdown(findings: &[Finding]) -> String {
    let mut text = String::from("# Review\n\n**Verdict:** CHANGES_NEEDED\n\n## Findings\n");
    for Finding { id, severity, category, file, line, description } in findings {
        let (title, rest) = description.split_once(' ').unwrap_or_default();
        text += &format!(
            "\n### {id}: {title}\n\n- **Severity:** {severity}\n- **Category:** {category}\n\
             - **File:** `{file}:{line}`\n\n{rest}\n"
        );
    }
    text
}
