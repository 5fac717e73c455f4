//! Writes to reviews that hold much of one thing: rules, files or declarations.

use anyhow::{Result, ensure};
use fastrand::Rng;
use reqwest::Method;
use serde_json::json;

use super::requests::{document, finding, review_path};
use super::{Figures, compared};
use crate::figures::median;
use crate::server::Server;
use crate::workload;

const RULES: usize = 200;
const ROUNDS: usize = 50;
const TIMED_WRITES: usize = 11;

pub async fn suppression_rules(server: &Server) -> Result<Figures> {
    for number in 0..RULES {
        let path = format!("**/{}/*_{number}.{{rs,ts}}", workload::word(number));
        let rule = json!({"path": path, "reason": "wont_fix"});
        server.post_json("/api/v1/projects/ruled/suppressions", &rule).await?;
    }
    let mut times = [Vec::new(), Vec::new()];
    for round in 1..=ROUNDS {
        let findings = (0..20).map(|seed| finding(&workload::file(seed), round, &words(seed)));
        let body = document(findings);
        for (project, times) in ["plain", "ruled"].into_iter().zip(&mut times) {
            let path = format!("{}/results?agent=a&round={round}", review_path(project, "1"));
            times.push(server.time_post(&path, body.clone()).await?);
        }
    }
    let [plain, ruled] = times.map(|times| median(&times[ROUNDS - TIMED_WRITES..]));
    Ok(vec![("a write near round 50, with no rules and with 200".into(), compared(plain, ruled))])
}

pub async fn diffs_and_declarations(server: &Server) -> Result<Figures> {
    let mut figures = Vec::new();
    let cases = [("outside", "2,500 and 25,000 files"), ("index", "as many named `index.ts`")];
    for (project, label) in cases {
        let small = write_beside_diff(server, project, 2_500).await?;
        let large = write_beside_diff(server, project, 25_000).await?;
        figures.push((format!("a write, with {label}"), compared(small, large)));
    }
    let small = write_beside_declarations(server, 200).await?;
    let large = write_beside_declarations(server, 2_000).await?;
    let label = "a write, with 200 and 2,000 declarations of one id";
    figures.push((label.into(), compared(small, large)));
    Ok(figures)
}

/// The review has a finding outside its diff for every ten files in it.
async fn write_beside_diff(server: &Server, project: &str, files: usize) -> Result<f64> {
    let name = |number| if project == "index" { "index.ts".into() } else { format!("{number}.ts") };
    let settings = json!({"gate_on": "changed_lines"});
    server.patch(&format!("/api/v1/projects/{project}"), &settings).await?;
    let review = review_path(project, &files.to_string());
    let mut diff = String::new();
    for number in 0..files {
        let path = format!("changed/{number}/{}", name(number));
        diff += &format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-old\n+new\n");
    }
    let path = format!("{review}/rounds/1/diff");
    ensure!(
        server.status_of(Method::PUT, &path, diff.into()).await? == 200,
        "the diff was refused"
    );
    let outside = |number| finding(&format!("other/{number}/{}", name(number)), 9, &words(number));
    let body = document((0..files / 10).map(outside));
    server.time_post(&format!("{review}/results?agent=first&round=1"), body).await?;
    later_write(server, &review, 1).await
}

/// As many findings as declarations have the id.
async fn write_beside_declarations(server: &Server, count: usize) -> Result<f64> {
    let review = review_path("declared", &count.to_string());
    let findings = (0..count).map(|number| {
        let mut finding = finding(&workload::file(number), 1, &words(number));
        finding["id"] = "S1".into();
        finding
    });
    server.time_post(&format!("{review}/results?agent=a&round=1"), document(findings)).await?;
    let answer = |number| json!({"id": "S1", "status": "open", "note": words(number)});
    let answers: Vec<_> = (0..count).map(answer).collect();
    let body = json!({"verdict": "CHANGES_NEEDED", "findings": [], "previous_issues": answers});
    server.post_json(&format!("{review}/results?agent=a&round=2"), &body).await?;
    let round = server.get_json(&format!("{review}/rounds/2")).await?;
    ensure!(round["findings"][0]["change"] == "persisting", "the declarations were not read");
    later_write(server, &review, 2).await
}

/// The median, in milliseconds.
async fn later_write(server: &Server, review: &str, round: u32) -> Result<f64> {
    let mut times = Vec::new();
    for number in 0..TIMED_WRITES {
        let path = format!("{review}/results?agent=later-{number}&round={round}");
        times.push(server.time_post(&path, document([])).await?);
    }
    Ok(median(&times))
}

fn words(seed: usize) -> String {
    workload::random_description(&mut Rng::with_seed(seed as u64))
}
