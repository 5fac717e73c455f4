//! The load benchmark, which prints one Markdown table with a column for each database and size.
//!
//! Run it with `scripts/postgres with cargo bench`. `docs/performance.md` explains the figures.

mod bare_sqlite;
mod codechecker;
mod commands;
mod crowded_file;
mod figures;
mod isolation;
mod large_file;
mod markdown;
mod process;
mod read_plans;
mod reads;
mod server;
mod subject;
mod workload;
mod writes;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;

use self::figures::print_row;
use self::subject::Subject;

#[derive(Parser)]
struct Options {
    /// The numbers of reported findings to measure at
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    sizes: Vec<u64>,
    /// Measure only this database
    #[arg(long, value_parser = ["sqlite", "postgres"])]
    only: Option<String>,
    /// Only compare a write to a project of 10,000 findings with one to a project of 1,000,000
    #[arg(long, conflicts_with = "sizes")]
    crowded_file: bool,
    /// Only run the loads that could starve other clients, or those of them with these names
    #[arg(long, conflicts_with_all = ["sizes", "crowded_file"], num_args = 0.., value_delimiter = ',')]
    isolation: Option<Vec<String>>,
    /// Also measure CodeChecker, which must be on the PATH
    #[arg(long)]
    codechecker: bool,
    /// Keep the SQLite databases in this empty folder
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn includes(&self, engine: &str) -> bool {
        self.only.as_deref().is_none_or(|only| only == engine)
    }

    fn sizes(&self) -> &[u64] {
        if self.crowded_file { &crowded_file::SIZES } else { &self.sizes }
    }

    async fn fill(&self, subject: &Subject, size: u64) -> Result<()> {
        eprintln!("filling {}", subject.name);
        if self.crowded_file {
            crowded_file::fill(subject, size).await
        } else {
            writes::fill(subject, size).await
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let options = Options::parse();
    let scratch = tempfile::tempdir()?;
    if options.codechecker {
        let rate = codechecker::findings_per_second(scratch.path())?;
        println!("CodeChecker: {rate:.0} findings/s, with its command line's time");
    }

    let folder = options.keep.as_deref().unwrap_or(scratch.path());
    if let Some(names) = &options.isolation {
        return isolation::measure(&options, names, folder).await;
    }
    let subjects = create_subjects(&options, folder).await?;
    ensure!(!subjects.is_empty(), "there is nothing to measure");
    let names = subjects.iter().map(|subject| subject.name.clone());
    print_row("Times are p50 / p95 / p99, in ms", names);
    print_row("---", vec!["---".to_owned(); subjects.len()]);

    if options.crowded_file {
        return crowded_file::measure(&subjects).await;
    }
    writes::measure(&subjects, scratch.path()).await?;

    // Reads are timed on new servers, which have nothing cached from the writes.
    let mut restarted = Vec::new();
    for subject in subjects {
        restarted.push(subject.restart().await?);
    }
    reads::measure(&restarted).await?;
    markdown::measure(&restarted).await?;
    commands::measure(&restarted, scratch.path()).await?;
    large_file::measure(&restarted).await
}

/// Creates and fills a database for each engine and size. SQLite's files go in `folder`.
async fn create_subjects(options: &Options, folder: &Path) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    if options.includes("sqlite") {
        for &size in options.sizes() {
            let name = format!("sqlite_{size}");
            let subject = Subject::on_sqlite(name, folder).await?;
            options.fill(&subject, size).await?;
            subjects.push(subject);
        }
    }
    if options.includes("postgres") {
        let Ok(cluster_url) = std::env::var("REVIEWDB_TEST_POSTGRES") else {
            println!("PostgreSQL is left out; run `scripts/postgres with cargo bench`");
            return Ok(subjects);
        };
        for &size in options.sizes() {
            let name = format!("postgres_{size}");
            let subject = Subject::on_postgres(name, &cluster_url).await?;
            options.fill(&subject, size).await?;
            subjects.push(subject);
        }
    }
    Ok(subjects)
}
