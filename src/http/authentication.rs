//! Tells who sent a request, and that no other site made a browser send it.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method};

use super::{App, Config, cookie};
use crate::error::{Error, Result};
use crate::service::Caller;

const PROXY_HEADERS: &[&str] =
    &["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via"];

/// The part of the server that a request is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Destination {
    Api,
    Dashboard,
}

pub async fn identify(
    app: &App,
    method: &Method,
    headers: &HeaderMap,
    destination: Destination,
) -> Result<Caller> {
    let bearer = bearer_secret(headers);
    let secret = bearer.or_else(|| cookie::secret_in(headers));
    let Some(caller) = app.service.authenticate(secret).await? else {
        let why = match secret {
            Some(_) => "the token is unknown, expired or revoked",
            None => "send a token, as `Authorization: Bearer TOKEN`",
        };
        return Err(Error::Unauthenticated(why.into()));
    };
    // A browser adds a cookie, or reaches loopback, on any site's behalf. It never adds a bearer
    // token by itself, and following a link to a page is harmless.
    let sent_own_token = bearer.is_some() && caller.has_token;
    let follows_link = destination == Destination::Dashboard
        && method.is_safe()
        && header_text(headers, "sec-fetch-dest") == Some("document");
    if !sent_own_token && !follows_link {
        check_same_site(&app.config, headers)?;
    }
    if !caller.has_token {
        check_local(headers)?;
    }
    Ok(caller)
}

/// A header that is not text is given as `?`, so that it fails a check and does not skip it.
fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().unwrap_or("?"))
}

fn bearer_secret(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = header_text(headers, "authorization")?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") { Some(secret.trim()) } else { None }
}

/// Refuses what a page of another site sent, unless the operator has named that site.
pub fn check_same_site(config: &Config, headers: &HeaderMap) -> Result<()> {
    let origin = header_text(headers, "origin");
    let is_same_site = match (header_text(headers, "sec-fetch-site"), origin) {
        (Some(site), _) => site == "same-origin" || site == "none",
        (None, Some(origin)) => {
            origin.split_once("://").map(|(_, host)| host) == header_text(headers, "host")
        }
        (None, None) => true,
    };
    let is_named = config.cors_origins.iter().any(|named| Some(named.as_str()) == origin);
    if is_same_site || is_named {
        return Ok(());
    }
    let message = "a page of another site may not call this server; see --cors-origin";
    Err(Error::Forbidden(message.into()))
}

/// Without tokens, only this machine's own programs are trusted. A foreign `Host` is how DNS
/// rebinding shows.
fn check_local(headers: &HeaderMap) -> Result<()> {
    let why = if PROXY_HEADERS.iter().any(|&name| headers.contains_key(name)) {
        "came through a proxy"
    } else if header_text(headers, "host").is_some_and(|host| !is_loopback(host)) {
        "names another host"
    } else {
        return Ok(());
    };
    Err(Error::Forbidden(format!(
        "the request {why}, and without tokens only loopback is served; see `reviewdb token create`"
    )))
}

fn is_loopback(host_and_port: &str) -> bool {
    let Ok(authority) = host_and_port.parse::<Authority>() else { return false };
    let host = authority.host();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}
