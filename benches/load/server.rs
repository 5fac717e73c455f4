//! The release binary under test, on loopback, with its default settings.

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use reqwest::{Method, Response};
use serde_json::Value;

use crate::process::Process;
use crate::workload::{PROJECT, Post};

pub const BINARY: &str = env!("CARGO_BIN_EXE_reviewdb");

pub fn free_port() -> Result<u16> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    Ok(listener.local_addr()?.port())
}

/// The benchmark does not use the library for this, as to link that takes minutes.
pub fn http_client() -> Result<reqwest::Client> {
    #[expect(deprecated, reason = "reqwest needs a provider even for plain HTTP")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Ok(reqwest::Client::builder().tls_certs_only([]).no_proxy().build()?)
}

/// A running `reviewdb serve`. Each time that it gives runs to the last byte of the reply.
pub struct Server {
    pub process: Process,
    /// The time from starting the process to its first good answer at `/readyz`.
    pub startup_time: Duration,
    pub url: String,
    http: reqwest::Client,
}

impl Server {
    pub async fn start(database_url: &str) -> Result<Self> {
        let address = format!("127.0.0.1:{}", free_port()?);
        let http = http_client()?;
        let mut command = Command::new(BINARY);
        command.args(["serve", "--listen", &address, "--database", database_url]);
        command.stderr(Stdio::null());

        let started = Instant::now();
        let mut server = Self {
            process: Process::spawn(&mut command)?,
            startup_time: Duration::ZERO,
            url: format!("http://{address}"),
            http,
        };
        while server.time_get("/readyz").await.is_err() {
            ensure!(started.elapsed() < Duration::from_secs(20), "the server did not start");
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        server.startup_time = started.elapsed();
        Ok(server)
    }

    pub async fn get_json(&self, path: &str) -> Result<Value> {
        let response = self.get(path).await?;
        Ok(response.json().await?)
    }

    pub async fn time_get(&self, path: &str) -> Result<Duration> {
        let started = Instant::now();
        let response = self.get(path).await?;
        discard_body(response).await?;
        Ok(started.elapsed())
    }

    pub async fn time_post(&self, path: &str, body: Vec<u8>) -> Result<Duration> {
        let started = Instant::now();
        let response = self.post(path, body).await?;
        discard_body(response).await?;
        Ok(started.elapsed())
    }

    pub async fn post_json(&self, path: &str, body: &Value) -> Result<Value> {
        let response = self.post(path, serde_json::to_vec(body)?).await?;
        Ok(response.json().await?)
    }

    pub async fn patch(&self, path: &str, body: &Value) -> Result<()> {
        let response = self.http.patch(format!("{}{path}", self.url)).json(body).send().await?;
        discard_body(require_success(path, response).await?).await
    }

    /// Posts one result of the workload. Its agent always names the same one of two models.
    pub async fn time_result(&self, post: &Post) -> Result<Duration> {
        let Post { review, round, agent, at, document } = post;
        let at = at.format("%FT%TZ");
        let model = agent.len() % 2;
        let path = format!(
            "/api/v1/projects/{PROJECT}/reviews/{review}/results\
             ?agent={agent}&round={round}&at={at}&model=m{model}&duration_ms=40000&cost_usd=0.1"
        );
        self.time_post(&path, serde_json::to_vec(document)?).await
    }

    /// Gives the status, whatever it is.
    pub async fn status_of(&self, method: Method, path: &str, body: Vec<u8>) -> Result<u16> {
        let request = self.http.request(method, format!("{}{path}", self.url)).body(body);
        let response = request.send().await?;
        let status = response.status().as_u16();
        discard_body(response).await?;
        Ok(status)
    }

    async fn get(&self, path: &str) -> Result<Response> {
        let response = self.http.get(format!("{}{path}", self.url)).send().await?;
        require_success(path, response).await
    }

    async fn post(&self, path: &str, body: Vec<u8>) -> Result<Response> {
        let response = self.http.post(format!("{}{path}", self.url)).body(body).send().await?;
        require_success(path, response).await
    }
}

async fn require_success(path: &str, response: Response) -> Result<Response> {
    if !response.status().is_success() {
        bail!("{path}: {}", response.text().await?);
    }
    Ok(response)
}

/// Reads the body in chunks, as an export can be too large to keep.
async fn discard_body(mut response: Response) -> Result<()> {
    while response.chunk().await?.is_some() {}
    Ok(())
}
