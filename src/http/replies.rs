//! Writes replies, so that large ones take neither the time nor the memory that others need.

use std::io::{self, Write};
use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream::try_unfold;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::Error;
use crate::service::{Download, run_blocking};

pub const MAX_WAITING_KB: usize = 128 << 10;
/// The operating system takes a reply of this size off our hands at once.
const SMALL_BYTES: u64 = 256 << 10;
/// So much JSON is written in a tenth of a millisecond.
const QUICK_BYTES: usize = 64 << 10;

/// As axum's, except that it leaves the runtime to write a large value.
pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let mut small = SmallBuffer(Vec::with_capacity(4_096));
        let written = match serde_json::to_writer(&mut small, &self.0) {
            Ok(()) => Ok(small.0),
            Err(_) => run_blocking(true, move || serde_json::to_vec(&self.0)),
        };
        match written {
            Ok(bytes) => ([(header::CONTENT_TYPE, "application/json")], bytes).into_response(),
            Err(error) => Error::internal(error).into_response(),
        }
    }
}

/// Fails once it is full.
struct SmallBuffer(Vec<u8>);

impl Write for SmallBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.0.len() + bytes.len() > QUICK_BYTES {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Sends a stored document as the client takes it.
pub fn stream(download: Download, content_type: &'static str) -> Response {
    let length = download.reader.size.to_string();
    let pieces = try_unfold(download.reader, async |mut reader| {
        let piece = reader.next_piece().await?;
        Ok::<_, Error>(piece.map(|piece| (piece, reader)))
    });
    let headers = [(header::CONTENT_TYPE, content_type), (header::CONTENT_LENGTH, &length)];
    (headers, Body::from_stream(pieces)).into_response()
}

struct HeldReply {
    bytes: Bytes,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for HeldReply {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Counts a large reply against `room` until it is sent. A read that finds no room is refused. A
/// write has been done by now, so its reply is always sent.
pub async fn admit(response: Response, method: &Method, room: &Arc<Semaphore>) -> Response {
    let size = response.body().size_hint().lower();
    if size <= SMALL_BYTES {
        return response;
    }
    // Even the largest reply leaves room for others.
    let needed = (size >> 10).min(MAX_WAITING_KB as u64 / 2);
    let Ok(permit) = room.clone().try_acquire_many_owned(needed as u32) else {
        if method != Method::GET {
            return response;
        }
        return Error::Unavailable("the server is busy with other large replies".into())
            .into_response();
    };
    let (parts, body) = response.into_parts();
    match axum::body::to_bytes(body, usize::MAX).await {
        Ok(bytes) => {
            let held = Bytes::from_owner(HeldReply { bytes, _room: permit });
            Response::from_parts(parts, held.into())
        }
        Err(error) => Error::internal(error).into_response(),
    }
}
