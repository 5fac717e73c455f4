//! Measures how fast CodeChecker stores the same findings, for comparison.

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use chrono::Utc;
use serde_json::{Value, json};

use crate::process::Process;
use crate::server::free_port;
use crate::workload::{self, FINDINGS_PER_RESULT, Finding, Post};

const CLIENTS: u64 = 4;

/// One agent's result, as a folder of reports that CodeChecker stores under a name.
struct Run {
    name: String,
    folder: PathBuf,
}

/// Each client stores one review, through CodeChecker's own command line.
pub fn findings_per_second(scratch: &Path) -> Result<f64> {
    let port = free_port()?;
    let _server = start_server(&scratch.join("codechecker"), port)?;

    // Every third review has only one round, so each of its agents has one run.
    let mut runs_by_client = Vec::new();
    for client in 0..CLIENTS {
        let mut runs = Vec::new();
        for post in workload::review(client * 3, Utc::now()) {
            runs.push(write_run(scratch, &post)?);
        }
        runs_by_client.push(runs);
    }

    let started = Instant::now();
    std::thread::scope(|scope| -> Result<()> {
        let mut clients = Vec::new();
        for runs in &runs_by_client {
            clients.push(scope.spawn(move || store(runs, port)));
        }
        for client in clients {
            client.join().expect("a client does not panic")?;
        }
        Ok(())
    })?;
    let run_count: usize = runs_by_client.iter().map(Vec::len).sum();
    Ok((run_count * FINDINGS_PER_RESULT) as f64 / started.elapsed().as_secs_f64())
}

/// Starts a server on loopback, and waits for up to a minute until it listens.
fn start_server(workspace: &Path, port: u16) -> Result<Process> {
    let mut command = Command::new("CodeChecker");
    command.arg("server").arg("-w").arg(workspace);
    command.args(["--host", "127.0.0.1", "--port", &port.to_string()]);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let server = Process::spawn(&mut command).context("run `pip install codechecker` first")?;
    for _ in 0..300 {
        if TcpStream::connect(("127.0.0.1", port)).is_ok() {
            return Ok(server);
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    bail!("CodeChecker did not start")
}

fn store(runs: &[Run], port: u16) -> Result<()> {
    let url = format!("http://127.0.0.1:{port}/Default");
    for run in runs {
        let mut command = Command::new("CodeChecker");
        command.env("CC_FORCE_SYNC_STORE", "yes");
        command.arg("store").arg(&run.folder).args(["-n", &run.name, "--url", &url]);
        let output = command.output()?;
        ensure!(
            output.status.success(),
            "CodeChecker store failed: {}",
            String::from_utf8_lossy(&output.stdout)
        );
    }
    Ok(())
}

/// Writes one result as SARIF, with the source files that CodeChecker insists on.
fn write_run(scratch: &Path, post: &Post) -> Result<Run> {
    let mut results = Vec::new();
    for finding in &post.document.findings {
        let source = scratch.join("sources").join(&finding.file);
        write_source(&source)?;
        results.push(sarif_result(finding, &source));
    }
    let tool = json!({"driver": {"name": post.agent, "rules": []}});
    let log = json!({"version": "2.1.0", "runs": [{"tool": tool, "results": results}]});

    let name = format!("{}-{}", post.review, post.agent);
    let folder = scratch.join(&name);
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("report.sarif"), log.to_string())?;
    Ok(Run { name, folder })
}

/// CodeChecker refuses a report that is older than its source, so a source is written only once.
fn write_source(source: &Path) -> Result<()> {
    if source.exists() {
        return Ok(());
    }
    std::fs::create_dir_all(source.parent().context("a source has a folder")?)?;
    let code: String = (0..1_000).map(|line| format!("let value_{line} = {line};\n")).collect();
    std::fs::write(source, code)?;
    Ok(())
}

fn sarif_result(finding: &Finding, source: &Path) -> Value {
    let location = json!({
        "artifactLocation": {"uri": format!("file://{}", source.display())},
        "region": {
            "startLine": finding.line,
            "startColumn": 1,
            "endLine": finding.line,
            "endColumn": 2,
        },
    });
    json!({
        "ruleId": finding.category,
        "message": {"text": finding.description},
        "locations": [{"physicalLocation": location}],
    })
}
