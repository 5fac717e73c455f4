//! One gate in front of every route.
//!
//! It reads each route's roles and parameters from its OpenAPI entry, and refuses a route that has none.

use std::collections::HashMap;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use serde_json::Value;

use super::App;
use crate::error::{Error, Result};
use crate::model::{Caller, Role, Word};
use crate::text::quote;

/// Holds the token of a dashboard sign-in.
pub const COOKIE: &str = "reviewdb_token";

const PROXY_HEADERS: &[&str] =
    &["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via"];

#[derive(Debug, Clone)]
pub enum Access {
    Public,
    AnyOf(Vec<Role>),
}

struct Rule {
    access: Access,
    parameters: Vec<String>,
}

pub struct Policy(HashMap<(Method, String), Rule>);

impl Policy {
    pub fn of(description: &utoipa::openapi::OpenApi) -> Self {
        let mut rules = HashMap::new();
        let paths = serde_json::to_value(&description.paths).unwrap_or_default();
        let entries = |value: &Value| value.as_object().cloned().unwrap_or_default();
        let items = |value: &Value| value.as_array().cloned().unwrap_or_default();
        for (path, operations) in entries(&paths) {
            for (method, operation) in entries(&operations) {
                let (Ok(method), Some(needs)) =
                    (method.to_uppercase().parse(), operation["security"].get(0))
                else {
                    continue;
                };
                let roles = items(&needs["token"])
                    .iter()
                    .filter_map(|role| Role::parse(role.as_str()?).ok())
                    .collect();
                let access =
                    if entries(needs).is_empty() { Access::Public } else { Access::AnyOf(roles) };
                let in_query = items(&operation["parameters"])
                    .into_iter()
                    .filter(|parameter| parameter["in"] == "query");
                let parameters = in_query
                    .filter_map(|parameter| parameter["name"].as_str().map(str::to_owned))
                    .collect();
                rules.insert((method, path.clone()), Rule { access, parameters });
            }
        }
        Self(rules)
    }
}

pub async fn guard(
    State(app): State<App>,
    route: MatchedPath,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let method =
        if request.method() == Method::HEAD { Method::GET } else { request.method().clone() };
    let rule = app.policy.0.get(&(method.clone(), route.as_str().to_owned()));
    let access = rule
        .map(|rule| rule.access.clone())
        .or_else(|| crate::web::access(&method, route.as_str()));
    let access = access
        .ok_or_else(|| Error::Forbidden("this route names no role that may call it".into()))?;
    match access {
        Access::AnyOf(roles) => {
            let caller = identify(&app, &method, request.headers(), rule.is_none()).await?;
            caller.require(&roles)?;
            request.extensions_mut().insert(caller);
        }
        Access::Public if !method.is_safe() => check_same_site(&app, request.headers())?,
        Access::Public => {}
    }
    if let Some(Rule { parameters, .. }) = rule {
        check_parameters(request.uri().query().unwrap_or_default(), parameters)?;
    }
    Ok(next.run(request).await)
}

pub fn check_parameters(query: &str, known: &[String]) -> Result<()> {
    let names = form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name);
    let unknown: Vec<_> = names
        .filter(|name| !known.iter().any(|known| known == name))
        .take(20)
        .map(|name| quote(&name))
        .collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let takes = if known.is_empty() { "none".into() } else { known.join(", ") };
    Err(Error::BadRequest(format!(
        "unknown parameter {}; this route takes {takes}",
        unknown.join(", ")
    )))
}

fn text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

async fn identify(
    app: &App,
    method: &Method,
    headers: &HeaderMap,
    is_page: bool,
) -> Result<Caller> {
    let bearer = text(headers, "authorization")
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let bearer = bearer.map(|(_, secret)| secret.trim());
    let cookies = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(';'));
    let secret = bearer.or_else(|| {
        cookies.filter_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('=')).next()
    });
    let token = match secret {
        Some(secret) => app.store.valid_token(secret).await?,
        None => None,
    };
    if token.is_none() && app.store.needs_tokens().await? {
        let why = if secret.is_some() {
            "the token is unknown, expired or revoked"
        } else {
            "send a token, as `Authorization: Bearer TOKEN`"
        };
        return Err(Error::Unauthenticated(why.into()));
    }
    // A browser adds a cookie, or reaches loopback, on any site's behalf. Following a link to a page is harmless.
    let follows_link =
        is_page && method.is_safe() && text(headers, "sec-fetch-dest") == Some("document");
    if (bearer.is_none() || token.is_none()) && !follows_link {
        check_same_site(app, headers)?;
    }
    token.map_or_else(|| check_local(headers).map(|()| Caller::local()), |token| Ok(token.into()))
}

fn check_same_site(app: &App, headers: &HeaderMap) -> Result<()> {
    let origin = text(headers, "origin");
    let is_own =
        |origin: &str| origin.split_once("://").map(|(_, host)| host) == text(headers, "host");
    let is_same = match text(headers, "sec-fetch-site") {
        Some(site) => site == "same-origin" || site == "none",
        None => origin.is_none_or(is_own),
    };
    if is_same
        || origin
            .is_some_and(|origin| app.config.cors_origins.iter().any(|allowed| allowed == origin))
    {
        return Ok(());
    }
    Err(Error::Forbidden(
        "a page of another site may not call this server; see --cors-origin".into(),
    ))
}

/// Without tokens, only this machine's own programs are trusted. A foreign `Host` is how DNS rebinding shows.
fn check_local(headers: &HeaderMap) -> Result<()> {
    let is_loopback = |host: &str| {
        let name = host
            .parse::<axum::http::uri::Authority>()
            .map(|authority| authority.host().to_lowercase())
            .unwrap_or_default();
        name == "localhost"
            || name
                .trim_matches(['[', ']'])
                .parse::<std::net::IpAddr>()
                .is_ok_and(|address| address.is_loopback())
    };
    let why = if PROXY_HEADERS.iter().any(|name| headers.contains_key(*name)) {
        "came through a proxy"
    } else if text(headers, "host").is_some_and(|host| !is_loopback(host)) {
        "names another host"
    } else {
        return Ok(());
    };
    Err(Error::Forbidden(format!(
        "the request {why}, and without tokens only loopback is served; see `reviewdb token create`"
    )))
}
