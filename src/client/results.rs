//! Posts an agent's output, and records the agent as failed where that is refused.

use axum::http::Method;

use super::{Client, Reply};
use crate::text::cut;

/// The message travels in the URL, whose length servers and proxies limit.
const MAX_ERROR_CHARS: usize = 2_000;
/// How much is kept of an output that the server will not take whole.
const MAX_EXCERPT_BYTES: usize = 64 << 10;

pub struct ResultPost<'a> {
    pub review_path: String,
    pub parameters: Vec<(&'static str, Option<String>)>,
    pub output: &'a [u8],
}

impl ResultPost<'_> {
    /// With an `error`, the result is stored as a failed run.
    pub async fn send(&self, client: &Client, error: Option<&str>) -> anyhow::Result<Reply> {
        self.send_part(client, error, self.output).await
    }

    /// An agent whose output was refused must not look like one that was never run. Gives the last
    /// reply, and how many bytes of the output went with it.
    pub async fn record_failure(
        &self,
        client: &Client,
        refusal: &Reply,
    ) -> anyhow::Result<(Reply, usize)> {
        let error = format!("its output was refused: {}", refusal.error_message());
        // The output may be refused again as a body, for being too large or broken gzip. So less of
        // it is sent each time.
        let excerpt = &self.output[..self.output.len().min(MAX_EXCERPT_BYTES)];
        for body in [self.output, excerpt] {
            let reply = self.send_part(client, Some(&error), body).await?;
            if reply.status.is_success() {
                return Ok((reply, body.len()));
            }
        }
        Ok((self.send_part(client, Some(&error), &[]).await?, 0))
    }

    async fn send_part(
        &self,
        client: &Client,
        error: Option<&str>,
        body: &[u8],
    ) -> anyhow::Result<Reply> {
        let mut parameters = self.parameters.clone();
        parameters.push(("error", error.map(|it| cut(it, MAX_ERROR_CHARS, "…").into_owned())));
        let path = format!("{}/results", self.review_path);
        client.call(Method::POST, &path, &parameters, body).await
    }
}
