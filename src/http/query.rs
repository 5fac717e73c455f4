//! Reads a query string, or a form, into a request.

use std::collections::BTreeMap;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::App;
use crate::error::{Error, Result};
use crate::text::quote;

/// These parameters may repeat, or hold a list with commas.
const LISTS: &[&str] = &["status", "severity", "agents"];

/// These parameters decide what a write does, or what a verdict is about. So a blank one, as from
/// an unset variable, must not pass for one that was left out.
const NEVER_BLANK: &[&str] =
    &["round", "commit", "part", "agents", "incremental", "dry_run", "supersede"];

/// These parameters hold text from anywhere, so a NUL in them is replaced and not refused.
const FREE_TEXT: &[&str] = &["q", "error"];

const MAX_UNKNOWN_NAMES_SHOWN: usize = 20;

/// Takes from the query the parameters that `T` has. A handler may extract several.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        parse(parts.uri.query().unwrap_or_default().as_bytes()).map(Self)
    }
}

pub fn parse<T: DeserializeOwned>(query: &[u8]) -> Result<T> {
    let mut values: BTreeMap<String, String> = BTreeMap::new();
    for (name, value) in form_urlencoded::parse(query) {
        let name = name.into_owned();
        let Some(value) = clean_value(&name, value.into_owned())? else { continue };
        let Some(earlier) = values.get_mut(&name) else {
            values.insert(name, value);
            continue;
        };
        if !LISTS.contains(&name.as_str()) {
            let message = format!("the parameter {} is given twice", quote(&name));
            return Err(Error::BadRequest(message));
        }
        earlier.push(',');
        earlier.push_str(&value);
    }
    // The deserializer reads numbers and flags out of text, but takes only an encoded query.
    let query = serde_urlencoded::to_string(values).map_err(Error::internal)?;
    let input = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(input).map_err(|why| Error::BadRequest(why.to_string()))
}

/// Reads a query in which one parameter repeats, and has values that may hold commas.
pub fn parse_with_list<T: DeserializeOwned>(query: &str, list: &str) -> Result<(T, Vec<String>)> {
    let mut values = Vec::new();
    let mut others = form_urlencoded::Serializer::new(String::new());
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        if name == list {
            values.extend(clean_value(list, value.into_owned())?);
        } else {
            others.append_pair(&name, &value);
        }
    }
    Ok((parse(others.finish().as_bytes())?, values))
}

/// An empty value, as a form sends for a blank field, is no value. Only `error=` says something.
fn clean_value(name: &str, value: String) -> Result<Option<String>> {
    if value.is_empty() && NEVER_BLANK.contains(&name) {
        let message = format!("{name}: it is blank; give a value, or leave it out");
        return Err(Error::BadRequest(message));
    }
    if value.is_empty() && name != "error" {
        return Ok(None);
    }
    if !value.contains('\0') {
        return Ok(Some(value));
    }
    if FREE_TEXT.contains(&name) {
        return Ok(Some(value.replace('\0', "\u{fffd}")));
    }
    Err(Error::BadRequest(format!("{}: a NUL character is not allowed", quote(name))))
}

/// Refuses a parameter that the route does not take, as it is most likely a misspelt one.
pub fn check_names(query: &str, known: &[String]) -> Result<()> {
    let mut unknown = Vec::new();
    for (name, _) in form_urlencoded::parse(query.as_bytes()) {
        if unknown.len() < MAX_UNKNOWN_NAMES_SHOWN && !known.iter().any(|known| *known == name) {
            unknown.push(quote(&name));
        }
    }
    if unknown.is_empty() {
        return Ok(());
    }
    let unknown = unknown.join(", ");
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    Err(Error::BadRequest(format!("unknown parameter {unknown}; this route takes {known}")))
}
