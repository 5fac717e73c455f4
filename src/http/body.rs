//! Reads a body into a request: JSON for the API, and forms for the dashboard.

use axum::extract::{FromRequest, Request};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::payload::Payload;
use super::{App, query};
use crate::error::{Error, Result};
use crate::intake::decode;
use crate::model::Limits;
use crate::service;

const MAX_JSON_BYTES: usize = 4 << 20;
const MAX_FORM_BYTES: usize = Limits::NOTE_BYTES;

/// A JSON object, under any Content-Type.
pub struct JsonBody<T>(pub T);

/// A form that a page has posted.
pub struct Form<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for JsonBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let payload = Payload::from_request(request, app).await?;
        parse_json(&payload.bytes).map(Self)
    }
}

impl<T: DeserializeOwned> FromRequest<App> for Form<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let payload = Payload::from_request(request, app).await?;
        if payload.bytes.len() > MAX_FORM_BYTES {
            let message = format!("the form is over the limit of {MAX_FORM_BYTES} bytes");
            return Err(Error::TooLarge(message));
        }
        query::parse(&payload.bytes).map(Self)
    }
}

/// Reads a JSON object. An empty body counts as an empty object.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    if bytes.len() > MAX_JSON_BYTES {
        let message = format!("the body is over this route's limit of {MAX_JSON_BYTES} bytes");
        return Err(Error::TooLarge(message));
    }
    let value = match decode::text(bytes).text.trim() {
        "" => Value::Object(Map::new()),
        text => serde_json::from_str(text)
            .map_err(|why| Error::BadRequest(format!("the body is not valid JSON: {why}")))?,
    };
    service::from_json(value)
}
