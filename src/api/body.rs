//! Request bodies, read within the limits.

use std::io::Read;
use std::time::Duration;

use axum::extract::{FromRequest, Request};
use axum::http::header;
use axum::http::request::Parts;
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;

use super::App;
use crate::error::{Error, Fault, Result};
use crate::intake::decode;
use crate::model::Limits;
use crate::store::crunch;
use crate::text::quote;

/// Large bodies take turns, so that memory stays bounded.
pub const MOST_LARGE: usize = 3;
const LARGE_BYTES: usize = 256 << 10;
const SILENCE: Duration = Duration::from_secs(20);

/// The bytes, decompressed.
pub struct Payload {
    pub bytes: Vec<u8>,
    /// Held while a large body is in memory.
    pub turn: Option<OwnedSemaphorePermit>,
}

impl FromRequest<App> for Payload {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let limit = app.store.limits.body_bytes;
        let too_large = || {
            Error::TooLarge(format!(
                "the body is over the limit of {limit} bytes, after decompression"
            ))
        };
        let (Parts { headers, .. }, body) = request.into_parts();
        let named = |name| {
            headers.get(name).and_then(|value| value.to_str().ok()).map(str::to_ascii_lowercase)
        };
        let encoding = named(header::CONTENT_ENCODING).filter(|encoding| encoding != "identity");
        if let Some(other) =
            encoding.as_deref().filter(|encoding| !matches!(*encoding, "gzip" | "x-gzip"))
        {
            return Err(Error::BadRequest(format!(
                "Content-Encoding {} is not read; use gzip",
                quote(other)
            )));
        }
        let mut is_over = named(header::CONTENT_LENGTH)
            .and_then(|length| length.parse::<usize>().ok())
            .is_some_and(|length| length > limit);
        let awaits_leave = headers.contains_key(header::EXPECT);
        let (mut chunks, mut payload) =
            (body.into_data_stream(), Self { bytes: Vec::new(), turn: None });
        while !is_over {
            let chunk = tokio::time::timeout(SILENCE, chunks.next())
                .await
                .map_err(|_| Error::BadRequest("the body stopped arriving".into()))?;
            let Some(chunk) = chunk else { break };
            let chunk = chunk.map_err(|why| {
                Error::BadRequest(format!("the body did not arrive whole: {why}"))
            })?;
            is_over = payload.bytes.len() + chunk.len() > limit;
            payload.wait_for_turn(app, payload.bytes.len() + chunk.len()).await;
            payload.bytes.extend_from_slice(&chunk);
        }
        if is_over {
            // A client that is still sending would see a broken connection, and not the answer.
            let discard = async {
                while !awaits_leave && chunks.next().await.is_some_and(|chunk| chunk.is_ok()) {}
            };
            drop((payload, tokio::time::timeout(Duration::from_millis(500), discard).await));
            return Err(too_large());
        }
        if encoding.is_some() || payload.bytes.starts_with(&[0x1f, 0x8b]) {
            let packed = std::mem::take(&mut payload.bytes);
            let mut unpacked = flate2::read::MultiGzDecoder::new(packed.as_slice());
            for most in [LARGE_BYTES.min(limit), limit] {
                let room = (most + 1).saturating_sub(payload.bytes.len()) as u64;
                let read = crunch(payload.turn.is_some(), || {
                    unpacked.by_ref().take(room).read_to_end(&mut payload.bytes)
                });
                read.map_err(|why| {
                    Error::invalid("", format!("the body is not whole gzip: {why}"))
                })?;
                payload.wait_for_turn(app, payload.bytes.len()).await;
            }
        }
        if payload.bytes.len() > limit { Err(too_large()) } else { Ok(payload) }
    }
}

impl Payload {
    async fn wait_for_turn(&mut self, app: &App, bytes: usize) {
        if bytes > LARGE_BYTES && self.turn.is_none() {
            self.turn = app.large_bodies.clone().acquire_owned().await.ok();
        }
    }

    pub fn json(&self) -> Result<Value> {
        const MOST_BYTES: usize = 4 << 20;
        if self.bytes.len() > MOST_BYTES {
            return Err(Error::TooLarge(format!(
                "the body is over this route's limit of {MOST_BYTES} bytes"
            )));
        }
        match decode::text(&self.bytes).text.trim() {
            "" => Ok(Value::Object(Default::default())),
            text => serde_json::from_str(text)
                .map_err(|why| Error::BadRequest(format!("the body is not valid JSON: {why}"))),
        }
    }
}

/// A JSON object, under any Content-Type.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<App> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        parse(Payload::from_request(request, app).await?.json()?).map(Self)
    }
}

/// Reads an object, and names every field that is wrong, where serde stops at the first.
pub fn parse<T: DeserializeOwned>(value: Value) -> Result<T> {
    const MOST_FAULTS: usize = 20;
    let Value::Object(mut object) = value else {
        return Err(Error::invalid("", "the body must be a JSON object"));
    };
    let unstorable =
        |(key, value): (&String, &Value)| Some(Fault::new(format!("/{key}"), unstorable(value)?));
    let mut faults: Vec<_> = object.iter().filter_map(unstorable).take(MOST_FAULTS).collect();
    while faults.len() < MOST_FAULTS {
        let error = match serde_path_to_error::deserialize(&object) {
            Ok(parsed) => return Error::unless_empty(faults).map(|()| parsed),
            Err(error) => error,
        };
        let path: Vec<_> = error
            .path()
            .iter()
            .map(|step| step.to_string().trim_matches(['[', ']']).to_owned())
            .collect();
        let is_dropped = path.first().is_some_and(|field| object.shift_remove(field).is_some());
        // A field that is missing now may only have been dropped here.
        if is_dropped || faults.is_empty() {
            let pointer: String = path
                .iter()
                .map(|step| format!("/{}", step.replace('~', "~0").replace('/', "~1")))
                .collect();
            faults.push(Fault::new(
                pointer,
                crate::text::cut(&error.into_inner().to_string(), 400, "…"),
            ));
        }
        if !is_dropped {
            break;
        }
    }
    Err(Error::Invalid(faults))
}

fn unstorable(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if text.contains('\0') => {
            Some("text may not hold a NUL character".into())
        }
        Value::String(text) if text.len() > Limits::NOTE_BYTES => {
            Some(format!("the text is over the limit of {} bytes", Limits::NOTE_BYTES))
        }
        Value::Array(items) => items.iter().find_map(unstorable),
        Value::Object(object) => object.values().find_map(unstorable),
        _ => None,
    }
}

/// Tells a field that is `null` from one that is left out.
pub fn nullable<'de, T: serde::Deserialize<'de>, D: serde::Deserializer<'de>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}

/// Sets what a PATCH names, and leaves the rest.
pub fn assign<T>(target: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *target = value;
    }
}

/// Cleans each item of a list, naming every one that cannot be.
pub fn clean_all(
    pointer: &str,
    items: Vec<String>,
    clean: impl Fn(&str) -> Result<String, String>,
    faults: &mut Vec<Fault>,
) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    let cleaned = items.iter().enumerate().filter_map(|(at, item)| {
        clean(item).map_err(|why| faults.push(Fault::new(format!("{pointer}/{at}"), why))).ok()
    });
    cleaned.filter(|item| seen.insert(item.clone())).collect()
}
