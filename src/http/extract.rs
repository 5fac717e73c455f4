//! Extracts the caller and the segments of a path.
//!
//! A project or a review comes out in its one spelling. The service is asked here whether the
//! caller may reach it, so that a caller who may not is refused before the body is read.

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use utoipa::IntoParams;
use uuid::Uuid;

use super::App;
use crate::error::{Error, Result};
use crate::model::ReviewKey;
use crate::service::{Caller, Operation};
use crate::text::quote;

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ProjectPath {
    /// A repository, such as `shop` or `acme/shop`.
    #[param(example = "shop")]
    pub project: String,
}

/// Describes the `{review}` segment for OpenAPI. Handlers extract a whole [`ReviewKey`].
#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code, reason = "it only describes a segment")]
pub struct ReviewPath {
    /// One change under review. `PR-38` and `#38` mean `38`.
    #[param(example = "38")]
    pub review: String,
}

/// The number is `None` for `latest`.
#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct RoundPath {
    /// A round's number, or `latest`.
    #[param(rename = "n", value_type = String)]
    #[param(pattern = "^([0-9]{1,9}|latest)$", example = "latest")]
    pub number: Option<u32>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct IdPath {
    pub id: Uuid,
}

impl FromRequestParts<App> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        left_by_gate::<Caller>(parts).cloned()
    }
}

impl FromRequestParts<App> for ProjectPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let name = segment(parts, "project").await?;
        let operation = *left_by_gate::<Operation>(parts)?;
        let project = app.service.authorise_in_project(left_by_gate(parts)?, operation, &name)?;
        Ok(Self { project })
    }
}

impl FromRequestParts<App> for ReviewKey {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let project = segment(parts, "project").await?;
        let review = segment(parts, "review").await?;
        let operation = *left_by_gate::<Operation>(parts)?;
        app.service.authorise_in_review(left_by_gate(parts)?, operation, &Self { project, review })
    }
}

impl FromRequestParts<App> for RoundPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        let text = segment(parts, "n").await?;
        if text == "latest" {
            return Ok(Self { number: None });
        }
        let Ok(number) = text.parse() else {
            let message = format!("{} is neither a round's number nor `latest`", quote(&text));
            return Err(Error::BadRequest(message));
        };
        Ok(Self { number: Some(number) })
    }
}

impl FromRequestParts<App> for IdPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        let text = segment(parts, "id").await?;
        let Ok(id) = text.parse() else {
            let message = format!("nothing has the id {}, which is no UUID", quote(&text));
            return Err(Error::NotFound(message));
        };
        Ok(Self { id })
    }
}

/// The caller or the operation, which the gate leaves in each request that is not public.
fn left_by_gate<T: Send + Sync + 'static>(parts: &Parts) -> Result<&T> {
    parts.extensions.get().ok_or_else(|| Error::internal("a public route asked for its caller"))
}

async fn segment(parts: &mut Parts, name: &str) -> Result<String> {
    let Ok(segments) = RawPathParams::from_request_parts(parts, &()).await else {
        return Err(Error::BadRequest("the path is not UTF-8".into()));
    };
    match segments.iter().find(|&(own_name, _)| own_name == name) {
        Some((_, value)) => Ok(value.to_owned()),
        None => Err(Error::internal(format!("the route has no segment {name}"))),
    }
}
