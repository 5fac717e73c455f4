use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Args;
use reqwest::{Method, StatusCode};
use serde_json::json;

use super::archive::{Archive, Planned};
use super::client::{self, Client, Server, Target};
use super::{Outcome, terminal, word};
use crate::model::{ReviewState, time};
use crate::text::count;
use crate::view::{RoundView, Submitted};

/// Warnings that mean that a file was mended or guessed at, not just read under other names.
const REPAIRS: &[&str] = &[
    "json_repaired",
    "nul_replaced",
    "unknown_severity",
    "unknown_verdict",
    "unsafe_path",
    "name_cut",
];

/// Post a tree of past reviews
#[derive(Args)]
#[command(
    after_help = "Review, round and agent come from paths such as PR-38/ada_r2.json, else from the documents. It can be run \
again, and never replaces a stored result.

Examples:
  reviewdb import .claude/reviews --project shop --dry-run
  reviewdb import .claude/reviews --project shop --state merged"
)]
pub struct Import {
    /// The archive's top folder
    dir: PathBuf,
    /// The repository, such as shop or acme/shop
    #[arg(long, value_parser = client::name)]
    project: String,
    /// The checkout directory, to strip from absolute paths
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
    /// The state to give every review
    #[arg(long, value_parser = word::<ReviewState>())]
    state: Option<ReviewState>,
    /// Show what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    server: Server,
}

#[derive(Default)]
struct Tally {
    stored: usize,
    unchanged: usize,
    findings: usize,
    verbose: usize,
    repaired: Vec<(PathBuf, String)>,
    failed: Vec<(PathBuf, String)>,
    skipped: Vec<(PathBuf, String)>,
}

impl Import {
    pub async fn run(self) -> Outcome {
        ensure!(
            self.dir.is_dir(),
            "{} is not a folder; for one file, use `reviewdb submit`",
            self.dir.display()
        );
        let (client, Archive { reviews, skipped }) =
            (self.server.connect()?, Archive::scan(&self.dir)?);
        let (mut tally, bar) =
            (Tally { skipped, ..Tally::default() }, terminal::progress("Importing"));
        bar.set_length(
            reviews
                .values()
                .flat_map(|rounds| rounds.values())
                .map(|files| files.len() as u64)
                .sum(),
        );
        let mut reviews_held = 0;
        for (review, rounds) in &reviews {
            let (path, mut is_held) =
                (Target { project: self.project.clone(), review: review.clone() }.path(), false);
            for (&round, files) in rounds {
                let mut agents = Vec::new();
                for file in files {
                    if self.post(&client, &path, round, file, &mut tally).await? {
                        agents.push(file.agent.clone());
                    }
                    bar.inc(1);
                }
                is_held |= !agents.is_empty();
                if !agents.is_empty() && !self.dry_run {
                    expect(&client, &format!("{path}/rounds/{round}"), agents).await?;
                }
            }
            if let Some(state) = self.state.filter(|_| is_held && !self.dry_run) {
                client
                    .call(Method::PATCH, &path, &[], json!({"state": state}).to_string().as_bytes())
                    .await?
                    .accepted()?;
            }
            reviews_held += usize::from(is_held);
        }
        bar.finish_and_clear();
        self.report(tally, reviews_held)?;
        ensure!(reviews_held > 0, "{} holds no result that could be imported", self.dir.display());
        Ok(ExitCode::SUCCESS)
    }

    /// Says whether the server holds the file's result now.
    async fn post(
        &self,
        client: &Client,
        review: &str,
        round: u32,
        file: &Planned,
        tally: &mut Tally,
    ) -> anyhow::Result<bool> {
        let read = |path: &Path| {
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let parameters = [
            ("agent", Some(file.agent.clone())),
            ("round", Some(round.to_string())),
            ("at", file.at.map(time::rfc3339)),
            ("root", self.root.clone()),
            ("validation", Some("salvage".into())),
            ("supersede", Some("false".into())),
            ("dry_run", Some(self.dry_run.to_string())),
        ];
        let reply = client
            .call(Method::POST, &format!("{review}/results"), &parameters, &read(&file.path)?)
            .await?;
        if [
            StatusCode::BAD_REQUEST,
            StatusCode::CONFLICT,
            StatusCode::PAYLOAD_TOO_LARGE,
            StatusCode::UNPROCESSABLE_ENTITY,
        ]
        .contains(&reply.status)
        {
            tally.skipped.push((file.path.clone(), reply.why()));
            return Ok(false);
        }
        let Submitted { result, warnings, retry, .. } = reply.accepted()?.json()?;
        if let Some(markdown) = file.verbose.as_ref().filter(|_| !result.about.has_verbose) {
            let (path, body) = (format!("/results/{}/verbose", result.about.id), read(markdown)?);
            let reply = if self.dry_run {
                None
            } else {
                Some(client.call(Method::PUT, &path, &[], &body).await?)
            };
            match reply.filter(|reply| !reply.status.is_success()) {
                Some(refusal) => tally.skipped.push((markdown.clone(), refusal.why())),
                None => tally.verbose += 1,
            }
        }
        if retry {
            tally.unchanged += 1;
            return Ok(true);
        }
        (tally.stored, tally.findings) =
            (tally.stored + 1, tally.findings + result.occurrences.len());
        tally.failed.extend(result.about.error.map(|error| (file.path.clone(), error)));
        let repair = warnings.into_iter().find(|warning| REPAIRS.contains(&warning.code.as_str()));
        tally.repaired.extend(repair.map(|warning| (file.path.clone(), warning.message)));
        Ok(true)
    }

    fn report(&self, tally: Tally, reviews: usize) -> std::io::Result<()> {
        for (heading, files) in [
            ("Repaired", &tally.repaired),
            ("Kept as failed runs", &tally.failed),
            ("Skipped", &tally.skipped),
        ] {
            if !files.is_empty() {
                terminal::say(&format!("{heading}:"))?;
            }
            files.iter().try_for_each(|(path, why)| {
                terminal::say(&format!(
                    "  {}: {why}",
                    path.strip_prefix(&self.dir).unwrap_or(path).display()
                ))
            })?;
        }
        terminal::say(&format!(
            "{}: {} {} with {} and {}; {} already stored, {} repaired, {} skipped.",
            count(reviews, "review"),
            if self.dry_run { "would store" } else { "stored" },
            count(tally.stored, "result"),
            count(tally.findings, "finding"),
            count(tally.verbose, "verbose text"),
            tally.unchanged,
            tally.repaired.len(),
            tally.skipped.len(),
        ))
    }
}

/// Has a round expect the agents found in it, besides any that were declared for it.
async fn expect(client: &Client, round: &str, mut agents: Vec<String>) -> anyhow::Result<()> {
    if let Some(stored) = client.get::<RoundView>(round, &[("limit", Some("1".into()))]).await? {
        let is_declared = stored.agents != stored.settings.agents;
        agents.extend(stored.agents.into_iter().filter(|_| is_declared));
    }
    agents.sort();
    agents.dedup();
    client
        .call(Method::PUT, round, &[], json!({"agents": agents}).to_string().as_bytes())
        .await?
        .accepted()
        .map(drop)
}
