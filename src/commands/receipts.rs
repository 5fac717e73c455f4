//! Idempotency keys: a request that is sent again under its key is carried out only once.
//!
//! Without one, a retried dismissal would undo a reopening that came in between.

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Context, Draft};
use crate::error::{Error, Result};
use crate::model::{FindingId, RequestReceipt};

/// How many keys a review remembers. Retries come soon, and each write stores the whole list.
const MAX_RECEIPTS: usize = 100;

/// A key, with a hash of the request that it was sent with.
pub struct KeyedRequest {
    key: String,
    request_hash: String,
}

impl KeyedRequest {
    /// `request` must hold all that tells this request from another on the same review.
    pub fn new(key: &str, request: &impl Serialize) -> Self {
        let request = serde_json::to_string(request).expect("requests have text keys");
        Self { key: key.to_owned(), request_hash: short_hash(&request) }
    }
}

/// Runs a command, unless it has been run under this key. Gives the finding that it gave then.
pub fn run_once(
    draft: &mut Draft,
    request: Option<&KeyedRequest>,
    context: &Context,
    command: impl FnOnce(&mut Draft) -> Result<Option<FindingId>>,
) -> Result<Option<FindingId>> {
    let Some(request) = request else { return command(draft) };
    let key_hash = short_hash(&format!("{}\0{}", context.actor, request.key));
    let receipts = draft.review.header.receipts.as_deref().unwrap_or_default();
    if let Some(receipt) = receipts.iter().find(|receipt| receipt.key_hash == key_hash) {
        if receipt.request_hash != request.request_hash {
            let message = "the idempotency key has been used for another request; send a new key";
            return Err(Error::invalid("", message));
        }
        return Ok(receipt.finding);
    }
    let finding = command(draft)?;
    let receipts = draft.review.header.receipts.get_or_insert_default();
    if receipts.len() == MAX_RECEIPTS {
        receipts.remove(0);
    }
    receipts.push(RequestReceipt { key_hash, request_hash: request.request_hash.clone(), finding });
    Ok(finding)
}

fn short_hash(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..12])
}
