//! The HTTP client behind `submit`, `import`, `gate`, `export` and `brief`.

use std::time::Duration;

use anyhow::{Context, anyhow};
use clap::Args;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;

use super::terminal;
use crate::api::problem::Problem;
use crate::model::{Limits, names};

#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct Server {
    /// The server's address
    #[arg(
        long,
        env = "REVIEWDB_URL",
        hide_env_values = true,
        default_value = "http://127.0.0.1:7878"
    )]
    url: String,
    /// An access token; the variable keeps it out of the process list
    #[arg(long, env = "REVIEWDB_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// How often to try again while the server is unreachable or busy
    #[arg(long, default_value_t = 5)]
    retries: u32,
}

#[derive(Args)]
pub struct Target {
    /// The repository, such as shop or acme/shop
    #[arg(long, value_parser = name)]
    pub project: String,
    /// The change under review, such as 38 or a branch
    #[arg(long, value_parser = name)]
    pub review: String,
}

/// An empty name or `..` would make the address of another route.
pub fn name(text: &str) -> Result<String, String> {
    names::plain("given", text, &Limits { name_bytes: usize::MAX, ..Limits::DEFAULT })
}

pub fn project_path(project: &str) -> String {
    format!("/projects/{}", utf8_percent_encode(project, NON_ALPHANUMERIC))
}

impl Target {
    pub fn path(&self) -> String {
        format!(
            "{}/reviews/{}",
            project_path(&self.project),
            utf8_percent_encode(&self.review, NON_ALPHANUMERIC)
        )
    }
}

pub struct Client {
    http: reqwest::Client,
    base: reqwest::Url,
    token: Option<String>,
    pub retries: u32,
}

/// Parameters; those without a value are left out.
pub type Parameters<'a> = [(&'a str, Option<String>)];

pub struct Reply {
    pub status: StatusCode,
    pub text: String,
}

fn install_tls() {
    // It fails only where one is installed already.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is the provider that sqlx builds already"
    )]
    drop(rustls::crypto::ring::default_provider().install_default());
}

/// A client for plain HTTP. It loads no certificates, of which a slim image may have none.
pub fn plain_http() -> reqwest::ClientBuilder {
    install_tls();
    reqwest::Client::builder().tls_certs_only([])
}

impl Server {
    pub fn connect(&self) -> anyhow::Result<Client> {
        let base = reqwest::Url::parse(&self.url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base.context("--url must be an address such as http://127.0.0.1:7878")?;
        install_tls();
        let http = if base.scheme() == "http" { plain_http() } else { reqwest::Client::builder() };
        let mut http =
            http.connect_timeout(Duration::from_secs(5)).timeout(Duration::from_secs(90));
        if matches!(base.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            http = http.no_proxy();
        }
        // A redirect would turn a POST into a GET.
        let http = http.redirect(reqwest::redirect::Policy::none()).build()?;
        let token = self
            .token
            .as_deref()
            .map(str::trim)
            .filter(|token| !token.is_empty())
            .map(str::to_owned);
        Ok(Client { http, base, token, retries: self.retries })
    }
}

impl Client {
    /// Every call is safe to repeat, so any failure in transit or in the server is retried.
    pub async fn call(
        &self,
        method: Method,
        path: &str,
        parameters: &Parameters<'_>,
        body: &[u8],
    ) -> anyhow::Result<Reply> {
        let url = format!("{}/api/v1{path}", self.base.as_str().trim_end_matches('/'));
        let parameters: Vec<_> =
            parameters.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))).collect();
        let mut attempt = 0;
        loop {
            let mut request =
                self.http.request(method.clone(), &url).query(&parameters).body(body.to_vec());
            if let Some(token) = &self.token {
                request = request.bearer_auth(token);
            }
            let (mut pause, exchange) =
                (Duration::from_millis(200 << attempt.min(6)), request.send().await);
            let failure = match exchange {
                Ok(response) => {
                    let (status, asked) =
                        (response.status(), response.headers().get("retry-after"));
                    let asked =
                        asked.and_then(|seconds| seconds.to_str().ok()?.parse::<u64>().ok());
                    pause = pause.max(Duration::from_secs(asked.unwrap_or(0).min(60)));
                    match response.text().await.map(|text| Reply { status, text }) {
                        Ok(reply)
                            if status.is_server_error()
                                || status == StatusCode::TOO_MANY_REQUESTS =>
                        {
                            anyhow!(reply.why())
                        }
                        Ok(reply) => return Ok(reply),
                        Err(error) => error.without_url().into(),
                    }
                }
                Err(error) => error.without_url().into(),
            };
            let failure = failure.context(format!(
                "no answer from reviewdb at {}",
                self.base.origin().ascii_serialization()
            ));
            if attempt == self.retries {
                return Err(failure);
            }
            attempt += 1;
            terminal::warn(&format!(
                "{}: {}; trying again ({attempt} of {})",
                failure,
                failure.root_cause(),
                self.retries
            ));
            tokio::time::sleep(pause.mul_f64(1.0 + fastrand::f64() / 4.0)).await;
        }
    }

    /// `None` for a 404.
    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        parameters: &Parameters<'_>,
    ) -> anyhow::Result<Option<T>> {
        let reply = self.call(Method::GET, path, parameters, &[]).await?;
        if reply.status == StatusCode::NOT_FOUND {
            Ok(None)
        } else {
            reply.accepted()?.json().map(Some)
        }
    }
}

impl Reply {
    pub fn problem(&self) -> Option<Problem> {
        serde_json::from_str(&self.text).ok()
    }

    pub fn why(&self) -> String {
        self.problem().map_or_else(
            || format!("the server answered {}", self.status),
            |problem| problem.detail,
        )
    }

    pub fn accepted(self) -> anyhow::Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(anyhow!(self.why())) }
    }

    pub fn json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        serde_json::from_str(&self.text).context("the answer is not reviewdb's; check --url")
    }
}
