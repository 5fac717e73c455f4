//! Chooses the paths that the timed reads ask for.

use anyhow::{Context, Result};
use chrono::{TimeDelta, Utc};
use fastrand::Rng;
use serde_json::Value;

use crate::server::Server;
use crate::workload::{self, AGENTS, FILES_PER_REVIEW, PROJECT};

const REQUESTS_PER_LOOKUP: usize = 200;
const REQUESTS_PER_REPORT: usize = 60;

/// One row of the table: its name, and the paths that are asked for in turn.
pub struct TimedRead {
    pub name: &'static str,
    pub paths: Vec<String>,
}

/// Reads of one record or one page. Each review is asked for once, so that the server has to load
/// it.
pub async fn lookups(server: &Server, review_count: u64) -> Result<Vec<TimedRead>> {
    let mut reviews: Vec<_> = (0..review_count).collect();
    Rng::with_seed(2).shuffle(&mut reviews);

    // Rounds and findings come from opposite ends, so that one does not load the other's reviews.
    let mut rounds = Vec::new();
    for review in reviews.iter().take(REQUESTS_PER_LOOKUP) {
        rounds.push(format!("/api/v1/projects/{PROJECT}/reviews/{review}/rounds/latest"));
    }
    let mut findings = Vec::new();
    for review in reviews.iter().rev().take(REQUESTS_PER_LOOKUP) {
        let page = list_findings(server, &format!("review={review}&limit=1")).await?;
        let id = page["items"][0]["id"].as_str().context("every review has findings")?;
        findings.push(format!("/api/v1/findings/{id}"));
    }

    let mut briefs = Vec::new();
    for review in reviews.iter().cycle().skip(REQUESTS_PER_LOOKUP).take(REQUESTS_PER_LOOKUP / 2) {
        briefs.push(format!("/api/v1/projects/{PROJECT}/reviews/{review}/brief"));
    }

    let mut briefs_of_files = Vec::new();
    for turn in 0..REQUESTS_PER_LOOKUP / 2 {
        let numbers = turn * FILES_PER_REVIEW..(turn + 1) * FILES_PER_REVIEW;
        let files: Vec<_> = numbers.map(workload::file).collect();
        briefs_of_files
            .push(format!("/api/v1/projects/{PROJECT}/brief?file={}", files.join("&file=")));
    }

    let mut filtered_pages = Vec::new();
    for turn in 0..REQUESTS_PER_LOOKUP {
        filtered_pages.push(list_path(&filter(turn)));
    }
    let last_page = last_page_path(server).await?;

    Ok(vec![
        TimedRead { name: "A round", paths: rounds },
        TimedRead { name: "A finding with its precedents", paths: findings },
        TimedRead { name: "A brief", paths: briefs },
        TimedRead { name: "A brief of the history of 12 files", paths: briefs_of_files },
        TimedRead { name: "A filtered page of 50", paths: filtered_pages },
        TimedRead { name: "The last page", paths: vec![last_page; REQUESTS_PER_LOOKUP] },
    ])
}

fn list_path(query: &str) -> String {
    format!("/api/v1/findings?project={PROJECT}&{query}")
}

async fn list_findings(server: &Server, query: &str) -> Result<Value> {
    server.get_json(&list_path(query)).await
}

fn filter(turn: usize) -> String {
    match turn % 8 {
        0 => "status=open&severity=critical".into(),
        1 => "status=fixed&category=security".into(),
        2 => format!("agent={}&severity=high,critical", AGENTS[turn % 5]),
        3 => format!("file={}", workload::file(turn * 17)),
        4 => format!("file=src/{}/", workload::word(turn % 150)),
        5 => format!("agent={}&sort=-severity", AGENTS[turn % 5]),
        6 => "reason=false_positive&sort=-severity".into(),
        _ => "status=open&sort=-severity".into(),
    }
}

/// The page that starts some 50 rows before the end of the open findings. Its cursor is reached
/// from the oldest end of the list, which saves walking through all of it.
async fn last_page_path(server: &Server) -> Result<String> {
    let oldest = list_findings(server, "status=open&sort=opened_at&limit=60").await?;
    let until = oldest["items"][59]["opened_at"].as_str().context("there are open findings")?;
    let page = list_findings(server, &format!("status=open&until={until}&limit=1")).await?;
    let cursor = page["next_cursor"].as_str().context("the list goes on")?;
    Ok(list_path(&format!("status=open&cursor={cursor}")))
}

/// Reads that span the database.
pub async fn reports(server: &Server) -> Result<Vec<TimedRead>> {
    let since = (Utc::now() - TimeDelta::days(365)).date_naive();
    let trend = format!("/api/v1/trends?project={PROJECT}&since={since}&tz=America/New_York");
    let groupings =
        ["", "&group_by=severity", "&group_by=agent", "&group_by=category&severity=high"];
    let trends = groupings.map(|grouping| format!("{trend}{grouping}"));

    let searches = [
        search_path(&[5_000]),
        search_path(&[500]),
        search_path(&[50]),
        search_path(&[3]),
        search_path(&[20, 900]),
        search_path(&[4, 9]),
    ];

    let listed = list_findings(server, "review=7&limit=1").await?;
    let finding = listed["items"][0]["id"].as_str().context("every review has findings")?;
    let page = |name, path: &str| report(name, &[format!("/projects/{PROJECT}{path}")]);
    Ok(vec![
        report("A year's daily trend", &trends),
        report("Scorecards", &[format!("/api/v1/stats/agents?project={PROJECT}")]),
        report("Hotspots", &[format!("/api/v1/stats/hotspots?project={PROJECT}")]),
        report("Recurring problems", &[format!("/api/v1/stats/recurring?project={PROJECT}")]),
        report("Search", &searches),
        report("Page: the first", &["/".to_owned()]),
        page("Page: overview", ""),
        page("Page: reviews", "/reviews"),
        page("Page: merges", "/merges"),
        page("Page: a review", "/reviews/7"),
        page("Page: its audit trail", "/reviews/7/audit"),
        page("Page: open findings", "/findings?status=open"),
        page("Page: a search", &format!("/findings?q={}", workload::word(50))),
        report("Page: a finding", &[format!("/findings/{finding}")]),
        page("Page: agents", "/agents?days=90"),
        page("Page: hotspots", "/hotspots?days=90"),
        page("Page: recurring", "/recurring"),
        page("Page: memory", "/memory"),
        page("Page: settings", "/settings"),
    ])
}

/// A read that cycles through the paths.
fn report(name: &'static str, paths: &[String]) -> TimedRead {
    let paths = paths.iter().cycle().take(REQUESTS_PER_REPORT).cloned().collect();
    TimedRead { name, paths }
}

/// A search for the words of these ranks. The lower a rank, the more common its word.
fn search_path(ranks: &[usize]) -> String {
    let words: Vec<_> = ranks.iter().map(|&rank| workload::word(rank)).collect();
    list_path(&format!("q={}", words.join("+")))
}
