//! The API's answer to one call.

use anyhow::{Context, bail};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;

use crate::view::Problem;

pub struct Reply {
    pub status: StatusCode,
    pub text: String,
}

impl Reply {
    /// `None` where the reply is not one of reviewdb's errors, such as a proxy's own page.
    pub fn problem(&self) -> Option<Problem> {
        serde_json::from_str(&self.text).ok()
    }

    /// A 404 that is not reviewdb's own means a wrong address, and not that something is missing.
    pub fn is_missing(&self) -> bool {
        self.status == StatusCode::NOT_FOUND && self.problem().is_some()
    }

    /// Whether it refuses the body that was sent, as opposed to the caller or the parameters.
    pub fn refuses_body(&self) -> bool {
        matches!(self.status, StatusCode::UNPROCESSABLE_ENTITY | StatusCode::PAYLOAD_TOO_LARGE)
    }

    pub fn error_message(&self) -> String {
        match self.problem() {
            Some(problem) => problem.detail,
            None => format!("the server answered {}", self.status),
        }
    }

    pub fn require_success(self) -> anyhow::Result<Self> {
        if !self.status.is_success() {
            bail!(self.error_message());
        }
        Ok(self)
    }

    pub fn json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        serde_json::from_str(&self.text).context("the answer is not reviewdb's; check --url")
    }
}
