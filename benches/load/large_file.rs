//! Measures a hard case for matching: two very large results that are all about one file.

use anyhow::Result;
use chrono::Utc;
use serde_json::json;

use crate::subject::Subject;
use crate::table::Table;
use crate::workload::{self, Finding, PROJECT};

const FINDING_COUNT: usize = 10_000;

pub async fn measure(table: &mut Table, subjects: &[Subject]) -> Result<()> {
    table.measure("10,000 findings against 10,000 in one file", subjects, time_matching).await
}

/// Posts a first result, and times a second that rewords each of its findings. The cell also says
/// how many findings the two became.
async fn time_matching(subject: &Subject) -> Result<String> {
    let server = &subject.server;
    let review_path = format!("/api/v1/projects/{PROJECT}/reviews/large");
    let mut findings = unrelated_findings();

    let body = reword_as("first", &mut findings)?;
    server.time_post(&format!("{review_path}/results?agent=first"), body).await?;
    let body = reword_as("second", &mut findings)?;
    let time = server.time_post(&format!("{review_path}/results?agent=second"), body).await?;

    let review = server.get_json(&review_path).await?;
    Ok(format!("{:.2} s, giving {}", time.as_secs_f64(), review["total_findings"]))
}

/// Takes the first result of many reviews, as a first result repeats nothing. Every third review
/// has only one round, and so is the quickest to make.
fn unrelated_findings() -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut review_number = 0;
    while findings.len() < FINDING_COUNT {
        let first_post = workload::review(review_number, Utc::now()).remove(0);
        findings.extend(first_post.document.findings);
        review_number += 3;
    }
    findings.truncate(FINDING_COUNT);
    findings
}

/// Moves the findings into one file, changes both ends of each description, and gives the document.
/// The length of the agent's name shifts the lines, so that the two results share no key.
fn reword_as(agent: &str, findings: &mut [Finding]) -> Result<Vec<u8>> {
    for (number, finding) in findings.iter_mut().enumerate() {
        finding.file = "src/large.rs".into();
        finding.line = (number * 3 + agent.len()) as u32;
        finding.id = format!("F{number}");
        let shortened = &finding.description[..finding.description.len() - 20];
        finding.description = format!("{agent} {shortened}");
    }
    Ok(serde_json::to_vec(&json!({"findings": findings}))?)
}
