//! Receives the bytes of a request's body, within the limits on size, time and memory.
//!
//! The size and the silence are watched by library wrappers around the body. tower-http's layers
//! for the same would not do. Its limit answers in plain text, and hangs up on a client that is
//! still sending. Its decompression goes by the header alone, and we also take gzip without one.

use std::io::Read;
use std::pin::pin;
use std::time::Duration;

use axum::BoxError;
use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use flate2::read::MultiGzDecoder;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::Instant;
use tower_http::timeout::{TimeoutBody, TimeoutError};

use super::App;
use crate::error::{Error, Result};
use crate::service::{Caller, run_blocking};
use crate::text::quote;

/// Large bodies take turns, so that memory stays bounded.
pub const MAX_LARGE_BODIES: usize = 3;
const LARGE_BODY_BYTES: usize = 256 << 10;
/// Only the sign-in takes a body from a caller who is not known.
const MAX_ANONYMOUS_BYTES: usize = 16 << 10;
/// While all turns are taken, a body loses its own if it falls this far behind this pace.
const MAX_LAG: Duration = Duration::from_secs(5);
const MIN_BYTES_PER_SECOND: f64 = 128_000.0;
const MAX_SILENCE: Duration = Duration::from_secs(20);
const MAX_DISCARD_TIME: Duration = Duration::from_millis(500);
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// A body's bytes, decompressed.
#[derive(Default)]
pub struct Payload {
    pub bytes: Vec<u8>,
    /// A large body's turn, which a handler must hold for as long as it holds the bytes.
    pub turn: Option<OwnedSemaphorePermit>,
}

impl FromRequest<App> for Payload {
    type Rejection = Error;

    async fn from_request(request: Request, app: &App) -> Result<Self> {
        let (parts, mut body) = request.into_parts();
        let is_declared_gzip = declares_gzip(&parts.headers)?;
        let has_caller = parts.extensions.get::<Caller>().is_some();
        let limit = if has_caller { app.service.limits().body_bytes } else { MAX_ANONYMOUS_BYTES };
        let received = receive(&mut body, limit, app).await;
        if matches!(received, Err(Error::TooLarge(_))) {
            discard(&parts.headers, body).await;
        }
        let payload = received?;
        if is_declared_gzip || payload.bytes.starts_with(&GZIP_MAGIC) {
            return decompress(payload, limit, app).await;
        }
        Ok(payload)
    }
}

impl Payload {
    /// Waits for a turn, if a body of this size needs one and has none yet.
    async fn wait_for_turn(&mut self, size: usize, app: &App) {
        if size > LARGE_BODY_BYTES && self.turn.is_none() {
            self.turn = app.large_bodies.clone().acquire_owned().await.ok();
        }
    }
}

fn declares_gzip(headers: &HeaderMap) -> Result<bool> {
    let encoding = headers.get(header::CONTENT_ENCODING).and_then(|value| value.to_str().ok());
    match encoding.map(str::to_ascii_lowercase).as_deref() {
        None | Some("identity") => Ok(false),
        Some("gzip" | "x-gzip") => Ok(true),
        Some(other) => {
            let message = format!("Content-Encoding {} is not read; use gzip", quote(other));
            Err(Error::BadRequest(message))
        }
    }
}

async fn receive(body: &mut Body, limit: usize, app: &App) -> Result<Payload> {
    // The hint is the request's Content-Length, where it has one.
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large(limit));
    }
    let mut body = pin!(TimeoutBody::new(MAX_SILENCE, Limited::new(body, limit)));
    let mut payload = Payload::default();
    let mut due = Instant::now() + MAX_LAG;
    loop {
        let frame = match tokio::time::timeout_at(due, body.frame()).await {
            Ok(Some(frame)) => frame.map_err(|cause| receive_error(cause, limit))?,
            Ok(None) => return Ok(payload),
            Err(_) if payload.turn.is_some() && app.large_bodies.available_permits() == 0 => {
                let message = "the body arrives too slowly, while the server is busy with others";
                return Err(Error::Unavailable(message.into()));
            }
            Err(_) => {
                due = Instant::now() + MAX_LAG;
                continue;
            }
        };
        let Some(chunk) = frame.data_ref() else { continue };
        let had_turn = payload.turn.is_some();
        payload.wait_for_turn(payload.bytes.len() + chunk.len(), app).await;
        payload.bytes.extend_from_slice(chunk);
        // Each chunk earns time, which cannot be saved up. The wait for a turn costs none.
        let earned = Duration::from_secs_f64(chunk.len() as f64 / MIN_BYTES_PER_SECOND);
        let latest = Instant::now() + MAX_LAG;
        due = if had_turn { latest.min(due + earned) } else { latest };
    }
}

fn receive_error(cause: BoxError, limit: usize) -> Error {
    if cause.is::<LengthLimitError>() {
        too_large(limit)
    } else if cause.is::<TimeoutError>() {
        Error::BadRequest("the body stopped arriving".into())
    } else {
        Error::BadRequest(format!("the body did not arrive whole: {cause}"))
    }
}

/// Reads and drops the rest of a body for a short while, as a client that is still sending would see
/// a broken connection, and not the answer.
pub async fn discard(headers: &HeaderMap, mut body: Body) {
    // This client is waiting, and reading on would tell it to send the body.
    if headers.contains_key(header::EXPECT) {
        return;
    }
    let read_to_end = async { while let Some(Ok(_)) = body.frame().await {} };
    let _ = tokio::time::timeout(MAX_DISCARD_TIME, read_to_end).await;
}

async fn decompress(mut payload: Payload, limit: usize, app: &App) -> Result<Payload> {
    let compressed = std::mem::take(&mut payload.bytes);
    let mut decoder = MultiGzDecoder::new(compressed.as_slice());
    // A small body can grow into a large one, so this stops on the way to wait for a turn. Each
    // step reads one byte more than its size, which shows whether the body is over that size.
    for size in [LARGE_BODY_BYTES.min(limit), limit] {
        let room = (size + 1).saturating_sub(payload.bytes.len()) as u64;
        let read = run_blocking(payload.turn.is_some(), || {
            decoder.by_ref().take(room).read_to_end(&mut payload.bytes)
        });
        if let Err(why) = read {
            return Err(Error::invalid("", format!("the body is not whole gzip: {why}")));
        }
        payload.wait_for_turn(payload.bytes.len(), app).await;
    }
    if payload.bytes.len() > limit {
        return Err(too_large(limit));
    }
    Ok(payload)
}

fn too_large(limit: usize) -> Error {
    Error::TooLarge(format!("the body is over the limit of {limit} bytes, after decompression"))
}
