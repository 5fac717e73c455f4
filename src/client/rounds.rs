//! Carries a review's expected agents from one round to the next.
//!
//! The API leaves that to its caller. Were they forgotten, the first clean result would approve the
//! new round.

use anyhow::Result;
use axum::http::Method;
use serde_json::json;

use super::Client;
use crate::view::RoundView;

/// The latest round, with at most one of its findings.
pub async fn latest_round(client: &Client, review_path: &str) -> Result<Option<RoundView>> {
    client.get(&format!("{review_path}/rounds/latest"), &[("limit", Some("1".into()))]).await
}

/// A round that declares no agents shows those of the project's settings.
pub fn declared_agents(round: &RoundView) -> &[String] {
    if round.agents == round.settings.agents { &[] } else { &round.agents }
}

/// Where a result for this commit would open the next round, opens it with the agents of `latest`.
pub async fn carry_agents_over(
    client: &Client,
    review_path: &str,
    latest: &RoundView,
    commit: &str,
) -> Result<()> {
    let agents = declared_agents(latest);
    if agents.is_empty() || latest.summary.commit.is_none() {
        return Ok(());
    }
    let parameters = [("commit", Some(commit.to_owned())), ("limit", Some("1".into()))];
    let path = format!("{review_path}/rounds/latest");
    if client.get::<RoundView>(&path, &parameters).await?.is_none() {
        let declaration = json!({"commit": commit, "agents": agents});
        client.change(Method::POST, &format!("{review_path}/rounds"), &declaration).await?;
    }
    Ok(())
}
