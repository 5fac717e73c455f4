//! Carries requests to a server.

use std::time::Duration;

use anyhow::bail;
use axum::body::Body;
use axum::http::{Request, Response};
use reqwest::{Url, redirect};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Clone)]
pub struct Server {
    http: reqwest::Client,
    base_url: Url,
    token: Option<String>,
}

impl Server {
    /// Checks the address. Nothing is sent yet.
    pub fn new(url: &str, token: Option<&str>) -> anyhow::Result<Self> {
        let Some(base_url) = web_address(url) else {
            bail!("--url must be an address such as http://127.0.0.1:7878");
        };
        let http = http_for(&base_url).build()?;
        let token = token.map(str::trim).filter(|token| !token.is_empty()).map(str::to_owned);
        Ok(Self { http, base_url, token })
    }

    /// The address without any password, for messages.
    pub(super) fn origin(&self) -> String {
        self.base_url.origin().ascii_serialization()
    }

    pub(super) async fn send(&self, request: Request<Vec<u8>>) -> anyhow::Result<Response<Body>> {
        let (parts, body) = request.into_parts();
        let url = format!("{}{}", self.base_url.as_str().trim_end_matches('/'), parts.uri);
        let mut request = self.http.request(parts.method, url).headers(parts.headers).body(body);
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let response = request.send().await.map_err(reqwest::Error::without_url)?;
        Ok(Response::from(response).map(Body::new))
    }
}

/// `None` unless it is an `http` or `https` address.
pub fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn http_for(url: &Url) -> reqwest::ClientBuilder {
    let mut builder = if url.scheme() == "http" { plain_http() } else { https() };
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        builder = builder.no_proxy();
    }
    builder
        .user_agent(concat!("reviewdb/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(REQUEST_TIMEOUT)
        // A redirect would turn a POST into a GET.
        .redirect(redirect::Policy::none())
}

/// What went wrong at the bottom, such as "Connection refused". It leaves out the address, which
/// may hold a secret.
pub fn root_cause(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}

/// A client for plain HTTP. It loads no certificates, of which a slim image may have none.
pub fn plain_http() -> reqwest::ClientBuilder {
    https().tls_certs_only([])
}

fn https() -> reqwest::ClientBuilder {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but sqlx builds that provider already"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only where a provider is installed already.
    let _ = provider.install_default();
    reqwest::Client::builder()
}
