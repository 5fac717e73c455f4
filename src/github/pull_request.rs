//! The calls that read and change one pull request.

use std::collections::BTreeMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{self, Api, Result};
use crate::model::{Diff, DiffFile, Time};

const BOT_SUFFIX: &str = "[bot]";

const VIEWER: &str = "query { viewer { login } }";
const THREADS: &str = "query($owner: String!, $name: String!, $pr: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $pr) {
    reviewThreads(first: 100, after: $after) { pageInfo { hasNextPage endCursor }
      nodes { id isResolved viewerCanResolve viewerCanUnresolve resolvedBy { login }
        comments(first: 1) { nodes { fullDatabaseId } } } } } } }";
const RESOLVE: &str =
    "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }";
const UNRESOLVE: &str = "mutation($id: ID!) { unresolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }";

pub struct PullRequest {
    pub api: Api,
    pub owner: String,
    pub name: String,
    pub number: u32,
}

#[derive(Deserialize)]
pub struct Overview {
    pub state: String,
    #[serde(default)]
    pub merged: bool,
    pub merged_at: Option<Time>,
    pub head: Head,
    pub title: Option<String>,
    pub html_url: Option<String>,
    pub user: Option<User>,
}

#[derive(Deserialize)]
pub struct Head {
    pub sha: String,
}

#[derive(Clone, Deserialize)]
pub struct User {
    pub login: String,
}

/// One of the conversation, or one on a line.
#[derive(Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(default)]
    pub body: String,
    /// `None` once the account is deleted.
    pub user: Option<User>,
    pub created_at: Option<Time>,
    pub html_url: Option<String>,
    /// The first comment of its thread.
    pub in_reply_to_id: Option<u64>,
}

/// What only GraphQL knows of a thread.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resolution {
    id: String,
    pub is_resolved: bool,
    pub resolved_by: Option<User>,
    viewer_can_resolve: Option<bool>,
    viewer_can_unresolve: Option<bool>,
}

#[derive(Deserialize)]
struct ChangedFile {
    filename: String,
    /// A binary or a huge file has none, and takes no comment on a line.
    patch: Option<String>,
}

impl Overview {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }
}

impl User {
    pub fn is_bot(&self) -> bool {
        self.login.ends_with(BOT_SUFFIX)
    }
}

impl Comment {
    pub fn is_by(&self, account: &User) -> bool {
        self.user.as_ref().is_some_and(|user| user.login.eq_ignore_ascii_case(&account.login))
    }
}

impl Resolution {
    pub fn may_be_changed(&self) -> bool {
        let may =
            if self.is_resolved { self.viewer_can_unresolve } else { self.viewer_can_resolve };
        may != Some(false)
    }

    /// GraphQL spells a bot's name without its suffix, or does not name it at all.
    pub fn was_resolved_by(&self, account: &User) -> bool {
        let bare = |user: &User| user.login.trim_end_matches(BOT_SUFFIX).to_lowercase();
        self.resolved_by.as_ref().is_none_or(|user| bare(user) == bare(account))
    }
}

impl PullRequest {
    fn path(&self, rest: &str) -> String {
        format!("/repos/{}/{}/{rest}", self.owner, self.name)
    }

    fn own_path(&self, rest: &str) -> String {
        self.path(&format!("pulls/{}{rest}", self.number))
    }

    async fn post(&self, path: &str, body: Value) -> Result<()> {
        self.api.change(Method::POST, path, Some(body)).await
    }

    pub async fn overview(&self) -> Result<Overview> {
        self.api.get(&self.own_path("")).await
    }

    /// The account that the token acts as, named as REST names a comment's author.
    pub async fn own_account(&self) -> Result<User> {
        match self.api.get("/user").await {
            // An app's token, which that of Actions is, may not ask there.
            Err(error) if error.is(StatusCode::FORBIDDEN) => {}
            answer => return answer,
        }
        let app: User = api::read(self.api.graphql(VIEWER, json!({})).await?["viewer"].clone())?;
        Ok(if app.is_bot() { app } else { User { login: app.login + BOT_SUFFIX } })
    }

    pub async fn may_write(&self, user: &User) -> Result<bool> {
        let login = utf8_percent_encode(&user.login, NON_ALPHANUMERIC).to_string();
        let path = self.path(&format!("collaborators/{}/permission", login.replace("%2D", "-")));
        match self.api.get::<Value>(&path).await {
            Ok(answer) => Ok(matches!(answer["permission"].as_str(), Some("admin" | "write"))),
            Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The lines that take comments. GitHub's hunks may differ from those of a stored diff.
    pub async fn diff(&self) -> Result<Diff> {
        let mut files = Vec::new();
        for file in self.api.list::<ChangedFile>(&self.own_path("/files")).await? {
            let hunks = file.patch.unwrap_or_default().lines().filter_map(new_lines).collect();
            files.push(DiffFile { path: file.filename, hunks, ..DiffFile::default() });
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Diff { files, ..Diff::default() })
    }

    pub async fn conversation(&self) -> Result<Vec<Comment>> {
        self.api.list(&self.path(&format!("issues/{}/comments", self.number))).await
    }

    pub async fn add_to_conversation(&self, body: &str) -> Result<()> {
        let path = self.path(&format!("issues/{}/comments", self.number));
        self.post(&path, json!({"body": body})).await
    }

    pub async fn edit_in_conversation(&self, id: u64, body: &str) -> Result<()> {
        let path = self.path(&format!("issues/comments/{id}"));
        self.api.change(Method::PATCH, &path, Some(json!({"body": body}))).await
    }

    pub async fn delete_from_conversation(&self, id: u64) -> Result<()> {
        self.api.change(Method::DELETE, &self.path(&format!("issues/comments/{id}")), None).await
    }

    pub async fn inline_comments(&self) -> Result<Vec<Comment>> {
        self.api.list(&self.own_path("/comments")).await
    }

    /// Posts several comments with one notification. One line that GitHub refuses fails them all.
    pub async fn add_review(&self, commit: &str, body: &str, comments: Vec<&Value>) -> Result<()> {
        let review =
            json!({"commit_id": commit, "event": "COMMENT", "body": body, "comments": comments});
        self.post(&self.own_path("/reviews"), review).await
    }

    pub async fn add_inline_comment(&self, commit: &str, comment: &Value) -> Result<()> {
        let mut comment = comment.clone();
        comment["commit_id"] = json!(commit);
        self.post(&self.own_path("/comments"), comment).await
    }

    pub async fn reply(&self, first_comment: u64, body: &str) -> Result<()> {
        let path = self.own_path(&format!("/comments/{first_comment}/replies"));
        self.post(&path, json!({"body": body})).await
    }

    pub async fn delete_inline_comment(&self, id: u64) -> Result<()> {
        self.api.change(Method::DELETE, &self.path(&format!("pulls/comments/{id}")), None).await
    }

    /// By the id of each thread's first comment.
    pub async fn resolutions(&self) -> Result<BTreeMap<u64, Resolution>> {
        let mut resolutions = BTreeMap::new();
        let mut after = Value::Null;
        loop {
            let variables =
                json!({"owner": self.owner, "name": self.name, "pr": self.number, "after": after});
            let data = self.api.graphql(THREADS, variables).await?;
            let page = &data["repository"]["pullRequest"]["reviewThreads"];
            for thread in page["nodes"].as_array().into_iter().flatten() {
                let first_comment = thread["comments"]["nodes"][0]["fullDatabaseId"].as_str();
                if let Some(id) = first_comment.and_then(|id| id.parse().ok()) {
                    resolutions.insert(id, api::read(thread.clone())?);
                }
            }
            let end = &page["pageInfo"]["endCursor"];
            if page["pageInfo"]["hasNextPage"] != true || *end == after {
                return Ok(resolutions);
            }
            after = end.clone();
        }
    }

    /// Resolves a thread that is open, or opens one that is resolved.
    pub async fn toggle(&self, thread: &Resolution) -> Result<()> {
        let mutation = if thread.is_resolved { UNRESOLVE } else { RESOLVE };
        self.api.graphql(mutation, json!({"id": thread.id})).await?;
        Ok(())
    }

    /// The latest status of each context, or at least of the first hundred.
    pub async fn statuses(&self, commit: &str) -> Result<Vec<Value>> {
        let path = self.path(&format!("commits/{commit}/status?per_page=100"));
        api::read(self.api.get::<Value>(&path).await?["statuses"].clone())
    }

    pub async fn set_status(&self, commit: &str, status: &Value) -> Result<()> {
        self.post(&self.path(&format!("statuses/{commit}")), status.clone()).await
    }
}

/// The first and last line on the new side, from a hunk's header such as `@@ -1,4 +1,6 @@`.
fn new_lines(line: &str) -> Option<(u32, u32)> {
    let range = line.strip_prefix("@@ -")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (first, length) = range.split_once(',').unwrap_or((range, "1"));
    let first: u32 = first.parse().ok()?;
    let length: u32 = length.parse().ok()?;
    Some((first, first.checked_add(length.checked_sub(1)?)?))
}
