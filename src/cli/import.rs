//! `reviewdb import`: posts a tree of past reviews, and reports what became of each file.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Args;
use indicatif::ProgressBar;
use reqwest::{Method, StatusCode};
use serde_json::json;
use uuid::Uuid;

use super::archive::{Archive, FileNote, FilesByRound, ResultFile};
use super::target::ProjectArgs;
use super::{CommandResult, terminal, word};
use crate::client::{self, Client};
use crate::model::{ReviewState, WarningCode, Word, time};
use crate::text::count;
use crate::view::{ReviewView, RoundView, Submitted};

/// These warnings mean that a file was mended or guessed at, and not just read under other names.
const REPAIR_WARNINGS: &[&str] = &[
    "json_repaired",
    "nul_replaced",
    "unknown_severity",
    "unknown_verdict",
    "unsafe_path",
    "name_cut",
];

/// These statuses refuse one file, which is then skipped. Any other error ends the import.
const FILE_REFUSALS: &[StatusCode] = &[
    StatusCode::BAD_REQUEST,
    StatusCode::CONFLICT,
    StatusCode::PAYLOAD_TOO_LARGE,
    StatusCode::UNPROCESSABLE_ENTITY,
];

const AFTER_HELP: &str = "\
Review, round and agent come from paths such as PR-38/ada_r2.json, else from the documents. It can \
be run again, and never replaces a stored result.

Examples:
  reviewdb import .claude/reviews --project shop --dry-run
  reviewdb import .claude/reviews --project shop --state merged";

/// Post a tree of past reviews
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Import {
    /// The archive's top folder
    dir: PathBuf,
    #[command(flatten)]
    project: ProjectArgs,
    /// The checkout directory, to strip from absolute paths
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
    /// The state to give every review
    #[arg(long, value_parser = word::<ReviewState>())]
    state: Option<ReviewState>,
    /// Show what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
}

impl Import {
    pub async fn run(self, client: &Client) -> CommandResult {
        let folder = self.dir.display();
        ensure!(self.dir.is_dir(), "{folder} is not a folder; for one file, use `reviewdb submit`");
        let project = self.project.resolve()?;
        let archive = Archive::scan(&self.dir)?;

        let progress = terminal::progress("Importing");
        progress.set_length(archive.count_files() as u64);
        let report = ImportReport { skipped: archive.skipped, ..ImportReport::default() };
        let mut importer = Importer { options: &self, project, client, progress, report };
        for (review, rounds) in &archive.reviews {
            importer.import_review(review, rounds).await?;
        }
        importer.progress.finish_and_clear();

        importer.report.print(&self)?;
        ensure!(importer.report.reviews > 0, "{folder} holds no result that could be imported");
        Ok(ExitCode::SUCCESS)
    }
}

/// An import while it runs.
struct Importer<'a> {
    options: &'a Import,
    project: String,
    client: &'a Client,
    progress: ProgressBar,
    report: ImportReport,
}

impl Importer<'_> {
    async fn import_review(&mut self, review: &str, rounds: &FilesByRound) -> anyhow::Result<()> {
        let review_path = client::review_path(&self.project, review);
        let started = chrono::Utc::now();
        let mut has_results = false;
        for (&round, files) in rounds {
            let mut agents = Vec::new();
            for file in files {
                if self.import_file(&review_path, round, file).await? {
                    agents.push(file.agent.clone());
                }
                self.progress.inc(1);
            }
            if agents.is_empty() {
                continue;
            }
            has_results = true;
            if !self.options.dry_run {
                self.declare_agents(&format!("{review_path}/rounds/{round}"), agents).await?;
            }
        }
        if !has_results {
            return Ok(());
        }
        self.report.reviews += 1;
        if let Some(state) = self.options.state
            && !self.options.dry_run
        {
            let mut patch = json!({"state": state});
            if state == ReviewState::Merged {
                // An archive has no date of the merge. Its last result's is nearer than today's.
                let review: ReviewView = self.client.read(&review_path, &[]).await?.json()?;
                patch["at"] = json!(Some(review.active_at).filter(|&at| at < started));
            }
            self.client.change(Method::PATCH, &review_path, &patch).await?;
        }
        Ok(())
    }

    /// Says whether the server accepted the file's result, or had it already.
    async fn import_file(
        &mut self,
        review_path: &str,
        round: u32,
        file: &ResultFile,
    ) -> anyhow::Result<bool> {
        let path = format!("{review_path}/results");
        let parameters = [
            ("agent", Some(file.agent.clone())),
            ("round", Some(round.to_string())),
            ("at", file.assumed_at.map(time::rfc3339)),
            ("root", self.options.root.clone()),
            ("validation", Some("salvage".into())),
            ("supersede", Some("false".into())),
            ("dry_run", Some(self.options.dry_run.to_string())),
        ];
        let body = read_file(&file.path)?;
        let reply = self.client.call(Method::POST, &path, &parameters, &body).await?;
        if FILE_REFUSALS.contains(&reply.status) {
            self.report.skipped.push(FileNote::new(&file.path, reply.error_message()));
            return Ok(false);
        }
        let submitted: Submitted = reply.require_success()?.json()?;
        let result = &submitted.result.about;
        if let Some(verbose_file) = &file.verbose_file
            && !result.has_verbose
        {
            self.attach_verbose(result.id, verbose_file).await?;
        }
        self.report.add_result(&file.path, &submitted);
        Ok(true)
    }

    async fn attach_verbose(&mut self, result: Uuid, file: &Path) -> anyhow::Result<()> {
        let body = read_file(file)?;
        if !self.options.dry_run {
            let path = format!("/results/{result}/verbose");
            let reply = self.client.call(Method::PUT, &path, &[], &body).await?;
            if !reply.status.is_success() {
                self.report.skipped.push(FileNote::new(file, reply.error_message()));
                return Ok(());
            }
        }
        self.report.verbose_texts += 1;
        Ok(())
    }

    /// Has a round expect the agents found in it, besides any that were declared for it.
    async fn declare_agents(
        &self,
        round_path: &str,
        mut agents: Vec<String>,
    ) -> anyhow::Result<()> {
        // The round's findings are not needed, so as few as possible are asked for.
        let parameters = [("limit", Some("1".into()))];
        if let Some(round) = self.client.get::<RoundView>(round_path, &parameters).await? {
            // A round that declares no agents shows those of the project's settings.
            let are_declared = round.agents != round.settings.agents;
            if are_declared {
                agents.extend(round.agents);
            }
        }
        agents.sort();
        agents.dedup();
        let body = json!({"agents": agents}).to_string();
        let reply = self.client.call(Method::PUT, round_path, &[], body.as_bytes()).await?;
        reply.require_success()?;
        Ok(())
    }
}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

#[derive(Default)]
struct ImportReport {
    /// The reviews for which the server accepted at least one result.
    reviews: usize,
    new_results: usize,
    already_stored: usize,
    findings: usize,
    verbose_texts: usize,
    with_absolute_paths: usize,
    repaired: Vec<FileNote>,
    failed_runs: Vec<FileNote>,
    skipped: Vec<FileNote>,
}

impl ImportReport {
    fn add_result(&mut self, path: &Path, submitted: &Submitted) {
        if submitted.retry {
            self.already_stored += 1;
            return;
        }
        self.new_results += 1;
        self.findings += submitted.result.occurrences.len();
        if let Some(error) = &submitted.result.about.error {
            self.failed_runs.push(FileNote::new(path, error));
        }
        if submitted.warnings.iter().any(|it| it.code == WarningCode::AbsolutePath.as_str()) {
            self.with_absolute_paths += 1;
        }
        for warning in &submitted.warnings {
            if REPAIR_WARNINGS.contains(&warning.code.as_str()) {
                self.repaired.push(FileNote::new(path, &warning.message));
                break;
            }
        }
    }

    fn print(&self, options: &Import) -> io::Result<()> {
        print_notes("Repaired", &self.repaired, &options.dir)?;
        print_notes("Kept as failed runs", &self.failed_runs, &options.dir)?;
        print_notes("Skipped", &self.skipped, &options.dir)?;
        if self.with_absolute_paths > 0 {
            terminal::say(&format!(
                "Paths in {} hold the checkout's folders, so a file may count under two names. \
                 To strip those, import into a new project with --root DIR.",
                count(self.with_absolute_paths, "result")
            ))?;
        }
        terminal::say(&format!(
            "{reviews}: {verb} {results} with {findings} and {verbose_texts}; \
             {already_stored} already stored, {repaired} repaired, {skipped} skipped.",
            reviews = count(self.reviews, "review"),
            verb = if options.dry_run { "would store" } else { "stored" },
            results = count(self.new_results, "result"),
            findings = count(self.findings, "finding"),
            verbose_texts = count(self.verbose_texts, "verbose text"),
            already_stored = self.already_stored,
            repaired = self.repaired.len(),
            skipped = self.skipped.len(),
        ))
    }
}

fn print_notes(heading: &str, notes: &[FileNote], top_folder: &Path) -> io::Result<()> {
    if notes.is_empty() {
        return Ok(());
    }
    terminal::say(&format!("{heading}:"))?;
    for note in notes {
        let path = note.path.strip_prefix(top_folder).unwrap_or(&note.path);
        terminal::say(&format!("  {}: {}", path.display(), note.message))?;
    }
    Ok(())
}
