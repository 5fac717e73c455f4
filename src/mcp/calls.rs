//! What each tool asks of the API.

use anyhow::{Result, bail};
use axum::http::Method;
use serde_json::{Value, json};
use uuid::Uuid;

use super::answers;
use super::arguments::{
    Comment, GetBrief, GetFinding, ListFindings, Name, ReviewStatus, SubmitReview, Triage,
};
use crate::client::short_id::{self, Scope};
use crate::client::{self, Client, ResultPost, project_path, review_path};
use crate::model::Verdict;
use crate::render::brief::first_brief;
use crate::service::Page;
use crate::view::{FindingDetail, ReviewView};

const DEFAULT_FINDINGS: usize = 20;
const MAX_FINDINGS: usize = 50;
const MAX_REVIEWS_NAMED: usize = 10;

pub async fn review_status(client: &Client, arguments: ReviewStatus) -> Result<Value> {
    let ReviewStatus { project, review, commit } = arguments;
    require_review(client, &project, &review).await?;
    let path = format!("{}/rounds/latest", review_path(&project.0, &review.0));
    let reply = client.call(Method::GET, &path, &[("commit", commit)], &[]).await?;
    if reply.is_missing() {
        bail!("{}; it may not merge until its reviewers have run", reply.error_message());
    }
    Ok(answers::status(&reply.require_success()?.json()?))
}

pub async fn list_findings(client: &Client, arguments: ListFindings) -> Result<Value> {
    let ListFindings { project, review, status, severity, agent, files, q, limit, cursor } =
        arguments;
    // An empty list for a misspelt name would read as good news.
    match &review {
        Some(review) => require_review(client, &project, review).await?,
        None => {
            client.read(&project_path(&project.0), &[]).await?;
        }
    }
    let mut parameters = vec![
        ("project", Some(project.0)),
        ("review", review.map(|name| name.0)),
        ("status", status.or(Some("open".into()))),
        ("severity", severity),
        ("agent", agent),
        ("q", q),
        ("sort", Some("-severity".into())),
        ("limit", Some(limit.unwrap_or(DEFAULT_FINDINGS).min(MAX_FINDINGS).to_string())),
        ("cursor", cursor),
    ];
    parameters.extend(files.into_iter().map(|file| ("file", Some(file))));
    Ok(answers::list(&client.read("/findings", &parameters).await?.json()?))
}

pub async fn get_finding(client: &Client, arguments: GetFinding) -> Result<Value> {
    let id = find(client, &arguments.id, arguments.project, arguments.review).await?;
    Ok(answers::finding(&client.read(&format!("/findings/{id}"), &[]).await?.json()?))
}

pub async fn get_brief(client: &Client, arguments: GetBrief) -> Result<String> {
    let GetBrief { project, review, agent, files } = arguments;
    let review = match (review, files.is_empty()) {
        (Some(review), true) => review,
        (None, false) => {
            let files: Vec<_> = files.into_iter().map(|file| ("file", Some(file))).collect();
            let path = format!("{}/brief", project_path(&project.0));
            return Ok(client.read(&path, &files).await?.text);
        }
        _ => bail!("give either `review`, to review a change, or `files`, to change them"),
    };
    let path = format!("{}/brief", review_path(&project.0, &review.0));
    let reply = client.call(Method::GET, &path, &[("agent", agent)], &[]).await?;
    if reply.is_missing() {
        return Ok(format!(
            "This is a first review, as {}.\n\n{}",
            reply.error_message(),
            first_brief()
        ));
    }
    Ok(reply.require_success()?.text)
}

pub async fn submit_review(client: &Client, arguments: SubmitReview) -> Result<Value> {
    let SubmitReview { project, review, agent, output, mut commit, model } = arguments;
    let review_path = review_path(&project.0, &review.0);
    if let Some(latest) = client::latest_round(client, &review_path).await? {
        match &commit {
            Some(commit) => {
                client::carry_agents_over(client, &review_path, &latest, commit).await?
            }
            // With none, a second answer would open a round of unknown code. That counts as changed,
            // so a mere re-run would clear a block.
            None if latest.summary.outcome.verdict != Verdict::Approved => {
                commit = latest.summary.commit;
            }
            None => {}
        }
    }
    let output = match output {
        Value::String(text) => text,
        document => document.to_string(),
    };
    let post = ResultPost {
        review_path,
        parameters: vec![("agent", agent), ("commit", commit), ("model", model)],
        output: output.as_bytes(),
    };
    let reply = post.send(client, None).await?;
    if reply.refuses_body() {
        let (recorded, _) = post.record_failure(client, &reply).await?;
        let outcome = if recorded.status.is_success() {
            "Your run is recorded as failed"
        } else {
            "Nothing is stored"
        };
        bail!("{}. {outcome}; correct that, and call again", reply.error_message());
    }
    Ok(answers::submitted(&reply.require_success()?.json()?))
}

pub async fn comment(client: &Client, arguments: Comment) -> Result<Value> {
    let id = find(client, &arguments.id, arguments.project, arguments.review).await?;
    update(client, id, json!({"comment": arguments.comment})).await
}

pub async fn triage(client: &Client, arguments: Triage) -> Result<Value> {
    let Triage { id, status, reason, comment, remember, project, review } = arguments;
    let id = find(client, &id, project, review).await?;
    let patch =
        json!({"status": status, "reason": reason, "comment": comment, "remember": remember});
    update(client, id, patch).await
}

async fn update(client: &Client, id: Uuid, patch: Value) -> Result<Value> {
    let reply = client.change(Method::PATCH, &format!("/findings/{id}"), &patch).await?;
    let FindingDetail { finding, .. } = reply.json()?;
    let path = review_path(&finding.project, &finding.review);
    Ok(answers::updated(&finding, &client.read(&path, &[]).await?.json()?))
}

async fn find(
    client: &Client,
    id: &str,
    project: Option<Name>,
    review: Option<Name>,
) -> Result<Uuid> {
    let scope = Scope { project: project.map(|name| name.0), review: review.map(|name| name.0) };
    short_id::find(client, id, &[scope]).await
}

/// Where there is no such review, the error names some that there are.
async fn require_review(client: &Client, project: &Name, review: &Name) -> Result<()> {
    let reply = client.call(Method::GET, &review_path(&project.0, &review.0), &[], &[]).await?;
    if !reply.is_missing() {
        return reply.require_success().map(drop);
    }
    let parameters = [("limit", Some(MAX_REVIEWS_NAMED.to_string()))];
    let path = format!("{}/reviews", project_path(&project.0));
    let Some(reviews) = client.get::<Page<ReviewView>>(&path, &parameters).await? else {
        bail!("{}; give the repository's name, such as acme/shop", reply.error_message());
    };
    let names: Vec<_> = reviews.items.iter().map(|review| &review.name).collect();
    bail!("{}; its latest reviews are {}", reply.error_message(), json!(names))
}
