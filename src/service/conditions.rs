//! The conditions that a caller can put on a decision: that what it saw still stands, and that a
//! retry is not carried out twice.

use std::fmt;

use serde::Serialize;

use crate::audit::sha256;
use crate::commands::receipts::KeyedRequest;
use crate::error::{Error, Result};
use crate::model::{FindingId, Review};

const MAX_KEY_BYTES: usize = 255;
const FINDING_VERSION_CHARS: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Conditions {
    pub expected: ExpectedVersion,
    /// A request that the same caller sends again under this key changes nothing more.
    pub idempotency_key: Option<String>,
}

impl Conditions {
    /// `request` must hold all that tells this request from another on the same review.
    pub(super) fn keyed(&self, request: &impl Serialize) -> Result<Option<KeyedRequest>> {
        let Some(key) = &self.idempotency_key else { return Ok(None) };
        if key.is_empty() || key.len() > MAX_KEY_BYTES {
            let message = format!("an idempotency key takes 1 to {MAX_KEY_BYTES} bytes");
            return Err(Error::BadRequest(message));
        }
        Ok(Some(KeyedRequest::new(key, request)))
    }
}

/// The state in which a caller saw a round or a finding, so that a decision about it cannot land on
/// another.
#[derive(Debug, Clone, Default)]
pub enum ExpectedVersion {
    #[default]
    Any,
    /// Versions, as they are displayed.
    OneOf(Vec<String>),
}

impl ExpectedVersion {
    pub(super) fn check(&self, what: &str, current: impl fmt::Display) -> Result<()> {
        match self {
            Self::OneOf(versions) if !versions.contains(&current.to_string()) => Err(Error::Stale(
                format!("the {what} has changed since it was read; look at it again"),
            )),
            _ => Ok(()),
        }
    }
}

/// Names one state of a round. It changes with every write to the review, as any of them can
/// change the round.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RoundVersion {
    pub number: u32,
    pub review_version: usize,
}

impl RoundVersion {
    pub(super) fn of(review: &Review, number: u32) -> Self {
        Self { number, review_version: review.header.version }
    }
}

impl fmt::Display for RoundVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}", self.number, self.review_version)
    }
}

/// Names one state of a finding. Writes that are about other findings leave it as it is, so that a
/// person can work through a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FindingVersion(String);

impl FindingVersion {
    pub(super) fn of(review: &Review, id: FindingId) -> Self {
        let finding = &review.findings[id];
        let actions = review.actions.iter().filter(|action| action.finding == id).count();
        let reports = review.occurrences_of_finding(id);
        let state = serde_json::json!([
            finding.uuid,
            finding.status,
            finding.severity,
            finding.lead,
            reports,
            actions
        ]);
        Self(sha256(state.to_string().as_bytes())[..FINDING_VERSION_CHARS].to_owned())
    }
}

impl fmt::Display for FindingVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
