//! A nightly linter's 200 findings on one branch, in round 10 and in round 1,000.
//!
//! Its lines move every night, and every tenth night one finding gives way to a new one.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fastrand::Rng;
use futures_util::future::try_join_all;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::neighbour::Neighbour;
use super::requests::{document, finding, review_path};
use super::{Figures, compared};
use crate::figures::median;
use crate::server::Server;
use crate::subject::Subject;
use crate::workload;

const FINDINGS: usize = 200;
const YOUNG: usize = 10;
const OLD: usize = 1_000;
const TIMED_ROUNDS: usize = 9;
const TIMED_REQUESTS: usize = 41;

pub async fn measure(subject: &Subject) -> Result<Figures> {
    let server = &subject.server;
    let old = review_path("old", "main");
    for round in 1..=OLD - TIMED_ROUNDS {
        post_round(server, &old, round).await?;
    }
    let mut young = String::new();
    let mut times = [Vec::new(), Vec::new()];
    for turn in 1..=TIMED_ROUNDS {
        young = review_path(&format!("young-{turn}"), "main");
        for round in 1..YOUNG {
            post_round(server, &young, round).await?;
        }
        times[0].push(post_round(server, &young, YOUNG).await?);
        times[1].push(post_round(server, &old, OLD - TIMED_ROUNDS + turn).await?);
    }
    let mut figures = vec![figure("a new round", &times)];

    let rounds = [format!("{young}/rounds/{YOUNG}"), format!("{old}/rounds/{OLD}")];
    let findings =
        [oldest_finding(server, &rounds[0]).await?, oldest_finding(server, &rounds[1]).await?];
    let get = async |path: &str| server.time_get(path).await;
    let comment = async |path: &str| {
        let started = Instant::now();
        server.patch(path, &json!({"comment": "Still there."})).await?;
        Ok(started.elapsed())
    };
    figures.push(figure("a round", &in_turns(&rounds, get).await?));
    figures.push(figure("a finding", &in_turns(&findings, get).await?));
    figures.push(figure("a comment", &in_turns(&findings, comment).await?));

    let label = "the neighbour's p95 beside twelve readers";
    figures.push((label.into(), beside(server, 12, async || get(&findings[1]).await).await?));
    let label = "the neighbour's p95 beside eight commenters";
    figures.push((label.into(), beside(server, 8, async || comment(&findings[1]).await).await?));

    let cold = Server::start(&subject.url).await?;
    let first = [cold.time_get(&findings[0]).await?, cold.time_get(&findings[1]).await?];
    figures
        .push(figure("a finding, on a server that has not loaded it", &first.map(|it| vec![it])));
    Ok(figures)
}

async fn post_round(server: &Server, review: &str, round: usize) -> Result<Duration> {
    let findings = (0..FINDINGS).map(|place| {
        let seed = if place < round / 10 { FINDINGS + place } else { place };
        let description = workload::random_description(&mut Rng::with_seed(seed as u64));
        finding(&workload::file(seed / 5), 40 * (seed % 5) + 1 + round % 3, &description)
    });
    let commit = hex::encode(Sha256::digest(round.to_le_bytes()));
    let path = format!("{review}/results?agent=linter&commit={}", &commit[..40]);
    server.time_post(&path, document(findings)).await
}

/// The path of a finding that has been reported in every round.
async fn oldest_finding(server: &Server, round: &str) -> Result<String> {
    let round = server.get_json(round).await?;
    let mut findings = round["findings"].as_array().context("no findings")?.iter();
    let oldest = findings.find(|it| it["first_round"] == 1 && it["status"] == "open");
    Ok(format!("/api/v1/findings/{}", oldest.and_then(|it| it["id"].as_str()).context("no id")?))
}

async fn in_turns(
    paths: &[String; 2],
    request: impl AsyncFn(&str) -> Result<Duration>,
) -> Result<[Vec<Duration>; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..TIMED_REQUESTS {
        for (path, times) in paths.iter().zip(&mut times) {
            times.push(request(path).await?);
        }
    }
    Ok(times)
}

fn figure(what: &str, [young, old]: &[Vec<Duration>; 2]) -> (String, String) {
    (format!("{what}, in rounds 10 and 1,000"), compared(median(young), median(old)))
}

async fn beside(
    server: &Server,
    clients: usize,
    request: impl AsyncFn() -> Result<Duration>,
) -> Result<String> {
    let neighbour = Neighbour::start(server);
    let client = async |_| {
        for _ in 0..100 {
            request().await?;
        }
        server.time_get("/readyz").await
    };
    try_join_all((0..clients).map(client)).await?;
    Ok(format!("{:.0} ms", neighbour.stop()?))
}
