//! Paths and queries, validated before a handler sees them.

use std::collections::BTreeMap;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;
use uuid::Uuid;

use super::App;
use crate::analytics::calendar;
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::model::{Caller, Limits, ReviewKey, Word, names};
use crate::store::{Loaded, no_project};
use crate::text::quote;

/// Parameters that may repeat, or hold a list with commas.
const LISTS: &[&str] = &["status", "severity"];

/// Parameters that decide what a write does, so that a blank one, as from an unset variable, must not pass for none.
const NEVER_BLANK: &[&str] = &["round", "commit", "dry_run", "supersede"];

pub struct Query<T>(pub T);

impl<T: DeserializeOwned> Query<T> {
    /// An empty value, as a form sends for a blank field, is no value. Only `error=` says something.
    pub fn parse(query: &[u8]) -> Result<T> {
        let mut values: BTreeMap<String, String> = BTreeMap::new();
        for (name, value) in form_urlencoded::parse(query) {
            if value.is_empty() && NEVER_BLANK.contains(&&*name) {
                return Err(Error::BadRequest(format!(
                    "{name}: it is blank; give a value, or leave it out"
                )));
            }
            if value.is_empty() && name != "error" {
                continue;
            }
            let value = match (value.contains('\0'), &*name) {
                (true, "q" | "error") => value.replace('\0', "\u{fffd}"),
                (true, _) => {
                    return Err(Error::BadRequest(format!(
                        "{}: a NUL character is not allowed",
                        quote(&name)
                    )));
                }
                (false, _) => value.into_owned(),
            };
            match values.get_mut(&*name) {
                Some(earlier) if LISTS.contains(&&*name) => *earlier = format!("{earlier},{value}"),
                Some(_) => {
                    return Err(Error::BadRequest(format!(
                        "the parameter {} is given twice",
                        quote(&name)
                    )));
                }
                None => drop(values.insert(name.into_owned(), value)),
            }
        }
        let query = serde_urlencoded::to_string(values).map_err(Error::internal)?;
        let input = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
        serde_path_to_error::deserialize(input).map_err(|why| Error::BadRequest(why.to_string()))
    }
}

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        Self::parse(parts.uri.query().unwrap_or_default().as_bytes()).map(Self)
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        parts
            .extensions
            .get()
            .cloned()
            .ok_or_else(|| Error::internal("a public route asked for its caller"))
    }
}

async fn segment(parts: &mut Parts, app: &App, name: &str) -> Result<String> {
    let segments = RawPathParams::from_request_parts(parts, app)
        .await
        .map_err(|_| Error::BadRequest("the path is not UTF-8".into()))?;
    let found = segments.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_owned());
    found.ok_or_else(|| Error::internal(format!("the route has no segment {name}")))
}

/// A project that the caller may see.
#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ProjectPath {
    /// A repository, such as `shop` or `acme/shop`.
    #[param(example = "shop")]
    pub project: String,
}

impl FromRequestParts<App> for ProjectPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let project = names::project(&segment(parts, app, "project").await?, &app.store.limits)
            .map_err(|why| Error::invalid("", why))?;
        match Caller::from_request_parts(parts, app).await?.sees(&project) {
            true => Ok(Self { project }),
            false if parts.method.is_safe() => Err(no_project(&project)),
            false => Err(Error::Forbidden(format!(
                "the token is bound to another project than {project}"
            ))),
        }
    }
}

/// Describes the segment that `ReviewKey` reads.
#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ReviewPath {
    /// One change under review. `PR-38` and `#38` mean `38`.
    #[param(example = "38")]
    pub review: String,
}

impl FromRequestParts<App> for ReviewKey {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let ProjectPath { project } = ProjectPath::from_request_parts(parts, app).await?;
        let review = names::review(&segment(parts, app, "review").await?, &app.store.limits)
            .map_err(|why| Error::invalid("", why))?;
        Ok(Self { project, review })
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct RoundPath {
    /// A round's number, or `latest`.
    #[param(value_type = String, pattern = "^([0-9]{1,9}|latest)$", example = "latest")]
    pub n: Option<u32>,
}

impl FromRequestParts<App> for RoundPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let text = segment(parts, app, "n").await?;
        let number = || {
            text.parse().map_err(|_| {
                Error::BadRequest(format!(
                    "{} is neither a round's number nor `latest`",
                    quote(&text)
                ))
            })
        };
        Ok(Self { n: (text != "latest").then(number).transpose()? })
    }
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct IdPath {
    pub id: Uuid,
}

impl FromRequestParts<App> for IdPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let text = segment(parts, app, "id").await?;
        text.parse().map(|id| Self { id }).map_err(|_| {
            Error::NotFound(format!("nothing has the id {}, which is no UUID", quote(&text)))
        })
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AsOf {
    /// A timestamp. Answers with the statuses, severities and verdicts recorded then, by the server's clock.
    pub as_of: Option<String>,
}

impl AsOf {
    pub async fn rewind(&self, app: &App, review: &Loaded) -> Result<std::sync::Arc<Ledger>> {
        match calendar::instant("as_of", self.as_of.as_deref(), chrono_tz::UTC)? {
            Some(time) => app.store.as_of(review, time).await.map(Into::into),
            None => Ok(review.ledger.clone()),
        }
    }
}

/// A name in a filter, in its one spelling.
pub fn name_in(
    value: Option<&str>,
    clean: fn(&str, &Limits) -> Result<String, String>,
    app: &App,
) -> Result<Option<String>> {
    value
        .map(|text| clean(text, &app.store.limits).map_err(|why| Error::invalid("", why)))
        .transpose()
}

/// The words of a list such as `high,critical`.
pub fn words_in<W: Word + Ord>(parameter: &str, list: Option<&str>) -> Result<Vec<W>> {
    let words = list.into_iter().flat_map(|list| list.split(','));
    let words: Result<std::collections::BTreeSet<W>, String> = words.map(W::parse).collect();
    words
        .map(|words| words.into_iter().collect())
        .map_err(|why| Error::BadRequest(format!("{parameter}: {why}")))
}
