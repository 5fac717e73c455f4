//! The load benchmark, which prints one Markdown table with a column for each database and size.
//!
//! Run it with `scripts/postgres with cargo bench`. `docs/performance.md` explains the figures.

mod bare_sqlite;
mod codechecker;
mod commands;
mod crowded_file;
mod decisions;
mod figures;
mod filled;
mod isolation;
mod large_file;
mod markdown;
mod process;
mod read_plans;
mod reads;
mod server;
mod subject;
mod table;
mod workload;
mod writes;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use self::filled::{Filled, Run};
use self::subject::Subject;
use self::table::Table;

#[derive(Parser)]
struct Options {
    /// The numbers of reported findings to measure at
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    sizes: Vec<u64>,
    /// Each figure is the median of so many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// What to measure. `whole` is an export, `verify` and `copy`, and is measured in one run
    #[arg(long, value_delimiter = ',', default_value = "writes,reads,matching,whole")]
    parts: Vec<Part>,
    /// Measure only this database
    #[arg(long, value_parser = ["sqlite", "postgres"])]
    only: Option<String>,
    /// Only compare a write to a project of 10,000 findings with one to a project of 1,000,000
    #[arg(long, conflicts_with = "sizes")]
    crowded_file: bool,
    /// Only run the loads that could starve other clients, or those of them with these names
    #[arg(long, conflicts_with_all = ["sizes", "crowded_file"], num_args = 0.., value_delimiter = ',')]
    isolation: Option<Vec<isolation::Load>>,
    /// Also measure CodeChecker, which must be on the PATH
    #[arg(long)]
    codechecker: bool,
    /// Keep the filled SQLite databases in this folder, and use those that are there. Empty it after a fill that was cut short
    #[arg(long, conflicts_with_all = ["isolation", "crowded_file"])]
    keep: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Writes,
    Reads,
    Matching,
    Whole,
}

impl Options {
    fn includes(&self, engine: &str) -> bool {
        self.only.as_deref().is_none_or(|only| only == engine)
    }

    /// The URL of the cluster that `scripts/postgres` has started, if PostgreSQL is to be measured.
    fn cluster_url(&self) -> Option<String> {
        std::env::var("REVIEWDB_TEST_POSTGRES").ok().filter(|_| self.includes("postgres"))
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
    if let Some(loads) = &options.isolation {
        return isolation::measure(&options, loads, folder).await;
    }
    if options.includes("postgres") && options.cluster_url().is_none() {
        ensure!(options.includes("sqlite"), "run `scripts/postgres with cargo bench`");
        eprintln!("PostgreSQL is left out; run `scripts/postgres with cargo bench`");
    }
    if options.crowded_file {
        return measure_crowded_file(&options, folder).await;
    }

    let filled = Filled {
        folder: folder.to_owned(),
        sizes: options.sizes.clone(),
        has_sqlite: options.includes("sqlite"),
        cluster_url: options.cluster_url(),
    };
    filled.fill().await?;
    let mut table = Table::default();
    let mut headings = Vec::new();
    for number in 1..=options.runs {
        let copies = tempfile::tempdir_in(scratch.path())?;
        let run = filled.start_run(copies.path()).await?;
        headings = names_of(&run.subjects);
        let mut parts = options.parts.clone();
        parts.retain(|&part| part != Part::Whole || number == options.runs);
        measure_run(&mut table, run, &parts, copies.path()).await?;
    }
    table.print(headings)
}

async fn measure_run(
    table: &mut Table,
    mut run: Run,
    parts: &[Part],
    scratch: &Path,
) -> Result<()> {
    if parts.contains(&Part::Writes) {
        writes::measure(table, &run.subjects, &mut run.baselines).await?;
    } else {
        for subject in &run.subjects {
            writes::fill_rest(subject).await?;
        }
    }
    // Reads are timed on new servers, which have nothing cached from the writes.
    let mut subjects = Vec::new();
    for subject in run.subjects {
        subjects.push(subject.restart().await?);
    }
    if parts.contains(&Part::Reads) {
        reads::measure(table, &subjects).await?;
    }
    if parts.contains(&Part::Whole) {
        commands::measure(table, &subjects, scratch).await?;
    }
    if parts.contains(&Part::Matching) {
        markdown::measure(table, &subjects).await?;
        large_file::measure(table, &subjects).await?;
    }
    Ok(())
}

async fn measure_crowded_file(options: &Options, folder: &Path) -> Result<()> {
    let mut subjects = Vec::new();
    for size in crowded_file::SIZES.into_iter().filter(|_| options.includes("sqlite")) {
        subjects.push(Subject::on_sqlite(format!("crowded_sqlite_{size}"), folder).await?);
    }
    if let Some(cluster_url) = options.cluster_url() {
        for size in crowded_file::SIZES {
            subjects.push(
                Subject::on_postgres(format!("crowded_postgres_{size}"), &cluster_url).await?,
            );
        }
    }
    for (subject, size) in subjects.iter().zip(crowded_file::SIZES.into_iter().cycle()) {
        eprintln!("filling {}", subject.name);
        crowded_file::fill(subject, size).await?;
    }
    let mut table = Table::default();
    crowded_file::measure(&mut table, &subjects).await?;
    table.print(names_of(&subjects))
}

fn names_of(subjects: &[Subject]) -> Vec<String> {
    subjects.iter().map(|subject| subject.name.clone()).collect()
}
