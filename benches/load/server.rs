//! The release binary under test, on loopback, with its default settings.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use crate::workload::{PROJECT, Post};

pub const BINARY: &str = env!("CARGO_BIN_EXE_reviewdb");

pub fn free_port() -> Result<u16> {
    Ok(std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// Stopped when it is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            drop((Command::new("kill").arg(self.0.id().to_string()).status(), self.0.wait()));
        }
    }
}

impl Process {
    /// `VmRSS` is the memory in use, and `VmHWM` its peak. NaN where there is no `/proc`.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<f64>().ok()
        });
        kilobytes.map_or(f64::NAN, |kilobytes| kilobytes / 1_024.0)
    }
}

/// Runs a command to its end, and gives its seconds and its peak memory.
pub async fn measure(arguments: &[&str]) -> Result<(f64, f64)> {
    let started = Instant::now();
    let (mut process, mut peak) =
        (Process(Command::new(BINARY).args(arguments).stdout(Stdio::null()).spawn()?), f64::NAN);
    loop {
        peak = peak.max(process.megabytes("VmHWM"));
        if let Some(status) = process.0.try_wait()? {
            ensure!(status.success(), "reviewdb {} failed", arguments[0]);
            return Ok((started.elapsed().as_secs_f64(), peak));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub struct Server {
    pub process: Process,
    pub started_in: Duration,
    url: String,
    http: reqwest::Client,
}

impl Server {
    pub async fn start(database: &str) -> Result<Self> {
        let (address, http) = (
            format!("127.0.0.1:{}", free_port()?),
            reviewdb::cli::plain_http().no_proxy().build()?,
        );
        let started = Instant::now();
        let process = Process(
            Command::new(BINARY)
                .args(["serve", "--listen", &address, "--database", database])
                .stderr(Stdio::null())
                .spawn()?,
        );
        let mut server =
            Self { process, started_in: Duration::ZERO, url: format!("http://{address}"), http };
        while server.get("/readyz").await.is_err() {
            ensure!(started.elapsed() < Duration::from_secs(20), "the server did not start");
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        server.started_in = started.elapsed();
        Ok(server)
    }

    pub async fn send(&self, path: &str, body: Option<Vec<u8>>) -> Result<reqwest::Response> {
        let url = format!("{}{path}", self.url);
        let response = body
            .map_or_else(|| self.http.get(&url), |body| self.http.post(&url).body(body))
            .send()
            .await?;
        if !response.status().is_success() {
            bail!("{path}: {}", response.text().await?);
        }
        Ok(response)
    }

    /// The time to the reply's last byte.
    pub async fn time(&self, path: &str, body: Option<Vec<u8>>) -> Result<Duration> {
        let started = Instant::now();
        let mut response = self.send(path, body).await?;
        while response.chunk().await?.is_some() {}
        Ok(started.elapsed())
    }

    pub async fn get(&self, path: &str) -> Result<Duration> {
        self.time(path, None).await
    }

    pub async fn post(
        &self,
        Post { review, round, agent, at, document }: &Post,
    ) -> Result<Duration> {
        let at = at.format("%FT%TZ");
        let path = format!(
            "/api/v1/projects/{PROJECT}/reviews/{review}/results?agent={agent}&round={round}&at={at}&model=m{}&duration_ms=40000&cost_usd=0.1",
            agent.len() % 2
        );
        self.time(&path, Some(serde_json::to_vec(document)?)).await
    }
}
