//! What reviewdb is measured beside: bare SQLite, and optionally CodeChecker.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use chrono::Utc;
use serde_json::{Value, json};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, QueryBuilder};

use crate::figures::Pace;
use crate::server::{Process, free_port};
use crate::workload::{self, FINDINGS_A_RESULT};

/// Stores the same findings durably, with three indexes and one transaction a result.
pub struct BareSqlite(sqlx::SqliteConnection);

impl BareSqlite {
    pub async fn create(file: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new().filename(file).create_if_missing(true);
        let mut database = options
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .connect()
            .await?;
        let schema = "CREATE TABLE findings (id INTEGER PRIMARY KEY, uuid, review, agent, at, severity, category, file, line, description);
        CREATE UNIQUE INDEX by_uuid ON findings (uuid);
        CREATE INDEX by_key ON findings (review, file, line, category);
        CREATE INDEX by_time ON findings (at)";
        sqlx::raw_sql(schema).execute(&mut database).await?;
        Ok(Self(database))
    }

    pub async fn store(&mut self, reviews: std::ops::Range<u64>, pace: &mut Pace) -> Result<()> {
        for post in reviews.flat_map(|number| workload::review(number, Utc::now())) {
            let started = Instant::now();
            let mut insert = QueryBuilder::new(
                "INSERT INTO findings (uuid, review, agent, at, severity, category, file, line, description)",
            );
            insert.push_values(&post.document.findings, |mut row, finding| {
                row.push_bind(uuid::Uuid::now_v7().to_string())
                    .push_bind(post.review as i64)
                    .push_bind(post.agent)
                    .push_bind(post.at.timestamp());
                row.push_bind(finding.severity)
                    .push_bind(finding.category)
                    .push_bind(&finding.file)
                    .push_bind(finding.line)
                    .push_bind(&finding.description);
            });
            insert.build().execute(&mut self.0).await?;
            pace.add(1, started.elapsed());
        }
        Ok(())
    }
}

/// Findings a second from four clients, through CodeChecker's own command line.
pub fn codechecker(folder: &Path) -> Result<f64> {
    const CLIENTS: u64 = 4;
    let (port, workspace) = (free_port()?, folder.join("codechecker"));
    let mut server = Command::new("CodeChecker");
    server.arg("server").arg("-w").arg(&workspace).args([
        "--host",
        "127.0.0.1",
        "--port",
        &port.to_string(),
    ]);
    let _server = Process(
        server
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("run `pip install codechecker` first")?,
    );
    let is_up = || {
        std::net::TcpStream::connect(("127.0.0.1", port))
            .inspect_err(|_| std::thread::sleep(Duration::from_millis(200)))
            .is_ok()
    };
    ensure!((0..300).any(|_| is_up()), "CodeChecker did not start");
    let runs: Vec<Vec<_>> =
        (0..CLIENTS).map(|client| reports(folder, client * 3)).collect::<Result<_>>()?;
    let store = |(name, reports): &(String, std::path::PathBuf)| -> Result<()> {
        let mut store = Command::new("CodeChecker");
        store.env("CC_FORCE_SYNC_STORE", "yes").arg("store").arg(reports).args([
            "-n",
            name,
            "--url",
            &format!("http://127.0.0.1:{port}/Default"),
        ]);
        let output = store.output()?;
        ensure!(
            output.status.success(),
            "CodeChecker store failed: {}",
            String::from_utf8_lossy(&output.stdout)
        );
        Ok(())
    };
    let started = Instant::now();
    std::thread::scope(|scope| {
        let clients: Vec<_> =
            runs.iter().map(|own| scope.spawn(|| own.iter().try_for_each(store))).collect();
        clients.into_iter().try_for_each(|client| client.join().expect("a client does not panic"))
    })?;
    Ok((runs.iter().flatten().count() * FINDINGS_A_RESULT) as f64 / started.elapsed().as_secs_f64())
}

/// One review as SARIF, with a run name for each agent, and the sources that CodeChecker insists on.
fn reports(folder: &Path, review: u64) -> Result<Vec<(String, std::path::PathBuf)>> {
    let write = |post: workload::Post| {
        let result = |finding: &workload::Finding| -> Result<Value> {
            let source = folder.join("sources").join(&finding.file);
            std::fs::create_dir_all(source.parent().context("a source has a folder")?)?;
            // CodeChecker refuses a report that is older than its source.
            if !source.exists() {
                std::fs::write(
                    &source,
                    (0..1_000)
                        .map(|line| format!("let value_{line} = {line};\n"))
                        .collect::<String>(),
                )?;
            }
            let region = json!({"startLine": finding.line, "startColumn": 1, "endLine": finding.line, "endColumn": 2});
            let place = json!({"artifactLocation": {"uri": format!("file://{}", source.display())}, "region": region});
            Ok(
                json!({"ruleId": finding.category, "message": {"text": finding.description}, "locations": [{"physicalLocation": place}]}),
            )
        };
        let results: Vec<_> = post.document.findings.iter().map(result).collect::<Result<_>>()?;
        let log = json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": post.agent, "rules": []}}, "results": results}]});
        let name = format!("{review}-{}", post.agent);
        std::fs::create_dir_all(folder.join(&name))?;
        std::fs::write(folder.join(&name).join("report.sarif"), log.to_string())?;
        Ok((name.clone(), folder.join(name)))
    };
    workload::review(review, Utc::now()).into_iter().map(write).collect()
}
