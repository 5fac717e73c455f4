//! Bounds the memory of the replies that clients have yet to read.

use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream::try_unfold;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::Error;
use crate::service::Download;

pub const MAX_WAITING_KB: usize = 128 << 10;
/// The operating system takes a reply of this size off our hands at once.
const SMALL_BYTES: u64 = 256 << 10;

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
