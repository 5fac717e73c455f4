//! The reads that are timed. Each is a name, and the addresses that are asked for in turn.

use anyhow::{Context, Result};
use chrono::{TimeDelta, Utc};
use fastrand::Rng;
use serde_json::Value;

use crate::server::Server;
use crate::workload::{self, AGENTS, PROJECT};

pub type Read = (&'static str, Vec<String>);

/// Reads of one record or one page. Each review is asked for once, so that the server has to load it.
/// Each `pass` draws its reviews anew, and asks for other files.
pub async fn lookups(server: &Server, reviews: u64, pass: usize) -> Result<Vec<Read>> {
    let mut numbers: Vec<_> = (0..reviews).collect();
    Rng::with_seed(1 + pass as u64).shuffle(&mut numbers);
    let findings = format!("/api/v1/findings?project={PROJECT}");
    let page = async |query: String| -> Result<Value> {
        Ok(server.send(&format!("{findings}&{query}"), None).await?.json().await?)
    };
    let mut ids = Vec::new();
    for review in numbers.iter().rev().take(200) {
        let id = page(format!("review={review}&limit=1")).await?["items"][0]["id"]
            .as_str()
            .context("every review has findings")?
            .to_owned();
        ids.push(format!("/api/v1/findings/{id}"));
    }
    // The cursor that lies some 50 rows before the end of the list, reached from its oldest end.
    let oldest = page("status=open&sort=opened_at&limit=60".into()).await?;
    let until = oldest["items"][59]["opened_at"].as_str().context("there are open findings")?;
    let last = page(format!("status=open&until={until}&limit=1")).await?;
    let cursor = last["next_cursor"].as_str().context("the list goes on")?;
    let filters = |turn: usize| match turn % 6 {
        0 => "status=open&severity=critical".into(),
        1 => "status=fixed&category=security".into(),
        2 => format!("agent={}&severity=high,critical", AGENTS[turn % 5]),
        3 => format!("file={}", workload::file(turn * 17 + pass * 50)),
        4 => format!("file=src/{}/", workload::word(turn % 150 + pass * 3)),
        _ => "status=open&sort=-severity".into(),
    };
    Ok(vec![
        (
            "A round",
            numbers
                .iter()
                .take(200)
                .map(|review| format!("/api/v1/projects/{PROJECT}/reviews/{review}/rounds/latest"))
                .collect(),
        ),
        ("A finding", ids),
        (
            "A filtered page of 50",
            (0..200).map(|turn| format!("{findings}&{}", filters(turn))).collect(),
        ),
        ("The last page", vec![format!("{findings}&status=open&cursor={cursor}"); 200]),
    ])
}

/// Reads that span the database.
pub fn reports() -> Vec<Read> {
    const TURNS: usize = 24;
    let since = (Utc::now() - TimeDelta::days(365)).date_naive();
    let cycle = |paths: &[String]| paths.iter().cycle().take(TURNS).cloned().collect();
    let trend = |more: &str| {
        format!("/api/v1/trends?project={PROJECT}&since={since}&tz=America/New_York{more}")
    };
    let search = |ranks: &[usize]| {
        format!(
            "/api/v1/findings?project={PROJECT}&q={}",
            ranks.iter().map(|&rank| workload::word(rank)).collect::<Vec<_>>().join("+")
        )
    };
    let pages = [
        "/reviews",
        "/reviews/7",
        "/findings?status=open",
        "/agents",
        "/hotspots",
        "/reviews/7/audit",
    ];
    vec![
        (
            "A year's daily trend",
            cycle(
                &["", "&group_by=severity", "&group_by=agent", "&group_by=category&severity=high"]
                    .map(trend),
            ),
        ),
        ("Scorecards", cycle(&[format!("/api/v1/stats/agents?project={PROJECT}")])),
        ("Hotspots", cycle(&[format!("/api/v1/stats/hotspots?project={PROJECT}")])),
        (
            "Search",
            cycle(&[
                search(&[5_000]),
                search(&[500]),
                search(&[50]),
                search(&[3]),
                search(&[20, 900]),
                search(&[4, 9]),
            ]),
        ),
        ("The dashboard's overview", cycle(&[format!("/projects/{PROJECT}")])),
        ("Other dashboard pages", cycle(&pages.map(|page| format!("/projects/{PROJECT}{page}")))),
    ]
}
