//! `scripts/postgres with cargo bench`. `docs/performance.md` explains the figures.

mod figures;
mod peers;
mod reads;
mod server;
mod subject;
mod workload;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use chrono::Utc;
use clap::Parser;
use futures_util::future::try_join_all;

use self::figures::{Pace, line, spread};
use self::peers::BareSqlite;
use self::reads::Read;
use self::server::Server;
use self::subject::Subject;
use self::workload::{FINDINGS_A_REVIEW, PROJECT};

const CLIENTS: usize = 8;
/// Ingest is timed over the last 100,000 findings before each size, in turns.
const TURNS: u64 = 5;
const REVIEWS_A_TURN: u64 = 100;

#[derive(Parser)]
struct Options {
    /// The numbers of reported findings to measure at
    #[arg(long, value_delimiter = ',', default_value = "100000,1000000")]
    sizes: Vec<u64>,
    /// Measure only this database
    #[arg(long, value_parser = ["sqlite", "postgres"])]
    only: Option<String>,
    /// Also measure CodeChecker, which must be on the PATH
    #[arg(long)]
    codechecker: bool,
    /// Keep the SQLite databases in this empty folder
    #[arg(long)]
    keep: Option<std::path::PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (options, scratch) = (Options::parse(), tempfile::tempdir()?);
    let (folder, cluster) = (
        options.keep.as_deref().unwrap_or(scratch.path()),
        std::env::var("REVIEWDB_TEST_POSTGRES").ok(),
    );
    if options.codechecker {
        println!(
            "CodeChecker: {:.0} findings/s, with its command line's time",
            peers::codechecker(scratch.path())?
        );
    }
    let (mut subjects, mut names) = (Vec::new(), Vec::new());
    for (kind, cluster) in [("sqlite", None), ("postgres", cluster.as_deref())] {
        if options.only.as_deref().is_some_and(|only| only != kind) {
            continue;
        }
        if kind == "postgres" && cluster.is_none() {
            println!("PostgreSQL is left out; run `scripts/postgres with cargo bench`");
            continue;
        }
        for size in &options.sizes {
            let name = format!("{kind}_{size}");
            eprintln!("filling {name}");
            let subject = Subject::create(&name, cluster, folder).await?;
            subject
                .ingest((size / FINDINGS_A_REVIEW).saturating_sub(TURNS * REVIEWS_A_TURN), CLIENTS)
                .await?;
            subjects.push(subject);
            names.push(name);
        }
    }
    ensure!(!subjects.is_empty(), "there is nothing to measure");
    line("Times are p50 / p95 / p99, in ms", names);
    line("---", subjects.iter().map(|_| "---".into()));
    measure_writes(&subjects, scratch.path()).await?;
    let mut restarted = Vec::new();
    for subject in subjects {
        restarted.push(subject.restart().await?);
    }
    measure_reads(&restarted).await?;
    measure_commands(&restarted, scratch.path()).await
}

/// A shared machine's speed drifts, so whatever is compared takes turns.
async fn measure_writes(subjects: &[Subject], scratch: &Path) -> Result<()> {
    let (mut bare, mut baseline) =
        (BareSqlite::create(&scratch.join("bare.db")).await?, Pace::default());
    let mut measured = vec![(Pace::default(), Vec::new(), Vec::new()); subjects.len()];
    for turn in 0..TURNS {
        bare.store(turn * REVIEWS_A_TURN..(turn + 1) * REVIEWS_A_TURN, &mut baseline).await?;
        for (subject, (pace, together, alone)) in subjects.iter().zip(&mut measured) {
            let started = Instant::now();
            let times = subject.ingest(REVIEWS_A_TURN, CLIENTS).await?;
            pace.add(times.len(), started.elapsed());
            together.extend(times);
            alone.extend(subject.ingest(6, 1).await?);
        }
    }
    let (rates, bare) =
        (measured.iter().map(|(pace, ..)| pace.findings_a_second()), baseline.findings_a_second());
    line("Findings a second, 8 clients", rates.clone().map(|rate| format!("{rate:.0}")));
    line(
        &format!("Share of bare SQLite ({bare:.0})"),
        rates.map(|rate| format!("{:.2}", rate / bare)),
    );
    line("One result, 8 clients", measured.iter().map(|(_, together, _)| spread(together.clone())));
    line("One result, one client", measured.into_iter().map(|(.., alone)| spread(alone)));
    memory("Peak memory, ingesting", subjects, "VmHWM");
    Ok(())
}

fn memory(measure: &str, subjects: &[Subject], field: &str) {
    line(
        measure,
        subjects.iter().map(|subject| format!("{:.0} MB", subject.server.process.megabytes(field))),
    );
}

async fn each(
    measure: &str,
    subjects: &[Subject],
    figure: impl AsyncFn(&Subject) -> Result<String>,
) -> Result<()> {
    let mut cells = Vec::new();
    for subject in subjects {
        cells.push(figure(subject).await?);
    }
    line(measure, cells);
    Ok(())
}

async fn lookups(subjects: &[Subject], pass: usize) -> Result<Vec<Vec<Read>>> {
    try_join_all(
        subjects.iter().map(|subject| reads::lookups(&subject.server, subject.reviews.get(), pass)),
    )
    .await
}

/// Takes one plan for each subject.
async fn time_in_turns(subjects: &[Subject], plans: &[Vec<Read>], remark: &str) -> Result<()> {
    for (read, (name, paths)) in plans[0].iter().enumerate() {
        let mut times = vec![Vec::new(); subjects.len()];
        for turn in 0..paths.len() {
            for ((subject, plan), times) in subjects.iter().zip(plans).zip(&mut times) {
                times.push(subject.server.get(&plan[read].1[turn]).await?);
            }
        }
        line(&format!("{name}{remark}"), times.into_iter().map(spread));
    }
    Ok(())
}

async fn measure_reads(subjects: &[Subject]) -> Result<()> {
    each("Bytes a finding", subjects, async |subject| {
        Ok(subject.bytes_a_finding().await?.to_string())
    })
    .await?;
    line(
        "Start",
        subjects.iter().map(|subject| format!("{} ms", subject.server.started_in.as_millis())),
    );
    memory("Idle memory", subjects, "VmRSS");
    time_in_turns(subjects, &lookups(subjects, 0).await?, ", before warming").await?;
    for subject in subjects {
        subject.warm().await?;
    }
    time_in_turns(subjects, &lookups(subjects, 1).await?, "").await?;
    time_in_turns(subjects, &vec![reads::reports(); subjects.len()], "").await?;
    for (name, paths) in reads::reports() {
        each(&format!("{name}, while results arrive"), subjects, async |subject| {
            Ok(spread(subject.under_load(&paths).await?))
        })
        .await?;
    }
    let export = async |subject: &Subject| {
        Ok(format!(
            "{:.0} s",
            subject.server.get("/api/v1/findings?format=csv").await?.as_secs_f64()
        ))
    };
    each("CSV of all rows", subjects, export).await?;
    memory("Peak memory, reading and exporting", subjects, "VmHWM");
    Ok(())
}

async fn measure_commands(subjects: &[Subject], scratch: &Path) -> Result<()> {
    let shown = |(seconds, megabytes): (f64, f64)| format!("{seconds:.0} s, {megabytes:.0} MB");
    each("`verify`", subjects, async |subject| {
        server::measure(&["verify", "--database", &subject.url]).await.map(shown)
    })
    .await?;
    let copy = async |subject: &Subject| {
        let target = tempfile::tempdir_in(scratch)?;
        let to = format!("sqlite://{}/copy.db", target.path().display());
        server::measure(&["copy", "--database", &subject.url, "--to", &to]).await.map(shown)
    };
    each("`copy` to SQLite", subjects, copy).await?;
    each("10,000 findings against 10,000 in one file", subjects, async |subject| {
        one_large_file(&subject.server).await
    })
    .await
}

/// Matches a second result of 10,000 reworded findings, all in one file, against a first.
async fn one_large_file(server: &Server) -> Result<String> {
    let posts =
        (0..).flat_map(|number| workload::review(number * 3, Utc::now()).into_iter().take(1));
    let mut findings: Vec<_> = posts.flat_map(|post| post.document.findings).take(10_000).collect();
    let mut took = Duration::ZERO;
    for agent in ["first", "second"] {
        for (finding, number) in findings.iter_mut().zip(0..) {
            (finding.file, finding.line, finding.id) =
                ("src/large.rs".into(), number * 3 + agent.len() as u32, format!("F{number}"));
            finding.description =
                format!("{agent} {}", &finding.description[..finding.description.len() - 20]);
        }
        let body = serde_json::to_vec(&serde_json::json!({"findings": findings}))?;
        took = server
            .time(
                &format!("/api/v1/projects/{PROJECT}/reviews/large/results?agent={agent}"),
                Some(body),
            )
            .await?;
    }
    let review: serde_json::Value = server
        .send(&format!("/api/v1/projects/{PROJECT}/reviews/large"), None)
        .await?
        .json()
        .await?;
    Ok(format!("{:.2} s, giving {}", took.as_secs_f64(), review["total_findings"]))
}
