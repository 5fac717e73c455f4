//! Results and reviews that are large, or that expand when they are read.

use std::sync::LazyLock;

use anyhow::Result;
use fastrand::Rng;
use futures_util::future::try_join_all;
use reqwest::Method;
use serde_json::json;

use super::requests::{document, finding, review_path};
use super::{Figures, tally};
use crate::server::Server;
use crate::workload;

/// The log has about 150 KB, and its results 27 MB of text.
pub async fn dry_runs(server: &Server) -> Result<Figures> {
    let rule = json!({"id": "r", "messageStrings": {"m": {"text": long_text(0, 27_000)}}});
    let result = |line| {
        let place = json!({"artifactLocation": {"uri": "a.rs"}, "region": {"startLine": line}});
        json!({"ruleId": "r", "message": {"id": "m"}, "locations": [{"physicalLocation": place}]})
    };
    let results: Vec<_> = (1..=1_000).map(result).collect();
    let run = json!({"tool": {"driver": {"name": "lint", "rules": [rule]}}, "results": results});
    let log = json!({"version": "2.1.0", "runs": [run]}).to_string().into_bytes();
    let path = format!("{}/results?agent=a&dry_run=true", review_path("sarif", "1"));
    let posts = (0..100).map(|_| server.status_of(Method::POST, &path, log.clone()));
    Ok(vec![("100 at once".into(), tally(try_join_all(posts).await?))])
}

/// Forty results of 13 MB, each of 5,000 findings. Either each repeats the first, or none does.
pub async fn large_results(server: &Server, are_repeats: bool) -> Result<Figures> {
    const FINDINGS: usize = 5_000;
    let review = review_path("large", "1");
    let mut statuses = Vec::new();
    for round in 1..=40 {
        let first = if are_repeats { 0 } else { round * FINDINGS };
        let findings = (first..first + FINDINGS)
            .map(|seed| finding(&workload::file(seed), round, &long_text(seed, 2_400)));
        let path = format!("{review}/results?agent=a&round={round}");
        statuses.push(server.status_of(Method::POST, &path, document(findings)).await?);
    }
    let path = format!("{review}/rounds/latest");
    let reads = (0..6).map(|_| server.status_of(Method::GET, &path, Vec::new()));
    let answers = format!("{}; {}", tally(statuses), tally(try_join_all(reads).await?));
    Ok(vec![("forty of 13 MB; six readers".into(), answers)])
}

pub async fn unknown_fields(server: &Server) -> Result<Figures> {
    let mut finding = finding("src/a.rs", 1, "The lock is never released");
    finding["trace"] = long_text(0, 5_000_000).into();
    let body = document([finding]);
    let mut statuses = Vec::new();
    for review in 0..150 {
        let path = format!("{}/results?agent=a", review_path("extra", &review.to_string()));
        statuses.push(server.status_of(Method::POST, &path, body.clone()).await?);
    }
    Ok(vec![("150 reviews with 5 MB in one".into(), tally(statuses))])
}

pub fn long_text(seed: usize, bytes: usize) -> String {
    // To draw each word would keep this client busier than the server.
    static SENTENCES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mut random = Rng::with_seed(0);
        (0..20_000).map(|_| workload::random_description(&mut random)).collect()
    });
    let mut random = Rng::with_seed(seed as u64);
    let mut text = String::new();
    while text.len() < bytes {
        text += &SENTENCES[random.usize(..SENTENCES.len())];
    }
    text
}
