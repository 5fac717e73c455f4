//! What publishing reads from reviewdb, and writes to it.

use anyhow::Result;
use reqwest::Method;
use serde_json::Value;
use uuid::Uuid;

use crate::client::{self, Client, Reply};
use crate::view::{FindingDetail, ProjectView, ReviewView, RoundView};

pub struct ReviewClient<'a> {
    pub client: &'a Client,
    pub review_path: String,
    /// Agents that must have a successful result, besides those that a round expects.
    pub agents: &'a [String],
}

impl ReviewClient<'_> {
    pub async fn project(&self, name: &str) -> Result<ProjectView> {
        self.client.read(&client::project_path(name), &[]).await?.json()
    }

    pub async fn review(&self) -> Result<Option<ReviewView>> {
        self.client.get(&self.review_path, &[]).await
    }

    /// The round that judges a commit, as the gate does, or `None` if it has not been reviewed.
    pub async fn round_of(&self, commit: &str) -> Result<Option<RoundView>> {
        self.whole_round("latest", Some(commit)).await
    }

    /// The round with this number, or the latest.
    pub async fn round(&self, number: Option<u32>) -> Result<Option<RoundView>> {
        self.whole_round(&number.map_or("latest".into(), |it| it.to_string()), None).await
    }

    async fn whole_round(&self, number: &str, commit: Option<&str>) -> Result<Option<RoundView>> {
        let mut parameters = [
            ("cursor", None),
            ("commit", commit.map(str::to_owned)),
            ("agents", client::with_commas(self.agents)),
        ];
        let path = format!("{}/rounds/{number}", self.review_path);
        let Some(mut round) = self.client.get::<RoundView>(&path, &parameters).await? else {
            return Ok(None);
        };
        let path = format!("{}/rounds/{}", self.review_path, round.summary.number);
        while let Some(cursor) = round.next_cursor.take() {
            parameters[0].1 = Some(cursor);
            let page: RoundView = self.client.read(&path, &parameters).await?.json()?;
            round.findings.extend(page.findings);
            round.next_cursor = page.next_cursor;
        }
        Ok(Some(round))
    }

    /// The id of a merged finding gives the one that it was merged into.
    pub async fn finding(&self, id: Uuid) -> Result<Option<FindingDetail>> {
        self.client.get(&format!("/findings/{id}"), &[]).await
    }

    /// A refusal comes back as a reply.
    pub async fn update_finding(&self, id: Uuid, patch: &Value) -> Result<Reply> {
        let path = format!("/findings/{id}");
        self.client.call(Method::PATCH, &path, &[], patch.to_string().as_bytes()).await
    }

    pub async fn update_review(&self, patch: &Value) -> Result<Reply> {
        self.client.change(Method::PATCH, &self.review_path, patch).await
    }
}
